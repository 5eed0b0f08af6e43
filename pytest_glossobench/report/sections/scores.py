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
from pytest_glossobench.core.outcome import Estimate, Record, Table
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.score import Score
from pytest_glossobench.core.scorecard import GateResult, Run, Scorecard
from pytest_glossobench.report.sections.wording import (
    CONTROLS,
    VERDICT_TONES,
    VERDICTS,
    meaning_of,
)

_GATE_TONES: dict[str, Tone] = {"passed": "good", "failed": "bad", "not_applied": "plain"}


def verdict_counts(run: Run) -> dict[str, int]:
    counts = Counter[str](record.verdict for record in run.records)
    return {verdict: counts[verdict] for verdict in VERDICTS}


def tally(run: Run) -> Tally:
    counts = verdict_counts(run)
    words = {name: it if name == "pass" else f"{it} ({name})" for name, it in VERDICTS.items()}
    return Tally([(counts[name], words[name], VERDICT_TONES[name]) for name in VERDICTS])


def scores_of(cards: Iterable[Scorecard]) -> dict[str, Score]:
    """One of each name that any of them has, in the order of a scorecard."""
    found = {name: score for card in cards for name, score in card.scores().items()}
    names = _ordered(found, (*ms_axes(), "ms"))
    return {name: found[name] for name in sorted(names, key=lambda it: not found[it].of_cases)}


def doubted(card: Scorecard) -> set[str]:
    """The scores that have a warning. `ms` is no surer than its parts."""
    names = {name for each in card.warnings().values() for name in each}
    return names | ({"ms"} if names & card.weights.keys() else set())


def warnings_of(card: Scorecard) -> list[Notice]:
    return [Notice(f"{', '.join(names)}:", text) for text, names in card.warnings().items()]


def score_grid(card: Scorecard) -> Grid:
    scores = card.scores().values()
    controls = _ordered((name for each in scores for name in each.controls), CONTROLS)
    rows: list[list[Cell]] = [
        [
            Term(it.name),
            it.score,
            interval(it.ci),
            it.n or None,
            it.errors if it.name in card.axes else None,
            *(each.score if (each := it.controls.get(name)) else None for name in controls),
        ]
        for it in scores
    ]
    columns = ("Mode", "Score", "95% interval", "n", "Errors", *controls)
    return Grid(columns, rows, total="ms")


def strip_of(score: Score) -> Strip:
    """The line runs from 0 to 1, so a score on another scale has only its figures."""
    controls = {name: control.score for name, control in score.controls.items()}
    fits = score.score_range[1] == 1 and score.score >= 0
    return Strip(score.score if fits else None, score.ci, controls, text_of(interval(score.ci)))


def scorecard_blocks(card: Scorecard) -> list[Block]:
    blocks: list[Block] = [] if card.axes else [Text("No case ran.")]
    if card.study and not card.rankable:  # Nobody asked for its overall score, or for a rank.
        card = card.replace(ms=None, unasked=(*card.unasked, *ms_axes()))
        blocks.append(Text("Means over all the languages, whatever their condition and time."))
    shown = {name for summary in card.axes.values() for name in summary.controls}
    blocks += [score_grid(card), Facts([it for it in CONTROLS.items() if it[0] in shown])]
    blocks += warnings_of(card)
    # Of a game, a chain or compressed files, it is no news that they cannot be ranked.
    weightless = card.weights and not any(card.weights.values())
    if not (card.rankable or weightless or set(ms_axes()) <= set(card.unasked)):
        why = f"{'; '.join(card.unrankable_because)}. So a leaderboard would leave this run out."
        blocks.append(Notice("Not rankable:", why, "plain"))
    skipped = [(", ".join(modes), Text(why)) for why, modes in card.skips_by_reason().items()]
    return [*blocks, Section("Skipped", [Facts(skipped)] if skipped else [])]


def worse_cases(run: Run, gate: GateResult) -> list[Record]:
    """A gate on one mode names its cases by id alone, and one on several as `mode[id]`."""
    mode, named = gate.name.partition(":")[2], {}
    for it in run.records if gate.worse else ():
        named[it.id if it.mode == mode else f"{it.mode}[{it.id}]"] = it
    return [named[name] for name in gate.worse if name in named]


def gate_blocks(card: Scorecard, *, brief: bool = False) -> list[Block]:
    rows = [
        (
            Term(gate.name),
            Badge(gate.status.replace("_", " "), _GATE_TONES[gate.status]),
            Text(
                gate.reason.partition("\n")[0] if brief and gate.status != "failed" else gate.reason
            ),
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
    text = "The overall score (ms) on the rows of each register, and their weighted composite."
    grid = Grid(("Register", "", "ms", "Weight"), rows, total="composite")
    return [Text(text), grid] if rows else []


def mode_blocks(card: Scorecard) -> list[Block]:
    """Nothing here knows any one mode, so another package's is drawn like ours."""
    return [
        Section(
            mode,
            [
                Facts(list(_mode_facts(mode, card))),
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


def _mode_facts(mode: str, card: Scorecard) -> Iterator[tuple[str, Cell]]:
    summary, weight = card.axes[mode], card.weights.get(mode)
    if meaning := meaning_of(mode):
        yield "measures", meaning
    if account := card.accounts.get(mode):
        yield "covers", Text(str(account))
    kinds = ", ".join(f"{count} {kind}" for kind, count in summary.error_kinds.items())
    verdicts = f"{summary.passes:,} pass, {summary.reviews:,} review, {summary.errors:,} error"
    yield "verdicts", f"{verdicts} ({kinds})" if kinds else verdicts
    method = f" ({summary.ci_method})" if summary.ci and summary.ci_method else ""
    weighed = "" if weight in (None, 0, 1) else f", with weight {weight:g} in ms"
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
        yield "note", Text(note)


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
