"""A status line while models load and batches run."""

import os
import time
from contextlib import suppress

import pytest

from pytest_glossobench.files.escape import printable

_STDERR = 2
_LOG_INTERVAL = 15.0
# Save the cursor, stop wrapping, write, clear the rest of the line, and undo the first two.
_IN_PLACE = "\x1b7\x1b[?7l {}\x1b[K\x1b[?7h\x1b8"


class Progress:
    """Redrawn in place on a terminal; in a log, or from a worker, a line now and then."""

    def __init__(self, config: pytest.Config) -> None:
        # pytest captures standard error during a test, so keep a way round it.
        self._descriptor = os.dup(_STDERR)
        config.add_cleanup(lambda: os.close(self._descriptor))
        self._worker = getattr(config, "workerinput", {}).get("workerid", "")
        self._in_place = os.isatty(self._descriptor) and not self._worker
        self._logged = time.monotonic()
        self._drawn = False
        self.task = ""

    def show(self, status: str) -> None:
        line = printable(": ".join(filter(None, [self._worker, self.task, status])))
        if self._in_place:
            self._drawn = True
            self._write(_IN_PLACE.format(line))
        elif status.startswith("loading") or time.monotonic() - self._logged > _LOG_INTERVAL:
            self._logged = time.monotonic()
            self._write(f"\n{line} ")

    def clear(self) -> None:
        self.task = ""
        if self._drawn:
            self._drawn = False
            self._write("\x1b[K")

    def _write(self, text: str) -> None:
        with suppress(OSError):
            os.write(self._descriptor, text.encode())
