"""Asks a reader what a message says, and tells its reading from its notes."""

from dataclasses import dataclass
from typing import Any

import regex

from pytest_glossobench.models.answer import answer_text, parse_object
from pytest_glossobench.models.request import Message, NoAnswer, Reply, Request
from pytest_glossobench.modes.fewshot import labelled
from pytest_glossobench.templating import render_prompt

_FEWEST_TOKENS = 96
_TOKENS_A_WORD = 8

# Models that cannot be held to our keys choose their own.
_READINGS = ("reading", "translation", "english", "interpretation", "meaning")
_NOTES = r"notes?|guess(?:es)?|assumptions?|explanations?|comments?|reasoning|alternatives?"
_BRACKETED_NOTE = regex.compile(rf"[(\[]\W*(?:{_NOTES})\W*?:[^)\]]*[)\]]?", regex.IGNORECASE)
_LABEL = regex.compile(
    rf"""(?<=^|[{{,.;!?"”—–-]) [ \t"'*_#>-]* ({"|".join(_READINGS)}|{_NOTES}) ["'*_]* [ ]*:
         | ^[*_#]+ [ ]* ({"|".join(_READINGS)}|{_NOTES}) [*_ ]*$""",
    regex.IGNORECASE | regex.MULTILINE | regex.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Interpretation:
    reading: str
    parsed: dict[str, Any] | None
    """None for a reply in plain prose."""


def reading_turn(message: str) -> str:
    """Given the bare message, a small model tends to copy it."""
    return labelled("Translate into English", message)


def reading_request(primer: str, message: str, *, strict: bool, seed: int) -> Request:
    system = Message("system", render_prompt("decode", primer=primer, strict=strict))
    return Request(
        (system, Message("user", reading_turn(message))),
        _FEWEST_TOKENS + _TOKENS_A_WORD * len(message.split()),
        json_keys=("reading", "notes"),
        seed=seed,
    )


def interpretation_of(reply: Reply, request: Request) -> Interpretation:
    """Raises `NoAnswer` if the reply holds no reading."""
    text = answer_text(reply, request)
    braces = regex.search(r"\{.*\}", text, regex.DOTALL)
    if braces and (parsed := parse_object(braces[0], _READINGS)) is not None:
        by_name = {key.lower(): value for key, value in parsed.items()}
        for key in _READINGS:
            if key in by_name:
                return Interpretation(_sections(_values(by_name[key])).reading, parsed)
        text = text.replace(braces[0], "")
    found = _sections(text.replace("\\n", "\n") if "{" in text else text)
    if found.reading:
        return found
    if reply.finish == "length":
        raise NoAnswer("truncated", f"no reading within {request.max_new_tokens} tokens")
    raise NoAnswer("parse", "the reply holds no reading")


def _values(value: Any) -> str:
    """A reading that came as a list or an object: its keys are not part of it."""
    if isinstance(value, dict):
        value = [item for key, item in value.items() if not regex.fullmatch(_NOTES, key.lower())]
    if isinstance(value, list):
        return "\n".join(map(_values, value))
    return "" if value is None else str(value)


def _sections(text: str) -> Interpretation:
    """Prose, `Reading: ... Notes: ...`, or JSON that was cut short."""
    text = _BRACKETED_NOTE.sub("", text)
    labels = list(_LABEL.finditer(text))
    starts = [label.start() for label in labels] + [len(text)]
    sections: dict[str, Any] = {}
    for label, end in zip(labels, starts[1:], strict=True):
        name = (label[1] or label[2]).lower()
        sections.setdefault(name, text[label.end() : end].strip(" \n*\"',{}"))
    prose = [text[: starts[0]].strip(" \n{`"), *map(sections.get, _READINGS)]
    reading = sections.get("reading", "\n".join(filter(None, prose)))
    return Interpretation(reading, sections or None)
