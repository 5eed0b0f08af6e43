"""Runs set against one another."""
