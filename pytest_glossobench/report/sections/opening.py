"""What a run leads with: what failed, what was measured, how it did, the doubts, what is next."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pytest_glossobench.core.blocks import (
    Badge,
    Cell,
    Grid,
    Headline,
    Notice,
    Opening,
    counted,
    row_anchor,
)
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.registry import ms_axes
from pytest_glossobench.core.score import Score
from pytest_glossobench.core.scorecard import GateResult, Run, Scorecard
from pytest_glossobench.files.printing import listed
from pytest_glossobench.models.dialogue import READER, WRITER
from pytest_glossobench.report.render.size import clipped
from pytest_glossobench.report.sections.scores import doubted, strip_of, tally, worse_cases
from pytest_glossobench.report.sections.subject import Subject
from pytest_glossobench.report.sections.wording import (
    CONTROL_NAMES,
    DIRECTIONS,
    sentence,
    term_of,
    title_of,
)

_LEVELS = ((0.8, "high"), (0.6, "fairly high"), (0.35, "middling"), (0.1, "low"))
"""By how much of the way a score has come from its floor to the top of its range."""
_VAGUE = 0.7
"""An interval that spans more of the range than this places a score nowhere."""
_MOST_DOUBTS, _MOST_STEPS = 2, 2
_LONGEST_REASON = 160
_PARTIAL = {
    "filtered": "Only the selected cases ran, so the scores are not the whole benchmark's.",
    "cut": "The run was cut short, so the scores cover only the cases that finished.",
    "interrupted": "The run was interrupted, so the scores cover only the cases that finished.",
}

Scores = Mapping[str, Score]


def first_screen(subject: Subject) -> list[Opening | Notice]:
    """A job, such as a study, speaks for the scores that it covers. The rest are told here."""
    run, card = subject.run, subject.run.scorecard
    jobs = [part for part in subject.parts if isinstance(part, Opening)]
    job, shown = Opening.joined(jobs), _shown(card, jobs)
    own = [part for part in subject.parts if isinstance(part, Headline)]
    rest = Opening(
        measured=[] if job.measured else [Headline(" ".join(_measured(run)))],
        result=[*_results(card, shown), *own, *_passed_gates(card)],
        next=list(_steps(run, shown)),
        figures=[_glance(card, shown), *([tally(run)] if card.axes and not jobs else [])],
    )
    trouble = Opening(failed=list(_failures(run, name_case=not job.failed)))
    if trouble.failed and not job.failed:
        trouble = replace(trouble, next=[Headline("Mend what failed, and run again.")])
    whole = Opening.joined([trouble, job, _doubts(card, shown, job), rest])
    all_clear = [] if jobs or whole.doubts else [Headline("Nothing fell short.")]
    notices = (*_remarks(card, bool(jobs)), *subject.parts, *subject.notices)
    whole = replace(whole, next=whole.next[:_MOST_STEPS] or all_clear)
    return [whole, *(it for it in notices if isinstance(it, Notice))]


def standing(score: Score, card: Scorecard | None = None) -> Badge:
    """A score in a word or two. It has a colour only if something is wrong with it."""
    if score.n and score.errors == score.n:
        return Badge("no answers", "bad")
    if card and any(_of(it) == score.name and it.status == "failed" for it in card.gates):
        return Badge("failed its gate", "bad")
    if not score.of_cases:
        return Badge(DIRECTIONS[score.direction], "plain")
    level = next((word for least, word in _LEVELS if _height(score) >= least), "very low")
    if "low" in level and 0 < score.n == score.passes and "ideal" in score.controls:
        level = "middling"
    if score.warnings or (card and score.name in doubted(card)):
        return Badge(f"{level}, but in doubt" if "high" in level else "in doubt", "warn")
    low, high = score.score_range
    if score.n == 1 or (score.ci and score.ci[1] - score.ci[0] > _VAGUE * (high - low)):
        return Badge("too few cases to tell", "plain")
    if score.may_be_guessing:
        return Badge("not clearly above guessing", "warn")
    return Badge(f"{level}, for so few examples" if "ideal" in score.controls else level, "strong")


def _of(gate: GateResult) -> str:
    """The score that it is set on, if on one."""
    return gate.name.partition(":")[2]


def _height(score: Score) -> float:
    floor, top = score.score_range
    if (ideal := score.controls.get("ideal")) and ideal.score > floor:
        top = ideal.score
    if chance := score.controls.get("chance"):
        floor = chance.score
    return (score.score - floor) / (top - floor) if top > floor else 0.0


def _shown(card: Scorecard, jobs: Sequence[Opening]) -> Scores:
    """Measures of the whole language are news if one is gated, or in a plain run with no model."""
    covered = {name for job in jobs for name in job.covers}
    covered |= {"ms"} if covered & card.weights.keys() else set()
    gated = {_of(gate) for gate in card.gates if not jobs}
    for_structure = not (jobs or card.provenance.models)
    entropy = card.scores().get("entropy")
    if entropy and math.isclose(2**entropy.score, entropy.n) and "entropy" not in gated:
        covered.add("entropy")  # No message repeats, so it only counts them.
    return {
        name: it
        for name, it in card.scores().items()
        if name not in covered and (it.of_cases or for_structure or name in gated)
    }


def _failures(run: Run, name_case: bool) -> Iterator[Headline]:
    failed = [gate for gate in run.scorecard.gates if gate.status == "failed"]
    worst: list[Record] = []
    for gate in failed[:1]:
        reason = gate.reason.partition("\n")[0]
        yield Headline(f"Gate {gate.name}: {reason}", "gates", "Gates")
        culprits = (worse_cases(run, it) or _lowest(run, _of(it)) for it in failed)
        worst = next(filter(None, culprits), []) if name_case else []
        yield from (_case("The worst case", record) for record in worst[:1])
    if failed[1:]:
        yield Headline(f"Also failed: {listed([gate.name for gate in failed[1:]])}.")
    if errors := [record for record in run.records if record.verdict == "error"]:
        text = f"{counted(len(errors), 'case')} got no answer, which scores 0."
        yield Headline(text, "cases:error:", "Show them")
        yield from [] if worst else [_case("The first", errors[0])]


def _lowest(run: Run, name: str) -> list[Record]:
    modes = run.scorecard.weights if name == "ms" else [name]
    records = (it for it in run.records if it.mode in modes)
    # A study's floor is on whole languages, in which a row that passed is no culprit.
    suspects = [it for it in records if it.verdict != "pass" or not run.scorecard.study]
    return [min(suspects, key=lambda it: it.score)] if suspects else []


def _case(which: str, record: Record) -> Headline:
    where = f" at {record.source}" if record.source else ""
    why = clipped(" ".join(record.reason.split()), _LONGEST_REASON)
    text = f"{which} is {record.id}{where}: {why or f'it scores {record.score:.3f}'}"
    return Headline(f"{text.rstrip('.')}.", row_anchor(record.mode, record.id), "Show it")


def _doubts(card: Scorecard, shown: Scores, job: Opening) -> Opening:
    """A warning's first sentence is the doubt, and the rest is its remedy."""
    doubts = [] if card.extent == "whole" else [Headline(f"Partial run. {_PARTIAL[card.extent]}")]
    warnings = [it for it in card.warnings().items() if "ms" in shown or it[1] != ["ms"]]
    lost = defaultdict(list)
    for name, account in card.accounts.items() if card.extent == "whole" else ():
        if not account.is_sound and (name in shown or name in job.covers):
            lost[str(account)].append(name)
    warnings[:0] = [(f"Scored on only {account}.", names) for account, names in lost.items()]
    remedies: dict[str, None] = {}
    for warning, names in warnings[:_MOST_DOUBTS]:
        doubt, *remedy = re.split(r"(?<=\.) (?=[A-Z])", warning, maxsplit=1)
        doubts.append(Headline(f"{', '.join(map(title_of, names))}: {doubt}"))
        remedies |= dict.fromkeys(map(sentence, remedy))
    if more := warnings[_MOST_DOUBTS:]:
        names = list(dict.fromkeys(name for _, each in more for name in each))
        text = f"{counted(len(more), 'more warning')}, of {listed(names)}."
        doubts.append(Headline(text, "scorecard", "Scorecard"))
    return Opening(doubts=doubts, next=[Headline(" ".join(remedies))] if remedies else [])


