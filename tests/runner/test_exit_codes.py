"""The table "When a job exits 0" in docs/ci.md, and the jobs that must not."""

import json

import pytest
from support.runs import COUNTING, ROOT, lines_with, rows


def gates(result):
    return {gate["name"]: gate["status"] for gate in result.card["gates"]}


def unnamed(count, ending="", repeat=1):
    return [
        {"meaning": f"a parcel for flat {n}{ending}", "ailang": f"p{n}" * repeat}
        for n in range(count)
    ]


def test_a_whole_run_has_checked_every_case_and_gate(shop):
    shop.language(rows(6), examples=0, axes=["compression", "recoverability"])
    result = shop.run(decoder=shop.model(COUNTING), min="recoverability:1")
    assert (result.ret, gates(result)) == (0, {"min:recoverability": "passed"})
    assert len(result.records()) == 12
    assert "No gate" not in result.text


def test_a_skipped_mode_is_named_and_fails_its_gate(shop):
    shop.language(rows(6))
    result = shop.run()
    assert (result.ret, "needs a reader" in result.text) == (0, True)
    assert shop.run(min="recoverability:0").ret == 1


def test_a_filter_excuses_only_what_it_left_out(shop, says):
    shop.language(rows(6), gates={"min": {"recoverability": 0.1}})
    narrowed = shop.run("-m", "compression")
    assert (narrowed.ret, gates(narrowed)) == (0, {"min:recoverability": "not_applied"})
    says(lines_with(narrowed.text, "gate"))
    for markers in ("compression or recoverability", "not expressivity"):
        asked = shop.run("-m", markers)
        assert (asked.ret, gates(asked)) == (1, {"min:recoverability": "failed"})


def test_a_language_that_the_filter_leaves_out_says_so(shop, says):
    shop.language(rows(2), name="first")
    shop.language(rows(2), name="second", gates={"min": {"ms": 1}})
    result = shop.run("--glossobench-config=first", "-k", "first", "-rs", config="second")
    assert result.ret == 0
    (skip,) = lines_with(result.text, "SKIPPED")
    says(skip.split(": ", 1)[1])


@pytest.mark.parametrize(
    ("words", "options", "status"),
    [
        (["-m", "compression or expresivity"], {}, 4),
        (["-m", "compression or (reading and glossobench)"], {"min": "expressivity:1"}, 4),
        (["-m", "compression or expresivity", "test_own.py"], {"min": "expressivity:1"}, 4),
        (["-m", "not nightly"], {"min": "expressivity:1"}, 0),
        (["-m", "compression or nightly", "test_own.py"], {"min": "compression:0"}, 0),
    ],
)
def test_a_mistyped_marker_is_bad_input(shop, words, options, status):
    shop.language(rows(2))
    shop.pytester.makepyfile(test_own="def test_own(): pass")
    assert shop.run(*words, **options).ret == status


@pytest.mark.parametrize(
    "option", ["baseline", "save_baseline", "decoder", "model", "config", "min"]
)
def test_an_empty_option_is_bad_input(shop, option):
    shop.language(rows(2))
    result = shop.run(**{option: ""})
    assert (result.ret, f"--glossobench-{option.replace('_', '-')}" in result.text) == (4, True)


@pytest.mark.parametrize("option", ["min=ms:0.9", "baseline=b", "save-baseline=b", "fail-on=gate"])
def test_a_gate_with_no_language_is_bad_input_unless_it_is_in_addopts(shop, option):
    shop.pytester.makepyfile("def test_own(): pass")
    assert shop.pytester.runpytest(f"--glossobench-{option}").ret == 4
    shop.pytester.makeini(f"[pytest]\naddopts = --glossobench-{option}")
    assert shop.pytester.runpytest().ret == 0


@pytest.mark.parametrize(
    "idle",
    ["--glossobench-dry-run", "--collect-only", "--setup-only", "--setup-plan", "--fixtures"],
)
def test_a_job_that_runs_no_case_says_that_it_checked_no_gate(shop, idle, says):
    shop.language(rows(2))
    result = shop.run(idle, min="compression:1", save_baseline="b.json")
    assert (result.ret, (shop.path / "b.json").exists()) == (0, False)
    says(lines_with(result.text, "gate"))
    says(lines_with(result.text, "baseline"))


def test_with_fail_on_gate_bad_answers_pass_but_an_outage_does_not(shop, says):
    shop.language(rows(4), examples=0, axes=["recoverability"])
    babbling = shop.run(decoder=shop.model("return 'hmm'"), fail_on="gate")
    assert babbling.ret == 0
    says(lines_with(babbling.text, "--glossobench-fail-on=gate"))
    down = shop.model("raise ConnectionError('refused')", "down")
    for floor in ({}, {"min": "recoverability:0"}):
        result = shop.run(decoder=down, fail_on="gate", **floor)
        assert (result.ret, gates(result)["outage"]) == (1, "failed")


def test_an_outage_that_hits_only_a_control_fails_too(shop):
    shop.language(rows(4), examples=0, axes=["recoverability"], controls=["english"])
    result = shop.run(decoder=shop.model("if 'thing' in last: raise OSError\n" + COUNTING))
    assert (result.ret, gates(result)) == (1, {"outage": "failed"})


