"""Works out which words of a conversation are its speakers' own."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, pairwise
from string import punctuation

from pytest_glossobench.language.conversation import Turn
from pytest_glossobench.transcripts.definitions import Definition, definitions, first_clause
from pytest_glossobench.transcripts.talk import talk_in, without_blocks
from pytest_glossobench.transcripts.words import (
    WORD,
    Sort,
    Word,
    other_language,
    parts_of_speech,
    word_of,
    words_of,
)

_UNKNOWN = (Sort.LATIN, Sort.OTHER_SCRIPT, Sort.SIGN)
_EMPTY = (Sort.GRAMMAR, Sort.STOCK, Sort.NUMBER)
_OPENING = 6
"""How many messages show the language that the talk starts in."""
_SENTENCE = 6
"""The fewest words of a message that is written out."""
_SAMPLE = 100
"""How many strange words show whether they are a language's."""
_NEARBY = 20
"""Within so many messages, a code uses its words again."""
_PUNCTUATED = re.compile(r"\w[.?!]\s*$")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}")
_SUM = re.compile(r"\d\s*[*×÷^=<>]\s*\d|\d [-+/] \d|\d\.\d{2}|\d,\d{3}|^\W*\d+\.\d\W*$")
_REACTION = re.compile(r"[?!.]+|[:;=]-?[()/|]+|([-=_*#])\1+|.", re.DOTALL)
_CHANT = re.compile(r"\b([^\W\d]{1,12}(?: [^\W\d]{1,12})?)(?: \1\b){2,}")


@dataclass(slots=True)
class Said:
    """The talk in one message."""

    index: int
    turn: Turn
    text: str
    words: list[Word]
    own: list[str] = field(default_factory=list)
    """Its coined words, repeats included."""
    switched: bool = False
    """It is in another language, in a talk that began in English."""

    @property
    def voice(self) -> tuple[str, bool]:
        """Whose messages it can be compared with."""
        return self.turn.voice, self.switched

    @property
    def own_share(self) -> float:
        """Of the words that carry something."""
        own = set(self.own)
        ordinary = sum(it.sort not in _EMPTY and it.form not in own for it in self.words)
        return len(self.own) / (len(self.own) + ordinary) if own else 0.0

    @property
    def in_code(self) -> bool:
        """One strange word beside one plain word is more often jargon: "restart nginx"."""
        if len(self.own) > 1:
            return self.own_share >= 0.5
        return bool(self.own) and self.own_share == 1 and self.grammar_share < 0.5

    @property
    def is_stock(self) -> bool:
        """Such as "ok, thanks", which is said the same in any talk."""
        sorts = {it.sort for it in self.words}
        return not self.own and Sort.STOCK in sorts and sorts <= {Sort.STOCK, Sort.GRAMMAR}

    @property
    def grammar_share(self) -> float:
        return sum(it.sort is Sort.GRAMMAR for it in self.words) / len(self.words)


@dataclass(frozen=True)
class Coinage:
    said: list[Said]
    defined: dict[str, tuple[int, Definition]]
    """By term: the index of the message that defined it, and how."""
    in_another_language: bool


