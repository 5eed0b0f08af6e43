"""Finds the games in a run or a log, and gives each as a conversation."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pytest_glossobench.errors import Source
from pytest_glossobench.files.documents import FileRecord
from pytest_glossobench.games.veyru.glossogen import games_in
from pytest_glossobench.games.veyru.log import GAME_MODES, GameLog, game_of
from pytest_glossobench.games.veyru.meanings import utterances
from pytest_glossobench.language.conversation import Conversation, Turn
from pytest_glossobench.results.store.runs import load_run

_CHANNELS = {"message": "link", "postmortem": "postmortem"}


Games = dict[str, GameLog | None]
"""By id. None stands for a game that ended in an error."""


def games_of_run(folder: Path) -> Games:
    return {it.id: game_of(it.details) for it in load_run(folder).records if it.mode in GAME_MODES}


def games_of_log(path: Path, records: Sequence[FileRecord]) -> Games:
    """Of a run's results, or of GlossoGen's events."""
    return {
        str(fields.get("id", source.line)): game_of(fields["details"], source)
        for source, fields in records
        if fields.get("mode") in GAME_MODES and isinstance(fields.get("details"), dict)
    } or {game.id: game for game in games_in(path, records)}


def conversations_in(path: Path, items: Sequence[tuple[Source, Any]]) -> list[Conversation]:
    """There are none in a log that is not Veyru's."""
    records = [(source, it) for source, it in items if isinstance(it, dict)]
    if path.is_dir():
        games = games_of_run(path)
    elif any(
        it.get("mode") in GAME_MODES or it.get("event_type") == "veyru_case_started"
        for _, it in records
    ):
        games = games_of_log(path, records)
    else:
        return []
    # A game that ended in an error is counted, as one with nothing to read.
    return [
        Conversation(id=id, source=Source(path), turns=conversation_of(game).turns if game else ())
        for id, game in games.items()
    ]


def conversation_of(game: GameLog) -> Conversation:
    meant = {(it.round, it.place): it for it in utterances(game)}
    turns = []
    for played in game.rounds:
        for place, event in enumerate(played.events):
            if channel := _CHANNELS.get(event.kind):
                number, said = str(played.number), meant.get((played.number, place))
                turn = Turn(speaker=event.role, content=event.text, channel=channel, round=number)
                turns.append(turn.replace(meaning=said.meaning, slots=said.slots) if said else turn)
    return Conversation(id=game.id, turns=tuple(turns))
