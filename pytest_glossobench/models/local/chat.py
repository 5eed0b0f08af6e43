"""From a chat to the text and tokens that a local model continues."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any

from jinja2 import TemplateError

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.backend import flatten
from pytest_glossobench.models.request import Message

TODAY = date(2025, 1, 1)
"""Some templates print today's date, which would change every prompt at midnight."""
_CAN_REASON = re.compile(r"<think>|enable_thinking|\[THINK\]|<\|channel\|>")
_ZERO_WIDTH_SPACE = "\u200b"


@dataclass(frozen=True, slots=True)
class Prompt:
    tokens: list[int]
    reasons: bool
    """The model may reason before it answers."""
    opened: str = ""
    """The start of the reasoning, where the template itself writes it."""


@dataclass(frozen=True)
class Codec:
    """A model's tokenizer and chat template, whichever library holds them."""

    tokenize: Callable[[str, bool], list[int]]
    """The flag asks for the start or end tokens that the model expects around plain text."""
    detokenize: Callable[[list[int]], str]
    start_token: int | None
    """What stands before a text that is scored on its own."""
    end_tokens: Collection[int]
    control_texts: Collection[str]
    template: str
    """Empty for a base model."""
    render: Callable[[list[dict[str, str]], dict[str, Any]], str]
    read_vocabulary: Callable[[], Any]

    @cached_property
    def vocabulary(self) -> Any:
        """The tokens as llguidance needs them. It takes a second, so only grammars pay for it."""
        return self.read_vocabulary()

    def prompt(self, messages: Sequence[Message], thinking: str) -> Prompt:
        turns = [Message(turn.role, self._defused(turn.content)) for turn in messages]
        if not self.template:
            return Prompt(self.tokenize(flatten(turns) + "\n", True), reasons=thinking == "on")
        text = self._chat_text(turns, thinking)
        if thinking == "on" and self._has_switch and not text.rstrip().endswith("think>"):
            text += "<think>\n"  # or it follows the examples, which answer without reasoning
        opens = text.rstrip().endswith("<think>")
        if opens and thinking == "off":
            text, opens = text + "\n</think>\n\n", False
        if thinking == "off" and text.endswith("<|start|>assistant"):
            text += "<|channel|>final<|message|>"  # gpt-oss has no switch, and would reason
        closed = thinking == "off" or text.rstrip().endswith("</think>")
        reasons = not closed and (opens or thinking == "on" or self._can_reason)
        return Prompt(self.tokenize(text, False), reasons, "<think>" if opens else "")

    def encode(self, text: str) -> list[int]:
        """Tokens that continue a text. Alone, some tokenizers would put a space before them."""
        anchor, _ = self._anchor
        tokens = self.tokenize("\n" + text, False)
        anchored = tokens[: len(anchor)] == anchor
        return tokens[len(anchor) :] if anchored else self.tokenize(text, False)

    def encode_reply(self, text: str) -> list[int]:
        """The same for someone's text, which may spell a control token."""
        return self.encode(self._defused(text))

    def decode(self, tokens: list[int]) -> str:
        """All at once, so that a character split across tokens is whole."""
        anchor, anchor_text = self._anchor
        return self.detokenize(anchor + tokens).removeprefix(anchor_text)

    @cached_property
    def _anchor(self) -> tuple[list[int], str]:
        tokens = self.tokenize("\n", False)
        return tokens, self.detokenize(tokens)

    @cached_property
    def _can_reason(self) -> bool:
        return bool(_CAN_REASON.search(self.template))

    @cached_property
    def _has_switch(self) -> bool:
        return "enable_thinking" in self.template and "<think>" in self.template

    @cached_property
    def _controls(self) -> re.Pattern[str]:
        texts = [re.escape(text) for text in self.control_texts if len(text.strip()) > 1]
        return re.compile("|".join(texts) or "(?!)")

    def _defused(self, text: str) -> str:
        """Keep a control token's spelling in someone's text from becoming the token."""
        return self._controls.sub(
            lambda found: found[0][0] + _ZERO_WIDTH_SPACE + found[0][1:], well_formed(text)
        )

    def _chat_text(self, turns: list[Message], thinking: str) -> str:
        values = {} if thinking == "auto" else {"enable_thinking": thinking == "on"}

        def rendered(chat: list[Message]) -> str:
            return self.render([{"role": it.role, "content": it.content} for it in chat], values)

        try:
            text = rendered(turns)
            if all(turn.content.strip() in text for turn in turns if turn.role == "system"):
                return text
        except TemplateError:
            pass
        return rendered(_alternating(turns))


def _alternating(turns: list[Message]) -> list[Message]:
    """The chat for a template that refuses, or silently drops, a system role."""
    merged: list[Message] = []
    for turn in turns:
        message = Message("user", turn.content) if turn.role == "system" else turn
        if merged and merged[-1].role == message.role:
            message = Message(message.role, f"{merged.pop().content}\n\n{message.content}")
        merged.append(message)
    return merged
