"""`decipher` on Toki Pona against NLTK's IBM Model 1, and on ten times the rows.

Run as `python -m benchmarks.decipher_speed`. It exits 1 if a target is missed.
"""

import random
import re
import sys
import time
from importlib import metadata
from pathlib import Path

from nltk.translate import AlignedSent, IBMModel1

from benchmarks.memory import peak_megabytes
from pytest_glossobench import decipher
from tests.support.deciphering import records

DATA = Path(__file__).parents[2] / "shared" / "data" / "decipher" / "tokipona.jsonl"
SPEED, GROWTH, MEGABYTES = 3, 12, 1024


def seconds(work, pairs, tries=3):
    found = []
    for _ in range(tries):
        start = time.process_time()
        work(pairs)
        found.append(time.process_time() - start)
    return min(found)


def ours(pairs):
    """All of it: the dictionary, and the test on rows held back."""
    assert decipher(*zip(*pairs, strict=True)).to_dict()["dictionary"]


def peer(pairs):
    words = [[re.findall(r"\w+", text.lower()) for text in pair] for pair in pairs]
    IBMModel1([AlignedSent(said, meant) for said, meant in words], 5)
    IBMModel1([AlignedSent(meant, said) for said, meant in words], 5)


def tenfold(pairs):
    """Ten dialects, in each of which a third of the words are its own, so that few rows repeat."""
    found = []
    for dialect in "abcdefghij":

        def spelled(word, dialect=dialect):
            return word[0] + dialect * (random.Random(word[0] + dialect).random() < 1 / 3)

        found += [tuple(re.sub(r"\w+", spelled, text) for text in pair) for pair in pairs]
    return found


def main():
    if not DATA.is_file():
        print(f"skipped: there is no {DATA}")
        return 0
    pairs = [(it["ailang"], it["meaning"]) for it in records(DATA) if it["split"] == "train"]
    more = tenfold(pairs)
    small, large, memory = seconds(ours, pairs), seconds(ours, more, 2), peak_megabytes()
    theirs = seconds(peer, pairs, 2)
    print(f"{len(pairs):,} pairs: {small:.2f} s, NLTK {metadata.version('nltk')} {theirs:.2f} s")
    print(f"{theirs / small:.1f} times as fast (target: {SPEED})")
    print(f"{len(more):,} pairs: {large:.2f} s, {large / small:.1f} times that (limit: {GROWTH})")
    print(f"peak memory {memory:.0f} MB (limit: {MEGABYTES})")
    return int(theirs / small < SPEED or large / small > GROWTH or memory > MEGABYTES)


if __name__ == "__main__":
    sys.exit(main())
