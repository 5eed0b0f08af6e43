"""`glossobench smatch` against smatch 1.0.4, whole process against whole process.

Run as `python -m benchmarks.smatch_speed [FOLDER]`, where the folder holds `a.amr` and `b.amr`.
It exits 1 if the target is missed.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from importlib import metadata
from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data" / "amr"
TARGET = 15
REPEATS = 3


def timed(*arguments):
    start = time.perf_counter()
    done = subprocess.run([sys.executable, "-m", *arguments], check=True, stdout=subprocess.PIPE)
    return time.perf_counter() - start, done.stdout.decode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=DATA)
    folder = parser.parse_args().folder
    files = [folder / "a.amr", folder / "b.amr"]
    if not all(file.is_file() for file in files):
        print(f"skipped: {folder} does not hold a.amr and b.amr")
        return 0
    ours = ("pytest_glossobench", "smatch", *files, "--top=any", "--json")
    # Ours runs on both sides of the peer's one long run, so that a change in load reaches both.
    runs = [timed(*ours) for _ in range(REPEATS)]
    peer_seconds, peer_output = timed("smatch", "--significant", "4", "-f", *files)
    runs += [timed(*ours) for _ in range(REPEATS)]
    seconds, result = statistics.median(run[0] for run in runs), json.loads(runs[0][1])
    print(f"{len(result['pairs'])} pairs, {result['unproven']} unproven")
    print(f"glossobench   {seconds:6.2f} s  F1 {result['f1']:.4f}  (median of {len(runs)} runs)")
    print(
        f"smatch {metadata.version('smatch')}  {peer_seconds:6.2f} s  F1 {peer_output.split()[-1]}"
    )
    print(f"{peer_seconds / seconds:.1f} times as fast (target: {TARGET})")
    return int(peer_seconds / seconds < TARGET)


if __name__ == "__main__":
    sys.exit(main())
