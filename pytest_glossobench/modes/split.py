"""Which rows of a corpus serve as examples, and which are tested."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_glossobench.language.cases import Row, meaning_key
from pytest_glossobench.language.config import Config
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.modes.axis_config import axes_of


@dataclass(frozen=True)
class Split:
    pool: tuple[Row, ...]
    """The rows that prompts may show."""
    tested: tuple[Row, ...]
    notes: tuple[str, ...]


def split_rows(rows: Sequence[Row], config: Config) -> Split:
    train = [row for row in rows if row.split == "train"] or _seeded_part(rows, config)
    train_ids = {row.id for row in train}
    tested = tuple(row for row in rows if row.id not in train_ids)
    secrets = {secret for row in tested for secret in _secrets(row)}
    usable = [row for row in train if row.ailang is not None]
    pool = tuple(row for row in usable if secrets.isdisjoint(_secrets(row)))
    notes = []
    if withheld := len(usable) - len(pool):
        notes.append(f"examples left out because they give a tested row away: {withheld}")
    if borrowed := sum(row.split == "test" for row in train):
        notes.append(f"no row is marked train, so {borrowed} marked test serve as examples")
    return Split(pool, tested, tuple(notes))


def sample_rows(rows: Sequence[Row], limit: int | None, seed: int) -> Sequence[Row]:
    """A seeded sample, in the corpus's order. Languages with the same meanings get the same."""
    if limit is None or limit >= len(rows):
        return rows
    chosen = {row.id for row in shuffled(rows, seed)[:limit]}
    return [row for row in rows if row.id in chosen]


def shuffled(rows: Iterable[Row], seed: int) -> list[Row]:
    return seeded_order(sorted(rows, key=lambda row: row.id), seed, meaning_key)


def _secrets(row: Row) -> list[object]:
    """Its English, and its message with what that says: the same meaning in other words."""
    english = [" ".join(text.lower().split()).rstrip(".!") for text in (row.meaning, row.ref_nl)]
    said = row.meaning_slots or row.success_keys
    return [*english, (row.ailang, canonical_slots(said))] if said else [*english]


def _seeded_part(rows: Sequence[Row], config: Config) -> list[Row]:
    """Whole meanings, until the prompts have enough or half of the corpus is spent."""
    shots = [k for it in axes_of(config) if it.axis == "learnability" for k in it.shot_schedule]
    wanted = max([config.examples, *shots])
    by_meaning: dict[str, list[Row]] = defaultdict(list)
    for row in shuffled(rows, config.seed):
        by_meaning[meaning_key(row)].append(row)
    part: list[Row] = []
    for group in sorted(by_meaning.values(), key=lambda g: any(r.split == "test" for r in g)):
        if len(part) >= wanted:
            break
        fits = len(part) + len(group) <= len(rows) // 2
        if fits and any(row.ailang is not None for row in group):
            part += group
    return part
