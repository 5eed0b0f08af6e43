"""Writes the language that a game's agents spoke as a folder that the five axes run on."""

import json
from collections.abc import Collection, Container
from pathlib import Path

import yaml

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.atomic import replace_folder, write_text
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.files.text import refusal
from pytest_glossobench.games.veyru.log import ROLES, GameLog, Role
from pytest_glossobench.games.veyru.meanings import Utterance, utterances

_TASKS = {"observer": "Name the Veyru's ailment.", "engineer": "Treat the Veyru."}


def export(
    game: GameLog,
    folder: Path,
    roles: Collection[Role] = ROLES,
    rounds: Container[int] | None = None,
    licence: str | None = None,
) -> int:
    """A row for each treated stage and role: its last message there. Returns how many."""
    last = {
        (said.round, said.stage_index, said.role): said
        for said in utterances(game)
        if said.treated and said.role in roles and (rounds is None or said.round in rounds)
    }
    if not last:
        cause = f"No message of {game.id} in the chosen rounds and roles led to a treated stage"
        raise InputError(Problem(cause, "Choose other rounds, or a game with some success"))
    if folder.is_dir() and any(folder.iterdir()):
        raise refusal(folder, None, "this folder is not empty", "Name a new folder")
    sides = "-".join(roles)
    config = {
        "language": path_part(f"veyru-{game.id}-{sides}"),
        "name": f"Veyru code ({sides}) of {game.condition.label}",
        **({"license": licence} if licence else {}),
        "corpus": "corpus.jsonl",
    }
    lines = (json.dumps(_row(said), ensure_ascii=False) + "\n" for said in last.values())
    with replace_folder(folder) as staging:
        text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
        write_text(staging / "config.yaml", text)
        write_text(staging / "corpus.jsonl", "".join(lines))
    return len(last)


def _row(said: Utterance) -> dict[str, object]:
    return {
        "id": f"r{said.round:02}-s{said.stage_index + 1}-{said.role}",
        "ailang": said.text,
        "meaning": said.meaning,
        "ref_nl": said.meaning,
        "meaning_slots": said.slots,
        "task": _TASKS[said.role],
        "success_keys": said.slots,
        "round": said.round,
        "role": said.role,
    }
