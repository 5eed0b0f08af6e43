"""What has been learned of a server's model. It is kept beside the replies that it explains."""

import json
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pytest_glossobench.models.cache import CacheFolder
from pytest_glossobench.models.remote.ollama import NEUTRAL_IN_A_MODELFILE
from pytest_glossobench.models.remote.refusals import NEUTRAL, SYSTEM_ROLE

ANSWERS = "answers"
REASONS = "reasons"
NEEDS_ROOM = "needs room"
"""Its reasoning used up a request's limit."""
HIDES_SAMPLING = "hides its sampling"
IGNORES_SCHEMA = "ignores the schema"
IGNORES_TEMPERATURE = "ignores the temperature"

_NO_NEWS = {*NEUTRAL, "max_tokens", ANSWERS, REASONS, NEEDS_ROOM}
_CONSEQUENCES = {
    HIDES_SAMPLING: "is on Ollama behind a proxy, so its repeat penalty is not known; give its "
    "Modelfile `PARAMETER repeat_penalty 1`",
    IGNORES_SCHEMA: "was not held to the JSON schema that it was sent, but only asked in words",
    IGNORES_TEMPERATURE: "ignored `temperature` and decoded greedily; for transformers serve, set "
    "`do_sample` in the model's generation_config.json",
    "temperature": "refused `temperature`, so it sampled at its own default",
    "seed": "refused `seed`, so its samples cannot be repeated",
    "response_format": "refused a JSON schema, so it was asked for JSON in words alone",
    SYSTEM_ROLE: "refused a system role, so that text opened the first user turn",
}


class Habits:
    """The names above, the parts of a request that it refuses, and each `name=value` it imposes."""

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

    def impose(self, values: Mapping[str, float]) -> None:
        self.learn(f"{name}={value:g}" for name, value in values.items())

    @property
    def _imposed(self) -> dict[str, float]:
        pairs = (habit.partition("=") for habit in sorted(self.known))
        return {name: float(value) for name, _, value in pairs if value}

    def used(self, asked: dict[str, Any], switches: Iterable[str]) -> dict[str, Any]:
        """The settings as they took effect. `switches` are the fields that ask about reasoning."""
        used, known, sent = asked | self._imposed, self.known, set(switches)
        if "temperature" in known:
            used["temperature"] = None
        if IGNORES_TEMPERATURE in known:
            used["temperature"] = 0.0
        if sent and sent <= known:
            used["thinking"] = "auto"
        elif "reasoning_effort" in known and asked["thinking"] == "on" and REASONS not in known:
            # The switch that was not refused may well have been passed over, as by Ollama.
            used["thinking"] = "off"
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
            if "=" not in part
        ]
        if imposed := self._imposed:
            values = " and ".join(f"{key} {value:g}" for key, value in imposed.items())
            lines = (f"`PARAMETER {key} {NEUTRAL_IN_A_MODELFILE[key]}`" for key in imposed)
            said.append(
                f"ran with Ollama's {values}, which no request can change; to decode as other "
                f"back ends do, `ollama create` a model with {' and '.join(lines)}"
            )
        if asked["thinking"] == "off" and REASONS in known:
            said.append("reasoned, though thinking is off")
        if NEEDS_ROOM in known:
            said.append(f"reasons, so each request got {asked['thinking_tokens']:,} more tokens")
        return [f"{name} {words}" for words in said]
