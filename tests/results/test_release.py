import csv
import json
import shutil

import pytest
from support.releases import edit, rehash
from support.runs import lines_with
from support.stats import SWAPPED, Reader, run_of, store, write_language

from pytest_glossobench.core.outcome import Exchange, Outcome
from pytest_glossobench.results.publish.facts import Comparer, Verification


@pytest.fixture
def release(command, toy_run, tmp_path):
    """Moved away from the run that it was made from, which is then deleted."""
    made = command("release", store(toy_run, tmp_path / "reports"), "--to=made", "--format=csv")
    assert (made.status, made.err) == (0, "")
    shutil.rmtree(tmp_path / "reports")
    return (tmp_path / "made").rename(tmp_path / "moved")


def test_a_release_verifies_elsewhere_even_without_a_skipped_modes_package(command, release):
    edit(release, "scorecard.json", '"skipped": {', '"skipped": {"rhyme": "no verses",')
    rehash(release)
    found = command("verify", release, "--json").json
    assert (found["verified"], found["mismatches"]) == (True, [])


@pytest.mark.parametrize(
    ("name", "old", "new", "named"),
    [
        (
            "results.jsonl",
            '"output":"{\\"reading\\": \\"red',
            '"output":"{\\"reading\\": \\"tan',
            "[red-cup].score",
        ),
        ("results.jsonl", '"score":1.0', '"score":0.9', ".score is 0.9"),
        ("results.jsonl", "ka = red", "ka = tan", "messages[0].content"),
        ("scorecard.json", '"ms": 0.', '"ms": 0.9', "scorecard.json: ms is"),
        ("scorecard.json", '"errors": 0', '"errors": 1', "errors is 1"),
        ("scorecard.json", "CC-BY-4.0", "CC0-1.0", "provenance.license"),
        ("language.json", "a red cup", "a red mug", "provenance.hashes.data"),
    ],
)
def test_an_edit_fails_even_with_the_hashes_redone(command, release, name, old, new, named):
    edit(release, name, old, new)
    assert f"{name}: its SHA-256" in command("verify", release).out
    rehash(release, drop=["results.csv"])
    result = command("verify", release, "--json")
    assert result.status == 1
    assert any(named in mismatch for mismatch in result.json["mismatches"])


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("results.csv", "review", "pass"), ("manifest.json", "CC-BY-4.0", "CC0-1.0")],
)
def test_the_table_and_the_manifest_must_agree_with_the_run(command, release, name, old, new):
    edit(release, name, old, new)
    rehash(release)
    result = command("verify", release)
    assert (result.status, result.out.partition(":")[0]) == (1, name)


@pytest.mark.parametrize("change", [lambda lines: lines[:-1], lambda lines: [*lines, lines[0]]])
def test_a_dropped_or_repeated_record_fails(command, release, change):
    path = release / "results.jsonl"
    lines = change(path.read_text().splitlines(keepends=True))
    edit(
        release,
        "manifest.json",
        f'"records": {path.read_text().count(chr(10))}',
        f'"records": {len(lines)}',
    )
    path.write_text("".join(lines))
    rehash(release, drop=["results.csv"])
    assert command("verify", release).status == 1


@pytest.mark.parametrize(
    "name", ["manifest.json", "results.jsonl", "scorecard.json", "language.json"]
)
def test_a_damaged_or_missing_file_fails(command, release, name):
    (release / name).write_text("[1, {")
    assert command("verify", release).status == 1
    (release / name).unlink()
    result = command("verify", release)
    assert result.status == 1
    assert name in result.out


