"""How well `decipher` works out languages whose truth is known.

Run as `python -m benchmarks.deciphering [grammars] [dictionaries] [sentences]`. The last two need
the reference data. It exits 1 if a target is missed.
"""

import sys
from pathlib import Path
from statistics import fmean

from tests.support import deciphering, grammars

DATA = Path(__file__).parents[2] / "shared" / "data" / "decipher"
SEEDS = range(100, 105)
FLOORS = dict.fromkeys(grammars.UNAMBIGUOUS, 0.97) | {"synonyms": 0.85}


def read_grammars():
    print(f"Slot F1 on 30 new rows, from 48 examples: mean and least of {len(SEEDS)} languages")
    met = True
    for kind in grammars.KINDS:
        scores = [deciphering.reading_score(kind, seed) for seed in SEEDS]
        print(f"  {kind:18} {fmean(scores):.3f}  {min(scores):.3f}", flush=True)
        met &= fmean(scores) >= FLOORS.get(kind, 0)
    return met


def find_dictionaries():
    scores = {}
    for language in deciphering.records(DATA / "generated.jsonl"):
        kind = "fused forms" if language["setting"].startswith("Mixed") else "no fused forms"
        pair = (deciphering.dictionary_f1(language), language["csar_f1"])
        for group in ("all", kind):
            scores.setdefault(group, []).append(pair)
    print("The dictionary's exact F1, and CSAR's")
    for group, pairs in scores.items():
        ours, peers = map(fmean, zip(*pairs, strict=True))
        print(f"  {group:15} {len(pairs):2} languages  {ours:.3f}  {peers:.3f}")
    return fmean(ours - peers for ours, peers in scores["all"]) > 0


def read_sentences():
    glossed, picked = deciphering.toki_pona_scores(DATA)
    print(f"Toki Pona: first glosses {glossed:.3f} (target: 0.82), choice {picked:.3f} (0.85)")
    return glossed >= 0.82 and picked >= 0.85


def main():
    parts = {"grammars": read_grammars}
    if DATA.is_dir():
        parts |= {"dictionaries": find_dictionaries, "sentences": read_sentences}
    else:
        print(f"in part: there is no {DATA}")
    met = [part() for name, part in parts.items() if name in (sys.argv[1:] or parts)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
