"""Likelihoods and chat templates on tiny random models, against transformers' own results."""

import json
from datetime import date

import pytest
from support.models import request

from pytest_glossobench.models.answer import likelihoods, token_counts
from pytest_glossobench.models.local import scoring
from pytest_glossobench.models.request import CountRequest, Message, ScoreRequest

pytest.importorskip("torch")
pytest.importorskip("transformers")

from support.tiny_models import ARCHITECTURES, TEMPLATES, Reference, load

from pytest_glossobench.models.local import torch_attention
from pytest_glossobench.models.pool import ModelPool

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_thread")]

PRIMER = "".join(f"zu{number} means {number * 7}. " for number in range(15))
CANDIDATES = (" cat sees dog", " cat sees", " dog", "x", " cat sees dog", " cat 🐈", "")


def asking(text, primer=PRIMER, candidates=CANDIDATES, reply_start="It is:"):
    return ScoreRequest(request(text, primer=primer).messages, candidates, reply_start)


# With the first primer, Phi's positions are rescaled; with the last, only for its longest turn.
MIXED = [
    asking(text, primer)
    for primer in (PRIMER + "more examples " * 4, None, PRIMER)
    for text in ("one", "two", "a case that is a good deal longer than the others")
]


def scores(model, requests):
    return [figure for reply in model.ask(requests) for it in likelihoods(reply) for figure in it]


def expected(reference, requests, **values):
    found = [
        reference.likelihood(reference.prompt(it.messages, **values) + it.reply_start, text)
        for it in requests
        for text in it.continuations
    ]
    return pytest.approx([figure for pair in found for figure in pair], abs=1e-3)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_gives_the_likelihoods_of_a_plain_pass(tmp_path, architecture):
    reference = Reference(tmp_path, architecture)
    assert scores(load(tmp_path)[0], MIXED) == expected(reference, MIXED)


def test_small_trees_and_the_code_that_a_gpu_runs_give_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(torch_attention, "_FUSED", None)
    monkeypatch.setattr(scoring, "_TOKENS_A_TREE", 12)
    reference = Reference(tmp_path)
    assert scores(load(tmp_path)[0], MIXED) == expected(reference, MIXED)


def fed_to(engine):
    counts = []
    embedding = engine.model.get_input_embeddings()
    embedding.register_forward_pre_hook(lambda _, inputs: counts.append(inputs[0].numel()))
    return counts


def test_no_token_is_computed_twice_and_no_last_token_at_all(tmp_path):
    reference = Reference(tmp_path)
    model, engine = load(tmp_path)
    fed = fed_to(engine)
    scores(model, [asking(text, PRIMER, ("abc", "abd", "xy"), "") for text in "12"])
    prefix, turn, candidates = len(reference.tokens(f"<s>{PRIMER}</s>")), 3, len("abx")
    known = 1  # the start token, from loading
    assert sum(fed) == prefix - known + 2 * (turn + candidates)


def test_a_windowed_model_computes_the_primer_once_and_one_token_candidates_together(tmp_path):
    Reference(tmp_path, "mistral")
    model, engine = load(tmp_path)
    fed = fed_to(engine)
    scores(model, [asking(text, PRIMER, tuple("abcdef"), "") for text in "12"])
    assert fed[1:] == [3, 3]


@pytest.mark.parametrize(
    ("reply_start", "context", "texts"),
    [("It is a ", "It is a", (" cat", " 3")), ("It is a c", "It is a", (" cat", " c3"))],
    ids=["a space", "half a word"],
)
def test_candidates_are_scored_from_one_place_as_whole_tokens(
    tmp_path, reply_start, context, texts
):
    reference = Reference(tmp_path)
    candidates = tuple((context + text).removeprefix(reply_start) for text in texts)
    found = scores(load(tmp_path)[0], [asking("a", None, candidates, reply_start)])
    assert found == expected(reference, [asking("a", None, texts, context)])
    assert found[1] == 1


