"""One HTTP attempt, and how long to wait before the next."""

import json
import random
import threading
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from pytest_glossobench.models.backend import explain
from pytest_glossobench.models.remote.endpoint import Endpoint
from pytest_glossobench.models.remote.fault import Fault, read_body

if TYPE_CHECKING:
    import httpx

CHAT, PLAIN = "/chat/completions", "/completions"
LONGEST_PAUSE = 60.0
FIRST_PAUSE = 0.5
_LARGEST_BODY = 16 * 2**20


class Transport:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._endpoint = endpoint
        self._timeout = timeout
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()

    def send(self, route: str, body: dict[str, Any] | None, seconds: float) -> dict[str, Any]:
        """The answer within `seconds` and the time-out, or a `Fault`. With no body it is a GET."""
        import httpx

        client, seconds = self._opened(), max(0.001, min(seconds, self._timeout))
        deadline, raw = time.monotonic() + seconds, bytearray()
        # Ollama's own routes stand beside /v1, and not under it.
        path = self._endpoint.path.removesuffix("/v1" * route.startswith("/api/"))
        url = f"{self._endpoint.origin}{path}{route}"
        method, content = ("POST", json.dumps(body)) if body else ("GET", None)
        try:
            with client.stream(method, url, content=content, timeout=seconds) as response:
                for chunk in response.iter_bytes():
                    raw += chunk
                    if len(raw) > _LARGEST_BODY:
                        raise Fault(0, "the server's answer is too large")
                    # httpx times each read, and some servers trickle spaces while they work.
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("too slow")
        except httpx.TimeoutException:
            raise Fault(0, f"timed out: the server did not answer in {seconds:.3g} s") from None
        except httpx.HTTPError as error:
            raise Fault(0, f"could not reach the server ({explain(error)})") from None
        retry_after = response.headers.get("Retry-After")
        return read_body(response.status_code, bytes(raw), retry_after, route in (CHAT, PLAIN))

    def close(self) -> None:
        if client := self._client:
            self._client = None
            client.close()

    def _opened(self) -> "httpx.Client":
        """Late, since a run that the cache answers needs none."""
        import httpx

        key = {"Authorization": f"Bearer {self._endpoint.key}"} if self._endpoint.key else {}
        with self._lock:
            self._client = self._client or httpx.Client(
                headers={"Content-Type": "application/json", **key},
                limits=httpx.Limits(max_connections=None),
                follow_redirects=False,  # a prompt and its key go where the user said, or nowhere
                trust_env=not self._endpoint.is_loopback,  # a proxy cannot reach this machine
            )
            return self._client


def pause(attempt: int, retry_after: str | None) -> float:
    """The seconds that the server asked for, within reason; else a doubling, jittered wait."""
    seconds = _seconds(retry_after.strip()) if retry_after else None
    if seconds is None:
        seconds = FIRST_PAUSE * 2 ** min(attempt, 10) * random.Random().uniform(0.5, 1)
    return min(max(seconds, 0), LONGEST_PAUSE)


def _seconds(retry_after: str) -> float | None:
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    try:
        when = parsedate_to_datetime(retry_after)
    except ValueError:
        return None
    return (when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
