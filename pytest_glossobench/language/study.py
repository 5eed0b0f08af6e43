"""A study: one corpus that holds many languages, told apart by some of its columns."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from pytest_glossobench.errors import Problem, Source
from pytest_glossobench.files.numbers import as_number, plain_numbers
from pytest_glossobench.files.tables import column_name
from pytest_glossobench.language.cases import Row, meaning_key
from pytest_glossobench.language.config import StudyConfig
from pytest_glossobench.language.explain import suggestion
from pytest_glossobench.language.language import Language

GroupKey = tuple[str, ...]
"""A language's value in each of the `by` columns."""

_LABELS = ("category", "task", "split", "license")
_GAPS = {"", "-", "na", "n/a", "nan", "none", "null"}
_TRUTHS = {"true": "1", "false": "0"}
_MOST_LISTED = 8
_ROWS_EXAMINED, _FEWEST_MEANINGS, _MOST_COLUMNS = 5000, 3, 4
_column_name = lru_cache(maxsize=1024)(column_name)


def group_key(fields: Mapping[str, Any], study: StudyConfig) -> GroupKey:
    """From a row's fields. A column that it lacks gives an empty value."""
    cells = _cells(fields)
    return tuple(_as_label(cells.get(_column_name(column))) for column in study.by)


def languages_of(language: Language) -> dict[GroupKey, Language]:
    """Each with its own rows and no other case, in the order of their keys and times."""
    if not (study := language.config.study):
        return {}
    rows: dict[GroupKey, list[Row]] = defaultdict(list)
    for row in language.rows:
        rows[group_key(vars(row), study)].append(row)
    bare = without_study(language).replace(decode_cases=(), round_trips=(), graph_cases=())
    places = {time: (place,) for place, time in enumerate(_time_order(language, rows))}

    def order(key: GroupKey) -> list[tuple[object, ...]]:
        pairs = zip(study.by, key, strict=True)
        return [places[it] if column == study.time else natural_order(it) for column, it in pairs]

    return {key: bare.replace(rows=tuple(rows[key])) for key in sorted(rows, key=order)}


def time_order(language: Language) -> tuple[str, ...]:
    """The config's. Failing that, labels stay as they first appear, and numbers go by size."""
    study = language.config.study
    assert study
    return _time_order(language, (group_key(vars(row), study) for row in language.rows))


def _time_order(language: Language, keys: Iterable[GroupKey]) -> tuple[str, ...]:
    if not ((study := language.config.study) and study.time):
        return ()
    times = dict.fromkeys(key[study.by.index(study.time)] for key in keys)
    if language.scoring_version < 3:
        return tuple(sorted(times, key=natural_order))
    numbers = iter(sorted(filter(is_number, times), key=natural_order))
    found = (next(numbers) if is_number(time) else time for time in times)
    return tuple(filter(times.__contains__, dict.fromkeys([*map(_as_label, study.order), *found])))


def order_note(language: Language, times: Sequence[str]) -> str | None:
    """Where the order is the file's, and so may be an accident."""
    study = language.config.study
    if not study or study.order or language.scoring_version < 3:
        return None
    if not times[1:] or all(map(is_number, times)):
        return None
    return (
        f"{study.time} is taken in the order of the file: {_some(times)}; "
        "for another, set `order` under `study`"
    )


def own_columns(language: Language) -> dict[str, dict[str, float | None]]:
    """The study's `measures`, by row. A row with a gap is left out, and None is no number."""
    names = language.config.study.measures if language.config.study else ()
    cells = {row.id: _cells(vars(row)) for row in language.rows} if names else {}
    found = {}
    for name in names:
        texts = {id: _as_label(it.get(_column_name(name))).lower() for id, it in cells.items()}
        filled = {id: _TRUTHS.get(text, text) for id, text in texts.items() if text not in _GAPS}
        numbers = map(as_number, plain_numbers([*filled.values()]))
        found[name] = dict(zip(filled, numbers, strict=True))
    return found


def without_study(language: Language) -> Language:
    return language.replace(config=language.config.replace(study=None))


def is_number(value: str) -> bool:
    return bool(re.fullmatch(r"[-+]?\d{0,18}\.?\d{1,18}([eE][-+]?\d{1,2})?", value))


def natural_order(value: str) -> tuple[object, ...]:
    """Numbers by size, and `step9` before `step10`."""
    if is_number(value):
        return 0, float(value), value
    parts = re.split(r"(\d{1,18})", value)
    return 1, [int(part) if place % 2 else part for place, part in enumerate(parts)], value


