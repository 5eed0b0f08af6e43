"""Makes corpus rows of records, whatever their fields are called."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.files.documents import parse_json
from pytest_glossobench.files.tables import column_name
from pytest_glossobench.language.config import MESSAGE_FIELDS, Columns
from pytest_glossobench.language.explain import nearest, suggestion
from pytest_glossobench.language.fields import as_text
from pytest_glossobench.language.findings import Findings
from pytest_glossobench.language.vectors import (
    attribute_slots,
    attribute_text,
    holds_eos,
    symbols_of,
)

_LABELS = ("id", "task", "register", "split", "license", "category")
_MAPPINGS = ("meaning_slots", "success_keys")
_FIELDS = ("meaning", "ailang", "ref_nl", *_LABELS, *_MAPPINGS)
_LIKE_MEANING = ("meaning", "english", "gloss", "translation", "sender_input")
_NOT_WORD = re.compile(r"[^a-z0-9]+")


@dataclass(frozen=True)
class _Layout:
    """Where the fields are, in records that have one set of keys."""

    fields: dict[str, str]
    built: dict[str, dict[str, str]]
    others: list[str]
    may_lack_meaning: bool
    """There is a message or there are slots, and no key seems to be the meaning misnamed."""


class RowReader:
    """Turns the records of one file into the fields of `Row`."""

    def __init__(self, columns: Columns, findings: Findings, eos: int | str | None = None) -> None:
        written = columns.model_dump(by_alias=True, exclude_defaults=True, exclude=MESSAGE_FIELDS)
        self._built: dict[str, dict[str, str]] = {
            name: written.pop(name) for name in _MAPPINGS if name in written
        }
        self._renamed: dict[str, str] = written
        self._findings = findings
        self._eos = eos
        self._layouts: dict[tuple[str, ...], _Layout] = {}
        self._states_meanings = False
        self._without_meaning: list[Source] = []
        self._keys_from_slots: dict[str, str] = {}
        self.any_cut = False
        """Some message held the `eos`."""

    @property
    def meaning_column(self) -> str:
        return column_name(self._renamed.get("meaning", "meaning"))

    @property
    def columns_without_meaning(self) -> list[str]:
        """What a table must have if no column holds the meaning."""
        slots = self._built.get("meaning_slots", {}).values()
        return [*map(column_name, slots or [self._renamed.get("ailang", "ailang")])]

    def is_standard(self, records: Iterable[Iterable[str]]) -> bool:
        """Whether a file has the fields' own names, and none that the config gives them."""
        named = {column_name(it) for name, it in self._renamed.items() if column_name(it) != name}
        named |= {column_name(it) for columns in self._built.values() for it in columns.values()}
        if not named:
            return False
        keys = {column_name(key) for layout in set(map(tuple, records)) for key in layout}
        has_message = "ailang" in keys or "ailang" not in self._renamed
        return has_message and bool(keys & {"meaning", "meaning_slots"}) and not keys & named

    def for_standard_names(self) -> "RowReader":
        """Where the config makes success keys of the columns of slots, these rows' slots serve."""
        reader = RowReader(Columns(), self._findings, self._eos)
        slots = {column: slot for slot, column in self._built.get("meaning_slots", {}).items()}
        keys = self._built.get("success_keys", {})
        reader._keys_from_slots = {key: slots[it] for key, it in keys.items() if it in slots}
        return reader

    def fields(self, record: dict[str, Any], source: Source) -> dict[str, Any]:
        keys = tuple(record)
        layout = self._layouts.get(keys) or self._layouts.setdefault(
            keys, self._layout(keys, source)
        )
        fields = {name: record[key] for name, key in layout.fields.items()}
        if "meaning" in fields:
            self._states_meanings = True
        elif layout.may_lack_meaning:
            self._without_meaning.append(source)
        else:
            raise InputError(no_meaning(source))
        for name, value in list(fields.items()):
            if (value := _value(name, value, source)) is None and name != "meaning":
                del fields[name]
            else:
                fields[name] = value
        for name, columns in layout.built.items():
            values = {slot: _cell(record[key]) for slot, key in columns.items()}
            fields[name] = {slot: value for slot, value in values.items() if value is not None}
            if name == "meaning_slots" and fields[name]:
                fields.setdefault("meaning", attribute_text([*values.values()]))
        if layout.others:
            fields["metadata"] = {key: record[key] for key in layout.others}
        return self._completed(fields, source)

    def _completed(self, fields: dict[str, Any], source: Source) -> dict[str, Any]:
        """With the fields that follow from the others."""
        if isinstance(message := fields.get("ailang"), list):
            fields["symbols"] = _symbols(message, self._eos, source)
            fields["ailang"] = " ".join(fields["symbols"])
            self.any_cut = self.any_cut or holds_eos(message, self._eos)
        if isinstance(values := fields.get("meaning", fields.get("meaning_slots")), list | dict):
            fields = {"meaning_slots": _slots(values, source)} | fields
            fields["meaning"] = attribute_text(values)
        if self._keys_from_slots and isinstance(slots := fields.get("meaning_slots"), dict):
            keys = {key: slots[it] for key, it in self._keys_from_slots.items() if it in slots}
            fields.setdefault("success_keys", keys)
        if "meaning" in fields:
            fields.setdefault("ref_nl", fields["meaning"])
        return fields

    def check_columns(self, source: Source) -> None:
        """Each column that the config names must be in some row, and `meaning` in all or none."""
        if self._states_meanings:
            self._findings.errors += map(no_meaning, self._without_meaning)
        self._findings.errors += self.absent_columns(self._layouts, source)

    def absent_columns(self, records: Iterable[Iterable[str]], source: Source) -> list[Problem]:
        seen = {column_name(key): key for keys in records for key in keys}
        built = [column for columns in self._built.values() for column in columns.values()]
        return [
            Problem(
                f"the config's `columns` names {column!r}, which this file lacks",
                suggestion(column, seen.values()),
                source,
            )
            for column in [*self._renamed.values(), *built]
            if seen and column_name(column) not in seen
        ]

    def _layout(self, keys: Sequence[str], source: Source) -> _Layout:
        by_name = {column_name(key): key for key in keys} | {key: key for key in keys}
        taken = {column_name(column) for column in self._renamed.values()}
        columns = {name: name for name in _FIELDS if name not in taken} | self._renamed
        fields = _present(columns, by_name)
        built = {name: _present(slots, by_name) for name, slots in self._built.items()}
        used = {key for found in (fields, *built.values()) for key in found.values()}
        others = [key for key in keys if key not in used]
        absent = [name for name in _FIELDS if name not in fields and name not in built]
        for key in others:
            if (meant := nearest(key, absent, cutoff=0.8)) and meant not in self._renamed:
                self._findings.notes.append(
                    f"{source.path.name}: {key!r} is only kept as metadata; "
                    f"perhaps you meant {meant!r}"
                )
        misnamed = (
            "meaning" in self._renamed or "ref_nl" in fields or any(map(_may_be_meaning, others))
        )
        enough = bool({"ailang", "meaning_slots"} & fields.keys() or built.get("meaning_slots"))
        return _Layout(fields, built, others, enough and not misnamed)


