"""What the plugin adds to empty parametrized tests, and the memory that a large corpus takes.

Run as `python -m benchmarks.overhead [--items N] [--rows N]`. It exits 1 if a target is missed.
Each contender is a whole pytest process, and the least CPU time of three counts. The plugin's items
are recoverability cases with a primer, eight examples and a model that answers at once, from an
empty reply cache; its time takes in loading, scoring, the controls, structure, and writing the run
with its reports.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.memory import peak_megabytes
from pytest_glossobench.language.locate import bundled_languages

ROOT = Path(__file__).parents[1]
EXAMPLES = 8
MOST_TIMES_EMPTY = 1.6
MODEL = 'def model(prompt, max_new_tokens):\n    return \'{"a": "1", "b": "2"}\'\n'
EMPTY = "import pytest\n\n@pytest.mark.parametrize('n', range({}))\ndef test_empty(n): pass\n"


def write_language(folder: Path, items: int, **settings: object) -> None:
    rows = (
        {
            "id": f"r{n}",
            "meaning": f"move {n % 100} to {n // 100}",
            "ailang": f"ka{n % 100} mo{n // 100}",
            "meaning_slots": {"a": n % 100, "b": n // 100},
        }
        for n in range(items + EXAMPLES)
    )
    starter = bundled_languages()["starter"]
    config = {"language": "big", "corpus": "rows.jsonl", "coverage": []} | settings
    config |= {key: str(starter / f"{key}.md") for key in ("spec", "vocabulary")}
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "config.yaml").write_text(json.dumps(config))
    (folder / "free.py").write_text(MODEL)
    (folder / "test_empty.py").write_text(EMPTY.format(items))


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float
    page_megabytes: float


def cost(items: int, arguments: list[str], **settings: object) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        write_language(Path(folder), items, **settings)
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        environment = os.environ | {"PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        child = subprocess.Popen(command, cwd=folder, env=environment, **quiet)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
        page = sum(path.stat().st_size for path in Path(folder).glob("reports/**/report.html"))
        return Cost(usage.ru_utime + usage.ru_stime, peak_megabytes(usage), page / 1e6)


def overhead_is_met(items: int, tries: int) -> bool:
    options = ("config=config.yaml", "decoder=python:free:model", "cache=replies")
    plugin = [f"--glossobench-{option}" for option in options]
    contenders = {
        "empty tests": (items, ["test_empty.py"]),
        "plugin": (items, plugin),
        "plugin, a tenth": (items // 10, plugin),
    }
    rounds = [
        [cost(*it, axes=["recoverability"]) for it in contenders.values()] for _ in range(tries)
    ]
    best = [min(each) for each in zip(*rounds, strict=True)]
    empty, ours, tenth = best
    for (name, (count, *_)), it in zip(contenders.items(), best, strict=True):
        print(f"{count:>7,} items, {name:<16}{it.seconds:6.2f} s {it.megabytes:5.0f} MB")
    ratio = ours.seconds / empty.seconds
    print(f"{ratio:.2f} times the CPU time of empty tests (target: at most {MOST_TIMES_EMPTY})")
    growth = ours.seconds / tenth.seconds, ours.megabytes / tenth.megabytes
    print(
        "ten times the items: {:.1f} times the time, {:.1f} times the memory".format(*growth),
        "(target: at most 11)",
    )
    return ratio <= MOST_TIMES_EMPTY and max(growth) <= 11


def memory_is_met(rows: int) -> bool:
    it = cost(rows - EXAMPLES, ["--glossobench-config=config.yaml"])
    print(
        f"{rows:,} rows with no model: {it.megabytes:.0f} MB (target: under 1,000), "
        f"a page of {it.page_megabytes:.1f} MB (target: under 10), {it.seconds:.0f} s"
    )
    return it.megabytes < 1000 and it.page_megabytes < 10


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000, help="0 leaves out the overhead")
    parser.add_argument("--rows", type=int, default=100_000, help="0 leaves out the memory")
    parser.add_argument("--tries", type=int, default=3)
    arguments, met = parser.parse_args(), []
    if arguments.items:
        met.append(overhead_is_met(arguments.items, arguments.tries))
    if arguments.rows:
        met.append(memory_is_met(arguments.rows))
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
