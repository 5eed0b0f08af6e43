import json

import pytest
import regex
from support.interp import BUNDLED, REFERENCE, as_json, bundled, mode_of, outcome, run, toy
from support.models import SMALL
from support.runs import starter_rows
from support.weighing import SCORES, configured, row, scorer, turn

from pytest_glossobench.language.cases import DecodeCase, RoundTripCase
from pytest_glossobench.modes.prompting.grammars import graph_grammar

ROOTS = {"mi": "I, me", "lu": "see, look", "pa": "bird", "ko": "fish", "e": "object marker"}
CASE = DecodeCase(id="d", input='pa lu e ko\n"Ann" xx 3', required=["bird", "see", "fish"])
TRIP = RoundTripCase(id="t", english="The fish sees Ann.", required=["fish", "see", "Ann"])
CONSTRAINS = {"serves": frozenset({("reader", "grammar")})}


def language(**config):
    found = toy(ROOTS, config={"lookup": True} | config, decode_cases=[CASE], round_trips=[TRIP])
    return found.replace(spec="The subject comes first.")


def first_request(name, of, **setup):
    mode = mode_of(name, of, **setup)
    return next(mode.converse(mode.cases()[0]))[0].request


def test_a_reader_gets_the_spec_and_its_messages_own_entries_in_order():
    system, last = first_request("strict_decode", language()).messages
    assert "The subject comes first." in system.content
    assert "bird" not in system.content
    assert last.content.split("\n")[-1] == (
        'Word by word: pa = bird; lu = see, look; e = object marker; ko = fish / "Ann"; xx = ?; 3'
    )


def test_a_writer_gets_its_sentences_entries_and_the_grammars_roots():
    system, last = first_request("roundtrip", language()).messages
    assert "e = object marker" in system.content
    assert "bird" not in system.content + last.content
    assert last.content.split("\n")[-1] == "Dictionary: fish = ko; see, look = lu"


def test_without_lookup_or_under_no_primer_there_is_no_gloss():
    plain = first_request("strict_decode", language(lookup=False), **CONSTRAINS)
    assert "pa = bird" in plain.messages[0].content
    assert "bird" not in plain.messages[-1].content
    assert "bird" not in str(first_request("strict_decode", language(), control="no_primer"))
    assert first_request("roundtrip", language(lookup=False), **CONSTRAINS).grammar == ""


def gloss_line(ask):
    return turn(ask).split("\n")[-1]


