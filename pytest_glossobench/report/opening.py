"""What a report and the terminal lead with: what was measured, how it did, and what is next."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_glossobench.core.blocks import Badge, Cell, Grid, Headline, Opening, Term, Tone, counted
from pytest_glossobench.core.outcome import Summary
from pytest_glossobench.core.scorecard import Run, Scorecard
from pytest_glossobench.metrics.intervals import UNIT
from pytest_glossobench.metrics.structure import MEASURES
from pytest_glossobench.models.dialogue import READER, WRITER
from pytest_glossobench.report.scores import estimates, strip_of, structure_summaries, tally
from pytest_glossobench.report.subject import Subject
from pytest_glossobench.report.wording import CONTROL_NAMES, listed, meaning_of, sentence, title_of

_LEVELS: tuple[tuple[float, str, Tone], ...] = (
    (0.8, "high", "good"),
    (0.6, "fairly high", "good"),
    (0.35, "middling", "plain"),
    (0.1, "low", "bad"),
    (-float("inf"), "very low", "bad"),
)
"""By how much of the way a score has come from its floor to the top of its range."""
_VAGUE = 0.7
"""An interval that spans more of the range than this places a score nowhere."""
_MOST_STEPS = 2


def opening_of(subject: Subject) -> Opening:
    """Failures first; then each job's own findings, and the scores for which no job speaks."""
    run, card = subject.run, subject.run.scorecard
    jobs = [part for part in subject.parts if isinstance(part, Opening)]
    own = [part for part in subject.parts if isinstance(part, Headline)]
    covered = {name for job in jobs for name in job.covers}
    rest = card.replace(axes={name: it for name, it in card.axes.items() if name not in covered})
    if covered & card.weights.keys():
        rest = rest.replace(ms=None)
    parts = [Opening(result=list(_gates(card)), next=list(_troubles(card))), *jobs]
    if rest.axes or not jobs:
        # An overall score that is missing or in doubt says less than a mode can.
        weak = card.ms is None or card.ms_warnings
        results = [*own, *_scores(rest)] if weak else [*_scores(rest), *own]
        measured = [] if jobs else [Headline(" ".join(_measured(run)))]
        figures = [_glance(rest), *([tally(run)] if card.axes and not jobs else [])]
        parts.append(Opening(measured, results, list(_steps(rest)), figures))
    else:
        parts.append(Opening(result=own))
    whole = Opening.joined(parts)
    return replace(whole, next=whole.next[:_MOST_STEPS])


def standing(summary: Summary) -> Badge:
    """A score in a word or two."""
    if summary.n and summary.errors == summary.n:
        return Badge("no answers", "bad")
    level = next(Badge(word, tone) for least, word, tone in _LEVELS if _height(summary) >= least)
    if summary.warnings:
        return Badge(f"{level.text}, but in doubt" if level.tone == "good" else "in doubt", "warn")
    low, high = summary.score_range
    if summary.n == 1 or (summary.ci and summary.ci[1] - summary.ci[0] > _VAGUE * (high - low)):
        return Badge("too few cases to tell", "plain")
    chance = summary.controls.get("chance")
    if chance and _lowest(summary) <= chance.score:
        return Badge("not clearly above guessing", "bad")
    return level


def _lowest(summary: Summary) -> float:
    return summary.ci[0] if summary.ci else summary.score


def _height(summary: Summary) -> float:
    floor, top = summary.score_range
    if chance := summary.controls.get("chance"):
        floor = chance.score
    return (summary.score - floor) / (top - floor) if top > floor else 0.0


def _measured(run: Run) -> Iterator[str]:
    card, language = run.scorecard, run.language
    if not card.axes:
        alone = "Only its structure was measured." if structure_summaries(card) else ""
        yield f"No case of {language.name} ran. {alone}".strip()
        return
    part = "" if card.extent == "whole" else ", in a partial run"
    kinds, cases = counted(len(card.axes), "kind"), counted(len(run.records), "case")
    yield f"{language.name} was put to {kinds} of test, {cases} in all{part}."
    names = {seat: _model_name(card, seat) for seat in card.provenance.models}
    if writer := names.pop(WRITER, None):
        yield f"The writer of the messages was {writer}."
    if reader := names.pop(READER, None):
        aid = "the English for each word" if language.config.lookup else "word list"
        given = f", given the language's rules and {aid}" if language.primer else ""
        yield f"The reader of the messages was {reader}{given}."
    if names:
        also = " also" if writer or reader else ""
        yield f"It{also} used {listed(list(dict.fromkeys(names.values())))}."
    if not card.provenance.models:
        yield "No language model took part."
    if all(summary.score_range == UNIT for summary in card.axes.values()):
        yield "Scores run from 0 to 1, and higher is better."


