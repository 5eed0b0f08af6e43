"""A study of many small languages, against the first release with a config for each.

Run as `python -m benchmarks.study`, in a clone. It exits 1 if a target is missed. Each contender is
one whole pytest process with no model, timed in CPU seconds. The study also runs the built-in
learner on every language, which the first release does not have.

The share of a small study's run that goes on its pages is timed within one process, from its start.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path
from statistics import median

FIRST_RELEASE = "51d45a0"
SMALL, FEW, MANY = 18, 50, 500
MEANINGS = list(product(("red", "green", "blue"), ("key", "cup", "hat")))


TIMING_PAGES = """
import sys, time, pytest
from pytest_glossobench.runner import writing

def timed(*given, draw=writing.run_pages):
    global spent
    start = time.process_time()
    files = draw(*given)
    spent = time.process_time() - start
    return files

writing.run_pages = timed
assert pytest.main(sys.argv[1:]) == 0
print(spent / time.process_time())
"""


def language(number: int) -> list[dict[str, object]]:
    """Nine words, of which a share that varies with the language is regular."""
    draw = random.Random(number)

    def syllable() -> str:
        return draw.choice("ptkmnsl") + draw.choice("aeiou")

    parts, regular = {it: syllable() for pair in MEANINGS for it in pair}, draw.random()
    return [
        {
            "chain": number // 10,
            "generation": number % 10,
            "meaning": f"the {colour} {thing}",
            "meaning_slots": {"colour": colour, "thing": thing},
            "ailang": parts[colour] + (parts[thing] if draw.random() < regular else syllable()),
        }
        for colour, thing in MEANINGS
    ]


def write(folder: Path, rows: list[dict[str, object]], **config: object) -> str:
    folder.mkdir()
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    config |= {"language": folder.name, "corpus": "rows.jsonl"}
    (folder / "config.yaml").write_text(json.dumps(config))
    return f"--glossobench-config={folder.name}"


def cpu_seconds(folder: Path, options: list[str], package: Path) -> float:
    command = [sys.executable, "-m", "pytest", "-q", "--glossobench-cache=none", *options]
    environment = os.environ | {"PYTHONPATH": str(package), "OPENBLAS_NUM_THREADS": "1"}
    child = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"pytest failed with the package in {package}")
    return usage.ru_utime + usage.ru_stime


def share_on_pages(folder: Path, option: str, package: Path) -> float:
    command = [sys.executable, "-c", TIMING_PAGES, "-q", "--glossobench-cache=none", option]
    environment = os.environ | {"PYTHONPATH": str(package), "OPENBLAS_NUM_THREADS": "1"}
    printed = (subprocess.check_output(command, cwd=folder, env=environment) for _ in range(3))
    return median(float(it.split()[-1]) for it in printed)


def main() -> int:
    root = Path(__file__).parents[1]
    design = {"by": ["chain", "generation"], "time": "generation", "unit": "chain"}
    with tempfile.TemporaryDirectory() as name:
        folder, first = Path(name), Path(name, "first")
        first.mkdir()
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=root)
        subprocess.run(["tar", "-x"], input=archive, cwd=first, check=True)
        subprocess.run([sys.executable, "-m", "compileall", "-q", first], check=True)
        rows = [
            row | {"chain": n // 6, "generation": n % 6}
            for n in range(SMALL)
            for row in language(n)
        ]
        pages = share_on_pages(folder, write(folder / "small", rows, study=design), root)
        print(f"the pages of a study of {SMALL}: {pages:.2f} of the run (target: at most 0.33)")
        ours = {}
        for count in (FEW, MANY):
            rows = [row for number in range(count) for row in language(number)]
            option = write(folder / f"study{count}", rows, study=design)
            ours[count] = cpu_seconds(folder, [option], root)
            print(f"a study of {count} languages: {ours[count]:.1f} s")
        apart = [write(folder / f"l{number}", language(number)) for number in range(MANY)]
        theirs = cpu_seconds(folder, apart, first)
    share, growth = ours[MANY] / theirs, ours[MANY] / ours[FEW]
    print(f"{MANY} configs in the first release: {theirs:.1f} s")
    print(f"the study takes {share:.2f} of that (target: at most 0.5)")
    print(f"ten times the languages: {growth:.1f} times the time (target: at most 12)")
    return int(share > 0.5 or growth > 12 or pages > 1 / 3)


if __name__ == "__main__":
    raise SystemExit(main())
