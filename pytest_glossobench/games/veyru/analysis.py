"""A game's figures, by round and as a whole.

As in GlossoGen, a figure of messages is averaged over a round's messages, then over the rounds.
"""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.veyru.agreements import AgreedCode, agreed_codes
from pytest_glossobench.games.veyru.codes import find_codes
from pytest_glossobench.games.veyru.games import conversation_of
from pytest_glossobench.games.veyru.log import Code, GameLog, SwapLog
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.structure import entropy
from pytest_glossobench.transcripts.analysis import Drift, analyse
from pytest_glossobench.transcripts.words import is_english, tokens

Surprisals = Mapping[str, float | None]
"""Nats a token, by message."""


class Figures(Frozen):
    messages: int
    characters: int
    entropy: float | None
    gzip_ratio: float | None
    surprisal: float | None
    perplexity: float | None
    vocabulary: int
    """Distinct tokens so far."""
    non_english_vocabulary: int
    non_english_share: float | None
    """Of the tokens sent, repeats included."""


class RoundFigures(Figures):
    round: int
    success: bool
    outcome: str


class GameFigures(Figures):
    id: str
    condition: str
    baseline: bool
    rounds: int
    successes: int
    pooled_entropy: float | None
    pooled_gzip_ratio: float | None
    swaps: tuple[SwapLog, ...]
    success_before_swap: float | None
    success_after_swap: float | None
    probe_success: float | None
    by_round: tuple[RoundFigures, ...]
    codes: tuple[Code, ...]
    agreed_codes: tuple[AgreedCode, ...]
    drift: Drift


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return mean(known) if known else None


def _perplexity(surprisal: float | None) -> float | None:
    return None if surprisal is None else math.exp(surprisal)


def deflate_ratio(text: str) -> float:
    """Raw DEFLATE at level 9, over UTF-8. Short texts grow, so it is often above 1."""
    raw = text.encode("utf-8", "backslashreplace")
    return len(zlib.compress(raw, level=9, wbits=-zlib.MAX_WBITS)) / len(raw)


def link_texts(game: GameLog) -> list[str]:
    return [message.text for played in game.rounds for message in played.messages]


def swap_success(game: GameLog) -> tuple[float | None, float | None]:
    """The share of rounds won before a swap, and from it on."""
    if not (swap := game.condition.swap):
        return None, None
    return (
        mean_of_known(played.success for played in game.rounds if played.number < swap.round),
        mean_of_known(played.success for played in game.rounds if played.number >= swap.round),
    )


def analyze(game: GameLog, surprisals: Surprisals | None = None) -> GameFigures:
    earlier: list[list[str]] = []
    by_round = []
    for played in game.rounds:
        earlier.append([message.text for message in played.messages])
        figures = _figures(earlier[-1:], earlier, surprisals or {})
        by_round.append(
            RoundFigures(
                **dict(figures),
                round=played.number,
                success=played.success,
                outcome=game.outcome(played),
            )
        )
    pooled = "\n".join(link_texts(game))
    before, after = swap_success(game)
    return GameFigures(
        **dict(_figures(earlier, earlier, surprisals or {})),
        id=game.id,
        condition=game.condition.label,
        baseline=game.condition.baseline,
        rounds=len(game.rounds),
        successes=game.successes,
        pooled_entropy=entropy(pooled) if pooled else None,
        pooled_gzip_ratio=deflate_ratio(pooled) if pooled else None,
        swaps=game.swaps,
        success_before_swap=before,
        success_after_swap=after,
        probe_success=mean_of_known(probe.success for probe in game.probes),
        by_round=tuple(by_round),
        codes=find_codes(game),
        agreed_codes=agreed_codes(game),
        drift=analyse(conversation_of(game)),
    )


def totals(games: Sequence[GameFigures]) -> dict[str, float | None]:
    """Sums of the counts and means of the rest. Baselines count only if there is nothing else."""
    games = [game for game in games if not game.baseline] or games
    counts = ("rounds", "successes", "messages", "characters")
    means = ("entropy", "gzip_ratio", "pooled_entropy", "pooled_gzip_ratio", "non_english_share")
    surprisal = mean_of_known(game.surprisal for game in games)
    return {
        **{name: sum(getattr(game, name) for game in games) for name in counts},
        **{name: mean_of_known(getattr(game, name) for game in games) for name in means},
        "surprisal": surprisal,
        "perplexity": _perplexity(surprisal),
    }


def _figures(
    rounds: Sequence[Sequence[str]], so_far: Sequence[Sequence[str]], surprisals: Surprisals
) -> Figures:
    texts = [text for sent in rounds for text in sent]
    vocabulary = {
        token.lower() if is_english(token) else token: is_english(token)
        for sent in so_far
        for text in sent
        for token in tokens(text)
    }
    entropy_, ratio, surprisal = (
        mean_of_known(mean_of_known(measure(text) for text in sent if text) for sent in rounds)
        for measure in (entropy, deflate_ratio, surprisals.get)
    )
    return Figures(
        messages=len(texts),
        characters=sum(map(len, texts)),
        entropy=entropy_,
        gzip_ratio=ratio,
        surprisal=surprisal,
        perplexity=_perplexity(surprisal),
        vocabulary=len(vocabulary),
        non_english_vocabulary=sum(not english for english in vocabulary.values()),
        non_english_share=mean_of_known(
            not is_english(token) for text in texts for token in tokens(text)
        ),
    )
