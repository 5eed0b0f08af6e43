"""A run that is told to stop keeps what it has done, however it is told."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_STOPPING = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


def _interrupt(number: int, frame: FrameType | None) -> None:
    raise KeyboardInterrupt(signal.Signals(number).name)


@contextmanager
def stopped_as_by_ctrl_c() -> Iterator[None]:
    """SIGTERM is how CI services and cluster schedulers end a job."""
    with _handled(_interrupt):
        yield


@contextmanager
def uninterrupted() -> Iterator[None]:
    """A signal waits until the block ends. A second Ctrl-C does not."""
    received: list[int] = []

    def postpone(number: int, frame: FrameType | None) -> None:
        if number == signal.SIGINT and number in received:
            raise KeyboardInterrupt
        received.append(number)

    with _handled(postpone):
        yield
    if received:
        _interrupt(received[0], None)


@contextmanager
def _handled(handler: Callable[[int, FrameType | None], None]) -> Iterator[None]:
    """A signal that is ignored, or that has someone else's handler, is left alone."""
    ours = (signal.SIG_DFL, signal.default_int_handler, _interrupt)
    possible = _STOPPING if threading.current_thread() is threading.main_thread() else []
    before = {it: signal.signal(it, handler) for it in possible if signal.getsignal(it) in ours}
    try:
        yield
    finally:
        for number, usual in before.items():
            signal.signal(number, usual)
