"""Who won at which budget: the sentence and the table that a report opens with."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from pytest_glossobench.core.blocks import Cell, Grid, Link, counted
from pytest_glossobench.games.veyru.conditions import Played

K = TypeVar("K", bound=Hashable)


class Entry(NamedTuple):
    team: str
    anchor: str
    """Of its transcript."""
    game: Played


def standings(entries: Sequence[Entry]) -> Grid:
    """A row for each team and setting, and a column for each budget."""
    budgets = _budgets(entries)
    rows: list[Sequence[Cell]] = []
    for team, own in _grouped(entries, lambda it: it.team).items():
        for condition, alike in _grouped(
            own, lambda it: it.game.condition.replace(budget=None)
        ).items():
            setting = condition.replace(team="", baseline=False).label.removeprefix(", ")
            at = _grouped(alike, lambda it: it.game.condition.budget)
            rows.append((team, setting, *(_cell(at[it]) if it in at else None for it in budgets)))
    return Grid(("Team", "Setting", *(f"Rounds won at budget {it}" for it in budgets)), rows)


def _cell(entries: Sequence[Entry]) -> Link:
    first, *others = entries
    errors = sum(not entry.game.log for entry in entries)
    text = _tally(entries) + (f" ({counted(errors, 'error')})" if errors else "")
    return Link(text, f"team:{first.team}" if others or errors else first.anchor)


def headline(entries: Sequence[Entry]) -> str:
    """Of the models, where any played, at the tightest budget and at the loosest."""
    entries = [entry for entry in entries if not entry.game.condition.baseline] or entries
    budgets = _budgets(entries)
    at = _grouped(entries, lambda it: it.game.condition.budget)
    ends = list(dict.fromkeys((budgets[0], budgets[-1])))
    tight, *loose = ends
    if len(teams := _grouped(entries, lambda it: it.team)) == 1:
        text = f"{next(iter(teams))} won {_tally(at[tight])} Veyru rounds"
        text += f" at a budget of {tight} characters"
        text += "".join(f", and {_tally(at[budget])} at {budget}" for budget in loose) + "."
    else:
        text = f"At a Veyru budget of {tight} characters, {_leaders(at[tight])}."
        text += "".join(f" At {budget}, {_leaders(at[budget])}." for budget in loose)
    errors = sum(not entry.game.log for entry in entries)
    return text + f" Counted as lost: {counted(errors, 'game')} with an error." * bool(errors)


def _leaders(entries: Sequence[Entry]) -> str:
    teams = _grouped(entries, lambda it: it.team)
    rates = {team: sum(_wins(own)) / max(1, len(_wins(own))) for team, own in teams.items()}
    first, *level = (team for team, rate in rates.items() if rate == max(rates.values()))
    if not rates[first]:
        return "no team won a round"
    if level:
        return f"{len(level) + 1} teams tied for first, with {rates[first]:.0%} of rounds won"
    return f"{first} won most rounds, {_tally(teams[first])}"


def _wins(entries: Iterable[Entry]) -> list[bool]:
    return [won for entry in entries for won in entry.game.wins]


def _tally(entries: Iterable[Entry]) -> str:
    wins = _wins(entries)
    return f"{sum(wins)} of {len(wins)}"


def _budgets(entries: Iterable[Entry]) -> list[int | None]:
    return sorted({entry.game.condition.budget for entry in entries}, key=lambda it: it or 0)


def _grouped(entries: Iterable[Entry], key: Callable[[Entry], K]) -> dict[K, list[Entry]]:
    groups = defaultdict(list)
    for entry in entries:
        groups[key(entry)].append(entry)
    return dict(groups)
