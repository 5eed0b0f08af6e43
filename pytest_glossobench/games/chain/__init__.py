"""Iterated learning: a language is passed down a chain of learners, and changes on the way."""
