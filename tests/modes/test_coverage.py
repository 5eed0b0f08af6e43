import csv
import re

import pytest
from support.interp import mode_of, run, table, toy

from pytest_glossobench.modes.interpret.coverage import word_lists

SIZES = {
    "swadesh100": 100,
    "leipzig_jakarta100": 100,
    "asjp40": 40,
    "dolgopolsky15": 15,
    "nsm65": 65,
}


def coverage(*vocabulary, lists=None):
    language = toy(*vocabulary, config={"coverage": lists})
    return run(mode_of("coverage", language, has_reader=False), lambda case: None)


def test_each_list_is_a_case_of_its_published_size():
    records, _ = coverage({"a": "spaceship"})
    assert {name: len(record.details["gaps"]) for name, record in records.items()} == SIZES


def test_a_concept_counts_once_at_its_best_tier():
    roots = {"a": "I; me", "b": "Water (fresh), liquid", "c": "the eye/face", "d": "tooth brush"}
    compounds = {"b c": "tear", "b b": "water"}
    records, summary = coverage(roots, compounds, {"a and a": "two"}, lists=["dolgopolsky15"])
    (record,) = records.values()
    assert record.details["root"] == {"I": "a", "eye": "c", "water": "b"}
    assert (record.verdict, record.score) == ("review", pytest.approx(5 / 15))
    assert table(summary, "Coverage by tier")[0][:5] == ("Dolgopolsky 15", 3, 1, 1, 10)
    gaps = "you, who/what, tongue, name, heart, tooth, not, nail, louse, dead"
    assert table(summary, "Gaps") == (("Dolgopolsky 15", gaps),)


def test_a_list_with_no_gaps_passes():
    meanings = "I two you what tongue name eye heart tooth no fingernail louse tear water dead"
    records, _ = coverage({word.upper() + "x": word for word in meanings.split()})
    assert records["dolgopolsky15"].verdict == "pass"


@pytest.mark.parametrize(
    ("meaning", "verb", "insect"),
    [
        ("to fly", True, False),
        ("fly (v)", True, False),
        ("a fly", False, True),
        ("fly", True, True),
    ],
)
def test_a_qualified_gloss_covers_only_its_own_sense(meaning, verb, insect):
    records, _ = coverage({"a": meaning})
    assert bool(records["swadesh100"].details["root"]) is verb
    assert bool(records["leipzig_jakarta100"].details["root"]) is insect


@pytest.mark.parametrize(
    ("meaning", "covered"),
    [
        ("an organ, e.g. heart, eye", {"heart", "eye"}),
        ("organ (e.g., the heart or the eye)", {"heart", "eye"}),
        ("organ such as heart and eye, etc.", {"heart", "eye"}),
        ("1. heart 2. eye", {"heart", "eye"}),
        ("organ, esp. heart; also eye", {"heart", "eye"}),
        ("hole (of a needle, i.e. eye)", set()),
        ("heart attack, eye of a storm", set()),
    ],
)
def test_a_dictionarys_own_words_hide_no_gloss(meaning, covered):
    records, _ = coverage({"a": meaning}, lists=["dolgopolsky15"])
    assert set(records["dolgopolsky15"].details["root"]) == covered


def test_it_needs_a_vocabulary():
    assert mode_of("coverage", toy({})).skip_reason() == "no vocabulary"


@pytest.mark.parametrize("name", SIZES)
def test_the_lists_agree_with_concepticon(name, reference_data):
    """Each published concept shares a word with one of ours, one to one."""
    from scipy.optimize import linear_sum_assignment

    def words(*texts):
        return set(re.findall(r"[a-z']+", " ".join(texts).lower()))

    with (reference_data / "wordlists" / f"{name}.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    theirs = [words(row["english"], row["concepticon_gloss"]) for row in rows]
    ours = [words(*concept.glosses) - {"to"} for concept in word_lists()[name].concepts]
    shared = [[bool(a & b) for b in ours] for a in theirs]
    pairs = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
    assert len(theirs) == len(ours)
    assert [rows[a]["english"] for a, b in pairs if not shared[a][b]] == []
