"""Finds where the other text says what a sentence says, and whether the same things govern it.

Nothing here goes by a sentence's line, so lines that only move are matched as they were.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from pytest_glossobench.modes.fidelity import phrasing
from pytest_glossobench.modes.fidelity.passage import MOST_MATCHES, Passage, keys_of, wording
from pytest_glossobench.modes.fidelity.tree import sentences_of
from pytest_glossobench.modes.fidelity.words import words_of

ON_TOPIC = 0.5
"""Two sentences are on one matter if one has this share of the other's words."""
_SURROUNDINGS = 0.6
"""How much like surroundings count in a match, where having all its words counts 1."""
_AFAR = 2
"""The words that a sentence of another paragraph must add, to join a match."""
_FEW = 3


def _keys(text: str) -> set[str]:
    return phrasing.gist(text) or keys_of(text) or set(words_of(text))


class Document(Passage):
    def __init__(self, text: str) -> None:
        super().__init__(sentences_of(text), _keys)
        self.blocks: dict[int, list[int]] = defaultdict(list)
        self.governed: dict[int, list[int]] = defaultdict(list)
        for place, sentence in enumerate(self.sentences):
            self.blocks[sentence.block].append(place)
            for governor in sentence.under:
                self.governed[governor].append(place)
        self.topics = {
            place
            for place, it in enumerate(self.sentences)
            if it.kind == "label" and phrasing.is_topic(it.text)
        }
        self.qualifiers = {
            place
            for place in self.governed
            if (it := self.sentences[place]).text.endswith("?")
            or (it.kind == "label" and phrasing.qualifies(it.text))
        }

    def position(self, place: int) -> float:
        return (place + 0.5) / len(self.sentences)

    def beside(self, place: int) -> list[int]:
        """The sentences of its paragraph, the nearest first."""
        block = self.blocks[self.sentences[place].block]
        near = range(max(block[0], place - 4), min(block[-1], place + 4) + 1)
        return sorted(near, key=lambda it: abs(it - place))

    def governors(self, place: int) -> list[int]:
        """Less those that only name a topic."""
        return [it for it in self.sentences[place].under if it not in self.topics]

    @cached_property
    def surroundings(self) -> list[set[str]]:
        return [
            {key for it in (*self.beside(place), *sentence.under[-2:]) for key in self.keys[it]}
            for place, sentence in enumerate(self.sentences)
        ]


