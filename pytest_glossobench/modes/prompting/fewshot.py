"""Prompts made of worked examples, and the text that comes back from them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from pytest_glossobench.models.answer import answer_text
from pytest_glossobench.models.request import Message, Reply, Request
from pytest_glossobench.templating import Prompts

PROMPTS = Path(__file__).with_name("prompts")
_LABELS = ("Meaning:", "Message:")
_FENCED = re.compile(r"```[^\n`]*\n((?:(?!```).)*?)\n?```", re.DOTALL)
_SPARE_TOKENS = 8
_MOST_TOKENS = 2048


def template_files(*names: str) -> tuple[Path, ...]:
    """A mode's `prompt_files`: its own, and those for a turn and for `lookup`."""
    return tuple(PROMPTS / f"{name}.j2" for name in ("axis_turn", "lookup_primer", *names))


def labelled(prompts: Prompts, label: str, text: str, keys: tuple[str, ...] = ()) -> str:
    return f"{_opening(prompts, label, keys)} {text}".rstrip()


@lru_cache(maxsize=256)
def _opening(prompts: Prompts, label: str, keys: tuple[str, ...]) -> str:
    return prompts.render("axis_turn", label=label, keys=keys)


def meaning_turn(prompts: Prompts, meaning: str) -> str:
    return labelled(prompts, "Meaning", meaning)


def message_turn(prompts: Prompts, message: str, keys: Iterable[str] = ()) -> str:
    return labelled(prompts, "Message", message, tuple(keys))


def lesson(system: str, examples: Iterable[tuple[str, str]]) -> tuple[Message, ...]:
    """The opening of a chat, which all of a mode's cases share."""
    messages = [Message("system", system)]
    for question, answer in examples:
        messages += [Message("user", question), Message("assistant", answer)]
    return tuple(messages)


def token_limit(answers: Iterable[str]) -> int:
    """Room for the longest at a token a byte; a power of two, so small edits keep the cache."""
    longest = max((len(answer.encode()) for answer in answers), default=0)
    return min(_MOST_TOKENS, 1 << (longest + _SPARE_TOKENS - 1).bit_length())


def stops(answers: Iterable[str]) -> tuple[str, ...]:
    """Where a reply runs on. A line break ends it only if the known answers never hold one."""
    one_line = {"\n" not in answer.strip() for answer in answers} == {True}
    return tuple(f"\n{label}" for label in _LABELS) + (("\n",) if one_line else ())


def plain_answer(reply: Reply, request: Request) -> str:
    """The answer, less a label or a code fence round the whole of it."""
    text = answer_text(reply, request).strip()
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1]
    for label in _LABELS:
        text = text.removeprefix(label)
    return unicodedata.normalize("NFC", text.strip())
