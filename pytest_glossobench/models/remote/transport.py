"""One HTTP attempt, and how long to wait before the next."""

import json
import random
import time
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from pytest_glossobench.models.backend import explain
from pytest_glossobench.models.remote.endpoint import Endpoint
from pytest_glossobench.models.remote.protocol import Fault, read_body

LONGEST_PAUSE = 60.0
FIRST_PAUSE = 0.5
_LARGEST_BODY = 16 * 2**20


class Transport:
    def __init__(self, endpoint: Endpoint, timeout: float) -> None:
        self._url = f"{endpoint.origin}{endpoint.path}/chat/completions"
        self._timeout = timeout
        key = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        self._client = httpx.Client(
            headers={"Content-Type": "application/json", **key},
            timeout=timeout,
            limits=httpx.Limits(max_connections=None),
            follow_redirects=False,  # a prompt and its key go where the user said, or nowhere
            trust_env=not endpoint.is_loopback,  # a proxy cannot reach this machine
        )

    def post(self, body: dict[str, Any]) -> dict[str, Any]:
        """The completion, or a `Fault`."""
        deadline, raw = time.monotonic() + self._timeout, bytearray()
        try:
            with self._client.stream("POST", self._url, content=json.dumps(body)) as response:
                for chunk in response.iter_bytes():
                    raw += chunk
                    if len(raw) > _LARGEST_BODY:
                        raise Fault(0, "the server's answer is too large")
                    # httpx times each read, and some servers trickle spaces while they work.
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("too slow")
        except httpx.TimeoutException:
            raise Fault(0, f"timed out: the server did not answer in {self._timeout:g} s") from None
        except httpx.HTTPError as error:
            raise Fault(0, f"could not reach the server ({explain(error)})") from None
        return read_body(response.status_code, bytes(raw), response.headers.get("Retry-After"))

    def close(self) -> None:
        self._client.close()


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
