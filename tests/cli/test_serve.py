import re
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest
from support.interp import as_json, bundled
from support.stats import write_language

from pytest_glossobench.cli.main import main
from pytest_glossobench.cli.server import Server
from pytest_glossobench.models.pool import ModelPool

INTERPRET = "/api/eval/interpret"


class Repeater:
    """Like a real model, it is not safe to call from two threads at once."""

    name = "repeater"
    is_down = False

    def generate(self, prompt, max_new_tokens):
        if self.is_down:
            raise ConnectionError("down")
        self.message = re.findall("into English: (.*)", prompt)[-1]
        time.sleep(0.002)
        if self.message == "prose":
            return "Just words."
        return as_json(self.message, "strict" if "guess nothing" in prompt else "natural")


def connect(url):
    return httpx.Client(base_url=url, trust_env=False, timeout=300)


@pytest.fixture(scope="module")
def model():
    return Repeater()


@pytest.fixture(scope="module")
def client(model):
    with Server("127.0.0.1", 0, bundled("emoji100"), ModelPool(None).adopt(model)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        with connect(server.url) as client:
            yield client
        server.shutdown()


@contextmanager
def command(*words):
    """The command in a process of its own, and a client for the address that it prints."""
    line = [sys.executable, "-m", "pytest_glossobench", "serve", *map(str, words), "--port=0"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            with connect(re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]) as it:
                yield it
        finally:
            process.terminate()


def test_health(client):
    health = client.get("/health").json()
    assert health == {"status": "ok", "language": "emoji100", "model": "repeater"}


def test_it_returns_the_raw_output_and_the_parsed_object(client):
    body = client.post(INTERPRET, json={"input": ":magnet:", "mode": "strict-decode"}).json()
    assert body == {
        "input": ":magnet:",
        "mode": "strict_decode",
        "output": as_json("🧲", "strict"),
        "reading": "🧲",
        "parsed": {"reading": "🧲", "notes": "strict"},
    }
    prose = client.post(INTERPRET, json={"input": "prose"}).json()
    assert (prose["output"], prose["parsed"]) == ("Just words.", None)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"", 400),
        (b"\xff{", 400),
        (b"[" * 50_000, 400),
        (b"[]", 400),
        (b"{}", 400),
        (b'{"input": 1}', 400),
        (b'{"input": " "}', 400),
        (b'{"input": "\\ud83d"}', 400),
        (b'{"input": "a", "mode": ["x"]}', 400),
        (b'{"input": "a", "mdoe": "x"}', 400),
        (b" " * 5_000_000, 413),
        ([b'{"input": "a"}'], 411),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_body_is_refused_with_a_reason(client, body, status, says):
    response = client.post(INTERPRET, content=body)
    assert response.status_code == status
    says(response.json()["error"].partition(" (")[0])  # the rest is in Python's own words


def test_other_paths_methods_and_sites_are_refused(client):
    assert client.get("/").status_code == 404
    wrong = client.get(INTERPRET)
    assert (wrong.status_code, wrong.headers["Allow"]) == (405, "POST")
    for origin, status in (("https://site.example", 403), ("http://localhost:3000", 200)):
        response = client.post(INTERPRET, json={"input": "a"}, headers={"Origin": origin})
        assert response.status_code == status


def test_an_outage_is_a_502_and_is_not_remembered(client, model, monkeypatch):
    monkeypatch.setattr(model, "is_down", True)
    assert client.post(INTERPRET, json={"input": "again"}).status_code == 502
    monkeypatch.setattr(model, "is_down", False)
    assert client.post(INTERPRET, json={"input": "again"}).json()["reading"] == "again"


def test_concurrent_requests_each_get_their_own_answer(client):
    inputs = [f"🍔 {number}" for number in range(64)]
    with ThreadPoolExecutor(16) as pool:
        responses = pool.map(lambda text: client.post(INTERPRET, json={"input": text}), inputs)
    assert [response.json()["reading"] for response in responses] == inputs


def test_a_configs_own_code_needs_trust(tmp_path, capsys):
    folder = write_language(tmp_path, decoder_model="python:own_reader:read")
    (folder / "own_reader.py").write_text("def read(prompt, limit):\n    return 'a red cup'\n")
    assert main(["serve", str(folder), "--port=0"]) == 4
    assert "--trust" in capsys.readouterr().err
    with command(folder, "--trust") as client:
        assert client.post(INTERPRET, json={"input": "ka ma"}).json()["reading"] == "a red cup"


def test_no_model_and_a_busy_port_are_explained(tmp_path, capsys):
    serve = ["serve", str(write_language(tmp_path))]
    assert main(serve) == 4
    assert "--decoder" in capsys.readouterr().err
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = f"--port={taken.getsockname()[1]}"
        assert main([*serve, port, "--decoder=python:support.stats:reader"]) == 4
    assert port.removeprefix("--port=") in capsys.readouterr().err


@pytest.mark.real_model
def test_a_real_model_answers_alike_alone_and_in_a_crowd(tmp_path):
    pytest.importorskip("transformers")
    model = "--decoder=HuggingFaceTB/SmolLM2-135M-Instruct"
    with command(write_language(tmp_path), model, "--cache=none") as client:

        def ask(text):
            return client.post(INTERPRET, json={"input": text}).raise_for_status().json()

        alone = ask("ka ma")
        with ThreadPoolExecutor() as pool:
            crowd = list(pool.map(ask, ["ke me", "ka ma"]))
    assert alone["parsed"]["reading"]
    assert str(alone["parsed"]["reading"]) in alone["output"]
    assert crowd[1] == alone
