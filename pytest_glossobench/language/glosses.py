"""Splits a vocabulary entry's meaning into its English glosses."""

import re
from dataclasses import dataclass

from pytest_glossobench.language.vocabulary import Entry

_SLASH = re.compile(r"/(?![^()]*\))")
_ASIDE = re.compile(r"\(([^)]*)\)")
_OPENER = re.compile(r"(to|an?|the) (?=\w)", re.IGNORECASE)
_PARTS_OF_SPEECH = {"v": "verb", "n": "noun", "adj": "adjective", "adv": "adverb"}


@dataclass(frozen=True, slots=True)
class Gloss:
    text: str
    qualifiers: frozenset[str]
    """The words that tell its sense: those in brackets, and its part of speech."""


def glosses_of(entry: Entry) -> tuple[Gloss, ...]:
    """`to fly, back (direction)` has the glosses `fly`, a verb, and `back`."""
    parts = (part for gloss in entry.glosses for part in _SLASH.split(gloss))
    found = (_gloss(part, entry.group or "") for part in parts)
    return tuple(gloss for gloss in found if gloss.text)


def _gloss(part: str, group: str) -> Gloss:
    text = " ".join(_ASIDE.sub(" ", part).split()).strip("*`.!?")
    qualifiers = re.findall(r"\w+", " ".join(_ASIDE.findall(part)).lower())
    group = group.lower().rstrip("s.")
    if group in _PARTS_OF_SPEECH or group in _PARTS_OF_SPEECH.values():
        qualifiers.append(group)
    if opener := _OPENER.match(text):
        text = text[opener.end() :]
        qualifiers.append("verb" if opener[1].lower() == "to" else "noun")
    return Gloss(text, frozenset(_PARTS_OF_SPEECH.get(word, word) for word in qualifiers))
