"""Servers that refuse, fail, stall, reason unasked or cut prompts, each as a loopback mock."""

import time
from dataclasses import replace

import pytest
from support.models import completion, failure, many, request

from pytest_glossobench.models.backend import OutOfTime
from pytest_glossobench.models.model import later_description
from pytest_glossobench.models.remote.endpoint import ANTHROPIC, GEMINI, OPENAI, OPENROUTER
from pytest_glossobench.models.remote.protocol import request_body
from pytest_glossobench.models.request import Message
from pytest_glossobench.models.settings import ModelSettings


def refusing(*fields, status=400, said="Unsupported parameter: '{}'"):
    def answer(body):
        found = [name for name in fields if name in body]
        return failure(status, said.format(found[0])) if found else completion()

    return answer


def outputs(replies):
    return {reply.output or reply.error for reply in replies}


@pytest.mark.parametrize(
    ("settings", "refused", "used"),
    [
        ({}, ["temperature"], {"temperature": None}),
        ({"thinking": "off"}, ["reasoning_effort", "chat_template_kwargs"], {"thinking": "auto"}),
        ({"thinking": "off"}, ["reasoning_effort"], {"thinking": "off"}),
        ({"reasoning_effort": "low"}, ["reasoning_effort"], {"reasoning_effort": None}),
        ({"temperature": 0.5}, ["seed"], {"temperature": 0.5}),
    ],
)
def test_the_description_tells_what_was_used_even_from_the_cache(
    server, connect, settings, refused, used, says
):
    server.answer = refusing(*refused)
    model = connect(**settings)
    before = model.describe()
    assert outputs(model.ask(many(3))) == {"fine"}
    after = model.describe()
    assert after.items() >= used.items()
    says(after["notes"], *refused)
    assert later_description(before, after) is later_description(after, before) is after
    assert connect(**settings).describe() == after


@pytest.mark.parametrize(
    "answer",
    [
        refusing("top_k", "repeat_penalty", "max_tokens"),
        refusing("min_p", said="Bad request"),
        refusing("top_p", said="`temperature` and `top_p` cannot both be specified"),
    ],
)
def test_neutral_values_are_sent_only_where_accepted(server, connect, answer):
    server.answer = answer
    model = connect()
    assert outputs(model.ask(many(3))) == {"fine"}
    assert (model.describe()["temperature"], "notes" in model.describe()) == (0, False)


def test_a_fault_that_only_mentions_a_field_teaches_nothing(server, connect):
    server.answer = lambda body: failure(400, "temperature is fine, but the model is unknown")
    model = connect()
    model.ask(many(1))
    assert model.describe()["temperature"] == 0


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "System role not supported"),
        (500, "Conversation roles must alternate user/assistant/user/assistant/..."),
        (400, "Developer instruction is not enabled for this model"),
        (400, "'messages[0].role' does not support 'system' with this model"),
    ],
)
def test_system_text_joins_the_first_user_turn_where_it_must(server, connect, status, said, says):
    server.answer = lambda body: (
        failure(status, said) if body["messages"][0]["role"] == "system" else completion()
    )
    model = connect()
    assert outputs(model.ask([request(text, primer="Rules.") for text in "ab"])) == {"fine"}
    assert server.bodies[2]["messages"] == [{"role": "user", "content": "Rules.\n\nb"}]
    says(model.describe()["notes"])


@pytest.mark.parametrize("said", ["json_schema is not supported", "Internal Server Error"])
def test_a_schema_that_breaks_the_server_is_dropped(server, connect, said, says):
    server.answer = refusing("response_format", status=500, said=said)
    model = connect()
    assert outputs(model.ask([request(text, json_keys=("k",)) for text in "abc"])) == {"fine"}
    says(model.describe()["notes"])


def test_a_schema_refused_without_a_word_costs_nothing_else(server, connect):
    server.answer = refusing("response_format", said="Bad request")
    assert outputs(connect().ask([request(text, json_keys=("k",)) for text in "ab"])) == {"fine"}
    assert server.bodies[-1]["top_k"] == -1


def test_a_slot_may_be_a_list_and_a_refusal_is_quoted(server, connect, says):
    server.answer = lambda body: completion(None, refusal="I can't help with that.")
    (reply,) = connect().ask([request("a", json_keys=("k",))])
    says(reply.error, "I can't help with that.")
    schema = server.bodies[0]["response_format"]["json_schema"]["schema"]
    assert "array" in [form["type"] for form in schema["properties"]["k"]["anyOf"]]


