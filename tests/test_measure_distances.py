"""Meanings that are numbers, and messages that have none. Expected figures are SciPy's."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein
from scipy import stats
from scipy.spatial.distance import pdist

from pytest_glossobench import GlossobenchError, measure

VECTORS = np.random.RandomState(3).randn(60, 12)
SIGNS = (VECTORS[:, :5] > 0) + 2 * np.arange(5)
GRID = list(product(range(3), range(1, 10)))


def apart(messages):
    messages = list(messages)
    pairs = zip(*np.triu_indices(len(messages), 1), strict=True)
    return [Levenshtein.normalized_distance(list(messages[a]), list(messages[b])) for a, b in pairs]


@pytest.mark.parametrize("distance", ["cosine", "euclidean"])
@pytest.mark.parametrize("correlation", ["spearman", "pearson"])
def test_vector_topsim_is_scipys(distance, correlation):
    found = measure(SIGNS, VECTORS, distance=distance, correlation=correlation)
    expected = getattr(stats, f"{correlation}r")(apart(SIGNS), pdist(VECTORS, distance))
    assert found["topsim"] == pytest.approx(expected.statistic, abs=1e-9)
    assert found["ci"]["topsim"][0] > 0
    assert (found["distance"], found["notes"]) == (distance, [])
    assert found["posdis"] is found["regularity"] is None


def test_a_function_gets_the_meanings_as_they_were_given():
    found = measure(SIGNS, VECTORS, distance=lambda a, b: abs(a - b).sum(), brief=True)
    expected = stats.spearmanr(apart(SIGNS), pdist(VECTORS, "cityblock")).statistic
    assert found["topsim"] == pytest.approx(expected)
    texts = ["red key", "red cup", "blue cup", "a long grey hat"]
    assert measure(
        texts, iter(texts), distance=Levenshtein.normalized_distance, symbols="characters"
    )["topsim"] == pytest.approx(1)


def test_euclidean_distance_counts_other_slots_as_0_or_1_and_angles_the_short_way():
    rows = list(product("ab", (1, 2, 5), (10, 350)))
    meanings = [dict(zip(("kind", "size", "angle"), row, strict=True)) for row in rows]
    messages = [f"{kind}{'o' * size}{angle}" for kind, size, angle in rows]
    points = [(kind == "a", size, 20 * (angle == 10)) for kind, size, angle in rows]
    found = measure(messages, meanings, distance="euclidean", circular={"angle": 360}, brief=True)
    assert found["topsim"] == pytest.approx(stats.spearmanr(apart(messages), pdist(points))[0])


@pytest.mark.parametrize(
    ("meanings", "distance", "named"),
    [
        ([(1, 2), (0, 0), (2, 1)], "cosine", "row 1"),
        ([{"a": 1}, {"a": "x"}, {"a": 2}], "cosine", "'a'"),
        ([["x"], ["y"], ["z"]], "euclidean", "number"),
        ([(1, 2), (0, 0), (2, 1)], lambda a, b: float("nan"), "finite"),
    ],
)
def test_a_distance_that_does_not_apply_gives_no_figure(meanings, distance, named):
    found = measure(["ab", "ac", "d"], meanings, distance=distance)
    assert found["topsim"] is None
    assert named in found["reasons"]["topsim"]


def test_an_unknown_distance_is_refused():
    with pytest.raises(GlossobenchError, match="cosine"):
        measure(SIGNS, VECTORS, distance="cosin")


def test_meanings_that_would_be_misread_get_a_note(snapshot):
    one_hot = [[*np.eye(3)[a], *np.eye(9)[b - 1]] for a, b in GRID]
    named = [("xyz"[a], "qwertyuio"[b - 1]) for a, b in GRID]
    corpora = {
        "embeddings": (SIGNS, VECTORS.round(3)),
        "sizes": (["xyz"[a] + "o" * b for a, b in GRID], GRID),
        "one-hot": (named, one_hot),
        "indices": (named, GRID),
    }
    notes = {name: measure(*it, brief=True)["notes"] for name, it in corpora.items()}
    assert [name for name, it in notes.items() if not it] == ["indices"]
    assert notes == snapshot


def test_a_slot_that_is_never_said_is_named():
    meanings = [{"hue": a, "size": b, "mood": c} for a, b, c in product("rgb", "sl", "xyz")]
    found = measure([it["hue"] + it["mood"] for it in meanings], meanings, brief=True)
    assert found["unsaid"] == ["size"]
    assert "size" in found["notes"][0]
    assert measure(["".join(it.values()) for it in meanings], meanings)["unsaid"] == []


@pytest.mark.parametrize("as_text", [False, True])
def test_messages_with_no_meanings_get_what_needs_none(as_text):
    draw = np.random.RandomState(1)
    messages = [(draw.zipf(1.6, draw.randint(1, 9)) % 30).tolist() for _ in range(300)]
    found = measure([" ".join(map(str, it)) for it in messages] if as_text else messages)
    counts = sorted(Counter(s for it in messages for s in it).values(), reverse=True)
    pairs = [pair for it in messages for pair in pairwise(it)]
    after = [Counter(b for a, b in pairs if a == first) for first in {a for a, _ in pairs}]
    expected = {
        "message_length": np.mean([*map(len, messages)]),
        "symbols_used": len(counts),
        "symbol_entropy": stats.entropy(counts, base=2),
        "conditional_entropy": sum(
            it.total() / len(pairs) * stats.entropy([*it.values()], base=2) for it in after
        ),
        "zipf_slope": stats.linregress(np.log(range(1, len(counts) + 1)), np.log(counts)).slope,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert found["lengths"] == Counter(str(len(it)) for it in messages)


def test_the_interval_of_the_length_covers_the_truth():
    lengths = np.random.RandomState(0).randint(1, 9, (150, 100))
    found = [measure(["x" * n for n in each])["ci"]["message_length"] for each in lengths]
    assert 0.9 < np.mean([low <= 4.5 <= high for low, high in found]) < 1


@pytest.mark.parametrize("messages", [[""], ["a"], ["a", "a"], ["", "b"]])
def test_the_smallest_corpora_give_reasons(messages):
    found = measure(messages)
    assert found["zipf_slope"] is found["conditional_entropy"] is None
    assert {"zipf_slope", "conditional_entropy"} <= found["reasons"].keys()
