import numpy as np
import pytest
from scipy import stats

from pytest_glossobench.metrics.correlation import rank_agreement
from pytest_glossobench.metrics.paired import (
    benjamini_hochberg,
    holm,
    joint_difference,
    mean_difference,
    sign_flip_p,
)
from pytest_glossobench.metrics.regression import Drop


def by_id(values):
    return {str(index): float(value) for index, value in enumerate(values)}


def scipy_p(values, alternative, draws=np.inf):
    options = {"permutation_type": "samples", "n_resamples": draws, "random_state": 1}
    return stats.permutation_test([values], np.mean, alternative=alternative, **options).pvalue


@pytest.mark.parametrize("seed", range(4))
def test_few_differences_get_scipys_exact_p(seed):
    values = np.random.default_rng(seed).integers(-2, 4, 11) / 3
    assert sign_flip_p(values) == pytest.approx(scipy_p(values, "greater"))
    assert mean_difference(by_id(-values)).p == pytest.approx(scipy_p(values, "two-sided"))


def test_passes_and_failures_get_mcnemars_exact_p():
    expected = stats.binomtest(1100, 2100, alternative="greater").pvalue
    assert sign_flip_p([1] * 1100 + [-1] * 1000 + [0] * 5000) == pytest.approx(expected)


def test_a_sampled_p_is_near_scipys_and_ignores_order_and_global_state():
    values = np.random.default_rng(0).normal(0.1, 1, 60)
    np.random.seed(5)
    p = sign_flip_p(values)
    assert p == pytest.approx(scipy_p(values, "greater", 20_000), abs=0.01)
    assert sign_flip_p(values[::-1]) == p
    assert np.random.random() == np.random.RandomState(5).random()


def test_a_sampled_p_is_never_zero():
    assert sign_flip_p(np.linspace(0.1, 1, 80)) == 1 / (19_999 + 1)


def test_corrections():
    assert benjamini_hochberg([0.001, 0.5, 0.9, 1]) == pytest.approx([0.004, 1, 1, 1])
    assert holm([0.04, 0.01, 0.03, 0.005]) == pytest.approx([0.06, 0.03, 0.06, 0.02])
    ps = np.random.default_rng(0).random(20) ** 3
    assert benjamini_hochberg(list(ps)) == pytest.approx(stats.false_discovery_control(ps))


def test_effect_size_and_mde():
    values = np.random.default_rng(0).normal(0.1, 0.2, 25)
    found = mean_difference(by_id(values))
    assert found.mde == pytest.approx(2.80 * stats.sem(values))
    assert found.effect_size == pytest.approx(stats.ttest_1samp(values, 0).statistic / 5)


def test_identical_runs_have_no_effect_size():
    found = mean_difference(by_id([0] * 20))
    assert (found.diff, found.p, found.effect_size) == (0, 1, None)
    assert found.ci[0] < 0 < found.ci[1]


def test_clusters_change_sign_together():
    differences = by_id([1] * 45)
    assert (
        mean_difference(differences, {case: str(int(case) % 3) for case in differences}).p == 0.25
    )


def test_the_joint_test_is_that_of_each_cases_weighted_sum():
    x, y = np.random.default_rng(0).normal(0.1, 0.2, (2, 12))
    found = joint_difference({"x": by_id(x), "y": by_id(y)}, {"x": 3, "y": 1})
    combined = 0.75 * x + 0.25 * y
    assert found.diff == pytest.approx(combined.mean())
    assert found.p == pytest.approx(scipy_p(combined, "two-sided"))
    assert found.mde == pytest.approx(2.80 * stats.sem(combined))


@pytest.mark.parametrize(("level", "falls"), [(0.05, 5), (0.01, 7)])
def test_with_no_change_the_catchable_drop_brings_enough_falls_four_times_in_five(level, falls):
    scores = by_id([1] * 100)
    drop = Drop.between(scores, scores, {}).catchable(level)
    assert stats.binom.sf(falls - 1, 100, drop) == pytest.approx(0.8)


def test_a_real_regression_is_not_taken_for_noise():
    before, after = by_id([1] * 100), by_id([0] * 40 + [1] * 60)
    steady = Drop.between(before, before, {}).catchable(0.05)
    assert Drop.between(before, after, {}).catchable(0.05) == pytest.approx(steady)


@pytest.mark.parametrize("scores", [[1] * 4, [0] * 50, [1] * 3 + [0] * 47])
def test_no_drop_is_catchable_with_too_little_to_lose(scores):
    assert Drop.between(by_id(scores), by_id(scores), {}).catchable(0.05) is None


def test_graded_scores_have_the_power_of_a_t_test():
    noise = np.random.default_rng(0).normal(0, 0.05, 60)
    drop = Drop.between(by_id([0.5] * 60), by_id(0.5 + noise), {}).catchable(0.01)
    power = stats.nct.sf(stats.t.ppf(0.99, 59), 59, drop / stats.sem(noise))
    assert power == pytest.approx(0.8, abs=0.01)


def test_rank_agreement_matches_scipy():
    x, y = [0, 1, 2, 2, 4, 5], [1, 0, 3, 2, 5, 4]
    found = rank_agreement(by_id(x), by_id(y))
    exact = stats.permutation_test(
        [y], lambda y: stats.spearmanr(x, y).statistic, permutation_type="pairings"
    )
    assert found.spearman_rho == pytest.approx(exact.statistic)
    assert found.p == pytest.approx(exact.pvalue)
    assert found.kendall_tau == pytest.approx(stats.kendalltau(x, y).statistic)


def test_rank_agreement_of_many_models_is_near_scipys_approximation():
    x, y = np.random.default_rng(3).normal(size=(2, 40))
    expected = stats.spearmanr(x, y).pvalue
    assert rank_agreement(by_id(x), by_id(y)).p == pytest.approx(expected, abs=0.02)
