"""The data behind the page's case table, in which all that repeats is stored once.

`cases.js` reads it. A text is an index into `texts`. A chat is an index into `turns`, whose
entries are [the chat before it or -1, role, text], so chats share whatever they begin with.
"""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from pytest_glossobench.core.outcome import Exchange, Outcome
from pytest_glossobench.files.escape import printable
from pytest_glossobench.models.request import ClassifyRequest, Message, ScoreRequest
from pytest_glossobench.report.render.size import clipped
from pytest_glossobench.report.render.web_page import Casebook
from pytest_glossobench.report.sections.case_lists import (
    Place,
    asked,
    chosen_cases,
    grade_of,
    left_out,
)
from pytest_glossobench.report.sections.glosses import gloss_of
from pytest_glossobench.report.sections.subject import Subject, shows_details
from pytest_glossobench.results.scoring.assemble import outcomes_of

Entry = list[Any]

_MOST_CASES = 5000
_BYTES_FOR_ROWS, _BYTES_IN_ALL = 2_500_000, 5_500_000
_LONGEST_FIELD, _LONGEST_TEXT = 10_000, 100_000
_MOST_MISFITS = 20

_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def casebook(subjects: Sequence[Subject]) -> Casebook:
    """As many cases as fit, and then as many of their prompts."""
    book = _Book(subjects)
    cases = book.fill(chosen_cases(subjects, _MOST_CASES), book.case, _BYTES_FOR_ROWS)
    prompted = [it for it, entry in cases.items() if any(o[-1] is None for o in _outcomes(entry))]
    whole = book.fill(prompted, book.exchanges, _BYTES_IN_ALL)
    for place, exchanges in whole.items():
        for outcome, own in zip(_outcomes(cases[place]), exchanges, strict=True):
            outcome[-1] = own
    total = sum(len(subject.run.records) for subject in subjects)
    omissions = [left_out(len(cases), total)] if len(cases) < total else []
    if bare := len(prompted) - len(whole):
        omissions.append(
            f"The prompts and replies of {bare:,} listed cases are only in results.jsonl."
        )
    data = {
        "runs": [printable(subject.label) for subject in subjects],
        "total": total,
        "cases": [cases[place] for place in sorted(cases)],
        "turns": list(book.turns),
        "texts": list(map(_shown, book.texts)),
    }
    return Casebook(_encode(data), " ".join(omissions))


def _encode(value: object) -> str:
    return _dumps(value).replace("<", "\\u003c")


def _shown(text: str) -> str:
    return printable(clipped(text, _LONGEST_TEXT))


def _outcomes(case: Entry) -> list[Entry]:
    """Each ends with its exchanges, or with None while they are left out."""
    return [case[-2], *(outcome for _, outcome in case[-1])]


class _Book:
    def __init__(self, subjects: Sequence[Subject]) -> None:
        self._subjects = subjects
        self.texts = {"": 0}
        self.turns: dict[tuple[int, int, int], int] = {}
        self._bytes = 0

    def fill(
        self, places: Sequence[Place], make: Callable[[Place], Entry], most: int
    ) -> dict[Place, Entry]:
        """The entries that fit in `most` bytes. One that does not leaves nothing behind."""
        made, misfits = {}, 0
        for place in places:
            texts, turns, size = len(self.texts), len(self.turns), self._bytes
            entry = make(place)
            self._count(entry)
            if self._bytes <= most:
                made[place] = entry
                continue
            while len(self.texts) > texts:
                self.texts.popitem()
            while len(self.turns) > turns:
                self.turns.popitem()
            self._bytes, misfits = size, misfits + 1
            if misfits > _MOST_MISFITS:
                break
        return made

    def case(self, place: Place) -> Entry:
        subject = self._subjects[place[0]]
        record = subject.run.records[place[1]]
        names = (record.mode, record.id, record.category or "", record.source)
        others = [
            *((f"{name} control", outcome) for name, outcome in record.controls.items()),
            *((f"seed {number}", outcome) for number, outcome in enumerate(record.repeats, 2)),
        ]
        # A game's details are its log, which the page shows as a transcript.
        outcome = partial(self._outcome, detailed=not shows_details(record.mode))
        return [
            place[0],
            *map(self._text, (*names, grade_of(subject, record))),
            outcome(record),
            [[self._text(name), outcome(other)] for name, other in others],
        ]

    def exchanges(self, place: Place) -> Entry:
        outcomes = outcomes_of(self._subjects[place[0]].run.records[place[1]])
        return [[*map(self._exchange, asked((*it.upstream, *it.exchanges)))] for it in outcomes]

    def _outcome(self, it: Outcome, detailed: bool) -> Entry:
        gloss, shares = gloss_of(it), _shares(it)
        drawn = {"gloss": gloss, "candidates": shares}
        details = {name: each for name, each in it.details.items() if not drawn.get(name)}
        texts = (
            *(it.verdict, it.error_kind or "", it.reason, it.message, it.answer, it.expected),
            _dumps(details) if details and detailed else "",
        )
        return [
            round(it.score, 6),
            *(self._text(clipped(text, _LONGEST_FIELD)) for text in texts),
            [[[self._text(part) for part in pair] for pair in line] for line in gloss],
            [[self._text(name), share] for name, share in shares],
            None if asked((*it.upstream, *it.exchanges)) else [],
        ]

    def _exchange(self, it: Exchange) -> Entry:
        remark = it.error or ("cut by the token limit" if it.finish == "length" else "")
        figures = [[self._text(name), *each] for name, *each in _figures(it)]
        kind = str(it.request.get("kind")) if figures else ""
        start = str(it.request.get("reply_start", ""))
        texts = (it.label, start if figures else it.output, it.reasoning, remark, kind)
        return [self._chat(it.messages), *map(self._text, texts), figures]

    def _chat(self, messages: Sequence[Message]) -> int:
        chat = -1
        for message in messages:
            turn = (chat, self._text(message.role), self._text(message.content))
            if turn not in self.turns:
                self.turns[turn] = len(self.turns)
                self._count(turn)
            chat = self.turns[turn]
        return chat

    def _text(self, text: str) -> int:
        if text not in self.texts:
            self.texts[text] = len(self.texts)
            self._count(_shown(text))
        return self.texts[text]

    def _count(self, value: object) -> None:
        self._bytes += len(_encode(value).encode()) + 1


def _shares(outcome: Outcome) -> list[tuple[str, float]]:
    """The figures for its candidates on which its verdict rests."""
    with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError):
        return [(name, _finite(it)) for name, it in outcome.details["candidates"].items()]
    return []


def _figures(exchange: Exchange) -> list[tuple[str, *tuple[float, ...]]]:
    """A reply that is figures, as rows with a name. One of another shape stays text."""
    kind = exchange.request.get("kind")
    with suppress(ValueError, TypeError, KeyError, AttributeError, OverflowError):
        if kind == ScoreRequest.kind:
            pairs = zip(exchange.request["continuations"], json.loads(exchange.output), strict=True)
            return [(str(text), _finite(figure), int(tokens)) for text, (figure, tokens) in pairs]
        if kind == ClassifyRequest.kind:
            return [(label, _finite(it)) for label, it in json.loads(exchange.output).items()]
    return []


def _finite(figure: float) -> float:
    """To three decimals. It raises on what JSON has no number for."""
    return round(figure * 1000) / 1000
