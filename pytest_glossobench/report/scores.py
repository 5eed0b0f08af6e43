"""The scorecard and what qualifies it: notices, gates, registers, and the modes' own figures."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pydantic import JsonValue

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Facts,
    Grid,
    Notice,
    Number,
    Section,
    Strip,
    Tally,
    Term,
    Text,
    Tone,
    counted,
    interval,
    text_of,
)
from pytest_glossobench.core.outcome import Estimate, Summary, Table
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.scorecard import Run, Scorecard
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.report.wording import (
    CONTROLS,
    VERDICT_TONES,
    VERDICTS,
    meaning_of,
    sentence,
)
from pytest_glossobench.results.structure_scores import structure_estimates

_GATE_TONES: dict[str, Tone] = {"passed": "good", "failed": "bad", "not_applied": "plain"}
_PARTIAL = {
    "filtered": "Only the selected cases ran, so the scores are not the whole benchmark's.",
    "cut": "It was cut short, so the scores cover only the cases that finished.",
    "interrupted": "It was interrupted, so the scores cover only the cases that finished.",
}


def verdict_counts(run: Run) -> dict[str, int]:
    counts = Counter[str](record.verdict for record in run.records)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def tally(run: Run) -> Tally:
    counts = verdict_counts(run)
    words = {name: it if name == "pass" else f"{it} ({name})" for name, it in VERDICTS.items()}
    return Tally([(counts[name], words[name], VERDICT_TONES[name]) for name in VERDICTS])


def estimates(card: Scorecard) -> dict[str, Summary]:
    """Each mode that ran, and `ms`, whose `n` means nothing."""
    found = dict(card.axes)
    if card.ms is not None:
        found["ms"] = Summary(
            score=card.ms, ci=card.ms_ci, n=0, controls=card.control_ms, warnings=card.ms_warnings
        )
    return {mode: found[mode] for mode in modes_of([found])}


def all_estimates(card: Scorecard) -> dict[str, Summary]:
    """With the structure measures after them."""
    return estimates(card) | structure_summaries(card)


def structure_summaries(card: Scorecard) -> dict[str, Summary]:
    return {name: Summary(**dict(it)) for name, it in structure_estimates(card).items()}


def structure_notes(card: Scorecard) -> list[str]:
    """Those that the scorecard's own notes do not repeat."""
    notes = card.structure.get("notes")
    return [str(it) for it in notes if it not in card.notes] if isinstance(notes, list) else []


def modes_of(figures: Sequence[Iterable[str]]) -> list[str]:
    """Those of any of the runs, with `ms` right after the five axes that make it up.

    Structure measures come last.
    """
    names = _ordered((mode for each in figures for mode in each), (*ms_axes(), "ms"))
    return sorted(names, key=lambda name: name in MEASURES)


def asks_for_ms(card: Scorecard) -> bool:
    """False for a game or a chain, of which it is no news that it cannot be ranked."""
    return not set(ms_axes()) <= set(card.unasked)


def notices(card: Scorecard) -> Iterator[Notice]:
    if failed := [gate.name for gate in card.gates if gate.status == "failed"]:
        yield Notice(f"{counted(len(failed), 'gate')} failed:", f"{', '.join(failed)}.", "bad")
    if card.extent != "whole":
        yield Notice("Partial run.", _PARTIAL[card.extent])
    for warning, names in card.warnings().items():
        yield Notice(f"{', '.join(names)}:", warning)
    if not card.rankable and asks_for_ms(card):
        why = f"{'; '.join(card.unrankable_because)}. So a leaderboard would leave this run out."
        yield Notice("Not rankable:", why, "plain")
    models = card.provenance.models
    if seats := [seat for seat, model in models.items() if model.get("kind") == "python"]:
        yield Notice(
            "Answered by Python code.",
            f"The {' and the '.join(seats)} came from the user's own code. Unless that calls a "
            "language model, this is a scripted baseline, which says nothing about any model.",
        )


def score_grid(card: Scorecard) -> Grid:
    figures = all_estimates(card)
    controls = _ordered((name for each in figures.values() for name in each.controls), CONTROLS)
    rows: list[list[Cell]] = [
        [
            Term(mode, meaning_of(mode) if mode in MEASURES else ""),
            summary.score,
            interval(summary.ci),
            summary.n or None,
            summary.errors if mode in card.axes else None,
            *(each.score if (each := summary.controls.get(name)) else None for name in controls),
        ]
        for mode, summary in figures.items()
    ]
    columns = ("Mode", "Score", "95% interval", "n", "Errors", *controls)
    return Grid(columns, rows, total="ms")


