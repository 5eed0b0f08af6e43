"""Which gates a run has, and floors. None passes on a score whose account is not sound."""

from collections.abc import Callable, Collection, Iterator
from functools import partial

from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.scorecard import GateResult, Run, Scorecard
from pytest_glossobench.language.config import Gates
from pytest_glossobench.metrics.paired import DIGITS
from pytest_glossobench.models.dialogue import WRITER
from pytest_glossobench.results.gates.baseline import Baseline
from pytest_glossobench.results.gates.new_marks import files_gate
from pytest_glossobench.results.gates.regression import Absent, Against, Unchecked
from pytest_glossobench.results.scoring.assemble import outcomes_of

_INCOMPLETE = {"cut": "the wall-clock budget cut it short", "interrupted": "it was interrupted"}


def check_gates(
    run: Run, gates: Gates, baseline: Baseline | None, selected: Collection[str] = ()
) -> tuple[GateResult, ...]:
    """`selected` names the modes that a filter let through: their gates may not be left out."""
    card, results = run.scorecard, []
    for name, found in _judged(run, gates, baseline):
        about = name.partition(":")[2]
        if not card.complete:
            why = _INCOMPLETE[card.extent]
            result = GateResult.of(False, [f"An incomplete run passes no gate, and {why}."])
        elif isinstance(found, GateResult):
            result = found
        elif isinstance(found, Absent) and _was_filtered_out(card, about, selected):
            result = GateResult(
                name="", status="not_applied", reason=f"In this filtered run {found}."
            )
        else:
            result = GateResult.of(False, [f"This gate cannot be checked: {found}."])
        reason = "\n".join([result.reason, *_warnings(card, about)])
        results.append(result.replace(name=name, reason=reason))
    return tuple(results)


def outage_gate(run: Run) -> GateResult | None:
    """A model that was not reached says nothing of the language, however low the floors are."""
    outcomes = (each for record in run.records for each in outcomes_of(record))
    if not (reasons := [each.reason for each in outcomes if each.error_kind == "backend"]):
        return None
    reason = (
        f"Answers lost to a failed back end: {len(reasons)}. They score 0, so this run does not "
        f"measure the language. The first: {reasons[0]}"
    )
    return GateResult(name="outage", status="failed", reason=reason)


def _judged(
    run: Run, gates: Gates, baseline: Baseline | None
) -> Iterator[tuple[str, GateResult | Unchecked]]:
    card = run.scorecard
    for name, floor in gates.min.items():
        yield f"min:{name}", _tried(partial(_floor, card, card.name_of(name), floor))
    missing = Unchecked("there is no baseline. Set --glossobench-baseline")
    against = Against(run, gates, baseline) if baseline else None
    if baseline and run.language.originals:
        # A few files are too few for a test, and one lie hardly moves a mean.
        yield "new_marks", _tried(partial(files_gate, run, baseline))
    elif against:
        yield from ((f"regression:{name}", found) for name, found in against.regressions())
    elif gates.baseline or gates.structure:
        yield "regression", missing
    if gates.max_flips is not None:
        yield "max_flips", _tried(partial(against.flips, gates.max_flips)) if against else missing


def _tried(gate: Callable[[], GateResult]) -> GateResult | Unchecked:
    try:
        return gate()
    except Unchecked as why:
        return why


def _floor(card: Scorecard, name: str, floor: float) -> GateResult:
    unrun = [
        axis for axis in ms_axes() if axis in card.provenance.planned and axis not in card.axes
    ]
    if name == "ms" and unrun:
        raise Absent(f"ms lacks {', '.join(unrun)}")
    if not (score := card.scores().get(name)):
        raise Absent(card.why_absent(name))
    parts = [*card.weights] if score.pairs_by == "axes" else [name]
    for part in parts:
        if not card.accounts[part].is_sound:
            raise Unchecked(f"{part} covers only {card.accounts[part]}. Mend or remove those")
    met = round(score.score - floor, DIGITS) >= 0
    shown = f"{score.score:.4f}" if met or round(score.score, 4) < floor else str(score.score)
    over = card.accounts.get(name) or ", ".join(parts)
    relation = "meets" if met else "is below"
    return GateResult.of(met, [f"{name} {shown} {relation} the floor of {floor:g}, over {over}."])


def _was_filtered_out(card: Scorecard, name: str, selected: Collection[str]) -> bool:
    """No filter narrows the corpus's structure, or leaves out a mode that lacks a model or data."""
    if name in selected and name not in card.provenance.planned:
        return False
    of_corpus = name in card.structure and WRITER not in card.provenance.models
    return card.extent == "filtered" and not of_corpus


def _warnings(card: Scorecard, name: str) -> Iterator[str]:
    """A gate on a score that cannot see the language would otherwise pass in silence."""
    covered = {"ms": {"ms", *card.weights}, "": {*card.axes}}.get(name, {name})
    for warning, names in card.warnings().items():
        if ours := [it for it in names if it in covered]:
            yield f"Warning, {', '.join(ours)}: {warning}"
