"""Scorecards, stored runs, gates, comparisons and releases."""
