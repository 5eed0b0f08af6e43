"""The structure measures of stored runs as scores: with intervals, and tested between two runs."""

from typing import Any, cast

from pytest_glossobench.core.outcome import Estimate
from pytest_glossobench.core.scorecard import Run, Scorecard
from pytest_glossobench.metrics import jackknife
from pytest_glossobench.metrics.paired import Difference
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.results.structure import measure_structure


def structure_estimates(card: Scorecard) -> dict[str, Estimate]:
    """Of the measures that have a value. In a study, `n` counts languages."""
    found = cast(dict[str, Any], card.structure)
    return {
        name: Estimate(score=found[name], ci=found.get("ci", {}).get(name), n=_size(found, name))
        for name in MEASURES
        if found.get(name) is not None
    }


def why_undefined(card: Scorecard, name: str) -> str:
    reasons = cast(dict[str, str], card.structure.get("reasons", {}))
    return reasons.get(name, "it was not measured")


def structure_differences(a: Run, b: Run) -> dict[str, Difference]:
    """A minus B, for the measures that both have (topsim by one correlation). Studies have none."""
    ours, theirs = _with_shifts(a), _with_shifts(b)
    differences = {
        name: jackknife.difference(
            ours[name] - theirs[name],
            shifts,
            theirs["jackknife"][name],
            min(_size(ours, name), _size(theirs, name)),
        )
        for name, shifts in ours.get("jackknife", {}).items()
        if name in theirs.get("jackknife", {})
        and (name != "topsim" or ours["correlation"] == theirs["correlation"])
    }
    return {name: difference for name, difference in differences.items() if difference}


def _with_shifts(run: Run) -> dict[str, Any]:
    """A run from before there were intervals is measured again, if the messages are its corpus."""
    found = run.scorecard.structure
    if "jackknife" not in found and found.get("source") == "corpus":
        return measure_structure(run.language)
    return found


def _size(found: dict[str, Any], name: str) -> int:
    return int(found.get("languages") or found.get("sizes", {}).get(name) or found.get("n", 0))
