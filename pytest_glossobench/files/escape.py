"""Keeps users' and models' text as text, wherever it is shown."""

import hashlib
import re

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_LONGEST_NAME = 100


def well_formed(text: str) -> str:
    """Spell out lone surrogates, which no encoding can carry."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode("utf-8")


def printable(text: str) -> str:
    """Spell out what would steer a terminal or reorder a line. Tabs and line feeds stay."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def path_part(name: str) -> str:
    """One harmless folder name. A name that had to change gains a hash, so none collide."""
    safe = re.sub(r"[^\w.+-]+", "-", name).strip(".-")
    if safe == name and 0 < len(name.encode()) <= _LONGEST_NAME:
        return name
    digest = hashlib.sha256(well_formed(name).encode()).hexdigest()[:8]
    return f"{safe[:50]}-{digest}".lstrip("-")
