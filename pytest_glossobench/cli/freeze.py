"""`glossobench freeze`: pin a bench version's data, primer, prompts and scoring."""

import argparse
from pathlib import Path

from pytest_glossobench.cli.printing import print_lines
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import load_language
from pytest_glossobench.results.freeze import freeze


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


def language_and_pins(arguments: argparse.Namespace) -> tuple[Language, Path]:
    given = arguments.language or arguments.config
    language = load_language(given)
    # A bundled language's name has no folder part, so its pins go in the working folder.
    folder = Path(given) if Path(given).is_dir() else Path(given).parent
    name = path_part(f"{language.id}-{language.config.bench_version}")
    return language, arguments.pins or folder / f"{name}.lock"


def run(arguments: argparse.Namespace) -> int:
    language, pins = language_and_pins(arguments)
    freeze(language, pins)
    print_lines([f"Pinned {language.id} {language.config.bench_version} in {pins}"])
    return 0
