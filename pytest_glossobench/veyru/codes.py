"""A game's dictionary: the made-up tokens that came back in a later round, and what they mean."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import regex

from pytest_glossobench.veyru.english import is_english, tokens
from pytest_glossobench.veyru.log import ROLES, Code, GameLog, Role
from pytest_glossobench.veyru.meanings import Utterance, utterances

LIKELY = 2 / 3
"""The least agreement at which a meaning is given."""

_PIECE = regex.compile(r"(\p{Lu}\p{Ll}+|\p{Lu}+|\p{Ll}+)?([0-9]*)")


def find_codes(game: GameLog) -> tuple[Code, ...]:
    said = utterances(game)
    codes = [
        code for role in ROLES for code in _codes(role, [it for it in said if it.role == role])
    ]
    return tuple(sorted(codes, key=lambda code: (code.first_round, code.role, code.token)))


def _codes(role: Role, said: Sequence[Utterance]) -> Iterator[Code]:
    """`P6L15f` gives `P6`, `L` and `f`: letters keep their number if alone they mean nothing."""
    made_up = [
        (utterance, token)
        for utterance in said
        for token in dict.fromkeys(tokens(utterance.text))
        if not is_english(token)
    ]
    # Messages in plain English would count against every code.
    coded = list({id(utterance): utterance for utterance, _ in made_up}.values())
    uses: dict[str, dict[int, Utterance]] = defaultdict(dict)
    for utterance, token in made_up:
        for letters, _ in _pieces(token):
            uses[letters][id(utterance)] = utterance
    alone = {it for it in uses if _meaning(list(uses[it].values()), coded)[1] >= LIKELY}
    uses.clear()
    for utterance, token in made_up:
        parts = [
            letters + ("" if letters in alone else number) for letters, number in _pieces(token)
        ]
        for part in (token, *parts):
            uses[part][id(utterance)] = utterance
    for token, by_id in uses.items():
        users = list(by_id.values())
        if (rounds := len({utterance.round for utterance in users})) > 1:
            meaning, agreement = _meaning(users, coded)
            yield Code(
                token=token,
                role=role,
                first_round=users[0].round,
                first_message=users[0].text,
                uses=len(users),
                rounds=rounds,
                meaning=meaning if agreement >= LIKELY else None,
                agreement=agreement,
            )


def _pieces(token: str) -> list[tuple[str, str]]:
    """Each run of letters with the number after it. Only a token with a digit is taken apart."""
    if not regex.search("[0-9]", token):
        return [(token, "")]
    return [(letters, number) for letters, number in _PIECE.findall(token) if letters]


def _meaning(users: Sequence[Utterance], everyone: Sequence[Utterance]) -> tuple[str, float]:
    with_token, overall = _values(users), _values(everyone)
    dice = {value: 2 * n / (len(users) + overall[value]) for value, n in with_token.items()}
    best = max(dice.values())
    return " or ".join(value for value in dice if dice[value] == best), best


def _values(said: Sequence[Utterance]) -> Counter[str]:
    return Counter(f"{slot} {value}" for it in said for slot, value in it.slots.items())
