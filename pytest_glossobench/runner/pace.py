"""How fast each model answers on this machine, and so how long the rest of a run will take."""

import json
import platform
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from pytest_glossobench.models.cache import CacheFolder, digest
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.request import BaseRequest, Reply

Work = tuple[Model, str]
"""A model and a mode. Modes differ too much in their requests to share a pace."""

_WORTH_SAVING = 0.1
"""Seconds."""


class Pace:
    def __init__(self, pool: ModelPool, cache_dir: Path | None, workers: int) -> None:
        self._pool, self._workers = pool, workers
        self._folder = CacheFolder(cache_dir, "pace")
        self._earlier: dict[Model, dict[str, float]] = {}
        self._seconds: dict[Work, float] = {}
        self._sent: Counter[Work] = Counter()
        self._asking: Work | None = None
        self._mark, self._halfway = (0.0, 0), 0
        self.forecast: Callable[[], Mapping[Work, float]] | None = None
        """Counts the requests still to come. That takes a moment, so it waits to be needed."""
        self._expected: Counter[Work] = Counter()

    def ask(
        self, model: Model, mode: str, requests: Sequence[BaseRequest], deadline: float
    ) -> list[Reply]:
        """`Model.ask`, timed."""
        if all(request.free for request in requests):
            return model.ask(requests, deadline)
        self._asking, self._mark = (model, mode), (self._clock(), model.sent)
        self._halfway = model.sent + len(requests) // 2
        try:
            replies = model.ask(requests, deadline)
            if not any(reply.error_kind == "backend" for reply in replies):
                self._tally()
            return replies
        finally:
            self._asking = None

    def seconds_for(self, requests: Mapping[Work, float]) -> float | None:
        """None if one of the models has never been timed."""
        total = 0.0
        for (model, mode), count in requests.items():
            if not (paces := self._paces(model)):
                return None
            total += count * paces.get(mode, sum(paces.values()) / len(paces))
        return total

    def time_left(self) -> str:
        # A batch does much of its work before its first reply, which would make it look slow.
        if self._asking and self._asking[0].sent >= self._halfway:
            self._tally()
        if self.forecast:
            own_share = {work: n / self._workers for work, n in self.forecast().items()}
            self._expected, self.forecast = Counter(own_share) + self._sent, None
        left = self._expected - self._sent
        timed = {work: count for work, count in left.items() if self._paces(work[0])}
        if not (seconds := self.seconds_for(timed)):
            return ""
        others = " and another model's share" * (len(timed) < len(left))
        return f"{duration(seconds * self._workers)}{others} left"

    def save(self) -> None:
        for model in {model for model, _ in self._sent}:
            if sum(it for work, it in self._seconds.items() if work[0] is model) > _WORTH_SAVING:
                self._folder.write(_key(model), json.dumps(self._paces(model)))

    def _paces(self, model: Model) -> dict[str, float]:
        """By mode, the wall-clock seconds that a request adds to a run."""
        if model not in self._earlier:
            self._earlier[model] = json.loads(self._folder.read(_key(model)) or "{}")
        return self._earlier[model] | {
            mode: self._seconds[asked, mode] / count / self._workers
            for (asked, mode), count in self._sent.items()
            if asked is model
        }

    def _tally(self) -> None:
        if (work := self._asking) and (sent := work[0].sent - self._mark[1]):
            now = self._clock()
            self._seconds[work] = self._seconds.get(work, 0.0) + now - self._mark[0]
            self._sent[work] += sent
            self._mark = (now, work[0].sent)

    def _clock(self) -> float:
        """It stands still while weights load."""
        return time.monotonic() - self._pool.loading_seconds


def _key(model: Model) -> str:
    settings = model.settings
    return digest(platform.node(), settings.spec, settings.device, settings.thinking)


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"about {max(1, round(seconds))} s"
    return f"about {seconds / 60:.0f} min" if seconds < 5400 else f"about {seconds / 3600:.1f} h"