def test_the_csv_is_safe_to_open_and_keeps_the_raw_replies(command, toy, tmp_path):
    reply = '=HYPERLINK("x")\r\ne\u0301\u2028\0'

    class Awkward(Reader):
        def generate(self, prompt, max_new_tokens):
            return reply

    folder = store(run_of(toy, Awkward()), tmp_path)
    assert command("release", folder, "--to=made", "--format=csv").status == 0
    with (tmp_path / "made/results.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert not any(cell.startswith("=") for row in rows for cell in row.values())
    assert {talk["output"] for row in rows for talk in json.loads(row["exchanges"])} == {reply}


@pytest.mark.parametrize(
    ("stated", "of_rows", "warning"),
    [
        ("MIT", None, ""),
        (None, None, "has no licence"),
        ("CC-BY-NC-4.0", None, "CC-BY-NC-4.0 is non-commercial"),
        ("MIT", "cc by-nc-sa", "cc by-nc-sa is non-commercial"),
        ("NCSA", "MIT", ""),
    ],
)
def test_the_datas_own_licence_stays(command, tmp_path, stated, of_rows, warning):
    language = write_language(
        tmp_path / "x", row=lambda r: r | {"license": of_rows}, license=stated
    )
    result = command("release", store(run_of(language, None), tmp_path), "--to=made")
    manifest = json.loads((tmp_path / "made/manifest.json").read_text())
    assert manifest["license"] == stated
    assert manifest["row_licenses"] == ({of_rows: 36} if of_rows else {})
    assert warning in result.err
    assert bool(manifest["warnings"]) == bool(warning)


def test_run_m_does_not_pick_up_run_m_v2(command, toy, tmp_path):
    naming = ("release", "--lang=toy", "--bench-version=1.0.0", "--out=runs", "--model=m")
    store(run_of(toy, None, "m_v2"), tmp_path / "runs")
    assert command(*naming).status == 4
    store(run_of(toy, None, "m"), tmp_path / "runs")
    assert command(*naming).status == 0
    assert json.loads((tmp_path / "releases/toy/v1/m/manifest.json").read_text())["model_id"] == "m"


def test_only_an_untouched_release_is_written_over(command, release, toy_run, tmp_path):
    folder = store(toy_run, tmp_path)
    assert command("release", folder, "--to", folder).status == 4
    assert command("release", folder, "--to", release).status == 0
    (release / "paper.tex").write_text("mine")
    assert command("release", folder, "--to", release).status == 4
    assert (release / "paper.tex").read_text() == "mine"


def test_a_run_that_was_edited_is_not_released_quietly(command, toy_run, tmp_path):
    folder = store(toy_run, tmp_path)
    edit(folder, "scorecard.json", '"ms": 0.', '"ms": 0.9')
    result = command("release", folder, "--to=made")
    assert (result.status, "does not verify" in result.err) == (1, True)


@pytest.mark.parametrize(
    ("change", "part"),
    [
        ({"roots": SWAPPED}, "primer"),
        ({"row": lambda row: row | {"ref_nl": "other"}}, "data"),
        ({"length_unit": "bytes"}, "scoring"),
    ],
)
def test_a_frozen_version_cannot_drift(command, tmp_path, change, part):
    folder = write_language(tmp_path / "toy")
    assert command("verify-freeze", folder).status == 4
    assert command("freeze", "--config", folder / "config.yaml").status == 0
    assert command("verify-freeze", folder).status == 0
    write_language(folder, **change)
    assert command("freeze", folder).status == 4
    result = command("verify-freeze", folder)
    assert (result.status, f"in: {part}." in result.out) == (1, True)
    write_language(folder, bench_version="2.0.0", **change)
    assert (command("freeze", folder).status, command("verify-freeze", folder).status) == (0, 0)


def test_verify_names_added_files_and_claims_that_it_cannot_check(command, release, says):
    before = command("verify", release).out
    (release / "report.html").write_text("ms 0.99")
    edit(release, "language.json", '"third_party": false', '"third_party": true')
    rehash(release)
    printed = command("verify", release).out
    (added,) = lines_with(printed, "report.html")
    says(added)
    assert added.split("report.html")[0].strip() not in before
    says(lines_with(printed, "origin null", "third_party true"))
    (release / "manifest.json").unlink()
    assert command("verify", release).status == 1


def test_a_figure_is_checked_in_a_sentence_that_is_still_worded_the_same(command, release):
    card = json.loads((release / "scorecard.json").read_text())
    note = next(it for axis in card["axes"].values() for it in axis["notes"] if "0." in it)
    edit(release, "scorecard.json", note, forged := note.replace("0.", "7."))
    rehash(release)
    assert command("verify", release).status == 1
    edit(release, "scorecard.json", forged, "Words of an earlier release, from 1999.")
    rehash(release)
    found = command("verify", release, "--json").json
    assert (found["verified"], "`notes`" in str(found["unchecked"])) == (True, True)


@pytest.mark.parametrize(
    ("stated", "holds"),
    [
        ({"advice": "try a longer line", "tips": ["one more", "and another"]}, True),
        ({"dropped": "a remark that is no longer made"}, True),
        ({"kind": "slant"}, False),
        ({"kind": "not at all"}, False),
        ({"rhymes": 3}, False),
        ({"heard": "a red mug"}, False),
    ],
)
def test_another_packages_details_hold_both_facts_and_sentences(stated, holds):
    details = {"advice": "Add a verse.", "tips": [], "kind": "full", "rhymes": 2, "heard": "a cup"}
    reply = Exchange(label="read", messages=(), output="It is a cup.")
    derived = Outcome(verdict="pass", score=1, details=details, exchanges=(reply,))
    stored = Outcome(**derived.model_dump() | {"details": details | stated})
    Comparer(found := Verification(), "results.jsonl").compare(stored, derived)
    assert (not found.mismatches) == holds


def test_a_run_is_rescored_where_it_lies(command, toy_run, tmp_path):
    folder = store(toy_run, tmp_path)
    (folder / "report.md").write_text("")
    result = command("verify", folder)
    assert (result.status, "has no manifest" in result.out) == (0, True)
    assert "hashes match" not in result.out
    edit(folder, "scorecard.json", '"ms": 0.', '"ms": 0.9')
    assert command("verify", folder).status == 1
