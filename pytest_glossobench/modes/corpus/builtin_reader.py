"""The built-in reader in a run: what it may learn from, and how its answers are asked for."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from math import inf, log
from typing import Any, TypeVar

from pydantic import JsonValue, TypeAdapter, ValidationError

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.outcome import Outcome
from pytest_glossobench.deciphering.code import Code, Example
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.vocabulary import glosses_of
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.models.dialogue import BUILTIN, Ask, Dialogue
from pytest_glossobench.models.request import BuiltinRequest, Message, NoAnswer
from pytest_glossobench.modes.corpus.split import plain_english, shuffled

T = TypeVar("T")
Fields = Mapping[str, JsonValue]
Said = str | tuple[str, ...]

_FEWEST_FOLDS, _MOST_FOLDS = 4, 10
"""Rows that could be learned from are read a fold at a time, after learning from the rest."""
_ROWS_IN_ALL_FOLDS = 400
"""A small corpus can spare few rows, and a large one costs more to learn each time."""
_RULED_OUT = log(100)
"""Longer odds are noise. Scores such as 0.9991 and 0.9997 would pass for a very small spread."""
CONTROL_LEARNS, CONTROL_READS = 200, 100
"""The most rows for the control, which must cost next to nothing."""
CONTROL = "control"
NO_READER = "needs a reader: set decoder_model or --glossobench-decoder, or `preset: builtin`"
REMEDY = "Add rows, or see with `glossobench decipher` whether the language has regular parts"


def ask(label: str, work: Callable[[], T], shape: TypeAdapter[T], shown: str = "") -> Dialogue[T]:
    """What `work` gives, or gave in a stored run. Only `read` is the case's own exchange."""
    turn = (Message("user", shown),)
    request = BuiltinRequest(turn, lambda: shape.dump_python(work()), aside=label != "read")
    (reply,) = yield [Ask(BUILTIN, label, request)]
    try:
        return shape.validate_json(reply.output)
    except ValidationError:
        raise NoAnswer("parse", "the built-in reader's stored answer is damaged") from None


def control_answer(outcome: Outcome) -> Any:
    """None if the control did not read this case."""
    return outcome.details.get(BUILTIN, {}).get(CONTROL)


