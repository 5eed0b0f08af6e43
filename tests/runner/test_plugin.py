"""The plugin as pytest's users meet it."""

import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.runs import COUNTING, ROOT, lines_with, rows

import pytest_glossobench
from pytest_glossobench.core.registry import built_in_modes
from pytest_glossobench.plugin import MARKERS
from pytest_glossobench.runner.markers import markers_of

MIXED = "if last == 'z1': return '{\"n\": 7}'\nif last == 'z2': return 'no idea'\n" + COUNTING


@pytest.fixture
def mixed(shop):
    """Four cases: r1 is a review, r2 an error, and the others pass."""
    shop.language(rows(4), examples=0, axes=["recoverability"])
    return lambda *arguments, **options: shop.run(*arguments, decoder=shop.model(MIXED), **options)


def junit(shop):
    cases = ElementTree.parse(shop.path / "junit.xml").iter("testcase")
    return {
        case.get("name"): (
            {p.get("name"): p.get("value") for p in case.iter("property")}.get("verdict"),
            case.find("failure") is not None,
        )
        for case in cases
    }


def test_an_unrelated_run_imports_only_the_options_and_prints_nothing(shop):
    shop.pytester.makepyfile("""
        import sys
        def test_modules():
            ours = {name for name in sys.modules if "glossobench" in name}
            assert ours == {"pytest_glossobench", "pytest_glossobench.plugin"}
            assert not {"numpy", "pydantic", "torch", "yaml"} & set(sys.modules)
    """)
    result = shop.pytester.runpytest_subprocess("-q")
    result.assert_outcomes(passed=1)
    assert len(result.outlines) == 2
    assert not result.errlines
    assert not (shop.path / "reports").exists()


def test_verdicts_in_the_terminal_and_junit(shop, mixed):
    assert "to review" not in mixed().text
    result = mixed("--junitxml=junit.xml", "-v")
    assert result.ret == 1
    result.pytest.stdout.fnmatch_lines(
        [
            "*r1] REVIEW*",
            "lang/corpus.jsonl:3: error (parse): *",
            *("  message:  z2", "  answer:   no idea", '  expected: {"n": 2}'),
            "lang/corpus.jsonl:2: review: n is '7', not '1'",
            *("  message:  z1", '  answer:   {"n": 7}', '  expected: {"n": 1}'),
            "*1 failed, 2 passed, 1 review*",
        ]
    )
    assert junit(shop) == {
        "recoverability[r0]": ("pass", False),
        "recoverability[r1]": ("review", False),
        "recoverability[r2]": ("error", True),
        "recoverability[r3]": ("pass", False),
    }


@pytest.mark.parametrize(
    ("level", "selected", "status"),
    [("review", "r1", 1), ("error", "r1", 0), ("error", "r2", 1), ("gate", "r2", 0)],
)
def test_fail_on(mixed, level, selected, status):
    result = mixed("-v", "-k", selected, fail_on=level)
    assert result.ret == status
    assert f"corpus.jsonl:{int(selected[1]) + 1}:" in result.text


def test_a_filtered_run_is_complete_but_partial(mixed):
    result = mixed("-k", "r0 or r1", id="mine")
    assert (result.folder.name, result.card["complete"]) == ("mine.partial", True)
    assert [record["id"] for record in result.records()] == ["r0", "r1"]


def test_exit_first_leaves_an_incomplete_run_and_no_baseline(shop, mixed):
    result = mixed("-x", min="recoverability:0", save_baseline="baseline.json")
    assert (result.ret, result.card["complete"], len(result.records())) == (1, False, 3)
    assert result.card["gates"][0]["status"] == "failed"
    assert not (shop.path / "baseline.json").exists()


def test_last_failed(mixed):
    mixed()
    assert [record["id"] for record in mixed("--lf").records()] == ["r2"]


def test_a_node_id_selects_its_case(mixed):
    assert [r["id"] for r in mixed("lang/config.yaml::recoverability[r3]").records()] == ["r3"]
    assert mixed("lang/config.yaml::recoverability[r9]").ret == 4


def test_collect_only_writes_nothing(mixed):
    result = mixed("--collect-only", "-q")
    assert result.pytest.outlines[0] == "lang/config.yaml::recoverability[r0]"
    assert (result.ret, result.folders) == (0, [])


