"""Veyru games: who won, then each team's games, course by round, codes and transcripts."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, geometric_mean

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Facts,
    Fold,
    Grid,
    Headline,
    Link,
    Notice,
    Number,
    Opening,
    Plot,
    Plots,
    Point,
    Scale,
    Searchable,
    Section,
    Series,
    Text,
    Verbatim,
    counted,
    left_out_if_damaged,
    plot_of,
    row_anchor,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.games.veyru.agreements import AgreedCode, agreed_codes
from pytest_glossobench.games.veyru.conditions import Played
from pytest_glossobench.games.veyru.games import conversation_of
from pytest_glossobench.games.veyru.log import GAME_MODES, Code, Condition, Event, GameLog, RoundLog
from pytest_glossobench.games.veyru.perplexities import load_perplexities
from pytest_glossobench.games.veyru.standings import Entry, headline, standings
from pytest_glossobench.transcripts.analysis import analyse
from pytest_glossobench.transcripts.report import verdict

_ABOUT = (
    "In the Veyru game an observer and an engineer must treat an alien's symptoms, and every "
    "character that they send each other is paid from the round's budget. A round is won when "
    "all is treated within it. A postmortem is free talk between rounds."
)
_NO_PERPLEXITY = (
    "To add perplexity: `glossobench veyru analyze RUN`, then `glossobench report RUN`."
)
AGREED = ("Code", "Defined as", "After round", "Stands for", "Uses")
RECURRING = ("Code", "Goes with", "Agreement", "Coined by", "In round", "Uses", "First message")
_LOSSES_SHOWN = 3
_TURNS = {"message": "link", "action": "action", "postmortem": "postmortem", "wasted": "no move"}


@dataclass(frozen=True)
class _Team:
    """Each has plots of its own: all teams' conditions together would be too many lines."""

    name: str
    entries: Sequence[Entry]
    perplexities: Mapping[tuple[str, int], float]
    perplexity_method: str

    @property
    def games(self) -> list[GameLog]:
        return [entry.game.log for entry in self.entries if entry.game.log]


def game_blocks(runs: Sequence[Run], games_of: Callable[[Run], Sequence[Played]]) -> list[Block]:
    teams: list[_Team] = []
    notices: list[Block] = []
    for run in runs:
        whose = f"{run.label}: " if runs[1:] else ""
        by_team = defaultdict(list)
        perplexities: dict[tuple[str, int], float] = {}
        method = ""
        with left_out_if_damaged(run, notices):
            games = games_of(run)
            for game in games:
                name = whose + _team_of(game.condition)
                anchor = row_anchor(_mode_of(game), whose + game.id)
                by_team[name].append(Entry(name, anchor, game))
            perplexities, method = load_perplexities(run.folder, [it.log for it in games if it.log])
        teams += [_Team(name, it, perplexities, method) for name, it in by_team.items()]
    if not teams:
        return notices
    entries = [entry for team in teams for entry in team.entries]
    conditions = [entry.game.condition for entry in entries]
    if scripts := ", ".join(dict.fromkeys(it.team for it in conditions if it.baseline)):
        text = f"These Veyru teams are scripts, and say nothing about any model: {scripts}."
        notices.insert(0, Notice("Scripted baseline.", text))
    blocks: list[Block] = [Text(_ABOUT)]
    for team in teams:
        plots = _plots(team, f"-{path_part(team.name)}" if teams[1:] else "")
        parts = [_games(team), Plots(plots), *_codes(team), _transcripts(team)]
        blocks.append(Section(team.name, parts, f"team:{team.name}"))
    blocks += [] if all(team.perplexities for team in teams) else [Text(_NO_PERPLEXITY)]
    if runs[1:]:  # Then the first screen is the comparison's.
        blocks.insert(0, standings(entries))
    return [_opening(entries), *notices, Section("Veyru", blocks)]


def _opening(entries: Sequence[Entry]) -> Opening:
    games = counted(len(entries), "game")
    measured = f"Rounds won in {games} of Veyru, where each character that agents send costs time."
    step = "`glossobench veyru analyze RUN` gives each game's figures and codes."
    return Opening(
        measured=[Headline(measured)],
        result=[Headline(headline(entries), "veyru")],
        next=[Headline(step)],
        figures=[standings(entries)],
        covers=GAME_MODES,
    )


def _mode_of(game: Played) -> str:
    return "veyru_baseline" if game.condition.baseline else "veyru"


def _team_of(condition: Condition) -> str:
    return Condition(
        team=condition.team, baseline=condition.baseline, budget=None, postmortem=None
    ).label


def _setting(condition: Condition) -> str:
    return condition.label.removeprefix(f"{_team_of(condition)}, ")


def _games(team: _Team) -> Grid:
    rows: list[Sequence[Cell]] = []
    for _, anchor, game in team.entries:
        name = f"{_setting(game.condition)}, seed {game.seed}"
        won = Number(f"{sum(game.wins)} of {len(game.wins)}")
        if log := game.log:
            rows.append((Link(name, anchor), won, _losses(log)))
        else:
            case = Link.to_case(_mode_of(game), game.id)
            rows.append((name, won, Link("It ended in an error.", case.anchor)))
    # A title folds a long table away, which suits only the scripts' games.
    title = "Games" if team.entries[0].game.condition.baseline else ""
    return Grid(("Game", "Rounds won", "Rounds lost, and why"), rows, title)


