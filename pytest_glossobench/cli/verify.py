"""`glossobench verify`: check a release's hashes, and rescore it, or a run, with no model."""

import argparse
from pathlib import Path

from pytest_glossobench.cli.stored_runs import add_store_options
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.printing import print_json, print_lines
from pytest_glossobench.files.text import refusal
from pytest_glossobench.results.publish.release import MANIFEST
from pytest_glossobench.results.publish.verification import verify
from pytest_glossobench.results.store.lookup import find_folder
from pytest_glossobench.results.store.runs import folder_of

_MOST_SHOWN = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, metavar="DIR", help="a release, a run or a matrix"
    )
    parser.add_argument("--model", metavar="ID", help="a run by its id, in place of a folder")
    add_store_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, with every mismatch")


def run(arguments: argparse.Namespace) -> int:
    if (arguments.folder is None) == (arguments.model is None):
        raise InputError(Problem("verify checks one folder", "Name it, or give --model"))
    folder = folder_of(
        arguments.folder
        or find_folder(arguments.out, arguments.lang, arguments.bench_version, arguments.model)
    )
    if not folder.is_dir():
        raise refusal(folder, None, "there is no such folder", "Check the path")
    found = verify(folder)
    mismatches = found.mismatches
    if arguments.json:
        print_json(
            {"verified": not mismatches, "mismatches": mismatches, "unchecked": found.unchecked}
        )
    elif mismatches:
        print_lines([*mismatches[:_MOST_SHOWN], f"Not verified. Mismatches: {len(mismatches)}"])
    else:
        hashes = "the hashes match, and " * (folder / MANIFEST).exists()
        print(f"Verified: {hashes}every score follows from the raw replies.")
        print_lines(f"Not checked: {part}" for part in found.unchecked)
    return int(bool(mismatches))
