"""Which rows of a corpus serve as examples, and which are tested."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pytest_glossobench.language.cases import DecodeCase, RoundTripCase, Row, meaning_key
from pytest_glossobench.language.language import Language
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.modes.corpus.axis_config import axes_of


@dataclass(frozen=True)
class Split:
    pool: tuple[Row, ...]
    """The rows that prompts may show."""
    tested: tuple[Row, ...]
    notes: tuple[str, ...]


def split_rows(language: Language) -> Split:
    rows = language.rows
    train = [row for row in rows if row.split == "train"] or _seeded_part(language)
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


def sample_rows(rows: Sequence[Row], limit: int | None, language: Language) -> Sequence[Row]:
    """A seeded sample, in the corpus's order. Languages with the same meanings get the same."""
    if limit is None or limit >= len(rows):
        return rows
    chosen = set(language.pinned)
    others = (row for row in rows if row.id not in chosen)
    chosen |= {row.id for row in shuffled(others, language.config.seed, language)[:limit]}
    return [row for row in rows if row.id in chosen]


def shuffled(rows: Iterable[Row], seed: int, language: Language) -> list[Row]:
    """Every meaning comes once before any comes again."""
    if language.scoring_version == 1:
        return seeded_order(sorted(rows, key=lambda row: row.id), seed, meaning_key)
    groups = _by_meaning(rows, seed)
    mixed = (seeded_order(it, seed, lambda row: row.id) if it[1:] else it for it in groups)
    turns = (pair for group in mixed for pair in enumerate(group))
    return [row for _, row in sorted(turns, key=lambda pair: pair[0])]


def shared_meanings(language: Language) -> set[str]:
    """Those of several rows, which are then one cluster."""
    counts = Counter(map(meaning_key, language.rows if language.scoring_version > 1 else ()))
    return {meaning for meaning, count in counts.items() if count > 1}


def apart_from_cases(pool: Iterable[Row], language: Language) -> list[Row]:
    """The examples that give away no decode case and no round trip either."""
    cases: list[DecodeCase | RoundTripCase] = [*language.decode_cases, *language.round_trips]
    english = {plain_english(case.english) for case in cases if case.english}
    inputs = {plain_english(language.normalize(case.input)) for case in language.decode_cases}
    return [
        row
        for row in pool
        if row.meaning
        and plain_english(row.meaning) not in english
        and plain_english(language.normalize(row.ailang or "")) not in inputs
    ]


def plain_english(text: str) -> str:
    return " ".join(text.lower().split()).rstrip(".!")


def _by_meaning(rows: Iterable[Row], seed: int) -> list[list[Row]]:
    groups: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        groups[meaning_key(row)].append(row)
    return [groups[meaning] for meaning in seeded_order(groups, seed, str)]


def _secrets(row: Row) -> list[object]:
    """Its English, and its message with what that says: the same meaning in other words."""
    english = [plain_english(row.meaning), plain_english(row.ref_nl)]
    said = row.meaning_slots or row.success_keys
    return [*english, (row.ailang, canonical_slots(said))] if said else [*english]


def _seeded_part(language: Language) -> list[Row]:
    """Whole meanings, until the prompts have enough or half of the corpus is spent."""
    config, pinned = language.config, set(language.pinned)
    rows = [row for row in language.rows if row.id not in pinned]
    shots = [k for it in axes_of(config) if it.axis == "learnability" for k in it.shot_schedule]
    wanted = max([config.examples, *shots])
    part: list[Row] = []
    groups = _by_meaning(rows, config.seed)
    meanings = 0
    for group in sorted(groups, key=lambda group: any(row.split == "test" for row in group)):
        if (meanings if language.scoring_version > 1 else len(part)) >= wanted:
            break
        fits = len(part) + len(group) <= len(rows) // 2
        if fits and any(row.ailang is not None for row in group):
            part += group
            meanings += 1
    return part
