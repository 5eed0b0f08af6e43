"""The credibility checklist: what a stranger would ask before believing the scores."""

from collections.abc import Sequence

from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.results.compare.parity import harness_breaches, unfair_differences

_MOST_CHANGES = 8


class Check(Frozen):
    name: str
    met: bool
    reason: str


def checklist(runs: Sequence[Run]) -> tuple[Check, ...]:
    """It judges only the runs on the report, and takes their configs at their word."""
    return _corpus(runs), _third_party(runs), _intervals(runs), parity(runs)


def _corpus(runs: Sequence[Run]) -> Check:
    faults, sources = [], []
    for run in runs:
        config = run.language.config
        stated = {"license": config.license, "origin": config.origin}
        if missing := [key for key, value in stated.items() if not value]:
            faults.append(f"The config of {config.language} sets no {' and no '.join(missing)}.")
        sources.append(f"{config.language} is under {config.license}, from {config.origin}.")
    return _check("Licensed public corpus", faults, " ".join(dict.fromkeys(sources)))


def _third_party(runs: Sequence[Run]) -> Check:
    name = "Third-party languages on the same harness"
    theirs = [run for run in runs if run.language.config.third_party]
    if not theirs:
        return _check(name, ["No language on this report has third_party: true in its config."])
    faults = [
        f"No third-party language ran with the prompts, unit, reader and model settings of "
        f"{run.scorecard.model_id} on {run.scorecard.language}."
        for run in runs
        if all(harness_breaches(run.scorecard, other.scorecard) for other in theirs)
    ]
    languages = ", ".join(dict.fromkeys(run.scorecard.language for run in theirs))
    return _check(name, faults, f"Made by others, and run under the same conditions: {languages}.")


def _intervals(runs: Sequence[Run]) -> Check:
    cards = [run.scorecard for run in runs]
    bare = [mode for card in cards for mode, summary in card.axes.items() if not summary.ci]
    bare += ["ms" for card in cards if card.ms is not None and not card.ms_ci]
    faults = [f"There is no interval for {', '.join(dict.fromkeys(bare))}."] if bare else []
    faults += ["A run has no scores." for card in cards if not card.axes]
    return _check("Intervals", faults, "Every score has a 95% interval.")


def parity(runs: Sequence[Run]) -> Check:
    if len(runs) == 1:
        why = "One run alone is compared with nothing. Name several to glossobench report."
        return _check("Parity", [why])
    earliest = {run.scorecard.language: run for run in reversed(runs)}
    changes = [
        change
        for b in runs[1:]
        for a in (runs[0], earliest[b.scorecard.language])
        for change in unfair_differences(a.scorecard, b.scorecard)
    ]
    named = list(dict.fromkeys(changes))
    more = " and more" if named[_MOST_CHANGES:] else ""
    faults = [f"The runs differ in {', '.join(named[:_MOST_CHANGES])}{more}."] if named else []
    shared = (
        "The runs share prompts, length unit, reader and model settings; "
        "those of one language also share data, primer and scoring."
    )
    return _check("Parity", faults, shared)


def _check(name: str, faults: Sequence[str], otherwise: str = "") -> Check:
    return Check(name=name, met=not faults, reason=" ".join(dict.fromkeys(faults)) or otherwise)
