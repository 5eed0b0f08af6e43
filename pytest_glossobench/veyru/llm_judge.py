"""A model as the judge's reader. Like the naive reader, it never sees the answer."""

from collections.abc import Collection
from typing import TypeVar

from pytest_glossobench.models.answer import answer_text, parse_object
from pytest_glossobench.models.request import Message, NoAnswer, Reply, Request
from pytest_glossobench.templating import render_prompt
from pytest_glossobench.veyru.manual import BLANK_PROCEDURES, FACES, INTENSITIES, Treatment
from pytest_glossobench.veyru.reading import Reading

T = TypeVar("T")

_SLOTS = tuple(Treatment.model_fields)


def reading_request(action: str) -> Request:
    rules = render_prompt(
        "veyru_judge", procedures=BLANK_PROCEDURES, faces=FACES, intensities=INTENSITIES
    )
    chat = (Message("system", rules), Message("user", f"Action: {action}"))
    return Request(chat, max_new_tokens=80, reply_start="{", json_keys=_SLOTS)


def reading_of(reply: Reply, request: Request) -> Reading:
    fields = parse_object(answer_text(reply, request), _SLOTS)
    if not fields or fields.keys().isdisjoint(_SLOTS):
        raise NoAnswer("parse", "the judge's reply holds no reading")
    return Reading(
        procedure=_among(fields.get("procedure"), range(1, len(BLANK_PROCEDURES) + 1)),
        face=_among(fields.get("face"), FACES),
        seconds=_among(fields.get("seconds"), range(1, 1000)),
        intensity=_among(fields.get("intensity"), INTENSITIES),
    )


def _among(value: object, choices: Collection[T]) -> T | None:
    spelt = str(value).strip().lower().removesuffix(".0")
    return next((choice for choice in choices if str(choice) == spelt), None)
