"""`glossobench report`, and the files that it exports."""

import csv
import json
import math
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import pytest
from support.report import MARKUP, saying, with_card, with_game
from support.runs import lines_with
from support.stats import store

from pytest_glossobench.cli.main import main
from pytest_glossobench.games.veyru.analysis import analyze
from pytest_glossobench.games.veyru.log import game_of
from pytest_glossobench.games.veyru.perplexities import save_perplexities
from pytest_glossobench.language.config import Gates
from pytest_glossobench.report.render.latex import latex
from pytest_glossobench.results.gates.baseline import Baseline
from pytest_glossobench.results.gates.checks import check_gates
from pytest_glossobench.results.store.review import export_worksheet, import_worksheet

pytestmark = pytest.mark.slow


@pytest.fixture
def report(tmp_path, monkeypatch, capsys):
    """Stores the runs among the arguments, and gives what the command prints."""
    monkeypatch.chdir(tmp_path)

    def report(*arguments, status=0):
        words = [store(it, tmp_path) if hasattr(it, "records") else it for it in arguments]
        assert main(["report", *map(str, words)]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return report


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_one_run_is_redrawn_in_its_folder_with_its_grades(report, blind, tmp_path):
    folder, sheet = store(blind, tmp_path), tmp_path / "sheet.csv"
    export_worksheet(folder, blind, sheet)
    rows = [
        row for row in rows_of(sheet) if (row["mode"], row["id"]) == ("strict_decode", "red-cup")
    ]
    sheet.write_text(f"answer_id,grade,comment\n{next(iter(rows[0].values()))},gist,no colour\n")
    import_worksheet(folder, blind, sheet)
    assert str(folder / "report.html") in report(folder / "scorecard.json")
    document = (folder / "report.md").read_text("utf-8")
    assert "| red-cup | review | gist: no colour | 0.000 |" in document
    assert "| strict_decode | review | 0 | 0 | 1 | 0 |" in document
    assert "gist: no colour" in (folder / "report.html").read_text("utf-8")


def test_several_runs_stand_side_by_side(report, sighted, blind, tmp_path, says):
    report(sighted, blind)
    document = (tmp_path / "comparison" / "report.md").read_text("utf-8")
    says(lines_with(document, "| sighted | blind |")[0])
    assert "| strict_decode | 1.000 [0.904, 1.000] | 0.667 [0.503, 0.798] |" in document
    says(lines_with(document, "| strict_decode |", "| 36 | 1.000 | 0.667 | +0.333 |"))
    assert not list(tmp_path.glob("toy/v1/*/report.*"))


def test_runs_with_one_id_are_told_apart(report, modelless):
    other = with_card(modelless, language="other")
    labels = [run["label"] for run in json.loads(report(modelless, other, other, "--json"))["runs"]]
    assert labels == ["toy", "other (2)", "other (3)"]


def test_exports_hold_the_run_s_figures(report, blind, tmp_path):
    before = dict(matplotlib.rcParams)
    printed = json.loads(report(with_game(blind), "--to", "out", "--json"))
    assert dict(matplotlib.rcParams) == before
    out = tmp_path / "out"
    assert sorted(printed["files"]) == sorted(f"out/{path.name}" for path in out.glob("[!.]*"))
    assert printed["runs"][0]["ms"] == blind.scorecard.ms
    scores = {(row["mode"], row["condition"]): row for row in rows_of(out / "scores.csv")}
    assert float(scores["strict_decode", "language"]["score"]) == pytest.approx(24 / 36)
    assert float(scores["strict_decode", "no_primer"]["score"]) == 0
    assert len(rows_of(out / "cases.csv")) == len(blind.records) + 1
    assert [float(row["characters"]) for row in rows_of(out / "veyru-characters.csv")] == [12, 3, 3]
    assert [float(row["games won"]) for row in rows_of(out / "veyru-success.csv")] == [0, 1, 1]
    assert r"strict\_decode & 0.667 & [0.503, 0.798] & 36 & 0 &" in (out / "scores.tex").read_text()
    for name in ("scores", "registers", "learning", "compression-recoverability", "veyru-success"):
        assert (out / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (out / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        assert ElementTree.parse(out / f"{name}.svg").getroot().tag.endswith("svg")


@pytest.mark.filterwarnings("error")
def test_exports_keep_text_as_text_and_are_repeatable(report, modelless, tmp_path):
    label = "_$\\frac{$ <b> 🧲"
    run = with_card(modelless, model_id=label)
    run = replace(run, records=(run.records[0].replace(answer="=1+1"), *run.records[1:]))
    for folder in ("a", "b"):
        report(run, "--to", folder)
    assert rows_of(tmp_path / "a" / "cases.csv")[0]["answer"] == "'=1+1"
    assert label in ElementTree.parse(tmp_path / "a" / "scores.svg").getroot().itertext()
    for path in (tmp_path / "a").iterdir():
        assert path.read_bytes() == (tmp_path / "b" / path.name).read_bytes()


def test_latex_spells_out_what_tex_would_act_on():
    assert latex("50% a_b {c} \\input") == r"50\% a\_b \{c\} \textbackslash{}input"
    assert latex("[x]\n\né--🧲") == "{[}x{]} é-{}-{[}U+1F9F2{]}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="there is no pdflatex on PATH")
def test_the_table_compiles_whatever_the_names(report, modelless, tmp_path):
    name = MARKUP + "".join(map(chr, range(1, 400)))
    report(saying(modelless, name), modelless, "--to", ".")
    paper = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{scores}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", paper]
    done = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL, check=False)
    assert done.returncode == 0, done.stdout


def test_the_summary_names_failed_gates_and_the_worse_cases(report, sighted, blind, tmp_path):
    gates = check_gates(blind, Gates(min={"compression": 0.1}, max_flips=0), Baseline.of(sighted))
    printed = report(with_card(blind, gates=gates), "--summary")
    assert printed.startswith("### toy: blind\n")
    assert re.search(r"^\| regression:strict_decode \| failed \|.* 1.000 .* 0.667", printed, re.M)
    assert "| min:compression | passed |" in printed
    worse = sum(a.score > b.score for a, b in zip(sighted.records, blind.records, strict=True))
    assert f"10 of {worse}" in printed
    assert len(printed.splitlines()) < 70
    assert not list(tmp_path.rglob("report.*"))


def test_another_run_s_report_is_not_written_over(report, sighted, modelless, tmp_path, says):
    folder = store(sighted, tmp_path)
    says(report(modelless, "--to", folder, status=4), "--to")
    assert not (folder / "report.md").exists()


def test_a_file_of_the_user_s_is_replaced_only_if_forced(report, modelless, tmp_path, snapshot):
    (tmp_path / "lab").mkdir()
    corpus = tmp_path / "lab" / "groups.csv"
    corpus.write_text("meaning,ailang\nred cup,ka ma\n")
    runs = modelless, with_card(modelless, model_id="other", register_ms={})
    assert "groups.csv" in report(*runs, "--to", "lab", status=4)
    assert (corpus.read_text()[:14], list(corpus.parent.iterdir())) == ("meaning,ailang", [corpus])
    assert report(*runs, "--to", "lab", "--force") == snapshot
    assert rows_of(corpus)[1]["run"] == "other"


def test_bad_paths_are_refused(report, modelless, tmp_path, says):
    says(report("nowhere", status=4), "nowhere", "scorecard.json")
    (tmp_path / "file").write_text("kept")
    assert "file" in report(modelless, "--to", "file", status=4)
    assert (tmp_path / "file").read_text() == "kept"


def test_stored_perplexities_are_plotted_with_their_method(report, modelless, tmp_path, says):
    run = with_game(modelless)
    game = game_of(run.records[-1].details)
    figures = analyze(game, {"cloth on top": math.log(50), "P6L": math.log(2000)})
    save_perplexities(store(run, tmp_path), [(game, figures)], "gpt2", start_token=False)
    report(run, "--to", "out")
    rows = rows_of(tmp_path / "out" / "veyru-perplexity.csv")
    assert [float(row["perplexity"]) for row in rows] == pytest.approx([50, 2000, 2000])
    page = (tmp_path / "out" / "report.html").read_text("utf-8")
    says(re.findall(r">([^<>]*gpt2[^<>]*)<", page.split("<main>")[1]), "gpt2")
    assert "veyru analyze" not in page.split("<main>")[1]


def test_many_runs_get_a_row_each_and_plots_with_few_lines(report, sighted, blind, tmp_path, says):
    def slim(run, name):
        axes = {mode: run.scorecard.axes[mode] for mode in ("recoverability", "learnability")}
        records = tuple(it for it in run.records if it.mode in axes)
        return replace(with_card(run, model_id=name, axes=axes, structure={}), records=records)

    runs = [slim(sighted if n == 7 else blind, f"seed{n}") for n in range(12)]
    report(*runs, "--to", "out")
    rows = rows_of(tmp_path / "out" / "groups.csv")
    assert list(rows[0]) == [
        "run",
        "language",
        "model_id",
        "n",
        "recoverability",
        "learnability",
        "ms",
    ]
    assert [(row["run"], float(row["ms"])) for row in rows] == [
        (run.scorecard.model_id, run.scorecard.ms) for run in runs
    ]
    document = (tmp_path / "out" / "report.md").read_text("utf-8")
    says(re.search("- Result: .*", document)[0], "seed7", f"{sighted.scorecard.ms:.3f}")
    says(lines_with(document, "| recoverability | learnability | ms |"))
    assert len({row["series"] for row in rows_of(tmp_path / "out" / "learning.csv")}) == 2
    assert "seed11" in ElementTree.parse(tmp_path / "out" / "scores.svg").getroot().itertext()
