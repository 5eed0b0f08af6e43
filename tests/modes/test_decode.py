import json

import pytest
from support.interp import REFERENCE, as_json, bundled, mode_of, outcome, run, table, toy

from pytest_glossobench.language.cases import DecodeCase
from pytest_glossobench.models.request import Reply

WANT_FOOD = DecodeCase(
    id="want",
    input=":raising_hand: :magnet: :hamburger:",
    required=["I", "want", "food"],
    order=["I", "want", "food"],
    forbidden=["not"],
)
READINGS = REFERENCE["readings"]["emoji100"]


@pytest.fixture(scope="module")
def mode():
    return mode_of("strict_decode", bundled("emoji100"))


@pytest.mark.parametrize(
    "reply",
    [
        "I want food.",
        "The message 🙋 🧲 🍔 means: I wanted some food",
        as_json("I want food", "it may not be a burger"),
        f"Sure, why not:\n```json\n{as_json('I want food')}\n```",
        '{"Translation": "I want food", "guesses": ["not sure"]}',
        '{"reading": ["I want", "food"]}',
        '{"reading": "I want food (note: not a burger)"}',
        'I want food {"confidence": "not high"}',
        "Reading: I want\nfood\nNotes: not sure",
        "Notes: not sure\nReading: I want food",
        "**Reading:** I want food\n\n**Notes:**\n- not sure",
        "I want food.\n## Guesses\nnot a burger",
        "I want food. Note: not a burger.",
        "I want food.\nMeaning: the speaker is hungry.",
        "<think>not sure</think>I want food",
        "I want food.\nAdditional notes: not a burger",
        "I want food.\nNotes - not a burger",
        "I want food <notes>not a burger</notes>",
        "I want food. Note that it is not a burger.",
        '{"english_translation": "I want food", "confidence": "not high"}',
        '{"reading": "Note: I want food"}',
        Reply('{"reading": "I want\\nfood", "notes": "I am not su', finish="length"),
    ],
)
def test_a_right_reading_passes_in_any_dress(mode, reply):
    result = outcome(mode, WANT_FOOD, reply)
    assert (result.verdict, result.score, result.reason) == ("pass", 1, "")


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("I want a tool", "missing: food"),
        ("Food wants me", "not in the order I < want < food"),
        ("I don't want food", "forbidden: not"),
        (as_json("I want", "food"), "missing: food"),
        (as_json("", "I want food"), "missing: I, want, food"),
        ('{"reading": {"I": "?", "want": "?", "food": "?"}}', "missing: I, want, food"),
        ("I want it.\nNotes: food", "missing: food"),
        ("I want (guess: food)", "missing: food"),
        ("I want it.\nTranslator's note: or maybe food", "missing: food"),
        ("Word by word: I, want, food.\nTranslation: I want it.", "missing: food"),
        ("I think the message means: you want food.", "missing: I"),
    ],
)
def test_a_reading_that_falls_short_is_for_review(mode, reply, reason):
    result = outcome(mode, WANT_FOOD, reply)
    assert (result.verdict, result.score, result.reason) == ("review", 0, reason)


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("", "parse"),
        ('{"notes": "I want food"}', "parse"),
        ("Notes: I want food", "parse"),
        (Reply("<think>I want food", finish="length"), "truncated"),
        (Reply("Notes: hmm", finish="length"), "truncated"),
        (Reply(error_kind="backend", error="down"), "backend"),
    ],
)
def test_no_reading_is_an_error_that_keeps_its_gloss(mode, reply, kind):
    result = outcome(mode, WANT_FOOD, reply)
    assert (result.verdict, result.error_kind, result.score) == ("error", kind, 0)
    assert result.details["gloss"] == [[["🙋", "1SG"], ["🧲", "want"], ["🍔", "food"]]]


def test_the_parsed_reply_is_kept(mode):
    reply = as_json("I want food", "a guess")
    assert outcome(mode, WANT_FOOD, reply).details["parsed"] == json.loads(reply)
    assert outcome(mode, WANT_FOOD, "I want food").details["parsed"] is None


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("me want food", "review"),
        ('It says "Me, want  food!"', "review"),
        ('"me want food" means that I want food', "pass"),
        ("Some want food, and I want food", "pass"),
    ],
)
def test_a_copy_of_english_like_input_does_not_count(reply, verdict):
    case = DecodeCase(id="a", input="me want food", required=["want", "food"])
    mode = mode_of("strict_decode", toy({}, decode_cases=[case]))
    assert outcome(mode, case, reply).verdict == verdict


