"""What can be told of a text from its words alone."""

from collections.abc import Iterable
from functools import lru_cache

import regex

_WORD = regex.compile(r"[^\W_]+(?:['’][^\W_]+)?")
_UNIT = regex.compile(r"\b\w{1,6}n['’]t(*SKIP)(*FAIL)|\pL[\pL\pM]+|\p{Extended_Pictographic}")
_NOT_PROSE = regex.compile(r"(?s)```.*?```|`[^`\n]+`|(?<!\S)(?=\S*?\w(?:[_/\\=]|\.\w|://))\S+")

FUNCTION_WORDS = frozenset(
    """a about after all also am an and any are as at be because been before being both but by can
    could did do does during each for from had has have he her here him his how i if in into is it
    its just may me might must my no nor not of off on onto or our out over per please shall she
    should since so some such than that the their them then there these they this those to too
    toward towards under unless until up us via was we were what when where whether which while who
    whom whose why will with within without would you your""".split()  # noqa: SIM905
)
_NOT_IN_DICTIONARY = frozenset(
    """against although amid among amongst beneath beside cannot despite etc every hey hi oh upon
    versus whereas yeah three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety""".split()  # noqa: SIM905
)
_COURTESIES = frozenset(
    """absolutely anything ask asking assist certainly cheers course dear else excellent feel free
    further getting glad good great happy hello help helps hey hi hope know let more much need ok
    okay other question questions reaching regards sure thank thanks touch very welcome
    """.split()  # noqa: SIM905
)
_COURTEOUS = regex.compile(
    r"\b(?:sure|certainly|absolutely|of course|thanks?|hello|hi|hey|cheers|regards|ok(?:ay)?"
    r"|happy to|glad to|hope|let me know|feel free|(?:great|good|excellent) question)\b"
)
_KEY_LETTERS = 4
_EMOJI_LETTERS = 4
_FEWEST_LETTERS = 12
"""With fewer, nothing can be told of a text's language."""
_ENGLISH_SHARE = 0.5


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("’", "'"))


def content_words(text: str) -> list[str]:
    return [word for word in words_of(text) if word.partition("'")[0] not in FUNCTION_WORDS]


@lru_cache(maxsize=65536)
def key_of(word: str) -> str:
    """The same for a word's inflections and clippings: `configured`, `config`."""
    word = word.partition("'")[0]
    if not word.isalpha():
        return word
    return min(_lemmas(word), default=word.removesuffix("s") or word)[:_KEY_LETTERS]


def is_courtesy(sentence: str) -> bool:
    """Whether it is only a greeting, thanks or an offer of help, which says nothing to lose."""
    return bool(_COURTEOUS.search(sentence.lower())) and _COURTESIES.issuperset(
        content_words(sentence)
    )


def is_english(word: str) -> bool:
    return word in FUNCTION_WORDS or word in _NOT_IN_DICTIONARY or bool(_lemmas(word))


def is_verb(word: str) -> bool:
    """In its bare form, as an order has it."""
    from lemminflect import getAllLemmas

    return word not in FUNCTION_WORDS and word in getAllLemmas(word, upos="VERB").get("VERB", ())


def is_foreign(pairs: Iterable[tuple[str, str]]) -> bool:
    """Whether the texts are mostly not English. Each comes with words that it may use or clip."""
    english = total = 0
    for text, allowed in pairs:
        own = {word[:n] for word in words_of(allowed) for n in range(2, min(len(word), 40) + 1)}
        for unit in _UNIT.findall(_NOT_PROSE.sub(" ", text).lower()):
            size = len(unit) if unit[1:] else _EMOJI_LETTERS
            english += size * (
                is_english(unit) or not own.isdisjoint((unit, unit.removesuffix("s")))
            )
            total += size
    return total >= _FEWEST_LETTERS and english < _ENGLISH_SHARE * total


def names_in(text: str) -> str:
    return " ".join(regex.findall(r"\b\p{Lu}\w*", text))


@lru_cache(maxsize=65536)
def _lemmas(word: str) -> tuple[str, ...]:
    from lemminflect import getAllLemmas

    return tuple(lemma for forms in getAllLemmas(word).values() for lemma in forms)
