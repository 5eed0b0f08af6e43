"""The options and the output that the commands over stored runs share."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.core.blocks import Block, Facts, Text
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.escape import printable
from pytest_glossobench.report.sections.findings import KEY, Duel
from pytest_glossobench.results.compare.comparison import Comparison


def add_store_options(parser: argparse.ArgumentParser, *, version: bool = True) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=Path("reports"),
        metavar="DIR",
        help="where runs are stored (default: reports)",
    )
    parser.add_argument("--lang", help="the language's id, where there are several")
    if version:
        parser.add_argument("--bench-version", metavar="V", help="default: the highest stored")


def add_comparing_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--strict-parity",
        action="store_true",
        help="exit 1 if runs differ in data, primer, prompts, scoring, reader or model settings",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("-v", "--verbose", action="store_true", help="print the further figures")


def refuse(option: str, reasons: Sequence[str]) -> int:
    """The exit status of a strict option."""
    for reason in reasons:
        print(printable(f"{option}: {reason}"), file=sys.stderr)
    return int(bool(reasons))


def comparison_blocks(comparison: Comparison, a: Run, b: Run) -> list[Block]:
    first, second = comparison.names
    duel = Duel(comparison, (a, b), (f"A ({first})", f"B ({second})"))
    return [Facts([("A", comparison.a), ("B", comparison.b)]), *duel.blocks(), Text(KEY)]
