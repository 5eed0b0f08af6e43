"""Fidelity's part of a report: each row's marked text, and a study's arms side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Fold,
    Grid,
    Headline,
    Link,
    Marked,
    Notice,
    Number,
    Plots,
    Point,
    Scale,
    Searchable,
    Section,
    Series,
    Span,
    Text,
    Tone,
    plot_of,
    row_anchor,
    with_interval,
)
from pytest_glossobench.core.marks import Located, marks_in
from pytest_glossobench.core.outcome import Estimate, Record
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.modes.axes.cost import Cost, arm_name, billed_cost
from pytest_glossobench.modes.fidelity.opening import NAME, Verdict, anchor_of

TONES: dict[str, Tone] = {"lost": "warn", "contradicted": "bad", "added": "plain"}
_VERDICTS: dict[str, Tone] = {"pass": "good", "review": "warn", "error": "bad"}
_HOW_TO_READ = (
    "Lost: the short text no longer says it. Contradicted: the two disagree. Added: the original "
    "does not say it. A model made most of these judgements, so read them before you act on them."
)


@dataclass(frozen=True)
class Arm:
    """One language of a study."""

    name: str
    fidelity: Estimate
    cost: Cost

    def beats(self, other: "Arm") -> bool:
        return self.cost.ratio < other.cost.ratio and self.fidelity.score > other.fidelity.score


def blocks(runs: Sequence[Run]) -> list[Block]:
    leading: list[Block] = []
    body: list[Block] = []
    for number, run in enumerate(runs, 1):
        if NAME not in run.scorecard.axes:
            continue
        whose, suffix = (f"{run.label}: ", f"-{number}") if runs[1:] else ("", "")
        verdict = Verdict(run)
        leading += _unjudged(run, whose)
        if arms := _arms(run):
            leading.append(Headline(whose + _choice(arms), NAME))
            body += [_trade_off(arms, whose, suffix), _arm_table(arms, whose.rstrip(": "))]
        elif not runs[1:]:
            leading.append(verdict.opening())
        found = _files(verdict) if run.language.originals else [_texts(verdict, not runs[1:])]
        body += [Text(whose + _HOW_TO_READ), Searchable("Search the texts and marks", found)]
    return [*leading, Section("Fidelity", body)]


def _texts(verdict: Verdict, anchored: bool) -> Grid:
    """Rows with a new mark come first, and then the lowest scores."""
    new = {it.record.id for it in verdict.new}
    records = sorted(verdict.records, key=lambda it: (it.id not in new, it.score))
    rows: list[Sequence[Cell]] = [
        (
            Link.to_case(NAME, record.id),
            Badge(f"{record.verdict} {record.score:.2f}", _VERDICTS[record.verdict]),
            *_side_by_side(record),
            "; ".join(dict.fromkeys(filter(None, (it.why for it in marks_in(record))))),
        )
        for record in records
    ]
    anchors = [row_anchor(NAME, it.id) for it in records if anchored]
    columns = ("case", NAME, "original", "message", "why")
    return Grid(columns, rows, anchors=anchors).without_blanks()


def _files(verdict: Verdict) -> list[Block]:
    groups = {"New marks": verdict.new, "Accepted marks": verdict.accepted}
    tables = [
        _marks(title, marks)
        for title, marks in (groups if verdict.gate else {"Marks": verdict.marks}).items()
        if marks
    ]
    whole = [
        Fold(f"{it.id} beside its original", [Grid(("original", "short"), [_side_by_side(it)])])
        for it in verdict.records
    ]
    return [*tables, *whole]


def _marks(title: str, marks: Sequence[Located]) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            it.place,
            Badge(it.mark.kind, "plain" if it.mark.aside else TONES[it.mark.fault]),
            it.mark.original,
            it.mark.short,
            it.mark.why,
            it.original_place if it.mark.original else "",
        )
        for it in marks
    ]
    columns = ("where", "mark", "the original says", "the short file says", "why", "from")
    return Grid(columns, rows, title, anchors=list(map(anchor_of, marks))).without_blanks()


def _side_by_side(record: Record) -> tuple[Marked, Marked]:
    return _marked(record, "meaning", record.expected), _marked(record, "message", record.message)


def _marked(record: Record, side: str, text: str) -> Marked:
    findings: list[dict[str, Any]] = record.details.get("findings", [])
    spans, place = [], 0
    for it in sorted((it for it in findings if it["text"] == side), key=lambda it: it["start"]):
        if it["start"] >= place:  # The parts of a table's row share its place.
            marked = Span(text[it["start"] : it["end"]], it["fault"], TONES[it["fault"]])
            spans += [Span(text[place : it["start"]]), marked]
            place = it["end"]
    return Marked([span for span in (*spans, Span(text[place:])) if span.text])


def _unjudged(run: Run, whose: str) -> Iterator[Notice]:
    groups = run.scorecard.study.groups if run.scorecard.study else ()
    if names := [arm_name(group) for group in groups if NAME not in group.axes]:
        text = f"{'; '.join(names)}. It judges only English: for other messages, use `choice`."
        yield Notice(f"{whose}Fidelity has no score for:", text)


def _arms(run: Run) -> list[Arm]:
    groups = run.scorecard.study.groups if run.scorecard.study else ()
    return [
        Arm(arm_name(group), group.axes[NAME], cost)
        for group in groups
        if NAME in group.axes and (cost := billed_cost(group.axes))
    ]


def _choice(arms: Sequence[Arm]) -> str:
    best = [arm for arm in arms if not any(other.beats(arm) for other in arms)]
    best.sort(key=lambda arm: -arm.fidelity.score)
    told = [
        f"{arm.name} ({1 - arm.cost.ratio:.0%} saved, fidelity {arm.fidelity.score:.2f})"
        for arm in best[:3]
    ]
    more = f" and {len(best) - len(told)} more" if best[len(told) :] else ""
    return f"Unbeaten on {arms[0].cost.unit} saved and fidelity together: {', '.join(told)}{more}."


def _trade_off(arms: Sequence[Arm], whose: str, suffix: str) -> Plots:
    def points(beaten: bool) -> list[Point]:
        return [
            Point(
                1 - arm.cost.ratio,
                arm.fidelity.score,
                arm.cost.ci and (1 - arm.cost.ci[1], 1 - arm.cost.ci[0]),
                arm.fidelity.ci,
                label=arm.name,
            )
            for arm in arms
            if any(other.beats(arm) for other in arms) == beaten
        ]

    unit = arms[0].cost.unit
    caption = "Cheap and faithful is at the top right. Bars are 95% intervals."
    if "tokens" not in unit:
        caption += " To count tokens, set `length_unit: tokens:NAME` or name a local reader."
    series = [
        Series("unbeaten", points(beaten=False), "dot"),
        Series("beaten on both by another", points(beaten=True), "ring", None),
    ]
    title = f"{whose}{unit.capitalize()} saved against fidelity"
    x, y = Scale(f"share of {unit} saved", "linear"), Scale(NAME)
    return Plots(plot_of(f"saving-fidelity{suffix}", title, caption, x, y, series))


def _arm_table(arms: Sequence[Arm], title: str) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            arm.name,
            Number(f"{1 - arm.cost.ratio:.1%}"),
            with_interval(arm.fidelity),
            ", ".join(other.name for other in arms if other.beats(arm)),
        )
        for arm in sorted(arms, key=lambda arm: -arm.fidelity.score)
    ]
    return Grid(("arm", f"{arms[0].cost.unit} saved", NAME, "beaten on both by"), rows, title)
