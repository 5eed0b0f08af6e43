"""An earlier import path, which keeps working. New code imports `pytest_glossobench.extend`."""

from pytest_glossobench.core.mode import NO_MODEL, Mode, Setup

__all__ = ["NO_MODEL", "Mode", "Setup"]
