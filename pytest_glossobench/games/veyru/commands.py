"""`glossobench veyru`: analyse a game, export its language, or audit a judge."""

import argparse
import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import get_args

from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.files.documents import read_json_records
from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.printing import print_json, print_lines
from pytest_glossobench.files.text import refusal
from pytest_glossobench.games.veyru import audit
from pytest_glossobench.games.veyru.analysis import Surprisals, analyze, link_texts, totals
from pytest_glossobench.games.veyru.command_output import audit_blocks, game_blocks, games_blocks
from pytest_glossobench.games.veyru.export import export
from pytest_glossobench.games.veyru.games import games_of_log, games_of_run
from pytest_glossobench.games.veyru.glossogen import UNFINISHED
from pytest_glossobench.games.veyru.judge import Ruling
from pytest_glossobench.games.veyru.log import ROLES, GameLog
from pytest_glossobench.games.veyru.perplexities import save_perplexities
from pytest_glossobench.models.cache import cache_folder
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.report.render.terminal import print_blocks
from pytest_glossobench.results.store.runs import SCORECARD, folder_of

GPT2 = "openai-community/gpt2"
_FOR_A_NEWCOMER = "For a newcomer's learning curve, add --glossobench-also=newcomer,newcomer_choice"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    analysing = commands.add_parser("analyze", help="figures and codes, by round and by game")
    exporting = commands.add_parser("export", help="write a game's language as a language folder")
    auditing = commands.add_parser("audit-judge", help="measure a judge on labelled actions")
    for command in (analysing, exporting):
        command.add_argument(
            "log", type=Path, metavar="LOG", help="a run's folder or results, or a GlossoGen log"
        )
        command.add_argument("--game", metavar="ID", help="one game, where there are several")

    analysing.set_defaults(handle=_analyze)
    analysing.add_argument("-v", "--verbose", action="store_true", help="list every code")
    analysing.add_argument(
        "--perplexity",
        choices=("start-token", "glossogen", "off"),
        default="start-token",
        help="GPT-2 reads each message after a start token (the default), or without one as in "
        "GlossoGen, which leaves out messages of one token",
    )

    exporting.set_defaults(handle=_export)
    exporting.add_argument("--to", type=Path, required=True, metavar="DIR", help="a new folder")
    exporting.add_argument("--role", choices=ROLES, help="one side only (default: both)")
    exporting.add_argument("--rounds", type=_span, metavar="A-B", help="such as 6-15, 6- or 9")
    exporting.add_argument("--license", help="the data's licence (default: none is stated)")

    auditing.set_defaults(handle=_audit)
    auditing.add_argument(
        "labels",
        type=Path,
        metavar="LABELS.tsv",
        help="columns: procedure, seconds, face, intensity, action, label",
    )
    auditing.add_argument("--judge", metavar="SPEC", help="a model, in place of the naive reader")
    auditing.add_argument("--explain", action="store_true", help="show each disagreement")
    for command in (analysing, auditing):
        command.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    status: int = arguments.handle(arguments)
    return status


def _analyze(arguments: argparse.Namespace) -> int:
    games = _games(arguments.log, arguments.game)
    surprisals, missing = _surprisals(games, arguments.perplexity)
    figures = [analyze(game, surprisals) for game in games]
    folder = _run_folder(arguments.log)
    if folder and not missing and not arguments.game:
        measured = list(zip(games, figures, strict=True))
        try:
            save_perplexities(folder, measured, GPT2, arguments.perplexity == "start-token")
        except GlossobenchError as error:
            print(printable(f"warning: perplexities were not stored: {error}"), file=sys.stderr)
    if arguments.json:
        method = {"perplexity_method": arguments.perplexity, "perplexity_missing": missing}
        print_json(totals(figures) | method | {"games": [it.model_dump() for it in figures]})
    else:
        verbose = arguments.verbose
        blocks = games_blocks(figures) if figures[1:] else game_blocks(figures[0], verbose)
        print_blocks(blocks, verbose=verbose)
        print_lines([f"No perplexity: {missing}"] if missing else [])
    return 0


