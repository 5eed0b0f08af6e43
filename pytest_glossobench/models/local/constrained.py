"""A reply whose answer follows a grammar. llguidance says which tokens may come next."""

import llguidance
import numpy as np

from pytest_glossobench.models.answer import REASONING_OPENERS, after_reasoning, before_stop
from pytest_glossobench.models.local.chat import Codec, Prompt
from pytest_glossobench.models.local.completion import Completion, Finish, Logits
from pytest_glossobench.models.request import NoAnswer, Reply, Request
from pytest_glossobench.models.settings import ModelSettings

_LEAST_OF_AN_OPENER = 3
"""Characters. A lone bracket may as well open an answer."""
_BLANKS_AFTER_REASONING = 2


class Constrained(Completion):
    """Any reasoning is free. The grammar binds what follows it, `reply_start` included."""

    def __init__(self, request: Request, prompt: Prompt, codec: Codec, settings: ModelSettings):
        super().__init__(request, prompt, codec, settings)
        self._matcher = llguidance.LLMatcher(codec.vocabulary, request.grammar, log_level=0)
        if self._matcher.is_error():
            raise NoAnswer("backend", f"the grammar is not valid: {self._matcher.get_error()}")
        self._start = codec.encode(request.reply_start)
        if self._start and not self._matcher.consume_tokens(self._start):
            cause = f"the grammar does not let an answer start with {request.reply_start!r}"
            raise NoAnswer("backend", cause)
        self._limit = request.max_new_tokens + prompt.reasons * settings.thinking_tokens
        self.most_tokens = len(self._start) + self._limit
        self.opening = [] if prompt.reasons else self._start
        self._stops = tuple(filter(None, request.stop))
        self._opened = prompt.opened
        self._reasoning: list[int] = []
        self._blanks = 0
        self._answering = not prompt.reasons
        self._answer: list[int] = []

    def _accept(self, token: int, logits: Logits) -> list[int]:
        if not self._answering:
            if (tokens := self._reason(token)) is not None:
                return tokens
            self._answering = True
            if self._start:
                return self._start if self._sampled < self._limit else self._end("length")
        may_end = self._matcher.is_accepting()
        # A base model ends its answer with a stop string, which the grammar does not mention.
        if may_end and self._codec.decode([token]).startswith(self._stops):
            return self._end("stop")
        bias = np.frombuffer(self._matcher.compute_logit_bias(), np.uint8)[: len(logits)]
        if self._matcher.is_error():
            return self._give_up()
        allowed = np.pad(bias > 0, (0, len(logits) - len(bias)))
        allowed[list(self._codec.end_tokens)] = may_end
        token = int(np.where(allowed, logits, -np.inf).argmax())
        return self._end("stop") if token in self._codec.end_tokens else self._write(token)

    def _reason(self, token: int) -> list[int] | None:
        """The tokens with which the reasoning goes on; None if it is time to answer."""
        before, piece = self._reasoning_text, self._codec.decode([token]).strip()
        if after_reasoning(before) is None:
            if token in self._codec.end_tokens:
                return self._end("stop")
            tokens = [token]
        elif before and not piece and self._blanks < _BLANKS_AFTER_REASONING:
            self._blanks += 1
            tokens = [token]
        elif not before and len(piece) >= _LEAST_OF_AN_OPENER:
            if not (opener := next((it for it in REASONING_OPENERS if it.startswith(piece)), "")):
                return None
            tokens = [token] if piece == opener else self._codec.encode(opener)
            self._sampled += len(tokens) - 1
        else:
            return None
        self._reasoning += tokens
        return tokens if self._sampled < self._limit else self._end("length")

    def _write(self, token: int) -> list[int]:
        """The token, and after it those that the grammar leaves no choice about."""
        self._matcher.consume_token(token)
        room = min(
            self._request.max_new_tokens - len(self._answer) - 1, self._limit - self._sampled
        )
        forced = self._matcher.compute_ff_tokens()[: max(room, 0)]
        self._matcher.consume_tokens(forced)
        if self._matcher.is_error():
            return self._give_up()
        self._answer += [token, *forced]
        self._sampled += len(forced)
        answer = self._answer_text
        if self._matcher.is_stopped() or before_stop(answer, self._stops) != answer.lstrip():
            return self._end("stop")
        return [token, *forced] if len(forced) < room else self._end("length")

    @property
    def _reasoning_text(self) -> str:
        return self._opened + self._codec.decode(self._reasoning)

    @property
    def _answer_text(self) -> str:
        return self._codec.decode(self._start + self._answer) if self._answering else ""

    def _end(self, finish: Finish) -> list[int]:
        reasoning = self._reasoning_text
        # The token that closed the reasoning may have run on into text that the grammar forbids.
        if (after := after_reasoning(reasoning) or "").strip():
            reasoning = reasoning.removesuffix(after)
        return self._finish(reasoning + self._answer_text, finish)

    def _give_up(self) -> list[int]:
        reason = self._matcher.get_error().partition("\n")[0]
        self.reply = Reply(error_kind="backend", error=f"the grammar cannot be followed: {reason}")
        return []
