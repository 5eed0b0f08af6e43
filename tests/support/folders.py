"""Language folders made of a few lines of text."""

import json

import pytest

from pytest_glossobench.errors import InputError


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def refused(read, *arguments, **options):
    """The problems that a reader raises, each as `file:line: cause. Remedy.`"""
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return [
        str(p).removeprefix(f"{p.source.path.parent}/") if p.source else str(p)
        for p in caught.value.problems
    ]
