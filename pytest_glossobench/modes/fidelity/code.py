"""Blocks of code are compared as they stand, indentation included. No model reads them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import zip_longest

from pytest_glossobench.modes.fidelity.claims import Claim
from pytest_glossobench.modes.fidelity.literals import Literals
from pytest_glossobench.modes.fidelity.matching import ON_TOPIC
from pytest_glossobench.modes.fidelity.sentences import Sentence


class Listing:
    """All the code of one text."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._blocks = {n: _lines(it) for n, it in enumerate(sentences) if it.kind == "code"}
        self._all = _joined([line for lines in self._blocks.values() for line in lines])
        self._by_line: dict[str, set[int]] = defaultdict(set)
        for place, lines in self._blocks.items():
            for line in lines:
                self._by_line[line.strip()].add(place)

    def check(self, claim: Claim, matches: Sequence[int], literals: Literals) -> None:
        """Blocks may be joined or split, and one of a single line may go into a sentence."""
        lines = _lines(claim.sentence)
        claim.missing = literals.lacks(claim.sentence)
        if _joined(lines) in self._all or not (
            lines[1:] or claim.missing or self._blocks.keys() & matches
        ):
            claim.verbatim = True
            return
        key = lines[:1] * 2 if lines[0].endswith(":") else []  # It says more than its values.
        votes = Counter(it for line in key + lines for it in self._by_line.get(line.strip(), ()))
        votes.update(it for it in matches[:1] if it in self._blocks and claim.shared >= ON_TOPIC)
        if votes:
            claim.home = max(votes, key=lambda it: (votes[it], self._blocks[it]))
            pair = lines, self._blocks[claim.home]
            claim.differs = _difference(*(pair if claim.side == "meaning" else pair[::-1]))


def _lines(block: Sentence) -> list[str]:
    return [line.rstrip() for line in block.text.split("\n") if line.strip()]


def _joined(lines: Sequence[str]) -> str:
    return "\n" + "\n".join(lines) + "\n"


def _difference(original: Sequence[str], short: Sequence[str]) -> str:
    old, new = next(it for it in zip_longest(original, short, fillvalue="") if it[0] != it[1])
    if old.strip() == new.strip():
        return f"the line {old.strip()!r} is indented otherwise"
    if old and old not in short:
        changed = f"is now {new.strip()!r}" if new and new not in original else "is gone"
        return f"the line {old.strip()!r} {changed}"
    if sorted(original) == sorted(short):
        return "its lines are in another order"
    return f"the line {new.strip()!r} is new" if new else f"the line {old.strip()!r} is gone"