def test_markers_take_either_spelling(shop):
    shop.language(rows(6))
    result = shop.run("--strict-markers", "-m", "task-effectiveness", decoder=shop.model(COUNTING))
    assert list(result.card["axes"]) == ["task_effectiveness"]
    assert result.card["skipped"]["compression"] == "not selected"


def test_other_tests_run_only_when_named(shop):
    shop.language(rows(2), axes=["compression"])
    shop.pytester.makepyfile(test_own="def test_own(language): assert len(language.rows) == 2")
    shop.run().pytest.assert_outcomes(passed=2)
    shop.run("test_own.py").pytest.assert_outcomes(passed=3)


def test_awkward_ids_and_text_stay_harmless(shop):
    ids = ["a::b[c]", "é", "%C3%A9", "../up"]
    shop.language([r | {"id": id} for r, id in zip(rows(4), ids, strict=True)], examples=0)
    reader = shop.model("return '\\x1b[2J \\ud83d'")
    result = shop.run("-m", "recoverability", "-n2", decoder=reader, id="../../up", apart=True)
    assert result.ret == 1
    assert "\x1b" not in result.text
    assert {record["id"] for record in result.records()} <= set(ids)
    assert result.card["complete"]


@pytest.mark.parametrize(
    ("config", "options", "said"),
    [
        ({"axes": ["compresion"]}, {}, "compression"),
        ({"decoder_modle": "x"}, {}, "decoder_model"),
        ({"corpus": "corpsu"}, {}, "corpsu"),
        ({"decoder_model": "python:scripted:model"}, {}, "--glossobench-trust"),
        ({}, {"min": "recoverabilty:0.5"}, "'recoverability'"),
        ({}, {"max_wall_seconds": "inf"}, "number of seconds"),
        ({}, {"min": "ms:50"}, "from 0 to 1"),
        ({}, {"baseline": "absent.json"}, "does not exist"),
        ({}, {"baseline": "b.json", "save_baseline": "b.json"}, "save over"),
        ({}, {"decoder": "python:absent:model"}, "absent"),
    ],
)
def test_bad_input_exits_4_before_anything_runs(shop, config, options, said):
    shop.language(rows(2), **config)
    result = shop.run(**options)
    assert (result.ret, result.folders) == (4, [])
    assert said in result.text


@pytest.mark.parametrize("where", ["in a folder", "bundled"])
def test_the_hooks_of_the_root_conftest_see_each_case(shop, where):
    shop.language(rows(2))
    shop.pytester.makeconftest("def pytest_runtest_call(item): print('\\nmet', item.name)")
    config = "starter" if where == "bundled" else "lang"
    result = shop.run("-s", "-m", "compression", config=config, decoder="none", max_rows=2)
    assert result.text.count("met compression[") == 2


def test_a_language_folders_conftest_is_not_run(shop):
    (shop.language(rows(2)) / "conftest.py").write_text("raise SystemExit('ran')")
    assert shop.run().ret == 0


def test_a_language_with_nothing_to_run_says_why_and_fails_its_gates(shop, says):
    shop.language([{"meaning": "no message here"}])
    assert shop.run().ret == pytest.ExitCode.NO_TESTS_COLLECTED
    result = shop.run(min="ms:0")
    assert result.ret == 1
    says(lines_with(result.text, "`ailang`", "compression"))


def test_the_wall_clock_budget_cuts_a_run(shop):
    shop.language(rows(6), budget={"max_wall_seconds": 1e-6})
    result = shop.run(decoder=shop.model(COUNTING))
    assert (result.ret, result.card["complete"], result.folder.suffix) == (0, False, ".partial")
    assert list(result.card["axes"]) == ["compression", "expressivity"]
    assert shop.run(decoder=shop.model(COUNTING), min="compression:0").ret == 1


def test_a_dry_run_counts_what_a_run_then_asks(shop):
    shop.language(rows(8), controls=["no_primer"])
    reader = shop.model("open('calls', 'a').write('.')\n" + COUNTING)
    dry = shop.run(decoder=reader, dry_run=True)
    assert (dry.ret, dry.folders, (shop.path / "calls").exists()) == (0, [], False)
    shop.run(decoder=reader)
    assert f": {len((shop.path / 'calls').read_text())} requests" in dry.text
    assert "0 requests: none" in shop.run(decoder=reader, dry_run=True).text


