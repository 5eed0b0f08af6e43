"""What the plugin adds to empty parametrized tests, and how that grows.

Run as `python -m benchmarks.overhead`. It exits 1 if a target is missed. Each contender is a whole
pytest process, and the best of three counts. The plugin's items are recoverability cases with a
primer, eight examples and a model that answers at once, from an empty reply cache; its time takes
in loading, scoring, the controls, structure, and writing the run with its reports.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.memory import peak_megabytes
from pytest_glossobench.language.locate import bundled_languages

SIZES = (1_000, 10_000)
EXAMPLES = 8
TRIES = 3
MODEL = 'def model(prompt, max_new_tokens):\n    return \'{"a": "1", "b": "2"}\'\n'
EMPTY = "import pytest\n\n@pytest.mark.parametrize('n', range({}))\ndef test_empty(n): pass\n"


def write_language(folder: Path, items: int) -> None:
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
    config = {"language": "big", "corpus": "rows.jsonl", "axes": ["recoverability"], "coverage": []}
    config |= {key: str(starter / f"{key}.md") for key in ("spec", "vocabulary")}
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    (folder / "config.yaml").write_text(json.dumps(config))
    (folder / "free.py").write_text(MODEL)
    (folder / "test_empty.py").write_text(EMPTY.format(items))


def measure(items: int, *arguments: str) -> tuple[float, float]:
    """Seconds and peak megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        write_language(Path(folder), items)
        start = time.perf_counter()
        command = [sys.executable, "-m", "pytest", "-q", *arguments]
        child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"{' '.join(command)} failed")
        return time.perf_counter() - start, peak_megabytes(usage)


def main() -> int:
    options = ("config=config.yaml", "decoder=python:free:model", "cache=replies")
    plugin = [f"--glossobench-{option}" for option in options]
    ours, empty = {}, {}
    for items in SIZES:
        tries = [(measure(items, *plugin), measure(items, "test_empty.py")) for _ in range(TRIES)]
        ours[items], empty[items] = map(min, zip(*tries, strict=True))
        for name, (seconds, memory) in (("empty tests", empty[items]), ("plugin", ours[items])):
            print(f"{items:>7,} items, {name:<12}{seconds:6.2f} s {memory:5.0f} MB")
    few, many = SIZES
    added = (ours[many][0] - empty[many][0]) / many * 1000
    time_growth, memory_growth = (b / a for a, b in zip(ours[few], ours[many], strict=True))
    print(f"added at {many:,} items: {added:.2f} ms an item (target: at most 1)")
    print(
        f"ten times the items: {time_growth:.1f} times the time, "
        f"{memory_growth:.1f} times the memory (target: at most 11)"
    )
    return int(added > 1 or max(time_growth, memory_growth) > 11)


if __name__ == "__main__":
    raise SystemExit(main())
