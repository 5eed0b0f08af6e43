"""What runs, locks and baselines of format 1 did not store: it was the same for all of them."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class Format1(NamedTuple):
    about: str
    modes: list[str]
    prompts_hash: str
    templates: dict[str, str]
    settings: dict[str, Any]
    """The config keys that its scoring hash covers, as a tree in which `*` is any key."""
    keys: list[str]
    """Those that its records and scorecards always hold."""


@cache
def format1() -> Format1:
    return Format1(**json.loads(Path(__file__).with_suffix(".json").read_bytes()))
