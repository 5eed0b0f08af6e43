"""Modes in which agents make up the language as they play."""
