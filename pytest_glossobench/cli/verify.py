"""`glossobench verify`: check a release's hashes, and rescore it with no model."""

import argparse
from pathlib import Path

from pytest_glossobench.files.printing import print_json, print_lines
from pytest_glossobench.files.text import refusal
from pytest_glossobench.results.verification import verify_release

_MOST_SHOWN = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="made by glossobench release")
    parser.add_argument("--json", action="store_true", help="print JSON, with every mismatch")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.folder.is_dir():
        raise refusal(arguments.folder, None, "there is no such folder", "Check the path")
    found = verify_release(arguments.folder)
    mismatches = found.mismatches
    if arguments.json:
        print_json(
            {"verified": not mismatches, "mismatches": mismatches, "unchecked": found.unchecked}
        )
    elif mismatches:
        print_lines([*mismatches[:_MOST_SHOWN], f"Not verified. Mismatches: {len(mismatches)}"])
    else:
        print("Verified: the hashes match, and every score follows from the raw replies.")
        print_lines(f"Not checked: {part}" for part in found.unchecked)
    return int(bool(mismatches))
