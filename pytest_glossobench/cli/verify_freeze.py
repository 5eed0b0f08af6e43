"""`glossobench verify-freeze`: is a bench version still as it was pinned?"""

import argparse

from pytest_glossobench.cli.freeze import add_arguments, language_and_pins
from pytest_glossobench.cli.printing import print_lines
from pytest_glossobench.results.freeze import drift

__all__ = ["add_arguments", "run"]


def run(arguments: argparse.Namespace) -> int:
    language, pins = language_and_pins(arguments)
    name = f"{language.id} {language.config.bench_version}"
    if changed := drift(language, pins):
        remedy = "Undo the change, or raise bench_version and freeze again"
        print_lines([f"{name} differs from {pins} in: {', '.join(changed)}. {remedy}."])
        return 1
    print_lines([f"{name} is as pinned in {pins}"])
    return 0
