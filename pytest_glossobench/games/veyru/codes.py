"""A game's dictionary: the made-up tokens that came back in a later round, and what they mean."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import filterfalse

import regex

from pytest_glossobench.games.veyru.log import ROLES, Code, GameLog, Role
from pytest_glossobench.games.veyru.meanings import Utterance, utterances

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


LIKELY = 2 / 3
"""The least agreement at which a meaning is given."""

_PIECE = regex.compile(r"(\p{Lu}\p{Ll}+|\p{Lu}+|\p{Ll}+)([0-9]*)")


def find_codes(game: GameLog) -> tuple[Code, ...]:
    said = utterances(game)
    codes = [
        code for role in ROLES for code in _codes(role, [it for it in said if it.role == role])
    ]
    return tuple(sorted(codes, key=lambda code: (code.first_round, code.role, code.token)))


def _codes(role: Role, said: Sequence[Utterance]) -> Iterator[Code]:
    places: dict[str, set[int]] = defaultdict(set)
    for place, utterance in enumerate(said):
        for token in filterfalse(is_english, tokens(utterance.text)):
            places[token].add(place)

    def using(whole_tokens: Iterable[str]) -> list[Utterance]:
        return [said[n] for n in sorted({n for token in whole_tokens for n in places[token]})]

    # Messages in plain English would count against every code.
    coded = using(places)
    bare = _parts(places, keeps_number=lambda letters: False)
    telling = {it for it, within in bare.items() if _meaning(using(within), coded)[1] >= LIKELY}
    for code, within in _parts(places, lambda letters: letters not in telling).items():
        users = using(within)
        rounds = len({utterance.round for utterance in users})
        # A part that is only ever met in one token says no more than that token does.
        if rounds > 1 and (code in within or len(within) > 1):
            meaning, agreement = _meaning(users, coded)
            yield Code(
                token=code,
                role=role,
                first_round=users[0].round,
                first_message=users[0].text,
                uses=len(users),
                rounds=rounds,
                meaning=meaning if agreement >= LIKELY else None,
                agreement=agreement,
            )


def _parts(made_up: Iterable[str], keeps_number: Callable[[str], bool]) -> dict[str, set[str]]:
    """For each token and part of one, the tokens that hold it: `P6L15f` has `P6`, `L` and `f`."""
    within = defaultdict(set)
    for token in made_up:
        within[token].add(token)
        for letters, number in _PIECE.findall(token) if regex.search("[0-9]", token) else ():
            within[letters + number if keeps_number(letters) else letters].add(token)
    return within


def _meaning(users: Sequence[Utterance], everyone: Sequence[Utterance]) -> tuple[str, float]:
    with_token, overall = _values(users), _values(everyone)
    dice = {value: 2 * n / (len(users) + overall[value]) for value, n in with_token.items()}
    best = max(dice.values())
    return " or ".join(value for value in dice if dice[value] == best), best


def _values(said: Sequence[Utterance]) -> Counter[str]:
    return Counter(f"{slot} {value}" for it in said for slot, value in it.slots.items())
