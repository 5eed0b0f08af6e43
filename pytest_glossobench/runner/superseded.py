"""Tells, before pytest has looked for fixtures, whether the root conftest.py replaces one."""

import inspect
from pathlib import Path

import pytest

_FIXTURE = type(pytest.fixture(lambda: None))


def is_superseded(config: pytest.Config, fixture: str) -> bool:
    """True only if the replacement does not ask for the fixture that it replaces."""
    conftest = config.pluginmanager.get_plugin(str(Path(config.rootpath, "conftest.py")))
    found = getattr(conftest, fixture, None)
    return isinstance(found, _FIXTURE) and fixture not in inspect.signature(found).parameters
