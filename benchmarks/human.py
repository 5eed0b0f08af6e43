"""Does a measure tell how well people learn a language?

Run as `python -m benchmarks.human`. It needs the reference data, and exits 1 if `ease` misses its
target or falls behind topsim.
"""

import csv
import json
import random
import sys
from collections import defaultdict
from itertools import product
from pathlib import Path
from statistics import fmean
from unittest import mock

import numpy as np
from rapidfuzz.distance.Levenshtein import normalized_similarity
from scipy.stats import spearmanr

from benchmarks.synthetic import Synthetic
from pytest_glossobench import measure
from pytest_glossobench.learner import speaker

DATA = Path(__file__).parents[2] / "shared" / "data"
TARGET = 0.60
NAMES = ("ease", "regularity", "learning_bits", "topsim", "posdis", "bosdis", "entropy")
SLOTS = ("shape", "number", "colour")
# The settings that were chosen with these data in view, and the values that were tried.
TRIED = [
    {"_ALIKE": a, "_REGULAR": b, "_REGULAR_IF_DISTINCT": c}
    for a, (b, c) in product((3.0, 8.0, 30.0), ((0.6, 0.6), (0.85, 0.4)))
]
OTHER_DESIGNS = [
    ("syllables", (3, 4)),
    ("uneven", (4, 4)),
    ("cyrillic", (3, 3, 3)),
    ("words", (2, 3, 4)),
    ("emoji", (6, 6)),
    ("integers", (4, 4, 4)),
    ("bits", (3, 3, 2, 2)),
]


def table(name):
    with (DATA / "human" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def human_languages():
    """By chain and generation: each meaning's word."""
    languages = defaultdict(dict)
    for row in table("beckner-chains.csv"):
        meaning = tuple(row[slot] for slot in SLOTS)
        languages[int(row["chain"]), int(row["generation"])][meaning] = row["word"]
    return languages


def figures(language):
    return measure(language.values(), language.keys(), correlation="pearson", brief=True)


def rho(x, y):
    return spearmanr(x, y).statistic


def by_chain(x, y, chains):
    """A 95% interval for Spearman's rho, resampling whole chains."""
    rows = [np.flatnonzero(chains == chain) for chain in np.unique(chains)]
    draws = np.random.RandomState(0).randint(len(rows), size=(2000, len(rows)))
    samples = (np.concatenate([rows[chain] for chain in draw]) for draw in draws)
    low, high = np.percentile([rho(x[each], y[each]) for each in samples], (2.5, 97.5))
    return f"{rho(x, y):6.2f}  [{low:.2f}, {high:.2f}]"


def cross_validated(taught, learned, chains):
    """Each chain is predicted with the settings that do best on the other chains."""
    tried = []
    for settings in TRIED:
        with mock.patch.multiple(speaker, **settings):
            tried.append(np.array([figures(language)["ease"] for language in taught]))
    held_out = np.zeros(len(taught))
    for own in (chains == chain for chain in np.unique(chains)):
        held_out[own] = max(tried, key=lambda ease: rho(ease[~own], learned[~own]))[own]
    return held_out


def chains_of_people():
    languages = human_languages()
    steps = [(chain, it) for chain, it in languages if (chain, it + 1) in languages]
    taught = [languages[step] for step in steps]
    learned = np.array(
        [
            fmean(
                normalized_similarity(word, languages[chain, it + 1][m]) for m, word in old.items()
            )
            for (chain, it), old in zip(steps, taught, strict=True)
        ]
    )
    chains, found = np.array([chain for chain, _ in steps]), list(map(figures, taught))
    columns = {name: np.array([each[name] for each in found]) for name in NAMES}
    columns["ease, cross-validated"] = cross_validated(taught, learned, chains)
    print(f"Spearman with how closely the next person reproduced each of {len(steps)} languages")
    for name, values in columns.items():
        print(f"  {name:22}{by_chain(values, learned, chains)}")
    ease = min(rho(columns[name], learned) for name in ("ease", "ease, cross-validated"))
    return ease >= max(TARGET, rho(columns["topsim"], learned))


def ravivs_five():
    people, found = table("raviv-learners.csv"), []
    print(f"\n{'Raviv et al.':14}people   ease  regularity  topsim")
    for each in people:
        text = (DATA / "languages" / each["language"] / "corpus.jsonl").read_text("utf-8")
        rows = list(map(json.loads, text.splitlines()))
        messages, meanings = ([row[key] for row in rows] for key in ("ailang", "meaning_slots"))
        found.append(
            it := measure(messages, meanings, correlation="pearson", circular={"angle": 360})
        )
        values = f"{it['ease']:6.2f}{it['regularity']:12.2f}{it['topsim']:8.2f}"
        print(f"  {each['language']:12} {each['edit_similarity']} {values}")
    learned = [float(each["edit_similarity"]) for each in people]
    rhos = [rho([it[name] for it in found], learned) for name in ("ease", "regularity", "topsim")]
    print(f"  {'Spearman':18} {rhos[0]:6.2f}{rhos[1]:12.2f}{rhos[2]:8.2f}")


def other_designs():
    print("\nMade-up languages, with no people: Spearman with the share of regular morphemes")
    shares = np.linspace(0, 1, 21)
    for form, sizes in OTHER_DESIGNS:
        found = []
        for seed, share in enumerate(shares):
            language, draw = Synthetic(form, sizes, seed), random.Random(-seed)
            said = [language.say(meaning, 1 - share, draw) for meaning in language.meanings]
            found.append(measure(said, language.meanings, brief=True))
        rhos = (f"{n} {rho([it[n] for it in found], shares):.2f}" for n in ("ease", "regularity"))
        print(f"  {form:10}{'x'.join(map(str, sizes)):9}", *rhos, sep="  ")


def main():
    if not DATA.is_dir():
        print("skipped: there is no shared/data beside the project")
        return 0
    met = chains_of_people()
    ravivs_five()
    other_designs()
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
