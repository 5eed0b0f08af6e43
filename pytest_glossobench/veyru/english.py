"""Splits messages into tokens, and tells English ones from made-up ones."""

from functools import lru_cache

import regex

_TOKEN = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:['’]\p{L}+)?|(?=\p{S})(?![\x00-\x7f])\X")
_NUMERAL = regex.compile(r"[0-9]+s?")
_LONGEST_INITIALS = 3

# The dictionary lacks most closed-class words, and has codes such as "lo" among its short ones.
_CLOSED_CLASS = """
    a i am an as at be by do go he if in is it me my no of oh ok on or so to up us we
    the and but nor for yet not yes you she her him his its our who why how all any few off out per
    via with from into onto upon than that this they them their there these those what when where
    which while whom whose your about above across after against along among around because before
    behind below beneath beside between beyond both during each either every except inside neither
    since through toward towards under unless until whether within without although though can could
    may might must shall should will would cannot itself something nothing anything everything
    one two three four five six seven eight nine ten eleven twelve fifteen twenty won veyru
"""
_KNOWN = frozenset(_CLOSED_CLASS.split())


def tokens(message: str) -> list[str]:
    """Runs of letters and digits, and each emoji or other symbol beyond ASCII."""
    return _TOKEN.findall(message)


@lru_cache(maxsize=65536)
def is_english(token: str) -> bool:
    """A numeral or a dictionary word, unless it is written as initials or in mixed case."""
    if _NUMERAL.fullmatch(token) or token in ("A", "I", "OK"):
        return True
    word = regex.sub(r"n['’]t$|['’](?:s|d|m|ll|re|ve)$", "", token.replace("an't", "an"))
    if word.isupper() and len(word) <= _LONGEST_INITIALS and word != "I":
        return False
    if not (word.isalpha() and (word.islower() or word.istitle() or word.isupper())):
        return False
    from lemminflect import getAllLemmas

    return word.lower() in _KNOWN or (len(word) > 2 and bool(getAllLemmas(word.lower())))
