"""`glossobench leaderboard`: the ranking of stored runs."""

import argparse
from pathlib import Path

from pytest_glossobench.cli.stored_runs import add_comparing_options, add_store_options, refuse
from pytest_glossobench.files.printing import figure, interval, print_json, print_lines, table
from pytest_glossobench.results.leaderboard import Leaderboard, rank_runs
from pytest_glossobench.results.lookup import find_contenders
from pytest_glossobench.results.store import load_run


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
        print_lines(_lines(board))
    return refuse("--strict-parity", board.parity if arguments.strict_parity else ())


def _lines(board: Leaderboard) -> list[str]:
    entries = (*board.ranked, *board.unranked)
    modes = list(dict.fromkeys(mode for entry in entries for mode in entry.axes))
    ranks = [entry.rank for entry in board.ranked]
    rows = [
        (
            f"{entry.rank or '-'}{'=' if ranks.count(entry.rank) > 1 else ''}",
            entry.name,
            entry.language,
            figure(entry.ms),
            interval(entry.ms_ci),
            *(figure(entry.axes.get(mode)) for mode in modes),
        )
        for entry in entries
    ]
    lines = table([("rank", "id", "language", "ms", "95% interval", *modes), *rows])
    if board.unranked:
        lines.insert(1 + len(board.ranked), "Not ranked:")
    if len(set(ranks)) < len(ranks):
        lines.append("= marks runs that a paired test cannot tell from the best of their rank.")
    lines += [f"{it.name}: {'; '.join(it.unrankable_because)}." for it in board.unranked]
    return [*lines, *board.notes, *(f"No parity: {breach}." for breach in board.parity)]
