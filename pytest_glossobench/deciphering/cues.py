"""A second opinion, for codes that no grammar fits: what loose features of a message hint at.

It is a ridge regression from symbols in their places, or from short runs of symbols, to values.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from pytest_glossobench.deciphering.parts import Row
from pytest_glossobench.metrics.structure import Floats

_MOST_ROWS = 1000
_RIDGES = (0.03, 0.3, 2.0)
_SHARPNESS = np.array([0, 1, 2, 4, 8, 16])


def _placed(message: str) -> Iterable[Hashable]:
    return enumerate(message.split() if " " in message else message)


def _runs(message: str) -> Iterable[Hashable]:
    text = f" {message} "
    return dict.fromkeys(text[at : at + n] for n in (1, 2, 3) for at in range(len(text) - n + 1))


def _both(message: str) -> Iterable[Hashable]:
    return [*_placed(message), *_runs(message)]


class _View:
    """How alike messages are, by one kind of feature."""

    def __init__(self, messages: Sequence[str], features: Callable[[str], Iterable[Hashable]]):
        self._features, self._rows = features, len(messages)
        self._having: dict[Hashable, list[int]] = defaultdict(list)
        for row, message in enumerate(messages):
            for feature in features(message):
                self._having[feature].append(row)
        alike = np.array([self.likeness(it) for it in messages])
        self.scale = float(alike.diagonal().mean())
        self.sizes, self.axes = np.linalg.eigh(alike)

    def likeness(self, message: str) -> Floats:
        rows = [row for it in self._features(message) for row in self._having.get(it, ())]
        return np.bincount(np.array(rows, dtype=np.int64), minlength=self._rows).astype(float)


def _log_chances(scores: Floats, prior: Floats) -> Floats:
    logs = scores + np.log(prior)
    chances: Floats = logs - np.logaddexp.reduce(logs, axis=-1, keepdims=True)
    return chances


class _Slot:
    """The view, ridge and sharpness that best predict each row from the others."""

    def __init__(self, values: Sequence[str | None], views: Sequence[_View]) -> None:
        self.values = sorted(set(values), key=lambda it: it or "")
        truth = np.array([[value == it for it in self.values] for value in values])
        self._prior = truth.mean(axis=0)
        target, best = truth - self._prior, -np.inf
        for view in views:
            for ridge in _RIDGES:
                shrunk = view.axes / (view.sizes + ridge * view.scale)
                weights = shrunk @ (view.axes.T @ target)
                left_out = target - weights / (shrunk * view.axes).sum(axis=1)[:, None]
                logs = _log_chances(_SHARPNESS[:, None, None] * left_out, self._prior)
                fits = logs[:, truth].sum(axis=1) - 3 * (_SHARPNESS > 0)
                if fits.max() > best + 1e-6:
                    best, self.view = fits.max(), view
                    self._weights = weights * _SHARPNESS[fits.argmax()]

    def hints(self, likeness: Floats) -> dict[str | None, float]:
        nats = _log_chances(likeness @ self._weights, self._prior) - np.log(self._prior)
        return dict(zip(self.values, nats.round(6).tolist(), strict=True))


class Cues:
    def __init__(self, rows: Sequence[Row]) -> None:
        rows = rows[:_MOST_ROWS]
        self._views = [_View([row.message for row in rows], it) for it in (_placed, _runs, _both)]
        meant = [dict(row.atoms) for row in rows]
        slots = sorted({slot for it in meant for slot in it})
        self._slots = {slot: _Slot([it.get(slot) for it in meant], self._views) for slot in slots}

    def hints(self, message: str) -> dict[str, dict[str | None, float]]:
        """By slot and value, the log of how much likelier the message makes it."""
        likeness = {view: view.likeness(message) for view in self._views}
        return {name: slot.hints(likeness[slot.view]) for name, slot in self._slots.items()}
