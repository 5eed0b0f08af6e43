"""The data behind the page's case table, in which all that repeats is stored once.

`page.js` reads it. A text is an index into `texts`. A chat is an index into `turns`, whose
entries are [the chat before it or -1, role, text], so chats share whatever they begin with.
"""

import json
from collections.abc import Sequence

from pytest_glossobench.core.outcome import Exchange, Outcome, Record
from pytest_glossobench.files.escape import printable
from pytest_glossobench.models.request import Message
from pytest_glossobench.report.case_lists import gloss_of, grade_of
from pytest_glossobench.report.subject import Subject, shows_details

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def casebook(subjects: Sequence[Subject]) -> str:
    """JSON that is safe inside a script element."""
    book = _Book()
    cases = [
        book.case(place, subject, record)
        for place, subject in enumerate(subjects)
        for record in subject.run.records
    ]
    data = {
        "runs": [printable(subject.label) for subject in subjects],
        "cases": cases,
        "turns": list(book.turns),
        "texts": [printable(text) for text in book.texts],
    }
    return _encode(data).replace("<", "\\u003c")


class _Book:
    def __init__(self) -> None:
        self.texts = {"": 0}
        self.turns: dict[tuple[int, int, int], int] = {}
        self._chats: dict[tuple[int, str, str], int] = {}

    def case(self, place: int, subject: Subject, record: Record) -> list[object]:
        names = (record.mode, record.id, record.category or "", record.source)
        others = [
            *((f"{name} control", outcome) for name, outcome in record.controls.items()),
            *((f"seed {number}", outcome) for number, outcome in enumerate(record.repeats, 2)),
        ]
        # A game's details are its log, which the page shows as a transcript.
        plain = not shows_details(record.mode)
        return [
            place,
            *map(self._text, (*names, grade_of(subject, record))),
            self._outcome(record, plain),
            [[self._text(name), self._outcome(outcome, plain)] for name, outcome in others],
        ]

    def _outcome(self, it: Outcome, with_details: bool) -> list[object]:
        gloss = gloss_of(it)
        details = {k: v for k, v in it.details.items() if k != "gloss"} if gloss else it.details
        texts = (
            *(it.verdict, it.error_kind or "", it.reason, it.message, it.answer, it.expected),
            _encode(details) if details and with_details else "",
        )
        return [
            round(it.score, 6),
            *map(self._text, texts),
            [[[self._text(part) for part in pair] for pair in line] for line in gloss],
            [self._exchange(exchange) for exchange in (*it.upstream, *it.exchanges)],
        ]

    def _exchange(self, it: Exchange) -> list[int]:
        remark = it.error or ("cut by the token limit" if it.finish == "length" else "")
        texts = (it.label, it.output, it.reasoning, remark)
        return [self._chat(it.messages), *map(self._text, texts)]

    def _chat(self, messages: Sequence[Message]) -> int:
        chat, known = -1, self._chats
        for message in messages:
            key = (chat, message.role, message.content)
            if (chat := known.get(key, -1)) < 0:
                turn = (key[0], self._text(message.role), self._text(message.content))
                chat = known[key] = self.turns.setdefault(turn, len(self.turns))
        return chat

    def _text(self, text: str) -> int:
        return self.texts.setdefault(text, len(self.texts))
