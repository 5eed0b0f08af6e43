"""Requests, replies, the cache and the back ends."""
