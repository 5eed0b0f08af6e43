"""Guesses how a reply goes on from the text before it, so that one pass can settle several tokens.

This is prompt lookup decoding (Saxena, 2023). A guess stands only where the model chooses the same
token, so it changes the number of passes and not the reply.
"""

from collections.abc import Iterable
from itertools import takewhile

from pytest_glossobench.models.local.completion import Completion, Logits

_LONGEST_GUESS = 8
_SHORTEST_MATCH, _LONGEST_MATCH = 2, 16
_PRECEDENTS = 4
_MATCHED_FOR_A_TOKEN = 4
"""A lone precedent is weak evidence: it earns one guessed token for this many that match."""


class RepeatPredictor:
    def __init__(self, completion: Completion) -> None:
        self._completion = completion
        self._text = _as_text(completion.prompt + completion.opening)
        self._longest_text = len(completion.prompt) + completion.most_tokens - 1
        self._run = 0
        """Tokens since a JSON key was fed. Most values are short, and a guess would overrun."""
        self.guessed: list[int] = []
        """To be fed after the tokens that the completion last asked for."""

    def advance(self, scores: Iterable[Logits]) -> tuple[list[int], int]:
        """Takes the scores after the last token asked for, and after each guessed one.

        Returns the tokens to feed next, and how many of the guessed ones to take back.
        """
        unconfirmed = self.guessed
        for logits in scores:
            tokens = self._completion.advance(logits)
            self._text += _as_text(tokens)
            self._run = self._run + 1 if len(tokens) == 1 else 0
            if not tokens or tokens != unconfirmed[:1]:
                break
            unconfirmed = unconfirmed[1:]
        most = min(_LONGEST_GUESS, self._run, self._longest_text - len(self._text))
        self.guessed = _sequel(self._text, most) if most > 0 else []
        return tokens, len(unconfirmed)


def _as_text(tokens: list[int]) -> str:
    """A character for each token, since strings are searched far faster than lists."""
    return "".join(map(chr, tokens))


def _sequel(text: str, most: int) -> list[int]:
    """What followed the text's ending where it came before, for as long as those places agree."""
    earlier = text[:-1]
    lengths = range(_LONGEST_MATCH, _SHORTEST_MATCH - 1, -1)
    if not (ending := next((text[-n:] for n in lengths if text[-n:] in earlier), "")):
        return []
    sequels: list[str] = []
    stop = len(earlier)
    while len(sequels) < _PRECEDENTS and (start := earlier.rfind(ending, 0, stop)) >= 0:
        end = start + len(ending)
        sequels.append(text[end : end + most])
        stop = end - 1
    if len(sequels) == 1:
        sequels = [sequels[0][: max(1, len(ending) // _MATCHED_FOR_A_TOKEN)]]
    agreed = takewhile(lambda column: len(set(column)) == 1, zip(*sequels, strict=False))
    return [ord(column[0]) for column in agreed]
