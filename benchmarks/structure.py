"""Time and memory of the structure measures, beside topsim over all pairs with plain SciPy.

Run as `python -m benchmarks.structure`. Each figure comes from a fresh process, and peak memory is
the whole process's. It exits 1 if ours passes 1 GB or strays from the exact topsim, or if `measure`
takes over three times as long on 100,000 rows as on 10,000.
"""

import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from timeit import repeat

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from benchmarks.memory import peak_megabytes
from pytest_glossobench import measure
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.config import config_type
from pytest_glossobench.language.language import Language
from pytest_glossobench.results.structure.measures import measure_structure

SLOTS, VALUES, NOISE = 4, 10, 0.2
MOST_MEGABYTES, MOST_ERROR, MOST_GROWTH = 1000, 0.02, 3
# Rows, characters a message, and whether to run the peer, whose memory is quadratic in the rows.
SIZES = [(60, 12, True), (5000, 12, True), (10_000, 12, False), (10_000, 2000, False)]


def corpus(count, length):
    """Each slot value has a word, and a word is sometimes swapped for a wrong one."""
    generator = random.Random(0)
    words = [
        ["".join(generator.choices("ptkmnslaeiou", k=length // SLOTS)) for _ in range(VALUES)]
        for _ in range(SLOTS)
    ]
    for index in range(count):
        values = generator.choices(range(VALUES), k=SLOTS)
        said = [generator.randrange(VALUES) if generator.random() < NOISE else v for v in values]
        yield Row(
            id=str(index),
            meaning=str(values),
            ref_nl=str(values),
            ailang="".join(words[slot][value] for slot, value in enumerate(said)),
            meaning_slots={f"slot{slot}": value for slot, value in enumerate(values)},
        )


def ours(language):
    return measure_structure(language)["topsim"]


def scipy_peer(language):
    from scipy.spatial.distance import pdist, squareform
    from scipy.stats import spearmanr

    texts = [row.ailang for row in language.rows]
    edits = cdist(texts, texts, scorer=Levenshtein.normalized_distance)
    meanings = np.array([list(row.meaning_slots.values()) for row in language.rows])
    return spearmanr(squareform(edits), pdist(meanings, "hamming")).statistic


def measured(function, count, length):
    language = Language(config=config_type()(language="xx"), rows=tuple(corpus(count, length)))
    start = time.perf_counter()
    value = function(language)
    seconds = time.perf_counter() - start
    return value, seconds, peak_megabytes()


def report(function, count, length):
    with ProcessPoolExecutor(1) as pool:
        value, seconds, megabytes = pool.submit(measured, function, count, length).result()
    name = function.__name__
    print(f"{count:6} {length:7} {name:>11} {value:8.4f} {seconds:8.3f} {megabytes:6.0f}")
    return value, megabytes


def measure_seconds(count):
    """On arrays as EGG leaves them: the best of three, in CPU time."""
    generator = np.random.RandomState(0)
    meanings = generator.randint(VALUES, size=(count, SLOTS))
    slips = generator.randint(VALUES, size=meanings.shape)
    said = np.where(generator.rand(*meanings.shape) < NOISE, slips, meanings) + 1
    messages = np.pad(said, ((0, 0), (0, 3)))
    return min(
        repeat(lambda: measure(messages, meanings, 0), timer=time.process_time, number=1, repeat=3)
    )


def main():
    print("ours: every measure, with the Mantel test. scipy_peer: topsim alone, with its import.")
    print("  rows  length         who   topsim  seconds     MB")
    missed = False
    for count, length, with_peer in SIZES:
        value, megabytes = report(ours, count, length)
        exact = report(scipy_peer, count, length)[0] if with_peer else value
        missed |= megabytes > MOST_MEGABYTES or abs(value - exact) > MOST_ERROR
    few, many = measure_seconds(10_000), measure_seconds(100_000)
    print(f"measure: {few:.2f} s on 10,000 rows, {many:.2f} s on 100,000: {many / few:.1f} times")
    return int(missed or many > MOST_GROWTH * few)


if __name__ == "__main__":
    sys.exit(main())