class Matching:
    """From our sentences to theirs."""

    def __init__(self, ours: Document, theirs: Document) -> None:
        self.ours, self.theirs = ours, theirs
        self.anywhere = [self._best(it, self._candidates(it)) for it in range(len(ours.sentences))]
        """Each sentence's matches, whatever governs them."""
        self._matches: dict[int, list[int]] = {}
        self.partners = self._partners()
        """For each of our governors, those of theirs that do its job."""

    def matches(self, place: int) -> list[int]:
        """Sentences that between them have its words, and are governed as it is."""
        if place not in self._matches:
            fitting = (it for it in self._candidates(place) if self.fits(place, it))
            fit = all(self.fits(place, it) for it in self.anywhere[place])
            self._matches[place] = self.anywhere[place] if fit else self._best(place, fitting)
        return self._matches[place]

    def guess(self, place: int) -> list[int]:
        """For a sentence that shares no word with any: what answers to its surroundings."""
        for governor in reversed(self.ours.sentences[place].under):
            for partner in sorted(self.partners[governor]):
                if len(under := self.theirs.governed.get(partner, [])) == 1:
                    return under
        found = [it for near in self.ours.beside(place) for it in self.matches(near)[:1]]
        return found[:1] or ([0] if 0 < len(self.theirs.sentences) <= _FEW else [])

    @cached_property
    def stemming_from(self) -> dict[int, list[int]]:
        """By each sentence of theirs, those of ours for which it is the best match."""
        found = defaultdict(list)
        for place in range(len(self.ours.sentences)):
            for best in self.matches(place)[:1] if place not in self.ours.topics else ():
                found[best].append(place)
        return found

    def is_forbidden(self, place: int) -> bool:
        return any(phrasing.negates(self.ours.sentences[it].text) for it in self._qualifiers(place))

    def said(self, place: int) -> str:
        """The sentence, after any `Never:` or `Only on staging:` that the other text lacks."""
        text = self.ours.sentences[place].text
        for governor in reversed(self._qualifiers(place)):
            label = self.ours.sentences[governor].text.rstrip(":")
            twice = phrasing.negates(label) and phrasing.negates(text)
            if not (self.partners[governor] or twice):
                text = phrasing.joined(label, text)
        return phrasing.readable(text)

    def _qualifiers(self, place: int) -> list[int]:
        return [it for it in self.ours.governors(place) if it in self.ours.qualifiers]

    def copies(self, place: int) -> list[int]:
        """Where it stands word for word, the likest surroundings first."""
        sentence = self.ours.sentences[place]
        found = self.theirs.copies(sentence, self.ours.position(place))

        def unlikeness(at: int) -> tuple[bool, bool, float]:
            it = self.theirs.sentences[at]
            return (
                it.hidden != sentence.hidden,
                it.tick != sentence.tick,
                -self._likeness(place, at),
            )

        return sorted(found, key=unlikeness)

    def fits(self, place: int, other: int) -> bool:
        """Whether what governs our sentence governs theirs too, if their text has it at all.

        The innermost is enough, since it is itself checked against those above it.
        """
        governor = next(reversed(self.ours.governors(place)), None)
        if governor is None or not (partners := self.partners[governor]):
            return True
        sentence = self.theirs.sentences[other]
        if not partners.isdisjoint((other, *sentence.under)):
            return True
        label = self.ours.sentences[governor]
        if phrasing.negates(label.text) and label.kind == "label":
            return phrasing.negates(sentence.text) and not sentence.text.endswith("?")
        return self.ours.keys[governor] <= self.theirs.keys[other]

    def _candidates(self, place: int) -> set[int]:
        return self.theirs.having(self.ours.keys[place], self.ours.position(place))

    def _likeness(self, place: int, other: int) -> float:
        here, there = self.ours.surroundings[place], self.theirs.surroundings[other]
        return len(here & there) / math.sqrt(max(1, len(here) * len(there)))

    def _best(self, place: int, among: Iterable[int]) -> list[int]:
        """Each adds the most words to those before it."""
        theirs, keys, kind = self.theirs, self.ours.keys[place], self.ours.sentences[place].kind
        likeness = {it: _SURROUNDINGS * self._likeness(place, it) for it in among}
        wanted = set(keys)
        chosen: list[int] = []

        def merit(it: int) -> tuple[float, bool, str]:
            # A number says less of a sentence's matter than a word does.
            gain = sum(0.5 if key.isdecimal() else 1 for key in wanted & theirs.keys[it])
            fit = gain / len(keys) + 0.25 * gain / len(theirs.keys[it]) + likeness[it]
            return round(fit, 9), theirs.sentences[it].kind == kind, theirs.sentences[it].text

        def helps(it: int) -> bool:
            gain = wanted & theirs.keys[it]
            if not chosen:
                return bool(gain)
            if it in theirs.topics or all(map(str.isdecimal, gain)):
                return False
            first = theirs.sentences[chosen[0]]
            near = theirs.sentences[it].block == first.block or it in first.under
            return near or len(gain) >= min(_AFAR, len(wanted))

        while wanted and len(chosen) < MOST_MATCHES and (left := [*filter(helps, likeness)]):
            chosen.append(max(left, key=merit))
            wanted -= theirs.keys[chosen[-1]]
        return chosen

    def _partners(self) -> dict[int, set[int]]:
        """By their words or else, as when a heading is renamed, by what stands under them."""
        ours, theirs = self.ours, self.theirs
        partners = {it: set(self.copies(it)) & theirs.governed.keys() for it in ours.governed}
        # A heading whose last item has left it still does its job.
        for place in partners:
            if ours.sentences[place].kind == "label" and not partners[place]:
                partners[place] = {*self.copies(place)}
        copied = {it for found in partners.values() for it in found}
        for place, found in partners.items():
            alike = [it for it in self.anywhere[place][:1] if it in theirs.governed]
            if not found and alike and alike[0] not in copied and self.agree(place, alike[0]):
                found.add(alike[0])
        # A heading that their text has more often than ours may be another of ours, renamed.
        claims = Counter(it for found in partners.values() for it in found)
        taken = {it for found in partners.values() for it in found if claims[it] >= len(found)}
        for place, found in partners.items():
            if not found and ours.sentences[place].kind == "label":
                found.update(self._renamed(place, taken))
        return partners

    def _renamed(self, place: int, taken: set[int]) -> list[int]:
        under = self.ours.governed[place]
        votes = Counter(
            governor
            for child in under
            for home in self.anywhere[child][:1]
            for governor in self.theirs.sentences[home].under
            if governor not in taken and self.theirs.sentences[governor].kind == "label"
        )

        def overlap(it: int) -> tuple[float, str]:
            size = len(under) + len(self.theirs.governed[it])
            return votes[it] / size, wording(self.theirs.sentences[it])

        return [max(votes, key=overlap)] if votes else []

    def agree(self, place: int, other: int) -> bool:
        here, there = self.ours.keys[place], self.theirs.keys[other]
        return len(here & there) >= ON_TOPIC * min(len(here), len(there)) > 0

    def share(self, place: int, others: Sequence[int]) -> float:
        return self.theirs.shared(self.ours.keys[place], others)
