from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats

from pytest_glossobench.metrics import topsim
from pytest_glossobench.metrics.structure import bosdis, posdis

SLOTS = list(zip(*product("01", repeat=2), strict=True))


@pytest.mark.parametrize(
    ("messages", "positional", "bag"),
    [
        ("ax ay bx by", 1, 1),
        ("xa ay bx yb", 0, 1),  # free word order
        ("aa ab ba bb", 1, 0),  # only position tells the slots apart
        ("aa bb bb aa", 0, 0),  # each symbol is the slots' exclusive or
        ("a b c d", 0, 0),
        ("a ay b by", 1, 1),  # saying nothing is a value
    ],
)
def test_tiny_languages(messages, positional, bag):
    assert posdis(messages.split(), SLOTS) == pytest.approx(positional)
    assert bosdis(messages.split(), SLOTS) == pytest.approx(bag)


def entropy(*columns):
    return stats.entropy(np.unique(np.array(columns).T, axis=0, return_counts=True)[1])


def textbook_gap(features, slots):
    gaps = []
    for feature in features:
        if len(set(feature)) > 1:
            *_, second, first = sorted(entropy(slot) - entropy(feature, slot) for slot in slots)
            gaps.append((first - second) / entropy(feature))
    return np.mean(gaps)


@given(st.lists(st.tuples(st.text("abc", max_size=4), *[st.integers(0, 2)] * 3), min_size=4))
def test_disentanglement_follows_its_definition(rows):
    messages, *slots = zip(*rows, strict=True)
    bags = [[message.count(symbol) for message in messages] for symbol in "abc"]
    assume(len({row[1:] for row in rows}) > 1 and any(len(set(bag)) > 1 for bag in bags))
    positions = [[ord(message.ljust(4)[i]) for message in messages] for i in range(4)]
    assert posdis(messages, slots) == pytest.approx(textbook_gap(positions, slots), abs=1e-9)
    assert bosdis(messages, slots) == pytest.approx(textbook_gap(bags, slots), abs=1e-9)


def test_circular_distance_goes_the_short_way():
    distances = topsim.circular_distances([350, 10, 170, -10, None, None], 360)
    assert distances[0] == pytest.approx([0, 20 / 180, 1, 0, 1, 1])
    assert distances[4, 5] == 0


def test_edit_distance_is_over_the_longer_length():
    distances = topsim.message_distances(["kitten", "sitting", "", ""])
    assert distances[0] == pytest.approx([0, 3 / 7, 1, 1])
    assert distances[2, 3] == 0


@pytest.mark.parametrize(
    ("correlation", "peer"), [("spearman", stats.spearmanr), ("pearson", stats.pearsonr)]
)
def test_topsim_and_its_p_agree_with_scipy_over_every_permutation(correlation, peer):
    angles = [0, 30, 90, 120, 210, 300]
    distances = topsim.Distances(
        topsim.message_distances(["ab", "abc", "cb", "ccd", "d", "cb"]),
        topsim.circular_distances(angles, 360),
    )
    apart = [min(b - a, 360 - b + a) for a, b in combinations(angles, 2)]
    shuffled = [
        peer([distances.messages[pair] for pair in combinations(order, 2)], apart).statistic
        for order in permutations(range(6))
    ]
    exact_p = np.mean(np.array(shuffled) >= shuffled[0] - 1e-12)
    assert topsim.topsim(distances, correlation) == pytest.approx(shuffled[0])
    assert topsim.mantel_p(distances, correlation, seed=0) == pytest.approx(exact_p, abs=0.03)
