"""An HTTP front to the decode prompts, for trying messages by hand or from another program."""

import json
import socket
import socketserver
import sys
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import urlsplit

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.request import NoAnswer
from pytest_glossobench.modes.interpret.decode import MODES
from pytest_glossobench.modes.interpret.interpretation import interpretation_of

MAX_BODY_BYTES = 64 * 2**10
DEFAULT_MODE = "natural_interpret"

_MODES = {mode.name: mode for mode in MODES}
_METHODS = {"/health": "GET", "/api/eval/interpret": "POST"}
_LOCAL_PAGES = ("localhost", "127.0.0.1", "::1")
_MOST_DISCARDED_BYTES = 32 * 2**20
_FAULTS = {"backend": HTTPStatus.BAD_GATEWAY, "context": HTTPStatus.REQUEST_ENTITY_TOO_LARGE}

Response = tuple[HTTPStatus, dict[str, Any]]


class _Refusal(Exception):
    def __init__(self, reason: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(reason)
        self.status = status


class Server(socketserver.ThreadingTCPServer):
    """Each connection has a thread, and they take turns at the model."""

    allow_reuse_address = sys.platform != "win32"  # there it would share a port that is in use
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, host: str, port: int, language: Language, model: Model) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.language = language
        self.model = model
        self._turn = threading.Lock()
        super().__init__((host, port), _Handler)

    @property
    def url(self) -> str:
        host, port = self.socket.getsockname()[:2]
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def interpret(self, text: str, mode: str) -> Response:
        request = _MODES[mode](Setup(self.language)).request(self.language.normalize(text))
        with self._turn:
            (reply,) = self.model.ask([request])
            self.model.forget()
        body = {"input": text, "mode": mode, "output": reply.output}
        try:
            found = interpretation_of(reply, request)
        except NoAnswer as failure:
            fault = {"error": str(failure), "error_kind": failure.kind}
            status = _FAULTS.get(failure.kind, HTTPStatus.OK)
            return status, {**body, "reading": None, "parsed": None, **fault}
        return HTTPStatus.OK, {**body, "reading": found.reading, "parsed": found.parsed}


class _Handler(BaseHTTPRequestHandler):
    server: Server
    timeout = 30

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def _serve(self) -> None:
        try:
            self._send(*self._route(self._body()))
        except _Refusal as refusal:
            self.send_error(refusal.status, str(refusal))

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = _serve

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        self._send(HTTPStatus(code), {"error": message or HTTPStatus(code).phrase})

    def _route(self, body: bytes) -> Response:
        if self._route_path not in _METHODS:
            raise _Refusal(f"the paths are {' and '.join(_METHODS)}", HTTPStatus.NOT_FOUND)
        method = _METHODS[self._route_path]
        if self.command.replace("HEAD", "GET") != method:
            raise _Refusal(f"this path takes {method}", HTTPStatus.METHOD_NOT_ALLOWED)
        if method == "GET":
            names = {"language": self.server.language.id, "model": self.server.model.name}
            return HTTPStatus.OK, {"status": "ok", **names}
        if _is_foreign(self.headers.get("Origin")):
            raise _Refusal("other sites' pages may not use this model", HTTPStatus.FORBIDDEN)
        return self.server.interpret(*_question(body))

    @property
    def _route_path(self) -> str:
        return self.path.partition("?")[0]

    def _body(self) -> bytes:
        if "Transfer-Encoding" in self.headers:
            raise _Refusal("send the body with a Content-Length", HTTPStatus.LENGTH_REQUIRED)
        length = self.headers.get("Content-Length", "0").strip()
        if not length.isdecimal() or len(length) > 18:
            raise _Refusal("Content-Length is not a number of bytes")
        if int(length) > MAX_BODY_BYTES:
            cause = f"the body is over the limit of {MAX_BODY_BYTES:,} bytes"
            raise _Refusal(cause, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        try:
            return self.rfile.read(int(length))
        except TimeoutError:
            raise _Refusal("the body never ended", HTTPStatus.REQUEST_TIMEOUT) from None

    def _send(self, status: HTTPStatus, fields: dict[str, Any]) -> None:
        body = well_formed(json.dumps(fields, ensure_ascii=False)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("X-Content-Type-Options", "nosniff")
        if status == HTTPStatus.METHOD_NOT_ALLOWED:
            self.send_header("Allow", _METHODS[self._route_path])
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def finish(self) -> None:
        """Closing on a body that is still coming would reset the connection and lose our reply."""
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_WR)
            self.connection.settimeout(2)
            left = _MOST_DISCARDED_BYTES
            while left > 0 and (piece := self.connection.recv(MAX_BODY_BYTES)):
                left -= len(piece)
        super().finish()


def _is_foreign(origin: str | None) -> bool:
    """Any page that a browser shows can post to loopback, and so spend the user's API credit."""
    try:
        return origin is not None and urlsplit(origin).hostname not in _LOCAL_PAGES
    except ValueError:
        return True


def _question(body: bytes) -> tuple[str, str]:
    """The input and the mode."""
    try:
        fields = json.loads(body)
    except (ValueError, RecursionError) as error:
        raise _Refusal(f"the body is not JSON ({error})") from None
    if not isinstance(fields, dict):
        raise _Refusal('the body must be an object: {"input": "..."}')
    if unknown := fields.keys() - {"input", "mode"}:
        raise _Refusal(f"unknown key {min(unknown)!r}: the keys are `input` and `mode`")
    text, mode = fields.get("input"), fields.get("mode")
    if not isinstance(text, str) or not text.strip():
        raise _Refusal("`input` must be text, and not blank")
    if well_formed(text) != text:
        raise _Refusal("`input` holds half a character (a lone surrogate)")
    mode = DEFAULT_MODE if mode is None else str(mode).replace("-", "_")
    if mode not in _MODES:
        raise _Refusal(f"`mode` must be {' or '.join(_MODES)}")
    return text, mode
