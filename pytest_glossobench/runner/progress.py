"""A status line while models load and batches run."""

import os
import time
from collections.abc import Callable
from contextlib import suppress

import pytest

from pytest_glossobench.files.escape import printable

_STDERR = 2
_LOG_INTERVAL = 300.0
"""Some CI services end a job that has been silent for ten minutes."""
_SLOW = 0.3
# Save the cursor, stop wrapping, write, clear the rest of the line, and undo the first two.
_IN_PLACE = "\x1b7\x1b[?7l {}\x1b[K\x1b[?7h\x1b8"


class Progress:
    """Redrawn in place on a terminal; a log is told of loading, and gets a rare sign of life."""

    def __init__(self, config: pytest.Config, time_left: Callable[[], str]) -> None:
        # pytest captures standard error during a test, so keep a way round it.
        self._descriptor = os.dup(_STDERR)
        config.add_cleanup(lambda: os.close(self._descriptor))
        self._worker = getattr(config, "workerinput", {}).get("workerid", "")
        self._in_place = os.isatty(self._descriptor) and not self._worker
        self._time_left = time_left
        self._logged = self._ticked = time.monotonic()
        self._drawn = False
        self.task = ""

    def show(self, status: str) -> None:
        if self._in_place:
            self._drawn = True
            self._write(_IN_PLACE.format(self._line(status)))
        elif status.startswith("loading") or time.monotonic() - self._logged > _LOG_INTERVAL:
            self._logged = time.monotonic()
            self._write(f"\n{self._line(status)} ")

    def tick(self) -> None:
        """Before a model is asked. It shows the line where replies come slowly and singly."""
        last, self._ticked = self._ticked, time.monotonic()
        if self._ticked - (last if self._in_place else self._logged) > _SLOW:
            self.show("")

    def clear(self) -> None:
        self.task = ""
        if self._drawn:
            self._drawn = False
            self._write("\x1b[K")

    def _line(self, status: str) -> str:
        line = ": ".join(filter(None, [self._worker, self.task, status]))
        return printable(", ".join(filter(None, [line, self._time_left()])))

    def _write(self, text: str) -> None:
        with suppress(OSError):
            os.write(self._descriptor, text.encode())
