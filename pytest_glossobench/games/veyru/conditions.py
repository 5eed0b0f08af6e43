"""Compares a run's conditions. Rounds of one game are not independent, so games are the units."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from pytest_glossobench.core.outcome import Table
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.veyru.analysis import mean_of_known, swap_success
from pytest_glossobench.games.veyru.log import Condition, GameLog
from pytest_glossobench.metrics.intervals import Interval, mean, mean_interval
from pytest_glossobench.metrics.paired import Difference, corrected, mean_difference

Bounds = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Played:
    id: str
    condition: Condition
    seed: int | None
    wins: tuple[bool, ...]
    """By round. A game that ended in an error won none, and has no log."""
    log: GameLog | None


class ConditionFigures(Frozen):
    condition: str
    games: int
    errors: int
    rounds: int
    successes: int
    success: float
    ci: Bounds | None
    by_seed: dict[str, float]
    characters: float | None
    """A round."""
    wasted_turns: int
    success_before_swap: float | None
    success_after_swap: float | None
    probe_success: float | None
    probe_ci: Bounds | None
    probe_characters: float | None


class ConditionContrast(Difference):
    """Two conditions that differ in one thing, paired by seed: `a` minus `b`."""

    a: str
    b: str


def by_game(outcomes: Iterable[tuple[str, Sequence[bool]]]) -> Interval:
    """The interval of a success rate, clustered by game."""
    trials = {f"{game} {n}": (game, won) for game, wins in outcomes for n, won in enumerate(wins)}
    return mean_interval(
        {trial: float(won) for trial, (_, won) in trials.items()},
        {trial: game for trial, (game, _) in trials.items()},
    )


def condition_figures(games: Sequence[Played]) -> list[ConditionFigures]:
    return [_figures(condition, group) for condition, group in _grouped(games).items()]


def contrasts(games: Sequence[Played]) -> list[ConditionContrast]:
    scores = {
        condition: {str(game.seed): mean(game.wins) for game in group}
        for condition, group in _grouped(games).items()
    }
    found = [
        (a, b, mean_difference({seed: scores[a][seed] - scores[b][seed] for seed in seeds}))
        for a, b in _neighbours(list(scores))
        if (seeds := scores[a].keys() & scores[b].keys())
    ]
    return corrected(ConditionContrast(**dict(it), a=a.label, b=b.label) for a, b, it in found)


def _neighbours(conditions: Sequence[Condition]) -> Iterator[tuple[Condition, Condition]]:
    """Each condition with the one before it on each axis of the matrix."""
    for place, condition in enumerate(conditions):
        nearest = {}
        for earlier in conditions[:place]:
            differing = [name for name, value in condition if getattr(earlier, name) != value]
            if len(differing) == 1:
                nearest[differing[0]] = earlier
        yield from ((condition, earlier) for earlier in nearest.values())


def _grouped(games: Sequence[Played]) -> dict[Condition, list[Played]]:
    groups = defaultdict(list)
    for game in games:
        groups[game.condition].append(game)
    return groups


def _figures(condition: Condition, games: Sequence[Played]) -> ConditionFigures:
    wins = [won for game in games for won in game.wins]
    logs = [game.log for game in games if game.log]
    probes = [probe for log in logs for probe in log.probes]
    probed = [(log.id, [probe.success for probe in log.probes]) for log in logs]
    return ConditionFigures(
        condition=condition.label,
        games=len(games),
        errors=len(games) - len(logs),
        rounds=len(wins),
        successes=sum(wins),
        success=mean(wins),
        ci=by_game((game.id, game.wins) for game in games).ci,
        by_seed={str(game.seed): mean(game.wins) for game in games},
        characters=mean_of_known(played.characters for log in logs for played in log.rounds),
        wasted_turns=sum(log.wasted_turns for log in logs),
        success_before_swap=mean_of_known(swap_success(log)[0] for log in logs),
        success_after_swap=mean_of_known(swap_success(log)[1] for log in logs),
        probe_success=mean_of_known(probe.success for probe in probes),
        probe_ci=by_game(probed).ci,
        probe_characters=mean_of_known(len(probe.message) for probe in probes),
    )


def tables(
    figures: Sequence[ConditionFigures], compared: Sequence[ConditionContrast]
) -> Iterator[Table]:
    yield Table(
        title="Veyru rounds won, with intervals clustered by game",
        columns=("condition", "games", "errors", "won", "rate", "low", "high", "characters"),
        rows=tuple(
            (
                it.condition,
                it.games,
                it.errors,
                f"{it.successes}/{it.rounds}",
                it.success,
                *(it.ci or (None, None)),
                it.characters,
            )
            for it in figures
        ),
    )
    yield Table(
        title="Veyru conditions, paired by seed",
        columns=("A", "B", "seeds", "A - B", "low", "high", "p (Holm)"),
        rows=tuple(
            (it.a, it.b, it.n, it.diff, *(it.ci or (None, None)), it.p_holm) for it in compared
        ),
    )
    yield Table(
        title="Veyru rounds won around a swap",
        columns=("condition", "before", "after"),
        rows=tuple(
            (it.condition, it.success_before_swap, it.success_after_swap)
            for it in figures
            if it.success_after_swap is not None
        ),
    )
    yield Table(
        title="Veyru probes: treatments that never came up",
        columns=("condition", "understood", "low", "high", "characters"),
        rows=tuple(
            (it.condition, it.probe_success, *(it.probe_ci or (None, None)), it.probe_characters)
            for it in figures
            if it.probe_success is not None
        ),
    )


def notes(games: Sequence[Played]) -> Iterator[str]:
    logs = [game.log for game in games if game.log]
    if any(game.condition.baseline for game in games):
        yield "These teams are scripted baselines, and say nothing about any model."
    if wasted := sum(log.wasted_turns for log in logs):
        yield f"Turns that held no move: {wasted}."
    if shortened := sum(bool(log.shortenings) for log in logs):
        yield f"Games in which a history was shortened: {shortened}."