def _export(arguments: argparse.Namespace) -> int:
    game, *others = games = _games(arguments.log, arguments.game)
    if others:
        raise refusal(arguments.log, None, "there are several games", _choose_from(games))
    roles = (arguments.role,) if arguments.role else ROLES
    rows = export(game, arguments.to, roles, arguments.rounds, arguments.license)
    option = shlex.quote(f"--glossobench-config={arguments.to}")
    print_lines([f"Wrote {rows} rows. Score them with: pytest {option}", _FOR_A_NEWCOMER])
    return 0


def _audit(arguments: argparse.Namespace) -> int:
    rows = audit.read_labels(arguments.labels)
    if arguments.judge:
        with _opened(arguments.judge) as model:
            name, rulings = model.name, audit.rule_on(rows, model)
    else:
        name, rulings = "naive reader", audit.rule_on(rows)
    judged = list(zip(rows, rulings, strict=True))
    whole = audit.agreement(judged)
    parts = {
        part: audit.agreement([pair for pair in judged if pair[0].part == part])
        for part in get_args(audit.Part)
    }
    if arguments.json:
        print_json(
            {
                "judge": name,
                **whole.model_dump(),
                "parts": {part: figures.model_dump() for part, figures in parts.items()},
                "verdicts": [isinstance(it, Ruling) and it.accepted for it in rulings],
                "reasons": [it.reason if isinstance(it, Ruling) else str(it) for it in rulings],
            }
        )
    else:
        print_blocks(audit_blocks(name, {"all": whole, **parts}, judged, arguments.explain))
    return int(bool(whole.errors))


def _run_folder(log: Path) -> Path | None:
    folder = folder_of(log)
    return folder if log.is_dir() or (folder / SCORECARD).is_file() else None


def _games(log: Path, chosen: str | None) -> list[GameLog]:
    folder = _run_folder(log)
    found = games_of_run(folder) if folder else games_of_log(log, read_json_records(log))
    games = [game for game in found.values() if game]
    if errors := len(found) - len(games):
        print(f"warning: games left out because they ended in an error: {errors}", file=sys.stderr)
    if unfinished := sum(it.ending == UNFINISHED for game in games for it in game.rounds):
        print(f"warning: rounds with no result, counted as lost: {unfinished}", file=sys.stderr)
    for game in games:
        for caveat in game.caveats:
            print(printable(f"warning: {game.id}: {caveat}"), file=sys.stderr)
    if not games:
        remedy = "Name a run with finished games, or the JSON Lines log of a GlossoGen game"
        raise refusal(log, None, "there is no Veyru game here", remedy)
    if chosen is None:
        return games
    if matching := [game for game in games if game.id == chosen]:
        return matching
    raise refusal(log, None, f"no game has the id {chosen!r}", _choose_from(games))


def _choose_from(games: Sequence[GameLog]) -> str:
    return printable(f"Choose one with --game: {', '.join(game.id for game in games)}")


def _surprisals(games: Sequence[GameLog], method: str) -> tuple[Surprisals, str | None]:
    """By message, or else why there are none."""
    if method == "off":
        return {}, "it was turned off"
    texts = list(dict.fromkeys(text for game in games for text in link_texts(game)))
    try:
        with _opened(GPT2) as model:
            values = model.surprisal(texts, start_token=method == "start-token")
    except GlossobenchError as error:
        return {}, str(error)
    return dict(zip(texts, values, strict=True)), None


@contextmanager
def _opened(spec: str) -> Iterator[Model]:
    with closing(ModelPool(cache_folder(None))) as pool:
        yield pool.open(spec)


def _span(text: str) -> range:
    found = re.fullmatch(r"([0-9]{1,9})(?:(-)([0-9]{1,9})?)?", text)
    if found:
        first, dash, last = found.groups()
        if span := range(int(first), int(last or (sys.maxsize - 1 if dash else first)) + 1):
            return span
    raise argparse.ArgumentTypeError("write the rounds as 6-15, 6- or 9")
