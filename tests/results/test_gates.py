import json
import random
import re
from dataclasses import replace

import pytest
from support.runs import lines_with
from support.stats import ROOTS, SWAP_VICTIMS, SWAPPED, Reader, run_of, store, write_language

from pytest_glossobench.errors import InputError
from pytest_glossobench.language.config import Gates
from pytest_glossobench.results.gates.baseline import Baseline, load_baseline, save_baseline
from pytest_glossobench.results.gates.checks import check_gates


def gates_of(run, earlier=None, **gates):
    baseline = Baseline.of(earlier) if earlier else None
    return {gate.name: gate for gate in check_gates(run, Gates(**gates), baseline)}


def statuses(gates):
    return {name: gate.status for name, gate in gates.items()}


def losing(run, count, cluster=lambda index: None):
    """The run, with its first strict decode cases missed."""
    decoded = [record for record in run.records if record.mode == "strict_decode"]
    changed = [
        record.replace(
            cluster=cluster(index), **{"score": 0.0, "verdict": "review"} if index < count else {}
        )
        for index, record in enumerate(decoded)
    ]
    return replace(run, records=(*(r for r in run.records if r not in decoded), *changed))


@pytest.fixture(scope="module")
def swapped(tmp_path_factory):
    return run_of(write_language(tmp_path_factory.mktemp("swapped"), SWAPPED))


def test_an_unchanged_run_passes_and_says_what_it_could_have_caught(toy_run):
    gates = gates_of(toy_run, toy_run, max_flips=0)
    assert set(statuses(gates).values()) == {"passed"}
    reason = gates["regression:strict_decode"].reason
    assert re.search(r"80% of the time is 0\.\d+, or \d+\.\d cases", reason)
    assert "Changed" not in reason


def test_swapped_roots_fail_and_the_gate_names_the_cases_and_the_change(toy_run, swapped, says):
    gate = gates_of(swapped, toy_run)["regression:strict_decode"]
    assert (gate.status, gate.worse) == ("failed", tuple(SWAP_VICTIMS))
    assert all(case in gate.reason for case in SWAP_VICTIMS)
    says(lines_with(gate.reason, "primer"))


def test_an_improvement_passes(toy_run, swapped):
    assert gates_of(toy_run, swapped)["regression:strict_decode"].status == "passed"


def test_a_change_of_model_is_said(toy, toy_run, says):
    gate = gates_of(run_of(toy, Reader(), revision="abc"), toy_run)["regression:compression"]
    says(lines_with(gate.reason, "reader", "scripted", "abc"))


def test_a_drop_within_the_tolerance_passes(toy_run, swapped):
    assert gates_of(swapped, toy_run, tolerance=0.3)["regression:strict_decode"].status == "passed"


def test_the_stated_fewest_cases_are_what_the_corrected_test_needs(toy_run):
    def gate(falls):
        return gates_of(losing(toy_run, falls), toy_run)["regression:strict_decode"]

    fewest = int(re.search(r"at least (\d+) cases", gate(0).reason)[1])
    assert fewest > 5, "five falls suffice only without a correction"
    assert (gate(fewest - 1).status, gate(fewest).status) == ("passed", "failed")


def test_three_clusters_are_too_few_for_a_test_so_any_drop_fails(toy_run):
    for falls, status in ((0, "passed"), (1, "failed")):
        run = losing(toy_run, falls, cluster=lambda index: f"game {index % 3}")
        assert gates_of(run, toy_run)["regression:strict_decode"].status == status


@pytest.mark.parametrize(("allowed", "status"), [(1, "failed"), (2, "passed")])
def test_max_flips_counts_cases_significant_or_not(toy_run, allowed, status):
    gates = gates_of(losing(toy_run, 2), toy_run, max_flips=allowed)
    assert gates["regression:strict_decode"].status == "passed"
    assert gates["max_flips"].status == status
    assert gates["max_flips"].worse == ("strict_decode[red-cup]", "strict_decode[red-dog]")


def test_gates_that_need_a_baseline_fail_without_one(toy_run):
    found = statuses(gates_of(toy_run, baseline="gone.json", max_flips=3))
    assert found == {"regression": "failed", "max_flips": "failed"}


def test_a_floor_applies_to_the_estimate(swapped):
    found = gates_of(swapped, min={"strict_decode": 24 / 36, "natural_interpret": 0.67, "ms": 0.1})
    assert list(statuses(found).values()) == ["passed", "failed", "passed"]


def test_a_whole_run_fails_a_gate_whose_mode_was_skipped(toy, toy_run):
    gates = gates_of(run_of(toy, None), toy_run, min={"recoverability": 0})
    for name in ("min:recoverability", "regression:recoverability"):
        assert gates[name].status == "failed"
        assert "skipped" in gates[name].reason
    assert gates["regression:compression"].status == "passed"


