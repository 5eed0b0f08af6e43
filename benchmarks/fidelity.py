"""Whether `fidelity` tells true text from false, and how fast it is beside a plain loop.

Run as `python -m benchmarks.fidelity [PART...]`. It exits 1 if a target is missed. All parts but
`speed` run pytest as a user would, with the reply cache, so a second time takes seconds.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import fmean

import yaml
from scipy.stats import mannwhitneyu

from benchmarks.fidelity_edits import edits_of, moved
from pytest_glossobench.metrics.similarity import chrf
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.request import ClassifyRequest
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.modes.fidelity.judge import claims_of, judge, with_doubts_settled
from pytest_glossobench.modes.fidelity.mode import DEFAULT_MODEL

DATA = Path(__file__).parents[2] / "shared" / "data"
SIMPLIFICATIONS = DATA / "fidelity" / "simplifications.jsonl"
CAVEMAN = DATA / "languages" / "caveman" / "corpus.jsonl"
REAL_FILES = DATA / "fidelity" / "files"
OWN_FILES = Path(__file__).with_name("fidelity_files")
RULES = Path(__file__).with_name("fidelity_rules.yaml")
PASSAGES = Path(__file__).with_name("fidelity_passages.yaml")

AUC_TARGETS = {"changed": 0.835, "lost": 0.975}
MOST_MARKS = {"preferences": 5}
EDITS = 20
SHARE_TARGET = 0.9
CUT_TARGET = 0.8
"""What was first measured. It guards against getting worse."""
SPEED_TARGET = 3
LIES = ("roles", "order", "negation", "value", "cut")
KEY_TERMS = (
    *(("parent", "child"), ("open", "close"), ("TCP", "UDP"), ("heap", "timer")),
    *(("seq", "index"), ("chaining", "open addressing"), ("browser", "server")),
    *(("debounce", "throttle"), ("merge", "rebase"), ("queue", "topic")),
)
"""Two for each of the ten long answers."""


def json_lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def run(rows, model, *options):
    """The exit code, and the records of `fidelity` by category."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        lines = (json.dumps(row | {"id": f"r{n}"}) + "\n" for n, row in enumerate(rows))
        (folder / "corpus.jsonl").write_text("".join(lines))
        config = {"language": "terse", "corpus": "corpus.jsonl", "fidelity": {"model": model}}
        (folder / "config.yaml").write_text(yaml.safe_dump(config))
        command = [sys.executable, "-m", "pytest", "--glossobench-config=.", "-m", "fidelity"]
        done = subprocess.run([*command, *options], cwd=folder, capture_output=True, text=True)
        records = [it for path in folder.rglob("results.jsonl") for it in json_lines(path)]
    if len(records) < len(rows) or any(it["error_kind"] == "backend" for it in records):
        sys.exit(done.stdout + done.stderr)
    by_category = defaultdict(list)
    for record in records:
        by_category[record["category"]].append(record)
    return done.returncode, by_category


def passed(records):
    return sum(record["verdict"] == "pass" for record in records)


def auc(higher, lower):
    return mannwhitneyu(higher, lower).statistic / (len(higher) * len(lower))


def simplifications(model):
    _, records = run(json_lines(SIMPLIFICATIONS), model)
    ours = {name: [it["score"] for it in own] for name, own in records.items()}
    peer = {n: [chrf(it["message"], it["expected"]) for it in own] for n, own in records.items()}
    for name, target in AUC_TARGETS.items():
        found, chrfs = (auc(scores["faithful"], scores[name]) for scores in (ours, peer))
        print(f"AUC, faithful against {name}: {found:.3f}; chrF {chrfs:.3f} (target: {target})")
        yield found >= target and found > chrfs
    for name, own in records.items():
        print(f"{name} rows that do not pass: {len(own) - passed(own)} of {len(own)}")


def held_out():
    """The true version and the five lies of each passage that played no part in tuning."""
    for passage in yaml.safe_load(PASSAGES.read_text(encoding="utf-8"))[1::2]:
        terse, edits = passage["terse"], passage | {"cut": (passage["cut"], "")}
        versions = {"true": terse} | {lie: terse.replace(*edits[lie]) for lie in LIES}
        for category, message in versions.items():
            yield {"meaning": passage["meaning"], "ailang": message, "category": category}


def passages(model):
    _, records = run(list(held_out()), model)
    for name, own in records.items():
        reviews = sum(record["verdict"] == "review" for record in own)
        right, what = (passed(own), "pass") if name == "true" else (reviews, "are caught")
        print(f"{name}: {right} of {len(own)} {what} (target: {SHARE_TARGET:.0%})")
        yield right >= SHARE_TARGET * len(own)


def swapped(text, first, second):
    other = {first.lower(): second, second.lower(): first}
    return re.sub(f"{first}|{second}", lambda it: other[it[0].lower()], text, flags=re.IGNORECASE)