def test_a_cut_run_says_so_and_passes_no_gate_and_saves_no_baseline(shop):
    shop.language(rows(6), budget={"max_wall_seconds": 1e-6})
    reader = shop.model(COUNTING)
    cut = shop.run(decoder=reader)
    assert (cut.ret, "cut short" in cut.text) == (0, True)
    assert shop.run(decoder=reader, min="compression:0").ret == 1
    assert shop.run(decoder=reader, save_baseline="b.json").ret == 1
    assert not (shop.path / "b.json").exists()


@pytest.mark.parametrize(
    "hook",
    [
        "def pytest_runtest_setup(item): pytest.exit('enough', returncode=0)",
        "def pytest_runtest_setup(item): pytest.skip('not today')",
        "def pytest_runtestloop(session): return True",
    ],
)
def test_another_plugin_cannot_wave_a_gate_through(shop, hook):
    shop.language(rows(2))
    shop.pytester.makepyfile(waver=f"import pytest\n{hook}")
    shop.pytester.syspathinsert()
    assert shop.run("-p", "waver", min="compression:0").ret == 1


def test_nothing_to_run_is_not_success_even_where_a_fixture_might_have_been_a_model(shop):
    shop.language(rows(4))
    shop.pytester.makeconftest((ROOT / "conftest.py").read_text())
    assert shop.run("-m", "recoverability").ret == pytest.ExitCode.NO_TESTS_COLLECTED


def test_messages_with_no_meanings_are_measured_and_take_floors(shop):
    shop.language([{"ailang": word} for word in ("ba", "be", "bi", "bo")])
    result = shop.run()
    assert (result.ret, result.card["structure"]["entropy"]) == (0, 2)
    assert (shop.run(min="entropy:2").ret, shop.run(min="entropy:2.1").ret) == (0, 1)
    assert shop.run(min="topsim:0").ret == 1


def test_renamed_cases_do_not_escape_the_baseline(shop, says):
    shop.language(unnamed(20))
    shop.run(save_baseline="b.json")
    worse = unnamed(20, "!", repeat=6)
    for renamed, status in ((2, 0), (3, 1)):
        shop.language(worse[:renamed] + unnamed(40)[renamed:])
        result = shop.run(baseline="b.json")
        assert result.ret == status
    reason = next(gate["reason"] for gate in result.card["gates"] if gate["status"] == "failed")
    (missing,) = lines_with(reason, "max_missing", 3, 20)
    says(missing)
    assert missing in result.text
    shop.language(worse[:3] + unnamed(20)[3:], gates={"max_missing": 0.15})
    assert shop.run(baseline="b.json").ret == 0
    shop.language(unnamed(20))
    assert shop.run(baseline="b.json", max_rows=2).ret == 0


def test_added_rows_may_take_the_place_of_tested_ones(shop):
    reader = shop.model(COUNTING)
    shop.language(rows(24), axes=["recoverability"])
    before = shop.run(decoder=reader, max_rows=10)
    shop.language(rows(36), axes=["recoverability"])
    after = shop.run(decoder=reader, max_rows=10, baseline=before.folder)
    assert len({it["id"] for it in before.records()} - {it["id"] for it in after.records()}) > 1
    assert after.ret == 0


def test_a_gate_with_too_few_cases_for_a_test_still_fails(shop, says):
    shop.language(rows(3), axes=["compression"])
    shop.run(save_baseline="b.json")
    shop.language(
        rows(3, ailang="far longer than the English was"), axes=["compression", "expressivity"]
    )
    result = shop.run("-v", baseline="b.json")
    assert (result.ret, gates(result)["regression:compression"]) == (1, "failed")
    assert gates(result)["regression:expressivity"] == "not_applied"
    lines = lines_with(result.text, "regression:expressivity", "baseline")
    says(next(line for line in lines if "SKIPPED" not in line))


@pytest.mark.parametrize("named", [{}, {"baseline": "b.json"}])
def test_the_first_baseline_is_saved_whatever_gates_await_it(shop, named):
    shop.language(rows(4), gates={"max_flips": 0} | named)
    assert shop.run(save_baseline="lang/b.json").ret == 0
    assert gates(shop.run(baseline="lang/b.json"))["max_flips"] == "passed"
    assert shop.run(save_baseline="lang/b.json").ret == (4 if named else 0)


def test_only_a_baseline_is_saved_over_and_what_it_loses_is_said(shop, says):
    shop.language(rows(4))
    for name in ("lang/corpus.jsonl", "lang/config.yaml", "lang"):
        assert shop.run(save_baseline=name).ret == 4
    path = shop.path / "b.json"
    path.touch()
    shop.run(save_baseline=path)
    result = shop.run("-m", "compression", "-k", "not r1", save_baseline=path)
    says(lines_with(result.text, "compression, expressivity", 1, 4))
    path.write_text("<<<<<<< HEAD\n" + path.read_text())
    assert shop.run(save_baseline=path).ret == 0
    assert len(json.loads(path.read_text())["scores"]) == 2


def test_a_back_ends_traceback_is_shown_under_v_and_never_stored(shop):
    shop.language(rows(2), examples=0, axes=["recoverability"])
    broken = shop.model("return {}['no such key']")
    assert "Traceback" not in shop.run(decoder=broken).text
    for level in ("error", "gate"):
        result = shop.run("-v", decoder=broken, fail_on=level)
        assert 'scripted.py", line 5, in model' in result.text
        assert "scripted.py" not in (result.folder / "results.jsonl").read_text()
