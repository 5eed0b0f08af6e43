"""Whether a run with `preset: builtin` is fair to every kind of grammar, and sees a faulty one.

Run as `python -m benchmarks.reading [--seed N]`. Each generated language has 48 train rows and
24 test rows, and all make one study. It exits 1 if a target is missed. With the reference data it
also runs `choice` on Toki Pona sentences.
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from pytest_glossobench import load_run
from pytest_glossobench.core.scorecard import Scorecard
from tests.support import grammars

TOKI_PONA = Path(__file__).parents[2] / "shared/data/decipher/tokipona.jsonl"
TRAIN, TEST = 48, 24
READ, READ_SYNONYMS, LEARNED_WITHIN, CHOSEN = 0.97, 0.85, 0.2, 0.85


def scorecards(configs: dict[str, dict[str, object]], root: Path) -> dict[str, Scorecard]:
    for name, config in configs.items():
        (root / f"{name}.yaml").write_text(json.dumps({"language": name, "coverage": []} | config))
    options = ["preset=builtin", *(f"config={name}.yaml" for name in configs)]
    command = [sys.executable, "-m", "pytest", "-q", *(f"--glossobench-{it}" for it in options)]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return {name: load_run(root / "reports" / name / "v1/builtin").scorecard for name in configs}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--toki-pona", type=Path, default=TOKI_PONA)
    arguments = parser.parse_args()
    axes = ["recoverability", "learnability"]
    configs: dict[str, dict[str, object]] = {
        "kinds": {"corpus": "kinds.jsonl", "axes": axes, "also": [], "study": {"by": ["kind"]}}
    }
    lines = (
        json.dumps(row | {"kind": kind, "split": "train" if number < TRAIN else "test"})
        for kind in grammars.KINDS
        for number, row in enumerate(grammars.rows(kind, TRAIN + TEST, arguments.seed))
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kinds.jsonl").write_text("\n".join(lines))
        if arguments.toki_pona.exists():
            configs["tokipona"] = {"corpus": str(arguments.toki_pona.absolute()), "axes": []}
        cards = scorecards(configs, Path(folder))
        table = Path(folder, "reports/kinds/v1/builtin/groups.csv").read_text().splitlines()
    scores = {row["kind"]: [float(row[it]) for it in axes] for row in csv.DictReader(table)}

    missed = []
    usual = scores["svo"][1]
    print(f"{'grammar':<20}recoverability  learnability")
    for kind in grammars.KINDS:
        read, learned = scores[kind]
        if kind in grammars.FAULTY:
            met = read < READ and learned < usual
        else:
            least = READ_SYNONYMS if kind == "synonyms" else READ
            met = read >= least and learned >= usual - LEARNED_WITHIN
        print(f"{kind:<20}{read:>14.2f}{learned:>14.2f}{'' if met else '  missed'}")
        missed += [kind] * (not met)
    if "tokipona" in cards:
        choice = cards["tokipona"].axes["choice"]
        print(f"Toki Pona: choice is right for {choice.passes} of {choice.n} (target: {CHOSEN})")
        missed += ["tokipona"] * (choice.passes < CHOSEN * choice.n)
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
