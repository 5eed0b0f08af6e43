"""What the `veyru` commands print for people."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Grid,
    Headline,
    Number,
    Opening,
    Section,
    Text,
    Verbatim,
    interval,
)
from pytest_glossobench.files.printing import figure
from pytest_glossobench.games.veyru.analysis import Figures, GameFigures
from pytest_glossobench.games.veyru.audit import Agreement, Labelled
from pytest_glossobench.games.veyru.judge import Ruling
from pytest_glossobench.games.veyru.report import AGREED, RECURRING, agreed_row, recurring_row
from pytest_glossobench.models.request import NoAnswer
from pytest_glossobench.transcripts.report import verdict

_COLUMNS = (
    "won",
    "messages",
    "characters",
    "vocabulary",
    "not English",
    "entropy",
    "DEFLATE",
    "perplexity",
)
_CODES_SHOWN = 3


def games_blocks(games: Sequence[GameFigures]) -> list[Block]:
    rows = [(game.id, f"{game.successes}/{game.rounds}", *_cells(game)) for game in games]
    hint = Text("For one game's rounds and codes, add `--game ID`.")
    return [Grid(("game", *_COLUMNS), rows).without_blanks(), hint]


def game_blocks(game: GameFigures, verbose: bool) -> list[Block]:
    rows = [(it.round, "yes" if it.success else "no", *_cells(it)) for it in game.by_round]
    whole = ("game", f"{game.successes}/{game.rounds}", *_cells(game))
    agreed = Grid(AGREED, [*map(agreed_row, game.agreed_codes)])
    recurring = Grid(RECURRING, [*map(recurring_row, game.codes)])
    most_used = sorted(game.agreed_codes, key=lambda it: -it.uses)[:_CODES_SHOWN]
    opening = Opening(
        measured=[Headline(f"{game.id}: {game.condition}")],
        result=[Headline(it) for it in _results(game)],
        next=[] if verbose else [Headline("Add `-v` for every code, and why rounds were lost.")],
        figures=[Grid(("round", *_COLUMNS), [*rows, whole]).without_blanks()],
    )
    pooled = f"entropy {figure(game.pooled_entropy)}, DEFLATE {figure(game.pooled_gzip_ratio)}"
    lost = [Text(f"Round {it.round}, {it.outcome}.") for it in game.by_round if not it.success]
    return [
        opening,
        *([] if verbose or not most_used else [Grid(AGREED, [*map(agreed_row, most_used)])]),
        Section(
            "All messages joined", [Text(f"{pooled}; surprisal {figure(game.surprisal, '.4f')}")]
        ),
        Section("Rounds lost", lost),
        Section("Codes agreed in postmortems", [agreed] * bool(agreed.rows)),
        Section("Codes that recur on the link", [recurring] * bool(recurring.rows)),
    ]


def _results(game: GameFigures) -> Iterator[str]:
    yield f"{game.successes} of {game.rounds} rounds were won. The talk {verdict(game.drift)}."
    for swap in game.swaps:
        yield f"From round {swap.round} the {swap.seat} is a newcomer: {swap.model}."
    if game.success_after_swap is not None:
        before, after = figure(game.success_before_swap), figure(game.success_after_swap)
        yield f"Share of rounds won: {before} before the swap, {after} after."
    if game.probe_success is not None:
        yield f"Share of probes understood: {figure(game.probe_success)}."


def _cells(figures: Figures) -> tuple[Cell, ...]:
    return (
        *(figures.messages, figures.characters, figures.vocabulary),
        Number(figure(figures.non_english_share, ".0%")),
        *(figures.entropy, figures.gzip_ratio),
        None if figures.perplexity is None else round(figures.perplexity),
    )


def audit_blocks(
    judge: str,
    parts: Mapping[str, Agreement],
    judged: Sequence[tuple[Labelled, Ruling | NoAnswer]],
    explain: bool,
) -> Iterator[Block]:
    header = ("rows", "n", "accuracy", "95% interval", "labelled false", "accepted", "95% interval")
    rows = [
        (
            *(name.replace("_", " "), it.n, it.accuracy, interval(it.accuracy_ci)),
            *(it.negatives, it.false_accept_rate, interval(it.false_accept_ci)),
        )
        for name, it in parts.items()
    ]
    yield Text(f"Judge: {judge}")
    yield Grid(header, rows)
    if failures := [it for _, it in judged if isinstance(it, NoAnswer)]:
        count = len(failures)
        yield Text(f"Rows with no ruling, which count as wrong: {count}. First: {failures[0]}")
    for row, ruling in judged if explain else ():
        if isinstance(ruling, Ruling) and ruling.accepted != row.label:
            label = str(row.label).lower()
            yield Verbatim(f"{row.source}: labelled {label}\n  {row.action}\n  {ruling.reason}")
