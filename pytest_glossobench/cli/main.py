"""Dispatch to a subcommand. Only the chosen one is imported, so that start-up stays quick."""

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module

from pytest_glossobench import __version__
from pytest_glossobench.errors import GlossobenchError

BAD_INPUT = 4

COMMANDS = {
    "run": "score a language (a thin front to pytest)",
    "init": "write a new language folder",
    "validate": "list every problem in a language folder",
    "serve": "interpret messages over HTTP",
    "report": "redraw stored runs, alone or side by side",
    "review": "grade readings in a CSV worksheet",
    "smatch": "exact Smatch between two AMR files",
    "sigtest": "paired test between two runs",
    "compare": "change between two bench versions",
    "leaderboard": "rank the runs of a language",
    "correlate": "rank agreement with another benchmark",
    "release": "package a run for publication",
    "verify": "check and rescore a release",
    "freeze": "pin a bench version",
    "verify-freeze": "check a language against its pins",
    "veyru": "analyse and export Veyru games, audit the judge",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        prog="glossobench", description="Benchmarks for invented languages."
    )
    parser.add_argument("--version", action="version", version=f"pytest-glossobench {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            command = import_module(f"{__package__}.{name.replace('-', '_')}")
            command.add_arguments(subparser)
    arguments = parser.parse_args(words)
    try:
        status: int = command.run(arguments)
    except GlossobenchError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    return status
