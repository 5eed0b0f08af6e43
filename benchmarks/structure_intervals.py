"""Simulates the coverage of the structure measures' intervals, and the size of the test on them.

Run as `python -m benchmarks.structure_intervals [TRIALS]`. A trial draws some meanings of one noisy
language, and has two speakers name them. The measures depend on the number of rows, so the true
value is the mean over trials of that size. It exits 1 on coverage or false alarms beyond chance.
"""

import random
import sys
from statistics import fmean
from unittest import mock

from scipy.stats import binom

from benchmarks.synthetic import Synthetic
from pytest_glossobench import measure
from pytest_glossobench.metrics import jackknife, topsim
from pytest_glossobench.metrics.structure import MEASURES, SURFACE

OF_MEANINGS = [name for name in MEASURES if name not in SURFACE]
TRIALS = 100
LEAST_COVERAGE, MOST_ALARMS = 0.92, 0.06
# The form of morphemes, each slot's values, the rows drawn, and the share of morphemes made up.
SETTINGS = [
    ("syllables", (4, 4, 4), 12, 0.2),
    ("syllables", (5, 5, 5), 27, 0.2),
    ("syllables", (5, 5, 5), 27, 1.0),
    ("integers", (6, 6, 6, 6), 100, 0.3),
]


def trial(language, rows, noise, seed):
    draw = random.Random(seed)
    meanings = draw.sample(language.meanings, rows)
    return [measure([language.say(m, noise, draw) for m in meanings], meanings) for _ in "ab"]


def rates(trials, name):
    """Coverage, and how often two speakers of one language differ at p <= 0.05."""
    pairs = [(a, b) for a, b in trials if name in a["ci"] and name in b["ci"]]
    truth = fmean(each[name] for pair in pairs for each in pair)
    covered = [a["ci"][name][0] - 1e-9 <= truth <= a["ci"][name][1] + 1e-9 for a, _ in pairs]
    tests = [
        jackknife.difference(a[name] - b[name], a["jackknife"][name], b["jackknife"][name], 0)
        for a, b in pairs
    ]
    return fmean(covered), fmean(test.p <= 0.05 for test in tests)


def main(count=TRIALS):
    least = binom.ppf(0.001, count, LEAST_COVERAGE) / count
    most = binom.ppf(0.999, count, MOST_ALARMS) / count
    print(f"Coverage of 95% intervals / false alarms at 5%, over {count} trials")
    print(f"{'':30}", *(f"{name:>13}" for name in OF_MEANINGS))
    missed = False
    for form, sizes, rows, noise in SETTINGS:
        language = Synthetic(form, sizes, 0)
        with mock.patch.object(topsim, "PERMUTATIONS", 0):
            trials = [trial(language, rows, noise, seed) for seed in range(count)]
        found = [rates(trials, name) for name in OF_MEANINGS]
        cells = (f"{covered:8.2f}/{alarms:.2f}" for covered, alarms in found)
        print(f"{form:10}{rows:4} rows, noise {noise:.1f}", *cells, flush=True)
        missed |= any(covered < least or alarms > most for covered, alarms in found)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
