"""Benchmarks for invented languages, run as pytest tests."""

__version__ = "0.1.0"
