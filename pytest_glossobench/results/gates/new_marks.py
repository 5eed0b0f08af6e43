"""The gate of `pairs`: no file has a mark that the baseline does not hold."""

from pytest_glossobench.core.blocks import counted
from pytest_glossobench.core.marks import marked_mode, new_marks, tally, with_marks
from pytest_glossobench.core.plan import pairing_keys
from pytest_glossobench.core.scorecard import GateResult, Run
from pytest_glossobench.results.gates.baseline import Baseline, short_key
from pytest_glossobench.results.gates.regression import Absent


def files_gate(run: Run, baseline: Baseline) -> GateResult:
    """No file may go unjudged, unless a filter leaves it out."""
    card = run.scorecard
    if marked_mode() not in card.axes:
        raise Absent(card.why_absent(marked_mode()))
    records = {it.id: it for it in run.records if it.mode == marked_mode()}
    there, before = run.language.originals.keys(), baseline.scores.get(marked_mode(), {}).keys()
    gone, accepted = sorted(before - there), dict(baseline.marks)
    # A pair that was renamed is known by its original's text, and keeps its accepted marks.
    asked, keys = baseline.asked.get(marked_mode(), {}), pairing_keys(run, marked_mode())
    for name in sorted(keys.keys() - before):
        if old := next((it for it in gone if asked.get(it) == short_key(keys[name])), None):
            gone.remove(old)
            accepted[name] = accepted.get(old, ())
    new = new_marks(run, accepted)
    faults = [f"{counted(len(new), 'new mark')}: {tally(new)}."] if new else []
    faults += [
        f"{it.id} could not be judged: {it.reason}."
        for it in records.values()
        if it.verdict == "error"
    ]
    if gone:
        faults.append(
            f"Gone since the baseline: {', '.join(gone)}. If that is meant, save it anew."
        )
    if card.extent != "filtered" and (unjudged := sorted(there - records.keys())):
        faults.append(f"Left out by `max_rows`: {', '.join(unjudged)}.")
    reason = " ".join(faults) or f"No new mark in {counted(len(records), 'file')}."
    return with_marks(GateResult.of(not faults, [reason]), new)
