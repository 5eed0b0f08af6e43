"""Tells an affix from a word with the same spelling, by its place in a written word."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from pytest_glossobench.language.spelling import root_key
from pytest_glossobench.language.vocabulary import Entry

HYPHENS = "-\u2010\u2011\u2013"

_Joins = tuple[bool, bool]
"""Whether a form is listed with a hyphen before it, and after it."""
_FREE, _PREFIX, _SUFFIX, _INFIX = (False, False), (False, True), (True, False), (True, True)


class Homographs:
    def __init__(self, roots: Iterable[Entry]) -> None:
        alike: dict[str, dict[_Joins, Entry]] = defaultdict(dict)
        for root in roots:
            alike[_bare(root)].setdefault(_joins(root.form), root)
        self._alike = {bare: found for bare, found in alike.items() if bare and len(found) > 1}
        self.exist = bool(self._alike)

    def in_word(self, parts: Sequence[tuple[str, Entry | None]]) -> list[Entry | None]:
        """The entry of each part, given as it is written and with an entry of that spelling."""
        options = [self._options(text, entry) for text, entry in parts]
        stems = [place for place, each in enumerate(options) if _FREE in each]
        stem = next((place for place in stems if len(options[place]) == 1), min(stems, default=-1))
        chosen = []
        for place, each in enumerate(options):
            joined = [_INFIX, _PREFIX] if place + 1 < len(parts) else []
            wanted = [_PREFIX] if place < stem else [_SUFFIX, *joined] if place > stem else []
            fitting = (each[joins] for joins in (*wanted, _FREE) if joins in each)
            chosen.append(next(fitting, parts[place][1]))
        return chosen

    def _options(self, text: str, entry: Entry | None) -> dict[_Joins, Entry | None]:
        """A name or a number is a stem, and a hyphen in the message settles the matter."""
        if not entry:
            return {_FREE: None}
        alike = self._alike.get(_bare(entry)) if _joins(text) == _FREE else None
        return {**(alike or {_joins(entry.form): entry})}


def _bare(entry: Entry) -> str:
    return root_key(entry.form).strip(HYPHENS)


def _joins(form: str) -> _Joins:
    return form[0] in HYPHENS, form[-1] in HYPHENS
