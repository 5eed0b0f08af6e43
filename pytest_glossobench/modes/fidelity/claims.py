"""A sentence under judgement: what the model is asked of it, and the credit that it earns."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pytest_glossobench.core.marks import Fault
from pytest_glossobench.models.answer import label_probabilities
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import ClassifyRequest, NoAnswer
from pytest_glossobench.modes.fidelity.sentences import Sentence
from pytest_glossobench.modes.fidelity.words import content_words

SEAT = "entailment"
_ENTAILED = 0.5
_CONTRADICTED = 0.7
_PART_CREDIT = 0.75
"""The most that a sentence earns if it is at fault."""
_STEEPNESS = 8
"""Part credit falls with this power of the share of words kept: to about half at nine in ten."""

Side = Literal["meaning", "message"]


class Question(NamedTuple):
    window: str
    """A few sentences of the other text."""
    statement: str
    """What should follow from them."""


@dataclass
class Claim:
    """A sentence of one text, and what the other text makes of it."""

    side: Side
    place: int
    sentence: Sentence
    verbatim: bool = False
    """The other text has it word for word, so the model is not asked."""
    questions: Sequence[Question] = ()
    """Each is asked only if none before it was answered yes."""
    home: int | None = None
    """The place of the other text's sentence on the same matter."""
    other: Sentence | None = None
    """That sentence."""
    after: Sentence | None = None
    """What the other text has for the topic's heading just before it, which is no claim."""
    shared: float = 0.0
    """The share of its words that the other text has."""
    novel: bool = False
    """Whether any of the rest says what it is about."""
    missing: Sequence[str] = ()
    """Its literals and limits that the other text lacks."""
    differs: str = ""
    """How the other text disagrees, where that is plain without a model."""
    remains: Mapping[int, Sentence] = field(default_factory=dict)
    """By place, the other text's sentences that stem from it."""
    dropped: Sequence[str] = ()
    """Its parts of which they have no word."""
    needs: float = _ENTAILED
    """The probability of following from which it counts as still said."""
    least_credit: float = _PART_CREDIT
    """For each share of its words that is kept, if it is not at fault."""
    binding: bool = True
    """Whether it tells someone what to do, and is no mere reason or aside."""
    answers: list[Mapping[str, float]] = field(default_factory=list)

    @property
    def entailment(self) -> float:
        found = (answer.get("entailment", 0.0) for answer in self.answers)
        return max(found, default=float(self.verbatim))

    @property
    def contradiction(self) -> float:
        return min((answer.get("contradiction", 0.0) for answer in self.answers), default=0.0)

    @property
    def support(self) -> float:
        """What is neither entailed nor contradicted earns part, if nearly all its words stay."""
        if self.differs:
            return 0.0
        unsure = max(0.0, 1 - self.entailment - self.contradiction)
        said = self.entailment * (_PART_CREDIT if self.missing else 1)
        least = 0.0 if self.fault else self.least_credit * self.shared
        return max(least, said + unsure * _PART_CREDIT * self.shared**_STEEPNESS)

    @property
    def fault(self) -> Fault | None:
        if self.differs or (self.home is not None and self.contradiction >= _CONTRADICTED):
            return "contradicted"
        if self.missing or self.entailment < self.needs:
            return "lost" if self.side == "meaning" else "added"
        return None

    @property
    def why(self) -> str:
        if self.differs or not (self.missing or self.dropped):
            return self.differs
        other = "message" if self.side == "meaning" else "original"
        return f"the {other} lacks {', '.join(self.missing or map(repr, self.dropped))}"

    def ask(self, turn: int) -> Ask:
        label = f"{self.side} {self.place + 1}, window {turn + 1}"
        return Ask(SEAT, label, ClassifyRequest.of(*self.questions[turn]))


def answered(claims: list[Claim]) -> Dialogue[list[Claim]]:
    turn = 0
    while waiting := [it for it in claims if it.entailment < it.needs and it.questions[turn:]]:
        replies = yield [claim.ask(turn) for claim in waiting]
        for claim, reply in zip(waiting, replies, strict=True):
            claim.answers.append(label_probabilities(reply))
        turn += 1
    for labels in (answer for claim in claims for answer in claim.answers):
        if "entailment" not in labels:
            cause = f"the model's labels are {', '.join(labels)}"
            raise NoAnswer("backend", f"{cause}: `fidelity` needs one that has `entailment`")
    return claims


def score_of(claims: Sequence[Claim]) -> float:
    """A contradiction lowers both shares, so it costs more than a loss or an addition."""
    return share_supported(claims, "meaning") * math.sqrt(share_supported(claims, "message"))


def share_supported(claims: Sequence[Claim], side: Side) -> float:
    """Each sentence weighs as much as it has words that carry meaning."""
    own = [
        (it.support, len(content_words(it.sentence.text)) or 1) for it in claims if it.side == side
    ]
    total = sum(weight for _, weight in own)
    return math.fsum(support * weight for support, weight in own) / total if own else 1.0
