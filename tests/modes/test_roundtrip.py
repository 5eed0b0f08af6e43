import pytest
from support.interp import bundled, mode_of, outcome, toy

from pytest_glossobench.language.cases import RoundTripCase
from pytest_glossobench.models.request import Reply

WATER = RoundTripCase(id="a", english="Give water to Ana Maria.", required=["give", "water"])


def trip(message, reading="Give water", case=WATER, **setup):
    asks = []

    def script(ask):
        asks.append(ask)
        return message if ask.label == "write" else reading

    return outcome(mode_of("roundtrip", bundled("emoji100"), **setup), case, script), asks


@pytest.mark.parametrize(
    "message",
    [
        "❗ 🤲 💧",
        '"🤲 💧"',
        "Translation: 🤲 💧",
        '{"message": "🤲 💧"}',
        "`:palms_up_together::droplet:`",
        '🤲 💧 2 🎯 "Ana Maria".',
        "🤲 💧\ufe0f 🎯 Ana",
    ],
)
def test_a_message_in_the_language_passes_if_its_concepts_survive(message):
    assert trip(message)[0].verdict == "pass"
    assert trip(message, "Give fire")[0].reason == "missing: water"


@pytest.mark.parametrize(
    ("message", "reason"),
    [
        ("🤲 water", "not in the language: water"),
        ('🤲 "water"', 'not in the language: "water"'),
        ('"Give" 💧', 'not in the language: "Give"'),
        ('🤲 "Ana gets water"', 'not in the language: "Ana gets water"'),
        ("🤲 :water:", "not in the language: :water:"),
        ("🤲 🚰", "not in the language: 🚰"),
        ("🤲 💧\n(give water)", "not in the language: give, water"),
        ('"Ana"', "the message holds no root"),
        ("", "the message holds no root"),
    ],
)
def test_english_and_unknown_roots_cannot_pass(message, reason):
    result, asks = trip(message)
    assert (result.verdict, result.reason, len(asks)) == ("review", reason, 1)


def test_the_sentences_own_quotations_and_opening_name_may_stay():
    case = RoundTripCase(id="a", english='Omar writes "red fox".', required=["Omar", "write"])
    assert trip('"Omar" 📝 "red fox"', "Omar writes", case)[0].verdict == "pass"


def test_the_decoder_never_sees_the_english():
    _, (write, read) = trip(":palms_up_together: :droplet:", has_writer=True)
    assert (write.seat, read.seat) == ("writer", "reader")
    assert WATER.english in write.request.messages[-1].content
    assert "🤲 💧" in read.request.messages[-1].content
    assert "Ana" not in str(read.request.messages)


def test_one_model_takes_both_seats():
    _, asks = trip("🤲 💧", has_writer=True, has_reader=False)
    assert [ask.seat for ask in asks] == ["writer", "writer"]


def test_a_failed_reading_keeps_the_message():
    result, _ = trip("🤲 💧", Reply(error_kind="backend", error="down"))
    assert (result.verdict, result.error_kind, result.message) == ("error", "backend", "🤲 💧")


def test_it_needs_a_vocabulary():
    assert "no vocabulary" in mode_of("roundtrip", toy({}, round_trips=[WATER])).skip_reason()
