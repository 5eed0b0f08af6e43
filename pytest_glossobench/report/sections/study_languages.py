"""The languages of a study, to open one at a time: each beside the one before it."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, chain, zip_longest
from typing import Any

from pytest_glossobench.core.blocks import (
    EMPTY,
    Badge,
    Block,
    Cell,
    Fold,
    Grid,
    Section,
    Text,
    counted,
)
from pytest_glossobench.core.plan import setup_of
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import Group, Study
from pytest_glossobench.language.cases import Row, meaning_key
from pytest_glossobench.language.study import GroupKey, languages_of, natural_order
from pytest_glossobench.metrics.seeded import seeded_order

_MOST_WORDS = 9000
"""On the whole page."""
_LEAST_WORK, _MOST_WORK, _ROUGH_WORK = 1200, 8000, 700
"""For a page, in symbols times slots. Deciphering does about 2,000 a second, over all its fits."""
_WORK_FOR_ONE, _FITS = 2000, 6
_FEWEST_SAMPLED = 20
_MOST_MEANINGS, _MOST_SLOTS, _MOST_ACROSS, _LONGEST = 64, 6, 5, 60

Languages = Mapping[GroupKey, Sequence[Row]]


def language_section(run: Run) -> Section:
    return Section("Languages", _WhenRead(run))


class _WhenRead(Sequence[Block]):
    """The terminal reads only a report's opening, and should not wait for these."""

    def __init__(self, run: Run) -> None:
        self._blocks = cache(lambda: _blocks(run))

    def __getitem__(self, place: Any) -> Any:
        return self._blocks()[place]

    def __len__(self) -> int:
        return len(self._blocks())


def _blocks(run: Run) -> list[Block]:
    study, languages = run.scorecard.study, _languages(run)
    assert study
    lines = _affordable(study, languages)
    latest = filter(None, chain.from_iterable(zip_longest(*map(reversed, lines))))
    deciphered = dict(_dictionaries({_key(it): languages[_key(it)] for it in latest}))
    source = "CONFIG" if run.language.config.study else "languages.jsonl"

    def dictionary(group: Group) -> Iterator[Block]:
        yield from deciphered.get(_key(group), ())
        where = shlex.quote(",".join(f"{column}={it}" for column, it in group.key.items()))
        yield Text(f"To decipher it in full: `glossobench decipher {source} --where {where}`")

    folds: dict[str, list[Block]] = defaultdict(list)
    for line in lines:
        folds[line[0].condition].append(_line_fold(study, line, languages, dictionary))
    blocks: list[Block] = [Fold(name, own) if own[1:] else own[0] for name, own in folds.items()]
    blocks = blocks if len(folds) > 1 else [it for own in folds.values() for it in own]
    key = "On the web page, open one to see its messages" + ", beside those before it" * bool(
        study.times[1:]
    )
    key += ". A message in colour stands for several meanings."
    if any(row.metadata.get("shown_to_next") for row in next(iter(languages.values()), ())):
        key += " A dot marks one that the next learner was shown."
    if (shown := sum(map(len, lines))) < len(study.groups):
        key += f" The page has room for {shown:,} of the {len(study.groups):,} languages."
    return [Text(key), *blocks] if blocks else []


