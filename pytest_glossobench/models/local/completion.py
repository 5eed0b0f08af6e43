"""One reply in the making: which token comes next, and when it is over."""

import json
import re
from abc import ABC, abstractmethod
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pytest_glossobench.models.answer import after_reasoning, before_stop
from pytest_glossobench.models.local.chat import Codec, Prompt
from pytest_glossobench.models.local.scoring import NOT_NUMBERS
from pytest_glossobench.models.request import Reply, Request
from pytest_glossobench.models.settings import ModelSettings

Logits = NDArray[np.float32]
Finish = Literal["stop", "length"]

_CLOSED_VALUE = re.compile(
    r"""\s*(?: "(?:[^"\\\n]|\\.)*(?:"|(?=\n))    # a string
             | \[[^\]]*\]                        # a flat list
             | [^\s"\[,}][^,}\n]*(?=[,}\n])      # a number, or a bare word
             | (?=[,}]) )""",
    re.VERBOSE,
)
_TOKENS_KEPT_FOR_A_VALUE = 4


class Completion(ABC):
    """An engine feeds `prompt + opening`, then whatever `advance` returns, until `reply` is set."""

    opening: list[int]
    most_tokens: int
    """The most that can follow the prompt."""

    def __init__(self, request: Request, prompt: Prompt, codec: Codec, settings: ModelSettings):
        self.prompt = prompt.tokens
        self.reply: Reply | None = None
        self._request = request
        self._codec = codec
        self._temperature = settings.temperature
        self._sampled = 0
        if self._temperature:
            # Its own generator, so that a reply does not depend on its batch or its worker.
            self._random = np.random.default_rng([request.seed % 2**64, *prompt.tokens])

    def advance(self, logits: Logits) -> list[int]:
        if self._temperature:
            noise = self._random.gumbel(size=len(logits)).astype(np.float32)
            logits = logits + noise * np.float32(self._temperature)
        token = int(logits.argmax())
        if np.isnan(logits[token]):
            raise FloatingPointError(NOT_NUMBERS)
        self._sampled += 1
        return self._accept(token, logits)

    @abstractmethod
    def _accept(self, token: int, logits: Logits) -> list[int]:
        """Go on, given the token that the model chose and the scores that it chose by."""

    def _finish(self, output: str, finish: Finish) -> list[int]:
        self.reply = Reply(output, finish, "", len(self.prompt), self._sampled)
        return []


class FreeText(Completion):
    def __init__(self, request: Request, prompt: Prompt, codec: Codec, settings: ModelSettings):
        super().__init__(request, prompt, codec, settings)
        self._start = prompt.opened if prompt.reasons else request.reply_start
        self.opening = [] if prompt.reasons else codec.encode(request.reply_start)
        self._limit = request.max_new_tokens + prompt.reasons * settings.thinking_tokens
        self.most_tokens = len(self.opening) + self._limit
        self._tokens: list[int] = []
        self._answer_tokens = 0

    def _accept(self, token: int, logits: Logits) -> list[int]:
        ended = token in self._codec.end_tokens
        if not ended:
            self._tokens.append(token)
        text = self._start + self._codec.decode(self._tokens)
        answer = after_reasoning(text)
        self._answer_tokens = 0 if answer is None else self._answer_tokens + 1
        if ended or (answer and before_stop(answer, self._request.stop) != answer.lstrip()):
            return self._finish(text, "stop")
        if self._sampled >= self._limit or self._answer_tokens >= self._request.max_new_tokens:
            return self._finish(text, "length")
        return [token]


class JsonObject(Completion):
    """The model writes only the values. Braces and keys are fed to it, so the form never fails."""

    def __init__(self, request: Request, prompt: Prompt, codec: Codec, settings: ModelSettings):
        super().__init__(request, prompt, codec, settings)
        self._labels = [
            (", " if index else "{") + json.dumps(key, ensure_ascii=False) + ":"
            for index, key in enumerate(request.json_keys)
        ]
        self.opening = codec.encode(self._labels[0])
        skeleton = sum(len(codec.encode(f'"{label}')) + 1 for label in self._labels)
        self.most_tokens = request.max_new_tokens + skeleton
        self._members: list[str] = []
        self._tokens: list[int] = []
        self._fed = ""
        self._ran_out = False

    def _accept(self, token: int, logits: Logits) -> list[int]:
        ended = token in self._codec.end_tokens
        if not ended:
            self._tokens.append(token)
        text = self._codec.decode(self._tokens)
        if closed := _CLOSED_VALUE.match(text):
            return self._close(closed[0])
        if ended:
            return self._close(text)
        later = len(self._labels) - len(self._members) - 1
        kept = min(_TOKENS_KEPT_FOR_A_VALUE, self._request.max_new_tokens // len(self._labels))
        if self._sampled + later * kept >= self._request.max_new_tokens:
            self._ran_out = True
            return self._close(text)
        self._fed = text
        return [token]

    def _close(self, written: str) -> list[int]:
        """The last token may overshoot the value, so the next key is fed in its place."""
        self._members.append(f"{self._labels[len(self._members)]} {_as_json(written)}")
        if len(self._members) == len(self._labels):
            return self._finish("".join(self._members) + "}", "length" if self._ran_out else "stop")
        unfed = written[len(self._fed) :] + '"' * (written.count('"') % 2)
        self._tokens, self._fed = [], ""
        return self._codec.encode(unfed + self._labels[len(self._members)])


def _as_json(written: str) -> str:
    written = written.strip()
    try:
        json.loads(written, parse_constant=int)  # int() refuses NaN and Infinity
    except (ValueError, RecursionError):
        return json.dumps(written.strip("\"'"), ensure_ascii=False)
    return written
