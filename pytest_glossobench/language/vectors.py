"""Messages and meanings saved as lists, as agents in a signalling game leave them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

_NUMBER = r"-?\d{1,30}(?:\.\d*)?(?:e[+-]?\d\d?)?"
_ITEM = rf"""{_NUMBER}|'[^'\\\n]*'|"[^"\\\n]*"|nan|None|null"""
_LIST = re.compile(
    rf"(?:(?:tensor|array)\()?\[\s*((?:(?:{_ITEM})(?:\s*,\s*|\s+|(?=\])))*)\](?:(?:,[^()]*)?\))?"
)
_ENOUGH_TO_TELL = 8
_PLAIN = {str, int}

Attributes = list[Any] | tuple[Any, ...] | Mapping[str, Any]


def printed_list(cell: str) -> list[Any] | None:
    """The list in a table's cell, as Python, JSON, NumPy or torch prints one."""
    if not (found := _LIST.fullmatch(cell.strip())):
        return None
    return [_item(text) for text in re.findall(_ITEM, found[1])]


def _item(text: str) -> Any:
    if text in ("nan", "None", "null"):
        return None
    if text[0] in "'\"":
        return text[1:-1]
    return int(text) if text.lstrip("-").isdecimal() else float(text)


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _are_plain(values: Iterable[Any]) -> bool:
    """The usual case, which needs no work on each value."""
    return _PLAIN.issuperset(map(type, values))


@cache
def _attribute_names(count: int) -> list[str]:
    return [f"attribute_{number}" for number in range(1, count + 1)]


def symbols_of(message: Sequence[Any], eos: int | str | None = None) -> tuple[str, ...]:
    """The symbols before the first `eos`, less any nulls that pad them. Raises `ValueError`."""
    if not _are_plain(message):
        message = [_whole(symbol) for symbol in message]
        while message and message[-1] is None:
            message.pop()
        if not _are_plain(message):
            raise ValueError("a list of something other than symbols or integers")
    said = tuple(map(str, message))
    return said[: said.index(str(eos))] if eos is not None and str(eos) in said else said


def holds_eos(message: Sequence[Any], eos: int | str | None) -> bool:
    return eos is not None and str(eos) in symbols_of(message)


def attribute_slots(values: Attributes) -> dict[str, Any]:
    """A meaning's attribute values as slots. Raises `ValueError`."""
    if isinstance(values, list | tuple):
        values = dict(zip(_attribute_names(len(values)), values, strict=True))
    if _are_plain(values.values()):
        return dict(values)
    if any(isinstance(value, list | dict) for value in values.values()):
        raise ValueError("nested, where each attribute should have one value")
    return {name: _whole(value) for name, value in values.items() if value is not None}


def attribute_text(values: Attributes) -> str:
    """What stands for the English of a meaning that is only attribute values."""
    if isinstance(values, list | tuple):
        if _are_plain(values):
            return " ".join(map(str, values))
        return " ".join("-" if value is None else str(_whole(value)) for value in values)
    slots = attribute_slots(values)
    return ", ".join(f"{name} {slots[name]}" for name in sorted(slots))


def padding_notes(
    messages: Sequence[Sequence[str] | None], eos: int | str | None, any_cut: bool
) -> Iterator[str]:
    """An end-of-message symbol that is scored as text blurs every measure.

    Each message is its symbols, or None if it is text. `any_cut` says that one held the `eos`.
    """
    lists = [symbols for symbols in messages if symbols is not None]
    if eos is not None and messages and not lists:
        yield "`eos` has no effect, as no message is a list; write them as in [3, 1, 0]"
    elif eos is not None:
        if lists and not any_cut:
            yield f"`eos` has no effect, as no message holds the symbol {str(eos)!r}"
    elif len(lists) >= _ENOUGH_TO_TELL and all(lists):
        [(last, count)] = Counter(symbols[-1] for symbols in lists).most_common(1)
        padded = sum(symbols[-2:] == (last, last) for symbols in lists)
        one_length = len(set(map(len, lists))) == 1
        if count == len(lists) or (one_length and 2 * count > len(lists) and 2 * padded >= count):
            yield (
                f"{count:,} of {len(lists):,} messages end in {last}, which is scored as text; "
                f"if it ends or pads them, set `eos: {last}`"
            )
