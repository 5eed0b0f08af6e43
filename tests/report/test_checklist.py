import pytest
from support.report import with_card
from support.stats import SWAPPED, run_of, write_language

from pytest_glossobench.report.sections.checklist import checklist

CORPUS, THIRD_PARTY, INTERVALS, PARITY = range(4)


@pytest.fixture
def run_with(tmp_path_factory):
    def run(thinking="auto", **config):
        folder = write_language(tmp_path_factory.mktemp("language"), cases=[], max_rows=2, **config)
        return run_of(folder, thinking=thinking)

    return run


@pytest.mark.parametrize(
    ("config", "met"),
    [({}, False), ({"origin": "a paper"}, True), ({"origin": "a paper", "license": None}, False)],
)
def test_the_corpus_needs_a_licence_and_an_origin(run_with, config, met):
    assert checklist([run_with(**config)])[CORPUS].met is met


def test_a_third_party_language_counts_only_on_the_same_harness(run_with):
    ours, theirs = run_with(), {"language": "other", "third_party": True, "roots": SWAPPED}
    assert not checklist([ours])[THIRD_PARTY].met
    assert not checklist([ours, run_with(**theirs, length_unit="bytes")])[THIRD_PARTY].met
    checks = checklist([ours, run_with(**theirs)])
    assert checks[THIRD_PARTY].met
    assert checks[PARITY].met


def test_a_score_with_no_interval_is_named(sighted, says):
    assert checklist([sighted])[INTERVALS].met
    check = checklist([with_card(sighted, ms_ci=None)])[INTERVALS]
    assert not check.met
    says(check.reason, "ms")


def test_parity_needs_several_runs_under_the_same_conditions(run_with, says):
    run = run_with()
    assert not checklist([run])[PARITY].met
    assert checklist([run, run_with()])[PARITY].met
    check = checklist([run, run_with(roots=SWAPPED, thinking="on")])[PARITY]
    assert not check.met
    says(check.reason, "primer", "thinking")