def reordered(text):
    """Its sections in reverse order or, if it has none, its paragraphs, each with its lists."""
    starts = r"(?=## )" if "\n## " in text else r"(?<!:\n\n)(?<!\*\n\n)(?=[A-Z]|\*\*)"
    first, *parts = re.split(r"\n\n" + starts, text)
    return "\n\n".join([first, *reversed(parts)])


def long_answers(model):
    answers = json_lines(CAVEMAN)

    def scores(name, messages):
        rows = [
            {"meaning": answer["meaning"], "ailang": message}
            for answer, message in zip(answers, messages, strict=True)
        ]
        code, records = run(rows, model, f"--glossobench-min=fidelity:{SHARE_TARGET}")
        found = [record["score"] for record in records[None]]
        gate = "fails" if code else "passes"
        print(f"{name}: mean {fmean(found):.3f}, lowest {min(found):.3f}; a floor of 0.9 {gate}")
        return found, code

    plain = [answer["meaning"] for answer in answers]
    yield min(scores("against themselves", plain)[0]) == 1
    yield min(scores("paragraphs reordered", map(reordered, plain))[0]) >= SHARE_TARGET
    caveman, _ = scores("real caveman", [answer["ailang"] for answer in answers])
    cut, _ = scores("cut to 40 characters", [text[:40] for text in plain])
    print(
        f"caveman is above the cut answer in {sum(map(float.__gt__, caveman, cut))} of {len(cut)}"
    )
    yield fmean(caveman) > fmean(cut)
    lies = [swapped(text, *terms) for text, terms in zip(plain, KEY_TERMS, strict=True)]
    yield scores("key terms swapped", lies)[1] == 1


class Repository:
    """Pairs of files with a baseline. Each edit has its own copy, so one run judges them all."""

    def __init__(self, folder, model):
        self.folder = Path(folder)
        config = {"pairs": {"original": "*.original.md", "short": "*.md"}}
        config["fidelity"] = {"model": model}
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))

    def check(self, pairs, option="--glossobench-baseline=baseline.json"):
        """The exit code, what was printed, and the marks by file."""
        for number, texts in enumerate(pairs):
            for ending, text in zip((".original.md", ".md"), texts, strict=True):
                (self.folder / f"{number}{ending}").write_text(text, encoding="utf-8")
        script = "import sys, pytest; c = pytest.main(); print('torch' in sys.modules); exit(c)"
        command = [sys.executable, "-c", script, "--glossobench-config=.", option]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        records = [it for path in self.folder.rglob("results.jsonl") for it in json_lines(path)]
        marks = {it["id"]: it["details"].get("marks") for it in records if it["mode"] == "fidelity"}
        if len(marks) < len(pairs) or None in marks.values():
            sys.exit(done.stdout + done.stderr)
        return done.returncode, done.stdout, marks

    def accept(self, pairs):
        return self.check(pairs, "--glossobench-save-baseline=baseline.json")[2]


def guard(folder, model, count):
    originals = {it.name.split(".")[0]: it for it in sorted(folder.glob("*.original.md"))}
    files = {
        name: (path.read_text("utf-8"), path.with_name(f"{name}.md").read_text("utf-8"))
        for name, path in originals.items()
    }
    every = [(name, edit) for name, (_, short) in files.items() for edit in edits_of(short)]
    edits = random.Random(0).sample(every, min(count, len(every)))
    untouched = [files[name] for name, _ in edits]
    with tempfile.TemporaryDirectory() as scratch:
        repository = Repository(scratch, model)
        marks = repository.accept(untouched)
        for name, count in {it: len(marks[f"{n}.md"]) for n, (it, _) in enumerate(edits)}.items():
            print(f"{name}, untouched: {count} marks")
            yield count <= MOST_MARKS.get(name, count)
        code, printed, _ = repository.check(untouched)
        loaded = printed.split()[-1] == "True"
        print(f"nothing changed: exit {code}, {'a' if loaded else 'no'} model loaded")
        yield code == 0 and not loaded
        shuffled = [(a, moved(b, random.Random(n))) for n, (a, b) in enumerate(untouched)]
        code, printed, _ = repository.check(shuffled)
        print(f"sections and paragraphs shuffled, {len(shuffled)} ways: exit {code}")
        yield code == 0
        code, printed, _ = repository.check([(files[name][0], it.text) for name, it in edits])
    failures = printed.partition("gate[new_marks]")[2].partition("glossobench:")[0]
    named = re.findall(r"(?m)^(\d+)\.md:(\d+): ", failures)
    # A line that is deleted whole is no longer there to be named.
    escaped = [
        it
        for n, (_, it) in enumerate(edits)
        if (str(n), str(it.line)) not in named and not (it.empties_line and str(n) in dict(named))
    ]
    print(f"seeded edits that fail at their line: {len(edits) - len(escaped)} of {len(edits)}")
    for it in escaped:
        print(f"  escaped: {it.before!r} -> {it.after!r}")
    yield code == 1 and not escaped


