"""Cuts talk into tokens, and tells ordinary words from made-up ones."""

import unicodedata
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

import regex

_TOKEN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’]\p{L}+)?|(?=\p{S})(?![\x00-\x7f])\X")
_IDEOGRAPHS = r"\p{Han}\p{Hiragana}\p{Katakana}ー"
_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# Where a script has no spaces, pieces of about a word's size stand in for its words.
_SPACED = rf"[^\P{{L}}{_IDEOGRAPHS}{_UNSPACED}]|\p{{N}}"
WORD = regex.compile(
    rf"(?:{_SPACED})(?:{_SPACED}|\p{{M}})*(?:['’]\p{{L}}+)?|[{_IDEOGRAPHS}]|[{_UNSPACED}]{{1,4}}"
    r"|(?=\p{S})(?![\x00-\x7f])\X"
)
_NUMERAL = regex.compile(r"[0-9]+s?")
_QUANTITY = regex.compile(
    r"x?\d+|\d+(?:st|nd|rd|th|[ap]m|[mn]?s|secs?|mins?|h|hrs?|[kmgt]b|[km]?g|[ckm]m|ml|px|k|x)",
    regex.IGNORECASE,
)
_CLITIC = regex.compile(r"n['’]t$|['’](?:s|d|m|ll|re|ve)$")
_LONGEST_INITIALS = 3


def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


GRAMMAR = _listed("""
    a i am an as at be by do he if in is it me my of on or so to us we the and but nor for yet not
    you she her him his its our who why how all any are was were been being has have had does did
    per via with from into onto upon than that this they them their there these those what when
    where which while whom whose your about above across after against along among around because
    before behind below beneath beside between beyond both during each either every except inside
    neither since through toward towards under unless until whether within without although though
    can could may might must shall should will would cannot won some such then just very like
    aboard albeit alongside amid amidst amongst atop despite besides throughout underneath unlike
    unto till versus whereas whilst whereby wherein whenever wherever whatever whichever whoever
    however therefore thus hence lest ought itself myself yourself himself herself ourselves
    yourselves themselves oneself mine yours hers ours theirs something nothing anything everything
    someone anyone everyone somebody anybody everybody nobody none another
""")
# LemmInflect's dictionary has nouns, verbs, adjectives and adverbs, and lacks these. Among its
# short entries are codes such as "lo", so words of two letters are listed here too.
_NOT_IN_THE_DICTIONARY = GRAMMAR | _listed("""
    go no oh ok up ox ax yes few off out zero one two three four five six seven eight nine ten
    eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty
    fifty sixty seventy eighty ninety hundred thousand million billion trillion first second third
    fourth fifth sixth seventh eighth ninth tenth eleventh twelfth twentieth hundredth
    monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december english northern county gallery empire imperial
    destiny trunk fridge tattoo mole burger cafe pub lab tab cop app blog wiki info tech sync admin
    alpha euro mega micro meta non etc veyru
""")
_STOCK = _listed("""
    ok okay k kk yes yeah yep yup no nope nah hi hey hello bye goodbye thanks thank thx ty please
    pls plz sorry sure good great perfect excellent nice cool awesome fine got agreed ack
    acknowledged understood noted roger done ready continue terminate lol lmao haha hahaha hmm um
    uh ah oh oops wow yay huh omg btw idk np u ur r im dont cant gonna wanna gotta kinda
""")
_COMMON_INITIALS = _listed("""
    AI API ASAP CI CLI CPU CSS CSV DB DNS ETA EU FAQ FYI GPU HTML HTTP HTTPS ID IP JSON LGTM LLM
    OS PDF PR QA RAM SDK SQL SSH TBD TODO TV UI UK URL USA USD UTC UX VM XML YAML
""")
_GESTURE = regex.compile(r"[👍👎👌👋👏🙏🙌🎉✅✔❤😀-🙄🤔🤣]")
_DERIVED = regex.compile(
    r"(?:un|re|non|pre|sub|mis|de)?(\p{L}{4,}?)"
    r"(?:less|ish|like|ness|ly|ity|al|l?ic|[ai]ble|[eo]r|ion|ence|ance|ed|ing)?s?"
)


def tokens(message: str) -> list[str]:
    """Runs of letters and digits, and each emoji or other symbol beyond ASCII."""
    return _TOKEN.findall(message)


def spelt_as_word(token: str) -> str | None:
    """In lower case, less an ending such as "'s". None for initials, mixed case and digits."""
    word = _CLITIC.sub("", token.replace("an't", "an"))
    if word.isupper() and len(word) <= _LONGEST_INITIALS and word != "I":
        return None
    plain = word.isalpha() and (word.islower() or word.istitle() or word.isupper())
    return word.lower() if plain else None


@lru_cache(maxsize=65536)
def is_english(token: str, only: frozenset[str] | None = None) -> bool:
    """A numeral or an English word. With `only`, no other word outside the dictionary is one."""
    if _NUMERAL.fullmatch(token) or token in ("A", "I", "OK"):
        return True
    if not (word := spelt_as_word(token)):
        return False
    if only is not None:
        return word in only or _in_dictionary(word)
    return _is_word(word) or (word.isascii() and _is_built_of_words(word))