def test_shortcodes_are_not_english(mode):
    case = DecodeCase(id="a", input="🏠 🔥", required=["house", "fire"])
    assert outcome(mode, case, ":fire: and :house:").reason == "missing: house, fire"


def test_reciting_even_a_tiny_vocabulary_is_for_review(says):
    case = DecodeCase(id="a", input="ka mo", required=["red", "box"])
    roots = {"ka": "red", "ke": "blue", "mo": "box", "mu": "pen"}
    mode = mode_of("strict_decode", toy(roots, decode_cases=[case]))
    assert outcome(mode, case, "a red box").verdict == "pass"
    recited = outcome(mode, case, "red blue box pen")
    assert recited.verdict == "review"
    says(recited.reason, 2)


def test_the_modes_ask_different_things_of_the_same_primer():
    language = bundled("emoji100")

    def chat(name, **setup):
        return outcome(mode_of(name, language, **setup), WANT_FOOD, "").exchanges[0].messages

    strict, natural = chat("strict_decode"), chat("natural_interpret")
    assert "guess nothing" in strict[0].content
    assert "most likely meant" in natural[0].content
    assert language.primer in strict[0].content
    assert "🙋 🧲 🍔" in strict[-1].content
    assert "🧲" not in str(chat("strict_decode", control="no_primer")[:-1])


def test_a_case_may_keep_to_one_mode():
    language = toy({}, decode_cases=[WANT_FOOD.replace(modes=("natural_interpret",))])
    assert mode_of("strict_decode", language).skip_reason() == "no decode cases"
    assert mode_of("natural_interpret", language).skip_reason() is None
    assert "needs a model" in mode_of("natural_interpret", language, has_reader=False).skip_reason()


@pytest.mark.parametrize(
    ("name", "message", "lines"),
    [
        ("emoji100", '❗ 🚫 🍴💧 2\n"Ana" 🍴 💧 🦄', ["IMP NEG drink 2", '"Ana" eat water ?']),
        ("emoji100", "👤🐜👀📦📝", ["child see book"]),
        ("tokipona", "jan pona li moku e mu Tomi", ["friend PRED eat OBJ animal.call Tomi"]),
    ],
)
def test_interlinear_glosses(name, message, lines):
    case = DecodeCase(id="a", input=message, required=["x"])
    gloss = outcome(mode_of("strict_decode", bundled(name)), case, "x").details["gloss"]
    assert [" ".join(label for _, label in line) for line in gloss] == lines
    assert "".join(form for line in gloss for form, _ in line).replace(" ", "") == "".join(
        message.split()
    )


def test_a_pair_passes_only_if_both_twins_do(mode):
    readings = READINGS | {"pair-seer-you": "I see you"}
    _, summary = run(mode, lambda case: readings[case.id])
    assert (summary.passes, summary.n) == (109, 110)
    assert (summary.details["pairs"]["score"], summary.details["pairs"]["n"]) == (11 / 12, 12)
    assert ("seer", "no", "pair-seer-you") in table(summary, "Minimal pairs")
    assert ("pair", 23, 1, 0, 23 / 24) in table(summary, "By category")
    assert 0 < summary.controls["chance"].score < 0.05


def test_a_twin_that_ran_alone_is_no_pair(mode):
    _, summary = run(mode, lambda case: READINGS[case.id], lambda case: case.id == "pair-seer-i")
    assert "pairs" not in summary.details


def test_advice_names_only_what_fails_in_several_cases(mode, says):
    def blind(case):
        return READINGS[case.id].replace(" from ", " at ").replace("Oslo", "").replace("moon", "")

    _, summary = run(mode, blind)
    assert summary.details["revise"] == []
    assert [row[:4] for row in table(summary, "Failures by relation")] == [("🛫", "from", 3, 2)]

    _, summary = run(mode, lambda case: READINGS[case.id].replace("door", "gate"))
    assert summary.details["revise"] == ["🚪"]
    says(summary.notes[-1], "🚪", "door", "7 of 7")


def test_a_reader_that_fails_everywhere_earns_no_advice(mode):
    _, summary = run(mode, lambda case: "Hmm.")
    assert table(summary, "Failures by root")
    assert summary.details["revise"] == []
