"""Scripted models and a loopback server, for the tests of the model layer."""

import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pytest_glossobench.models.backend import Backend, Context
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.request import Message, Reply, Request
from pytest_glossobench.models.settings import ModelSettings

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def request(text, limit=8, primer=None, **fields):
    shared = (Message("system", primer),) if primer else ()
    return Request((*shared, Message("user", text)), limit, **fields)


class Scripted(Backend):
    """Answers with `script(text)`, and keeps each batch that it was sent."""

    revision = "1"

    def __init__(self, settings, context, script=str.upper):
        super().__init__(settings, context)
        self.script, self.calls = script, []

    def generate(self, requests):
        self.calls.append([it.messages[-1].content for it in requests])
        for index, text in enumerate(self.calls[-1]):
            answer = self.script(text)
            yield index, answer if isinstance(answer, Reply) else Reply(answer)


def scripted(cache_dir=None, script=str.upper, share=(0, 1), **settings):
    """A model, and the list of batches that reach its back end."""
    context = Context(cache_dir, share=share)
    backend = Scripted(ModelSettings(spec="scripted", **settings), context, script)
    return Model(backend), backend.calls


def completion(content="fine", finish="stop", usage=(7, 2), extra=None, **message):
    return {
        "choices": [{"message": {"content": content, **message}, "finish_reason": finish}],
        "usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1]},
        **(extra or {}),
    }


def failure(status, message="no", **headers):
    return status, {"error": {"message": message}}, headers


def many(count):
    return [request(str(number)) for number in range(count)]


def vllm(body):
    """A token is a word with the space before it, and costs a tenth of a nat for each character."""
    if grammar := body.get("structured_outputs"):
        return completion(grammar["grammar"].split('"')[1])
    if "prompt_logprobs" not in body:
        return completion()
    if "prompt" in body:
        text = "<s>" * body["add_special_tokens"] + body["prompt"]
    else:
        text = "".join(f"<{turn['role']}>{turn['content']}<end>" for turn in body["messages"])
        assert body["continue_final_message"] != body["add_generation_prompt"]
        text = text + "<assistant>" if body["add_generation_prompt"] else text.removesuffix("<end>")
    places = [
        {
            "0": {"logprob": -0.01, "rank": 1},
            zlib.crc32(token.encode()): {"logprob": -len(token) / 10, "rank": 2},
        }
        for token in re.findall(r"<\w+>| ?\w+|.", text)
    ]
    figures = {"prompt_logprobs": [None, *places[1:]]}
    return {"choices": [{"text": "", **figures}]} if "prompt" in body else completion(extra=figures)


class MockServer(ThreadingHTTPServer):
    """`answer(body)` gives a body, or (status, body, headers), or None for no answer at all."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = lambda body: completion()
        self.bodies, self.keys = [], []
        self.listings = {}
        """What a GET finds, by the last part of its path."""
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.keys.append(self.headers.get("Authorization"))
        answer = self.server.answer(body)
        if answer is None:
            self.server.closing.wait(30)
            return
        self.send(answer)

    def do_GET(self):
        listed = self.server.listings.get(self.path.rpartition("/")[2])
        self.send(failure(404) if listed is None else {"data": listed})

    def send(self, answer):
        status, payload, headers = answer if isinstance(answer, tuple) else (200, answer, {})
        raw = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(raw), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(raw)

    def log_message(self, *_):
        pass
