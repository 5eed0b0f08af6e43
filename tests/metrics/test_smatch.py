import random
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytest_glossobench.metrics import alignment
from pytest_glossobench.metrics.amr import Graph, parse_graph
from pytest_glossobench.metrics.smatch import Match, smatch, total

BRANCHES = [f":op (s{i} / see :ARG0 (c{i} / cat :mod (b{i} / big)))" for i in range(4)]
LOOP = "(e / eat-01 :ARG0 (c / cat :ARG0-of e))"


@pytest.mark.parametrize(
    ("a", "b", "top", "f1"),
    [
        (
            "(s / sleep-01 :polarity - :polarity - :polarity - :polarity -)",
            "(s / sleep-01 :polarity - :ARG0 (c / cat))",
            "concept",
            0.75,
        ),
        (LOOP, LOOP, "concept", 1),
        (LOOP, "(x / eat-01 :ARG0 (y / cat))", "concept", 1),
        (f"(a / and {' '.join(BRANCHES)})", f"(a / and {' '.join(BRANCHES[::-1])})", "any", 1),
        ("(r / room :mod 4)", "(r / room :mod 9)", "concept", 2 / 3),
        ("(a / apple)", "(r / rain-01)", "concept", 0),
        ("(a / apple)", "(r / rain-01)", "any", 0.5),
        ("(a / x :mod (b / y))", "(a / x :domain-of (b / y))", "concept", 1),
        ("(a / x :consist-of (b / y))", "(b / y :consist (a / x))", "concept", 0.5),
        ('(n / name :op1 "Rex")', "(n / NAME :OP1 rex)", "concept", 1),
        ('(n / name :op1 "n")', "(n / name :op1 n)", "concept", 2 / 3),
    ],
)
def test_known_scores(a, b, top, f1):
    match = smatch(parse_graph(a), parse_graph(b), top)
    assert match.exact
    assert match.f1 == pytest.approx(f1)


def test_a_set_scores_its_micro_average():
    whole = total([Match(1, 2, 4, 1), Match(9, 10, 12, 10)])
    assert (whole.precision, whole.recall, whole.f1) == (10 / 12, 10 / 16, 20 / 28)
    assert (whole.exact, whole.f1_upper_bound) == (False, 22 / 28)
    assert total([]).f1 == 0


def triples(graph, names, top):
    return {
        ("top", names[0], graph.concepts[0] if top == "concept" else None),
        *(("instance", names[i], concept) for i, concept in enumerate(graph.concepts)),
        *((names[i], role, value) for i, role, value in graph.attributes),
        *((names[i], role, names[j]) for i, role, j in graph.edges),
    }


def brute_force(a, b, top="concept"):
    size = max(len(a.concepts), len(b.concepts))
    gold = triples(b, range(size), top)
    orders = permutations(range(size), len(a.concepts))
    return max(len(triples(a, order, top) & gold) for order in orders)


@st.composite
def graphs(draw):
    concepts = draw(st.lists(st.sampled_from("xy"), min_size=1, max_size=6))
    node, role = st.integers(0, len(concepts) - 1), st.sampled_from([":r", ":s"])
    attributes = draw(st.sets(st.tuples(node, role, st.sampled_from("-1")), max_size=3))
    edges = draw(st.sets(st.tuples(node, role, node), max_size=12))
    return Graph(tuple(concepts), tuple(sorted(attributes)), tuple(sorted(edges)))


def tangle(seed, size=6):
    """One concept and one role, so that only the shape tells the variables apart."""
    edges = [(i, ":r", j) for i, j in permutations(range(size), 2)]
    return Graph(("x",) * size, (), tuple(sorted(random.Random(seed).sample(edges, 2 * size))))


@settings(max_examples=200)
@given(graphs(), graphs(), st.sampled_from(["concept", "any"]))
def test_the_optimum_is_that_of_brute_force(a, b, top):
    match = smatch(a, b, top)
    assert match.matched == match.upper_bound == brute_force(a, b, top)
    assert (match.triples_a, match.triples_b) == tuple(
        len(triples(g, range(6), top)) for g in (a, b)
    )


@pytest.mark.parametrize("steps", [1, alignment._TIGHTENING_STEPS])
def test_branching_finds_the_optimum_where_bounds_are_loose(monkeypatch, steps):
    monkeypatch.setattr(alignment, "_TIGHTENING_STEPS", steps)
    for seed in range(25):
        a, b = tangle(seed), tangle(seed + 100)
        match = smatch(a, b)
        assert match.matched == match.upper_bound == brute_force(a, b)


@pytest.mark.parametrize("limit", ["WORK_LIMIT", "LINK_LIMIT"])
def test_beyond_a_limit_the_bounds_hold_the_optimum(monkeypatch, limit):
    monkeypatch.setattr(alignment, limit, 1)
    pairs = [(tangle(seed), tangle(seed + 100)) for seed in range(10)]
    matches = [smatch(a, b) for a, b in pairs]
    assert not total(matches).exact
    for (a, b), match in zip(pairs, matches, strict=True):
        assert match.matched <= brute_force(a, b) <= match.upper_bound <= a.triples
        assert smatch(a, b) == match
