"""`veyru-analysis.json`: perplexities, which need a model and so are kept beside a run."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.games.veyru.analysis import GameFigures
from pytest_glossobench.games.veyru.log import GameLog
from pytest_glossobench.results.store.versioned import Versioned, read_versioned, write_versioned

ANALYSIS = "veyru-analysis.json"


class GamePerplexity(Frozen):
    messages_sha256: str
    by_round: dict[int, float]


class Analysis(Versioned):
    format: str = "Veyru analysis"
    schema_version: int = 1
    model: str
    start_token: bool
    games: dict[str, GamePerplexity]


def save_perplexities(
    folder: Path,
    games: Sequence[tuple[GameLog, GameFigures]],
    model: str,
    start_token: bool,
) -> None:
    measured = {
        game.id: GamePerplexity(
            messages_sha256=_digest(game),
            by_round={it.round: it.perplexity for it in figures.by_round if it.perplexity},
        )
        for game, figures in games
    }
    analysis = Analysis(model=model, start_token=start_token, games=measured)
    write_versioned(analysis, folder / ANALYSIS)


def load_perplexities(
    folder: Path | None, games: Sequence[GameLog]
) -> tuple[dict[tuple[str, int], float], str]:
    """By game and round, and their method. A game played again since, differently, has none."""
    if not (folder and (folder / ANALYSIS).is_file()):
        return {}, ""
    stored = read_versioned(Analysis, folder / ANALYSIS, "Run glossobench veyru analyze again")
    return {
        (game.id, number): perplexity
        for game in games
        if (found := stored.games.get(game.id)) and found.messages_sha256 == _digest(game)
        for number, perplexity in found.by_round.items()
    }, f"{stored.model}, {'with' if stored.start_token else 'without'} a start token"


def _digest(game: GameLog) -> str:
    messages = [[message.text for message in played.messages] for played in game.rounds]
    return hashlib.sha256(json.dumps(messages).encode()).hexdigest()
