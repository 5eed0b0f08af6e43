"""`glossobench decipher`: work out what a code says, from its messages and their meanings."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_glossobench.cli.deciphered_folder import PAGE, folder_files
from pytest_glossobench.core.blocks import Headline
from pytest_glossobench.deciphering.code import Example
from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.printing import print_json
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.config import StudyConfig
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import LanguageFolder, load_file, load_folder
from pytest_glossobench.language.locate import DATA
from pytest_glossobench.language.study import group_key, languages_of, pooling_note
from pytest_glossobench.modes.decipher import deciphered
from pytest_glossobench.report.render.terminal import print_blocks
from pytest_glossobench.report.sections.code import code_opening, code_sections
from pytest_glossobench.results.store.written import write_files
from pytest_glossobench.transcripts.corpus import corpus_of

_MOST_NAMED = 8
_NAME_THEM = (
    "A row needs `ailang` and `meaning`. If yours have other names, add "
    "`--columns ailang=NAME,meaning=NAME`, or `--slots NAME,NAME` for meanings that are slots"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "config", metavar="CONFIG_OR_CORPUS", help="a language, a corpus file, or a transcript"
    )
    parser.add_argument("--to", type=Path, metavar="DIR", help=f"write a language and {PAGE} there")
    parser.add_argument("--force", action="store_true", help="replace files of those names")
    pairs: dict[str, Any] = {"type": _pairs, "action": "extend", "default": []}
    parser.add_argument(
        "--where",
        metavar="COLUMN=VALUE,...",
        help="only these rows: one language of a study",
        **pairs,
    )
    parser.add_argument(
        "--columns",
        metavar="FIELD=COLUMN,...",
        help="your own names for ailang and meaning",
        **pairs,
    )
    parser.add_argument("--slots", metavar="COLUMN,...", help="the columns that are slots")
    parser.add_argument("--eos", metavar="SYMBOL", help="cut each list of symbols at this one")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("-v", "--verbose", action="store_true", help="print all that the page has")


def run(arguments: argparse.Namespace) -> int:
    source = Source(Path(arguments.config))
    language, notes = _chosen(arguments, source)
    examples = [_example(language, it) for it in language.rows if it.ailang is not None]
    if not any(it.text for it in examples):
        cause = (
            "no message has a meaning"
            if examples or language.conversations
            else "there are no messages"
        )
        raise InputError(Problem(cause, _NAME_THEM, source))
    code = deciphered(examples, language.config.seed, source)
    if arguments.to:
        write_files(arguments.to, folder_files(language, code), arguments.force)
    if arguments.json:
        print_json(code.to_dict())
    else:
        step = "Add `-v` for all of it, or `--to DIR` for a page and a language folder."
        if folder := arguments.to:
            step = f"Open {folder / PAGE}. To score it: `glossobench run --config {folder}`."
        sections = code_sections(code) if arguments.verbose else []
        print_blocks([code_opening(code, [Headline(step)]), *sections], verbose=True)
    for note in notes:
        print(printable(f"note: {note}"), file=sys.stderr)
    return 0


def _chosen(arguments: argparse.Namespace, source: Source) -> tuple[Language, list[str]]:
    """With only the rows to be read, and notes for the user."""
    folder = _load(arguments)
    language, notes = folder.language, [it for it in folder.notes if "eos" in it]
    rows: Sequence[Row] = language.rows
    if language.conversations and not rows:
        rows, note = corpus_of(language.conversations)
        notes.append(note)
    language = language.replace(rows=tuple(_where(rows, dict(arguments.where), source)))
    _check_is_one(language, source)
    if pooling_note(language):
        notes.append(
            "This corpus looks like several languages. To read one, add --where COLUMN=VALUE."
        )
    if unwritten := sum(row.ailang is None for row in language.rows):
        notes.append(f"Rows with no message were left out: {unwritten:,}.")
    return language, notes


def _load(arguments: argparse.Namespace) -> LanguageFolder:
    columns: dict[str, Any] = dict(arguments.columns)
    if arguments.slots:
        columns["meaning_slots"] = [it.strip() for it in arguments.slots.split(",")]
    overrides = {key: it for key, it in (("columns", columns), ("eos", arguments.eos)) if it}
    path = Path(arguments.config)
    if path.suffix.lower() not in (*DATA, ".eval") or not os.path.isfile(path):  # noqa: PTH113
        return load_folder(arguments.config, overrides=overrides)
    try:
        as_corpus = load_file(path, "corpus", overrides)
        if any(row.ailang is not None for row in as_corpus.language.rows):
            return as_corpus
        refusal = None
    except InputError as error:
        refusal = error
    try:
        return load_file(path, "transcripts", overrides)
    except InputError:
        if refusal:
            asks = "`columns" in str(refusal)
            more = [Problem("with no config, the options name the columns", _NAME_THEM)] * asks
            raise InputError(*refusal.problems, *more) from None
        return as_corpus


def _where(rows: Sequence[Row], wanted: dict[str, str], source: Source) -> Sequence[Row]:
    for column, value in wanted.items():
        by = StudyConfig(by=(column,))
        labels = [group_key(vars(row), by)[0] for row in rows]
        if value not in labels:
            known = [it for it in dict.fromkeys(labels) if it]
            more = ", ..." * (len(known) > _MOST_NAMED)
            remedy = f"It has {', '.join(known[:_MOST_NAMED])}{more}" if known else "Check its name"
            raise InputError(
                Problem(f"no row has {value!r} in the column {column!r}", remedy, source)
            )
        rows = [row for row, label in zip(rows, labels, strict=True) if label == value]
    return rows


def _check_is_one(language: Language, source: Source) -> None:
    if (study := language.config.study) and len(keys := list(languages_of(language))) > 1:
        example = ",".join(f"{column}={it}" for column, it in zip(study.by, keys[-1], strict=True))
        cause = f"these rows are {len(keys):,} languages of a study"
        raise InputError(Problem(cause, f"Choose one, as with --where {example}", source))


def _example(language: Language, row: Row) -> Example:
    message = language.normalize(row.ailang or "") if row.symbols is None else row.symbols
    place = (
        f"{row.source.path.name}:{row.source.line}" if row.source and row.source.line else row.id
    )
    return Example(message, row.meaning_slots, row.meaning, place)


def _pairs(text: str) -> list[tuple[str, str]]:
    pairs = [it.partition("=") for it in text.split(",")]
    if not all(all(it) for it in pairs):
        raise argparse.ArgumentTypeError("write them as name=value,name=value")
    return [(name.strip(), value.strip()) for name, _, value in pairs]
