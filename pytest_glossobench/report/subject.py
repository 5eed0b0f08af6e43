"""A run, with what its folder holds beside it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.results.review import Grade, load_reviews
from pytest_glossobench.results.scorecard import Run
from pytest_glossobench.veyru.log import GameLog, game_of

T = TypeVar("T")


@dataclass(frozen=True)
class Subject:
    run: Run
    label: str
    grades: Mapping[tuple[str, str], Grade]
    games: Sequence[GameLog]
    perplexities: Mapping[tuple[str, int], float]
    """By game and round."""
    unreadable: Sequence[str]
    """Why something is left out. A damaged side file must not cost a run its report."""

    @classmethod
    def of(cls, run: Run, folder: Path) -> "Subject":
        unreadable: list[str] = []

        def attempt(read: Callable[[], T], otherwise: T) -> T:
            try:
                return read()
            except GlossobenchError as error:
                # The report is for passing on, so it names no folder of this machine.
                unreadable.append(str(error).replace(str(folder / "_")[:-1], ""))
                return otherwise

        grades = attempt(lambda: load_reviews(folder, run), {})
        games = attempt(lambda: _games(run), [])
        perplexities = attempt(lambda: _perplexities(folder, games), {})
        return cls(run, run.scorecard.model_id, grades, games, perplexities, unreadable)


def told_apart(subjects: Sequence[Subject]) -> list[Subject]:
    """Labelled with as much of their ids, languages and versions as differs."""
    cards = [subject.run.scorecard for subject in subjects]
    parts = [(card.language, card.model_id, card.bench_version) for card in cards]
    varying = [place for place in range(3) if len({each[place] for each in parts}) > 1] or [1]
    labels = [" / ".join(each[place] for place in varying) for each in parts]
    counts = Counter(labels)
    return [
        replace(subject, label=f"{label} ({place})" if counts[label] > 1 else label)
        for place, (subject, label) in enumerate(zip(subjects, labels, strict=True), 1)
    ]


def _games(run: Run) -> list[GameLog]:
    found = (game_of(record.details) for record in run.records if record.mode == "veyru")
    return [game for game in found if game]


def _perplexities(folder: Path, games: Sequence[GameLog]) -> dict[tuple[str, int], float]:
    return {}
