"""Writes small languages, runs pytest on them, and reads what it wrote."""

import json
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
STARTER = ROOT / "langs" / "starter"
LEARNER = "python:support.learner:generate"


def json_lines(path):
    return [json.loads(line) for line in Path(path).read_text().split("\n") if line]


def lines_with(text, *facts):
    """The distinct lines that hold every fact whole, so that 3 is not found in 13 or 0.3."""
    patterns = [rf"(?<!\w)(?<!\d\.){re.escape(str(fact))}(?!\w|\.\d)" for fact in facts]
    found = [it.strip() for it in text.split("\n") if all(re.search(p, it) for p in patterns)]
    assert found, f"no line holds {facts}:\n{text}"
    return list(dict.fromkeys(found))


def starter_rows():
    return json_lines(STARTER / "corpus.jsonl")


@dataclass
class Result:
    pytest: pytest.RunResult
    out: Path

    @property
    def ret(self):
        return self.pytest.ret

    @property
    def text(self):
        return "\n".join([*self.pytest.outlines, *self.pytest.errlines])

    @property
    def folders(self):
        return sorted(path.parent for path in self.out.glob("*/*/*/scorecard.json"))

    @property
    def folder(self):
        (folder,) = self.folders
        return folder

    @property
    def card(self):
        return json.loads((self.folder / "scorecard.json").read_text())

    def score(self, mode):
        return self.card["axes"][mode]["score"]

    def records(self, mode=None):
        return [r for r in json_lines(self.folder / "results.jsonl") if mode in (None, r["mode"])]


class Workshop:
    def __init__(self, pytester, monkeypatch):
        self.pytester, self.path = pytester, pytester.path
        self._runs = 0
        monkeypatch.setenv("COLUMNS", "400")  # So that no sentence is wrapped.
        tests = str(ROOT / "tests")
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([tests, os.environ.get("PYTHONPATH", "")]))

    def language(self, rows, primer=False, name="lang", **config):
        """With `primer`, the starter language's vocabulary and spec come too."""
        folder = self.path / name
        folder.mkdir(exist_ok=True)
        (folder / "corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
        config = {"language": name, "corpus": "corpus.jsonl", "coverage": []} | config
        for key in ("vocabulary", "spec") if primer else ():
            config[key] = Path(shutil.copy(STARTER / f"{key}.md", folder)).name
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        return folder

    def model(self, body, name="scripted"):
        """A `python:` spec for a function of `prompt`; `last` is the case's own input."""
        lines = "\n".join(f"    {line}" for line in body.strip().split("\n"))
        (self.path / f"{name}.py").write_text(
            "import json, os, re, time\n\n"
            "def model(prompt, max_new_tokens):\n"
            "    last = re.findall(r'(?:Meaning|Message): ?(.*)', prompt)[-1]\n"
            f"{lines}\n"
        )
        return f"python:{name}:model"

    def install(self, entry_points):
        """As if a package with these entry points were installed, for runs that are `apart`."""
        info = self.pytester.mkdir("added-1.dist-info")
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: added\nVersion: 1\n")
        (info / "entry_points.txt").write_text(entry_points)

    def run(self, *arguments, config="lang", apart=False, out=None, **options):
        """`apart` runs pytest in a process of its own. Other keywords are --glossobench options."""
        self._runs += 1
        out = self.path / (out or f"out{self._runs}")
        options = {"config": config, "out": out} | options
        flags = [
            f"--glossobench-{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in options.items()
        ]
        run = self.pytester.runpytest_subprocess if apart else self.pytester.runpytest_inprocess
        keywords = {"timeout": 180} if apart else {"no_reraise_ctrlc": True}
        return Result(run(*flags, *arguments, **keywords), out)


def rows(count, **fields):
    """Rows with nothing in common but their shape."""
    return [
        {
            "id": f"r{n}",
            "meaning": f"the thing numbered {n}",
            "ailang": f"z{n}",
            "meaning_slots": {"n": n},
            "success_keys": {"n": n},
        }
        | fields
        for n in range(count)
    ]


COUNTING = "return json.dumps({'n': last[1:]}) if 'Keys:' in prompt else 'z' + last.split()[-1]"
"""The body of a model that knows the language of `rows`."""
