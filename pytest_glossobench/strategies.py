"""Hypothesis strategies, for property tests of your own encoder."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import load_language

try:
    from hypothesis import strategies
except ImportError as error:
    raise ImportError("Strategies need Hypothesis: pip install hypothesis") from error

__all__ = ["meanings"]


def meanings(language: Language | str | Path) -> strategies.SearchStrategy[dict[str, Any]]:
    """Slots that some row has together, each with any value that it has in the corpus.

    `language` may also be a config, its folder or a bundled language's name.
    """
    if not isinstance(language, Language):
        language = load_language(language)
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    shapes: dict[frozenset[str], tuple[str, ...]] = {}
    for row in sorted(language.rows, key=lambda row: row.id):
        filled = {name: value for name, value in row.meaning_slots.items() if value is not None}
        shapes.setdefault(frozenset(filled), tuple(filled))
        for name, value in filled.items():
            values[name][json.dumps(value, sort_keys=True)] = value
    if not values:
        remedy = "Give its rows `meaning_slots`, or name their columns under `columns`"
        raise InputError(Problem(f"{language.id} has no slots to make meanings from", remedy))
    # Hypothesis shrinks towards what comes first: the fewest slots, and the first values.
    choices = {
        name: strategies.sampled_from([found[key] for key in sorted(found)])
        for name, found in values.items()
    }
    return strategies.one_of(
        [
            strategies.fixed_dictionaries({name: choices[name] for name in shape})
            for shape in sorted(filter(None, shapes.values()), key=lambda it: (len(it), it))
        ]
    )
