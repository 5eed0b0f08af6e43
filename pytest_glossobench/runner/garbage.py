"""Cases and records live until the end, and searching them for garbage took a third of a run."""

import atexit
import gc

import pytest

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class FewerCollections:
    def __init__(self, config: pytest.Config) -> None:
        usual = gc.get_threshold()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *usual[1:])
        config.add_cleanup(lambda: gc.set_threshold(*usual))
        config.add_cleanup(gc.unfreeze)
        atexit.register(gc.freeze)

    def pytest_unconfigure(self, config: pytest.Config) -> None:
        if not config.args:  # With users' own tests, pytest's last search may find their leaks.
            gc.freeze()
