import json
import threading
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from support.models import MockServer, completion, failure, many, request

from pytest_glossobench.errors import InputError
from pytest_glossobench.models.remote.endpoint import find_endpoint
from pytest_glossobench.models.remote.transport import pause
from pytest_glossobench.models.request import Reply
from pytest_glossobench.models.settings import ModelSettings

RAN_OUT = "Could not finish the message because max_tokens or model output limit was reached."
TAKES_AT_MOST = "The prompt has 9031 tokens, but the model takes at most 8192, prompt and answer."


def test_a_reply_carries_its_reasoning_and_usage(server, connect):
    server.answer = lambda body: completion("food", reasoning_content="hm")
    assert connect().ask([request("a", stop=("\n",))]) == [Reply("food", "stop", "hm", 7, 2)]
    chat = [{"role": "user", "content": "a"}]
    neutral = {"top_p": 1, "top_k": -1, "min_p": 0, "repetition_penalty": 1, "repeat_penalty": 1}
    neutral |= {"frequency_penalty": 0, "presence_penalty": 0}
    asked = {"model": "m", "messages": chat, "max_tokens": 8, "temperature": 0}
    assert server.bodies == [asked | neutral]


@pytest.mark.parametrize(
    ("answer", "kind", "attempts"),
    [
        pytest.param(failure(429), "backend", 3, id="429"),
        pytest.param(failure(408), "backend", 3, id="408"),
        pytest.param((500, b"<html>oops", {}), "backend", 3, id="500"),
        pytest.param(failure(404), "backend", 1, id="404"),
        pytest.param({"error": {"message": "busy", "code": 503}}, "backend", 3, id="error in 200"),
        pytest.param(completion(extra={"error": "lost"}), "backend", 3, id="error beside content"),
        pytest.param(completion("half", "error"), "backend", 1, id="finish error"),
        pytest.param(completion(None), "backend", 1, id="null"),
        pytest.param(completion(None, "length", reasoning="hm"), "truncated", 2, id="reasoning"),
        pytest.param(completion("", "length"), "truncated", 2, id="hidden reasoning"),
        pytest.param(failure(400, RAN_OUT), "truncated", 2, id="reasoning, as a 400"),
        pytest.param((400, {"detail": TAKES_AT_MOST}, {}), "context", 1, id="transformers"),
        pytest.param({"choices": []}, "backend", 3, id="no choices"),
        pytest.param(None, "backend", 3, id="silence"),
        pytest.param(failure(400, "maximum context length is 9"), "context", 1, id="overflow"),
        pytest.param(completion("a", "length", (510, 2)), "context", 1, id="context ran out"),
    ],
)
def test_a_fault_is_an_error_that_is_not_cached(server, connect, answer, kind, attempts):
    server.answer = lambda body: answer
    (reply,) = connect(retries=2, timeout=30 if answer else 0.3).ask(many(1))
    assert (reply.error_kind, len(server.bodies)) == (kind, attempts)
    server.answer = lambda body: completion()
    assert connect().ask(many(1))[0].output == "fine"


def test_a_passing_fault_is_retried(server, connect):
    answers = iter([failure(429, **{"Retry-After": "0"}), failure(503), completion()])
    server.answer = lambda body: next(answers)
    assert connect().generate("a", 8) == "fine"


def test_retry_after_is_seconds_or_a_date_and_is_capped():
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=40), usegmt=True)
    assert (pause(0, "7"), pause(0, "86400")) == (7, 60)
    assert 10 < pause(0, soon) <= 40
    assert 1 <= pause(2, "whenever") <= 2


def test_a_silent_server_is_not_retried_for_every_case(server, connect, says):
    server.answer = lambda body: None
    replies = connect(retries=2, timeout=0.3).ask(many(4))
    says([reply.error for reply in replies], "0.3")
    assert len(server.bodies) == 3 + 1 + 1 + 1  # the last only asks whether it is up


@pytest.mark.parametrize("status", [401, 402])
def test_a_refused_key_stops_all_calls_and_is_never_shown(
    server, connect, monkeypatch, status, says
):
    monkeypatch.setenv("MB_API_KEY", "sk-mine")
    server.answer = lambda body: failure(status, f"sk-mine is no good at {server.url}")
    model = connect()
    errors = {reply.error for reply in model.ask(many(20)) + model.ask([request("later")])}
    says(errors, status, "<key> is no good at http://<server>/v1")
    assert server.keys == ["Bearer sk-mine"]
    assert "127.0.0.1" not in json.dumps(model.describe())


def test_fields_that_the_server_refuses_are_changed_once(server, connect):
    def answer(body):
        refused = [name for name in ("max_tokens", "temperature") if name in body]
        return failure(400, f"Unsupported parameter: {refused[0]}") if refused else completion()

    server.answer = answer
    assert [reply.output for reply in connect().ask(many(5))] == ["fine"] * 5
    assert (len(server.bodies), server.bodies[-1]["max_completion_tokens"]) == (7, 8)


