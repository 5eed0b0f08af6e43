"""Agreement between two sets of named values."""

import json
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

_NUMBER = re.compile(r"[+-]?(0|[1-9][0-9]*)(\.[0-9]+)?")

Slots = frozenset[tuple[str, str]]


def canonical_slots(slots: Mapping[str, object]) -> Slots:
    """Case, outer space and the spelling of a number do not count. A null slot is not filled."""
    return frozenset(
        [(_plain(name), text) for name, value in slots.items() if (text := _canonical(value))]
    )


def _canonical(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, dict):
        return json.dumps(sorted(canonical_slots(value)))
    if isinstance(value, list):
        return json.dumps([_canonical(item) for item in value])
    return _plain(str(value))


@lru_cache(maxsize=4096)
def _plain(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).lower().split())
    if "." in text and _NUMBER.fullmatch(text):
        return format(Decimal(text).normalize(), "f")
    return text


def slot_f1(given: Slots, gold: Slots) -> float:
    """A wrong value is both a false positive and a false negative."""
    total = len(given) + len(gold)
    return 2 * len(given & gold) / total if total else 1.0


def slot_differences(given: Slots, gold: Slots) -> list[str]:
    got, wanted = dict(sorted(given)), dict(sorted(gold))
    differences = [
        f"{name} is {got[name]!r}, not {value!r}" if name in got else f"{name} is missing"
        for name, value in wanted.items()
        if got.get(name) != value
    ]
    return differences + [f"{name} is invented" for name in got if name not in wanted]
