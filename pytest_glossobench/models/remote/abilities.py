"""What a server can do beyond chat. Most ignore a field that they do not know, so each is tried."""

from typing import Any

from pytest_glossobench.models.remote.fault import Fault
from pytest_glossobench.models.remote.gbnf import to_gbnf
from pytest_glossobench.models.remote.likelihood import Post, score_on_server
from pytest_glossobench.models.remote.protocol import chat, read_reply
from pytest_glossobench.models.remote.transport import CHAT
from pytest_glossobench.models.request import Message, ScoreRequest

SCORE = "score"
GRAMMAR_FIELDS = VLLMS, LLAMA_CPPS = "structured_outputs", "grammar"
USUAL = {"vllm": [SCORE, VLLMS], "llamacpp": [LLAMA_CPPS]}
"""By the `owned_by` under which a server lists its models."""

_GREETING = (Message("user", "Hello."),)
_UNLIKELY = "zq7"


def grammar_fields(grammar: str, field: str) -> dict[str, Any]:
    """In GBNF, which each of vLLM's engines takes too: its default one reads little of Lark."""
    return {field: {"grammar": to_gbnf(grammar)} if field == VLLMS else to_gbnf(grammar)}


def find_abilities(model: str, post: Post) -> list[str]:
    """A few requests of a few tokens. Raises a `Fault` that says nothing of the field tried."""

    def works(ability: str) -> bool:
        try:
            if ability == SCORE:
                return bool(score_on_server(ScoreRequest(_GREETING, ("Hi",)), model, post))
            body = {"model": model, "messages": chat(_GREETING), "max_tokens": 8}
            body |= {"chat_template_kwargs": {"enable_thinking": False}}
            answer = post(body | grammar_fields(f'start: "{_UNLIKELY}"', ability), CHAT)
        except Fault as fault:
            if fault.status not in (400, 422, 500, 501) or fault.bars_access:
                raise
            return False
        return read_reply(answer).output.strip() == _UNLIKELY

    scores = [SCORE] * works(SCORE)
    return scores + next(([field] for field in GRAMMAR_FIELDS if works(field)), [])
