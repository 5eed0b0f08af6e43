"""What the scorecard shows of a run's Veyru games."""

from collections.abc import Iterator, Sequence

from pytest_glossobench.modes.outcome import Table
from pytest_glossobench.veyru.conditions import ConditionFigures, Contrast, Played


def tables(figures: Sequence[ConditionFigures], compared: Sequence[Contrast]) -> Iterator[Table]:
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
