"""Holds each sentence of two texts against the other text, and settles what needs no model."""

import re
from collections.abc import Iterator, Sequence

from pytest_glossobench.models.dialogue import Dialogue
from pytest_glossobench.modes.fidelity import code, order, phrasing
from pytest_glossobench.modes.fidelity.claims import Claim, Question, Side, answered
from pytest_glossobench.modes.fidelity.literals import Literals
from pytest_glossobench.modes.fidelity.matching import ON_TOPIC, Document, Matching
from pytest_glossobench.modes.fidelity.passage import fitting, keys_of, spoken

# How sure the model must be that a sentence follows. It seldom grants that a full sentence follows
# from a faithful terse one, but it all but rules that out once a part that matters is gone.
_ABRIDGED = 0.02
"""Of a sentence whose terse version is true to it, and has something of each of its parts."""
_REWORDED = 0.2
"""Of one that has such a version, with other words for some part."""
_SURE = 0.9
"""Of one to which no sentence of the other text answers, or whose "never" is gone."""
_SAME_WORDS = 0.8
_LONGEST_QUOTED = 50
_ADDRESS = re.compile(r"\b\w+://\S+")


def judge(meaning: str, message: str) -> Dialogue[list[Claim]]:
    return with_doubts_settled((yield from answered(claims_of(meaning, message))))


def with_doubts_settled(claims: list[Claim]) -> list[Claim]:
    """Once both texts are judged, what one side shows lowers the bar for the other."""
    original, terse = (
        {it.place: it for it in claims if it.side == side} for side in ("meaning", "message")
    )
    for claim in terse.values():
        if claim.remains and not claim.novel and claim.contradiction < _REWORDED:
            claim.needs = _REWORDED
    for claim in original.values():
        if (
            claim.needs < _SURE
            and claim.remains
            and all(_is_true(terse.get(it), claim) for it in claim.remains)
        ):
            claim.needs = _REWORDED if claim.dropped else _ABRIDGED
        if claim.fault and not (claim.remains or claim.differs or claim.sentence.kind == "label"):
            # Only a sentence that is at fault contradicts it, and not one that is merely like it.
            claim.remains = {
                it.place: it.sentence
                for it in terse.values()
                if it.home == claim.place and it.differs
            }
            if claim.home in terse and not terse[claim.home].fault:
                claim.home = None
    return claims


def _is_true(short: Claim | None, original: Claim) -> bool:
    """One that brings in a word or a negation of its own must follow beyond doubt."""
    if short is None:
        return True
    turned = phrasing.negates(short.sentence.text) and not phrasing.negates(original.sentence.text)
    return not short.fault and (short.entailment >= _SURE or (not (short.novel or turned)))


def claims_of(meaning: str, message: str) -> list[Claim]:
    original, terse = Document(meaning), Document(message)
    there, back = Matching(original, terse), Matching(terse, original)
    return [*_Side("meaning", there, back).claims(), *_Side("message", back, there).claims()]