def _losses(game: GameLog) -> str:
    lost = [f"Round {it.number}, {game.outcome(it)}." for it in game.rounds if not it.success]
    more = lost[_LOSSES_SHOWN:]
    return " ".join(lost[:_LOSSES_SHOWN] + [f"And {len(more)} more."] * bool(more))


def _plots(team: _Team, suffix: str) -> list[Plot]:
    def plot(name: str, caption: str, scale: Scale, series: list[Series]) -> list[Plot]:
        stem, title = f"veyru-{name}{suffix}", f"{name.capitalize()} by round"
        return plot_of(stem, title, caption, Scale("round", "count"), scale, series)

    perplexities = team.perplexities
    return [
        *plot(
            "success",
            "The share of each condition's finished games that won the round.",
            Scale("games won"),
            _by_round(team, lambda _, played: played.success),
        ),
        *plot(
            "characters",
            "What both agents sent on the link, as a mean over games.",
            Scale("characters", "amount"),
            _by_round(team, lambda _, played: played.characters),
        ),
        *plot(
            "perplexity",
            f"A geometric mean over games, under {team.perplexity_method}.",
            Scale("perplexity", "log"),
            _by_round(
                team, lambda game, it: perplexities.get((game.id, it.number)), geometric_mean
            ),
        ),
    ]


def _by_round(
    team: _Team,
    measure: Callable[[GameLog, RoundLog], float | None],
    average: Callable[[list[float]], float] = fmean,
) -> list[Series]:
    values: dict[str, dict[int, list[float]]] = {}
    for game in team.games:
        rounds = values.setdefault(_setting(game.condition), defaultdict(list))
        for played in game.rounds:
            if (value := measure(game, played)) is not None:
                rounds[played.number].append(value)
    return [
        Series(label, [Point(n, average(rounds[n])) for n in sorted(rounds)], colour=place)
        for place, (label, rounds) in enumerate(values.items())
    ]


def agreed_row(code: AgreedCode) -> tuple[Cell, ...]:
    return Verbatim(code.token), code.definition, code.round, code.meaning, code.usage


def recurring_row(code: Code) -> tuple[Cell, ...]:
    return (
        Verbatim(code.token),
        *((code.meaning, code.agreement) if code.meaning else (None, None)),
        *(code.role, code.first_round, code.uses, Verbatim(code.first_message)),
    )


def _codes(team: _Team) -> list[Block]:
    logs = [(Link(game.id, anchor), game.log) for _, anchor, game in team.entries if game.log]
    agreed = [(link, *agreed_row(code)) for link, game in logs for code in agreed_codes(game)]
    recurring = [(link, *recurring_row(code)) for link, game in logs for code in game.codes]
    grids = [
        Grid(("Game", *AGREED), agreed, "Codes agreed in postmortems"),
        Grid(("Game", *RECURRING), recurring, "Codes that recur on the link"),
    ]
    return [it for it in grids if it.rows] or [Text("No code was agreed, or used in two rounds.")]


def _transcripts(team: _Team) -> Searchable:
    games = [_game(game.log, anchor) for _, anchor, game in team.entries if game.log]
    return Searchable("Search messages", [Fold("Transcripts", games)])


def _game(game: GameLog, anchor: str) -> Fold:
    facts = [("condition", game.condition.label), ("judge", game.judge)]
    facts.append(("the talk", verdict(analyse(conversation_of(game)))))
    facts += [("history", game.history_rule)] if game.history_rule else []
    blocks: list[Block] = [Facts(facts), *(_round(game, played) for played in game.rounds)]
    if game.probes:
        rows = [
            (it.treatment.text, Verbatim(it.message), it.action, _judged(it.success), it.reason)
            for it in game.probes
        ]
        grid = Grid(("Treatment", "Message", "Action", "Judged", "Why"), rows)
        blocks.append(Fold("Treatments that never came up", [grid]))
    badge = Badge(f"{game.successes} of {len(game.rounds)} won", "plain")
    return Fold(game.id, blocks, badge, anchor)


def _round(game: GameLog, played: RoundLog) -> Fold:
    stages = [(stage.motif, stage.cure) for stage in played.stages]
    rows = [
        (f"{it.role}, {_TURNS[it.kind]}", Verbatim(it.text), _remark(it)) for it in played.events
    ]
    return Fold(
        f"Round {played.number}, {game.spending(played)}",
        [Facts(stages), Grid(("Who", "Text", "Result"), rows)],
        Badge(game.verdict(played), "good" if played.success else "warn"),
    )


def _remark(event: Event) -> Cell:
    if event.kind == "action":
        return _judged(True) if event.accepted else f"no effect: {event.reason}".rstrip(": ")
    if event.kind == "message":
        cost = counted(len(event.text), "character")
        return Number(cost) if event.received is None else f"{cost}, received as {event.received}"
    return event.reason


def _judged(accepted: bool) -> Badge:
    return Badge("accepted", "good") if accepted else Badge("rejected", "warn")
