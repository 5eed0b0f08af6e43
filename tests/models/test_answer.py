import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.models import request

from pytest_glossobench.models.answer import answer_text, parse_object
from pytest_glossobench.models.request import NoAnswer, Reply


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