def _measured(run: Run) -> Iterator[str]:
    card, language = run.scorecard, run.language
    if not card.axes:
        alone = "Only its structure was measured." if card.scores() else ""
        yield f"No case of {language.name} ran. {alone}".strip()
        return
    kinds, cases = counted(len(card.axes), "kind"), counted(len(run.records), "case")
    yield f"{language.name} was put to {kinds} of test, {cases} in all."
    names = {seat: _model_name(card, seat) for seat in card.provenance.models}
    if writer := names.pop(WRITER, None):
        yield f"The writer of the messages was {writer}."
    if reader := names.pop(READER, None):
        aid = "the English for each word" if language.config.lookup else "word list"
        taught = language.primer and card.provenance.models[READER].get("kind") != "builtin"
        given = f", given the language's rules and {aid}" if taught else ""
        yield f"The reader of the messages was {reader}{given}."
    if names:
        also = " also" if writer or reader else ""
        yield f"It{also} used {listed(list(dict.fromkeys(names.values())))}."
    if all(model.get("kind") == "builtin" for model in card.provenance.models.values()):
        yield "No language model took part."


def _model_name(card: Scorecard, seat: str) -> str:
    model = card.provenance.models[seat]
    if model.get("kind") == "builtin":
        return "the built-in one, which learns from the corpus's other rows"
    kind = "Python code" if model.get("kind") == "python" else "model"
    return f"the {kind} {str(model.get('name')).rpartition('/')[2]}"


