"""The parts of a request that a server may refuse, and how to do without each."""

import re
from collections.abc import Collection
from typing import Any

from pytest_glossobench.models.remote.fault import Fault

NEUTRAL = {"top_p": 1, "top_k": -1, "min_p": 0, "repetition_penalty": 1, "repeat_penalty": 1}
NEUTRAL |= {"frequency_penalty": 0, "presence_penalty": 0}
"""Left out, these take a self-hosted server's own defaults, which are seldom neutral."""
SYSTEM_ROLE = "system"

_MENTIONS = {
    **{name: name for name in (*NEUTRAL, "max_tokens", "temperature")},
    "reasoning_effort": r"reasoning.effort|does not support thinking|thinking.(budget|level)",
    "seed": r"\bseed\b",
    "response_format": r"response.format|json.schema|structured.output",
    "chat_template_kwargs": "chat_template_kwargs|enable_thinking",
    "reasoning": r"\breasoning\b",
    "thinking": r"\bthinking\b",
    SYSTEM_ROLE: r"\bsystem\W+(role|message|prompt|instruction)|role.{0,40}\bsystem\b"
    r"|roles must alternate|only user and assistant|developer instruction",
}


def without(body: dict[str, Any], refused: Collection[str]) -> dict[str, Any]:
    kept = {name: value for name, value in body.items() if name not in refused}
    if "max_tokens" in refused:
        kept["max_completion_tokens"] = body["max_tokens"]
    if SYSTEM_ROLE in refused and _has(body, SYSTEM_ROLE):
        system, *turns = body["messages"]
        if turns and turns[0]["role"] == "user":
            system = {"content": f"{system['content']}\n\n{turns.pop(0)['content']}"}
        kept["messages"] = [{"role": "user", "content": system["content"]}, *turns]
    return kept


def named_by(fault: Fault, body: dict[str, Any]) -> set[str]:
    """The part that the fault objects to. Of several, a neutral value goes before the first."""
    if fault.status not in (400, 422, 500, 501) or fault.is_overflow or fault.bars_access:
        return set()
    found = (
        (name not in NEUTRAL, place.start(), name)
        for name, pattern in _MENTIONS.items()
        if _has(body, name) and (place := re.search(pattern, fault.said, re.IGNORECASE))
    )
    return {name for *_, name in sorted(found)[:1]}


def suspected_by(fault: Fault, body: dict[str, Any]) -> list[set[str]]:
    """What is worth leaving out in turn, before a fault that names nothing is accepted."""
    if fault.is_overflow or fault.bars_access:
        return []
    neutral = NEUTRAL.keys() & body.keys() if fault.status in (400, 422) else set()
    schema = {"response_format"} & body.keys() if fault.status in (400, 422, 500) else set()
    return (
        [neutral, schema, neutral | schema]
        if neutral and schema
        else [*filter(None, [neutral | schema])]
    )


def _has(body: dict[str, Any], name: str) -> bool:
    if name == SYSTEM_ROLE:
        return any(turn["role"] == "system" for turn in body.get("messages", ())[:1])
    return name in body