def _dictionaries(languages: Languages) -> Iterator[tuple[GroupKey, list[Block]]]:
    """For the first few, in proportion to the study; then rougher ones, of a single fit each."""
    whole = sum(_work(row) for rows in languages.values() for row in rows)
    room: float = min(_MOST_WORK, max(_LEAST_WORK, whole // 10)) + _ROUGH_WORK
    for key, rows in languages.items():
        said = seeded_order((it for it in rows if it.ailang), 0, lambda row: row.id)
        totals = [it for it in accumulate(map(_work, said[:_MOST_MEANINGS])) if it <= _WORK_FOR_ONE]
        if totals and len(totals) >= min(len(said), _FEWEST_SAMPLED):
            work = max(totals[-1], _LEAST_WORK // 2)  # Even a tiny language takes a while.
            tested = room - work >= _ROUGH_WORK
            if (room := room - work / (1 if tested else _FITS)) < 0:
                return
            yield key, _deciphered(said[: len(totals)], len(rows), tested)


def _work(row: Row) -> int:
    return max(8, len(row.symbols or row.ailang or "")) * max(3, len(row.meaning_slots))


def _deciphered(sample: Sequence[Row], rows: int, tested: bool) -> list[Block]:
    from pytest_glossobench.deciphering.code import Code, Example
    from pytest_glossobench.report.sections.code import dictionary_grid

    code = Code(
        Example(it.symbols or it.ailang or "", it.meaning_slots, it.meaning) for it in sample
    )
    some = f", from {len(sample):,} of its {rows:,} rows" * (len(sample) < rows)
    if words := (code.dictionary if tested else code.evident)[:_MOST_MEANINGS]:
        return [
            Text(f"Its {'dictionary' if tested else 'plainest forms'}{some}:"),
            dictionary_grid(words),
        ]
    return [Text(f"No dictionary could be worked out{some}.")] if tested else []


def _languages(run: Run) -> Languages:
    """With the messages that were scored: the corpus's, a writer's, or those that a game made."""
    corpus, written = run.language, dict[str, str]()
    for name in filter(all_modes().__contains__, run.scorecard.axes):
        mode = all_modes()[name](setup_of(run))
        records = [record for record in run.records if record.mode == name]
        if not corpus.config.study:
            corpus = made.corpus if (made := mode.made_languages(records)) else corpus
        elif mode.setup.has_writer:
            written |= mode.written_messages(records)
    found = {key: language.rows for key, language in languages_of(corpus).items()}
    if not written:
        return found
    return {
        key: tuple(
            it.replace(ailang=written[it.id], symbols=None) for it in rows if it.id in written
        )
        for key, rows in found.items()
    }


def _key(group: Group) -> GroupKey:
    return tuple(group.key.values())


def _affordable(study: Study, languages: Languages) -> list[list[Group]]:
    """Each unit's languages in order. Conditions take turns, until the page is full."""
    lines: dict[str, dict[GroupKey, list[Group]]] = defaultdict(lambda: defaultdict(list))
    for group in (it for it in study.groups if languages.get(_key(it))):
        lines[group.condition][study.unit_of(group)].append(group)
    turns = zip_longest(*(own.values() for own in lines.values()))
    kept: list[list[Group]] = []
    room = _MOST_WORDS
    for line in filter(None, chain.from_iterable(turns)):
        size = min(_MOST_MEANINGS, max(group.n for group in line))
        if size * len(line) > room and kept:
            break
        kept.append(line[-(room // size) :])
        room -= size * len(kept[-1])
    return kept


def _line_fold(
    study: Study,
    line: Sequence[Group],
    languages: Languages,
    dictionary: Callable[[Group], Iterator[Block]],
) -> Fold:
    folds = []
    for before, group in zip([None, *line], line, strict=False):
        rows = languages[_key(group)]
        sides = {
            f"{study.time} {study.time_of(it)}": languages[_key(it)] for it in (before, group) if it
        }
        distinct = counted(len({row.ailang for row in rows}), "distinct message")
        name = [*sides][-1] if line[1:] else _name(study, group)
        anchor = "language:" + "/".join(_key(group))
        folds.append(
            Fold(f"{name}: {distinct}", [*_words(sides), *dictionary(group)], anchor=anchor)
        )
    title = f"{_name(study, line[0])}: ends with {distinct}"
    return Fold(title, folds) if folds[1:] else folds[0]


def _name(study: Study, group: Group) -> str:
    return f"{study.unit} {group.key[study.unit]}" if study.unit else group.condition


def _words(sides: Mapping[str, Sequence[Row]]) -> Iterator[Block]:
    """One table over the meanings of the last side."""
    meanings = {meaning_key(row): row for row in [*sides.values()][-1]}
    keys = sorted(meanings, key=natural_order)[:_MOST_MEANINGS]
    corner, across, places = _layout([meanings[key] for key in keys])
    table: dict[str, dict[tuple[str, str], Cell]] = defaultdict(dict)
    for side, rows in sides.items():
        cells = _cells(rows)
        for key, (down, column) in zip(keys, places, strict=True):
            table[down][side, column] = cells.get(key)
    columns = [(side, column) for side in sides for column in across]
    heads = [", ".join(filter(None, it[len(sides) == 1 :])) or "message" for it in columns]
    yield Grid(
        (corner, *heads), [(_clipped(name), *map(it.get, columns)) for name, it in table.items()]
    )
    if len(keys) < len(meanings):
        yield Text(f"Those are the first {len(keys)} of {len(meanings):,} meanings.")


def _cells(rows: Sequence[Row]) -> dict[str, Cell]:
    """Each meaning's commonest message, and how many others it has."""
    said: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        said[meaning_key(row)][row.ailang or ""] += 1
    uses = Counter(message for own in said.values() for message in own)
    shown = {meaning_key(row) for row in rows if _is_true(row.metadata.get("shown_to_next"))}
    cells: dict[str, Cell] = {}
    for key, own in said.items():
        message = min(own, key=lambda it: (-own[it], it))
        text = _clipped(message) + f" (+{len(own) - 1})" * (len(own) > 1) + " ·" * (key in shown)
        cells[key] = Badge(text, "warn") if uses[message] > 1 else text
    return cells


def _is_true(cell: object) -> bool:
    return str(cell).lower() in ("1", "true", "yes")


def _clipped(text: str) -> str:
    return (text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…") or EMPTY


def _layout(meanings: Sequence[Row]) -> tuple[str, list[str], list[tuple[str, str]]]:
    """The last slot goes across and the others down, if that gives each meaning its own cell."""

    def worded(slots: Mapping[str, object], name: str) -> str:
        value = str(slots.get(name, "-"))
        return value if value[:1].isalpha() else f"{name} {value}"

    if 1 < len(slots := list(meanings[0].meaning_slots)) <= _MOST_SLOTS:
        *others, last = slots
        places = [
            (", ".join(worded(it, name) for name in others), worded(it, last))
            for it in (row.meaning_slots for row in meanings)
        ]
        across = list(dict.fromkeys(column for _, column in places))
        if len(set(places)) == len(places) and len(across) <= _MOST_ACROSS:
            return f"{_clipped(', '.join(others))} by {last}", across, places
    return "meaning", [""], [(row.meaning, "") for row in meanings]
