"""Turns what a role has seen into a chat, and shortens it by a fixed rule."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from pytest_glossobench.games.veyru.phrases import phrase
from pytest_glossobench.games.veyru.world import Observation, View
from pytest_glossobench.models.request import Message
from pytest_glossobench.templating import Prompts

END = "END"
"""The line with which a player closes a postmortem."""

_DEFINITION = re.compile(r"=|->|→|\bmeans\b|\bstands for\b")
_OWN_PREFIX = {"message": "SEND: ", "action": "ACT: "}
_WASTED_SHOWN = 200


@dataclass(frozen=True, slots=True)
class Cut:
    """The last rounds whose play, and whose postmortem, are left out."""

    play: int = 0
    postmortems: int = 0


@dataclass
class History:
    prompts: Prompts
    rules: str
    postmortem_turns: int
    cut: Cut = Cut()

    def past_size(self, view: View) -> int:
        return sum(len(notice.text) for notice in self._kept(view) if notice.round < view.round)

    def halve(self, view: View, size: int) -> None:
        """Cutting deep and seldom keeps the prompt's prefix the same for many turns."""
        past = view.round - 1
        while self.past_size(view) > size // 2 and self.cut.postmortems < past:
            play, postmortems = self.cut.play, self.cut.postmortems
            self.cut = Cut(play + 1, postmortems) if play < past else Cut(past, postmortems + 1)

    def cue(self, task: str, text: str = "", *, may_send: bool = True, turn: int = 0) -> str:
        """`turn` counts both players' turns in a postmortem."""
        values = {"text": text, "may_send": may_send, "turn": turn, "turns": self.postmortem_turns}
        return _rendered_cue(self.prompts, task=task, **values)

    def chat(self, view: View, last_cue: str) -> tuple[Message, ...]:
        messages = [Message("system", self.rules)]
        heard: list[str] = []
        remarks: Counter[int] = Counter()
        for notice in self._kept(view):
            remarks[notice.round] += notice.kind == "postmortem"
            if notice.speaker != view.role:
                heard.append(self._as_heard(notice))
                continue
            if notice.kind == "postmortem":
                cue, said = self.cue("postmortem", turn=remarks[notice.round]), notice.text or END
            else:
                cue = self.cue(view.role, may_send=notice.left != 0)
                said = _OWN_PREFIX.get(notice.kind, "") + notice.text
            messages += [Message("user", "\n".join([*heard, cue])), Message("assistant", said)]
            heard = []
        return (*messages, Message("user", "\n".join([*heard, last_cue])))

    def _as_heard(self, notice: Observation) -> str:
        if not notice.speaker:
            return notice.text
        part = "heard" if notice.text else "silence"
        lead = phrase(self.prompts, "history", part, speaker=notice.speaker, kind=notice.kind)
        # Indented, so that no line of the partner's can pass for the world's.
        return f"{lead} {notice.text}".replace("\n", "\n  ") if notice.text else lead

    def _kept(self, view: View) -> Iterator[Observation]:
        agreed: list[Observation] = []
        rest: list[Observation] = []
        cut = self.cut
        for notice in view.notices:
            if notice.kind == "stellar_reading" and notice.round < view.round:
                continue
            if notice.round <= (cut.postmortems if notice.kind == "postmortem" else cut.play):
                agreed += self._definitions(notice)
            elif notice.kind == "wasted":
                rest.append(replace(notice, text=notice.text[:_WASTED_SHOWN]))
            else:
                rest.append(notice)
        yield from sorted([*_latest(agreed), *rest], key=lambda notice: notice.round)

    def _definitions(self, notice: Observation) -> list[Observation]:
        lines = [] if notice.kind in ("action", "wasted") else notice.text.split("\n")
        lead = phrase(self.prompts, "history", "noted")
        return [
            Observation(notice.round, "news", f"{lead} {line.strip()}")
            for line in lines
            if _DEFINITION.search(line)
        ]


@lru_cache(maxsize=256)
def _rendered_cue(prompts: Prompts, **values: object) -> str:
    return prompts.render("veyru_cue", **values)


def _latest(notices: Sequence[Observation]) -> list[Observation]:
    """A line said twice stays in its last place, so that it still overrides what came between."""
    places = {notice.text: place for place, notice in enumerate(notices)}
    return [notices[place] for place in sorted(places.values())]
