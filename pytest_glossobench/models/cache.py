"""Replies on disk: one file a key, renamed into place, which also holds on NFS."""

import contextlib
import dataclasses
import hashlib
import json
import os
import sys
import uuid
import warnings
import zlib
from functools import cached_property, lru_cache
from itertools import starmap
from operator import attrgetter
from pathlib import Path

from pytest_glossobench.models.request import BaseRequest, Reply

if sys.platform != "win32":
    import fcntl

FORMAT = "v1"
"""Raise it whenever an entry's form, or the reply that a back end gives to a request, changes."""
_ROLE_AND_CONTENT = attrgetter("role", "content")
_FIELDS = [field.name for field in dataclasses.fields(Reply)]


def cache_folder(option: str | None) -> Path | None:
    """Where replies are kept; None if the user turned the cache off."""
    chosen = option or os.environ.get("GLOSSOBENCH_CACHE")
    if chosen:
        return None if chosen.lower() == "none" else Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_cache_path("glossobench")


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:40]


@lru_cache(maxsize=512)
def _message_digest(role: str, content: str) -> str:
    """Remembered, because every case repeats the primer."""
    return hashlib.sha256(f"{role}:{content}".encode(errors="surrogatepass")).hexdigest()


def request_key(request: BaseRequest, samples: bool) -> str:
    chat = "".join(starmap(_message_digest, map(_ROLE_AND_CONTENT, request.messages)))
    return digest(chat, *request.key_parts(samples))


class CacheFolder:
    """One folder of the cache. Whatever goes wrong with it only costs a miss."""

    def __init__(self, cache_dir: Path | None, name: str) -> None:
        self._folder = str(cache_dir / FORMAT / name) if cache_dir else None
        self._draft = f".draft-{uuid.uuid4().hex}"
        self._warned = False

    def read(self, key: str) -> str | None:
        path = f"{self._folder}/{key}"
        if not self._folder or not os.access(path, os.F_OK):  # A miss costs less than an error.
            return None
        try:
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123
                check, _, body = file.readall().partition(b" ")
        except OSError:
            return None
        return body.decode() if check == _checksum(key, body) else None

    def write(self, key: str, text: str) -> None:
        if not self._folder or not self._made:
            return
        # Plain strings: building Path objects would double the cost of a write.
        draft, body = f"{self._folder}/{self._draft}", text.encode()
        try:
            with open(draft, "wb", buffering=0) as file:  # noqa: PTH123
                file.write(_checksum(key, body) + b" " + body)
            os.replace(draft, f"{self._folder}/{key}")  # noqa: PTH105
        except OSError as error:
            self._warn(error)
            with contextlib.suppress(OSError):
                Path(draft).unlink()

    @cached_property
    def _made(self) -> bool:
        try:
            Path(self._folder or "").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            self._warn(error)
            return False
        return True

    def _warn(self, error: OSError) -> None:
        if not self._warned:
            self._warned = True
            with warnings.catch_warnings():
                warnings.simplefilter("always")  # under `-W error` it would cost the reply
                warnings.warn(f"replies are not being cached: {error}", stacklevel=1)


def _checksum(key: str, body: bytes) -> bytes:
    return b"%08x" % zlib.crc32(body, zlib.crc32(key.encode()))


class ReplyCache(CacheFolder):
    """One model's replies. Errors are remembered by this process only.

    A process claims a key before it asks for it, by locking one byte of a shared file. The system
    frees a dead process's locks, and where there are no locks a request may be made twice.
    """

    def __init__(self, cache_dir: Path | None, name: str) -> None:
        super().__init__(cache_dir, name)
        self._memory: dict[str, Reply] = {}

    @property
    def was_used(self) -> bool:
        return self._folder is not None and Path(self._folder).is_dir()

    def get(self, key: str) -> Reply | None:
        if key not in self._memory and (text := self.read(key)):
            self._memory[key] = Reply(**json.loads(text))
        return self._memory.get(key)

    def put(self, key: str, reply: Reply) -> None:
        self._memory[key] = reply
        if self._folder and not reply.error_kind:
            self.write(key, json.dumps({name: getattr(reply, name) for name in _FIELDS}))

    def forget(self) -> None:
        self._memory.clear()

    def forget_errors(self) -> None:
        self._memory = {key: it for key, it in self._memory.items() if it.error_kind != "backend"}

    def claim(self, key: str) -> bool:
        """False if another process is asking for this key now."""
        return self._lock(key, "try")

    def release(self, key: str) -> None:
        self._lock(key, "release")

    def wait_for(self, key: str) -> None:
        """Call it with no key claimed, so that two processes never wait for each other."""
        self._lock(key, "wait")
        self.release(key)

    def close(self) -> None:
        if (claims := self.__dict__.pop("_claims", None)) is not None:
            os.close(claims)

    @cached_property
    def _claims(self) -> int | None:
        if self._folder and self._made:
            with contextlib.suppress(OSError):
                return os.open(f"{self._folder}/.claims", os.O_RDWR | os.O_CREAT, 0o666)
        return None

    def _lock(self, key: str, action: str) -> bool:
        if sys.platform == "win32" or self._claims is None:
            return True
        flags = {"try": fcntl.LOCK_EX | fcntl.LOCK_NB, "wait": fcntl.LOCK_EX}
        try:
            fcntl.lockf(self._claims, flags.get(action, fcntl.LOCK_UN), 1, int(key[:15], 16))
        except (BlockingIOError, PermissionError):
            return False
        except OSError:
            pass  # a file system without locks
        return True