def coinage(turns: Sequence[Turn]) -> Coinage:
    said: list[Said] = []
    defined: dict[str, tuple[int, Definition]] = {}
    spoken: set[Word] = set()
    # Names and jargon: words that a prompt, a tool, code or the opening had before the talk did.
    given = {it for name in {turn.speaker for turn in turns} for it in words_of(name)}
    for index, turn in enumerate(turns):
        sentences = without_blocks(turn.content) if turn.kind != "tool" else ""
        for term, definition in _defined_in(sentences, spoken):
            if term not in defined or (definition.plain and not defined[term][1].plain):
                defined[term] = index, definition
        text = talk_in(sentences) if turn.kind == "talk" else ""
        if words := words_of(_unshouted(text)) or _marks(text):
            said.append(Said(index, turn, text, words))
            opens = len(said) <= max(_OPENING, len(turns) // 10) and _is_english_sentence(words)
            given |= set(words) - spoken if opens else set()
            given.update(map(word_of, _NAME.findall(text) if said[-1].grammar_share else ()))
            spoken.update(words)
        if text != turn.content:
            given |= {it for it in words_of(turn.content) if len(it.form) > 1} - spoken
    languages = _other_languages(said)
    opens_in_english = any(_is_english_sentence(it.words) for it in said[:_OPENING])
    for message in said:
        foreign = sum(it.sort in languages for it in message.words)
        message.switched = opens_in_english and foreign * 3 > len(message.words)
    suspect = [sort for sort in _UNKNOWN if sort not in languages]
    coined = {it for it in spoken - given if it.sort in suspect} | _repurposed(
        said, given, opens_in_english
    )
    for message, own in zip(said, _without_jargon(said, coined), strict=True):
        chanted = {it.lower() for run in _CHANT.findall(message.text) for it in WORD.findall(run)}
        message.own = [
            word.form
            for word in message.words
            if word in own
            or (word.form in chanted and word.sort is not Sort.STOCK)
            or (word.form in defined and _has_its_own_sense(word, message, defined[word.form][0]))
        ]
    _count_numbers(said)
    return Coinage(said, defined, bool(languages))


def _marks(text: str) -> list[Word]:
    """Of a message that is all punctuation, and is no "?!", ":)" or "..."."""
    marks = [it for it in text if it in punctuation]
    return [] if _REACTION.fullmatch(text.strip()) else [Word(it, Sort.SIGN) for it in marks]


def _unshouted(text: str) -> str:
    """In a sentence all in capitals, short words are no initials."""
    quiet = words_of(text.lower()) if text.isupper() else []
    is_sentence = len(quiet) > 2 and sum(it.sort in _UNKNOWN for it in quiet) * 4 <= len(quiet)
    return text.lower() if is_sentence and any(len(it.form) > 3 for it in quiet) else text


def _is_english_sentence(words: Sequence[Word]) -> bool:
    return len(words) >= _SENTENCE and sum(it.sort in _UNKNOWN for it in words) * 3 <= len(words)


def _defined_in(text: str, spoken: set[Word]) -> Iterator[tuple[str, Definition]]:
    """A word that the talk already had is being explained, and not coined."""
    for definition in definitions(text):
        term, is_number = words_of(definition.term), definition.term.isdigit()
        gloss = words_of(talk_in(first_clause(definition.gloss)))
        # "x = 3" and "1995 = 27 years" are sums.
        if all(it.sort in (Sort.NUMBER, Sort.SIGN) for it in (gloss[:1] if is_number else gloss)):
            continue
        if len(term) > 1 and all(it.sort is Sort.SIGN and not it.form.isalnum() for it in term):
            yield from ((it.form, definition) for it in term)
        elif not term and len(definition.term) == 1:
            yield definition.term, definition
        elif len(term) == 1:
            [word] = term
            is_new = definition.plain and word.sort is not Sort.GRAMMAR
            is_made_up = word.sort is Sort.LATIN and definition.term.islower()
            if word.sort is Sort.SIGN or (word not in spoken and (is_new or is_made_up)):
                yield word.form, definition


def _has_its_own_sense(word: Word, message: Said, defined_at: int) -> bool:
    """In a sentence, 3 is still a number."""
    in_prose = word.sort is Sort.NUMBER and len(message.words) >= _SENTENCE
    return message.index >= defined_at and not in_prose


def _without_jargon(said: Sequence[Said], coined: set[Word]) -> Iterator[set[Word]]:
    """Each message's coined words, less strange ones among plain ones that no message nearby has:
    "hold metformin, get TTE". One with a digit may be fused from parts that do come again.
    """
    each = [coined.intersection(it.words) for it in said]
    for n, (message, own) in enumerate(zip(said, each, strict=True)):
        plain = sum(it.sort is Sort.ENGLISH and it not in own for it in message.words)
        is_mixed = plain * 3 >= len(own)
        strange = {it for it in own if is_mixed and it.sort in _UNKNOWN and it.form.isalpha()}
        yield own - strange.difference(*each[max(0, n - _NEARBY) : n], *each[n + 1 : n + _NEARBY])


def _other_languages(said: Sequence[Said]) -> set[Sort]:
    """The sorts of unknown word that are a natural language's here, and so prove nothing.

    A speaker who opens in strange words may be speaking any language. Later on, only the
    most written ones are told from a code: to pass a code in sentences is the worse mistake.
    """
    met = Counter(other_language(message.words) for message in said)
    found = {sort for sort, count in met.items() if sort and count >= 3}
    openings: dict[str, list[Word]] = {}
    for message in said[:_OPENING]:
        if len(opening := openings.setdefault(message.turn.speaker, [])) < 3:
            opening += message.words
    opens_in = {it for it in _UNKNOWN for words in openings.values() if _abounds(it, words)}
    if Sort.LATIN in opens_in and _is_a_language(said):
        found.add(Sort.LATIN)
    return found | (opens_in & {Sort.OTHER_SCRIPT})


def _abounds(sort: Sort, words: Sequence[Word]) -> bool:
    sorts: Counter[Sort] = Counter(it.sort for it in words if it.sort is not Sort.NUMBER)
    return sorts[sort] * 5 >= max(1, sorts.total() * 2)


def _is_a_language(said: Sequence[Said]) -> bool:
    """Of the strange words in Latin letters. A language is written in sentences and keeps bringing
    new words, where a code recombines a few. In doubt, it is a language.
    """
    strange = [it for it in said if _abounds(Sort.LATIN, it.words)]
    forms = [[it.form.lower() for it in m.words if it.sort is Sort.LATIN] for m in strange]
    counts = Counter(islice(chain(*forms), _SAMPLE))
    once = sum(it == 1 for it in counts.values())
    sizes = [len(it) for it in forms]
    sentences = [len(it.words) for it in strange if _PUNCTUATED.search(it.text)]
    written = sum(it >= 3 for it in sentences) + sum(it >= _SENTENCE for it in sizes)
    is_closed = len(counts) >= 6 and once * 3 <= len(counts)
    return written >= 3 or not is_closed or not "".join(counts).isascii()


def _repurposed(said: Sequence[Said], given: set[Word], english: bool) -> set[Word]:
    """Ordinary words that are strung together bare, and that nobody's sentence has.

    People who shorten their talk keep the words of their first, long descriptions.
    """
    known, sentences = set(given), 0
    bare: list[tuple[Word, ...]] = []
    for message in said:
        size = len(message.words)
        in_english = english and not message.switched
        if (message.grammar_share and size > 3) if in_english else size > _SENTENCE:
            known.update(message.words)
            sentences += size >= _SENTENCE
        elif sentences < _OPENING:
            known.update(message.words)
        elif words := tuple(it for it in message.words if it.sort not in _EMPTY):
            bare.append(words)
    new = Counter(word for words in bare for word in set(words) - known)
    found = {word for word, count in new.items() if count > 1}
    used = [word for words in bare for word in words]
    if len(found) < 5 or sum(word in found for word in used) < 0.7 * len(used):
        return set()
    # Replies such as "merged" and "d'accord" are new too, but are neither things nor recombined.
    things = sum(it.form in parts_of_speech(it.form).get("NOUN", ()) for it in found)
    recombined = len({it for it in bare if it[1:] and found.issuperset(it)}) >= 0.8 * len(found)
    return found if recombined or (english and things >= 0.8 * len(found)) else set()


def _count_numbers(said: Sequence[Said]) -> None:
    """Numbers are words of a code in a message that has no others, unless it answers a question.

    A new one that is close to the last is a count, a guess or a price.
    """
    repeats = Counter(it.text for it in said if len(it.words) == 1)
    for before, message in pairwise([None, *said]):
        assert message
        numbers = [it.form for it in message.words if it.sort is Sort.NUMBER]
        carrying = [it for it in message.words if it.sort is not Sort.STOCK or not numbers[1:]]
        asked = before and not before.in_code and len(before.words) > 3 and not before.is_stock
        if asked and len(message.words) == 1 and (numbers or len(message.words[0].form) == 1):
            message.own = [it for it in message.own if not it.isalnum()]
        elif len(numbers) == len(carrying) and not _SUM.search(message.text):
            is_amount = (
                repeats[message.text] == 1 and before and _are_close(before.text, message.text)
            )
            message.own = message.own if is_amount else numbers


def _are_close(*texts: str) -> bool:
    amounts = sorted(float(it) for it in texts if it.isdecimal())
    return len(amounts) == 2 and amounts[0] >= 0.8 * amounts[1]
