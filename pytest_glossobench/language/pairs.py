"""Reads `pairs:`, which makes a row of each file and its compressed version."""

import glob
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_glossobench.errors import Problem, Source
from pytest_glossobench.files.text import nfc, read_text, refusal
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.config import WILDCARD, Pairs
from pytest_glossobench.language.findings import Findings
from pytest_glossobench.language.locate import PROSE, absolute, named_file

_SUFFIXES = (*PROSE, ".mdc", ".mdx", ".rst", ".prompt", ".j2", ".xml")
_STANDS_FOR = {"**/": "((?:[^/]+/)*)", "*": "([^/]*)"}

Found = dict[tuple[str, ...], str]
"""Files' names, by what the wildcards stand for in them."""


def read_pairs(
    sets: Sequence[Pairs], base: Path, source: Source, findings: Findings
) -> Iterator[tuple[Row, str]]:
    """Each row with its original's name. Its id is its short file's. Both start from `base`."""
    patterns = [(_matching(it.original, base), _matching(it.short, base)) for it in sets]
    originals = {name for found, _ in patterns for name in found.values()}
    names: dict[str, str] = {}
    for pairs, (long, short) in zip(sets, patterns, strict=True):
        if not long:
            cause = f"no file matches {pairs.original!r}"
            findings.errors.append(Problem(cause, f"Check the path, from {base}", source))
            continue
        left_out = {name for it in pairs.exclude for name in _matching(it, base).values()}
        for stem in sorted(long.keys() | short.keys()):
            original, name = long.get(stem), short.get(stem)
            if left_out & {original, name}:
                continue
            if original and name and name not in originals:
                names[name] = original
            elif original and name:
                cause = f"{name!r} matches `original` too, so it cannot be a short file"
                remedy = "Give the originals their own ending or folder, as in '*.original.md'"
                findings.errors.append(Problem(cause, remedy, source))
            elif original or name not in originals:
                missing = _filled(pairs.short if original else pairs.original, stem)
                cause = f"this file has no partner: there is no {missing!r}"
                remedy = "Add that file, or list this one under `exclude` in `pairs`"
                alone = Source(absolute(original or name or "", base))
                findings.errors.append(Problem(cause, remedy, alone))
    for name, original in names.items():
        with findings.collecting():
            yield _row(name, original, base, source), original


def _row(name: str, original: str, base: Path, source: Source) -> Row:
    long, short = (named_file(it, base, _SUFFIXES, source) for it in (original, name))
    if not (meaning := read_text(long)).strip():
        raise refusal(long, None, "this original is empty", "Restore it, or remove the pair")
    message = read_text(short)
    return Row(id=name, meaning=meaning, ref_nl=meaning, ailang=message, source=Source(short, 1))


def _matching(pattern: str, base: Path) -> Found:
    parts = WILDCARD.split(pattern)
    wanted = "".join(it if it in _STANDS_FOR else glob.escape(it) for it in parts)
    form = re.compile("".join(_STANDS_FOR.get(it) or re.escape(it) for it in parts), re.IGNORECASE)
    names = glob.glob(wanted, root_dir=base, recursive=True) if "\0" not in wanted else []  # noqa: PTH207
    # A run's own report.md is nobody's short file.
    names = [it for it in names if not (base / it).with_name("scorecard.json").exists()]
    matches = (form.fullmatch(nfc(name).replace("\\", "/")) for name in names)
    return {found.groups(): found[0] for found in matches if found}


def _filled(pattern: str, stem: Sequence[str]) -> str:
    parts = iter(stem)
    return WILDCARD.sub(lambda _: next(parts), pattern)
