"""The options and the output that the commands over stored runs share."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.printing import figure, interval, table
from pytest_glossobench.report.findings import (
    discords,
    finding_of,
    parity_sentence,
    winner_sentences,
)
from pytest_glossobench.results.comparison import ALPHA, Comparison, Contrast
from pytest_glossobench.results.vocabulary_changes import EntryChange

_MOST_ENTRIES = 20
_KEY = (
    f"Significant: Holm, which is p corrected for the number of modes, is at most {ALPHA}. "
    "BH is a milder correction,\nd is the effect size, and MDE is the smallest difference that "
    "these cases would likely show."
)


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


def refuse(option: str, reasons: Sequence[str]) -> int:
    """The exit status of a strict option."""
    for reason in reasons:
        print(printable(f"{option}: {reason}"), file=sys.stderr)
    return int(bool(reasons))


def comparison_lines(comparison: Comparison) -> list[str]:
    header = ("mode", "n", "A", "B", "A - B", "95% interval", "p", "Holm", "BH", "d", "MDE")
    rows = [(mode, *_cells(it), finding_of(it)) for mode, it in comparison.contrasts.items()]
    a, b = (f"{side} ({name})" for side, name in zip("AB", comparison.names, strict=True))
    return [
        f"A: {comparison.a}",
        f"B: {comparison.b}",
        *winner_sentences(comparison, a, b),
        "",
        *table([(*header, "finding"), *rows]),
        _KEY,
        *discords(comparison),
        *_entry_lines(comparison.entries),
        *comparison.notes,
        *filter(None, [parity_sentence(comparison)]),
    ]


def _entry_lines(entries: Sequence[EntryChange]) -> list[str]:
    lines = [f"  {it.described('in A', 'in B')}: {it.effect}" for it in entries[:_MOST_ENTRIES]]
    if rest := len(entries) - len(lines):
        lines.append(f"  ... and {rest:,} more, with --json")
    title = "Vocabulary entries that differ, with A - B on the cases that use each:"
    return [title, *lines] if lines else []


def _cells(contrast: Contrast) -> list[str]:
    return [
        str(contrast.n),
        figure(contrast.a),
        figure(contrast.b),
        figure(contrast.diff, "+.3f"),
        interval(contrast.ci, "+.3f"),
        *(figure(p, ".2g") for p in (contrast.p, contrast.p_holm, contrast.p_bh)),
        figure(contrast.effect_size, "+.2f"),
        figure(contrast.mde or None),  # With no spread, 0 would claim that any change shows.
    ]
