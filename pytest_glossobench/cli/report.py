"""`glossobench report`: redraw stored runs, alone or side by side, and export their figures."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.printing import print_json, print_lines
from pytest_glossobench.files.text import refusal
from pytest_glossobench.report.export import exported_files
from pytest_glossobench.report.pages import pages, summary
from pytest_glossobench.report.render.drawing import FORMATS
from pytest_glossobench.report.sections.checklist import checklist
from pytest_glossobench.report.sections.scores import verdict_counts
from pytest_glossobench.report.sections.subject import Subject, told_apart
from pytest_glossobench.results.store.runs import SCORECARD, folder_of, load_run
from pytest_glossobench.results.store.written import write_files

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
    plots = parser.add_argument_group("the plots that --to writes")
    plots.add_argument(
        "--measures", type=_names, metavar="A,B", help="only these, such as topsim (default: all)"
    )
    plots.add_argument(
        "--size", type=_inches, metavar="WxH", help="in inches, or as in 85x60mm or 8.5x6cm"
    )
    plots.add_argument(
        "--format", type=_formats, metavar="A,B", help="svg, pdf, png (default: all)"
    )
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument(
        "--summary", action="store_true", help="print a short Markdown summary for a pull request"
    )
    printed.add_argument("--json", action="store_true", help="print the figures as JSON")


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _formats(text: str) -> list[str]:
    if not (names := _names(text.lower())) or not set(names) <= set(FORMATS):
        raise argparse.ArgumentTypeError(f"choose from {', '.join(FORMATS)}")
    return names


def _inches(text: str) -> tuple[float, float]:
    found = re.fullmatch(
        r"(\d+(?:\.\d+)?)[x×](\d+(?:\.\d+)?)(in|cm|mm|)", "".join(text.split()).lower()
    )
    if not found:
        raise argparse.ArgumentTypeError("give a width and a height, as in 3.3x2.4 or 85x60mm")
    width, height = (
        float(it) / {"cm": 2.54, "mm": 25.4}.get(found[3], 1) for it in found.groups()[:2]
    )
    if not (2 <= width <= 20 and 1.5 <= height <= 20):
        raise argparse.ArgumentTypeError("a plot is from 2x1.5 to 20x20 inches (51x39mm at least)")
    return width, height


def run(arguments: argparse.Namespace) -> int:
    chosen = arguments.measures or (), arguments.format or FORMATS, arguments.size
    if not arguments.to and (arguments.measures or arguments.format or arguments.size):
        cause = "--measures, --size and --format are for the plots that are written as files"
        raise InputError(Problem(cause, "Add --to DIR"))
    folders = list(map(folder_of, arguments.runs))
    runs = map(load_run, arguments.runs)
    subjects = told_apart(list(map(Subject.of, runs, folders)))
    written: list[Path] = []
    target = arguments.to or (Path(COMPARISON) if folders[1:] else folders[0])
    if arguments.to or not (arguments.summary or arguments.json):
        _spare_other_runs(target, folders)
        files = {**pages(subjects), **(exported_files(subjects, *chosen) if arguments.to else {})}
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
