"""Judges a message against its meaning, sentence by sentence and in both directions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import regex

from pytest_glossobench.models.answer import label_probabilities
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.request import ClassifyRequest, NoAnswer
from pytest_glossobench.modes.fidelity import order
from pytest_glossobench.modes.fidelity.passage import Passage, spoken
from pytest_glossobench.modes.fidelity.sentences import Sentence
from pytest_glossobench.modes.fidelity.words import content_words, is_courtesy

SEAT = "entailment"
_ENTAILED = 0.5
"""A sentence is still said when some window entails it with this probability."""
_CONTRADICTED = 0.7
_PART_CREDIT = 0.75
"""The most that a sentence earns if it is at fault."""
_STEEPNESS = 8
"""Part credit falls with this power of the share of words kept: to about half at nine in ten."""
_ON_TOPIC = 0.5
"""Models call unrelated sentences contradictions, so one must share this much of its words."""
_LONGEST_LABEL = 4
_NEGATION = regex.compile(r"(?i)\b(?:no|not|never|avoid|without|cannot)\b|n['’]t\b")

Side = Literal["meaning", "message"]
Fault = Literal["lost", "contradicted", "added"]


@dataclass
class Claim:
    """A sentence of one text, and what the other text makes of it."""

    side: Side
    place: int
    sentence: Sentence
    verbatim: bool = False
    """The other text has it word for word, so the model is not asked."""
    windows: Sequence[str] = ()
    """The parts of the other text that the model may be asked about, in turn."""
    home: int | None = None
    """The other text's sentence on the same matter."""
    shared: float = 0.0
    """The share of its words that the other text has."""
    missing: Sequence[str] = ()
    """Its literals that the other text lacks."""
    misplaced: str = ""
    """How the other text has its words in the wrong order."""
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
        if self.misplaced:
            return 0.0
        unsure = max(0.0, 1 - self.entailment - self.contradiction)
        said = self.entailment * (_PART_CREDIT if self.missing else 1)
        return said + unsure * _PART_CREDIT * self.shared**_STEEPNESS

    @property
    def fault(self) -> Fault | None:
        if self.misplaced or (self.home is not None and self.contradiction >= _CONTRADICTED):
            return "contradicted"
        if self.missing or self.entailment < _ENTAILED:
            return "lost" if self.side == "meaning" else "added"
        return None

    def ask(self, turn: int) -> Ask:
        request = ClassifyRequest.of(self.windows[turn], spoken(self.sentence))
        return Ask(SEAT, f"{self.side} {self.place + 1}, window {turn + 1}", request)


def claims_of(meaning: str, message: str) -> list[Claim]:
    """With all that needs no model already checked."""
    original, terse = Passage(meaning), Passage(message)
    return [*_claims("meaning", original, terse), *_claims("message", terse, original)]


def judge(meaning: str, message: str) -> Dialogue[list[Claim]]:
    """A claim's next window is tried only if none before it has entailed it."""
    claims = claims_of(meaning, message)
    turn = 0
    while waiting := [it for it in claims if it.entailment < _ENTAILED and it.windows[turn:]]:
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


def _claims(side: Side, ours: Passage, theirs: Passage) -> list[Claim]:
    claims = [
        _matched(Claim(side, place, sentence), theirs, (place + 0.5) / len(ours.sentences))
        for place, sentence in enumerate(ours.sentences)
    ]
    homes = {it.place: it.home for it in claims if it.home is not None}
    for place in order.reversed_steps(ours.sentences, theirs.sentences, homes):
        claims[place].misplaced = "the steps are in another order"
    for place, label in order.exchanged_labels(ours.sentences, theirs.sentences, homes):
        claims[place].misplaced = f"the other text has it under {label!r}"
    return [it for it in claims if it.missing or _says_something(it.sentence)] or claims


def _matched(claim: Claim, theirs: Passage, position: float) -> Claim:
    sentence = claim.sentence
    if (copy := theirs.copy_of(sentence, position)) is not None:
        return replace(claim, home=copy, verbatim=True)
    # Terse text coins abbreviations, which would pass for new names.
    claim.missing = theirs.literals.lacks(sentence, names=claim.side == "meaning")
    matches = theirs.matches(sentence, position)
    claim.shared = theirs.shared(sentence, matches)
    if sentence.kind == "code":
        claim.verbatim = not claim.missing
        if claim.verbatim and not theirs.literals.has_in_order(sentence):
            claim.misplaced = "its lines are in another order"
        return claim
    claim.windows = theirs.windows(matches, position)
    if theirs.shared(sentence, matches[:1]) >= _ON_TOPIC:
        claim.home = matches[0]
        if parts := order.exchanged_words(sentence.text, theirs.sentences[claim.home].text):
            claim.misplaced = "{!r} and {!r} have changed places".format(*parts)
    return claim


def _says_something(sentence: Sentence) -> bool:
    """A courtesy does not, nor a short heading such as `Common causes:`."""
    if sentence.kind == "label":
        long = len(content_words(sentence.text)) > _LONGEST_LABEL
        return long or bool(_NEGATION.search(sentence.text))
    return sentence.kind == "code" or not is_courtesy(sentence.text)
