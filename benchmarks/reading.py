"""Whether a run with `preset: builtin` is fair to every kind of grammar, and sees a faulty one.

Run as `python -m benchmarks.reading [--seed N]`. Each generated language has 48 train rows and
24 test rows, and all go through one pytest run. It exits 1 if a target is missed, but for the
kinds in `BEYOND`, whose misses are only printed. With the reference data it also runs `choice` on
Toki Pona sentences.
"""

import argparse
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
BEYOND = ("infixes", "circumfixes", "numerals", "noise")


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
    configs: dict[str, dict[str, object]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for kind in grammars.KINDS:
            rows = enumerate(grammars.rows(kind, TRAIN + TEST, arguments.seed))
            lines = (json.dumps(it | {"split": "train" if n < TRAIN else "test"}) for n, it in rows)
            Path(folder, f"{kind}.jsonl").write_text("\n".join(lines))
            axes = ["recoverability", "learnability"]
            configs[kind] = {"corpus": f"{kind}.jsonl", "axes": axes, "also": []}
        if arguments.toki_pona.exists():
            configs["tokipona"] = {"corpus": str(arguments.toki_pona.absolute()), "axes": []}
        cards = scorecards(configs, Path(folder))

    missed = []
    usual = cards["svo"].axes["learnability"].score
    print(f"{'grammar':<20}recoverability  learnability")
    for kind in grammars.KINDS:
        read, learned = (cards[kind].axes[it].score for it in ("recoverability", "learnability"))
        if kind in grammars.FAULTY:
            met = read < READ and learned < usual
        else:
            least = READ_SYNONYMS if kind == "synonyms" else READ
            met = read >= least and learned >= usual - LEARNED_WITHIN
        print(f"{kind:<20}{read:>14.2f}{learned:>14.2f}{'' if met else '  missed'}")
        missed += [kind] * (not met and kind not in BEYOND)
    if "tokipona" in cards:
        choice = cards["tokipona"].axes["choice"]
        print(f"Toki Pona: choice is right for {choice.passes} of {choice.n} (target: {CHOSEN})")
        missed += ["tokipona"] * (choice.passes < CHOSEN * choice.n)
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
