"""A study's statistics, against SciPy and against simulations whose truth is known."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats

from pytest_glossobench.metrics.transmission import matched_distance
from pytest_glossobench.metrics.units import band, rank_correlation, slope, student


def test_slopes_and_their_test_are_scipys():
    times, values = [0, 1, 2, 5, 9], np.random.RandomState(0).rand(7, 5)
    slopes = [slope(times, each.tolist()) for each in values]
    assert slopes == pytest.approx([stats.linregress(times, each).slope for each in values])
    found, expected = student(slopes), stats.ttest_1samp(slopes, 0)
    assert (*found.ci, found.p) == pytest.approx((*expected.confidence_interval(), expected.pvalue))


def test_units_that_agree_exactly_are_no_surer_than_their_signs():
    assert student([0.1, 0.3 - 0.2, 0.1]).p == 0.25
    assert student([slope([1, 2, 7], [0.1] * 3)] * 9).p == 1
    assert band([0.967] * 10, (0, 1)) == pytest.approx((0.967, 0.967))


def test_a_band_is_students_where_values_are_symmetric_and_stays_in_range():
    values = [0.2, 0.4, 0.5, 0.6, 0.8]
    assert band(values) == pytest.approx(stats.t.interval(0.95, 4, 0.5, stats.sem(values)))
    assert band([1, 1, 0.55], (0, 1))[1] == 1


@pytest.mark.parametrize("units", [5, 20])
@pytest.mark.parametrize(("a", "b"), [(8, 8), (8, 2), (0.5, 0.5)])
def test_bands_cover_the_truth(units, a, b):
    samples = np.random.RandomState(units).beta(a, b, (3000, units)).tolist()
    covered = [low <= a / (a + b) <= high for low, high in (band(it, (0, 1)) for it in samples)]
    assert 0.93 <= np.mean(covered) <= 0.985


def test_a_correlation_is_scipys_and_counts_clusters_not_points():
    draw, clusters = np.random.RandomState(2), np.repeat(range(10), 8)
    ours, naive = [], []
    for _ in range(300):
        x, y = (draw.randn(10)[clusters] + draw.randn(80) / 2 for _ in "xy")
        found, expected = rank_correlation(x, y, clusters), stats.spearmanr(x, y)
        assert found.value == pytest.approx(expected.statistic)
        ours.append(found.p < 0.05)
        naive.append(expected.pvalue < 0.05)
    assert np.mean(ours) < 0.08 < 0.3 < np.mean(naive)
    assert rank_correlation(x, x + draw.randn(80) / 2, clusters).p < 0.01
    assert rank_correlation(x, y, clusters % 3).p is None
    assert rank_correlation(x, [1] * 80, clusters) is None


@pytest.mark.parametrize(
    ("before", "now", "expected"),
    [
        ("ka mo mo", "mo ka mo", 0),
        ("ka mo", "ka ka mo mo", 0),
        ("ka", "ki", 0.5),
        ("ka", "ka mo", 0.5),
        ("ka ka ka mo", "ka mo mo mo", 0.5),
        ("ka mo", "mu ki", 0.5),
        ("ka mo", "ki mu mu", (1 / 3 + 1 / 2) * 0.5 + 1 / 6),
    ],
)
def test_repeated_answers_are_matched(before, now, expected):
    found = matched_distance(Counter(before.split()), Counter(now.split()))
    assert found == pytest.approx(expected)


def test_thousands_of_answers_are_matched_from_a_sample():
    before, now = (Counter(f"{n:04}{end}" for n in range(5000)) for end in "xy")
    assert matched_distance(before, now) == pytest.approx(0.2)
    assert matched_distance(before + now, now) == pytest.approx(0.1)
