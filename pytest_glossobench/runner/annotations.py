"""Marks as GitHub Actions annotations, which a pull request shows at their lines."""

import os
from collections.abc import Iterator
from pathlib import Path

from pytest_glossobench.core.marks import gate_on_marks, located_marks
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.escape import printable

_IN_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(run: Run) -> Iterator[str]:
    """An accepted mark gets none: GitHub shows only ten, and it would be on every pull request."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    gate, root = gate_on_marks(run), Path(os.environ.get("GITHUB_WORKSPACE") or ".").resolve()
    level = "error" if gate and gate.status == "failed" else "warning"
    for it in located_marks(run):
        if it.source and (it.is_new or not gate):
            path = it.source.path.resolve()
            file = (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
            place = f"file={printable(file).translate(_IN_PROPERTY)},line={it.source.line or 1}"
            text = printable(f"{it.mark}\n{it.beside}".strip()).translate(_IN_TEXT)
            yield f"::{level} {place},title={it.mark.kind}::{text}"
