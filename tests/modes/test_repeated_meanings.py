"""A corpus with many rows for each meaning, and the interval of `ms` on a handful of rows."""

import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.stats import run_of

from pytest_glossobench import load_language
from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import plan_for
from pytest_glossobench.metrics.intervals import joint_interval, mean_interval
from pytest_glossobench.metrics.paired import joint_difference


def write(folder, meanings, each, **config):
    rows = (
        {"meaning": f"thing number {n}", "ailang": "z" * (1 + n % 9) + str(turn)}
        | {"id": f"{n}.{turn}", "meaning_slots": {"n": n}}
        for n in range(meanings)
        for turn in range(each)
    )
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "config.yaml").write_text(
        json.dumps({"language": "x", "corpus": "corpus.jsonl"} | config)
    )
    return folder


def recoverability(language):
    return plan_for(Setup(language, has_reader=True)).trials["recoverability"]


def test_tested_rows_and_examples_spread_over_meanings(tmp_path):
    trial = recoverability(load_language(write(tmp_path, 60, 8, max_rows=12)))
    tested = Counter(row.meaning for row in trial.cases.values())
    shown = Counter(row.meaning for row in trial.mode.pool[:16])
    assert (len(tested), len(shown), tested & shown) == (12, 16, Counter())


def test_a_corpus_of_different_meanings_keeps_its_earlier_sample(tmp_path):
    language = load_language(write(tmp_path, 60, 1, max_rows=12))
    now, then = recoverability(language), recoverability(language.replace(scoring_version=1))
    assert (now.cases, now.mode.pool) == (then.cases, then.mode.pool)


def test_further_rows_of_the_same_meanings_do_not_narrow_an_interval(tmp_path):
    few, many = (run_of(write(tmp_path, 18, each), None).scorecard for each in (2, 10))
    assert many.axes["compression"].ci_method == "cluster bootstrap"
    assert many.axes["compression"].ci == pytest.approx(few.axes["compression"].ci)
    assert many.ms_ci == pytest.approx(few.ms_ci)


def test_a_test_of_ms_counts_clusters():
    gains = dict.fromkeys(map(str, range(12)), 0.1)
    clusters = {case: str(int(case) % 3) for case in gains}
    found = joint_difference({"a": gains, "b": gains}, {"a": 1, "b": 1}, clusters)
    assert found.p == pytest.approx(2 / 2**3)


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0.4, 0.6)), min_size=2, max_size=12))
def test_the_interval_of_ms_is_no_wider_than_its_axes_allow(rows):
    scores = {axis: {str(n): row[i] for n, row in enumerate(rows)} for i, axis in enumerate("ab")}
    low, high = joint_interval(scores, {"a": 1, "b": 3}, within_axes=True).ci
    a, b = (mean_interval(scores[axis]).ci for axis in "ab")
    assert (a[0] + 3 * b[0]) / 4 - 1e-12 <= low <= high <= (a[1] + 3 * b[1]) / 4 + 1e-12


def test_a_run_of_three_rows_keeps_ms_within_its_axes(tmp_path):
    card = run_of(write(tmp_path, 3, 1), None).scorecard
    assert card.ms_ci[1] <= sum(it.ci[1] for it in card.axes.values()) / 2 + 1e-12 < 1
