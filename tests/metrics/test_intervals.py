import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pytest_glossobench.metrics.intervals import joint_interval, mean, mean_interval


def by_id(values):
    return {f"case-{index}": float(value) for index, value in enumerate(values)}


@pytest.mark.parametrize(
    ("passes", "n", "expected"),
    [(110, 110, (0.9663, 1)), (25, 25, (0.8668, 1)), (0, 15, (0, 0.2039))],
)
def test_all_or_nothing_is_not_a_point(passes, n, expected):
    interval = mean_interval(by_id(np.arange(n) < passes))
    assert interval.ci == pytest.approx(expected, abs=5e-5)
    assert interval.method == "wilson"


@pytest.mark.parametrize(("passes", "n"), [(6, 10), (1, 2), (3, 30), (180, 200)])
def test_pass_rates_get_scipys_wilson_interval(passes, n):
    expected = stats.binomtest(passes, n).proportion_ci(method="wilson")
    assert mean_interval(by_id(np.arange(n) < passes), pass_fail=True).ci == pytest.approx(expected)


def test_three_games_of_fifteen_rounds_are_three_clusters():
    wins = {"a": 6, "b": 7, "c": 9}
    scores = {f"{game}{turn}": float(turn < wins[game]) for game in wins for turn in range(15)}
    interval = mean_interval(scores, {case: case[0] for case in scores}, pass_fail=True)
    rates = {game: won / 15 for game, won in wins.items()}
    assert interval.ci == pytest.approx(
        stats.ttest_1samp(list(rates.values()), 0).confidence_interval()
    )
    assert (interval.method, interval.cluster_means) == ("t", rates)


def test_one_case_or_one_cluster_has_no_interval():
    assert mean_interval({"a": 1.0}).ci is None
    assert mean_interval({"a": 1.0, "b": 0.0}, {"a": "game", "b": "game"}).ci is None
    assert joint_interval({"x": {"a": 1.0}, "y": by_id([0, 1])}, {"x": 1, "y": 1}).ci is None


def test_copies_within_a_cluster_add_no_certainty():
    scores = by_id(np.random.default_rng(0).beta(2, 5, 20))
    copies = {f"{case}/{copy}": score for case, score in scores.items() for copy in range(5)}
    clustered = mean_interval(copies, {case: case.split("/")[0] for case in copies})
    assert clustered.ci == pytest.approx(mean_interval(scores).ci)


def test_a_case_named_like_a_cluster_stays_out_of_it():
    interval = mean_interval({"p": 1.0, "a": 0.0, "b": 0.0}, {"a": "p", "b": "p"})
    assert sorted(interval.cluster_means.values()) == [0, 1]


def test_the_closed_form_agrees_with_drawing_the_bayesian_bootstrap():
    generator = np.random.default_rng(0)
    scores = generator.beta(0.5, 1.5, 150)
    weights = generator.dirichlet([0.5, 0.5, *np.ones(150)], 40_000)
    drawn = np.quantile(weights @ [0, 1, *scores], (0.025, 0.975))
    assert mean_interval(by_id(scores)).ci == pytest.approx(drawn, abs=0.001)


def test_many_cases_agree_with_scipys_bootstrap():
    scores = np.random.default_rng(0).beta(8, 1, 1000)
    expected = stats.bootstrap([scores], np.mean, method="percentile", random_state=0)
    assert mean_interval(by_id(scores)).ci == pytest.approx(expected.confidence_interval, abs=1e-3)


def test_axes_that_cancel_case_by_case_are_more_certain_than_axes_that_agree():
    scores = np.random.default_rng(0).random(200)
    agree, cancel = (
        np.ptp(joint_interval({"x": by_id(scores), "y": by_id(other)}, {"x": 1, "y": 1}).ci)
        for other in (scores, 1 - scores)
    )
    assert agree == pytest.approx(2 * 1.96 * stats.sem(scores), rel=0.03)
    assert cancel < agree / 5


def test_a_perfect_axis_of_few_cases_keeps_its_doubt_in_the_joint_interval():
    axes = {"few": by_id([1] * 24), "many": by_id([1] * 1000)}
    assert joint_interval(axes, {"few": 1, "many": 1}).ci[0] < 0.96


@given(st.lists(st.floats(0, 1), min_size=2, max_size=40))
def test_an_interval_holds_the_estimate_in_any_order(values):
    scores = by_id(values)
    low, high = mean_interval(scores).ci
    assert 0 <= low <= mean(values) <= high <= 1
    assert low < high
    assert mean_interval(dict(reversed(scores.items()))).ci == (low, high)
