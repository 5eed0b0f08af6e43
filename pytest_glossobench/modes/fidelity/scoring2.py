"""How texts were cut and matched up to scoring version 2. Only stored runs come here."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import regex
from markdown_it import MarkdownIt

from pytest_glossobench.modes.fidelity import literals, order, sentences, words
from pytest_glossobench.modes.fidelity.claims import Claim, Question, Side
from pytest_glossobench.modes.fidelity.passage import MOST_MATCHES, Passage, fitting, spoken
from pytest_glossobench.modes.fidelity.sentences import Sentence, Step, whole

_MARKDOWN = MarkdownIt().enable("table").disable(["code", *sentences.UNPARSED])
_NEGATION = regex.compile(r"(?i)\b(?:no|not|never|avoid|without|cannot)\b|n['’]t\b")


def claims_of(meaning: str, message: str) -> list[Claim]:
    original, terse = (
        Passage(_sentences(text) or sentences.marks_alone(text)) for text in (meaning, message)
    )
    return [*_claims("meaning", original, terse), *_claims("message", terse, original)]


def _sentences(text: str) -> list[Sentence]:
    lines, tokens = sentences.lines_of(text), _MARKDOWN.parse(text)
    found: list[Sentence] = []
    lists: list[int] = []
    names: list[str] = []
    for place, token in enumerate(tokens):
        own = lines[slice(*token.map)] if token.map else []
        if token.type == "ordered_list_open":
            lists.append(place)
        elif token.type == "ordered_list_close":
            lists.pop()
        elif token.type == "fence" and token.content.strip():
            found.append(whole(text, own, token.content, "code"))
        elif token.type == "tr_open" and tokens[place - 1].type == "thead_open":
            names = list(sentences.cells(tokens, place))
            found.append(whole(text, own, ", ".join(filter(None, names)), "label"))
        elif token.type == "tr_open":
            first, *rest = sentences.cells(tokens, place)
            said = ", ".join(f"{n} is {it}" for n, it in zip(names[1:], rest, strict=True) if it)
            parts = sentences.PART.findall(f"{first}: {said}".strip(": "))
            found += (whole(text, own, part) for part in parts)
        elif token.type == "heading_open":
            found += (replace(it, kind="label") for it in _prose(text, own[:1]))
        elif token.type == "paragraph_open":
            prose, number = _prose(text, own), tokens[place - 1].info
            if prose and number.isdecimal() and lists:
                prose[0] = replace(prose[0], step=Step(lists[-1], int(number)))
            found += prose
    return found


def _prose(text: str, lines: sentences.Lines) -> list[Sentence]:
    paragraph = sentences.flowing(text, lines)
    ends = [end.end() for end in sentences.ENDS.finditer(paragraph)]
    return list(sentences.cut(paragraph, lines[0][0], ends))


def _claims(side: Side, ours: Passage, theirs: Passage) -> list[Claim]:
    held = literals.Literals(theirs.sentences, _spelt)
    claims = [Claim(side, n, it, least_credit=0) for n, it in enumerate(ours.sentences)]
    for claim in claims:
        _match(claim, ours.keys[claim.place], theirs, held, (claim.place + 0.5) / len(claims))
    homes = {it.place: it.home for it in claims if it.home is not None}
    for place in order.reversed_steps(ours.sentences, theirs.sentences, homes):
        claims[place].differs = "the steps are in another order"
    for place, label in _exchanged_labels(ours.sentences, theirs.sentences, homes):
        claims[place].differs = f"the other text has it under {label!r}"
    return [it for it in claims if it.missing or _says_something(it.sentence)] or claims


def _spelt(text: str) -> set[str]:
    return literals.SPELT.keys() & {word.partition("'")[0] for word in words.words_of(text)}


def _match(
    claim: Claim, keys: set[str], theirs: Passage, held: literals.Literals, position: float
) -> None:
    sentence, near = claim.sentence, theirs.place(position)
    if copies := theirs.copies(sentence, position):
        claim.home, claim.verbatim = min(copies, key=lambda place: abs(place - near)), True
        return
    names = held.lacks_names(sentence) if claim.side == "meaning" else []
    claim.missing = list(dict.fromkeys([*held.lacks(sentence), *names]))
    matches = _matches(keys, theirs, position)
    claim.shared = theirs.shared(keys, matches)
    if sentence.kind == "code":
        claim.verbatim = not claim.missing
        if claim.verbatim and not _in_order(sentence, held.code):
            claim.differs = "its lines are in another order"
        return
    core, count = matches or [near], len(theirs.sentences)
    wider = [place + step for step in (0, -1, 1) for place in core if 0 <= place + step < count]
    windows = (_window(places, theirs) for places in (core, wider) if count)
    claim.questions = [Question(it, spoken(sentence.text)) for it in dict.fromkeys(windows)]
    if theirs.shared(keys, matches[:1]) >= 0.5:
        claim.home = matches[0]
        if parts := order.exchanged_words(sentence.text, theirs.sentences[claim.home].text):
            claim.differs = "{!r} and {!r} have changed places".format(*parts)


def _matches(keys: set[str], theirs: Passage, position: float) -> list[int]:
    near, rarity = theirs.place(position), theirs.rarities(keys)
    wanted, candidates = set(rarity), theirs.having(keys, position)

    def merit(place: int) -> tuple[float, ...]:
        gain = round(math.fsum(rarity[key] for key in wanted & theirs.keys[place]), 9)
        return gain, theirs.sentences[place].kind == "prose", -abs(place - near), -place

    chosen: list[int] = []
    while wanted and len(chosen) < MOST_MATCHES:
        chosen.append(max(candidates, key=merit))
        wanted -= theirs.keys[chosen[-1]]
    return chosen


def _window(places: Sequence[int], theirs: Passage) -> str:
    texts = fitting(places, lambda place: spoken(theirs.sentences[place].text))
    return " ".join(texts[place] for place in sorted(texts))


def _in_order(block: Sentence, code: str) -> bool:
    place = 0
    for line in map(literals.spaced, literals.exact_in(block)):
        if (place := code.find(line, place)) < 0:
            return False
        place += len(line) - 1
    return True


def _exchanged_labels(
    ours: Sequence[Sentence], theirs: Sequence[Sentence], homes: Mapping[int, int]
) -> Iterator[tuple[int, str]]:
    here, there = _labels(ours), _labels(theirs)
    body = [place for place in homes if ours[place].kind != "label"]
    moves: dict[str, set[str]] = defaultdict(set)
    for place in body:
        moves[here[place]].add(there[homes[place]])
    for place in body:
        old, new = here[place], there[homes[place]]
        if old and new and old != new and moves[old] == {new} and moves.get(new) == {old}:
            yield place, new


def _labels(found: Sequence[Sentence]) -> list[str]:
    labels = [""]
    for it in found:
        labels.append(it.text.lower().rstrip(":") if it.kind == "label" else labels[-1])
    return labels[1:]


def _says_something(sentence: Sentence) -> bool:
    if sentence.kind == "label":
        return len(words.content_words(sentence.text)) > 4 or bool(_NEGATION.search(sentence.text))
    return sentence.kind == "code" or not words.is_courtesy(sentence.text)