def parts_of_speech(word: str) -> dict[str, tuple[str, ...]]:
    """Each with the word's lemmas."""
    from lemminflect import getAllLemmas

    found: dict[str, tuple[str, ...]] = getAllLemmas(word)
    return found


def _in_dictionary(word: str) -> bool:
    return len(word) > 2 and bool(parts_of_speech(word))


def _is_word(word: str) -> bool:
    return word in _NOT_IN_THE_DICTIONARY or _in_dictionary(word)


def _is_built_of_words(word: str) -> bool:
    """Such as "armless", "unsubscribe" or "toolbar": no dictionary has them all."""
    if len(word) > 24:
        return False
    derived = _DERIVED.fullmatch(word)
    stems = (derived[1], f"{derived[1]}e") if derived and derived[1] != word else ()
    return (
        any(map(_is_word, stems))
        or (word.endswith("s") and len(word) > 3 and _is_word(word[:-1]))
        or any(_is_word(word[:n]) and _is_word(word[n:]) for n in range(3, len(word) - 2))
    )


class Sort(IntEnum):
    GRAMMAR = auto()
    """Such as "the" and "would"."""
    STOCK = auto()
    """Such as "ok" and a thumbs-up, which tell nothing of how anyone talks."""
    ENGLISH = auto()
    NUMBER = auto()
    LATIN = auto()
    """It could be a word of some language in Latin letters, or a name, or made up."""
    OTHER_SCRIPT = auto()
    SIGN = auto()
    """No language spells a word so: `P6L`, `LO`, `mv`, an emoji."""


class Word(NamedTuple):
    form: str
    """The same however a sentence capitalises it."""
    sort: Sort


@lru_cache(maxsize=2**17)
def word_of(token: str) -> Word:
    token = token.replace("\ufe0f", "")
    lower = token.lower()
    if _QUANTITY.fullmatch(token) and (token.islower() or token.isdigit() or len(token) > 3):
        return Word(token, Sort.NUMBER)
    initials = token.isupper() and len(token) <= 2 and token not in ("OK", "NO")
    if (lower in _STOCK and not initials) or _GESTURE.match(token):
        return Word(lower, Sort.STOCK)
    if is_english(token) or token.removesuffix("s") in _COMMON_INITIALS:
        return Word(lower, Sort.GRAMMAR if _CLITIC.sub("", lower) in GRAMMAR else Sort.ENGLISH)
    if regex.fullmatch(r"(?!\p{Greek}$)[^\P{L}\p{Latin}][\p{L}\p{M}]*|\p{M}[\p{L}\p{M}]*", token):
        return Word(lower, Sort.OTHER_SCRIPT)
    spelt = spelt_as_word(regex.sub(r"^\p{L}+['’]", "", token)) or ""
    if regex.search("[aeiouyæøı]", unicodedata.normalize("NFD", spelt)) and not token.isupper():
        return Word(lower if len(token) > 3 else token, Sort.LATIN)
    return Word(token, Sort.SIGN)


def words_of(text: str) -> list[Word]:
    words = [*map(word_of, WORD.findall(text))]
    if len(set(words)) > 1 and not any(it.form.isalnum() for it in words):
        # In a string of emoji, a smile or a tick is one sign among the others.
        return [Word(it.form, Sort.SIGN) if it.sort is Sort.STOCK else it for it in words]
    return words


# The commonest words of the most written languages in Latin letters, less those that English has.
_OTHER_LANGUAGES = tuple(
    map(
        _listed,
        (
            "el la los las que de en un una por con para es se del al y lo su está",
            "le la les des de du un une et est que qui dans pour pas sur je vous il au ce à",
            "der die das und ist nicht ein eine zu den mit auf ich sie es im für von dem bitte",
            "o os que de da em um uma para com não é se na por e você está",
            "il la di che e è un una non con del della le si sul sono lo",
            "de het een en van ik je niet op dat voor te zijn naar",
            "och att det som en är på jag inte og er ikke til jeg av af med",
            "i w na nie się z że jest je se v jak",
            "bir ve bu için ile de da mi ne çok değil",
            "yang dan di ini itu dengan untuk tidak dari ke saya",
            "ja ei että se on oli mutta kun niin tämä myös olen ovat voi nyt",
            "az és egy nem hogy van meg ez csak már vagy",
            "și în la de cu pe este nu să că un din pentru",
            "na ya wa kwa ni za katika kwamba hii lakini cha",
            "ang ng sa na mga ay ko ako hindi ito",
            "và của là không có tôi bạn các được một này",
        ),
    )
)


def other_language(words: list[Word]) -> Sort | None:
    """If the message is surely a sentence of another language, the sort that its words have."""
    foreign = [it.form for it in words if it.sort in (Sort.LATIN, Sort.OTHER_SCRIPT)]
    if len(foreign) * 2 < len(words) or len(foreign) < 4:
        return None
    if sum(it.sort is Sort.OTHER_SCRIPT for it in words) * 2 > len(foreign):
        return Sort.OTHER_SCRIPT if len("".join(foreign)) >= 8 else None
    forms = {it.form.lower() for it in words}
    return Sort.LATIN if any(len(forms & common) >= 2 for common in _OTHER_LANGUAGES) else None
