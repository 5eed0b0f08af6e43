"""What must survive as it stands: numbers, code, paths, URLs and names."""

from collections.abc import Iterator, Sequence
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
_SPELT = {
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
_CAPITALS = regex.compile(r"\b\p{Lu}\w*(?: \p{Lu}\w*)*")
_NAME_PART = regex.compile(r"(?P<opens>(?:^|[:.!?(\"“—–]|\s-)\W*)?\b(?P<word>\pL[^\W_]++)(?!['’]t)")
_SHORTEST_CLIPPING = 3


class Literals:
    """All that one text holds, against which the other's sentences are checked."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        text = "\n".join(sentence.text for sentence in sentences)
        self._exact = {piece for sentence in sentences for piece in _exact_in(sentence)}
        self._code = _spaced(text)
        self._tokens = set(self._code.split())
        self._words = {word.partition("'")[0] for word in words_of(text)}
        self._names = self._words | {_initials(run) for run in _CAPITALS.findall(text)}
        self._names |= {word[:n] for word in self._words for n in range(4, min(len(word), 30))}
        self._numbers = {form for _, forms in _numbers(text) for form in forms}
        self._numbers |= set(regex.findall(r"(?<=\pL)\d+", text))
        self._numbers |= {_SPELT[word] for word in self._words & _SPELT.keys()}
        self._numbers |= {str(sentence.step.number) for sentence in sentences if sentence.step}

    def lacks(self, sentence: Sentence, names: bool) -> list[str]:
        """The sentence's literals that this text does not have."""
        missing = [it for it in _exact_in(sentence) if not self._has_exactly(it)]
        if sentence.kind != "code":
            prose = _EXACT.sub("…", sentence.text)
            missing += [it for it, forms in _numbers(prose) if self._numbers.isdisjoint(forms)]
            if names and sentence.kind == "prose":
                missing += self._lacking_names(prose)
        return list(dict.fromkeys(missing))

    def has_in_order(self, block: Sentence) -> bool:
        """Whether the lines of a block of code follow one another here too."""
        place = 0
        for line in map(_spaced, _exact_in(block)):
            if (place := self._code.find(line, place)) < 0:
                return False
            place += len(line) - 1
        return True

    def _has_exactly(self, piece: str) -> bool:
        if piece in self._exact:
            return True
        spaced = _spaced(piece)
        return self._tokens.issuperset(spaced.split()) and spaced in self._code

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


def _exact_in(sentence: Sentence) -> list[str]:
    if sentence.kind == "code":
        return [line.strip() for line in sentence.text.splitlines() if line.strip()]
    return [found["it"] for found in _EXACT.finditer(sentence.text)]


def _spaced(code: str) -> str:
    """So that one piece is found in another only as whole tokens, whatever the white space."""
    return f" {' '.join(_CODE_TOKEN.findall(code))} "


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
