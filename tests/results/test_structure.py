import json
import math
import random
from itertools import product

import pytest

from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.config import config_type
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.vocabulary import Entry, Vocabulary
from pytest_glossobench.results.structure import measures as structure
from pytest_glossobench.results.structure import sample as structure_sample
from pytest_glossobench.results.structure.measures import measure_structure

MEASURES = ("topsim", "topsim_p", "posdis", "bosdis", "entropy")
ANGLE = {"angle": {"circular": 360}}


def language(rows, roots=(), seed=0, **settings):
    return Language(
        config=config_type()(language="xx", seed=seed, structure=settings),
        vocabulary=Vocabulary(roots=[Entry(form=root, meaning=root) for root in roots]),
        rows=[Row(**{"id": str(i), "ref_nl": "-", **row}) for i, row in enumerate(rows)],
    )


def row(message, **slots):
    return {"meaning": str(slots), "ailang": message, "meaning_slots": slots}


def grid(firsts="abcd", seconds="wxyz", between=""):
    return [row(a + between + b, first=a, second=b) for a, b in product(firsts, seconds)]


def noisy(count):
    draw = random.Random(0).choice
    slots = [(draw("abcd"), draw("wxyz")) for _ in range(count)]
    return [row(a + b + draw("0123"), first=a, second=b) for a, b in slots]


@pytest.mark.parametrize(
    ("name", "published"),
    {"b1": 0.072598, "s2": 0.252236, "b3": 0.581909, "s4": 0.786161, "b5": 0.846465}.items(),
)
def test_topsim_of_languages_that_people_invented(reference_data, name, published):
    corpus = reference_data / "languages" / f"raviv-{name}" / "corpus.jsonl"
    rows = map(json.loads, corpus.read_text("utf-8").splitlines())
    found = measure_structure(language(rows, correlation="pearson", slots=ANGLE))
    assert round(found["topsim"], 6) == published
    assert (found["n"], found["symbols"]) == (23, "characters")


def test_a_compositional_language_gets_full_marks():
    found = measure_structure(language(grid()))
    assert [found[name] for name in MEASURES] == [1, 0.001, 1, 1, 4]
    assert (found["reasons"], found["ambiguous"], found["synonyms"]) == ({}, [], [])
    assert "sampling" not in found


@pytest.mark.parametrize(
    ("rows", "roots", "unit"),
    [
        (grid(["mi", "sina", "ona"], ["moku", "lape"], " "), (), "words"),
        (
            grid(["mi", "sina", "ona"], ["moku", "lape"]),
            ["mi", "sina", "ona", "moku", "lape"],
            "roots",
        ),
        (grid(["👩‍👩‍👧", "👩", "❤️"], "🍔🌧"), (), "graphemes"),
        (
            [
                row(f"{a} {b}", a=a, b=b) | {"symbols": [a, b]}
                for a, b in product(["1", "22", "3 3"], "45")
            ],
            (),
            "given",
        ),
    ],
)
def test_symbols_are_chosen_to_suit_the_language(rows, roots, unit):
    found = measure_structure(language(rows, roots))
    assert (found["symbols"], found["topsim"], found["posdis"]) == (unit, 1, 1)


def test_configured_symbols_win():
    rows = grid(["mi", "sina", "ona"], ["moku", "lape"], " ")
    found = measure_structure(language(rows, symbols="characters"))
    assert found["symbols"] == "characters"
    assert found["topsim"] < 1


def test_a_writers_messages_replace_the_corpus():
    found = measure_structure(language(grid()), {"0": "k", "1": "k", "5": "k"})
    assert (found["n"], found["source"], found["topsim"]) == (3, "writer", None)


@pytest.mark.parametrize(
    ("rows", "measure", "reason"),
    [
        ([], "entropy", "no row has a message"),
        ([row("a"), row("b")], "topsim", "meaning_slots"),
        ([row(None, a=1)], "posdis", "a message"),
        (grid()[:2], "topsim_p", "needs 3 rows"),
        ([each | {"ailang": "k"} for each in grid()], "topsim", "pair of messages"),
        ([each | {"ailang": ""} for each in grid()], "posdis", "same symbols"),
        ([row("ab", a=1, b=1), row("ba", a=1, b=2)], "bosdis", "same bag"),
        ([row(m, a=1, b=1) for m in ("a", "ab", "c")], "topsim", "pair of meanings"),
        ([row(m, a=1, b=1) for m in ("a", "ab", "c")], "bosdis", "same slot values"),
        ([row(m, a=m) for m in "abc"], "posdis", "needs 2 slots"),
    ],
)
def test_an_undefined_measure_is_null_with_its_reason(rows, measure, reason):
    found = measure_structure(language(rows))
    assert reason in found["reasons"][measure]
    assert {name for name, value in found.items() if value is None} == set(found["reasons"])
    json.dumps(found, allow_nan=False)


@pytest.mark.parametrize("angle", ["north", "nan", True, [1], 10**400])
def test_a_circular_slot_must_be_a_number(angle):
    rows = [row("a", angle=0), row("ab", angle="90"), row("c", angle=angle)]
    found = measure_structure(language(rows, slots=ANGLE))
    assert found["reasons"]["topsim"] == "the circular slot 'angle' is not a number in row '2'"
    assert found["entropy"] == pytest.approx(math.log2(3))


def test_a_missing_slot_is_a_value_of_its_own():
    rows = [row("a-", x=1), row("b-", x=2), row("ay", x=1.0, y=1), row("by", x="2", y=1)]
    assert measure_structure(language(rows))["topsim"] == 1


def test_ambiguous_messages_and_synonyms_need_no_slots():
    pairs = [("cat", "mu"), ("cow", "mu"), ("cat", "miau"), ("dog", "wau"), ("dog", "wau")]
    found = measure_structure(language({"meaning": a, "ailang": b} for a, b in pairs))
    assert found["ambiguous"] == [{"message": "mu", "meanings": ["cat", "cow"]}]
    assert found["synonyms"] == [{"meaning": "cat", "messages": ["miau", "mu"]}]


def test_a_sample_is_stated_seeded_and_blind_to_row_order(monkeypatch):
    rows = noisy(200)
    exact = measure_structure(language(rows))["topsim"]
    monkeypatch.setattr(structure_sample, "TOPSIM_ROWS", 100)
    monkeypatch.setattr(structure, "MANTEL_ROWS", 30)
    found = measure_structure(language(rows))
    sizes = {"topsim": 100, "topsim_p": 30}
    assert found["sampling"] == {"seed": 0, "rows": sizes, "messages_cut": 0}
    assert found["topsim"] == pytest.approx(exact, abs=0.03)
    assert measure_structure(language(rows[::-1])) == found
    assert measure_structure(language(rows, seed=1))["topsim"] != found["topsim"]


def test_long_messages_are_cut_and_fewer_are_paired(monkeypatch):
    monkeypatch.setattr(structure_sample, "TOPSIM_LENGTH", 10 * structure_sample.LONGEST_MESSAGE)
    rows = [each | {"ailang": each["ailang"] * 50_000} for each in grid()]
    sampling = measure_structure(language(rows))["sampling"]
    assert (sampling["messages_cut"], sampling["rows"]["topsim"]) == (16, 10)
