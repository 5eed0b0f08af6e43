"""`glossobench init`: a language folder that works as it stands, to overwrite with your own."""

import argparse
import json
import os
import re
import shlex
from pathlib import Path
from typing import Any

from pytest_glossobench.files.atomic import write_text
from pytest_glossobench.files.documents import read_json_records, read_yaml
from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.text import refusal
from pytest_glossobench.language.locate import bundled_languages

_TEMPLATE = Path(__file__).with_name("template") / "config.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="the folder to write; its last part names the language")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--pairs",
        nargs=2,
        metavar=("ORIGINAL", "SHORT"),
        help="check compressed files, as '*.original.md' '*.md'; NAME may be a .yaml file",
    )
    kind.add_argument(
        "--from",
        dest="original",
        choices=list(bundled_languages()),
        help="copy this bundled language, with its cases",
    )


def run(arguments: argparse.Namespace) -> int:
    folder = Path(arguments.name)
    if arguments.pairs:
        is_file = folder.suffix in (".yaml", ".yml")
        return _guard(folder if is_file else folder / "config.yaml", *arguments.pairs)
    language = folder.resolve().name
    original = bundled_languages()[arguments.original or "starter"]
    files = (path for path in original.iterdir() if path.is_file() and path.suffix != ".yaml")
    texts = {path.name: path.read_text("utf-8") for path in files}
    if arguments.original:
        texts |= _config_and_cases(original, language)
    else:
        texts["config.yaml"] = _TEMPLATE.read_text("utf-8").format(language=_json(language))
    for name in texts:
        if (folder / name).exists():
            raise refusal(folder / name, None, "this file exists", "Name a new folder")
    for name, text in texts.items():
        write_text(folder / name, text)
    place = shlex.quote(str(folder / "config.yaml"))
    print(printable(f"Wrote {folder}. Put your own language in its files, then:"))
    print(printable(f"  glossobench validate {place}\n  glossobench run --config {place}"))
    return 0


def _guard(config: Path, original: str, short: str) -> int:
    """The patterns are given from the current folder, and written from the config's."""
    if config.exists():
        raise refusal(config, None, "this file exists", "Name a new one, such as glossobench.yaml")
    baseline = config.with_suffix(".baseline.json")
    original, short = (
        Path(os.path.relpath(it, config.parent)).as_posix() for it in (original, short)
    )
    values = {"original": original, "short": short, "baseline": baseline.name}
    template = _TEMPLATE.with_name("pairs.yaml").read_text("utf-8")
    write_text(config, template.format(**{key: _json(it) for key, it in values.items()}))
    check = f"pytest --glossobench-config={shlex.quote(str(config))}"
    save = f"--glossobench-save-baseline={shlex.quote(str(baseline))}"
    print(printable(f"Wrote {config}. Read the marks that stand today, and accept them:"))
    print(printable(f"  {check} {save}\nFrom then on, this fails on any new mark:\n  {check}"))
    return 0


def _config_and_cases(original: Path, language: str) -> dict[str, str]:
    """Bundled languages keep their cases in folders that they share. A copy gets its own."""
    config = read_yaml(original / "config.yaml")
    texts: dict[str, str] = {}
    for folder in config.get("cases", ()):
        for path in sorted((original / folder).glob("*.jsonl")):
            cases = (case for _, case in read_json_records(path))
            lines = (_json(_renamed(case, config["language"], language)) for case in cases)
            name = f"cases/{path.name}"
            texts[name] = texts.get(name, "") + "".join(f"{line}\n" for line in lines)
    text = (original / "config.yaml").read_text("utf-8")
    text = re.sub(r"(?m)^(language|name|cases|preset):.*\n", "", text)
    opening = f"language: {_json(language)}\npreset: local\n" + "cases: cases\n" * bool(texts)
    return texts | {"config.yaml": opening + text}


def _renamed(case: dict[str, Any], old: str, new: str) -> dict[str, Any]:
    """A graph case names its expressions by language."""
    by_language = (key for key in ("expressions", "graphs") if key in case)
    return case | {key: {new: case[key][old]} if old in case[key] else {} for key in by_language}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
