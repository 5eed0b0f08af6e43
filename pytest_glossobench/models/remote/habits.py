"""What has been learned of a server's model. It is kept beside the replies that it explains."""

import json
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pytest_glossobench.models.cache import CacheFolder
from pytest_glossobench.models.remote.refusals import NEUTRAL, SYSTEM_ROLE

ANSWERS = "answers"
REASONS = "reasons"
NEEDS_ROOM = "needs room"
"""Its reasoning used up a request's limit."""

_NO_NEWS = {*NEUTRAL, "max_tokens", ANSWERS, REASONS, NEEDS_ROOM}
_CONSEQUENCES = {
    "temperature": "refused `temperature`, so it sampled at its own default",
    "seed": "refused `seed`, so its samples cannot be repeated",
    "response_format": "refused a JSON schema, so it was asked for JSON in words alone",
    SYSTEM_ROLE: "refused a system role, so that text opened the first user turn",
}


class Habits:
    """The names above, and those of the parts of a request that it refuses."""

    def __init__(self, cache_dir: Path | None, key: str) -> None:
        self._folder = CacheFolder(cache_dir, "habits")
        self._key = key
        self._lock = threading.Lock()
        self.known: frozenset[str] = frozenset()
        self.share()

    def learn(self, habits: Iterable[str]) -> None:
        if not self.known.issuperset(habits := set(habits)):
            self.share(habits)

    def share(self, more: Iterable[str] = ()) -> None:
        """Take in what other processes have learned, and pass on what this one has."""
        with self._lock:
            stored = frozenset(json.loads(self._folder.read(self._key) or "[]"))
            self.known = self.known.union(stored, more)
            if self.known != stored:
                self._folder.write(self._key, json.dumps(sorted(self.known)))

    def used(self, asked: dict[str, Any], switches: Iterable[str]) -> dict[str, Any]:
        """The settings as they took effect. `switches` are the fields that ask about reasoning."""
        used, known, sent = dict(asked), self.known, set(switches)
        if "temperature" in known:
            used["temperature"] = None
        if sent and sent <= known:
            used["thinking"] = "auto"
        if "reasoning_effort" in asked and sent & known - {"chat_template_kwargs"}:
            used["reasoning_effort"] = None
        if asked["thinking"] == "off" and REASONS in known:
            used["thinking"] = "on"
        return used

    def notes(self, name: str, asked: dict[str, Any]) -> list[str]:
        known = self.known
        said = [
            _CONSEQUENCES.get(part, f"refused `{part}`, which was left out")
            for part in sorted(known - _NO_NEWS)
        ]
        if asked["thinking"] == "off" and REASONS in known:
            said.append("reasoned, though thinking is off")
        if NEEDS_ROOM in known:
            said.append(f"reasons, so each request got {asked['thinking_tokens']:,} more tokens")
        return [f"{name} {words}" for words in said]
