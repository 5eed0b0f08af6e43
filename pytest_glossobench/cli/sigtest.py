"""`glossobench sigtest`: is the difference between two runs more than chance?"""

import argparse
from pathlib import Path

from pytest_glossobench.cli.stored_runs import (
    add_comparing_options,
    add_store_options,
    comparison_blocks,
    refuse,
)
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.printing import print_json
from pytest_glossobench.report.render.terminal import print_blocks
from pytest_glossobench.results.compare.comparison import compare_runs
from pytest_glossobench.results.store.lookup import find_folder
from pytest_glossobench.results.store.runs import load_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runs", nargs="*", type=Path, metavar="RUN", help="two runs' folders")
    parser.add_argument("--model-a", metavar="ID", help="run A by its id, in place of a folder")
    parser.add_argument("--model-b", metavar="ID", help="run B likewise")
    add_store_options(parser)
    parser.add_argument(
        "--axes", default="", metavar="A,B", help="test only these modes or structure measures"
    )
    parser.add_argument(
        "--strict-mde",
        action="store_true",
        help="exit 1 if a difference is smaller than its minimum detectable effect",
    )
    add_comparing_options(parser)


def run(arguments: argparse.Namespace) -> int:
    ids = [name for name in (arguments.model_a, arguments.model_b) if name]
    if (len(arguments.runs), len(ids)) not in ((2, 0), (0, 2)):
        remedy = "Give two folders, or --model-a and --model-b"
        raise InputError(Problem("sigtest compares two runs", remedy))
    folders = arguments.runs or [
        find_folder(arguments.out, arguments.lang, arguments.bench_version, name) for name in ids
    ]
    a, b = map(load_run, folders)
    named = arguments.axes.replace("-", "_").replace(",", " ").split()
    comparison = compare_runs(a, b, named)
    has_cases = a.records or b.records
    asked = comparison.axes | (comparison.structure if named or not has_cases else {})
    if not asked:
        remedy = "Compare runs that have a mode and some meanings in common"
        if comparison.structure:
            remedy += f", or test their structure with --axes={','.join(comparison.structure)}"
        raise InputError(Problem("The runs share no case", remedy))
    if arguments.json:
        print_json(comparison.figures())
    else:
        print_blocks(comparison_blocks(comparison, a, b), verbose=arguments.verbose)
    breaches = [f"the runs differ in {part}" for part in comparison.parity]
    unresolved = [
        f"the difference in {mode} is too small to detect with {contrast.n} cases"
        for mode, contrast in asked.items()
        if contrast.below_mde
    ]
    return max(
        refuse("--strict-parity", breaches if arguments.strict_parity else ()),
        refuse("--strict-mde", unresolved if arguments.strict_mde else ()),
    )
