"""Veyru games: their course by round, their codes and their transcripts."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean, geometric_mean

from pytest_glossobench.report.blocks import (
    Badge,
    Block,
    Cell,
    Facts,
    Fold,
    Grid,
    Notice,
    Plots,
    Text,
    Verbatim,
    counted,
)
from pytest_glossobench.report.charts import plot_of
from pytest_glossobench.report.plot import Plot, Point, Scale, Series
from pytest_glossobench.report.subject import Subject
from pytest_glossobench.veyru.log import Event, GameLog, RoundLog

_ABOUT = (
    "In the Veyru game an observer and an engineer must treat an alien's symptoms, and every "
    "character that they send each other is paid from the round's budget."
)
_NO_PERPLEXITY = "To add perplexity: glossobench veyru analyze RUN, then glossobench report RUN."

_Measure = Callable[[Subject, GameLog, RoundLog], float | None]


def baseline_notices(subject: Subject) -> Iterator[Notice]:
    if teams := dict.fromkeys(g.condition.team for g in subject.games if g.condition.baseline):
        text = f"The Veyru games of {', '.join(teams)} were played by a script, not by a model."
        yield Notice("Scripted baseline.", text)


def game_plots(subjects: Sequence[Subject]) -> list[Plot]:
    rounds = Scale("round", "count")
    return [
        *plot_of(
            "veyru-success",
            "Success by round",
            "The share of each condition's games in which the round was won.",
            rounds,
            Scale("games won"),
            _by_round(subjects, lambda _subject, _game, played: played.success),
        ),
        *plot_of(
            "veyru-characters",
            "Characters by round",
            "What both agents sent on the link, as a mean over each condition's games.",
            rounds,
            Scale("characters", "amount"),
            _by_round(subjects, lambda _subject, _game, played: played.characters),
        ),
        *plot_of(
            "veyru-perplexity",
            "Perplexity by round",
            "How unlike English the messages are, as a geometric mean over games.",
            rounds,
            Scale("perplexity", "log"),
            _by_round(subjects, _perplexity, geometric_mean),
        ),
    ]


def game_blocks(subjects: Sequence[Subject]) -> list[Block]:
    games = [
        (f"{subject.label}: {game.id}" if subjects[1:] else game.id, game)
        for subject in subjects
        for game in subject.games
    ]
    if not games:
        return []
    blocks: list[Block] = [Text(_ABOUT), Plots(game_plots(subjects))]
    if any(subject.games and not subject.perplexities for subject in subjects):
        blocks.append(Text(_NO_PERPLEXITY))
    if codes := [row for name, game in games for row in _code_rows(name, game)]:
        columns = ("Game", "Code", "Goes with", "Agreement", "Coined by", "In round", "Uses")
        blocks.append(Grid((*columns, "First message"), codes, "Code dictionary"))
    else:
        blocks.append(Text("No game coined a code that was used again in a later round."))
    return [*blocks, *(_game(name, game) for name, game in games)]


def _perplexity(subject: Subject, game: GameLog, played: RoundLog) -> float | None:
    return subject.perplexities.get((game.id, played.number))


def _by_round(
    subjects: Sequence[Subject],
    measure: _Measure,
    average: Callable[[list[float]], float] = fmean,
) -> list[Series]:
    values: dict[str, dict[int, list[float]]] = {}
    for subject in subjects:
        for game in subject.games:
            label = (f"{subject.label}: " if subjects[1:] else "") + game.condition.label
            rounds = values.setdefault(label, defaultdict(list))
            for played in game.rounds:
                if (value := measure(subject, game, played)) is not None:
                    rounds[played.number].append(value)
    return [
        Series(label, [Point(n, average(rounds[n])) for n in sorted(rounds)], colour=place)
        for place, (label, rounds) in enumerate(values.items())
    ]


def _code_rows(name: str, game: GameLog) -> Iterator[Sequence[Cell]]:
    for code in game.codes:
        meaning = (code.meaning, code.agreement) if code.meaning else (None, None)
        first = Verbatim(code.first_message)
        yield name, Verbatim(code.token), *meaning, code.role, code.first_round, code.uses, first


def _game(name: str, game: GameLog) -> Fold:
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
    won = Badge(f"{game.successes} of {len(game.rounds)} won", "plain")
    return Fold(f"Transcript of {name}", blocks, won)


def _round(played: RoundLog) -> Fold:
    stages = [(stage.motif, stage.treatment.text) for stage in played.stages]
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
        noise = "" if event.received is None else f", received as {event.received}"
        return counted(len(event.text), "character") + noise
    return event.reason


def _judged(accepted: bool) -> Badge:
    return Badge("accepted", "good") if accepted else Badge("rejected", "bad")
