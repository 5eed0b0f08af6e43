"""A game's dictionary: the made-up tokens that came back in a later round, and what they mean."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import filterfalse

import regex

from pytest_glossobench.veyru.english import is_english, tokens
from pytest_glossobench.veyru.log import ROLES, Code, GameLog, Role
from pytest_glossobench.veyru.meanings import Utterance, utterances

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
