"""The length of a text in each unit."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import regex

from pytest_glossobench.errors import InputError, Problem

_GRAPHEME = regex.compile(r"\X")

UNITS: dict[str, Callable[[str], int]] = {
    "characters": len,
    "graphemes": lambda text: len(_GRAPHEME.findall(text)),
    "bytes": lambda text: len(text.encode()),
    "words": lambda text: len(text.split()),
}


@cache
def measure(unit: str, padded: bool = False) -> Callable[[str], int]:
    """The length function of one of `UNITS`, or of `tokens:<tokenizer>`.

    `padded` counts the padding that a tokenizer was saved with, as scoring did before version 3.
    """
    return UNITS.get(unit) or _token_counter(unit.removeprefix("tokens:"), padded)


def _token_counter(name: str, padded: bool) -> Callable[[str], int]:
    try:
        from tokenizers import Tokenizer
    except ImportError:
        raise InputError(
            Problem("counting tokens needs a tokenizer library", "Run `pip install tokenizers`")
        ) from None
    file = Path(name, "tokenizer.json")
    try:
        tokenizer = (
            Tokenizer.from_file(str(file)) if file.is_file() else Tokenizer.from_pretrained(name)
        )
    except Exception as error:  # the library raises bare exceptions
        raise InputError(
            Problem(
                f"length_unit: the tokenizer {name!r} did not load ({error})",
                "Name a hub model or a folder that has a tokenizer.json",
            )
        ) from None
    tokenizer.no_truncation()
    if not padded:
        tokenizer.no_padding()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))