def _may_be_meaning(key: str) -> bool:
    """A training log's `loss` is no slip for `gloss`."""
    name = column_name(key)
    return name != "loss" and bool(nearest(name, _LIKE_MEANING, cutoff=0.8))


def no_meaning(source: Source) -> Problem:
    remedy = "Add it, or name its field in the config: `columns: {meaning: FIELD}`"
    return Problem("the row has no 'meaning'", remedy, source)


def _present(columns: dict[str, str], keys: dict[str, str]) -> dict[str, str]:
    found = {name: keys.get(c) or keys.get(column_name(c)) for name, c in columns.items()}
    return {name: key for name, key in found.items() if key}


def label(value: Any) -> Any:
    """An id or a tag as text. A data frame with a gap in a column writes its 7 as 7.0."""
    if isinstance(value, str):
        return value.strip() or None
    return as_text(int(value) if isinstance(value, float) and value.is_integer() else value)


def _value(name: str, value: Any, source: Source) -> Any:
    if name in _LABELS:
        value = label(value)
        return value.lower() if name in ("register", "split") and isinstance(value, str) else value
    if not isinstance(value, str):
        return as_text(value)
    if name in _MAPPINGS:
        return _mapping(name, value, source) if value.strip() else None
    return None if name == "ref_nl" and not value.strip() else value


def _mapping(name: str, cell: str, source: Source) -> Any:
    try:
        return parse_json(cell, source.path)
    except InputError:
        remedy = (
            f'Write {{"key": "value"}}, or build it from columns: `columns: {{{name}: [A, B]}}`'
        )
        raise InputError(Problem(f"{name!r} is not a JSON object", remedy, source)) from None


def _cell(value: Any) -> Any:
    return (value.strip() or None) if isinstance(value, str) else value


def _symbols(message: list[Any], eos: int | str | None, source: Source) -> tuple[str, ...]:
    try:
        return symbols_of(message, eos)
    except ValueError as error:
        remedy = "Give each message a row of its own, and save probabilities as their argmax"
        raise InputError(Problem(f"'ailang' is {error}", remedy, source)) from None


def _slots(values: list[Any] | dict[str, Any], source: Source) -> dict[str, Any]:
    try:
        return attribute_slots(values)
    except ValueError as error:
        remedy = "Write it as in [2, 0, 1], and save one-hot attributes as their argmax"
        raise InputError(Problem(f"the meaning is {error}", remedy, source)) from None


def give_ids(rows: Sequence[dict[str, Any]]) -> None:
    """Name each row that has no id after its meaning.

    The id then outlives a change to the message or to the order of rows, so runs can be paired.
    Rows that share a meaning are numbered in the order of their content.
    """
    by_meaning: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for row in rows:
        if "id" not in row:
            by_meaning[str(row.get("meaning", ""))].append(row)
    for meaning, alike in by_meaning.items():
        words = _NOT_WORD.sub("-", meaning[:32].lower()).strip("-") or "row"
        if alike[1:]:
            alike.sort(key=lambda row: json.dumps([*map(row.get, _FIELDS)], sort_keys=True))
        for number, row in enumerate(alike, 1):
            row["id"] = f"{words}-{_digest(meaning)}" + (f"-{number}" if number > 1 else "")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]
