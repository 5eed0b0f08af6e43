"""An earlier import path, which keeps working. New code imports `pytest_glossobench.extend`."""

from pytest_glossobench.core.outcome import Estimate, Exchange, Outcome, Record, Summary, Table

__all__ = ["Estimate", "Exchange", "Outcome", "Record", "Summary", "Table"]
