"""`glossobench freeze` and `verify-freeze`: pin a bench version, and check it against its pins."""

import argparse
from pathlib import Path

from pytest_glossobench.files.escape import path_part
from pytest_glossobench.files.printing import print_lines
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import load_language
from pytest_glossobench.results.publish.freeze import changed_by_release, drift, freeze, read_pins


def add_arguments(parser: argparse.ArgumentParser) -> None:
    config = parser.add_mutually_exclusive_group(required=True)
    config.add_argument(
        "language", nargs="?", metavar="CONFIG", help="a config, its folder, or a bundled language"
    )
    config.add_argument("--config", help="the same, as an option")
    parser.add_argument(
        "--pins",
        type=Path,
        metavar="FILE",
        help="default: <language>-<bench_version>.lock, beside the config",
    )


def _language_and_pins(arguments: argparse.Namespace) -> tuple[Language, Path]:
    given = arguments.language or arguments.config
    language = load_language(given)
    # A bundled language's name has no folder part, so its pins go in the working folder.
    folder = Path(given) if Path(given).is_dir() else Path(given).parent
    name = path_part(f"{language.id}-{language.config.bench_version}")
    return language, arguments.pins or folder / f"{name}.lock"


def run(arguments: argparse.Namespace) -> int:
    language, pins = _language_and_pins(arguments)
    if arguments.command == "verify-freeze":
        return _verify(language, pins)
    freeze(language, pins)
    print_lines([f"Pinned {language.id} {language.config.bench_version} in {pins}"])
    return 0


def _verify(language: Language, path: Path) -> int:
    name, pins = f"{language.id} {language.config.bench_version}", read_pins(path)
    if changed := drift(language, pins):
        remedy = "Undo the change, or raise bench_version and freeze again"
        print_lines([f"{name} differs from {path} in: {', '.join(changed)}. {remedy}."])
        return 1
    print_lines([f"{name} is as pinned in {path}"])
    if changed := changed_by_release(language, pins):
        print_lines([f"Since then, pytest-glossobench has changed {', '.join(changed)}."])
    return 0
