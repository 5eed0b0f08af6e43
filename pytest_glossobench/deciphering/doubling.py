"""Reduplication: where saying the start of a word twice means something, the copy is one symbol."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from pytest_glossobench.deciphering.parts import Row

COPY = "\U0010fffd"
_DOUBLED = re.compile(r"(?<!\w)(\w{2,})([- ]?)(?=\1)")
_COPY = re.compile(rf"{COPY}([- ]?)(?=(\w*))")
_MOST_ROWS = 500


class Doubling:
    def __init__(self, copies: Counter[str]) -> None:
        self._copies = sorted(copies, key=lambda it: (-len(it), it))
        sizes = Counter(map(len, copies))
        self._size = max(sizes) if len(sizes) == 1 else None

    @classmethod
    def of(cls, rows: Sequence[Row]) -> "Doubling | None":
        """None unless copies, of several words, keep to the rows that have some one value."""
        rows = rows[:: 1 + len(rows) // _MOST_ROWS]
        found = [(row.atoms, _DOUBLED.search(row.message)) for row in rows]
        doubled, met = sum(bool(it) for _, it in found), Counter(a for it, _ in found for a in it)
        copies: dict[object, Counter[str]] = defaultdict(Counter)
        for atoms, match in found:
            for atom in atoms:
                copies[atom].update(match.groups()[:1] if match else ())
        for atom, count in met.items():
            each = copies[atom]
            without = (doubled - each.total() + 1) / (len(rows) - count + 1)
            if len(each) > 2 and each.total() > 0.9 * count and without < 0.3 and count > 4:
                return cls(each)
        return None

    def fold(self, text: str) -> str:
        return _DOUBLED.sub(rf"{COPY}\2", text)

    def unfold(self, text: str) -> str:
        def copy(found: re.Match[str]) -> str:
            known = (it for it in self._copies if found[2].startswith(it))
            return (next(known, found[2][: self._size]) or "(copy)") + found[1]

        return _COPY.sub(copy, text)
