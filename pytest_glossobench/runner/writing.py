"""Puts a finished run on disk, at no cost to a baseline or to a better run."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.files.atomic import write_text
from pytest_glossobench.report.pages import pages, run_pages
from pytest_glossobench.report.sections.subject import Subject, told_apart
from pytest_glossobench.results.compare.matrix import MATRIX, Matrix
from pytest_glossobench.results.store.keeping import place_to_keep
from pytest_glossobench.results.store.runs import PARTIAL, run_folder, write_run
from pytest_glossobench.results.store.versioned import write_versioned
from pytest_glossobench.runner.bench import Bench, Suite


@dataclass(frozen=True)
class Written:
    run: Run
    remarks: tuple[str, ...]
    failure: str = ""
    """Why it is not where it belongs."""


def write(bench: Bench, suite: Suite, run: Run) -> Written:
    card, is_baseline = run.scorecard, suite.gate_options.would_lose_baseline
    out = bench.path(bench.option("out"))
    folder = run_folder(out, card.language, card.bench_version, card.model_id)
    if card.extent != "whole":
        folder = Path(f"{folder}{PARTIAL}")
    if is_baseline(folder):
        folder = Path(f"{folder}.new")
    keep_as, why = place_to_keep(folder, run, is_baseline) or (None, "")
    try:
        _store(run, folder, keep_as)
    except GlossobenchError as error:
        return replace(_write_elsewhere(run), failure=str(error))
    remarks = [f"written to {bench.shown(folder)}"]
    if keep_as:
        remarks.append(f"the run that was there {why}, and is kept as {bench.shown(keep_as)}")
    return Written(replace(run, folder=folder), tuple(remarks))


def write_matrix(bench: Bench, matrix: Matrix, runs: Sequence[Run]) -> str:
    """Its figures, and the page of all its runs, in a folder beside theirs."""
    card, out = runs[0].scorecard, bench.path(bench.option("out"))
    name = f"{bench.option('id') or 'writers'}.matrix"
    name += "" if all(run.scorecard.extent == "whole" for run in runs) else PARTIAL
    folder = run_folder(out, card.language, card.bench_version, name)
    write_versioned(matrix, folder / MATRIX)
    subjects = told_apart([Subject.of(run, run.folder or folder) for run in runs])
    for file, text in pages(subjects).items():
        write_text(folder / file, text)
    return f"written to {bench.shown(folder)}"


def _write_elsewhere(run: Run) -> Written:
    try:
        folder = Path(tempfile.mkdtemp(prefix="glossobench-"))
        _store(run, folder)
    except (OSError, GlossobenchError):
        remark = "NOT WRITTEN; the next run takes the replies from the cache, if that held"
        return Written(run, (remark,))
    return Written(replace(run, folder=folder), (f"written to {folder}",))


def _store(run: Run, folder: Path, keep_as: Path | None = None) -> None:
    files = None
    try:
        files = run_pages(run, folder)
    finally:  # The records matter more than their pictures.
        write_run(run, folder, files, keep_as)
