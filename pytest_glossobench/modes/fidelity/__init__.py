"""Fidelity: whether terse English still says what the original said."""

from pytest_glossobench.modes.fidelity.mode import Fidelity

MODES = [Fidelity]
