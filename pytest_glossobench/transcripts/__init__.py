"""Finds whether, when and how the talk in a transcript drifted."""