@pytest.mark.parametrize(
    ("answer", "most"),
    [
        (failure(503), 12),
        (failure(404, "no such model"), 4),
        ((429, {"error": {"message": "Check your plan", "code": "insufficient_quota"}}, {}), 1),
        ((400, [{"error": {"message": "API key not valid. Please pass a valid one."}}], {}), 1),
    ],
)
def test_a_hopeless_server_is_given_up_on_until_asked_again(server, connect, answer, most):
    server.answer = lambda body: answer
    model = connect(retries=2)
    assert all(str(answer[0]) in reply.error for reply in model.ask(many(50)))
    assert len(server.bodies) == most
    server.answer = lambda body: completion()
    model.forget_errors()
    assert outputs(model.ask(many(50))) == {"fine"}


def test_a_server_that_goes_down_in_mid_batch_is_given_up_on(server, connect):
    server.answer = lambda body: completion() if len(server.bodies) < 5 else failure(503)
    connect(retries=1, concurrency=2).ask(many(200))
    assert len(server.bodies) < 40


def test_a_few_requests_that_the_server_cannot_take_do_not_end_the_run(server, connect):
    bad = set("0123456")
    server.answer = lambda body: (
        failure(500) if body["messages"][0]["content"] in bad else completion()
    )
    replies = connect(retries=0).ask(many(12))
    assert [reply.output for reply in replies] == [""] * 7 + ["fine"] * 5


def test_waiting_ends_at_the_deadline(server, connect):
    """Were it not so, each of these would wait for a minute."""
    server.answer = lambda body: completion() if len(server.bodies) == 1 else None
    model = connect(timeout=60)
    model.ask(many(1))
    with pytest.raises(OutOfTime):
        model.ask(many(5), deadline=time.monotonic() + 0.2)
    assert [bool(model.lookup(each)) for each in many(5)] == [True] + [False] * 4
    server.answer = lambda body: failure(503, **{"Retry-After": "60"})
    (reply,) = model.ask([request("a")], deadline=time.monotonic() + 1)
    assert "503" in reply.error


def reasoning(tokens, counted=True):
    """A model that spends this many hidden tokens before it answers."""

    def answer(body):
        spent = min(tokens + 1, body["max_tokens"])
        done = completion(*(("fine", "stop") if spent > tokens else ("", "length")), (300, spent))
        if not counted:
            done["usage"] |= {"completion_tokens": int(spent > tokens), "total_tokens": 299 + spent}
        return done

    return answer


@pytest.mark.parametrize("counted", [True, False])
@pytest.mark.parametrize("thinking", ["auto", "off"])
def test_a_model_that_reasons_unasked_gets_room(server, connect, counted, thinking, says):
    server.answer = reasoning(500, counted)
    model = connect(thinking=thinking)
    replies = model.ask(many(6))
    assert (outputs(replies), len(server.bodies)) == ({"fine"}, 7)
    assert replies[0].completion_tokens >= 500
    assert model.describe()["thinking"] == {"auto": "auto", "off": "on"}[thinking]
    says(model.describe()["notes"], "2,048")


def test_room_for_reasoning_stays_within_the_cap(server, connect, says):
    server.answer = reasoning(500)
    replies = connect(max_tokens=3000).ask(many(20))
    assert [reply.output for reply in replies].count("fine") == 2
    says(replies[-1].error, "max_tokens")


def test_endless_reasoning_stops_the_run_with_a_remedy_that_works(server, connect, says):
    server.answer = reasoning(3000)
    says(connect().ask(many(50))[-1].error, "`thinking_tokens`", 2048)
    assert len(server.bodies) == 6
    assert outputs(connect(thinking_tokens=4000).ask(many(9))) == {"fine"}


@pytest.mark.parametrize(
    ("origin", "settings", "fields"),
    [
        (OPENAI, {"reasoning_effort": "low"}, {"reasoning_effort": "low"}),
        (GEMINI, {"thinking": "off"}, {"reasoning_effort": "none"}),
        (OPENROUTER, {"reasoning_effort": "low"}, {"reasoning": {"effort": "low"}}),
        (ANTHROPIC, {"thinking": "off"}, {"thinking": {"type": "disabled"}}),
    ],
)
def test_a_hosted_service_gets_only_its_own_fields(origin, settings, fields):
    body = request_body(request("a"), ModelSettings(spec="m", **settings), origin, 8)
    assert dict(list(body.items())[4:]) == fields


