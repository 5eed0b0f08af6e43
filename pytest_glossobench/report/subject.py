"""A run, with what its folder holds beside it."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.results.review import Grade, load_reviews
from pytest_glossobench.results.scorecard import Run
from pytest_glossobench.results.versioned import read_versioned
from pytest_glossobench.results.veyru_analysis import ANALYSIS, Analysis, load_perplexities
from pytest_glossobench.veyru.log import GAME_MODES, GameLog, game_of


@dataclass(frozen=True)
class Subject:
    run: Run
    label: str
    grades: Mapping[tuple[str, str], Grade] = field(default_factory=dict)
    games: Sequence[GameLog] = ()
    perplexities: Mapping[tuple[str, int], float] = field(default_factory=dict)
    """By game and round."""
    perplexity_method: str = ""
    unreadable: Sequence[str] = ()
    """Why something is left out. A damaged side file must not cost a run its report."""

    @classmethod
    def of(cls, run: Run, folder: Path) -> "Subject":
        subject = cls(run, run.scorecard.model_id)
        for add in (_with_grades, _with_games, _with_perplexities):
            try:
                subject = add(subject, folder)
            except GlossobenchError as error:
                # The report is for passing on, so it names no folder of this machine.
                reason = str(error).replace(f"{folder}{os.sep}", "")
                subject = replace(subject, unreadable=(*subject.unreadable, reason))
        return subject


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


def _with_grades(subject: Subject, folder: Path) -> Subject:
    return replace(subject, grades=load_reviews(folder, subject.run))


def _with_games(subject: Subject, _folder: Path) -> Subject:
    logs = (game_of(it.details) for it in subject.run.records if it.mode in GAME_MODES)
    return replace(subject, games=[game for game in logs if game])


def _with_perplexities(subject: Subject, folder: Path) -> Subject:
    if not (perplexities := load_perplexities(folder, subject.games)):
        return subject
    analysis = read_versioned(Analysis, folder / ANALYSIS, "Run glossobench veyru analyze again")
    method = f"{analysis.model}, {'with' if analysis.start_token else 'without'} a start token"
    return replace(subject, perplexities=perplexities, perplexity_method=method)
