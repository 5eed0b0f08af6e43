"""How well `decipher` does on languages whose truth is known. Tests and benchmarks share it."""

import json
import re
from collections import Counter
from statistics import fmean

from pytest_glossobench import decipher
from pytest_glossobench.language.cases import Row
from pytest_glossobench.modes.choosing.foils import Foils

from . import grammars

PARTICLES = {"li", "e", "la", "pi", "o", "a"}


def records(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def code_of(rows, meaning="meaning_slots"):
    return decipher([row["ailang"] for row in rows], [row[meaning] for row in rows])


def f1(given, truth):
    return 2 * len(given & truth) / (len(given) + len(truth))


def reading_score(kind, seed, examples=48, tested=30):
    rows = grammars.rows(kind, examples + tested, seed)
    code = code_of(rows[:examples])
    return fmean(
        f1({*code.read(row["ailang"]).items()}, {*row["meaning_slots"].items()})
        for row in rows[examples:]
    )


def dictionary_f1(language):
    """Of one line of `generated.jsonl`. Every entry counts, markers too."""
    words = decipher(language["messages"], language["meanings"]).to_dict()["dictionary"]
    found = {
        (tuple(it["form"]), frozenset(f"{each['slot']}={each['value']}" for each in it["means"]))
        for it in words
    }
    return f1(found, {(tuple(form), frozenset(means)) for form, means in language["dictionary"]})


def toki_pona_scores(folder):
    """The share of the 80 commonest words glossed acceptably, and of meanings picked rightly."""
    rows = records(folder / "tokipona.jsonl")
    taught = [row for row in rows if row["split"] == "train"]
    lines = (folder / "tokipona-glosses.tsv").read_text("utf-8").splitlines()[1:]
    accepted = {word: glosses.split() for word, glosses in (it.split("\t") for it in lines)}
    counts = Counter(word for row in taught for word in re.findall(r"\w+", row["ailang"]))
    common = [it for it, _ in counts.most_common() if it in accepted and it not in PARTICLES][:80]
    code = code_of(taught, "meaning")
    first = {it.form: it.gloss for it in reversed(code.dictionary)}
    foils = Foils([Row(id=row["id"], meaning=row["meaning"]) for row in rows], seed=0)
    weighed = (
        code.weigh(row["ailang"], [row["meaning"], *foils.nearest(row["meaning"])])
        for row in rows
        if row["split"] != "train"
    )
    glossed = fmean(first.get(word) in accepted[word] for word in common)
    return glossed, fmean(right > max(others) for right, *others in weighed)
