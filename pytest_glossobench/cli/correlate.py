"""`glossobench correlate`: does this benchmark rank models as another one does?"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from pytest_glossobench.files.atomic import write_text
from pytest_glossobench.files.printing import figure, print_json, print_lines
from pytest_glossobench.files.text import refusal
from pytest_glossobench.metrics.correlation import rank_agreement
from pytest_glossobench.results.compare.external import read_scores

DIVERGENT = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shape = "{id: score}, or a list or CSV of model_id and score"
    parser.add_argument("--ours", type=Path, required=True, metavar="FILE", help=shape)
    parser.add_argument("--external", type=Path, required=True, metavar="FILE", help="likewise")
    parser.add_argument("--name", default="external", help="the other benchmark's name")
    parser.add_argument("--out", type=Path, metavar="FILE", help="also write the JSON here")
    parser.add_argument(
        "--overlap-free",
        action="store_true",
        help=f"the benchmarks share no data: exit {DIVERGENT} if they diverge",
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: argparse.Namespace) -> int:
    ours, theirs = read_scores(arguments.ours), read_scores(arguments.external)
    found = rank_agreement(ours, theirs)
    unmatched = sorted(ours.keys() ^ theirs.keys())
    result = {
        "schema_version": 1,
        "name": arguments.name,
        **asdict(found),
        "overlap_free": arguments.overlap_free,
        "unmatched": unmatched,
    }
    if arguments.out:
        _spare_other_files(arguments.out)
        write_text(arguments.out, json.dumps(result, indent=2) + "\n")
    if arguments.json:
        print_json(result)
    else:
        lines = [
            f"Against {arguments.name}, over {found.n} ids: "
            f"Spearman's rho {figure(found.spearman_rho)} (p = {figure(found.p, '.2g')}), "
            f"Kendall's tau {figure(found.kendall_tau)}",
            f"Verdict: {found.verdict}" if found.verdict else f"No verdict: {found.reason}.",
        ]
        print_lines(lines + [f"Scored in one file only: {', '.join(unmatched)}."] * bool(unmatched))
    return DIVERGENT if arguments.overlap_free and found.verdict == "divergent" else 0


def _spare_other_files(path: Path) -> None:
    if path.is_file() and (held := path.read_bytes()).strip() and b'"spearman_rho":' not in held:
        cause = "this file is not a result of correlate, and would be lost"
        raise refusal(path, None, cause, "Name a new file")