def test_openrouters_errors_are_understood(server, connect):
    def error(**metadata):
        return 400, {"error": {"message": "Provider returned error", "metadata": metadata}}, {}

    server.answer = lambda body: error(error_type="context_length_exceeded")
    assert connect().ask(many(1))[0].error_kind == "context"
    server.answer = lambda body: error(raw="No seed") if "seed" in body else completion()
    assert outputs(connect(temperature=1).ask(many(1))) == {"fine"}


def test_a_limit_that_openai_reports_as_a_400_gets_room_too(server, connect):
    said = "Could not finish the message because max_tokens or model output limit was reached."
    server.answer = lambda body: completion() if body["max_tokens"] > 8 else failure(400, said)
    assert outputs(connect().ask(many(3))) == {"fine"}
    assert [body["max_tokens"] for body in server.bodies] == [8, 2056, 2056, 2056]


def shortening(size, written):
    """Ollama as a proxy shows it: a word is a token, and old turns go, then the start."""

    def answer(body):
        sizes = [len(turn["content"].split()) for turn in body["messages"]]
        while sum(sizes) > size and sizes[2:]:
            del sizes[1]
        return completion(usage=(min(size, sum(sizes)), min(written, body["max_tokens"])))

    return answer


def lesson(examples, last=20):
    system, question = request("go " * last, primer="Rules.").messages
    return replace(
        request("", 60), messages=(system, *[Message("user", "k " * 50)] * examples, question)
    )


@pytest.mark.parametrize(
    ("asked", "written", "kind"),
    [
        (lesson(12), 60, None),
        (lesson(19), 29, None),
        (lesson(19), 30, "context"),
        (lesson(20), 1, "context"),
        (lesson(90), 1, "context"),
        (lesson(0, 990), 9, None),
        (lesson(0, 990), 50, "context"),
        (lesson(0, 1500), 1, "context"),
    ],
)
def test_a_prompt_that_is_cut_or_shifted_in_silence_is_an_error(
    server, connect, asked, written, kind
):
    server.answer = shortening(1000, written)
    assert connect().ask([asked])[0].error_kind == kind


def test_a_good_reply_stands_if_the_server_refuses_the_longer_prompt(server, connect):
    whole = shortening(10**6, 5)
    server.answer = lambda body: failure(413) if "more" in str(body) else whole(body)
    assert outputs(connect().ask([lesson(9), lesson(30)])) == {"fine"}
    assert len(server.bodies) == 3


def test_few_prompts_are_asked_twice_to_be_sure_of_that(server, connect):
    server.answer = shortening(10**6, 5)
    assert outputs(connect(concurrency=1).ask([lesson(n) for n in range(60)])) == {"fine"}
    assert len(server.bodies) < 60 + 8


@pytest.mark.parametrize(
    ("reply", "ignored"),
    [
        (completion('<think>so</think> {"k": 1}'), False),
        (completion('{"k": "a lo', "length"), False),
        (completion("It is a cat."), True),
        (completion('{"animal": "cat"}'), True),
    ],
)
def test_a_schema_that_is_passed_over_in_silence_is_said(server, connect, reply, ignored):
    server.answer = lambda body: reply
    model = connect()
    model.ask([request("a", json_keys=("k",))])
    assert ("schema" in str(model.describe().get("notes"))) == ignored


@pytest.mark.parametrize(("samples", "used"), [(False, 0), (True, 0.7)])
def test_transformers_serve_is_tried_for_whether_it_samples(server, connect, samples, used):
    server.answer = lambda body: completion(str(body["seed"] * samples), extra={"model": "m@main"})
    model = connect(temperature=0.7)
    model.ask(many(3))
    described = model.describe()
    assert (described["temperature"], "notes" in described) == (used, not samples)
    assert len(server.bodies) == 3 + 2


def test_ollamas_penalty_is_not_guessed_where_a_proxy_hides_it(server, connect):
    passed_on = completion(extra={"system_fingerprint": "fp_ollama"})
    server.answer = lambda body: passed_on if "messages" in body else failure(404)
    model = connect()
    assert outputs(model.ask(many(2))) == {"fine"}
    assert ("repeat_penalty" in model.describe(), len(model.describe()["notes"])) == (False, 1)