def test_requests_run_together_up_to_the_limit(server, connect):
    together, running, counts = threading.Barrier(3, timeout=20), set(), []

    def answer(body):
        text = body["messages"][-1]["content"]
        running.add(text)
        if text != "0":
            together.wait()
        counts.append(len(running))
        running.remove(text)
        return completion(text)

    server.answer = answer
    assert [reply.output for reply in connect(concurrency=3).ask(many(10))] == list("0123456789")
    assert max(counts) == 3


def test_thinking_and_json_reach_the_server(server, connect):
    connect(thinking="on", thinking_tokens=100).ask([request("a", json_keys=("k",))])
    connect(thinking="off").ask([request("a")])
    on, off = server.bodies
    assert (on["max_tokens"], on["chat_template_kwargs"]) == (108, {"enable_thinking": True})
    assert (off["max_tokens"], off["chat_template_kwargs"]) == (8, {"enable_thinking": False})
    assert on["response_format"]["json_schema"]["schema"]["required"] == ["k"]


@pytest.mark.parametrize(
    ("listed", "slug"), [([], "acme-ai"), ([{"name": "Acme AI", "slug": "acme"}], "acme")]
)
def test_the_first_provider_is_pinned_and_recorded(server, connect, listed, slug):
    server.answer = lambda body: completion(extra={"provider": "Acme AI"})
    server.listings["providers"] = listed
    connect().ask(many(2))
    assert server.bodies[1]["provider"] == {"order": [slug], "allow_fallbacks": False}
    assert server.bodies[1]["plugins"] == [{"id": "context-compression", "enabled": False}]
    assert connect().describe()["provider"] == "Acme AI"


def test_a_redirect_is_not_followed(server, connect, monkeypatch):
    monkeypatch.setenv("MB_API_KEY", "sk-mine")
    other = MockServer()
    server.answer = lambda body: (307, {}, {"Location": f"{other.url}/chat/completions"})
    (reply,) = connect().ask(many(1))
    other.stop()
    assert (reply.error_kind, other.bodies) == ("backend", [])


def test_a_url_from_a_config_gets_a_key_only_if_trusted(server, connect, monkeypatch, tmp_path):
    monkeypatch.setenv("MB_API_KEY", "sk-mine")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai")
    connect(tmp_path / "config.yaml").generate("a", 8)
    connect(tmp_path / "config.yaml", trusted=True).generate("b", 8)
    monkeypatch.setenv("MB_API_BASE", server.url)
    connect(spec="m", kind="api").generate("c", 8)
    assert server.keys == [None, "Bearer sk-mine", "Bearer sk-mine"]


# The addresses below are only parsed: nothing connects to them.
@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("https://api.openai.com/v1", "sk-openai"),
        ("http://api.openai.com/v1", ""),
        ("https://api.openai.com.other.example/v1", ""),
        ("https://MINE.example:443/v1/", "sk-mine"),
        ("https://mine.example:8443/v1", ""),
    ],
)
def test_a_key_is_only_for_its_own_host(environment, url, key):
    environment.update(
        OPENAI_API_KEY="sk-openai", MB_API_KEY="sk-mine", MB_API_BASE="https://mine.example/v1"
    )
    assert find_endpoint(ModelSettings(spec=f"m@{url}"), trusted=True).key == key


@pytest.mark.parametrize(
    ("keys", "claude", "gemini", "other"),
    [
        ({"ANTHROPIC_API_KEY": "a", "GEMINI_API_KEY": "g"}, "a", "g", ""),
        ({"ANTHROPIC_API_KEY": "a", "GEMINI_API_KEY": "g", "MB_API_KEY": "m"}, "a", "g", "m"),
        ({"MB_API_KEY": "sk-ant-1"}, "sk-ant-1", "", "sk-ant-1"),
    ],
)
def test_each_provider_gets_its_own_key(environment, keys, claude, gemini, other):
    environment.update(keys)
    hosts = ["api.anthropic.com", "generativelanguage.googleapis.com", "mine.example"]
    found = [find_endpoint(ModelSettings(spec=f"m@https://{it}/v1"), True).key for it in hosts]
    assert found == [claude, gemini, other]


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://other.example/v1", "--glossobench-trust"),
        ("http://localhost.other.example/v1", "--glossobench-trust"),
        ("http://localhost:pass@other.example/v1", "https://HOST/v1"),
    ],
)
def test_a_config_cannot_send_prompts_off_this_machine(url, cause):
    with pytest.raises(InputError, match=cause):
        find_endpoint(ModelSettings(spec=f"m@{url}"), trusted=False)
