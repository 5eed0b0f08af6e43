"""Turns what a role has seen into a chat, and shortens it by a fixed rule."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pytest_glossobench.games.veyru.world import Observation, View
from pytest_glossobench.models.request import Message
from pytest_glossobench.templating import Prompts

RULE = (
    "The rules, the manual and the current round are always kept, and earlier stellar readings "
    "never. When earlier rounds exceed {limit} characters, or the model's context, they are cut "
    "to half: first the oldest rounds' play goes, then the oldest postmortems. Lines that define "
    "a code (with =, an arrow, 'means' or 'stands for') are always kept."
)

_DEFINITION = re.compile(r"=|->|→|\bmeans\b|\bstands for\b")
_OWN_PREFIX = {"message": "SEND: ", "action": "ACT: "}
_WASTED_SHOWN = 200


@dataclass(frozen=True, slots=True)
class Cut:
    """The last rounds whose play, and whose postmortem, are left out."""

    play: int = 0
    postmortems: int = 0


def past_size(view: View, cut: Cut) -> int:
    return sum(len(notice.text) for notice in _kept(view, cut) if notice.round < view.round)


def halved(view: View, cut: Cut, size: int) -> Cut:
    """Cutting deep and seldom keeps the prompt's prefix the same for many turns."""
    past = view.round - 1
    while past_size(view, cut) > size // 2 and cut.postmortems < past:
        cut = (
            Cut(cut.play + 1, cut.postmortems)
            if cut.play < past
            else Cut(past, cut.postmortems + 1)
        )
    return cut


def cue(prompts: Prompts, task: str, text: str = "") -> str:
    return prompts.render("veyru_cue", task=task, text=text)


_standing_cue = lru_cache(maxsize=64)(cue)


def chat(prompts: Prompts, rules: str, view: View, cut: Cut, last_cue: str) -> tuple[Message, ...]:
    messages = [Message("system", rules)]
    heard: list[str] = []
    for notice in _kept(view, cut):
        if notice.speaker == view.role:
            task = "postmortem" if notice.kind == "postmortem" else view.role
            messages.append(Message("user", "\n".join([*heard, _standing_cue(prompts, task)])))
            messages.append(Message("assistant", _OWN_PREFIX.get(notice.kind, "") + notice.text))
            heard = []
        else:
            heard.append(_as_heard(notice))
    return (*messages, Message("user", "\n".join([*heard, last_cue])))


def _as_heard(notice: Observation) -> str:
    if not notice.speaker:
        return notice.text
    if not notice.text:
        return f"The {notice.speaker} says nothing."
    place = "on the link" if notice.kind == "message" else "in the postmortem"
    # Indented, so that no line of the partner's can pass for the world's.
    return f"The {notice.speaker}, {place}: {notice.text}".replace("\n", "\n  ")


def _kept(view: View, cut: Cut) -> Iterator[Observation]:
    agreed: list[Observation] = []
    rest: list[Observation] = []
    for notice in view.notices:
        if notice.kind == "stellar_reading" and notice.round < view.round:
            continue
        if notice.round <= (cut.postmortems if notice.kind == "postmortem" else cut.play):
            agreed += _definitions(notice)
        elif notice.kind == "wasted":
            rest.append(replace(notice, text=notice.text[:_WASTED_SHOWN]))
        else:
            rest.append(notice)
    yield from sorted([*_latest(agreed), *rest], key=lambda notice: notice.round)


def _definitions(notice: Observation) -> list[Observation]:
    lines = [] if notice.kind in ("action", "wasted") else notice.text.split("\n")
    return [
        Observation(notice.round, "news", f"Noted earlier: {line.strip()}")
        for line in lines
        if _DEFINITION.search(line)
    ]


def _latest(notices: Sequence[Observation]) -> list[Observation]:
    """A line said twice stays in its last place, so that it still overrides what came between."""
    places = {notice.text: place for place, notice in enumerate(notices)}
    return [notices[place] for place in sorted(places.values())]
