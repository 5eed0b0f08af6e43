"""Every writer against every reader, and whether a model reads its own messages best."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from pytest_glossobench.core.outcome import Estimate, Record
from pytest_glossobench.core.plan import pairing_keys
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.frozen import Frozen, Prose
from pytest_glossobench.metrics.paired import Difference, corrected, mean_difference
from pytest_glossobench.models.dialogue import READER, WRITER
from pytest_glossobench.results.store.versioned import Versioned

MATRIX = "matrix.json"

Cells = Mapping[tuple[str, str], Run]
"""By writer and reader."""


class ModeMatrix(Frozen):
    scores: tuple[tuple[Estimate, ...], ...]
    """A row a writer, and in it a score a reader."""
    own_advantage: Difference | None = None
    """What a score gains when writer and reader are one model, beyond each one's general skill."""
    untested: Prose[str] = ""
    """Why there is none."""


class Matrix(Versioned):
    format: str = "glossobench matrix"
    schema_version: int = 2
    language: str
    writers: tuple[str, ...]
    readers: tuple[str, ...]
    runs: tuple[tuple[str, ...], ...]
    """Their folders' names, laid out like the scores."""
    modes: dict[str, ModeMatrix]


def matrix_of(runs: Sequence[Run]) -> Matrix | None:
    """None unless, on one language, each of several writers met each reader once."""
    seated = [run for run in runs if {WRITER, READER} <= run.scorecard.provenance.models.keys()]
    languages = {(it.scorecard.language, it.scorecard.provenance.hashes.data) for it in seated}
    cells = dict(zip(_names(seated), seated, strict=True))
    writers, readers = (tuple(dict.fromkeys(pair[side] for pair in cells)) for side in (0, 1))
    full = len(seated) == len(cells) == len(writers) * len(readers)
    if len(languages) != 1 or len(writers) < 2 or not full:
        return None
    modes = {
        mode: _mode_matrix(mode, cells, writers, readers)
        for mode in seated[0].scorecard.axes
        if all(_is_read_in(run, mode) for run in seated)
    }
    tests = {mode: it.own_advantage for mode, it in modes.items() if it.own_advantage}
    for mode, test in zip(tests, corrected(tests.values()), strict=True):
        modes[mode] = modes[mode].replace(own_advantage=test)
    ids = tuple(tuple(_stored_as(cells[w, r]) for r in readers) for w in writers)
    language = seated[0].scorecard.language
    return Matrix(language=language, writers=writers, readers=readers, runs=ids, modes=modes)


def _stored_as(run: Run) -> str:
    return run.folder.name if run.folder else run.scorecard.model_id


def _names(runs: Sequence[Run]) -> list[tuple[str, str]]:
    """Of each run's writer and reader. Two checkpoints of one name are two models."""
    seats = [[run.scorecard.provenance.models[seat] for seat in (WRITER, READER)] for run in runs]
    known = {(it["name"], it.get("revision")) for pair in seats for it in pair}

    def name(model: Mapping[str, object]) -> str:
        namesakes = sum(each == model["name"] for each, _ in known) > 1
        return f"{model['name']}" + f" at {str(model.get('revision'))[:10]}" * namesakes

    return [(name(writer), name(reader)) for writer, reader in seats]


def _is_read_in(run: Run, mode: str) -> bool:
    """Whether the mode scores what the run's reader makes of what its writer wrote."""
    if any(seat.startswith(f"{mode}:") for seat in run.scorecard.provenance.models):
        return False
    return any(_is_reading(record) for record in run.records if record.mode == mode)


def _is_reading(record: Record) -> bool:
    asked = [it.label for it in record.exchanges if it.request.get("kind") != "count"]
    return bool(record.upstream) or ("write" in asked and len(asked) > 1)


def _mode_matrix(
    mode: str, cells: Cells, writers: Sequence[str], readers: Sequence[str]
) -> ModeMatrix:
    def estimate(run: Run) -> Estimate:
        return Estimate(**run.scorecard.axes[mode].model_dump(include=set(Estimate.model_fields)))

    matrix = ModeMatrix(
        scores=tuple(tuple(estimate(cells[w, r]) for r in readers) for w in writers)
    )
    own = np.array([[writer == reader for reader in readers] for writer in writers], dtype=float)
    if len(readers) < 2 or not own.any():
        return matrix.replace(untested="it needs two readers, and a model that writes and reads")
    runs = [cells[pair] for pair in product(writers, readers)]
    if any("backend" in run.scorecard.axes[mode].error_kinds for run in runs):
        return matrix.replace(untested="a back end failed")
    if not (test := _own_advantage(mode, runs, own)):
        return matrix.replace(untested="the runs share no case that was scored in the same way")
    return matrix.replace(own_advantage=test)


def _own_advantage(mode: str, runs: Sequence[Run], own: np.ndarray) -> Difference | None:
    """The coefficient of `own` when each case's scores are fitted as writer + reader + own.

    Where the same models write and read, that is the mean on the diagonal less the mean off it.
    """
    centred = (own - own.mean(axis=0) - own.mean(axis=1, keepdims=True) + own.mean()).ravel()
    records = [{it.id: it for it in run.records if it.mode == mode} for run in runs]
    keys = [pairing_keys(run, mode) for run in runs]
    shared = [
        case
        for case in records[0]
        if all(case in each for each in records) and len({it.get(case) for it in keys}) == 1
    ]
    if not shared:
        return None
    shares = centred / (centred @ centred)
    contrasts = {case: float(shares @ [each[case].score for each in records]) for case in shared}
    clusters = {case: name for case in shared if (name := records[0][case].cluster)}
    low, high = runs[0].scorecard.axes[mode].score_range
    return mean_difference(contrasts, clusters, float(shares.clip(min=0).sum()) * (high - low))
