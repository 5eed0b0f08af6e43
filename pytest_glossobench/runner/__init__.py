"""The pytest side: collection, batching, scheduling and the terminal."""
