"""A game's dictionary: the made-up tokens that came back in a later round, and what they mean."""

from collections.abc import Iterator, Sequence

from pytest_glossobench.games.veyru.log import ROLES, Code, GameLog, Role
from pytest_glossobench.games.veyru.meanings import Utterance, utterances
from pytest_glossobench.language.language import SCORING_VERSION
from pytest_glossobench.transcripts.terms import Use, usages
from pytest_glossobench.transcripts.words import is_english, tokens

# Beside the dictionary, all that counted as English when a game was stored under rules 1 and 2.
_EARLIER_WORDS = """
    a i am an as at be by do go he if in is it me my no of oh ok on or so to up us we
    the and but nor for yet not yes you she her him his its our who why how all any few off out per
    via with from into onto upon than that this they them their there these those what when where
    which while whom whose your about above across after against along among around because before
    behind below beneath beside between beyond both during each either every except inside neither
    since through toward towards under unless until whether within without although though can could
    may might must shall should will would cannot itself something nothing anything everything
    one two three four five six seven eight nine ten eleven twelve fifteen twenty won veyru
"""


def find_codes(game: GameLog, scoring_version: int = SCORING_VERSION) -> tuple[Code, ...]:
    only = frozenset(_EARLIER_WORDS.split()) if scoring_version < 3 else None
    said = utterances(game)
    codes = [
        code
        for role in ROLES
        for code in _codes(role, [it for it in said if it.role == role], only)
    ]
    return tuple(sorted(codes, key=lambda code: (code.first_round, code.role, code.token)))


def _codes(role: Role, said: Sequence[Utterance], only: frozenset[str] | None) -> Iterator[Code]:
    uses = [
        Use(
            [token for token in tokens(it.text) if not is_english(token, only)],
            [f"{slot} {value}" for slot, value in it.slots.items()],
        )
        for it in said
    ]
    for usage in usages(uses):
        first = said[usage.places[0]]
        if (rounds := len({said[place].round for place in usage.places})) > 1:
            yield Code(
                token=usage.term,
                role=role,
                first_round=first.round,
                first_message=first.text,
                uses=len(usage.places),
                rounds=rounds,
                meaning=usage.meaning,
                agreement=usage.agreement,
            )
