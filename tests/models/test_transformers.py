"""Tiny random models of several architectures, against transformers' own `generate`."""

import json

import pytest
from support.models import request

from pytest_glossobench.models.backend import Context
from pytest_glossobench.models.backends.hf import TransformersBackend
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.settings import ModelSettings

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from support.tiny_models import ARCHITECTURES, Reference, load, outputs, watch_guesses  # noqa: E402

from pytest_glossobench.models.local import torch_attention  # noqa: E402
from pytest_glossobench.models.local.torch_packed import PackedEngine  # noqa: E402
from pytest_glossobench.models.local.torch_plain import PlainEngine  # noqa: E402

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_thread")]

PACKED = {"llama", "qwen2", "qwen3", "smollm3", "gpt2"}
PRIMER = "".join(f"zu{number} means {number * 7}. " for number in range(28))
MIXED = [
    request(text, limit, primer)
    for primer in (PRIMER, PRIMER + "more examples " * 8, None)
    for text, limit in (("one", 6), ("a longer case", 3), ("two", 40))
]


def make(folder, architecture="llama"):
    return Reference(folder, architecture).generate


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_gives_the_text_of_greedy_generate(tmp_path, architecture):
    reference = make(tmp_path, architecture)
    model, engine = load(tmp_path)
    assert type(engine) is (PackedEngine if architecture in PACKED else PlainEngine)
    assert outputs(model, MIXED) == [reference(asked) for asked in MIXED]


@pytest.mark.parametrize("architecture", ["llama", "mistral", "phi3"])
def test_the_code_that_a_gpu_runs_gives_the_same_text(tmp_path, monkeypatch, architecture):
    monkeypatch.setattr(torch_attention, "_FUSED", None)
    reference = make(tmp_path, architecture)
    model, engine = load(tmp_path)
    engine.rows, engine._prefix_budget = 16, 10**9
    assert outputs(model, MIXED) == [reference(asked) for asked in MIXED]


def test_a_reply_that_runs_past_longropes_switch_leaves_its_batch_as_it_is_alone(tmp_path):
    reference = make(tmp_path, "phi3")
    model, engine = load(tmp_path)
    engine.rows = 16
    asked = [request("y" * length, limit) for length, limit in ((9, 90), (12, 90), (240, 60))]
    assert outputs(model, asked) == [reference(it) for it in asked]


def test_torch_2_6_with_no_gpu_gives_the_cpu(tmp_path, monkeypatch):
    def current_accelerator():
        raise RuntimeError("Cannot access accelerator device when none is available.")

    make(tmp_path)
    backend = TransformersBackend(ModelSettings(spec=str(tmp_path)), Context())
    monkeypatch.setattr(torch.accelerator, "is_available", lambda: False)
    monkeypatch.setattr(torch.accelerator, "current_accelerator", current_accelerator)
    assert backend.ask_for_device() == "cpu"


@pytest.mark.parametrize("architecture", ["llama", "gpt2"])
def test_right_and_wrong_guesses_leave_the_text_of_greedy_generate(
    tmp_path, monkeypatch, architecture
):
    reference = make(tmp_path, architecture)
    model, _ = load(tmp_path)
    outcomes = watch_guesses(monkeypatch)
    asked = [request(letter, 240, PRIMER) for letter in "abc"]
    assert outputs(model, asked) == [reference(it) for it in asked]
    assert outcomes == {"right", "wrong"}


def test_sixteen_bit_weights_are_packed_too(tmp_path):
    make(tmp_path)
    model, engine = load(tmp_path, dtype="bfloat16")
    assert (type(engine), engine.model.dtype) == (PackedEngine, torch.bfloat16)
    assert not any(reply.error for reply in model.ask(MIXED))


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float16])
def test_attention_off_the_cpu_is_as_exact_in_sixteen_bits_as_the_fused_kernel(monkeypatch, dtype):
    torch.manual_seed(0)
    query, keys, values = (4 * torch.randn(3, 1, 2, 200, 64)).to(dtype)
    exact = torch.nn.functional.scaled_dot_product_attention(
        query.double(), keys.double(), values.double()
    )

    def error():
        found, _ = torch_attention._attend(query.transpose(1, 2), (keys, values), 64**-0.5)
        return ((found.transpose(1, 2) - exact).norm(dim=-1) / exact.norm(dim=-1)).max()

    fused = error()
    monkeypatch.setattr(torch_attention, "_FUSED", None)
    assert error() < min(2 * fused, 0.01)


def test_both_engines_fill_in_an_object_alike(tmp_path, monkeypatch):
    make(tmp_path)
    asked = [request(text, 20, PRIMER, json_keys=("who", "what")) for text in "abcd"]
    packed = outputs(load(tmp_path)[0], asked)
    monkeypatch.setattr(PackedEngine, "verified", lambda *_: None)
    assert packed == outputs(load(tmp_path)[0], asked)
    assert all(list(json.loads(text)) == ["who", "what"] for text in packed)


def test_a_prefix_is_computed_once_across_calls_and_as_it_grows(tmp_path):
    reference = make(tmp_path)
    model, engine = load(tmp_path)
    engine._prefix_budget, computed = 10**9, []
    embedding = engine.model.get_input_embeddings()
    embedding.register_forward_pre_hook(lambda _, inputs: computed.append(inputs[0].numel()))
    for primer in (PRIMER, "another", PRIMER + " and a turn", PRIMER):
        asked = [request(f"{letter}{len(computed)}", 2, primer) for letter in "abc"]
        assert outputs(model, asked) == [reference(it) for it in asked]
    assert len(PRIMER) < sum(computed) < len(PRIMER) + 120


def test_batches_shrink_when_memory_runs_out(tmp_path, monkeypatch):
    reference = make(tmp_path)
    model, engine = load(tmp_path)
    forward = engine._forward

    def cramped(rows, feed, scored):
        if len(feed) > 2:
            raise torch.OutOfMemoryError("out of memory")
        return forward(rows, feed, scored)

    monkeypatch.setattr(engine, "_forward", cramped)
    assert outputs(model, MIXED) == [reference(asked) for asked in MIXED]
    assert engine.rows <= 2


def test_an_overflow_names_the_three_sizes_and_spares_its_batch(tmp_path, says):
    make(tmp_path)
    over, fits = load(tmp_path)[0].ask([request("x" * 690, 8), request("x" * 689, 8)])
    assert (over.error_kind, fits.prompt_tokens) == ("context", 692)
    says(over.error, 693, 8, 700)


def test_settings_that_name_one_model_share_its_weights(tmp_path):
    make(tmp_path)
    statuses = []
    pool = ModelPool(None, progress=statuses.append)
    for temperature in (0, 1):
        pool.open(ModelSettings(spec=str(tmp_path), temperature=temperature)).generate("a", 2)
    assert statuses == [f"loading {tmp_path.name}"]


def test_a_sampled_reply_depends_on_its_seed_and_not_on_its_batch(tmp_path):
    make(tmp_path)
    asked = [request("a", 12, seed=seed) for seed in range(3)]
    together = outputs(load(tmp_path, temperature=1)[0], asked)
    assert len(set(together)) == 3
    assert outputs(load(tmp_path, temperature=1)[0], asked[2:]) == together[2:]


def test_a_folder_s_own_code_is_never_run(tmp_path):
    make(tmp_path)
    config = {"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (reply,) = ModelPool(None).open(str(tmp_path)).ask([request("a")])
    assert (reply.error_kind, tmp_path.name in reply.error) == ("backend", True)
    assert str(tmp_path) not in reply.error
    assert not (tmp_path / "ran").exists()
