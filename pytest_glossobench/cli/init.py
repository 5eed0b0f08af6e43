"""`glossobench init`: a commented language folder, with the starter language to overwrite."""

import argparse
import json
import shlex
from pathlib import Path

from pytest_glossobench.files.atomic import write_text
from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.text import refusal
from pytest_glossobench.language.locate import bundled_languages

_COPIED = ("corpus.jsonl", "vocabulary.md", "spec.md")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="the folder to write; its last part names the language")


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.name)
    starter = bundled_languages()["starter"]
    config = Path(__file__).with_name("template").joinpath("config.yaml").read_text("utf-8")
    texts = {name: (starter / name).read_text("utf-8") for name in _COPIED}
    language = json.dumps(folder.resolve().name, ensure_ascii=False)
    texts["config.yaml"] = config.format(language=language)
    for name in texts:
        if (folder / name).exists():
            raise refusal(folder / name, None, "this file exists", "Name a new folder")
    for name, text in texts.items():
        write_text(folder / name, text)
    place = shlex.quote(str(folder / "config.yaml"))
    print(printable(f"Wrote {folder}. Put your own language in its files, then:"))
    print(printable(f"  glossobench validate {place}\n  glossobench run --config {place}"))
    return 0
