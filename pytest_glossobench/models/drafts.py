"""Tells a reply's answer from its drafts and examples, and from turns that the model made up."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from pytest_glossobench.models.request import Request

T = TypeVar("T")

_LABELLED = re.compile(r"^[ *#>]*([^\W\d][\w ]{0,30}?)\**:\**(.*)", re.MULTILINE)
_NEW_SPEAKER = re.compile(
    r"<\|(?:im_start|im_end|eot_id|user|endoftext)\|>|<(?:start|end)_of_turn>|\[INST\]"
)
_ASKERS = ("user", "human")
_AN_EXAMPLE = re.compile(
    r"(?<!the )\bexample\b|\be\.g\b|\bfor instance\b|\balternative|\banother\b", re.IGNORECASE
)
_FENCE = re.compile(r"```\w*")


class Candidate(NamedTuple, Generic[T]):
    """Something in a reply that has the form of an answer."""

    start: int
    end: int
    value: T
    parts: frozenset[str]
    """Such as its keys, by which a piece of it that is quoted later is known."""


def final(
    text: str, request: Request, find: Callable[[str], Iterable[Candidate[T]]], keys: Sequence[str]
) -> T | None:
    """The last word of the model's own turn. A line that opens with one of `keys` is no turn."""
    for _, turn in sorted(_turns(text, request, keys), key=lambda it: it[0]):
        if candidates := list(find(turn)):
            return _last_word(turn, candidates).value
    return None


def own_turn(text: str, request: Request) -> str:
    """Prose, up to the first turn that the model made up after it."""
    kept = ""
    for made_up, turn in _turns(text, request, ()):
        if made_up and not kept.rstrip().endswith(":") and kept.strip():
            break
        kept += turn
    return kept


def _turns(text: str, request: Request, keys: Sequence[str]) -> Iterator[tuple[bool, str]]:
    """Cut wherever the asker seems to speak. True marks a turn about something not asked."""
    asked = {it[1].lower(): _bare(it[2]) for it in _LABELLED.finditer(request.messages[-1].content)}
    labels = {*asked, *_ASKERS} - {key.lower() for key in keys}
    cuts = [(it.start(), True) for it in _NEW_SPEAKER.finditer(text)]
    for line in _LABELLED.finditer(text):
        if (label := line[1].lower()) in labels:
            cuts.append((line.start(), _bare(line[2]) != asked.get(label)))
    start, made_up = 0, False
    for end, next_is_made_up in [*sorted(cuts), (len(text), False)]:
        yield made_up, text[start:end]
        start, made_up = end, next_is_made_up


def _bare(text: str) -> str:
    return text.strip(" \r*`\"'“”")


def _last_word(turn: str, candidates: Sequence[Candidate[T]]) -> Candidate[T]:
    ends = [0, *(it.end for it in candidates[:-1])]
    pairs = zip(ends, candidates, strict=True)
    led = [(_FENCE.sub("", turn[end : it.start]), it) for end, it in pairs]
    meant = [(lead, it) for lead, it in led if not _calls_it_an_example(lead)] or led
    chosen = meant[0][1]
    for lead, candidate in meant[1:]:
        # With no word between them, the model is running on, not correcting itself.
        if any(map(str.isalpha, lead)) and not candidate.parts < chosen.parts:
            chosen = candidate
    return chosen


def _calls_it_an_example(lead: str) -> bool:
    last_sentence = re.split(r"\n|(?<!e\.g)[.!?] ", lead.strip())[-1]
    return bool(_AN_EXAMPLE.search(last_sentence))