def _model_name(card: Scorecard, seat: str) -> str:
    model = card.provenance.models[seat]
    kind = "Python code" if model.get("kind") == "python" else "model"
    return f"the {kind} {str(model.get('name')).rpartition('/')[2]}"


def _gates(card: Scorecard) -> Iterator[Headline]:
    applied = [gate for gate in card.gates if gate.status != "not_applied"]
    failed = [gate.name for gate in applied if gate.status == "failed"]
    if failed:
        which = f"{len(failed)} of its {len(applied)} gates" if applied[1:] else "its gate"
        yield Headline(f"The run failed {which}.")
    elif applied:
        yield Headline(f"The run passed its {counted(len(applied), 'gate')}.")


def _scores(card: Scorecard) -> Iterator[Headline]:
    if card.ms is not None:
        english = card.control_ms.get("english")
        beside = f"; plain English gets {english.score:.3f}" if english else ""
        doubt = f" It rests on {listed(list(card.weights))} alone." if card.ms_warnings else ""
        yield Headline(f"The overall score is {card.ms:.3f} out of 1{beside}.{doubt}")
    levels = defaultdict(list)
    for name, summary in sorted(card.axes.items(), key=lambda each: -_height(each[1])):
        chance = summary.controls.get("chance")
        floor = f"; guessing {chance.score:.2f}" if chance and chance.score >= 0.005 else ""
        levels[standing(summary).text].append(f"{name} ({summary.score:.3f}{floor})")
    if levels:
        yield Headline(" ".join(sentence(f"{it}: {', '.join(levels[it])}") for it in levels))


def _troubles(card: Scorecard) -> Iterator[Headline]:
    """The most pressing first."""
    if failed := [gate.name for gate in card.gates if gate.status == "failed"]:
        yield Headline(f"See why {listed(failed)} failed.", "gates", "Gates")
    if errors := sum(summary.errors for summary in card.axes.values()):
        text = f"Find out why {counted(errors, 'case')} got no answer, which scores 0."
        yield Headline(text, "cases:error:", "Show them")
    if doubted := [name for name, summary in card.axes.items() if summary.warnings]:
        verb = "are" if doubted[1:] else "is"
        yield Headline(f"See why {listed(doubted)} {verb} in doubt.", "notices", "Warnings")


def _steps(card: Scorecard) -> Iterator[Headline]:
    if short := [name for name, it in card.axes.items() if it.reviews and not it.warnings]:
        name = min(short, key=lambda name: _height(card.axes[name]))
        summary = card.axes[name]
        which = ", which has the most room to improve" if short[1:] else ""
        fell = f"{summary.reviews:,} of its {counted(summary.n, 'case')} fell short"
        yield Headline(f"Look at {name}{which}: {fell}.", f"cases:review:{name}", "Show them")
    elif card.axes and not any(_troubles(card)):
        if card.ms_warnings:
            text = "Every case passed, but see why the overall score is in doubt."
            yield Headline(text, "notices", "Warnings")
        else:
            yield Headline("Every case passed, so there is nothing to look into.")


def _glance(card: Scorecard) -> Grid:
    figures = estimates(card)
    if "ms" in figures:  # It is no surer than its parts.
        parts = (summary for name, summary in card.axes.items() if name in card.weights)
        doubts = (warning for part in parts for warning in part.warnings)
        figures["ms"] = figures["ms"].replace(warnings=(*card.ms_warnings, *doubts))
    rows: list[Sequence[Cell]] = [
        (
            Term(title_of(mode), meaning_of(mode, card)),
            strip_of(summary),
            summary.score,
            standing(summary),
            _against(summary),
        )
        for mode, summary in figures.items()
    ]
    # With no model there are few modes, and structure is what the run is for.
    for name, it in ({} if card.provenance.models else structure_summaries(card)).items():
        if MEASURES[name].bounds[1] == 1:
            rows.append((Term(name, meaning_of(name)), strip_of(it), it.score, "", ""))
    columns = ("Test", "95% interval", "Score", "Standing", "Compare with")
    return Grid(columns, rows, total=title_of("ms")).without_blanks()


def _against(summary: Summary) -> str:
    known = (name for name in CONTROL_NAMES if name in summary.controls)
    pairs = (
        f"{CONTROL_NAMES[name]}\N{NO-BREAK SPACE}{summary.controls[name].score:.2f}"
        for name in known
    )
    return ", ".join(pairs)
