"""Ranks runs by `ms`, tying those that a paired test cannot tell apart."""

from collections.abc import Sequence
from itertools import combinations

from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.metrics.paired import benjamini_hochberg
from pytest_glossobench.results.comparison import ALPHA, ms_contrast
from pytest_glossobench.results.parity import parity_breaches


class Standing(Frozen):
    rank: int | None
    model_id: str
    language: str
    ms: float | None
    ms_ci: tuple[float, float] | None
    axes: dict[str, float]
    unrankable_because: tuple[str, ...]


class Leaderboard(Frozen):
    ranked: tuple[Standing, ...]
    unranked: tuple[Standing, ...]
    parity: tuple[str, ...]
    notes: tuple[str, ...]


def rank_runs(runs: Sequence[Run]) -> Leaderboard:
    """A run shares the rank above it unless it is significantly below that rank's best run."""
    ordered = sorted(runs, key=lambda run: (-(run.scorecard.ms or 0), run.scorecard.model_id))
    ranked = [run for run in ordered if run.scorecard.rankable]
    pairs = list(combinations(range(len(ranked)), 2))
    tests = {(i, j): test for i, j in pairs if (test := ms_contrast(ranked[i], ranked[j]))}
    adjusted = dict(zip(tests, benjamini_hochberg([t.p for t in tests.values()]), strict=True))
    apart = {pair for pair, test in tests.items() if test.diff > 0 and adjusted[pair] <= ALPHA}
    entries, best = [], 0
    for place, run in enumerate(ranked):
        best = place if (best, place) in apart else best
        entries.append(_entry(run, best + 1))
    untested = len(pairs) - len(tests)
    note = f"{untested} pairs of runs differ in weights or share no cases, and were not tested."
    return Leaderboard(
        ranked=tuple(entries),
        unranked=tuple(_entry(run, None) for run in ordered if not run.scorecard.rankable),
        parity=tuple(_breaches(ranked or ordered)),
        notes=(note,) if untested else (),
    )


def _entry(run: Run, rank: int | None) -> Standing:
    card = run.scorecard
    return Standing(
        rank=rank,
        model_id=card.model_id,
        language=card.language,
        ms=card.ms,
        ms_ci=card.ms_ci,
        axes={mode: summary.score for mode, summary in card.axes.items()},
        unrankable_because=card.unrankable_because,
    )


def _breaches(runs: Sequence[Run]) -> list[str]:
    cards = [run.scorecard for run in runs]
    return [
        f"{cards[0].model_id} and {card.model_id} differ in {', '.join(found)}"
        for card in cards[1:]
        if (found := parity_breaches(cards[0], card))
    ]
