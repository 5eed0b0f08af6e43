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
ANTHROPIC = "https://api.anthropic.com:443"
GEMINI = "https://generativelanguage.googleapis.com:443"
KEY_VARIABLES = {
    OPENAI: "OPENAI_API_KEY",
    OPENROUTER: "OPENROUTER_API_KEY",
    ANTHROPIC: "ANTHROPIC_API_KEY",
    GEMINI: "GEMINI_API_KEY",
}
HOSTED = frozenset(KEY_VARIABLES)
_KEY_STARTS = {OPENAI: "sk-proj-", OPENROUTER: "sk-or-", ANTHROPIC: "sk-ant-", GEMINI: "AIza"}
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
    names = [KEY_VARIABLES[endpoint.origin]] if endpoint.origin in HOSTED else []
    if not users_base:
        names.append("MB_API_KEY")
    elif _parse(users_base).origin == endpoint.origin:
        names.insert(0, "MB_API_KEY")
    for name in names:
        key = os.environ.get(name, "").strip()
        if key and not _is_anothers(key, endpoint.origin):
            if not (key.isascii() and key.isprintable()):
                raise InputError(
                    Problem(f"{name} holds a character that no key has", "Set it again")
                )
            return key
    return ""


def _is_anothers(key: str, origin: str) -> bool:
    """One provider's key, left in MB_API_KEY, is kept from the others."""
    owners = [owner for owner, start in _KEY_STARTS.items() if key.startswith(start)]
    return origin in HOSTED and owners not in ([], [origin])
