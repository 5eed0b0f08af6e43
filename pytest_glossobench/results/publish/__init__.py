"""Releases, locks, and the checks that a stranger can make of them."""
