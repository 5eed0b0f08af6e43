"""The options and the output that the commands over stored runs share."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.printing import figure, interval, table
from pytest_glossobench.results.comparison import Comparison, Contrast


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
        help="exit 1 if runs differ in data, primer, prompts, scoring, unit, reader or thinking",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def refuse(option: str, reasons: Sequence[str]) -> int:
    """The exit status of a strict option."""
    for reason in reasons:
        print(printable(f"{option}: {reason}"), file=sys.stderr)
    return int(bool(reasons))


def comparison_lines(comparison: Comparison) -> list[str]:
    contrasts = comparison.axes | ({"ms": comparison.ms} if comparison.ms else {})
    header = ("mode", "n", "A", "B", "A - B", "95% interval", "p", "Holm", "BH", "d", "MDE")
    rows = [(mode, *_cells(contrast)) for mode, contrast in contrasts.items()]
    parity = f"No parity: the runs differ in {', '.join(comparison.parity)}."
    return [
        f"A: {comparison.a}",
        f"B: {comparison.b}",
        *table([header, *rows]),
        *comparison.notes,
        *([parity] if comparison.parity else []),
    ]


def _cells(contrast: Contrast) -> list[str]:
    return [
        str(contrast.n),
        figure(contrast.a),
        figure(contrast.b),
        figure(contrast.diff, "+.3f"),
        interval(contrast.ci, "+.3f"),
        *(figure(p, ".2g") for p in (contrast.p, contrast.p_holm, contrast.p_bh)),
        figure(contrast.effect_size, "+.2f"),
        figure(contrast.mde),
    ]
