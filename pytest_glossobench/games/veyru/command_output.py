"""What the `veyru` commands print for people."""

from collections.abc import Iterator, Mapping, Sequence

from pytest_glossobench.files.printing import figure, interval, table
from pytest_glossobench.games.veyru.analysis import Figures, GameFigures
from pytest_glossobench.games.veyru.audit import Agreement, Labelled
from pytest_glossobench.games.veyru.judge import Ruling
from pytest_glossobench.models.request import NoAnswer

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
_LONGEST_QUOTE = 40


def games_lines(games: Sequence[GameFigures]) -> Iterator[str]:
    rows = [(game.id, f"{game.successes}/{game.rounds}", *_cells(game)) for game in games]
    yield from table([("game", *_COLUMNS), *rows])
    yield "For one game's rounds and codes, add --game ID."


def game_lines(game: GameFigures) -> Iterator[str]:
    rows = [(str(it.round), "yes" if it.success else "no", *_cells(it)) for it in game.by_round]
    whole = ("game", f"{game.successes}/{game.rounds}", *_cells(game))
    yield f"{game.id}: {game.condition}"
    yield from table([("round", *_COLUMNS), *rows, whole])
    yield (
        f"Pooled text: entropy {figure(game.pooled_entropy)}, "
        f"DEFLATE {figure(game.pooled_gzip_ratio)}. Surprisal: {figure(game.surprisal, '.4f')}."
    )
    yield from (f"Round {it.round}, {it.outcome}." for it in game.by_round if not it.success)
    for swap in game.swaps:
        yield f"From round {swap.round} the {swap.seat} is a newcomer: {swap.model}."
    if game.success_after_swap is not None:
        before, after = figure(game.success_before_swap), figure(game.success_after_swap)
        yield f"Share of rounds won: {before} before the swap, {after} after."
    if game.probe_success is not None:
        yield f"Share of probes understood: {figure(game.probe_success)}."
    yield ""
    agreed = [
        (it.token, str(it.round), it.meaning or "?", it.usage, repr(it.definition[:_LONGEST_QUOTE]))
        for it in game.agreed_codes
    ]
    if agreed:
        yield from table([("agreed code", "after round", "meaning", "uses", "definition"), *agreed])
        yield ""
    codes = [
        (
            code.token,
            code.role,
            code.meaning or "?",
            figure(code.agreement, ".2f"),
            str(code.uses),
            f"round {code.first_round}: {code.first_message[:_LONGEST_QUOTE]!r}",
        )
        for code in game.codes
    ]
    header = ("recurring code", "role", "likely meaning", "agreement", "uses", "first use")
    yield from table([header, *codes]) if codes else ["No made-up token recurred in a later round."]


def _cells(figures: Figures) -> tuple[str, ...]:
    return (
        *map(str, (figures.messages, figures.characters, figures.vocabulary)),
        figure(figures.non_english_share, ".0%"),
        figure(figures.entropy),
        figure(figures.gzip_ratio),
        figure(figures.perplexity, ".0f"),
    )


def audit_lines(
    judge: str,
    parts: Mapping[str, Agreement],
    judged: Sequence[tuple[Labelled, Ruling | NoAnswer]],
    explain: bool,
) -> Iterator[str]:
    header = ("rows", "n", "accuracy", "95% interval", "labelled false", "accepted", "95% interval")
    rows = [
        (
            name.replace("_", " "),
            str(it.n),
            figure(it.accuracy),
            interval(it.accuracy_ci),
            str(it.negatives),
            figure(it.false_accept_rate),
            interval(it.false_accept_ci),
        )
        for name, it in parts.items()
    ]
    yield f"Judge: {judge}"
    yield from table([header, *rows])
    if failures := [it for _, it in judged if isinstance(it, NoAnswer)]:
        yield f"Rows with no ruling, which count as wrong: {len(failures)}. First: {failures[0]}"
    for row, ruling in judged if explain else ():
        if isinstance(ruling, Ruling) and ruling.accepted != row.label:
            yield f"\n{row.source}: labelled {str(row.label).lower()}\n  {row.action}"
            yield f"  {ruling.reason}"