def test_a_whole_run_fails_where_it_shares_no_case(tmp_path, toy_run):
    renamed = write_language(tmp_path, row=lambda row: row | {"meaning": f"not {row['meaning']}"})
    assert gates_of(run_of(renamed), toy_run)["regression:compression"].status == "failed"


def test_a_mode_that_the_baseline_lacks_is_listed(toy, toy_run):
    assert gates_of(toy_run, run_of(toy, None))["regression:strict_decode"].status == "not_applied"


def test_a_filtered_run_is_gated_on_what_ran(toy, toy_run):
    run = run_of(
        toy, extent="filtered", keep=lambda mode, case: mode == "compression" and "red" in case
    )
    gates = gates_of(run, toy_run, min={"ms": 0.1, "recoverability": 0.1, "compression": 0.99})
    applied = {name: status for name, status in statuses(gates).items() if status != "not_applied"}
    assert applied == {"min:compression": "failed", "regression:compression": "passed"}
    assert run.scorecard.accounts["compression"].left_out["filter"].count == 30


@pytest.mark.parametrize("extent", ["cut", "interrupted"])
def test_an_incomplete_run_passes_no_gate_and_is_no_baseline(toy, toy_run, extent, tmp_path):
    run = run_of(toy, extent=extent)
    assert set(statuses(gates_of(run, toy_run, min={"ms": 0}, max_flips=9)).values()) == {"failed"}
    assert not gates_of(run)
    with pytest.raises(InputError, match="incomplete"):
        save_baseline(run, tmp_path / "baseline.json")
    with pytest.raises(InputError, match="incomplete"):
        load_baseline(store(run, tmp_path))


def test_a_saved_baseline_is_the_runs_folder_in_brief(toy_run, tmp_path):
    path = tmp_path / "baseline.json"
    save_baseline(toy_run, path)
    assert load_baseline(path) == load_baseline(store(toy_run, tmp_path))
    assert '   "red-cup": 1.0,' in path.read_text().splitlines()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"schema_version": 99}, "Upgrade"),
        ({"format": "other"}, "not a glossobench baseline"),
        ({"scores": {"compression": {"a": "high"}}}, "scores.compression.a"),
        ({"scores": {}}, "no cases"),
    ],
)
def test_a_damaged_baseline_is_refused(toy_run, tmp_path, damage, message):
    path = tmp_path / "baseline.json"
    with pytest.raises(InputError, match="does not exist"):
        load_baseline(path)
    path.write_text(json.dumps(Baseline.of(toy_run).model_dump() | damage))
    with pytest.raises(InputError, match=message):
        load_baseline(path)


def test_a_failing_gate_names_the_entries_that_changed(toy_run, swapped, tmp_path, says):
    save_baseline(toy_run, tmp_path / "baseline.json")
    gates = check_gates(swapped, Gates(), load_baseline(tmp_path / "baseline.json"))
    (reason,) = [gate.reason for gate in gates if gate.name == "regression:strict_decode"]
    says(lines_with(reason, "ka = blue", "ka = red", "-1.000", 6))


def test_scores_by_two_methods_are_not_compared(toy_run, says):
    def by(method):
        card = toy_run.scorecard
        summary = card.axes["strict_decode"].replace(details={"method": method})
        return replace(toy_run, scorecard=card.replace(axes=card.axes | {"strict_decode": summary}))

    assert gates_of(by("lettered"), by("lettered"))["regression:strict_decode"].status == "passed"
    gate = gates_of(by("lettered"), by("likelihood"))["regression:strict_decode"]
    assert gate.status == "failed"
    says(gate.reason, "lettered", "likelihood")


def test_structure_takes_floors_and_is_held_to_the_baseline_when_named(toy, tmp_path):
    def by_heart(row):
        return row | {"ailang": " ".join(random.Random(row["id"]).sample(sorted(ROOTS), 2))}

    regular, arbitrary = run_of(toy, None), run_of(write_language(tmp_path, row=by_heart), None)
    named = {"min": {"topsim": 0.9}, "structure": ["topsim", "learning_bits"]}
    names = ["min:topsim", "regression:topsim", "regression:learning_bits"]

    def found(run, earlier, **gates):
        return [gates_of(run, earlier, **named, **gates)[name].status for name in names]

    assert found(regular, regular) == found(regular, arbitrary) == ["passed"] * 3
    assert found(arbitrary, regular) == ["failed"] * 3
    assert found(arbitrary, regular, tolerance=1.0)[1] == "passed"
    assert "regression:topsim" not in gates_of(arbitrary, regular)
    lacking = check_gates(regular, Gates(**named), Baseline.of(regular).replace(structure={}))
    assert [gate.status for gate in lacking if gate.name in names[1:]] == ["failed"] * 2
