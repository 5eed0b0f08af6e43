"""Veyru games: their course by round, their codes and their transcripts."""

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
    Notice,
    Number,
    Plot,
    Plots,
    Point,
    Scale,
    Section,
    Series,
    Text,
    Verbatim,
    counted,
    left_out_if_damaged,
    plot_of,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.games.veyru.log import GAME_MODES, Event, GameLog, RoundLog, game_of
from pytest_glossobench.games.veyru.perplexities import load_perplexities

_ABOUT = (
    "In the Veyru game an observer and an engineer must treat an alien's symptoms, and every "
    "character that they send each other is paid from the round's budget."
)
_NO_PERPLEXITY = "To add perplexity: glossobench veyru analyze RUN, then glossobench report RUN."


@dataclass(frozen=True)
class _Team:
    """Each has plots of its own: all teams' conditions together would be too many lines."""

    name: str
    games: Sequence[GameLog]
    perplexities: Mapping[tuple[str, int], float]
    perplexity_method: str


def game_blocks(runs: Sequence[Run]) -> list[Block]:
    teams: list[_Team] = []
    notices: list[Block] = []
    for run in runs:
        by_team = defaultdict(list)
        perplexities: dict[tuple[str, int], float] = {}
        method = ""
        with left_out_if_damaged(run, notices):
            logs = (game_of(it.details) for it in run.records if it.mode in GAME_MODES)
            games = [game for game in logs if game]
            for game in games:
                by_team[_team_of(game)].append(game)
            perplexities, method = load_perplexities(run.folder, games)
        whose = f"{run.label}: " if runs[1:] else ""
        teams += [_Team(whose + name, it, perplexities, method) for name, it in by_team.items()]
    if scripts := dict.fromkeys(
        g.condition.team for t in teams for g in t.games if g.condition.baseline
    ):
        text = (
            f"These Veyru teams are scripts, and say nothing about any model: {', '.join(scripts)}."
        )
        notices.insert(0, Notice("Scripted baseline.", text))
    blocks: list[Block] = [Text(_ABOUT)]
    blocks += [] if all(team.perplexities for team in teams) else [Text(_NO_PERPLEXITY)]
    for team in teams:
        plots = _plots(team, f"-{path_part(team.name)}" if teams[1:] else "")
        blocks.append(Section(team.name, [Plots(plots), _codes(team), _transcripts(team)]))
    return [*notices, Section("Veyru", blocks if teams else [])]


def _team_of(game: GameLog) -> str:
    return game.condition.replace(budget=None, postmortem=None, noise=0.0, swap=None).label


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
        label = game.condition.label.removeprefix(f"{_team_of(game)}, ")
        rounds = values.setdefault(label, defaultdict(list))
        for played in game.rounds:
            if (value := measure(game, played)) is not None:
                rounds[played.number].append(value)
    return [
        Series(label, [Point(n, average(rounds[n])) for n in sorted(rounds)], colour=place)
        for place, (label, rounds) in enumerate(values.items())
    ]


def _codes(team: _Team) -> Block:
    rows: list[Sequence[Cell]] = [
        (
            game.id,
            Verbatim(code.token),
            *((code.meaning, code.agreement) if code.meaning else (None, None)),
            *(code.role, code.first_round, code.uses),
            Verbatim(code.first_message),
        )
        for game in team.games
        for code in game.codes
    ]
    if not rows:
        return Text("No game coined a code that was used again in a later round.")
    columns = ("Game", "Code", "Goes with", "Agreement", "Coined by", "In round", "Uses")
    return Grid((*columns, "First message"), rows, "Code dictionary")


def _transcripts(team: _Team) -> Fold:
    return Fold("Transcripts", [_game(game) for game in team.games])


def _game(game: GameLog) -> Fold:
    facts = [("condition", game.condition.label), ("judge", game.judge)]
    facts += [("history", game.history_rule)] if game.history_rule else []
    blocks: list[Block] = [Facts(facts), *map(_round, game.rounds)]
    if game.probes:
        rows = [
            (it.treatment.text, Verbatim(it.message), it.action, _judged(it.success), it.reason)
            for it in game.probes
        ]
        grid = Grid(("Treatment", "Message", "Action", "Judged", "Why"), rows)
        blocks.append(Fold("Treatments that never came up", [grid]))
    return Fold(game.id, blocks, Badge(f"{game.successes} of {len(game.rounds)} won", "plain"))


def _round(played: RoundLog) -> Fold:
    stages = [(stage.motif, stage.cure) for stage in played.stages]
    rows = [(it.role, it.kind, Verbatim(it.text), _remark(it)) for it in played.events]
    return Fold(
        f"Round {played.number}, {counted(played.characters, 'character')}",
        [Facts(stages), Grid(("Who", "Turn", "Text", "Result"), rows)],
        Badge(played.ending, "good" if played.success else "bad"),
    )


def _remark(event: Event) -> Cell:
    if event.kind == "action":
        return _judged(True) if event.accepted else f"no effect: {event.reason}".rstrip(": ")
    if event.kind == "message":
        cost = counted(len(event.text), "character")
        return Number(cost) if event.received is None else f"{cost}, received as {event.received}"
    return event.reason


def _judged(accepted: bool) -> Badge:
    return Badge("accepted", "good") if accepted else Badge("rejected", "bad")
