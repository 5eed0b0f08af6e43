import os

import pytest
from support.models import MockServer

from pytest_glossobench.models.pool import ModelPool


@pytest.fixture(autouse=True)
def _no_provider_keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENROUTER_API_KEY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def environment(monkeypatch):
    """A private copy, for code that writes to it."""
    monkeypatch.setattr(os, "environ", {"PATH": ""})
    return os.environ


@pytest.fixture
def pool(tmp_path):
    opened = ModelPool(tmp_path / "cache")
    yield opened
    opened.close()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr("pytest_glossobench.models.remote.transport.FIRST_PAUSE", 0.001)
    mock = MockServer()
    yield mock
    mock.stop()


@pytest.fixture
def one_thread():
    """Tiny models only wait for more."""
    torch = pytest.importorskip("torch")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
