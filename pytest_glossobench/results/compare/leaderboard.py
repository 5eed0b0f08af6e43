"""Ranks runs by `ms`, tying those that a paired test cannot tell apart."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from itertools import combinations

from pytest_glossobench.core.plan import pairing_keys
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.metrics.paired import corrected
from pytest_glossobench.results.compare.comparison import ALPHA, ms_contrast
from pytest_glossobench.results.compare.parity import parity_breaches


class Standing(Frozen):
    rank: int | None
    model_id: str
    name: str
    """Its id or, where runs share that, the name of its folder."""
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
    ranked = _same_cases([run for run in ordered if run.scorecard.rankable])
    apart_from_them = [run for run in ordered if not any(run is each for each in ranked)]
    shared = Counter((run.scorecard.language, run.scorecard.model_id) for run in runs)

    def entry(run: Run, rank: int | None) -> Standing:
        card = run.scorecard
        namesakes = shared[card.language, card.model_id] > 1
        objections = card.unrankable_because
        if rank is None and card.rankable:
            objections = (_other_cases(run, ranked[0]),)
        return Standing(
            rank=rank,
            model_id=card.model_id,
            name=run.folder.name if run.folder and namesakes else card.model_id,
            language=card.language,
            ms=card.ms,
            ms_ci=card.ms_ci,
            axes={it.name: it.score for it in card.scores().values() if it.pairs_by == "case"},
            unrankable_because=objections,
        )

    pairs = list(combinations(range(len(ranked)), 2))
    tests = {(i, j): test for i, j in pairs if (test := ms_contrast(ranked[i], ranked[j]))}
    adjusted = zip(tests, corrected(tests.values()), strict=True)
    apart = {pair for pair, test in adjusted if test.diff > 0 and test.p_bh <= ALPHA}
    entries, best = [], 0
    for place, run in enumerate(ranked):
        best = place if (best, place) in apart else best
        entries.append(entry(run, best + 1))
    untested = len(pairs) - len(tests)
    note = f"{untested} pairs of runs differ in weights, and were not tested."
    return Leaderboard(
        ranked=tuple(entries),
        unranked=tuple(entry(run, None) for run in apart_from_them),
        parity=tuple(_breaches(ranked or ordered)),
        notes=(note,) if untested else (),
    )


def _same_cases(runs: Sequence[Run]) -> list[Run]:
    """Those that share the fullest set of cases. On other cases, `ms` is another measure."""
    groups: dict[Hashable, list[Run]] = defaultdict(list)
    for run in runs:
        groups[_cases(run)].append(run)
    return max(groups.values(), key=lambda it: (min(_sizes(it[0])), len(it)), default=[])


def _cases(run: Run) -> Hashable:
    """What each case asks, since two languages may number the same meanings differently."""
    keys = {axis: pairing_keys(run, axis) for axis in run.scorecard.weights}
    asked = ((it.mode, keys[it.mode].get(it.id, it.id)) for it in run.records if it.mode in keys)
    return frozenset(Counter(asked).items())


def _sizes(run: Run) -> list[int]:
    return [run.scorecard.axes[axis].n for axis in run.scorecard.weights]


def _other_cases(run: Run, ranked: Run) -> str:
    ours, theirs = sum(_sizes(run)), sum(_sizes(ranked))
    return f"its ms is of other cases than the ranked runs' ({ours} against {theirs})"


def _breaches(runs: Sequence[Run]) -> list[str]:
    cards = [run.scorecard for run in runs]
    return [
        f"{cards[0].model_id} and {card.model_id} differ in {', '.join(found)}"
        for card in cards[1:]
        if (found := parity_breaches(cards[0], card))
    ]