def strip_of(summary: Summary) -> Strip:
    low, high = summary.score_range

    def placed(score: float) -> float:
        return (score - low) / (high - low)

    ci = summary.ci and (placed(summary.ci[0]), placed(summary.ci[1]))
    controls = {name: placed(control.score) for name, control in summary.controls.items()}
    return Strip(placed(summary.score), ci, controls, text_of(interval(summary.ci)))


def scorecard_blocks(card: Scorecard) -> list[Block]:
    blocks: list[Block] = [] if card.axes else [Text("No case ran.")]
    blocks += [score_grid(card)] if all_estimates(card) else []
    shown = {name for summary in card.axes.values() for name in summary.controls}
    blocks += [Facts([(name, text) for name, text in CONTROLS.items() if name in shown])]
    blocks += [Text(sentence(note)) for note in (*card.notes, *structure_notes(card))]
    if skipped := [(", ".join(modes), reason) for reason, modes in card.skips_by_reason().items()]:
        blocks.append(Section("Skipped", [Facts(skipped)]))
    return blocks


def gate_blocks(card: Scorecard, *, brief: bool = False) -> list[Block]:
    rows = [
        (
            Term(gate.name),
            Badge(gate.status.replace("_", " "), _GATE_TONES[gate.status]),
            " ".join(gate.reason.split("\n")[: 1 if brief and gate.status != "failed" else None]),
        )
        for gate in sorted(card.gates, key=lambda gate: gate.status != "failed")
    ]
    return [Grid(("Gate", "Status", "Why"), rows)] if rows else []


def registers(card: Scorecard) -> dict[str, float]:
    return {name: score for name, score in card.register_ms.items() if score is not None}


def register_blocks(card: Scorecard) -> list[Block]:
    scores = registers(card)
    weights = card.provenance.settings.get("register_weights")
    rows: list[Sequence[Cell]] = [
        (name, Strip(score), score, _weight(weights, name)) for name, score in scores.items()
    ]
    about = "The overall score (ms) on the rows of each register, and their weighted composite."
    grid = Grid(("Register", "", "ms", "Weight"), rows, total="composite")
    return [Text(about), grid] if rows else []


def mode_blocks(card: Scorecard) -> list[Block]:
    """Nothing here knows any one mode, so another package's is drawn like ours."""
    return [
        Section(
            mode,
            [
                Facts(list(_mode_facts(mode, summary, card.weights.get(mode)))),
                *(_grid(table) for table in summary.tables if table.rows),
            ],
        )
        for mode, summary in card.axes.items()
    ]


def spelled(value: JsonValue) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _ordered(names: Iterable[str], first: Iterable[str]) -> list[str]:
    found = dict.fromkeys(names)
    return list({name: None for name in first if name in found} | found)


def _mode_facts(mode: str, summary: Summary, weight: float | None) -> Iterator[tuple[str, str]]:
    if meaning := meaning_of(mode):
        yield "measures", meaning
    kinds = ", ".join(f"{count} {kind}" for kind, count in summary.error_kinds.items())
    verdicts = f"{summary.passes:,} pass, {summary.reviews:,} review, {summary.errors:,} error"
    yield "verdicts", f"{verdicts} ({kinds})" if kinds else verdicts
    method = f" ({summary.ci_method})" if summary.ci and summary.ci_method else ""
    weighed = "" if weight in (None, 1) else f", with weight {weight:g} in ms"
    yield "score", _stated(summary) + method + weighed
    for name, control in summary.controls.items():
        errors = f", with {counted(control.errors, 'error')}" if control.errors else ""
        yield name, f"{_stated(control)} on {counted(control.n, 'case')}{errors}"
    if summary.truncation_rate:
        yield "cut short", f"{summary.truncation_rate:.1%} of replies reached the token limit"
    if seeds := summary.seeds:
        each = ", ".join(f"{score:.3f}" for score in seeds.scores)
        yield "seeds", f"{each}: mean {seeds.mean:.3f}, SD {seeds.sd:.3f}"
        if seeds.errors:
            yield "errors on the further seeds", str(seeds.errors)
    if clusters := summary.cluster_scores:
        yield "clusters", "; ".join(f"{name} {score:.3f}" for name, score in clusters.items())
    for note in summary.notes:
        yield "note", note


def _stated(estimate: Estimate) -> str:
    bounds = interval(estimate.ci)
    return f"{estimate.score:.3f}" + (f" {bounds.text}" if bounds else ", with no interval")


def _grid(table: Table) -> Grid:
    width = max(map(len, (table.columns, *table.rows)))
    rows = [(*row, *[None] * (width - len(row))) for row in table.rows]
    return Grid((*table.columns, *[""] * (width - len(table.columns))), rows, table.title)


def _weight(weights: JsonValue, name: str) -> Number | None:
    weight = weights.get(name) if isinstance(weights, dict) else None
    return Number(f"{weight:.2f}") if isinstance(weight, int | float) else None
