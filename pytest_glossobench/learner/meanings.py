"""What the learner sees of a meaning: cues, each a slot's value or a word of its text."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import regex

from pytest_glossobench.metrics.slots import canonical_slots

Periods = Mapping[str, float]
"""Of the slots that wrap round, by name."""

MOST_CUES = 12
"""Of one meaning. Slots come first, then the words that most examples have."""
_WORD = regex.compile(r"[\p{Han}\p{Extended_Pictographic}?]|[\w--\p{Han}]+", regex.V1)


class Cue(NamedTuple):
    slot: str | None
    """None for a word."""
    value: str

    @property
    def is_slot(self) -> bool:
        return self.slot is not None

    @property
    def role(self) -> "Cue":
        """What has one place in a message: a slot, whatever its value, or a word."""
        return Cue(self.slot, "") if self.is_slot else self


@dataclass(frozen=True, slots=True)
class Meaning:
    slots: tuple[Cue, ...]
    words: tuple[Cue, ...]
    """Those that are not a slot's value over again."""
    text: str

    @classmethod
    def of(cls, text: str = "", slots: Mapping[str, object] | None = None) -> "Meaning":
        filled = sorted(Cue(*pair) for pair in canonical_slots(slots or {}))
        known = set(_WORD.findall(" ".join(cue.value for cue in filled)))
        words = dict.fromkeys(_WORD.findall(text.lower()))
        others = tuple(Cue(None, word) for word in words if word not in known)
        return cls(tuple(filled), others, " ".join(text.split()))

    @classmethod
    def of_message(cls, message: str) -> "Meaning":
        """To learn to read: the cues are a message's words or, if it is one, its placed symbols."""
        words = message.split()
        parts = words if words[1:] else [f"{at}:{symbol}" for at, symbol in enumerate(message)]
        return cls((), tuple(Cue(None, part) for part in dict.fromkeys(parts)), message)


def number(cue: Cue) -> float | None:
    """A slot's value, if it is a number."""
    try:
        value = float(cue.value)
    except ValueError:
        return None
    return value if cue.is_slot and abs(value) < 1e100 else None


def period_of(slot: str | None, periods: Periods | None) -> float | None:
    """`periods` names the slots as the user wrote them."""
    named = (period for name, period in (periods or {}).items() if name.strip().lower() == slot)
    return next(named, None)


def telling_cues(meanings: Sequence[Meaning]) -> list[list[Cue]]:
    """Each meaning's slots, and those of its words that tell what no other cue does."""
    rows: dict[Cue, list[int]] = defaultdict(list)
    for row, meaning in enumerate(meanings):
        for cue in (*meaning.slots, *meaning.words):
            rows[cue].append(row)
    slotted = all(meaning.slots for meaning in meanings)
    taken = {tuple(having) for cue, having in rows.items() if cue.is_slot}
    if slotted:
        taken.add(tuple(range(len(meanings))))
    kept: Counter[Cue] = Counter()
    for cue, having in rows.items():
        # Beside slots, a word is mere wording until it recurs. Without them it is all there is.
        if not cue.is_slot and not (slotted and (len(having) < 2 or tuple(having) in taken)):
            taken.add(tuple(having))
            kept[cue] = len(having)
    return [
        [*each.slots, *sorted(filter(kept.__contains__, each.words), key=lambda c: -kept[c])][
            :MOST_CUES
        ]
        for each in meanings
    ]
