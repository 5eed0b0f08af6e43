"""`decipher`: works out a code from messages and their meanings, once they have been checked."""

import sys
import time
from collections.abc import Iterable, Sequence
from typing import Any

from pytest_glossobench.deciphering.alignment import MOST_CUTS
from pytest_glossobench.deciphering.alphabet import Message
from pytest_glossobench.deciphering.code import Code, Example
from pytest_glossobench.deciphering.meanings import Meaning, atoms_of
from pytest_glossobench.deciphering.sentence_code import MOST_WORDS
from pytest_glossobench.deciphering.slot_code import MOST_SLOTS
from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.modes.measure import checked_eos, meaning_of, message_of, said_of

FEWEST_MEANINGS = 8
MOST_ROWS = 200_000
_QUIET_SECONDS, _QUIET_SECONDS_IN_LOG = 2, 120
LIMITS = (
    f"With slots, a message may have {MOST_CUTS} words, or that many symbols if it has no spaces, "
    f"and a meaning {MOST_SLOTS} slots. Without them, each may have {MOST_WORDS} words"
)


def decipher(
    messages: Iterable[Any], meanings: Iterable[Any], eos: int | str | None = None, *, seed: int = 0
) -> Code:
    """Works out what the messages' parts mean, and how they are put together.

    It takes what `measure` takes. The result has `read(message)`, `say(meaning)`,
    `gloss(message)` and `to_dict()`.
    """
    eos = checked_eos(eos)
    examples = [
        Example(
            it.text if it.symbols is None else it.symbols,
            it.slots,
            "" if it.slots else it.meaning,
            f"messages[{it.id}]",
        )
        for it in said_of(messages, meanings, eos)
    ]
    _check(examples, None)
    code = _AsGiven(examples, seed=seed, progress=_Teller())
    code.eos = eos
    return _within_limits(code, None)


def deciphered(examples: Sequence[Example], seed: int, source: Source) -> Code:
    _check(examples, source)
    return _within_limits(Code(examples, seed=seed, progress=_Teller()), source)


class _Teller:
    """Says what is being done, but only once the work has gone on for a while."""

    def __init__(self) -> None:
        self._due = time.process_time() + _QUIET_SECONDS

    def __call__(self, step: str) -> None:
        if time.process_time() > self._due:
            print(f"decipher: {step}", file=sys.stderr, flush=True)
            pause = _QUIET_SECONDS if sys.stderr.isatty() else _QUIET_SECONDS_IN_LOG
            self._due = time.process_time() + pause


def _check(examples: Sequence[Example], source: Source | None) -> None:
    meanings = {atoms_of(it.slots) or it.text for it in examples[:MOST_ROWS]} - {""}
    if len(examples) > MOST_ROWS:
        cause = f"there are {len(examples):,} rows, and the limit is {MOST_ROWS:,}"
        raise InputError(Problem(cause, "Give a sample of them", source))
    if not meanings:
        remedy = "Say what each message means, as text or as slots: a code is worked out from those"
        raise InputError(Problem("there are no meanings", remedy, source))
    if len(meanings) < FEWEST_MEANINGS:
        cause = f"too few different meanings to find a pattern and test it: {len(meanings)}"
        raise InputError(
            Problem(cause, f"Give at least {FEWEST_MEANINGS}, and 50 if you can", source)
        )


def _within_limits(code: Code, source: Source | None) -> Code:
    if 2 * code.left_out > len(code.examples):
        cause = f"{code.left_out:,} of {len(code.examples):,} rows are blank or too long"
        raise InputError(Problem(cause, LIMITS, source))
    return code


class _AsGiven(Code):
    """It takes a message or a meaning in any of the forms in which the examples could come."""

    eos: int | str | None = None

    def _message(self, message: Any) -> Message:
        try:
            text, symbols = message_of(message, self.eos)
        except ValueError as error:
            remedy = "Give one message, as text or a row of symbols"
            raise InputError(Problem(f"the message is {error}", remedy)) from None
        return text if symbols is None else symbols

    def _meaning(self, meaning: Any) -> Meaning:
        try:
            text, slots = meaning_of(meaning)
        except ValueError as error:
            remedy = "Give one meaning, as text, a mapping of slots or a row of attribute values"
            raise InputError(Problem(f"the meaning is {error}", remedy)) from None
        return slots or text