def test_a_run_is_not_written_over_its_baseline(shop):
    shop.language(rows(4))
    first = shop.run(out="out").folder
    before = (first / "scorecard.json").read_bytes()
    second = shop.run(out="out", baseline=first)
    assert [folder.name for folder in second.folders] == ["no-model", "no-model.new"]
    assert (first / "scorecard.json").read_bytes() == before


def test_a_rerun_keeps_other_files_in_the_folder(shop):
    shop.language(rows(4))
    (shop.run(out="out").folder / "notes.txt").write_text("mine")
    assert (shop.run(out="out").folder / "notes.txt").read_text() == "mine"


def test_a_run_that_cannot_be_written_fails_and_is_kept_elsewhere(shop, monkeypatch):
    shop.language(rows(4))
    (shop.path / "blocked").write_text("")
    monkeypatch.setattr("tempfile.tempdir", str(shop.pytester.mkdir("spare")))
    assert shop.run(out="blocked").ret == 1
    (kept,) = (shop.path / "spare").glob("glossobench-*/results.jsonl")
    assert len(kept.read_text().splitlines()) == 8


def test_the_scorecard_holds_no_paths(shop):
    shop.language(rows(6))
    folder = shop.run(config=shop.path / "lang", decoder=shop.model(COUNTING)).folder
    assert {path.name for path in folder.iterdir()} >= {"results.jsonl", "report.md", "report.html"}
    assert not [path for path in folder.iterdir() if str(shop.path) in path.read_text()]


def test_the_root_conftest_is_a_working_example(shop):
    (shop.path / "conftest.py").write_text((ROOT / "conftest.py").read_text())
    result = shop.run("--lookup-reader", "-m", "recoverability", config="starter", decoder="none")
    assert result.score("recoverability") == 1
    assert json.dumps(result.card["provenance"]["models"]).count("scripted-lookup") == 1


def test_a_gate_does_not_hide_that_nothing_was_selected(shop):
    shop.language(rows(4))
    assert shop.run("-k", "mistyped", min="ms:0.1").ret == pytest.ExitCode.NO_TESTS_COLLECTED


def test_a_run_with_an_outage_is_no_baseline(shop):
    shop.language(rows(4))
    down = shop.run(decoder=shop.model("raise OSError"), save_baseline="b.json", fail_on="gate")
    assert (down.ret, (shop.path / "b.json").exists()) == (1, False)
    assert shop.run(baseline=down.folder).ret == 4


def test_unnamed_rows_that_share_a_meaning_still_meet_the_gate(shop):
    corpus = [{"meaning": f"the meaning {n // 2}", "ailang": f"z{n}"} for n in range(20)]
    shop.language(corpus)
    before = shop.run().folder
    shop.language([row | {"ailang": row["ailang"] * 4} for row in reversed(corpus)])
    result = shop.run(baseline=before)
    assert result.ret == 1
    assert len(result.card["gates"][0]["worse"]) == 20


def test_the_markers_are_known_with_no_config(shop):
    names = sorted({name for mode in built_in_modes() for name in markers_of(mode)})
    assert sorted(MARKERS) == names, "a new mode's marker goes in plugin.MARKERS"
    marks = "".join(f"@pytest.mark.{name}\n" for name in names)
    shop.pytester.makepyfile(f"import pytest\n{marks}def test_mine(): pass")
    shop.pytester.runpytest("--strict-markers").assert_outcomes(passed=1)
    shop.pytester.runpytest("--markers").stdout.fnmatch_lines(["@pytest.mark.roundtrip: *"])


def test_private_names_of_pytest_are_used_in_one_module():
    """Our own objects' private names are reached through `self`."""
    private = re.compile(r"_pytest\b\.|\b(item|session|config|node|pluginmanager|report)\._[a-z]")
    sources = Path(pytest_glossobench.__file__).parent.rglob("*.py")
    assert [it.name for it in sources if private.search(it.read_text())] == ["pytest_private.py"]
