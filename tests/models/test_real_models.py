import json
import re

import pytest
from support.models import SMALL, request
from support.servers import made

from benchmarks.make_gguf import UNQUANTISED
from pytest_glossobench.models.answer import likelihoods
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.request import ScoreRequest
from pytest_glossobench.models.settings import ModelSettings

pytestmark = pytest.mark.real_model

PRIMER = "Answer in one short sentence. " + " ".join(f"zu{n} means {n * 7}." for n in range(12))
CAPITALS = {"France": "Paris", "Italy": "Rome", "Japan": "Tokyo"}
QUESTIONS = [request(f"What is the capital of {it}?", 10, PRIMER) for it in CAPITALS]


@pytest.fixture(scope="module")
def unquantised():
    """For exact checks. Quantised figures move with the batch and the processor."""
    return made(UNQUANTISED)


@pytest.fixture(params=["transformers", "llama_cpp", "llama_server", "ollama"])
def spec(request):
    if request.param == "llama_server":
        return request.getfixturevalue("llama_server")
    if request.param == "ollama":
        return request.getfixturevalue("ollama")(num_ctx=1024, repeat_penalty=1)
    pytest.importorskip(request.param)
    return SMALL if request.param == "transformers" else request.getfixturevalue("gguf")


def test_each_back_end_answers_in_text_and_in_form_and_refuses_an_overflow(pool, spec):
    form = request("Describe a cat in JSON.", 60, json_keys=("name", "age"))
    *answers, filled, over = pool.open(spec).ask([*QUESTIONS, form, request("word " * 9000)])
    for reply, capital in zip(answers, CAPITALS.values(), strict=True):
        assert capital in reply.output
        assert 0 < reply.completion_tokens <= 10 < reply.prompt_tokens
    assert list(json.loads(filled.output)) == ["name", "age"]
    assert over.error_kind == "context"


def test_gguf_prefix_reuse_and_batching_give_the_text_of_a_cold_run(pool, unquantised):
    llama_cpp = pytest.importorskip("llama_cpp")
    cold = llama_cpp.Llama(unquantised, verbose=False, n_threads=1, n_threads_batch=1)

    def reference(asked):
        cold.reset()
        chat = [{"role": it.role, "content": it.content} for it in asked.messages]
        done = cold.create_chat_completion(chat, max_tokens=10, temperature=0)
        return done["choices"][0]["message"]["content"], done["usage"]["prompt_tokens"]

    model = pool.open(unquantised)
    longer = request("What is the capital of Spain?", 10, PRIMER + " Be exact.")
    for asked in (QUESTIONS[:2], [longer], QUESTIONS[2:]):
        found = [(reply.output, reply.prompt_tokens) for reply in model.ask(asked)]
        assert found == [reference(it) for it in asked]


def test_gguf_evicts_prefixes_and_splits_waves_in_a_small_context(pool, gguf):
    pytest.importorskip("llama_cpp")
    model = pool.open(ModelSettings(spec=gguf, context_size=256))
    for number in range(18):
        assert not model.ask([request("Hi", 1, f"{number} is your name.")])[0].error
    roomy = [request(f"What is the capital of France? ({n})", 200, stop=("is",)) for n in range(12)]
    assert [reply.error for reply in model.ask(roomy)] == [""] * 12
    assert "Paris" in model.ask(QUESTIONS[:1])[0].output


def test_gguf_likelihoods_are_those_of_a_cold_run(pool, unquantised):
    llama_cpp = pytest.importorskip("llama_cpp")
    cold = llama_cpp.Llama(
        unquantised, logits_all=True, verbose=False, n_threads=1, n_threads_batch=1
    )
    # More candidates than llama.cpp is given sequences, some of which start alike.
    texts = (" Paris", " Paris, I think.", " Rome", *(f" {n} Rome" for n in range(40)))
    asked = [ScoreRequest(it.messages, texts, "It is") for it in QUESTIONS[:2]]
    for question, reply in zip(asked, pool.open(unquantised).ask(asked), strict=True):
        turns = "".join(
            f"<|im_start|>{it.role}\n{it.content}<|im_end|>\n" for it in question.messages
        )
        context = cold.tokenize(f"{turns}<|im_start|>assistant\nIt is".encode(), False, True)
        cold.reset()
        cold.eval(context)
        for number in (0, 1, 2, 42):
            tokens = cold.tokenize(texts[number].encode(), False)
            cold.n_tokens = len(context)
            cold.eval(tokens)
            rows = cold.logits_to_logprobs(cold.scores[len(context) - 1 : cold.n_tokens - 1])
            expected = sum(row[token] for row, token in zip(rows, tokens, strict=True))
            # llama.cpp keeps attention in 16 bits, which moves a sum by about 0.01.
            assert likelihoods(reply)[number] == pytest.approx((expected, len(tokens)), abs=0.05)


@pytest.mark.parametrize("spec", ["transformers", "llama_cpp"], indirect=True)
def test_a_grammar_holds_a_local_model_to_its_words(pool, spec):
    pytest.importorskip("llguidance")
    grammar = 'start: "🏙️ " ("Paris" | "Rome" | "Tokyo")'
    asked = [request(it.messages[-1].content, 20, grammar=grammar) for it in QUESTIONS]
    found = [reply.output for reply in pool.open(spec).ask(asked)]
    assert found == [f"🏙️ {capital}" for capital in CAPITALS.values()]


def test_llama_server_obeys_a_grammar(pool, llama_server):
    model = pool.open(llama_server)
    model.probe()
    assert model.serves == ("generate", "grammar")
    (reply,) = model.ask([request("Say hello.", 20, grammar='start: ("mi" | "🍎"){2} /[0-9]/')])
    assert re.fullmatch("(mi|🍎){2}[0-9]", reply.output)


def test_a_damaged_gguf_file_is_an_error_with_its_reason(pool, tmp_path):
    pytest.importorskip("llama_cpp")
    (tmp_path / "bad.gguf").write_text("this is not a model")
    (reply,) = pool.open(str(tmp_path / "bad.gguf")).ask(QUESTIONS[:1])
    assert reply.error_kind == "backend"
    assert "magic" in reply.error


def test_an_encoder_decoder_model_answers(pool):
    pytest.importorskip("transformers")
    model = pool.open("google/flan-t5-small")
    assert model.generate("Translate to German: Thank you.", 8).startswith("Danke")
    chat = request("Translate to German: Thank you.").messages
    right, wrong = likelihoods(model.ask([ScoreRequest(chat, ("Danke.", "Hund."))])[0])
    assert 0 > right.logprob > wrong.logprob + 3


def test_surprisal_matches_the_published_values(reference_data, tmp_path):
    pytest.importorskip("transformers")
    log = (reference_data / "veyru/glossogen-run.jsonl").read_text().splitlines()
    sent = [it["message"] for it in map(json.loads, log) if it["event_type"] == "message_sent"]
    texts = [message["text"] for message in sent if message["channel_id"] == "link"]
    expected = json.loads((reference_data / "veyru/gpt2-surprisal.json").read_text())
    model = ModelPool(tmp_path).open("openai-community/gpt2")
    assert model.surprisal(texts, start_token=False) == pytest.approx(expected, abs=1e-3)
    assert model.surprisal(["ok"])[0] > 0
    assert model.surprisal(["ok"], start_token=False) == model.surprisal([""]) == [None]
