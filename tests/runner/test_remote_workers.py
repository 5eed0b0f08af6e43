"""Workers in folders of their own score the controller's language, whatever they hold."""

import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support.runs import COUNTING, rows

SERVER = """
from execnet.gateway_base import get_execmodel
from execnet.script.socketserver import bind_and_listen, startserver
import execnet.script.socketserver as server
server.execmodel = get_execmodel("thread")
listener = bind_and_listen("127.0.0.1:0", server.execmodel)
print("port", listener.getsockname()[1], flush=True)
startserver(listener, loop=False)
"""


@pytest.fixture
def worker():
    """Starts a socket worker on loopback, in a folder, and gives its --tx option."""
    with ExitStack() as stack:

        def start(folder):
            server = subprocess.Popen(
                [sys.executable, "-c", SERVER], cwd=folder, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(server)
            stack.callback(server.kill)
            port = next(filter(None, (re.match(r"port (\d+)", it) for it in server.stdout)))[1]
            return f"--tx=socket=127.0.0.1:{port}//chdir={folder}"

        yield start


def test_socket_workers_need_no_copy_and_ignore_a_stale_one(shop, worker, tmp_path_factory):
    empty, stale = (tmp_path_factory.mktemp(name) for name in ("empty", "stale"))
    shutil.copytree(shop.language(rows(8), examples=0, axes=["recoverability"]), stale / "lang")
    damaged = [row | {"ailang": "z0"} for row in rows(8)]
    shop.language(damaged, examples=0, axes=["recoverability"])
    reader = shop.model(f"open('asked', 'a').close()\n{COUNTING}")
    for folder in (empty, stale):
        shutil.copy(shop.path / "scripted.py", folder)
    options = {"decoder": reader, "min": "recoverability:0.5", "batch": 2, "cache": "none"}
    result = shop.run("--dist=load", worker(empty), worker(stale), apart=True, **options)
    assert (result.ret, result.score("recoverability")) == (1, 1 / 8)
    assert {record["message"] for record in result.records()} == {"z0"}
    assert [(folder / "asked").exists() for folder in (empty, stale)] == [True, True]
    assert "corpus.jsonl:2" in result.text


def test_a_worker_with_another_version_is_named(shop, worker, tmp_path_factory):
    (old := tmp_path_factory.mktemp("old") / "pytest_glossobench").mkdir()
    (old / "__init__.py").write_text("__version__ = '0.0.1'")
    shop.language(rows(2))
    result = shop.run("--dist=load", address := worker(old.parent), apart=True)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert "0.0.1" in result.text
    assert address.removeprefix("--tx=") in result.text


def test_a_worker_that_lacks_the_model_is_named(shop):
    pytest.importorskip("llama_cpp")
    shop.language(rows(2))
    node = f"popen//chdir={shop.pytester.mkdir('bare')}"
    (shop.path / "here.gguf").touch()
    result = shop.run("--dist=load", f"--tx={node}", decoder="./here.gguf", apart=True)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert re.search(f"{re.escape(node)}.*here.gguf", result.text)
