"""What a run keeps of a chain, and its languages as corpus rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Literal, cast

from pydantic import JsonValue

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.chain.config import ChainKeys, Pressure
from pytest_glossobench.games.chain.transmission import Generation
from pytest_glossobench.language.cases import Row, meaning_key
from pytest_glossobench.language.config import StudyConfig
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.study import GroupKey, natural_order
from pytest_glossobench.modes.choosing.weighing import Method

STUDY = StudyConfig(
    by=("learner", "pressure", "seed", "generation"), time="generation", unit="seed"
)


class ChainLog(Frozen):
    """A record's `details`."""

    version: Literal[1] = 1
    learner: str
    pressure: Pressure
    seed: int
    method: Method | None
    """How a model listened in the game."""
    chance: float
    """A listener's success by guessing."""
    generations: tuple[Generation, ...]

    def key(self, generation: int) -> GroupKey:
        return self.learner, self.pressure, str(self.seed), str(generation)


def chains_of(records: Iterable[Record]) -> list[ChainLog]:
    finished = (it for it in records if it.mode == "chain" and it.verdict != "error")
    return [ChainLog.model_validate(record.details) for record in finished]


def meanings_of(language: Language) -> list[Row]:
    """Every combination of the config's values, or else one corpus row for each meaning."""
    config = cast(ChainKeys, language.config).chain
    if config and config.meanings:
        return [
            Row(
                id=str(number),
                meaning=(text := ", ".join(values)),
                ref_nl=text,
                meaning_slots=dict(zip(config.meanings, values, strict=True)),
            )
            for number, values in enumerate(product(*config.meanings.values()), 1)
        ]
    rows = sorted(language.rows, key=lambda row: (not row.ailang, row.ailang or "", row.id))
    first = {meaning_key(row): row for row in reversed(rows) if row.meaning}
    return [first[key] for key in sorted(first, key=natural_order)]


def corpus_rows(chain: ChainLog, meanings: Sequence[Row]) -> Iterator[Row]:
    next_saw = [*(set(generation.shown) for generation in chain.generations[1:]), set()]
    for number, (generation, shown) in enumerate(zip(chain.generations, next_saw, strict=True)):
        values: list[JsonValue] = [chain.learner, chain.pressure, chain.seed, number]
        columns = dict(zip(STUDY.by, values, strict=True))
        for place, (row, message) in enumerate(zip(meanings, generation.messages, strict=True)):
            yield Row(
                id="/".join((*chain.key(number), row.id)),
                meaning=row.meaning,
                ref_nl=row.ref_nl,
                meaning_slots=row.meaning_slots,
                ailang=message,
                symbols=None if row.symbols is None else tuple(message.split()),
                metadata={**columns, "shown_to_next": place in shown},
            )
