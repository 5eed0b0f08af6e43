"""Real servers, started on a free port of loopback and stopped with all that they started."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import pytest


def made(path):
    if not path.is_file():
        pytest.skip("there is no GGUF file: run `make gguf`")
    return str(path)


@contextmanager
def running(command, health, **variables):
    """Gives the server's URL. `{port}` in the command or a variable stands for its port."""
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on PATH: .ci/run installs it from conda-forge")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = str(probe.getsockname()[1])
    process = subprocess.Popen(
        [word.replace("{port}", port) for word in command],
        env=os.environ | {name: it.replace("{port}", port) for name, it in variables.items()},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        _wait_for(process, f"http://127.0.0.1:{port}{health}")
        yield f"http://127.0.0.1:{port}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # Ollama runs each model in a further process
        process.wait()


def _wait_for(process, url):
    for _ in range(600):
        assert process.poll() is None, f"{process.args[0]} stopped"
        with suppress(httpx.HTTPError):
            return httpx.get(url, trust_env=False).raise_for_status()
        time.sleep(0.1)
    pytest.fail(f"{process.args[0]} did not start")