class Lessons:
    """A language's rows as examples. Under the `english` control, their English is the message."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._language = setup, setup.language
        self._english = setup.control == "english"

    @cached_property
    def rows(self) -> list[Row]:
        return [row for row in self._language.rows if row.ailang is not None]

    @cached_property
    def _in_lists(self) -> bool:
        return not self._english and all(row.symbols is not None for row in self.rows)

    def message(self, row: Row) -> str:
        return row.ref_nl if self._english else self._language.normalize(row.ailang or "")

    def said(self, message: str) -> Said:
        return tuple(message.split()) if self._in_lists else message

    def text(self, said: str | Sequence[object]) -> str:
        return said if isinstance(said, str) else " ".join(map(str, said))

    def learn(
        self, rows: Iterable[Row], fields: Callable[[Row], Fields], dictionary: bool = False
    ) -> Code:
        """A row with no fields is learned by its English."""
        messages = ((self.said(self.message(row)), row) for row in rows)
        examples = [(message, json.dumps(fields(row)), row.meaning) for message, row in messages]
        glosses = _glosses(self._language) if dictionary and not self._setup.control else ()
        return _learned(tuple(examples), glosses, self._setup.seed)


class BuiltinReader:
    """Learns from some rows, but never from one with the meaning that it is tested on."""

    def __init__(
        self,
        setup: Setup,
        fields: Callable[[Row], Fields],
        rows: Sequence[Row],
        dictionary: bool = True,
    ) -> None:
        self._fields, self._rows, self._dictionary = fields, rows, dictionary
        self.lessons = Lessons(setup)
        self._codes: dict[tuple[bool, frozenset[int]], Code] = {}

    def code_for(self, english: str, row: Row | None = None) -> Code:
        """One that has not met this meaning. It reads slots if the row has any, else English."""
        fielded = bool(row and self._fields(row))
        secrets = self._secrets(row) if row else [plain_english(english)]
        folds = frozenset(fold for it in secrets for fold in self._folds.get(it, ()))
        if (fielded, folds) not in self._codes:
            rows = [it for fold, it in self._source if fold not in folds]
            fields = self._fields if fielded else lambda _: {}
            chosen = [it for it in rows if fields(it) or not fielded]
            self._codes[fielded, folds] = self.lessons.learn(chosen, fields, self._dictionary)
        return self._codes[fielded, folds]

    def read(self, row: Row, message: str, keys: Iterable[str]) -> dict[str, JsonValue] | str:
        """Like a model, it is told which slots to fill."""
        reading = self.code_for(row.meaning, row).read(self.lessons.said(message))
        if not (wanted := list(keys)):
            return reading if isinstance(reading, str) else ""
        found = {} if isinstance(reading, str) else reading
        return {key: found[key] for key in wanted if key in found}

    def weigh(
        self, english: str, row: Row | None, message: str, candidates: Sequence[Fields | str]
    ) -> list[float]:
        nats = self.code_for(english, row).weigh(self.lessons.said(message), candidates)
        return [it if it > max(nats) - _RULED_OUT else -inf for it in nats]

    @cached_property
    def _source(self) -> list[tuple[int, Row]]:
        """With each row's fold.

        Meanings with the same values share one. "The cat sees the dog" would otherwise teach
        just the wrong reading of "the dog sees the cat", and an ambiguous code fall below chance.
        """
        count = max(_FEWEST_FOLDS, min(_MOST_FOLDS, _ROWS_IN_ALL_FOLDS // max(1, len(self._rows))))
        kinds: dict[object, int] = {}
        found = []
        for row in self._rows:
            values = sorted(value for _, value in canonical_slots(self._fields(row)))
            kind = tuple(values or sorted(plain_english(row.meaning).split()))
            found.append((kinds.setdefault(kind, len(kinds)) % count, row))
        return found

    @cached_property
    def _folds(self) -> dict[object, set[int]]:
        found: dict[object, set[int]] = {}
        for fold, row in self._source:
            for secret in self._secrets(row):
                found.setdefault(secret, set()).add(fold)
        return found

    def _secrets(self, row: Row) -> list[object]:
        """Rows with the same English or the same slots have one meaning."""
        slots = canonical_slots(row.meaning_slots or self._fields(row))
        return [plain_english(row.ref_nl), plain_english(row.meaning), *[slots] * bool(slots)]


def teaching_rows(language: Language) -> list[Row]:
    rows, pinned = [row for row in language.rows if row.ailang is not None], set(language.pinned)
    unmarked = [row for row in rows if row.split is None and row.id not in pinned]
    return [row for row in rows if row.split == "train"] or unmarked or rows


def control_sample(cases: Sequence[Row], setup: Setup) -> set[str]:
    """The last in the seeded order, so that in a large corpus they are not those learned from."""
    if setup.control or setup.repeat or setup.language.scoring_version < 3:
        return set()
    if len(rows := [row for row in cases if row.meaning_slots]) > CONTROL_READS:
        rows = shuffled(rows, setup.seed, setup.language)[-CONTROL_READS:]
    return {row.id for row in rows} if teaching_rows(setup.language)[1:] else set()


def _glosses(language: Language) -> tuple[tuple[str, str], ...]:
    entries = (*language.vocabulary.roots, *language.vocabulary.compounds)
    return tuple(sorted((it.form, gloss.text) for it in entries for gloss in glosses_of(it)))


@lru_cache(maxsize=4 * _MOST_FOLDS)
def _learned(
    examples: tuple[tuple[Said, str, str], ...], glosses: tuple[tuple[str, str], ...], seed: int
) -> Code:
    """Remembered, since several modes learn the same lessons."""
    return Code(
        [Example(it, json.loads(slots), text) for it, slots, text in examples], glosses, seed
    )
