"""A server's address, and the one key that it may be sent."""

import ipaddress
import os
import re
from dataclasses import dataclass, field

from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.models.backend import TRUST
from pytest_glossobench.models.settings import ModelSettings

OPENAI = "https://api.openai.com:443"
OPENROUTER = "https://openrouter.ai:443"
_KEY_VARIABLES = {OPENAI: "OPENAI_API_KEY", OPENROUTER: "OPENROUTER_API_KEY"}
# Strict, so that no other parser can read another host out of an address that passes.
_URL = re.compile(
    r"(https?)://(\[[0-9a-f:]+\]|[\w.-]+)(?::(\d{1,5}))?(/[^\s?#\\]*)?", re.IGNORECASE | re.ASCII
)


@dataclass(frozen=True)
class Endpoint:
    host: str
    origin: str
    path: str
    key: str = field(default="", repr=False)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host.strip("[]")).is_loopback
        except ValueError:
            return self.host == "localhost"

    def redact(self, text: str) -> str:
        text = text.replace(self.key, "<key>") if self.key else text
        return re.sub(rf"(?<![\w.-]){re.escape(self.host)}(?![\w-])(:\d+)?", "<server>", text)


def find_endpoint(settings: ModelSettings, trusted: bool) -> Endpoint:
    users_base = os.environ.get("MB_API_BASE", "").strip()
    if not (url := settings.url or users_base):
        remedy = "Write NAME@https://HOST/v1, or set MB_API_BASE"
        raise InputError(Problem(f"{settings.name} has no server", remedy))
    endpoint = _parse(url)
    if settings.url and not trusted:
        if not endpoint.is_loopback:
            raise InputError(Problem(f"The config asks to send prompts to {endpoint.host}", TRUST))
        return endpoint
    return Endpoint(endpoint.host, endpoint.origin, endpoint.path, _key_for(endpoint, users_base))


def _parse(url: str) -> Endpoint:
    if not (parts := _URL.fullmatch(url)):
        remedy = "Write it as https://HOST/v1, with no password or query; a key goes in MB_API_KEY"
        raise InputError(Problem("A server's URL is not valid", remedy))
    scheme, host = parts[1].lower(), parts[2].lower()
    port = int(parts[3] or (443 if scheme == "https" else 80))
    return Endpoint(host, f"{scheme}://{host}:{port}", (parts[4] or "").rstrip("/"))


def _key_for(endpoint: Endpoint, users_base: str) -> str:
    """A provider's key is for that provider. MB_API_KEY is for MB_API_BASE, where that is set."""
    names = [_KEY_VARIABLES[endpoint.origin]] if endpoint.origin in _KEY_VARIABLES else []
    if not users_base:
        names.append("MB_API_KEY")
    elif _parse(users_base).origin == endpoint.origin:
        names.insert(0, "MB_API_KEY")
    for name in names:
        if key := os.environ.get(name, "").strip():
            if not (key.isascii() and key.isprintable()):
                raise InputError(
                    Problem(f"{name} holds a character that no key has", "Set it again")
                )
            return key
    return ""
