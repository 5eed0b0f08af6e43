"""What must survive as it stands: numbers, code, paths, URLs and names."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal

import regex

from pytest_glossobench.modes.fidelity.sentences import Sentence
from pytest_glossobench.modes.fidelity.words import FUNCTION_WORDS, is_english, words_of

_EXACT = regex.compile(
    r"""`(?P<it>[^`]+)`
    | (?<![\w/.@-])(?P<it>
        [a-z]+://[^\s<>`]*[\w/]                    # a URL
        | (?:~|\.\.?|[A-Z]:)?[/\\]\w[\w./\\-]*\w   # a path from a root
        | (?:[\w.-]+[/\\@])*\w[\w-]*\pL[\w-]*(?:\.[a-z]\w*)+  # a file, a host, an attribute
        | --\pL[\w-]* | \pL\w*_\w+                 # an option, an identifier
    )""",
    regex.VERBOSE,
)
_CODE_TOKEN = regex.compile(r"\w+|\S")
_NUMBER = regex.compile(
    r"""(?P<sign>(?<![^\s(=:])[-−])?(?<![\w.])[vx]?(?P<digits>\d+(?:[.,:]\d+)*|\.\d+)
    (?:\s?(?P<scale>thousand|million|billion|bn|[kmb])\b)?""",
    regex.VERBOSE | regex.IGNORECASE | regex.ASCII,
)
_THOUSANDS = regex.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?")
_SCALES = {"k": 3, "thousand": 3, "m": 6, "million": 6, "b": 9, "bn": 9, "billion": 9}
_MEASURES = "(?:second|minute|hour|day|week|month|year|\\w*(?:byte|met(?:er|re)|gram|lit(?:er|re)))"
SPELT = {
    word: str(first + step * place)
    for first, step, words in (
        (0, 1, "zero one two three four five six seven eight nine ten eleven twelve thirteen"),
        (14, 1, "fourteen fifteen sixteen seventeen eighteen nineteen"),
        (20, 10, "twenty thirty forty fifty sixty seventy eighty ninety hundred"),
        (1, 1, "first second third fourth fifth sixth seventh eighth ninth tenth"),
        (1, 1, "january february march april may june july august september october november"),
        (12, 0, "december dozen"),
        (1, 0, "once single a an"),
        (2, 0, "twice double both"),
        (0, 0, "no none"),
        (1000, 0, "thousand"),
    )
    for place, word in enumerate(words.split())
}
_ALSO_WORDS = {
    word: regex.compile(pattern)
    for words, pattern in (
        ("a an", rf"(?i)\ban? {_MEASURES}\b"),
        ("no none", r"(?i)\b(?:no \w+s|none)\b"),
        ("may", r"\d(?:th|st|nd|rd)? (?:of )?May\b|\bMay \d|\bin May\b"),
        ("march", r"\bMarch\b"),
        ("second", r"(?i)(?<!\d ?|\b(?:an?|one|per|every|each) )\bsecond\b"),
    )
    for word in words.split()
}
"""These are numbers only in such company: `a minute` is 1, and `a backup` is not."""
_CAPITALS = regex.compile(r"\b\p{Lu}\w*(?: \p{Lu}\w*)*")
_NAME_PART = regex.compile(r"(?P<opens>(?:^|[:.!?(\"“—–]|\s-)\W*)?\b(?P<word>\pL[^\W_]++)(?!['’]t)")
_SHORTEST_CLIPPING = 3


class Literals:
    """All that one text holds, against which the other's sentences are checked."""

    def __init__(
        self, sentences: Sequence[Sentence], spelt: Callable[[str], set[str]] | None = None
    ) -> None:
        """`spelt` finds the words of a text that stand for numbers."""
        text = "\n".join(sentence.text for sentence in sentences)
        self._exact = {piece for sentence in sentences for piece in exact_in(sentence)}
        self.code = spaced(text)
        self._tokens = set(self.code.split())
        self._words = {word.partition("'")[0] for word in words_of(text)}
        self._names = self._words | {_initials(run) for run in _CAPITALS.findall(text)}
        self._names |= {word[:n] for word in self._words for n in range(4, min(len(word), 30))}
        self._numbers = {form for _, forms in _numbers(text) for form in forms}
        self._numbers |= set(regex.findall(r"(?<=\pL)\d+", text))
        self._numbers |= {SPELT[word] for word in (spelt or _spelt)(text)}
        self._numbers |= {str(sentence.step.number) for sentence in sentences if sentence.step}

    def lacks(self, sentence: Sentence) -> list[str]:
        """The sentence's numbers, code, paths and URLs that this text does not have."""
        missing = [it for it in exact_in(sentence) if not self._has_exactly(it)]
        if sentence.kind != "code":
            prose = _EXACT.sub("…", sentence.text)
            missing += [it for it, forms in _numbers(prose) if self._numbers.isdisjoint(forms)]
        return list(dict.fromkeys(missing))

    def lacks_names(self, sentence: Sentence) -> list[str]:
        prose = _EXACT.sub("…", sentence.text) if sentence.kind == "prose" else ""
        return list(dict.fromkeys(self._lacking_names(prose)))

    def has_name(self, piece: str) -> bool:
        """Written more loosely: `Zurich` for `Zürich`, or `Node` for `Node.js`."""
        bare = _unaccented(piece.removesuffix(".js"))
        return piece[0].isupper() and bare in map(_unaccented, self._tokens)

    def _has_exactly(self, piece: str) -> bool:
        if piece in self._exact:
            return True
        tokens = spaced(piece)
        return self._tokens.issuperset(tokens.split()) and tokens in self.code

    def _lacking_names(self, prose: str) -> Iterator[str]:
        """A name may be clipped (`Tue`), spelt out, or given by its initials."""
        runs = (run for run in _CAPITALS.findall(prose) if " " in run)
        initialled = {word for run in runs if _initials(run) in self._words for word in run.split()}
        for name in _names(prose):
            lower = name.lower()
            forms = (lower[:n] for n in range(_SHORTEST_CLIPPING, min(len(lower), 30)))
            clipped = any(it in self._words and it not in FUNCTION_WORDS for it in forms)
            if not (clipped or name in initialled or {lower, f"{lower}s"} & self._names):
                yield name


def exact_in(sentence: Sentence) -> list[str]:
    if sentence.kind == "code":
        return [line.strip() for line in sentence.text.splitlines() if line.strip()]
    return [found["it"] for found in _EXACT.finditer(sentence.text)]


def spaced(code: str) -> str:
    """So that one piece is found in another only as whole tokens, whatever the white space."""
    return f" {' '.join(_CODE_TOKEN.findall(code))} "


def _unaccented(word: str) -> str:
    return regex.sub(r"\pM", "", unicodedata.normalize("NFD", word))


def _spelt(text: str) -> set[str]:
    found = SPELT.keys() & {word.partition("'")[0] for word in words_of(text)}
    return {word for word in found if word not in _ALSO_WORDS or _ALSO_WORDS[word].search(text)}


def _numbers(text: str) -> Iterator[tuple[str, set[str]]]:
    """Each number as written, and its readings: `4m` may be 4 metres or 4000000."""
    for found in _NUMBER.finditer(text):
        sign, digits = "-" if found["sign"] else "", found["digits"]
        for part in (
            [digits.replace(",", "")] if _THOUSANDS.fullmatch(digits) else digits.split(",")
        ):
            bare = regex.sub(r"^0+(?=[\d.])|[.:]0+$", "", part)
            forms = {sign + bare}
            if found["scale"] and regex.fullmatch(r"\d*\.?\d+", bare):
                scaled = Decimal(bare).scaleb(_SCALES[found["scale"].lower()])
                forms.add(f"{sign}{scaled.normalize():f}")
            yield found[0], forms


def _names(prose: str) -> Iterator[str]:
    """A capital marks a name, unless it only opens a sentence or stresses a plain word."""
    for found in _NAME_PART.finditer(prose):
        word = found["word"]
        plain = found["opens"] is not None or word.isupper()
        if word.lower() in FUNCTION_WORDS or (plain and is_english(word.lower())):
            continue
        if not word.islower() or regex.search(r"\d", word):
            yield word


def _initials(run: str) -> str:
    return "".join(word[0] for word in run.removeprefix("The ").split()).lower()
