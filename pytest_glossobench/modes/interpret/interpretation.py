"""Asks a reader what a message says, and tells its reading from its notes."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import regex

from pytest_glossobench.language.language import SCORING_VERSION
from pytest_glossobench.models.answer import answer_text, final_json, parse_object
from pytest_glossobench.models.drafts import own_turn
from pytest_glossobench.models.request import Message, NoAnswer, Reply, Request
from pytest_glossobench.modes.prompting.fewshot import labelled
from pytest_glossobench.templating import Prompts

_FEWEST_TOKENS = 96
_TOKENS_A_WORD = 8
_LONGEST_WORD = 16

# Models that cannot be held to our keys choose their own.
_TRANSLATIONS = ("reading", "translation", "english")
_READINGS = (*_TRANSLATIONS, "interpretation", "meaning")
_LIKELY_KEY = regex.compile(r"answer|decod|english|output|result|sentence|text|translat")
_NOTES = r"notes?|guess(?:es)?|assumptions?|explanations?|comments?|reasoning|alternatives?"
_BRACKETED_NOTE = regex.compile(rf"[(\[]\W*(?:{_NOTES})\W*?:[^)\]]*[)\]]?", regex.IGNORECASE)
_LOOSE_NOTE = regex.compile(
    rf"""^[ *_#>-]* (?:[\w'’]+[ ]){{1,2}} (?:notes?|guess(?:es)?|assumptions?) [*_]*:
         | ^[ *_#>-]* (?:{_NOTES}) [*_]* [ ][-–—][ ]
         | <(?:{_NOTES})> | (?<=\n|[.!?][ ]) note[ ]that\b""",
    regex.IGNORECASE | regex.MULTILINE | regex.VERBOSE,
)
_LEAD_IN = regex.compile(
    r"\A[^.:\n]{0,60}\b(?:the|this) (?:message|sentence)\b[^.:\n]{0,80}?"
    r"\b(?:means|translates (?:to|as))\b:?",
    regex.IGNORECASE,
)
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


def reading_turn(prompts: Prompts, message: str) -> str:
    """Given the bare message, a small model tends to copy it."""
    return labelled(prompts, "Translate into English", message)


def reading_request(opening: Sequence[Message], turn: str, message: str, seed: int) -> Request:
    return Request(
        (*opening, Message("user", turn)),
        _FEWEST_TOKENS + _TOKENS_A_WORD * sum(map(_words_in, message.split())),
        json_keys=("reading", "notes"),
        seed=seed,
    )


def as_reply(reading: str) -> str:
    """For a worked example."""
    return json.dumps({"reading": reading, "notes": ""}, ensure_ascii=False)


def _words_in(run: str) -> int:
    """A long run with no space is an unspaced script, or several words joined."""
    return 1 if len(run) <= _LONGEST_WORD else len(run) // 2


def interpretation_of(
    reply: Reply, request: Request, scoring_version: int = SCORING_VERSION
) -> Interpretation:
    """Raises `NoAnswer` if the reply holds no reading."""
    text = answer_text(reply, request)
    if scoring_version >= 3:
        text = own_turn(text, request)
    braces = regex.search(r"\{.*\}", text, regex.DOTALL)
    if braces and (parsed := parse_object(braces[0], _READINGS)) is not None:
        if scoring_version >= 3:
            parsed = final_json(text, request, _READINGS) or parsed
        by_name = {key.lower(): value for key, value in parsed.items()}
        text = text.replace(braces[0], "")
        for key in (*_READINGS, *filter(_LIKELY_KEY.search, by_name)):
            if key in by_name:
                # "Note: buy food" may itself be what the message says.
                value = _values(by_name[key])
                return Interpretation(_sections(value).reading or value, parsed)
    prose = _LEAD_IN.sub("", text.replace("\\n", "\n") if "{" in text else text)
    found = _sections(_LOOSE_NOTE.sub("\nNotes:", prose))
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
    labelled_as_such = (sections[name] for name in _TRANSLATIONS if name in sections)
    reading = next(labelled_as_such, "\n".join(filter(None, prose)))
    return Interpretation(reading, sections or None)
