"""`glossobench release`: package a run for publication."""

import argparse
import sys
from pathlib import Path

from pytest_glossobench.cli.stored_runs import add_store_options
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.printing import print_lines
from pytest_glossobench.results.publish.release import read_manifest, staged_release
from pytest_glossobench.results.publish.verification import verify_release
from pytest_glossobench.results.store.lookup import find_folder
from pytest_glossobench.results.store.runs import load_run, run_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", nargs="?", type=Path, metavar="RUN", help="the run's folder")
    parser.add_argument("--model", metavar="ID", help="the run by its id, in place of a folder")
    add_store_options(parser)
    parser.add_argument(
        "--to", type=Path, metavar="DIR", help="default: releases/<language>/v<major>/<id>"
    )
    parser.add_argument(
        "--format", choices=("jsonl", "csv"), default="jsonl", help="csv adds results.csv"
    )


def run(arguments: argparse.Namespace) -> int:
    if (arguments.run is None) == (arguments.model is None):
        raise InputError(Problem("release packages one run", "Give its folder, or --model"))
    source = arguments.run or find_folder(
        arguments.out, arguments.lang, arguments.bench_version, arguments.model
    )
    stored = load_run(source)
    card = stored.scorecard
    target = arguments.to or run_folder(
        Path("releases"), card.language, card.bench_version, card.model_id
    )
    try:
        with staged_release(stored, source, target, arguments.format == "csv") as staging:
            if mismatches := verify_release(staging).mismatches:
                raise _Unsound(mismatches[0])
    except _Unsound as why:
        print(printable(f"Not released: the run does not verify: {why}"), file=sys.stderr)
        return 1
    manifest = read_manifest(target)
    print_lines([f"Released {manifest.records} records to {target}"])
    for warning in manifest.warnings:
        print(printable(f"Warning: {warning}"), file=sys.stderr)
    return 0


class _Unsound(Exception):
    pass