def test_a_control_token_in_a_candidate_stays_text(tmp_path):
    Reference(tmp_path)
    assert scores(load(tmp_path)[0], [asking("a", None, ("</s>",))])[1] > len("</s>")


def test_text_on_its_own_is_scored_with_or_without_a_start_token(tmp_path):
    reference = Reference(tmp_path)
    texts = ("one two", "one three", "o", "")
    started, bare = load(tmp_path)[0].ask(
        [ScoreRequest((), texts, start_token=it) for it in (True, False)]
    )
    for text, first, second in zip(texts[:2], *map(likelihoods, (started, bare)), strict=False):
        assert first == pytest.approx(reference.likelihood("<s>", text), abs=1e-3)
        assert second == pytest.approx(reference.likelihood(text[0], text[1:]), abs=1e-3)
    assert [it.tokens for it in likelihoods(started)[2:]] == [1, 0]
    assert json.loads(bare.output)[2:] == [[0, 0], [0, 0]]


def test_an_overflow_counts_the_longest_candidate_and_spares_its_batch(tmp_path, says):
    Reference(tmp_path)
    asked = [asking("x" * 40, None, ("y", "y" * length), "") for length in (8, 7)]
    over, fits = load(tmp_path, context_size=50)[0].ask(asked)
    assert (over.error_kind, fits.error_kind) == ("context", None)
    says(over.error, 43, 8, 50)


def test_scores_that_are_not_numbers_are_an_error(tmp_path, says):
    Reference(tmp_path)
    model, engine = load(tmp_path)
    engine.model.model.norm.weight.fill_(float("nan"))
    says(model.ask([asking("a")])[0].error, "float32")


def test_tokens_are_counted_without_the_weights(tmp_path):
    Reference(tmp_path)
    (tmp_path / "model.safetensors").write_text("not weights")
    (reply,) = ModelPool(None).open(str(tmp_path)).ask([CountRequest.of("a cat", "", "🐈")])
    assert token_counts(reply) == [2, 0, 4]


def redated(prompt):
    for form in ("%d %B %Y", "%d %b %Y"):
        prompt = prompt.replace(date.today().strftime(form), date(2025, 1, 1).strftime(form))
    return prompt


@pytest.mark.parametrize("family", TEMPLATES)
def test_each_family_s_template_gives_transformers_prompt_on_a_fixed_day(tmp_path, family):
    reference = Reference(tmp_path, family, TEMPLATES[family])
    model, engine = load(tmp_path, thinking="on", thinking_tokens=0)
    asked = asking("case", "primer")
    shown = (Message("user", "primer\n\ncase"),) if family == "gemma2" else asked.messages
    for thinking in ("on", "off"):
        prompt = redated(reference.prompt(shown, enable_thinking=thinking == "on"))
        prompt += "<think>\n" * (thinking == "on" and family in ("qwen3", "smollm3"))
        assert engine.codec.prompt(asked.messages, thinking).tokens == reference.tokens(prompt)
    # Though the model is set to think, it is scored with its reasoning closed.
    closed = [reference.likelihood(prompt + "It is:", text) for text in CANDIDATES]
    assert scores(model, [asked]) == pytest.approx([n for it in closed for n in it], abs=1e-3)


@pytest.mark.parametrize("family", sorted(TEMPLATES.keys() - {"gemma2"}))
def test_a_gguf_file_s_template_is_rendered_as_transformers_renders_it(tmp_path, family):
    pytest.importorskip("llama_cpp")
    from pytest_glossobench.models.local.llama_model import compiled

    messages = request("case", primer="primer").messages
    chat = [{"role": it.role, "content": it.content} for it in messages]
    found = compiled(TEMPLATES[family]).render(
        messages=chat, bos_token="<s>", eos_token="</s>", enable_thinking=False
    )
    reference = Reference(tmp_path, template=TEMPLATES[family])
    assert found == redated(reference.prompt(messages, enable_thinking=False))
