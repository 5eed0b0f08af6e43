"""`glossobench review`: grade a run's readings in a spreadsheet."""

import argparse
from pathlib import Path

from pytest_glossobench.files.printing import print_json, print_lines
from pytest_glossobench.results.store import review
from pytest_glossobench.results.store.runs import folder_of, load_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", type=Path, metavar="RUN", help="a run's folder")
    step = parser.add_mutually_exclusive_group()
    step.add_argument("--export", type=Path, metavar="CSV", help="write a worksheet to fill in")
    step.add_argument(
        "--import",
        dest="filled",
        type=Path,
        metavar="CSV",
        help=f"store a worksheet's grades ({', '.join(review.LEVELS)})",
    )
    parser.add_argument("--json", action="store_true", help="print the counts as JSON")


def run(arguments: argparse.Namespace) -> int:
    stored = load_run(arguments.run)
    folder = folder_of(arguments.run)
    done = []
    if arguments.export:
        rows = review.export_worksheet(folder, stored, arguments.export)
        done.append(f"Wrote {rows} rows to {arguments.export}. Fill in `grade`, then --import it.")
    if arguments.filled:
        grades = review.import_worksheet(folder, stored, arguments.filled)
        done.append(f"Stored {grades} grades in {folder / review.REVIEWS}.")
    counts, stale = review.tally(folder, stored), review.count_stale(folder, stored)
    if arguments.json:
        print_json({"modes": counts, "stale": stale})
        return 0
    print(_line("mode", "verdict", *review.LEVELS, "ungraded"))
    for mode, by_verdict in counts.items():
        for verdict, by_grade in by_verdict.items():
            print(_line(mode, verdict, *by_grade.values()))
    if stale:
        print(f"{stale} grades are for answers that have since changed, and are not counted.")
    print_lines(done)
    return 0


def _line(mode: str, verdict: str, *cells: object) -> str:
    return f"{mode:<19}{verdict:<7}" + "".join(f"{cell:>10}" for cell in cells)
