"""`glossobench compare`: how each model's scores changed between two bench versions."""

import argparse
from pathlib import Path

from pytest_glossobench.cli.stored_runs import (
    add_comparing_options,
    add_store_options,
    comparison_blocks,
    refuse,
)
from pytest_glossobench.core.blocks import Block, Grid, Number, Text
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.printing import print_json
from pytest_glossobench.report.render.terminal import print_blocks
from pytest_glossobench.results.compare.comparison import Comparison, compare_runs
from pytest_glossobench.results.store.lookup import find_runs
from pytest_glossobench.results.store.runs import SCORECARD, load_run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("earlier", metavar="V1", help="a bench version, or a run's folder")
    parser.add_argument("later", metavar="V2", help="likewise; changes are V2 minus V1")
    add_store_options(parser, version=False)
    add_comparing_options(parser)


def run(arguments: argparse.Namespace) -> int:
    pairs, unmatched = _matched(arguments)
    comparisons = {name: compare_runs(later, earlier) for name, (earlier, later) in pairs.items()}
    if arguments.json:
        models = {
            name: comparison.figures() | {"scores": _scores(*pairs[name])}
            for name, comparison in comparisons.items()
        }
        print_json({"models": models, "unmatched": unmatched})
    else:
        blocks = [it for name in pairs for it in _blocks(comparisons[name], *pairs[name])]
        blocks += [Text(f"Ran only one version: {', '.join(unmatched)}.")] if unmatched else []
        print_blocks(blocks, verbose=arguments.verbose)
    breaches = [
        f"the runs of {name} differ in {', '.join(comparison.parity)}"
        for name, comparison in comparisons.items()
        if comparison.parity
    ]
    return refuse("--strict-parity", breaches if arguments.strict_parity else ())


def _matched(arguments: argparse.Namespace) -> tuple[dict[str, tuple[Run, Run]], list[str]]:
    names = (arguments.earlier, arguments.later)
    if any((Path(name) / SCORECARD).exists() for name in names):
        first, second = (load_run(Path(name)) for name in names)
        return {second.scorecard.model_id: (first, second)}, []
    earlier, later = (
        {run.scorecard.model_id: run for run in find_runs(arguments.out, arguments.lang, version)}
        for version in names
    )
    pairs = {name: (earlier[name], later[name]) for name in earlier if name in later}
    if not pairs:
        cause = f"No id ran both {' and '.join(names)}"
        raise InputError(Problem(cause, "Run a model under the same id on each version"))
    return pairs, sorted(earlier.keys() ^ later.keys())


def _scores(earlier: Run, later: Run) -> dict[str, dict[str, float]]:
    """Each version's score on all its own cases, which a paired test may not cover."""
    before, after = (
        {name: it.score for name, it in run.scorecard.scores().items() if it.of_cases}
        for run in (earlier, later)
    )
    return {
        mode: {"before": score, "after": after[mode], "change": after[mode] - score}
        for mode, score in before.items()
        if mode in after
    }


def _blocks(comparison: Comparison, earlier: Run, later: Run) -> list[Block]:
    rows = [
        (mode, it["before"], it["after"], Number(f"{it['change']:+.3f}"))
        for mode, it in _scores(earlier, later).items()
    ]
    whole = Grid(("Mode", "Before", "After", "Change"), rows, "On all of each version's cases:")
    return [*comparison_blocks(comparison, later, earlier), whole]