ECHOES = {
    "turn": turn,
    "line": gloss_line,
    "after the label": lambda ask: gloss_line(ask).partition(": ")[2],
    "no punctuation": lambda ask: regex.sub(r"[=\p{P}]", " ", gloss_line(ask).partition(": ")[2]),
    "ASCII only": lambda ask: regex.sub(r"[^ -~]", "", gloss_line(ask).partition(": ")[2]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", BUNDLED)
@pytest.mark.parametrize("echo", ECHOES)
def test_an_echo_of_the_gloss_line_passes_no_decode_case(name, echo):
    mode = mode_of("natural_interpret", configured(bundled(name), lookup=True))
    read = (outcome(mode, case, lambda ask: as_json(ECHOES[echo](ask))) for case in mode.cases())
    assert [found.message for found in read if found.score] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", BUNDLED)
def test_a_right_reading_still_passes(name):
    mode = mode_of("strict_decode", configured(bundled(name), lookup=True))
    for case in mode.cases():
        for reading in (REFERENCE["readings"][name][case.id], case.english):
            assert outcome(mode, case, as_json(reading)).reason == "", case.id


def test_the_glosses_alone_are_a_copy_which_blames_no_root_and_which_the_control_shows():
    copy = "bird; see, look; object marker; fish; Ann xx 3"
    records, summary = run(mode_of("strict_decode", language()), lambda _: as_json(copy))
    assert records["d"].reason == "a copy of the gloss line is not a reading"
    assert records["d"].details["lost"] == []
    assert (summary.score, summary.controls["word_for_word"].score) == (0, 1)


def test_a_root_that_looks_like_english_or_punctuation_makes_no_false_copy():
    case = DecodeCase(id="d", input="a ! lu", required=["dog", "not", "sleep"])
    words = toy(
        {"a": "dog", "!": "not", "lu": "sleep"}, config={"lookup": True}, decode_cases=[case]
    )
    assert outcome(mode_of("strict_decode", words), case, "A dog does not sleep.").score == 1


def test_word_for_word_fills_slots_in_order_and_is_blind_to_swapped_roles():
    def sees(agent, patient, message):
        slots = {"agent": agent, "patient": patient}
        return row(message, f"The {agent} sees the {patient}.", message, meaning_slots=slots)

    corpus = (sees("bird", "fish", "pa lu ko"), sees("fish", "bird", "e pa lu ko"))
    words = language().replace(rows=corpus)
    slots, choice = mode_of("recoverability", words), mode_of("choice", words, **SCORES)
    read = [outcome(slots, it, "{}") for it in corpus]
    assert [it["word_for_word"] for it in map(slots.free_controls, corpus, read)] == [1, 0]
    weighed = outcome(choice, corpus[0], scorer(lambda *_: -1))
    assert choice.free_controls(corpus[0], weighed) == {"chance": 0.5, "word_for_word": 0.5}


def allows(grammar, text):
    llguidance = pytest.importorskip("llguidance")
    matcher = llguidance.LLMatcher(llguidance.LLTokenizer("byte"), grammar, log_level=0)
    assert not matcher.is_error(), matcher.get_error()
    return matcher.consume_tokens(list(text.encode())) and matcher.is_accepting()


@pytest.mark.parametrize(
    ("message", "allowed"),
    [
        *((it, True) for it in ("ko lu e Ann", '"Ann" lu\nko 12')),
        *((it, False) for it in ("", "Ann", "ko sees", "ko Bo", "kolu", "ko" + " lu" * 30)),
    ],
)
def test_a_constrained_writer_can_say_only_what_the_lexicon_allows(message, allowed):
    assert allows(first_request("roundtrip", language(), **CONSTRAINS).grammar, message) == allowed


def test_roots_may_be_joined_where_the_corpus_joins_them():
    joined = language().replace(rows=(row("r", "I see", "milu!", split="train"),))
    assert allows(first_request("roundtrip", joined, **CONSTRAINS).grammar, "kolu e!")


@pytest.mark.parametrize(
    ("graph", "allowed"),
    [
        ("(r / rain-01)", True),
        ("(w / want-01 :ARG0 (b1 / boy) :ARG1 (g2 / go-02 :ARG0 b1))", True),
        ('(n / name :op1 "Ann" :polarity -)', True),
        ("(w / want-01 :ARG0 (w / woman))", False),
        ("(w / want-01 :ARG0 (b1 / boy)", False),
        ("(w / want-01))", False),
        ("(a / and :op1 1 :op2 2 :op3 3 :op4 4)", False),
    ],
)
def test_a_constrained_graph_closes_and_defines_no_variable_twice(graph, allowed):
    assert allows(graph_grammar(3), graph) == allowed


def test_the_scorecard_says_when_a_back_end_cannot_constrain(shop):
    shop.language(starter_rows(), primer=True, axes=["compression"], max_rows=3)
    writer = shop.model("return 'lev rub'")
    said = [
        any("cannot constrain" in note for note in shop.run(model=writer, **it).card["notes"])
        for it in ({}, {"lookup": True})
    ]
    assert said == [False, True]


@pytest.mark.real_model
def test_a_real_model_weighs_and_stays_in_the_language(shop):
    folder = shop.language(
        starter_rows(), True, axes=["compression"], max_rows=3, examples=2, cases="graph.json"
    )
    graph = {"id": "g", "amr": "(l / lift-01)", "expressions": {"lang": "lev"}}
    (folder / "graph.json").write_text(json.dumps([graph]))
    ran = shop.run(model=SMALL, preset="local", apart=True)
    axes = ran.card["axes"]
    assert (ran.ret, axes["smatch"]["errors"]) == (0, 0)
    assert axes["compression"]["details"]["out_of_vocabulary"] == 0
    assert axes["choice"]["details"]["method"] == "likelihood"
    assert axes["transparency"]["ci"][0] > 0.5
