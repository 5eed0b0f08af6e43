import os
import shutil
import subprocess

import pytest
from support.models import MockServer
from support.servers import made, running

from benchmarks.make_gguf import GGUF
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


@pytest.fixture(scope="session")
def gguf():
    return made(GGUF)


@pytest.fixture(scope="module")
def llama_server(gguf):
    options = ["--host", "127.0.0.1", "--port", "{port}", "-c", "1024", "-t", "1"]
    with running(["llama-server", "-m", gguf, *options], "/health") as url:
        yield f"small@{url}/v1"


@pytest.fixture(scope="module")
def ollama(gguf, tmp_path_factory):
    """Makes a model of the GGUF file with these Modelfile parameters, and gives its SPEC."""
    home = tmp_path_factory.mktemp("ollama")
    own = {"HOME": str(home), "OLLAMA_MODELS": str(home / "models"), "OLLAMA_NO_CLOUD": "1"}

    def create(**parameters):
        name = "-".join(["small", *(f"{key}{value}" for key, value in parameters.items())])
        lines = [f"PARAMETER {key} {it}" for key, it in ({"num_thread": 1} | parameters).items()]
        (home / "Modelfile").write_text("\n".join([f"FROM {gguf}", *lines]))
        environment = os.environ | own | {"OLLAMA_HOST": url}
        command = ["ollama", "create", name]
        subprocess.run(command, cwd=home, env=environment, check=True, capture_output=True)
        return f"{name}@{url}/v1"

    with running(["ollama", "serve"], "/api/version", OLLAMA_HOST="127.0.0.1:{port}", **own) as url:
        yield create
    shutil.rmtree(home)  # it holds a copy of the weights
