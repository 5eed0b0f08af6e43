"""From a raw reply to the answer that is graded."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from pydantic import TypeAdapter, ValidationError

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.drafts import Candidate, final
from pytest_glossobench.models.request import NoAnswer, Reply, Request

CUT_OFF = "cut off while reasoning: set thinking to on and raise thinking_tokens, or to off"

REASONING_OPENERS = ("<think>", "<thinking>", "[THINK]", "<|channel|>analysis")

_REASONING_OPENS = re.compile("|".join(map(re.escape, REASONING_OPENERS)))
_REASONING_CLOSES = re.compile(r"</think(?:ing)?>|\[/THINK\]|<\|channel\|>final<\|message\|>")
_STRING_OR_BRACE = re.compile(r'"(?:[^"\\]|\\.)*"?|[{}]', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*"?)|,\s*(?=[}\]])', re.DOTALL)
_KEY_AND_VALUE = re.compile(r"([^:=]+)[:=](.*)")
_DECORATION = " \t\r*`\"'{},"
_PLACEHOLDER = re.compile(r"\.{3}|…|<[^<>]+>")
_DECODER = json.JSONDecoder(strict=False, parse_constant=str)
_MOST_CANDIDATES = 50
_DEEPEST = 20


def after_reasoning(output: str) -> str | None:
    """The text that follows any reasoning; None if the reasoning never ends."""
    answer = _REASONING_CLOSES.split(output)[-1]
    return None if _REASONING_OPENS.search(answer) else answer


def is_cut_off(reply: Reply) -> bool:
    """Whether the reply ends before its answer begins."""
    answer = after_reasoning(reply.output)
    if answer is None:
        return True
    # Some servers hide the reasoning, and return nothing at all.
    reasoned = bool(reply.reasoning) or not reply.output or answer != reply.output
    return reasoned and reply.finish == "length" and not answer.strip()


def before_stop(answer: str, stops: Sequence[str]) -> str:
    answer = answer.lstrip()
    ends = [answer.find(stop) for stop in stops if stop and stop in answer]
    return answer[: min(ends, default=len(answer))]


def answer_text(reply: Reply, request: Request) -> str:
    """The reply without its reasoning, up to the first stop string, stripped."""
    if reply.error_kind:
        raise NoAnswer(reply.error_kind, reply.error)
    if is_cut_off(reply):
        raise NoAnswer("truncated", CUT_OFF)
    return before_stop(after_reasoning(reply.output) or "", request.stop).rstrip()


class Likelihood(NamedTuple):
    logprob: float
    """Of the whole text, in nats."""
    tokens: int


def likelihoods(reply: Reply) -> list[Likelihood]:
    """The answer to a `ScoreRequest`."""
    return list(_figures(reply, list[Likelihood]))


def label_probabilities(reply: Reply) -> dict[str, float]:
    """The answer to a `ClassifyRequest`."""
    return dict(_figures(reply, dict[str, float]))


def token_counts(reply: Reply) -> list[int]:
    """The answer to a `CountRequest`."""
    return list(_figures(reply, list[int]))


_adapter = cache(TypeAdapter)


def _figures(reply: Reply, shape: type) -> Any:
    if reply.error_kind:
        raise NoAnswer(reply.error_kind, reply.error)
    try:
        return _adapter(shape).validate_json(reply.output)
    except ValidationError:
        raise NoAnswer("parse", "the reply does not hold the figures that were asked for") from None


def answer_object(
    text: str, request: Request, keys: Sequence[str], scoring_version: int
) -> dict[str, Any] | None:
    """As `parse_object`, but never a draft, an example, or part of a turn that was made up."""
    alone = _parsed(text) if text.startswith("{") and text.endswith("}") else None
    if alone and text.count("{") == 1 and not alone.keys().isdisjoint(keys):
        return alone

    def find(turn: str) -> list[Candidate[dict[str, Any]]]:
        return _filled(_objects_with(turn, keys)) or _filled(_groups_of_lines(turn, keys))

    chosen = final(text, request, find, keys) if scoring_version >= 3 else None
    return chosen or parse_object(text, keys)


def final_json(text: str, request: Request, keys: Sequence[str]) -> dict[str, Any] | None:
    """The same choice, among JSON objects alone."""
    return final(text, request, lambda turn: _filled(_objects_with(turn, keys)), keys)


def parse_object(text: str, keys: Sequence[str] = ()) -> dict[str, Any] | None:
    """The first JSON object in the text, else its `key: value` lines, else None.

    With `keys`, an object that has one of them is preferred, and only lines that name one count.
    """
    first = None
    for *_, found in _objects(text):
        if not keys or any(key in found for key in keys):
            return found
        first = found if first is None else first
    labelled: dict[str, Any] = {}
    for *_, key, value in _labelled_values(text, keys):
        labelled.setdefault(key, value)
    return labelled or first


def _filled(found: Iterable[Candidate[dict[str, Any]]]) -> list[Candidate[dict[str, Any]]]:
    """Less the blank forms, such as {"shape": "..."}."""
    return [
        it for it in found if not all(_PLACEHOLDER.fullmatch(str(v)) for v in it.value.values())
    ]


def _objects_with(text: str, keys: Sequence[str]) -> Iterator[Candidate[dict[str, Any]]]:
    wanted, reached = {key.lower() for key in keys}, 0
    for start, end, found in _objects(text):
        if start >= reached and (held := wanted.intersection(map(str.lower, found))):
            reached = end
            yield Candidate(start, end, found, frozenset(held))


def _groups_of_lines(text: str, keys: Sequence[str]) -> list[Candidate[dict[str, Any]]]:
    """A key that comes again opens another group."""
    groups: list[Candidate[dict[str, Any]]] = []
    for start, end, key, value in _labelled_values(text, keys):
        fields = {key: value}
        if groups and key not in groups[-1].value:
            start, _, earlier, _ = groups.pop()
            fields = earlier | fields
        groups.append(Candidate(start, end, fields, frozenset(fields)))
    return groups


def _objects(text: str) -> Iterator[tuple[int, int, dict[str, Any]]]:
    start = text.find("{")
    for _ in range(_MOST_CANDIDATES):
        if start < 0:
            return
        candidate = _braced(text, start)
        found = _parsed(candidate)
        if found is not None:
            yield start, start + len(candidate), found
        start = text.find("{", start + 1)


def _braced(text: str, start: int) -> str:
    depth = 0
    for part in _STRING_OR_BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(part[0], 0)
        if depth == 0:
            return text[start : part.end()]
    return ""


def _parsed(candidate: str) -> dict[str, Any] | None:
    """Strict first, so that a repair never touches what was right."""
    for attempt in _repairs(candidate):
        try:
            found: dict[str, Any] = _storable(_DECODER.decode(attempt))
        except (ValueError, RecursionError):
            continue
        return found
    return None


def _repairs(candidate: str) -> Iterator[str]:
    yield candidate
    without_last_commas = _STRING_OR_LAST_COMMA.sub(r"\1", candidate)
    yield without_last_commas
    yield without_last_commas.replace("'", '"')


def _storable(value: Any, depth: int = 0) -> Any:
    """JSON escapes can spell half an emoji or an infinity, which no record can hold."""
    if depth > _DEEPEST:
        raise ValueError("nested too deeply")
    if isinstance(value, dict):
        return {well_formed(key): _storable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item, depth + 1) for item in value]
    if isinstance(value, float) and abs(value) == float("inf"):
        return str(value)
    return well_formed(value) if isinstance(value, str) else value


def _labelled_values(text: str, keys: Sequence[str]) -> Iterator[tuple[int, int, str, str]]:
    """Each `key: value`, after the start and the end of its line."""
    wanted = {key.lower(): key for key in keys}
    for line in re.finditer(".+", text):
        for part in re.split(r"[,;](?=[^,;:=]{1,40}[:=])", line[0]):
            if not (pair := _KEY_AND_VALUE.match(part)):
                continue
            label, value = pair[1].strip(_DECORATION + "-"), pair[2].strip(_DECORATION)
            key = wanted.get(label.lower()) if keys else label if label.isidentifier() else None
            if key and value:
                yield line.start(), line.end(), key, value
