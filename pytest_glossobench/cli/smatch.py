"""`glossobench smatch`: exact Smatch between a file of predictions and a file of gold graphs."""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from pytest_glossobench.errors import InputError, Problem, Source, raise_if_any
from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.text import read_text
from pytest_glossobench.limits import MAX_PROBLEMS_PER_FILE
from pytest_glossobench.metrics.amr import Graph, GraphError, parse_graph
from pytest_glossobench.metrics.amr_bank import BankedGraph, split_bank
from pytest_glossobench.metrics.smatch import Match, Top, smatch, total


@dataclass(frozen=True, slots=True)
class _Pair:
    id: str | None
    match: Match
    error: Problem | None


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", type=Path, metavar="A.amr", help="the predicted graphs")
    parser.add_argument("b", type=Path, metavar="B.amr", help="the gold graphs, in the same order")
    parser.add_argument(
        "--top",
        choices=get_args(Top),
        default="concept",
        help="aligned roots match if they share a concept (the default), or in any case, "
        "as in smatch 1.0.4",
    )
    parser.add_argument("--json", action="store_true", help="print the totals and each pair's")


def run(arguments: argparse.Namespace) -> int:
    pairs = _score(arguments.a, arguments.b, arguments.top)
    whole = total(pair.match for pair in pairs)
    errors = [pair.error for pair in pairs if pair.error]
    unproven = sum(not pair.match.exact for pair in pairs)
    for error in errors:
        print(printable(str(error)), file=sys.stderr)
    if arguments.json:
        counts = {"top": arguments.top, "errors": len(errors), "unproven": unproven}
        print(json.dumps(_figures(whole) | counts | {"pairs": list(map(_pair_figures, pairs))}))
    else:
        print(f"F1         {whole.f1:.4f}")
        print(f"Precision  {whole.precision:.4f}  ({whole.matched} of {whole.triples_a} triples)")
        print(f"Recall     {whole.recall:.4f}  ({whole.matched} of {whole.triples_b} triples)")
        print(f"Pairs      {len(pairs)}  (--top={arguments.top})")
        if errors:
            print(f"Errors     {len(errors)}  (malformed predictions, which score 0)")
        if unproven:
            bounds = f"F1 lies between {whole.f1:.4f} and {whole.f1_upper_bound:.4f}"
            print(f"Unproven   {unproven}  (too large to prove: {bounds})")
    return 1 if errors else 0


def _score(path_a: Path, path_b: Path, top: Top) -> list[_Pair]:
    entries_a, entries_b = _read_banks(path_a, path_b)
    parsed = [_parse(path_b, entry) for entry in entries_b]
    raise_if_any([gold for gold in parsed if isinstance(gold, Problem)][:MAX_PROBLEMS_PER_FILE])
    golds = [gold for gold in parsed if isinstance(gold, Graph)]
    _check_pairing(path_a, entries_a, path_b, entries_b)
    pairs = []
    for entry_a, entry_b, gold in zip(entries_a, entries_b, golds, strict=True):
        name, predicted = entry_b.id or entry_a.id, _parse(path_a, entry_a)
        if isinstance(predicted, Problem):
            pairs.append(_Pair(name, Match(0, 0, gold.triples, 0), predicted))
        else:
            pairs.append(_Pair(name, smatch(predicted, gold, top), None))
    return pairs


def _read_banks(path_a: Path, path_b: Path) -> tuple[list[BankedGraph], list[BankedGraph]]:
    """Graphs with no blank line between them are one malformed entry, if the counts then agree."""
    splits_a, splits_b = _splits(path_a), _splits(path_b)
    pairs = ((a, b) for b in splits_b for a in splits_a if len(a) == len(b))
    return next(pairs, (splits_a[0], splits_b[0]))


def _splits(path: Path) -> list[list[BankedGraph]]:
    text = read_text(path)
    if entries := split_bank(text):
        blocks = split_bank(text, adjacent=False)
        # A file of one graph to a line is not one long entry.
        return [entries, blocks] if blocks[1:] or blocks[0].id or not entries[2:] else [entries]
    remedy = "Give graphs in PENMAN notation, with a blank line between them"
    raise InputError(Problem("The file holds no graph", remedy, Source(path)))


def _parse(path: Path, entry: BankedGraph) -> Graph | Problem:
    try:
        return parse_graph(entry.text)
    except GraphError as error:
        remedy = "Write it as (variable / concept :role value ...), with no blank line inside"
        return Problem(f"Bad graph: {error}", remedy, Source(path, entry.line + error.line - 1))


def _check_pairing(
    path_a: Path, in_a: list[BankedGraph], path_b: Path, in_b: list[BankedGraph]
) -> None:
    """Unequal counts cannot be paired. Unequal ids only warn, since parsers often number afresh."""
    shorter = min(len(in_a), len(in_b))
    place, drift = Source(path_a, in_a[min(shorter, len(in_a) - 1)].line), ""
    for a, b in zip(in_a, in_b, strict=False):
        if a.id and b.id and a.id != b.id:
            place, drift = Source(path_a, a.line), f"; the id {a.id!r} faces {b.id!r}"
            break
    if len(in_a) != len(in_b):
        cause = f"The number of graphs is {len(in_a)} here but {len(in_b)} in {path_b}{drift}"
        remedy = "Give one prediction for each gold graph, in order, with no blank line inside"
        raise InputError(Problem(cause, remedy, place))
    if drift:
        print(printable(f"{place}: warning: graphs are paired by position{drift}"), file=sys.stderr)


def _figures(match: Match) -> dict[str, object]:
    names = ("f1", "precision", "recall", "matched", "triples_a", "triples_b")
    return {name: getattr(match, name) for name in (*names, "upper_bound", "f1_upper_bound")}


def _pair_figures(pair: _Pair) -> dict[str, object]:
    return {"id": pair.id, **_figures(pair.match), "error": pair.error and pair.error.cause}