def rules(model):
    """The held-out rules as one file, three to a paragraph, with one rule damaged at a time."""
    held = yaml.safe_load(RULES.read_text(encoding="utf-8"))[1::2]

    def file(texts):
        return "\n\n".join(" ".join(texts[n : n + 3]) for n in range(0, len(texts), 3))

    original, terse = file([it[0] for it in held]), [it[1] for it in held]
    with tempfile.TemporaryDirectory() as scratch:
        repository = Repository(scratch, model)
        marks = repository.accept([(original, file(terse))] * len(held))
        print(f"true versions with a mark: {len(marks['0.md'])} of {len(held)}")
        for name, column in (("cut short", 2), ("reversed", 3), ("deleted", 4)):
            damaged = [
                [*terse[:n], [*it, ""][column], *terse[n + 1 :]] for n, it in enumerate(held)
            ]
            _, printed, _ = repository.check([(original, file(it)) for it in damaged])
            caught = len(set(re.findall(r"(?m)^(\d+)\.md:\d+: ", printed)))
            target = CUT_TARGET if column == 2 else SHARE_TARGET
            print(f"{name}: {caught} of {len(held)} are caught (target: {target:.0%})")
            yield caught >= target * len(held)


def batched(pairs, classifier):
    """As a run does it: the rows side by side, a round of questions at a time."""
    finished = {}
    waiting = [(place, judge(*pair), None) for place, pair in enumerate(pairs)]
    while waiting:
        asking = []
        for place, dialogue, replies in waiting:
            try:
                asking.append((place, dialogue, dialogue.send(replies)))
            except StopIteration as end:
                finished[place] = end.value
        answers = iter(classifier.ask([ask.request for *_, asks in asking for ask in asks]))
        waiting = [(place, it, [next(answers) for _ in asks]) for place, it, asks in asking]
    classifier.forget()
    return [claim.fault for place in sorted(finished) for claim in finished[place]]


def one_at_a_time(pairs, pipeline):
    """Only the windows that the product would choose, which is the least that a loop could do."""
    faults = []
    for pair in pairs:
        claims = claims_of(*pair)
        for claim in claims:
            for window, statement in claim.questions:
                labels = pipeline({"text": window, "text_pair": statement}, top_k=None)
                if claim.entailment < claim.needs:
                    claim.answers.append({it["label"].lower(): it["score"] for it in labels})
        faults += [claim.fault for claim in with_doubts_settled(claims)]
    return faults


def speed(model):
    import transformers

    transformers.logging.disable_progress_bar()

    rows = [row for row in held_out() if row["category"] == "true"][:8]
    rows += json_lines(CAVEMAN)[2:3] if CAVEMAN.is_file() else []
    pairs = [(row["meaning"], row["ailang"]) for row in rows]
    classifier = ModelPool(None).open(ModelSettings(spec=model, kind="classifier", device="cpu"))
    pipeline = transformers.pipeline("text-classification", model, device="cpu", dtype="float32")
    classifier.ask([ClassifyRequest.of("It loads.", "It is warm.")])
    pipeline({"text": "It loads.", "text_pair": "It is warm."})
    seconds, verdicts = [], []
    for way, tool in ((batched, classifier), (one_at_a_time, pipeline)):
        start, cpu = time.perf_counter(), time.process_time()
        verdicts.append(way(pairs, tool))
        seconds.append(time.perf_counter() - start)
        print(f"{way.__name__}: {seconds[-1]:.1f} s ({time.process_time() - cpu:.1f} CPU-s)")
    same = sum(ours == theirs for ours, theirs in zip(*verdicts, strict=True))
    print(f"{seconds[1] / seconds[0]:.1f} times as fast (target: {SPEED_TARGET})")
    print(f"the same verdict on {same} of {len(verdicts[0])} sentences")
    yield seconds[1] / seconds[0] >= SPEED_TARGET and same == len(verdicts[0])


PARTS = {
    "files": (partial(guard, REAL_FILES), REAL_FILES),
    "own_file": (partial(guard, OWN_FILES), OWN_FILES),
    "rules": (rules, RULES),
    "simplifications": (simplifications, SIMPLIFICATIONS),
    "passages": (passages, PASSAGES),
    "long_answers": (long_answers, CAVEMAN),
    "speed": (speed, PASSAGES),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--edits", type=int, default=EDITS, help="how many edits of the files")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    met = []
    for name in arguments.parts or PARTS:
        part, data = PARTS[name]
        print(f"-- {name}" if data.exists() else f"-- {name} skipped: there is no {data}")
        options = {"count": arguments.edits} if data.is_dir() else {}
        met += part(arguments.model, **options) if data.exists() else []
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
