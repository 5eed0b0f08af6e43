"""A language's roots, the expressions built from them, and their English glosses."""

import re
from dataclasses import dataclass

from pydantic import Field

from pytest_glossobench.errors import Source
from pytest_glossobench.frozen import Frozen

_GLOSS = re.compile(r"(?:\([^()]*\)|[^,;])+")


class Entry(Frozen):
    form: str
    meaning: str
    shortcode: str | None = None
    """With its colons, as in `:magnet:`."""
    group: str | None = None
    """The heading that it stands under, or its part of speech."""
    source: Source | None = Field(default=None, exclude=True)

    @property
    def glosses(self) -> tuple[str, ...]:
        """The meaning, split at commas and semicolons that are not in brackets."""
        return _split(self.meaning)


class Vocabulary(Frozen):
    roots: tuple[Entry, ...] = ()
    compounds: tuple[Entry, ...] = ()
    paraphrases: tuple[Entry, ...] = ()
    """Ways round a missing word. They count for coverage and stay out of the primer."""


_SLASH = re.compile(r"/(?![^()]*\))")
_ASIDE = re.compile(r"\(([^)]*)\)")
_OPENER = re.compile(r"(to|an?|the) (?=\w)", re.IGNORECASE)
_FOR_EXAMPLE = (
    r"\b(?:e\.\s?g\b\.?|i\.\s?e\b\.?|(?:eg|ie|esp|incl|lit|fig)\.|(?:eg|ie)(?= \w)"
    r"|(?:such as|for example|for instance|especially|including|by extension)(?=[,:]? +\w))[,:]?"
)
_EXAMPLES = re.compile(rf"\(\s*{_FOR_EXAMPLE}([^()]*)\)|{_FOR_EXAMPLE}([^;()]*)", re.IGNORECASE)
_NOT_A_GLOSS = re.compile(
    r"(?<=[\w,] )(?:etc\b\.?|and so on)|(?:^|(?<=[\s;,]))\(?\d[.)] (?=\D)|(?<=[,;] )also:? (?=\w)"
)
_PARTS_OF_SPEECH = {"v": "verb", "n": "noun", "adj": "adjective", "adv": "adverb"}


@dataclass(frozen=True, slots=True)
class Gloss:
    text: str
    qualifiers: frozenset[str]
    """The words that tell its sense: those in brackets, and its part of speech."""


def glosses_of(entry: Entry, scoring_version: int = 2) -> tuple[Gloss, ...]:
    """`to fly, back (direction)` has the glosses `fly`, a verb, and `back`."""
    meaning = entry.meaning if scoring_version == 1 else _as_list(entry.meaning)
    parts = (part for gloss in _split(meaning) for part in _SLASH.split(gloss))
    found = (_gloss(part, entry.group or "") for part in parts)
    return tuple(gloss for gloss in found if gloss.text)


def _split(meaning: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, _GLOSS.findall(meaning)))) or (meaning,)


def _as_list(meaning: str) -> str:
    """Less a dictionary's own words: `1. liquid, e.g. water or oil` is `liquid, water, oil`."""

    def examples(found: re.Match[str]) -> str:
        if re.search(r"\([^()]*$", meaning[: found.start()]):  # within a longer aside
            return found[0]
        return "," + re.sub(r" (?:or|and) (?!so on)", ",", found[1] or found[2] or "")

    listed = _NOT_A_GLOSS.sub(",", _EXAMPLES.sub(examples, meaning))
    return listed if listed.strip(", ") else meaning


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
