"""Finds out what a server of the user's own does with a request, beyond what it admits."""

import threading
from functools import partial
from typing import Any

from pytest_glossobench.models.remote import ollama, protocol
from pytest_glossobench.models.remote.connection import Connection, Patience
from pytest_glossobench.models.remote.habits import HIDES_SAMPLING, IGNORES_TEMPERATURE, Habits
from pytest_glossobench.models.remote.shortening import ShorteningCheck
from pytest_glossobench.models.remote.transport import CHAT
from pytest_glossobench.models.request import Message, Reply
from pytest_glossobench.models.settings import ModelSettings

_OPEN_ENDED = protocol.chat([Message("user", "Make up a strange sentence.")])


class Watch:
    def __init__(self, settings: ModelSettings, connection: Connection, habits: Habits) -> None:
        self._settings, self._connection, self._habits = settings, connection, habits
        self._shortening = ShorteningCheck()
        self._lock = threading.Lock()
        self._has_looked = False
        self._context_size: int | None = None

    def check(
        self,
        body: dict[str, Any],
        answer: dict[str, Any],
        reply: Reply,
        patience: Patience,
    ) -> Reply | None:
        """An error, if the model did not see all of the prompt while it wrote this reply."""
        with self._lock:
            if not self._has_looked:
                self._look(answer, patience)
                self._has_looked = True
        return self._shortening.check(
            body,
            reply,
            self._context_size,
            lambda again: self._connection.attempts(again, patience, CHAT),
        )

    def _look(self, answer: dict[str, Any], patience: Patience) -> None:
        name, samples = self._settings.target, self._settings.temperature > 0
        if ollama.is_ollama(answer):
            model = ollama.look_at(
                name, samples, partial(self._connection.fetch, patience=patience)
            )
            if model:
                self._context_size = model.context_size
                self._habits.impose(model.imposed)
            else:
                self._habits.learn([HIDES_SAMPLING])
        elif samples and _is_transformers(answer, name) and self._is_greedy(patience):
            self._habits.learn([IGNORES_TEMPERATURE])

    def _is_greedy(self, patience: Patience) -> bool:
        hot = {"model": self._settings.target, "messages": _OPEN_ENDED, "temperature": 2}
        bodies = (hot | {"max_tokens": 12, "seed": seed} for seed in (1, 2))
        one, other = (self._connection.attempts(it, patience, CHAT) for it in bodies)
        return protocol.read_reply(one) == protocol.read_reply(other)


def _is_transformers(answer: dict[str, Any], name: str) -> bool:
    """`transformers serve` answers as NAME@REVISION."""
    return str(answer.get("model")).startswith(f"{name.partition('@')[0]}@")
