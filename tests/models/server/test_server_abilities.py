"""Scoring and grammars on a server: vLLM's protocol on a mock, and GBNF against llguidance."""

import pytest
from support.models import completion, failure, request, vllm

from pytest_glossobench.models.answer import likelihoods
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.remote.gbnf import Untranslatable, to_gbnf
from pytest_glossobench.models.request import Message, ScoreRequest

QUESTION = (Message("user", "What is ka?"),)


def llama_cpp(body):
    return completion(body["grammar"].split('"')[1] if "grammar" in body else "Hello!")


def probed(model, **options):
    model.probe(**options)
    return model


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (ScoreRequest(QUESTION, ("a cat", "dogs", "")), [(-0.5, 2), (-0.4, 1), (0, 0)]),
        (ScoreRequest(QUESTION, ("cat", "big dog"), "It is a "), [(-0.4, 1), (-0.8, 2)]),
        (ScoreRequest((), ("one more",)), [(-0.8, 2)]),
        (ScoreRequest((), ("one more",), start_token=False), [(-0.5, 1)]),
    ],
)
def test_only_the_continuations_are_scored(server, connect, asked, expected):
    server.answer = vllm
    (reply,) = probed(connect()).ask([asked])
    assert [(round(it.logprob, 6), it.tokens) for it in likelihoods(reply)] == expected


@pytest.mark.parametrize(
    ("answer", "serves"),
    [
        (vllm, ["generate", "score", "grammar"]),
        (llama_cpp, ["generate", "grammar"]),
        (lambda body: completion(), ["generate"]),
        (lambda body: failure(400, "Unknown parameter"), ["generate"]),
    ],
)
def test_what_a_server_serves_is_tried_once_and_remembered(server, connect, answer, serves):
    server.answer = answer
    assert (connect().describe()["serves"], server.bodies) == (["generate"], [])
    first = probed(connect()).describe()
    assert (first["serves"], "notes" in first) == (serves, False)
    server.bodies.clear()
    assert (probed(connect()).describe(), server.bodies) == (first, [])


def test_workers_take_the_controllers_word(server):
    server.answer = vllm
    controller = ModelPool(None)
    probed(controller.open(f"m@{server.url}"))
    server.answer = lambda body: failure(503)
    worker = ModelPool(None, probed=controller.probed)
    assert "score" in probed(worker.open(f"m@{server.url}")).serves
    controller.close()


def test_a_dry_run_goes_by_the_list_of_models(server, connect):
    server.listings["models"] = [{"id": "m", "owned_by": "vllm"}]
    assert ("score" in probed(connect(), free_only=True).serves, server.bodies) == (True, [])


def test_an_outage_is_said_and_not_remembered(server, connect, says):
    server.answer = lambda body: failure(503)
    says(probed(connect()).describe()["notes"])
    server.answer = vllm
    assert "score" in probed(connect()).serves


@pytest.mark.parametrize("answer", [vllm, llama_cpp])
def test_a_grammar_reaches_the_server(server, connect, answer):
    server.answer = answer
    (reply,) = probed(connect()).ask([request("a", grammar='start: "mi"')])
    assert reply.output == "mi"


GRAMMAR = r"""
// a comment
start: item (" " item) ~ 0..2 ["."]
?item: WORD | "(" item ")"
    | NAME ~ 2
WORD: "a-b" | "🍎" | "\"q\\" | "\u00e9"
NAME: /[A-C][a-z\-\]]{0,2}(?:\d|\.!)/
"""


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        *[(it, True) for it in ["a-b", '🍎 "q\\ é.', "((é))", "Ax-1B.!", "C]7C7"]],
        *[(it, False) for it in ["é é é é", "(é", "A1", "D1D1", "Axyz1A1", "A1Ax!", ""]],
    ],
)
def test_gbnf_allows_what_the_grammar_does(text, allowed):
    llguidance = pytest.importorskip("llguidance")
    tokenizer = llguidance.LLTokenizer("byte")
    for grammar in (GRAMMAR, llguidance.grammar_from("gbnf", to_gbnf(GRAMMAR))):
        matcher = llguidance.LLMatcher(tokenizer, grammar, log_level=0)
        assert not matcher.is_error()
        assert (matcher.consume_tokens([*text.encode()]) and matcher.is_accepting()) == allowed


@pytest.mark.parametrize("rule", ['"a"i', r"/\p{L}/", "/(?i)a/", '"a"\n%ignore " "', '"a".."z"'])
def test_what_gbnf_cannot_say_is_refused(rule):
    with pytest.raises(Untranslatable):
        to_gbnf(f"start: {rule}")