def name_within_groups(
    rows: Sequence[dict[str, Any]],
    study: StudyConfig,
    give_ids: Callable[[Sequence[dict[str, Any]]], None],
) -> None:
    """An id need only be unique within its language, so each is opened by its group's key."""
    groups: dict[GroupKey, list[dict[str, Any]]] = defaultdict(list)
    for fields in rows:
        groups[group_key(fields, study)].append(fields)
    for key, group in groups.items():
        give_ids(group)
        for fields in group:
            fields["id"] = "/".join((*key, str(fields["id"])))


def study_errors(language: Language, source: Source | None) -> Iterator[Problem]:
    if not (study := language.config.study):
        return
    if not language.rows:
        yield Problem("a study needs corpus rows", "Add `corpus:`, or remove `study`", source)
    keys = [group_key(vars(row), study) for row in language.rows]
    for place, column in enumerate(study.by if keys else ()):
        blank = [row for row, key in zip(language.rows, keys, strict=True) if not key[place]]
        if len(blank) == len(keys):
            remedy = suggestion(column, _cells(vars(blank[0])))
            yield Problem(f"no row has the study's column {column!r}", remedy, source)
            continue
        for row in blank:
            remedy = "Fill it in, since it tells which language the row belongs to"
            yield Problem(f"the row has no {column!r}", remedy, row.source)
    ordered = {"", *map(_as_label, study.order)}
    if study.order and (others := [it for it in _time_order(language, keys) if it not in ordered]):
        cause = f"`order` lacks some of the corpus's values of {study.time}: {_some(others)}"
        yield Problem(cause, "List every one, spelt as the corpus spells it", source)
    yield from _own_column_errors(language, source) if keys else ()


def _own_column_errors(language: Language, source: Source | None) -> Iterator[Problem]:
    for name, values in own_columns(language).items():
        if not values:
            known = _cells(vars(language.rows[0]))
            remedy = "Fill it in" if _column_name(name) in known else suggestion(name, known)
            yield Problem(f"no row has a value for the study's measure {name!r}", remedy, source)
        for row in (row for row in language.rows if values.get(row.id, 0) is None):
            cell = str(_cells(vars(row))[_column_name(name)])[:40]
            remedy = "Write it like 0.75 or 1234 throughout the column, or leave it blank"
            yield Problem(f"the measure {name!r} is {cell!r}, not a number", remedy, row.source)


def _some(times: Sequence[str]) -> str:
    return ", ".join(times if len(times) <= _MOST_LISTED else (*times[:5], "...", times[-1]))


def pooling_note(language: Language) -> str | None:
    """For a corpus whose meanings have several messages, but only one within some columns."""
    if language.config.study:
        return None
    by_meaning: dict[str, list[Row]] = defaultdict(list)
    for row in language.rows:
        if row.metadata or row.category:
            by_meaning[meaning_key(row)].append(row)
    rows: list[tuple[str, str | None, dict[str, str]]] = []
    meanings = 0
    for meaning in sorted(each for each, alike in by_meaning.items() if alike[1:]):
        if len(rows) > _ROWS_EXAMINED and meanings > 2 * _FEWEST_MEANINGS:
            break
        meanings += 1
        for row in by_meaning[meaning]:
            cells = {**row.metadata, "category": row.category}
            rows.append((meaning, row.ailang, {k: _as_label(v) for k, v in cells.items()}))
    at_first = _synonyms(rows, [])
    if at_first < max(_FEWEST_MEANINGS, meanings / 2):
        return None
    columns, chosen = sorted({name for *_, cells in rows for name in cells}), list[str]()
    while len(chosen) < _MOST_COLUMNS:
        left, column = min((_synonyms(rows, [*chosen, name]), name) for name in columns)
        chosen.append(column)
        if left <= at_first / 50:
            return (
                "this corpus looks like several languages, and their scores are pooled; to score "
                f"each, add `study: {{by: [{', '.join(sorted(chosen))}]}}` to the config"
            )
    return None


def _synonyms(rows: Sequence[tuple[str, str | None, dict[str, str]]], by: Sequence[str]) -> float:
    """How many further messages the meanings have within groups; endless if groups are tiny."""
    said = {(tuple(cells.get(name) for name in by), *pair) for *pair, cells in rows}
    meant = {each[:2] for each in said}
    if len(meant) < _FEWEST_MEANINGS * len({group for group, _ in meant}):
        return float("inf") if by else 0
    return len(said) - len(meant)


def _cells(fields: Mapping[str, Any]) -> dict[str, Any]:
    labels = {name: fields.get(name) for name in _LABELS}
    labels["register"] = fields.get("register", fields.get("register_"))
    slots = fields.get("meaning_slots")
    found = labels | (slots if isinstance(slots, dict) else {}) | fields.get("metadata", {})
    return {_column_name(name): value for name, value in found.items() if value is not None}


def _as_label(value: object) -> str:
    """A data frame writes the 7 of a column with gaps as 7.0."""
    text = "" if value is None else str(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].lstrip("-").isdecimal() else text
