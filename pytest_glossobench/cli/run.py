"""`glossobench run`: spells its options as pytest's, and runs pytest."""

import argparse
import os
import sys
from pathlib import Path
from typing import Any

import pytest

from pytest_glossobench.core.registry import mode_named
from pytest_glossobench.errors import GlossobenchError, InputError, Problem
from pytest_glossobench.language.load import CORPUS_VARIABLE
from pytest_glossobench.language.locate import find_language
from pytest_glossobench.plugin import OPTIONS

_ALIASES = {"id": ("--model-id",)}

PASSES_ON = True
"""Options that this command does not know, such as -n, -k and --junitxml, go to pytest."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.allow_abbrev = False
    parser.epilog = "Any other option, such as -n, -k, -x or --junitxml, goes to pytest."
    for name, settings in OPTIONS.items():
        plain: dict[str, Any] = {key: it for key, it in settings.items() if key != "default"}
        parser.add_argument(f"--{name}", *_ALIASES.get(name, ()), **plain)
    parser.add_argument(
        "--axes", "--mode", action="append", metavar="A,B", help="run only these modes"
    )
    parser.add_argument("-m", metavar="EXPRESSION", help="run only the cases with these markers")
    parser.add_argument("--no-judge", action="store_true", help="has no effect: no judge is used")


def run(arguments: argparse.Namespace) -> int:
    if not arguments.config:
        source = arguments.langpack or os.environ.get(CORPUS_VARIABLE)
        if not source:
            raise InputError(
                Problem("no language is named", "Add --config, as in --config starter")
            )
        arguments.config = [source]
    words = []
    for name in OPTIONS:
        given = getattr(arguments, name.replace("-", "_"))
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                words.append(f"--glossobench-{name}" + ("" if value is True else f"={value}"))
    modes = [name for each in arguments.axes or () for name in each.split(",") if name.strip()]
    marks = [" or ".join(mode_named(name, also=["decode"]) for name in modes), arguments.m]
    if any(marks):
        words += ["-m", " and ".join(f"({each})" for each in marks if each)]
    if not arguments.trust and any(map(_is_working_in, arguments.config)):
        # pytest would run this folder's conftest.py, and the plugins that its ini file names.
        if Path("conftest.py").exists():
            print("A language folder's conftest.py runs only with --trust.", file=sys.stderr)
        words += ["--noconftest", "-c", os.devnull, f"--rootdir={Path.cwd()}"]
    return int(pytest.main([*words, *arguments.rest]))


def _is_working_in(config: str) -> bool:
    try:
        path = find_language(config)
    except GlossobenchError:
        return False  # pytest reports it.
    return Path.cwd().resolve().is_relative_to((path if path.is_dir() else path.parent).resolve())
