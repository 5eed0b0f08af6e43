"""Edits a release as a forger would."""

import hashlib
import json


def edit(folder, name, old, new):
    text = (folder / name).read_text()
    assert old in text
    (folder / name).write_text(text.replace(old, new, 1))


def rehash(folder, *, drop=()):
    manifest = json.loads((folder / "manifest.json").read_text())
    for name in drop:
        (folder / name).unlink()
    manifest["files"] = {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest()
        for name in manifest["files"].keys() - set(drop)
    }
    (folder / "manifest.json").write_text(json.dumps(manifest))
