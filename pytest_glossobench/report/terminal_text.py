"""A run as lines of plain text."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

from pytest_glossobench.core.blocks import Opening, counted
from pytest_glossobench.core.outcome import Estimate, Summary
from pytest_glossobench.core.scorecard import Run, Scorecard
from pytest_glossobench.report.opening import opening_of
from pytest_glossobench.report.scores import asks_for_ms, structure_notes, structure_summaries
from pytest_glossobench.report.subject import Subject
from pytest_glossobench.report.terminal import terminal_lines
from pytest_glossobench.report.wording import CONTROLS_IN_BRIEF, listed, meaning_of


def run_lines(run: Run, width: int = 100) -> Iterator[str]:
    subject = Subject.of(run, None)
    opening = opening_of(subject)
    has_job = any(isinstance(it, Opening) for it in subject.parts)
    yield from terminal_lines([opening if has_job else replace(opening, figures=())], width=width)
    yield ""
    yield from scorecard_lines(run.scorecard)


def scorecard_lines(card: Scorecard) -> Iterator[str]:
    yield from _table(card)
    yield from _key(card)
    yield ""
    for name, summary in card.axes.items():
        for place, remark in enumerate(_remarks(summary)):
            yield f"{' ' * len(name)}  {remark}" if place else f"{name}: {remark}"
    if registers := _figures(card.register_ms, [*card.register_ms]):
        yield f"ms by register: {registers}"
    if mantel := _figures(card.structure, ["topsim_p"]):
        yield f"structure: {mantel}"
    for reason, names in card.skips_by_reason().items():
        yield f"skipped {', '.join(names)}: {reason}"
    for gate in card.gates:
        status = gate.status.replace("_", " ")
        yield f"gate {gate.name} {status}: " + gate.reason.replace("\n", "\n  ")
    yield from card.notes
    yield from structure_notes(card)
    for warning, names in card.warnings().items():
        yield f"WARNING {', '.join(names)}: {warning}"
    if asks_for_ms(card):
        why_not = f"not rankable: {'; '.join(card.unrankable_because)}"
        yield "rankable: whole enough for a leaderboard" if card.rankable else why_not


def _table(card: Scorecard) -> Iterator[str]:
    controls = sorted({name for each in card.axes.values() for name in each.controls})
    rows = [["mode", "score", "95% interval", "n", "errors", *controls]]
    for name, each in card.axes.items():
        beside = [_score(each.controls.get(control)) for control in controls]
        rows.append(
            [name, _score(each), _interval(each.ci), str(each.n), str(each.errors), *beside]
        )
    if card.ms is not None:
        beside = [_score(card.control_ms.get(control)) for control in controls]
        rows.append(["ms", f"{card.ms:.3f}", _interval(card.ms_ci), "", "", *beside])
    structure = structure_summaries(card)
    rows += [[name, _score(it), _interval(it.ci), str(it.n)] for name, it in structure.items()]
    widths = [max(map(len, column)) for column in zip_longest(*rows, fillvalue="")]
    for name, *cells in rows if rows[1:] else ():
        figures = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=False))
        meaning = f"({meaning_of(name)})" if name in structure else ""
        yield "  ".join([name.ljust(widths[0]), *figures, meaning]).rstrip()


def _key(card: Scorecard) -> Iterator[str]:
    terms = {name: meaning for name in card.axes if (meaning := meaning_of(name))}
    if card.ms is not None:
        terms["ms"] = f"the overall score, from {listed(list(card.weights))}"
    controls = {name for summary in card.axes.values() for name in summary.controls}
    terms |= {
        name: f"the score of {it}" for name, it in CONTROLS_IN_BRIEF.items() if name in controls
    }
    yield from [""] if terms else []
    yield from (f"  {name} = {meaning}" for name, meaning in terms.items())


def _score(estimate: Estimate | None) -> str:
    return f"{estimate.score:.3f}" if estimate else ""


def _interval(ci: tuple[float, float] | None) -> str:
    return f"[{ci[0]:.3f}, {ci[1]:.3f}]" if ci else "none"


def _figures(values: Mapping[str, object], names: Sequence[str]) -> str:
    known = {name: value for name in names if isinstance(value := values.get(name), float)}
    return ", ".join(f"{name} {value:.3f}" for name, value in known.items())


def _remarks(summary: Summary) -> Iterator[str]:
    for kind, count in summary.error_kinds.items():
        yield f"{count} {kind} error{'s' * (count > 1)}"
    for name, control in summary.controls.items():
        if control.errors and name != "chance":
            yield f"errors in the {name} control: {control.errors}"
    if summary.truncation_rate:
        yield f"{summary.truncation_rate:.0%} of replies were cut by the token limit"
    if seeds := summary.seeds:
        yield f"over {len(seeds.scores)} seeds, mean {seeds.mean:.3f} and SD {seeds.sd:.3f}"
        if seeds.errors:
            yield f"errors on the further seeds: {seeds.errors}"
    if summary.ci and (clusters := summary.cluster_scores):
        each = ", ".join(f"{score:.2f}" for score in clusters.values())
        yield f"the interval rests on only {counted(len(clusters), 'independent score')}: {each}"
    yield from summary.notes
