"""`glossobench validate`: every problem in a language folder at once, with no model."""

import argparse
from collections.abc import Iterator

from pytest_glossobench.errors import InputError, Problem, raise_if_any
from pytest_glossobench.files.escape import printable
from pytest_glossobench.language.cases import lacks_meanings
from pytest_glossobench.language.findings import condensed
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import inspect_folder
from pytest_glossobench.language.study import pooling_note
from pytest_glossobench.modes.corpus.design import Design

_MOST_SHOWN = 5


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "configs",
        nargs="+",
        metavar="CONFIG",
        help="a config file, its folder, or a bundled language's name",
    )


def run(arguments: argparse.Namespace) -> int:
    raise_if_any([problem for config in arguments.configs for problem in _validate(config)])
    return 0


def _validate(config: str) -> list[Problem]:
    try:
        folder, findings = inspect_folder(config, thorough=True)
    except InputError as error:
        return list(error.problems)
    for note in filter(None, [*folder.notes, pooling_note(folder.language)]):
        print(printable(f"note: {note}"))
    if not findings.errors:
        for note in _design_notes(folder.language):
            print(printable(f"note: {note}"))
    problems = condensed([*findings.errors, *findings.flaws])
    if not problems:
        print(printable(f"{folder.language.id} is valid: {_contents(folder.language)}"))
    return problems


def _design_notes(language: Language) -> Iterator[str]:
    design = Design(language, lambda it: str(it.source or ""))
    for kind, faults in (design.of_grammar() | design.of_vocabulary()).items():
        if faults:
            shown = "".join(f"\n  {fault}" for fault in faults[:_MOST_SHOWN])
            more = f"\n  and {len(faults) - _MOST_SHOWN:,} more" * (len(faults) > _MOST_SHOWN)
            yield f"{kind}:{shown}{more}"


def _contents(language: Language) -> str:
    parts = {
        "corpus row": language.rows,
        "decode case": language.decode_cases,
        "round trip": language.round_trips,
        "graph case": language.graph_cases,
        "conversation": language.conversations,
        "root": language.vocabulary.roots,
        "compound": language.vocabulary.compounds,
        "paraphrase": language.vocabulary.paraphrases,
    }
    counts = [f"{len(x):,} {name}{'s' * (len(x) > 1)}" for name, x in parts.items() if x]
    if lacks_meanings(language.rows):
        counts[0] += " with no meanings"
    return ", ".join(counts + language.config.own_cases())
