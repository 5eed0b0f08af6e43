"""`glossobench report`: redraw stored runs, alone or side by side, and export their figures."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.files.printing import print_json, print_lines
from pytest_glossobench.files.text import refusal
from pytest_glossobench.report.checklist import checklist
from pytest_glossobench.report.export import exported_files
from pytest_glossobench.report.pages import pages, summary
from pytest_glossobench.report.scores import verdict_counts
from pytest_glossobench.report.subject import Subject, told_apart
from pytest_glossobench.results.store import SCORECARD, folder_of, load_run
from pytest_glossobench.results.written import write_files

COMPARISON = "comparison"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="+", type=Path, metavar="RUN", help="a run's folder")
    parser.add_argument(
        "--to",
        type=Path,
        metavar="DIR",
        help="write the report here, with CSV, a LaTeX table and the plots as files (default: "
        f"the report alone, in the run's folder or, for several runs, in ./{COMPARISON})",
    )
    parser.add_argument(
        "--force", action="store_true", help="replace files that glossobench did not write"
    )
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument(
        "--summary", action="store_true", help="print a short Markdown summary for a pull request"
    )
    printed.add_argument("--json", action="store_true", help="print the figures as JSON")


def run(arguments: argparse.Namespace) -> int:
    folders = list(map(folder_of, arguments.runs))
    runs = map(load_run, arguments.runs)
    subjects = told_apart(list(map(Subject.of, runs, folders)))
    written: list[Path] = []
    target = arguments.to or (Path(COMPARISON) if folders[1:] else folders[0])
    if arguments.to or not (arguments.summary or arguments.json):
        _spare_other_runs(target, folders)
        files = {**pages(subjects), **(exported_files(subjects) if arguments.to else {})}
        written = write_files(target, files, arguments.force)
    if arguments.json:
        print_json(_figures(subjects) | {"files": [str(path) for path in written]})
    elif arguments.summary:
        sys.stdout.buffer.write(summary(subjects).encode())  # UTF-8, whatever the locale
    else:
        print_lines([f"Wrote {len(written)} files. The page is {target / 'report.html'}"])
    return 0


def _spare_other_runs(target: Path, folders: Sequence[Path]) -> None:
    if (target / SCORECARD).is_file() and (folders[1:] or not target.samefile(folders[0])):
        cause = "this folder holds a run, whose own report would be replaced"
        raise refusal(target, None, cause, "Name another folder with --to")


def _figures(subjects: Sequence[Subject]) -> dict[str, object]:
    runs = [subject.run for subject in subjects]
    return {
        "runs": [
            {"label": subject.label, "verdicts": verdict_counts(subject.run)}
            | subject.run.scorecard.model_dump(mode="json")
            for subject in subjects
        ],
        "checklist": [check.model_dump() for check in checklist(runs)],
    }