def _passed_gates(card: Scorecard) -> Iterator[Headline]:
    """Where all passed, a reader must know how much could have slipped through."""
    passed = [gate for gate in card.gates if gate.status == "passed"]
    if passed and any(gate.status == "failed" for gate in card.gates):
        yield Headline(f"It passed {counted(len(passed), 'other gate')}.")
    elif passed:
        catches = "; ".join(f"{_of(it)} {it.catches}" for it in passed if it.catches)
        catches = catches and f" The smallest drop that would be caught: {catches}."
        yield Headline(f"It passed {counted(len(passed), 'gate')}.{catches}", "gates", "Gates")


def _results(card: Scorecard, shown: Scores) -> Iterator[Headline]:
    if ms := shown.get("ms"):
        english = ms.controls.get("english")
        beside = f"; plain English gets {english.score:.3f}" if english else ""
        doubt = ", and in doubt" if "ms" in doubted(card) else ""
        yield Headline(f"The overall score is {ms.score:.3f} out of 1{doubt}{beside}.")
    levels = defaultdict(list)
    for it in sorted((it for it in shown.values() if it.name in card.axes), key=_height)[::-1]:
        levels[standing(it, card).text].append(it.name)
    if levels:
        yield Headline(" ".join(sentence(f"{it}: {', '.join(levels[it])}") for it in levels))


def _steps(run: Run, shown: Scores) -> Iterator[Headline]:
    if short := [it for it in shown.values() if it.reviews and not it.warnings]:
        it = min(short, key=_height)
        text = f"Look at {it.name}: {it.reviews:,} of its {counted(it.n, 'case')} fell short."
        lowest = "".join(f" {_case('The lowest', each).text}" for each in _lowest(run, it.name))
        yield Headline(text + lowest, f"cases:review:{it.name}", "Show them")


def _glance(card: Scorecard, shown: Scores) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            term_of(it),
            it.score,
            strip_of(it),
            standing(it, card),
            ", ".join(
                f"{words}\N{NO-BREAK SPACE}{it.controls[control].score:.2f}"
                for control, words in CONTROL_NAMES.items()
                if control in it.controls
            ),
        )
        for it in shown.values()
    ]
    columns = ("Test", "Score", "95% interval", "Standing", "Compare with")
    return Grid(columns, rows, total=title_of("ms")).without_blanks()


def _remarks(card: Scorecard, is_job: bool) -> Iterator[Notice]:
    """What was left out or cut, which no summary may pass over."""
    models = card.provenance.models
    if seats := [seat for seat, model in models.items() if model.get("kind") == "python"]:
        yield Notice(
            "Answered by Python code.",
            f"Unless the {' and the '.join(seats)} called a language model, this is a scripted "
            "baseline, which says nothing about any model.",
        )
    if idle := [gate for gate in card.gates if gate.status == "not_applied"]:
        first, *others = dict.fromkeys(gate.reason for gate in idle)
        why = "The table of gates gives each one's reason." if others else first
        yield Notice(f"Not applied: {', '.join(it.name for it in idle)}.", why, "plain")
    for why, names in card.skips_by_reason().items():
        names = [name for name in names if not (is_job and name in ms_axes())]
        if names and why != "not selected":  # That is told as a partial run.
            yield Notice(f"Skipped {', '.join(names)}:", why, "plain")
    cut = [
        f"{it.truncation_rate:.0%} in {name}"
        for name, it in card.axes.items()
        if it.truncation_rate
    ]
    if cut:
        yield Notice("Replies cut by the token limit:", f"{', '.join(cut)}.", "plain")
    if errors := list(_further_errors(card)):
        yield Notice("Further errors:", f"{', '.join(errors)}.")
    of_structure = card.structure.get("notes") if card.study or not is_job else None
    notes = (*card.notes, *(of_structure if isinstance(of_structure, list) else ()))
    yield from (Notice("Note:", str(note), "plain") for note in dict.fromkeys(notes))


def _further_errors(card: Scorecard) -> Iterator[str]:
    for name, it in card.axes.items():
        for control in ("english", "no_primer"):
            if control in it.controls and (count := it.controls[control].errors):
                yield f"{count} in the {control} control of {name}"
        if it.seeds and it.seeds.errors:
            yield f"{it.seeds.errors} on the further seeds of {name}"
