"""Reads and writes the small JSON files that users commit: baselines, pins and manifests."""

import json
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from pytest_glossobench.files.atomic import write_text
from pytest_glossobench.files.documents import read_json
from pytest_glossobench.files.text import refusal
from pytest_glossobench.frozen import Frozen


class Versioned(Frozen):
    """A subclass gives each field a default: its own name, and the newest version it reads."""

    format: str
    schema_version: int


VersionedT = TypeVar("VersionedT", bound=Versioned)


def write_versioned(document: Versioned, path: Path) -> None:
    text = json.dumps(document.model_dump(mode="json"), indent=1, ensure_ascii=False)
    write_text(path, text + "\n")


def read_versioned(shape: type[VersionedT], path: Path, remedy: str) -> VersionedT:
    name, newest = (shape.model_fields[key].default for key in ("format", "schema_version"))
    fields = read_json(path)
    if not isinstance(fields, dict) or fields.get("format") != name:
        raise refusal(path, None, f"this is not a {name}", remedy)
    version = fields.get("schema_version")
    if isinstance(version, int) and version > newest:
        cause = f"this {name} has schema version {version}, and {newest} is the newest known"
        raise refusal(path, None, cause, "Upgrade pytest-glossobench")
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"this {name} is damaged ({'.'.join(map(str, first['loc']))}: {first['msg']})"
        raise refusal(path, None, cause, remedy) from None