class _Side:
    def __init__(self, side: Side, matching: Matching, back: Matching) -> None:
        self._side, self._matching, self._back = side, matching, back
        self._ours, self._theirs = matching.ours, matching.theirs
        self._literals = Literals(self._theirs.sentences)
        self._code = code.Listing(self._theirs.sentences)

    def claims(self) -> list[Claim]:
        ours, theirs = self._ours.sentences, self._theirs.sentences
        claims = [self._claim(place) for place in range(len(ours))]
        homes = {it.place: it.home for it in claims if it.home is not None}
        for place in order.reversed_steps(ours, theirs, homes):
            claims[place].differs = "the steps are in another order"
        for claim in claims:
            if claim.home is not None and not claim.differs:
                claim.differs = next(self._differences(claim.place, claim.home), "")
            if claim.home is not None and (claim.differs or claim.verbatim):
                claim.remains = {claim.home: theirs[claim.home]}
            claim.other = None if claim.home is None else theirs[claim.home]
            if claim.place - 1 in self._ours.topics:
                claim.after = claims[claim.place - 1].other
        return [it for it in claims if it.differs or it.missing or self._counts(it)] or claims

    def _counts(self, claim: Claim) -> bool:
        """A courtesy or a topic's name says nothing. A question is judged with its answer."""
        place, sentence = claim.place, claim.sentence
        if sentence.text.endswith("?") and self._matching.partners.get(place) == set():
            return False
        answers = any(self._ours.sentences[it].text.endswith("?") for it in sentence.under)
        idle = sentence.kind != "code" and not answers and phrasing.is_idle(sentence.text)
        return not (idle or place in self._ours.topics)

    def _claim(self, place: int) -> Claim:
        matching, sentence = self._matching, self._ours.sentences[place]
        claim = Claim(self._side, place, sentence)
        copies = matching.copies(place)
        for copy in copies:
            if matching.fits(place, copy) and matching.said(place) == self._back.said(copy):
                claim.home, claim.verbatim = copy, True
                return claim
        matches = matching.matches(place)
        share, words = matching.share(place, matches), keys_of(sentence.text)
        kept = keys_of(" ".join(self._theirs.sentences[it].text for it in matches))
        claim.shared, claim.novel = len(words & kept) / max(1, len(words)), share < 1
        for other in (*copies, *matching.anywhere[place][:1]):
            if self._has_moved(place, other) and matching.share(place, [other]) > share:
                claim.home, claim.differs = other, self._elsewhere(place, other)
                return claim
        if sentence.kind == "code":
            self._code.check(claim, matches, self._literals)
        else:
            self._prepare(claim, matches)
        return claim

    def _has_moved(self, place: int, other: int) -> bool:
        """Whether theirs says the same under something else, and not for another of ours."""
        matching = self._matching
        if matching.fits(place, other) or matching.share(place, [other]) < ON_TOPIC:
            return False
        rivals = (*self._back.copies(other), *self._back.anywhere[other][:1])
        return not any(it != place and matching.fits(it, other) for it in rivals)

    def _elsewhere(self, place: int, other: int) -> str:
        here = self._ours.sentences[self._ours.governors(place)[-1]].text
        there = [self._theirs.sentences[it].text for it in self._theirs.sentences[other].under]
        before, after = self._in_turn(_quoted(here), _quoted(there[-1]) if there else "nothing")
        return f"it was under {before}, and is now under {after}"

    def _in_turn(self, ours: str, theirs: str) -> tuple[str, str]:
        """The original's first."""
        return (ours, theirs) if self._side == "meaning" else (theirs, ours)

    def _prepare(self, claim: Claim, matches: list[int]) -> None:
        place, theirs = claim.place, self._theirs
        matching, back = self._matching, self._back
        partner = claim.sentence.kind == "label" and matching.partners.get(place)
        core = [min(partner)] if partner else matches or matching.guess(place)
        if partner or (matches and matching.agree(place, matches[0])):
            claim.home = core[0]
        remains = {*back.stemming_from[place], *(it for it in core if place in back.matches(it))}
        claim.remains = {it: theirs.sentences[it] for it in sorted(remains)}
        self._find_losses(claim, core)
        said = matching.said(place)
        bare = phrasing.unpadded(said)
        wider = [*dict.fromkeys([*core, *(it for at in core[:1] for it in theirs.beside(at))])]
        # Neighbours that lack an order too would only give the model a second chance to miss that.
        gone = phrasing.parts_gone(bare, " ".join(map(back.said, wider))) if claim.dropped else []
        wider = core if any(map(phrasing.adds_order, gone)) else wider
        windows = [self._window(places) for places in (core, wider) if core]
        asked = [(it, said) for it in windows[:1]] + [(it, bare) for it in windows]
        claim.questions = [self._question(*it) for it in dict.fromkeys(asked)]

    def _find_losses(self, claim: Claim, core: Sequence[int]) -> None:
        """What the other text lacks of it, by its words alone, and how much that matters."""
        sentence, theirs = claim.sentence, self._theirs.sentences
        is_original = self._side == "meaning"
        # Words that stand in another paragraph, on another matter, make up for no loss.
        own = {it for it in core if not is_original or theirs[it].block == theirs[core[0]].block}
        own |= claim.remains.keys()
        near = sorted(own.union(*(theirs[it].under for it in own)))
        held, left = Literals([theirs[it] for it in near]), " ".join(map(self._back.said, near))
        # Terse text coins abbreviations, which would pass for names.
        names = self._literals.lacks_names(sentence) if is_original else []
        claim.missing = [it for it in (*held.lacks(sentence), *names) if not held.has_name(it)]
        said = self._matching.said(claim.place)
        bare = phrasing.unpadded(said)
        if is_original and (not claim.remains or phrasing.loses_ban(said, left)):
            claim.needs = _SURE
        claim.dropped = phrasing.parts_gone(bare, left) if claim.remains else []
        ordered = phrasing.without_reason(bare)
        only_reason = claim.remains and ordered != bare and not phrasing.parts_gone(ordered, left)
        governed = sentence.kind == "label" or self._matching.is_forbidden(claim.place)
        orders = (governed or phrasing.instructs(said)) and not only_reason
        # To a model "Do it" entails "If so, do it". With no new word, a limit was not reworded.
        rest = keys_of(phrasing.spelt_out(" ".join(it.text for it in claim.remains.values()), said))
        if is_original and orders and rest and rest <= keys_of(said):
            kin = {it for at in claim.remains for it in (at, *theirs[at].under)}
            gone = phrasing.parts_gone(bare, " ".join(map(self._back.said, sorted(kin))))
            claim.missing = [*claim.missing, *map(repr, filter(phrasing.limits, gone))]
        claim.binding = orders or bool(claim.missing)

    def _question(self, window: str, statement: str) -> Question:
        if self._side == "meaning":
            return Question(phrasing.spelt_out(window, statement), spoken(statement))
        return Question(window, spoken(phrasing.spelt_out(statement, window)))

    def _window(self, places: Sequence[int]) -> str:
        """Paragraph by paragraph, the best match's first."""
        texts = fitting(places, lambda it: spoken(self._back.said(it)))
        blocks = [self._theirs.sentences[it].block for it in texts]
        ranked = [texts[it] for _, it in sorted(zip(map(blocks.index, blocks), texts, strict=True))]
        # A question or a label may have come again with what it governs.
        return " ".join(
            it
            for it, after in zip(ranked, [*ranked[1:], ""], strict=True)
            if not (it.endswith((":", "?")) and it[1:-1] in after)
        )

    def _differences(self, place: int, home: int) -> Iterator[str]:
        """Lies told with all the right words, which entailment models often miss."""
        sentence, other = self._ours.sentences[place], self._theirs.sentences[home]
        mutual = place in (*self._back.copies(home), *self._back.matches(home)[:1])
        if mutual and sentence.hidden != other.hidden:
            is_hidden = other.hidden == (self._side == "meaning")
            yield "it is now commented out" if is_hidden else "it was commented out"
        ticks = self._in_turn(sentence.tick, other.tick)
        if sentence.kind == "code":
            if all(ticks) and ticks[0] != ticks[1]:
                yield "its fence said {!r}, and now says {!r}".format(*ticks)
            return
        share = self._matching.share(place, [home])
        if mutual and ticks[0] != ticks[1] and {*ticks} - {"", "not ticked"}:
            yield "it was {}, and is now {}".format(*(it or "unmarked" for it in ticks))
        prose = phrasing.ranked_alike([_ADDRESS.sub("", it.text) for it in (sentence, other)])
        if share >= ON_TOPIC and (parts := order.exchanged_words(*prose)):
            yield "{!r} and {!r} have changed places".format(*parts)
        texts = self._in_turn(self._matching.said(place), self._back.said(home))
        if mutual and (reversal := phrasing.reversal(*texts)):
            yield reversal
        if mutual and share >= _SAME_WORDS and self._refers_to_another(place, home):
            yield "it follows another sentence, so its pronoun means something else"

    def _refers_to_another(self, place: int, home: int) -> bool:
        ours, theirs = self._ours, self._theirs
        opens = ours.sentences[place].block == place or theirs.sentences[home].block == home
        if opens or not phrasing.leans_back(ours.sentences[place].text):
            return False
        named = ours.keys[place - 1] & theirs.keys[home] - ours.keys[place]
        before = self._matching.matches(place - 1)
        return (
            not named
            and home - 1 not in before
            and self._matching.share(place - 1, before[:1]) >= ON_TOPIC
            and self._back.matches(home - 1)[:1] not in ([], [place - 1])
        )


def _quoted(text: str) -> str:
    text = text.rstrip(":")
    return repr(text if len(text) <= _LONGEST_QUOTED else f"{text[: _LONGEST_QUOTED - 3]}...")
