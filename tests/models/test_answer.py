import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.models import request

from pytest_glossobench.models.answer import answer_object, answer_text, parse_object
from pytest_glossobench.models.request import NoAnswer, Reply
from pytest_glossobench.modes.interpret.interpretation import interpretation_of


@pytest.mark.parametrize(
    ("output", "stop", "answer"),
    [
        ("<think>a\nb</think>\n\nmi moku\nmore", ("\n",), "mi moku"),
        ("maybe want\n</think> food", ("\n",), "food"),
        ("[THINK]hm[/THINK]food", (), "food"),
        ("ka\nlo\nmi", (), "ka\nlo\nmi"),
        (" ka lo\n\nMeaning: next\nMessage: x", ("Message:", "\n\n"), "ka lo"),
        ("", (), ""),
    ],
)
def test_the_answer_follows_the_reasoning_and_ends_at_a_stop(output, stop, answer):
    assert answer_text(Reply(output), request("x", stop=stop)) == answer


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply("<think>maybe want, maybe food", "length"), "truncated"),
        (Reply("<think>maybe want, maybe food"), "truncated"),
        (Reply("<think>food</think>\n", "length"), "truncated"),
        (Reply("", "length", reasoning="maybe food"), "truncated"),
        (Reply("partial", error_kind="backend", error="down"), "backend"),
    ],
)
def test_reasoning_and_errors_are_never_graded(reply, kind):
    with pytest.raises(NoAnswer) as caught:
        answer_text(reply, request("x"))
    assert caught.value.kind == kind


@pytest.mark.parametrize(
    ("text", "parsed"),
    [
        ('{"en": "one, ] two"}', {"en": "one, ] two"}),
        ('{"en": "one, ] two",}', {"en": "one, ] two"}),
        ('Sure {really}:\n```json\n{"en": "a } b"}\n```\n{"en": "next"}', {"en": "a } b"}),
        ("{'en': 'cat'}", {"en": "cat"}),
        ('{"answer": {"en": "cat"}}', {"en": "cat"}),
        ('{"other": 1}', {"other": 1}),
        ("Here it is:\n- **En**: a cat, black\nn = 2\nen: next", {"en": "a cat, black", "n": "2"}),
        ("en: cat, n: 2", {"en": "cat", "n": "2"}),
        ('{"en": NaN, "n": 1e999}', {"en": "NaN", "n": "inf"}),
        ('{"en": "\\ud83d"}', {"en": "\\ud83d"}),
        ("I do not know.", None),
        ("note: none", None),
        ("[1, 2]", None),
        pytest.param('{"a":' * 5000 + "1" + "}" * 5000, None, id="deep"),
    ],
)
def test_an_object_is_found_however_it_is_wrapped(text, parsed):
    assert parse_object(text, ("en", "n")) == parsed


@given(
    st.dictionaries(st.text(), st.text() | st.integers(), min_size=1),
    st.sampled_from(["{}", "Answer: {} Done.", "```json\n{}\n```"]),
)
def test_valid_json_is_never_altered(fields, frame):
    assert parse_object(frame.replace("{}", json.dumps(fields, ensure_ascii=False))) == fields


@given(st.text(alphabet="{}[]\"'\\:,\n aud83eN19"))
def test_whatever_is_parsed_can_be_stored(text):
    parsed = parse_object(text)
    assert json.loads(json.dumps(parsed, allow_nan=False, ensure_ascii=False).encode()) == parsed


ASKED = request("Keys: tool, user\nMessage: zi bo")
RIGHT, WRONG = '{"tool": "saw", "user": "cook"}', '{"tool": "club", "user": "smith"}'


@pytest.mark.parametrize(
    ("text", "was_right"),
    [
        (f'It takes the form {{"tool": "...", "user": "<who>"}}, so: {RIGHT}', False),
        (f"First try: {WRONG}\nNo, zi is the saw.\n```json\n{RIGHT}\n```", False),
        (f"Message: pa ko\n{WRONG}\n\nMessage: zi bo\n{RIGHT}", False),
        ('The form is {"tool": "..."}.\ntool: saw\nuser: cook', False),
        ("tool: club\nuser: smith\nOn second thoughts:\ntool: saw\nuser: cook", False),
        (f"tool: saw\nuser: cook\nMessage: pa ko\n{WRONG}", False),
        (f"{RIGHT}\n\nKeys: tool, user\nMessage: pa ko\n{WRONG}", True),
        (f"{RIGHT}\n\n**Message:** zi bo\n{WRONG}", True),
        (f"{RIGHT}<|im_end|>And now?<|im_start|>{WRONG}", True),
        (f"{RIGHT}\nHuman: and pa ko?\nAssistant: {WRONG}", True),
        (f"{RIGHT}\n{WRONG}", True),
        (f"{RIGHT} The language is regular. For example, pa ko is {WRONG}", True),
        (f'{RIGHT} since zi gives {{"tool": "saw"}}', True),
        (f"Message: zi  bo?\n{RIGHT}", True),
    ],
)
def test_drafts_examples_and_made_up_turns_are_not_graded(text, was_right):
    now, then = (answer_object(text, ASKED, ("tool", "user"), version) for version in (3, 2))
    assert now == json.loads(RIGHT)
    assert then == parse_object(text, ("tool", "user"))
    assert (then == now) == was_right


@pytest.mark.parametrize(
    "text",
    [
        'Say {"reading": "...", "notes": "..."}. So {"reading": "it rains", "notes": ""}',
        '{"reading": "it snows"}\nWait, that is wrong: {"reading": "it rains"}',
        "it rains\n\nTranslate into English: mo\nit snows",
        'it rains\nUser: and mo?\n{"reading": "it snows"}',
    ],
)
def test_nor_are_they_in_a_reading(text):
    asked = request("Translate into English: pu")
    now, then = (interpretation_of(Reply(text), asked, version).reading for version in (3, 2))
    assert now == "it rains" != then
