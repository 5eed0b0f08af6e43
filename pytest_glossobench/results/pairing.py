"""Finds the cases of two runs that ask the same thing."""

from collections import defaultdict, deque
from collections.abc import Hashable, Mapping

from pytest_glossobench.language.config import AXES
from pytest_glossobench.modes.outcome import Record
from pytest_glossobench.results.scorecard import Run


def paired_records(a: Run, b: Run, mode: str) -> list[tuple[Record, Record]]:
    """By id where the meaning agrees too, then by meaning alone.

    Two languages may number the same meanings differently, or different meanings alike.
    """
    ours, theirs = ({r.id: r for r in run.records if r.mode == mode} for run in (a, b))
    meant_a, meant_b = _meanings(a, mode), _meanings(b, mode)
    partners = {
        case: case for case in ours if case in theirs and meant_a.get(case) == meant_b.get(case)
    }
    waiting: dict[Hashable, deque[str]] = defaultdict(deque)
    for case in sorted(theirs.keys() & meant_b.keys() - partners.keys()):
        waiting[meant_b[case]].append(case)
    for case in sorted(ours.keys() & meant_a.keys() - partners.keys()):
        if candidates := waiting[meant_a[case]]:
            partners[case] = candidates.popleft()
    return [(ours[case], theirs[partners[case]]) for case in sorted(partners)]


def _meanings(run: Run, mode: str) -> Mapping[str, Hashable]:
    """By case id; empty for a mode whose ids say it all."""
    language = run.language
    if mode in AXES:
        return {row.id: row.meaning for row in language.rows}
    if mode in ("strict_decode", "natural_interpret"):
        return {case.id: case.required for case in language.decode_cases}
    if mode == "roundtrip":
        return {case.id: case.english for case in language.round_trips}
    if mode == "smatch":
        return {case.id: " ".join(case.amr.split()) for case in language.graph_cases}
    return {}
