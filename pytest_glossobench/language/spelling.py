"""The one rule for when two spellings are one root.

Capitals, look-alike characters and invisible ones do not matter, unless the vocabulary has roots
that differ in nothing else. The spelling then goes to the root that is nearest to it.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache, partial

import regex

from pytest_glossobench.language.vocabulary import Entry

# A joiner between emoji, and a flag's tags, change the picture.
INVISIBLE = (
    r"(?:(?!\u200d\p{Extended_Pictographic}|[\U000e0020-\U000e007f])"
    r"[\p{Default_Ignorable_Code_Point}\u0640])"
)
_LOOK_ALIKES = {
    "'": "\u2018\u2019\u201b\u02bb\u02bc\u02b9\u2032\u00b4`\ua78b\ua78c\u05f3",
    '"': "\u201c\u201d\u2033\u05f4",
    "-": "\u2010\u2011\u2012\u2013\u2212\u05be",
    " ": "\u00a0\u2007\u2009\u202f\u3000",
    ":": "\u02d0\ua789",
    "\u00b7": "\u2027\u22c5\u30fb",
    "\u0327": "\u0326",  # a cedilla, and Romanian's comma below
    "\u064a": "\u06cc",  # Arabic and Persian yeh
    "\u0643": "\u06a9",  # and kaf
    "\u0259": "\u01dd\u04d9",
    "g": "\u0261",
    # Cyrillic and Greek letters that are drawn as Latin ones
    "o": "\u043e\u03bf",
    **dict(zip("aceijpsxy", "\u0430\u0441\u0435\u0456\u0458\u0440\u0455\u0445\u0443", strict=True)),
}
_PLAIN = {ord(other): plain for plain, others in _LOOK_ALIKES.items() for other in others}
_INVISIBLE = regex.compile(INVISIBLE)
_OTHER_WIDTH = regex.compile(r"[\uff01-\uff9f]+")
_GREEK_ACCENT = regex.compile(r"(?<=\p{Greek}\p{M}*)[\u0300\u0301\u0313\u0314\u0342]")


def root_key(form: str) -> str:
    """A form less its variation selectors, which never tell roots apart."""
    return form.replace("\ufe0f", "").replace("\ufe0e", "")


def _exact(text: str) -> str:
    return unicodedata.normalize("NFD", root_key(text))


def look(text: str) -> str:
    """Equal for texts that look the same."""
    text = _OTHER_WIDTH.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return _INVISIBLE.sub("", _exact(text)).translate(_PLAIN)


def _small(text: str) -> str:
    return _exact(text.casefold()).replace("i\u0307", "i")


def _small_in_turkish(text: str) -> str:
    return _small(unicodedata.normalize("NFC", text).replace("I", "ı"))


def _without_greek_accents(text: str) -> str:
    return _GREEK_ACCENT.sub("", _small(text))


def _look_in(case: Callable[[str], str], text: str) -> str:
    return look(case(text))


@lru_cache(maxsize=4096)
def _outline(text: str) -> str:
    """Equal for all spellings that could be one root."""
    return look(_without_greek_accents(text)).replace("ı", "i")


class Spellings:
    """Finds the entry that a spelling stands for."""

    def __init__(self, entries: Iterable[Entry], scoring_version: int) -> None:
        forms = [entry.form for entry in entries]
        self.outline: Callable[[str], str] = _outline
        self._cases = [_small, _small_in_turkish]
        self._is_plain = scoring_version == 1 or not all(map(_outline, forms))
        if self._is_plain:
            # The first rule. It also suits a language whose very roots are invisible.
            lower = all(form == form.lower() for form in forms)
            self.outline = lambda text: root_key(text.lower() if lower else text)
        elif any("ı" in form for form in forms):
            self._cases.reverse()
        self._alike: dict[str, dict[str, Entry]] = defaultdict(dict)
        self.prefixes: set[str] = set() if self._is_plain else {""}
        """Of the outlines. The empty one lets a root start after an invisible character."""

    def add(self, form: str, entry: Entry) -> None:
        """Of two entries with the very same spelling, the first stands."""
        if outline := self.outline(form):
            self._alike[outline].setdefault(root_key(form), entry)
            self.prefixes.update(outline[:end] for end in range(1, len(outline) + 1))

    def find(self, text: str, outline: str | None = None, exactly: bool = False) -> Entry | None:
        """None also where two roots are equally near."""
        if not (alike := self._alike.get(outline or self.outline(text))):
            return None
        if self._is_plain:
            return next(iter(alike.values()))
        if (entry := alike.get(root_key(text))) or exactly:
            return entry
        # Greek in capitals is written with no accents.
        cases = [*self._cases, *[_without_greek_accents] * text.isupper()]
        ways: list[Callable[[str], str]] = [_exact, look, *cases]
        ways += [partial(_look_in, case) for case in cases]
        for way in ways:
            if near := [entry for form, entry in alike.items() if way(form) == way(text)]:
                return near[0] if all(entry is near[0] for entry in near) else None
        return None
