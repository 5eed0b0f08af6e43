"""The cases in `report.md`: a line each, those that fell short in full, and what was parsed."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest

from pytest_glossobench.core.blocks import Block, Cell, Facts, Grid, Section, Text
from pytest_glossobench.core.outcome import Exchange, Outcome, Record
from pytest_glossobench.models.request import CountRequest
from pytest_glossobench.report.render.size import clipped
from pytest_glossobench.report.sections.glosses import gloss_of, key_blocks
from pytest_glossobench.report.sections.scores import spelled
from pytest_glossobench.report.sections.subject import Subject, shows_details

_MOST_CASES, _LONGEST_TEXT = 2000, 2000

Place = tuple[int, int]
"""Of a run among the subjects, and of a record in that run."""


def case_sections(subject: Subject) -> list[Section]:
    every = subject.run.records
    records = [every[place] for _, place in sorted(chosen_cases([subject], _MOST_CASES))]
    if subject.run.scorecard.study:  # Its findings are of languages, and its rows are thousands.
        return [Section("Errors", [_in_full(subject, r) for r in records if r.verdict == "error"])]
    by_mode = _by_mode(records)
    omission = [Text(left_out(len(records), len(every)))] if len(records) < len(every) else []
    lines = [Section(mode, [_lines(subject, it)]) for mode, it in by_mode.items()]
    return [
        Section(
            "Cases", [*omission, *lines, Section("Key to the glosses", key_blocks([subject.run]))]
        ),
        Section("To review", [_in_full(subject, r) for r in records if r.verdict == "review"]),
        Section("Errors", [_in_full(subject, r) for r in records if r.verdict == "error"]),
        Section("Parsed replies", [Section(mode, _parsed(it)) for mode, it in by_mode.items()]),
    ]


def chosen_cases(subjects: Sequence[Subject], most: int) -> list[Place]:
    """The most telling first: in turn from each run, mode and verdict, the lowest score first."""
    groups = defaultdict(list)
    for run, subject in enumerate(subjects):
        for place, it in enumerate(subject.run.records):
            graded = (it.mode, it.id) in subject.grades
            groups[run, it.mode, it.verdict, graded].append(place)

    def lowest(run: int, places: list[int]) -> list[Place]:
        records = subjects[run].run.records
        return [(run, it) for it in heapq.nsmallest(most, places, lambda it: records[it].score)]

    turns = zip_longest(*(lowest(key[0], places) for key, places in groups.items()))
    return list(islice((place for turn in turns for place in turn if place), most))


def left_out(shown: int, total: int) -> str:
    """What to say of `chosen_cases`."""
    return (
        f"This report lists {shown:,} of the {total:,} cases: the lowest scores of each mode and "
        "verdict. Every score counts them all, and results.jsonl holds them all."
    )


def asked(exchanges: Iterable[Exchange]) -> list[Exchange]:
    """Less those that only count tokens, which are no model's answer."""
    return [it for it in exchanges if it.request.get("kind") != CountRequest.kind]


def verdict_of(outcome: Outcome) -> str:
    return f"error ({outcome.error_kind})" if outcome.error_kind else outcome.verdict


def grade_of(subject: Subject, record: Record) -> str:
    grade = subject.grades.get((record.mode, record.id))
    return ": ".join(filter(None, (grade.grade, grade.comment))) if grade else ""


def _by_mode(records: Iterable[Record]) -> dict[str, list[Record]]:
    groups = defaultdict(list)
    for record in records:
        groups[record.mode].append(record)
    return groups


def _lines(subject: Subject, records: Sequence[Record]) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            record.id,
            verdict_of(record),
            clipped(grade_of(subject, record)),
            record.score,
            clipped(record.message),
            "\n".join(" ".join(gloss for _, gloss in line) for line in gloss_of(record)),
            clipped(record.answer),
        )
        for record in records
    ]
    columns = ("Case", "Verdict", "Grade", "Score", "Message", "Gloss", "Answer")
    return Grid(columns, rows).without_blanks()


def _in_full(subject: Subject, record: Record) -> Section:
    facts = [(name, clipped(text, _LONGEST_TEXT)) for name, text in _facts(subject, record) if text]
    interlinear = [
        Grid([form for form, _ in line], [[gloss for _, gloss in line]])
        for line in gloss_of(record)
    ]
    return Section(f"{record.mode}: {record.id}", [*interlinear, Facts(facts)])


def _facts(subject: Subject, record: Record) -> Iterator[tuple[str, str]]:
    yield "message", record.message
    yield "expected", record.expected
    yield "answer", record.answer
    if record.verdict == "error" and (exchanges := asked(record.exchanges) or record.upstream):
        yield "reply", exchanges[-1].output
    yield verdict_of(record), record.reason or f"score {record.score:.3f}"
    yield "grade", grade_of(subject, record)
    yield "source", record.source


def _parsed(records: Sequence[Record]) -> list[Block]:
    pairs = [
        (record.id, clipped(_taken(record), _LONGEST_TEXT) or "(nothing)")
        for record in records
        if asked(record.exchanges) and not shows_details(record.mode)
    ]
    return [Facts(pairs)]


def _taken(record: Record) -> str:
    """The object in the reply or, where there was none, the text that was scored."""
    parsed = record.details.get("parsed") or record.details.get("attempts")
    if parsed:
        return spelled(parsed)
    # Where a case's message is the model's own, that is what was taken from the reply.
    return record.answer or (record.message if asked(record.exchanges)[0].label == "write" else "")
