"""Answers that a grammar binds: on tiny random models, and on a script of what a model wants."""

import re

import numpy as np
import pytest
from support.models import request

from pytest_glossobench.models.answer import answer_text, is_cut_off
from pytest_glossobench.models.local import base
from pytest_glossobench.models.local.base import begin
from pytest_glossobench.models.settings import ModelSettings

pytest.importorskip("llguidance")
pytest.importorskip("torch")
pytest.importorskip("transformers")

from support.tiny_models import PLAIN, Reference, load, outputs, watch_guesses

from pytest_glossobench.models.local.torch_packed import PackedEngine

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("one_thread")]

WORDS = 'start: WORD (" " WORD){1,5}\nWORD: "mi" | "moku" | "kili" | "🍎"'
SENTENCE = re.compile("(mi|moku|kili|🍎)( (mi|moku|kili|🍎)){1,5}")


@pytest.mark.parametrize("architecture", ["llama", "mistral"])
@pytest.mark.parametrize("temperature", [0, 3])
def test_a_random_model_says_only_what_the_grammar_allows(tmp_path, architecture, temperature):
    Reference(tmp_path, architecture)
    model, _ = load(tmp_path, temperature=temperature)
    asked = [request(f"case {n}", 40, grammar=WORDS, reply_start="ki" * (n % 2)) for n in range(8)]
    texts = outputs(model, asked)
    assert "grammar" in model.serves
    assert all(map(SENTENCE.fullmatch, texts)), texts
    assert all(text.startswith("kili") for text in texts[1::2])
    assert len(set(texts)) > 2
    assert outputs(load(tmp_path, temperature=temperature)[0], asked[-1:]) == texts[-1:]


def test_each_token_is_the_best_one_allowed_whatever_is_guessed(tmp_path, monkeypatch):
    reference = Reference(tmp_path)
    outcomes = watch_guesses(monkeypatch)
    runs = [("xyz", 21), ("-", 2), ("xyz", 9), ("pq", 11), ("xyz", 11), ("pq", 4)]
    grammar = "start: /" + "".join(f"[{letters}]{{{count}}}" for letters, count in runs) + "/"
    asked = request("a", 99, grammar=grammar)
    prompt, text = reference.prompt(asked.messages), ""
    for letters in [letters for letters, count in runs for _ in range(count)]:
        text += max(letters, key=lambda letter: reference.likelihood(prompt + text, letter))
    assert outputs(load(tmp_path)[0], [asked]) == [text]
    assert outcomes == {"right", "wrong"}
    monkeypatch.setattr(PackedEngine, "verified", lambda *_: None)
    assert outputs(load(tmp_path)[0], [asked]) == [text]


def test_a_fault_in_one_grammar_is_named_and_spares_its_batch(tmp_path, monkeypatch, says):
    Reference(tmp_path)
    model, _ = load(tmp_path)
    asked = [
        request("a", grammar="start: missing"),
        request("a", grammar=WORDS, reply_start="no"),
        request("a", grammar='start: "a" more\nmore: "b" more'),
        request("a", grammar='start: "fine"'),
    ]
    invalid, start, endless, fine = outputs(model, asked)
    assert '"missing"' in invalid
    says([invalid.partition(":")[0], start, endless.partition(":")[0]], "'no'")
    assert fine == "fine"
    monkeypatch.setattr(base, "find_spec", lambda name: name != "llguidance")
    assert "llguidance" in outputs(model, [request("b", grammar=WORDS)])[0]


@pytest.fixture(scope="module")
def wanting(tmp_path_factory):
    """The reply of a model that wants these pieces in turn, and else "k", and then to end."""
    codecs = {}
    for name, ending in {"plain": "", "may": "{# <think> #}", "opens": "<think>"}.items():
        folder = tmp_path_factory.mktemp(name)
        reference = Reference(folder, template=PLAIN + ending)
        reference.tokenizer.add_tokens(["<think>", "<th", "</think>", "k>No"])
        reference.tokenizer.save_pretrained(folder)
        codecs[name] = load(folder, thinking="off")[1].codec

    def reply(text, template="plain", limit=20, thinking_tokens=30, **fields):
        codec, asked = codecs[template], request("a", limit, grammar=WORDS, **fields)
        completion = begin(asked, codec, ModelSettings(spec="m", thinking_tokens=thinking_tokens))
        fed = list(completion.opening)
        script = (token for piece in text.split("|") for token in codec.encode(piece))
        while not completion.reply:
            logits = np.zeros(270, np.float32)
            logits[codec.encode("k")] = 1
            logits[next(script, 1)] = 2
            fed += completion.advance(logits)
        assert len(fed) < completion.most_tokens
        return completion.reply, asked

    return reply


@pytest.mark.parametrize(
    ("template", "wanted", "output"),
    [
        ("plain", "<think>", "kili kili"),
        ("may", "No", "kili kili"),
        ("may", "<think>any thing</think>\n\nmi", "<think>any thing</think>\n\nmi kili"),
        ("may", "<th|so</think>mi", "<think>so</think>mi kili"),
        ("opens", "so</think>\n\n\n\n", "<think>so</think>\n\nkili kili"),
        ("opens", "so</thin|k>No|mi", "<think>so</think>mi kili"),
    ],
    ids=["cannot reason", "does not", "does", "opens in parts", "only blanks", "overshoots"],
)
def test_reasoning_is_free_and_the_answer_after_it_is_bound(wanting, template, wanted, output):
    reply, asked = wanting(wanted, template)
    assert (reply.output, reply.finish) == (output, "stop")
    assert SENTENCE.fullmatch(answer_text(reply, asked))


def test_the_start_of_the_reply_follows_the_reasoning(wanting):
    reply, _ = wanting("so</think>No", "opens", reply_start="moku")
    assert reply.output == "<think>so</think>moku kili"


def test_limits_hold_in_the_reasoning_and_in_forced_text(wanting):
    assert is_cut_off(wanting("x" * 99, "opens")[0])
    assert is_cut_off(wanting("so", "opens")[0])
    reply, _ = wanting("k", limit=3)
    assert (reply.output, reply.finish, reply.completion_tokens) == ("kil", "length", 3)


def test_a_stop_string_ends_the_answer_only_where_the_grammar_may_end(wanting):
    assert wanting("mi\n\n m", stop=("\n",))[0].output == "mi kili"
