"""Compares what a reader understood with the treatment that was due.

The reader is the naive one or a model. Neither sees the answer.
"""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TypeVar

from pytest_glossobench.games.veyru.manual import FACES, INTENSITIES, PROCEDURES, Manual, Treatment
from pytest_glossobench.games.veyru.phrases import phrase
from pytest_glossobench.games.veyru.reading import Reading, read_action
from pytest_glossobench.language.language import SCORING_VERSION
from pytest_glossobench.models.answer import answer_object, answer_text
from pytest_glossobench.models.request import Message, NoAnswer, Reply, Request
from pytest_glossobench.templating import Prompts


@dataclass(frozen=True, slots=True)
class Ruling:
    """True if the action is accepted."""

    accepted: bool
    reason: str
    reading: Reading

    def __bool__(self) -> bool:
        return self.accepted


def judge(action: str, due: Treatment) -> Ruling:
    """The naive-reader test. The action is read before the answer is looked at."""
    return compare(read_action(action), due)


def compare(reading: Reading, due: Treatment) -> Ruling:
    faults = list(reading.faults)
    for slot, wanted in due:
        understood = getattr(reading, slot)
        if understood is None and not reading.faults:
            faults.append(f"it names no {slot}")
        elif understood not in (None, wanted):
            faults.append(f"{slot} should be {wanted}, not {understood}")
    verdict = f"Refused: {'; '.join(faults)}" if faults else "Accepted"
    return Ruling(not faults, f"Understood {reading}. {verdict}.", reading)


T = TypeVar("T")

_SLOTS = tuple(Treatment.model_fields)


def reading_request(prompts: Prompts, action: str) -> Request:
    rules = prompts.render(
        "veyru_judge",
        procedures=Manual(prompts).blank_procedures,
        faces=FACES,
        intensities=INTENSITIES,
    )
    lead = phrase(prompts, "history", "action")
    chat = (Message("system", rules), Message("user", f"{lead} {action}"))
    return Request(chat, max_new_tokens=80, reply_start="{", json_keys=_SLOTS)


def reading_of(reply: Reply, request: Request, scoring_version: int = SCORING_VERSION) -> Reading:
    fields = answer_object(answer_text(reply, request), request, _SLOTS, scoring_version)
    if not fields or fields.keys().isdisjoint(_SLOTS):
        raise NoAnswer("parse", "the judge's reply holds no reading")
    return Reading(
        procedure=_among(fields.get("procedure"), PROCEDURES),
        face=_among(fields.get("face"), FACES),
        seconds=_among(fields.get("seconds"), range(1, 1000)),
        intensity=_among(fields.get("intensity"), INTENSITIES),
    )


def _among(value: object, choices: Collection[T]) -> T | None:
    spelt = str(value).strip().lower().removesuffix(".0")
    return next((choice for choice in choices if str(choice) == spelt), None)
