"""How the cost of `glossobench drift` grows, and how often it flags talk that never changed.

Run as `python -m benchmarks.drift`, in a clone. It exits 1 if a target is missed. Each time is the
CPU time of one whole command, less that of the same command on a log of 100 messages.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.memory import peak_megabytes
from pytest_glossobench import drift
from tests.support.transcripts import code, english, machinery, talk, wandering

FEW, MANY = 10_000, 100_000
TRIALS = 300


def cost(folder: Path, messages: int, conversations: int) -> tuple[float, float]:
    """In seconds and megabytes. Each conversation is half prose with code, and half a code."""
    half = messages // conversations // 2
    stretches = ((lambda *it: f"{english(*it)}\n{machinery(*it)}", half), (code("fused"), half))
    with (folder / "log.jsonl").open("w") as log:
        for number in range(conversations):
            for message in talk(*stretches, seed=number):
                log.write(json.dumps(message | {"conversation": number}) + "\n")
    command = [sys.executable, "-m", "pytest_glossobench", "drift", str(folder / "log.jsonl")]
    child = subprocess.Popen([*command, "--json"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit("glossobench drift failed")
    return usage.ru_utime + usage.ru_stime, peak_megabytes(usage)


def main() -> int:
    missed = False
    with tempfile.TemporaryDirectory() as name:
        start, _ = cost(Path(name), 100, 1)
        for shape, each in (("one conversation", None), ("conversations of 50", 50)):
            (few, _), (many, memory) = (cost(Path(name), n, n // (each or n)) for n in (FEW, MANY))
            growth = (many - start) / (few - start)
            print(
                f"{shape}: {few:.1f} s for {FEW:,} messages, {many:.1f} s for {MANY:,}: "
                f"{growth:.1f} times (target: at most 12), in {memory:.0f} MB (target: under 1,000)"
            )
            missed |= growth > 12 or memory >= 1000
    for likeness in (0, 0.3, 0.6, 0.8):
        flagged = drift([wandering(60, likeness, seed) for seed in range(TRIALS)])["flagged"]
        print(
            f"unchanged talk, neighbours correlated by {likeness}: {flagged / TRIALS:.1%} flagged"
        )
    return int(missed)


if __name__ == "__main__":
    raise SystemExit(main())
