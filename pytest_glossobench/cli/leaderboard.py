"""`glossobench leaderboard`: the ranking of stored runs."""

import argparse
from pathlib import Path

from pytest_glossobench.cli.stored_runs import add_comparing_options, add_store_options, refuse
from pytest_glossobench.core.blocks import Block, Cell, Grid, Text, interval
from pytest_glossobench.files.printing import print_json
from pytest_glossobench.report.render.terminal import print_blocks
from pytest_glossobench.results.compare.leaderboard import Leaderboard, rank_runs
from pytest_glossobench.results.store.lookup import find_contenders
from pytest_glossobench.results.store.runs import load_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runs", nargs="*", type=Path, metavar="RUN", help="default: all the language's runs"
    )
    add_store_options(parser)
    add_comparing_options(parser)


def run(arguments: argparse.Namespace) -> int:
    runs = [load_run(folder) for folder in arguments.runs]
    runs = runs or find_contenders(arguments.out, arguments.lang, arguments.bench_version)
    board = rank_runs(runs)
    if arguments.json:
        print_json(board.model_dump())
    else:
        print_blocks(_blocks(board))
    return refuse("--strict-parity", board.parity if arguments.strict_parity else ())


def _blocks(board: Leaderboard) -> list[Block]:
    entries = (*board.ranked, *board.unranked)
    modes = list(dict.fromkeys(mode for entry in entries for mode in entry.axes))
    ranks = [entry.rank for entry in board.ranked]
    rows: list[tuple[Cell, ...]] = [
        (
            f"{entry.rank or '-'}{'=' if ranks.count(entry.rank) > 1 else ''}",
            entry.name,
            entry.language,
            entry.ms,
            interval(entry.ms_ci),
            *map(entry.axes.get, modes),
        )
        for entry in entries
    ]
    ties = "= marks runs that a paired test cannot tell from the best of their rank."
    lines = [ties] if len(set(ranks)) < len(ranks) else []
    lines += [
        f"Not ranked: {it.name}: {'; '.join(it.unrankable_because)}." for it in board.unranked
    ]
    lines += [*board.notes, *(f"No parity: {breach}." for breach in board.parity)]
    return [Grid(("rank", "id", "language", "ms", "95% interval", *modes), rows), *map(Text, lines)]
