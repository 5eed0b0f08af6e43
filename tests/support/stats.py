"""A toy language, a reader that believes its primer, and runs of the two made without pytest."""

import json
import re
from itertools import product

import yaml

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import plan_for
from pytest_glossobench.core.play import play
from pytest_glossobench.language.load import load_language
from pytest_glossobench.models.request import Reply
from pytest_glossobench.results.scoring.assemble import assemble
from pytest_glossobench.results.store.provenance import provenance_of
from pytest_glossobench.results.store.runs import run_folder, write_run

COLOURS = {"ka": "red", "ke": "blue", "ki": "green", "ko": "black", "ku": "white", "ky": "pink"}
THINGS = {"ma": "cup", "me": "dog", "mi": "hat", "mo": "box", "mu": "pen", "my": "car"}
ROOTS = COLOURS | THINGS
SWAPPED = ROOTS | {"ka": "blue", "ke": "red"}
SWAP_VICTIMS = [
    f"{colour}-{thing}" for colour in ("blue", "red") for thing in sorted(THINGS.values())
]


class Reader:
    """Looks each word up in the primer, unless it is one that this reader cannot make out."""

    def __init__(self, blind_to=()):
        self.blind_to = blind_to

    def generate(self, prompt, max_new_tokens):
        glosses = dict(re.findall(r"^(\w+) = (\w+)$", prompt, re.MULTILINE))
        words = re.findall(r"\b(k[aeiouy]) (m[aeiouy])\b", prompt)[-1:] or [("", "")]
        colour, thing = ("?" if w in self.blind_to else glosses.get(w, "?") for w in words[0])
        if '"reading"' in prompt:
            return json.dumps({"reading": f"{colour} {thing}", "notes": ""})
        return json.dumps({"colour": colour, "thing": thing})


reader = Reader()


def write_language(folder, roots=ROOTS, row=lambda fields: fields, **config):
    """36 corpus rows and 36 decode cases. `row` may change each row's fields."""
    rows, cases = [], []
    for (first, colour), (second, thing) in product(COLOURS.items(), THINGS.items()):
        name, message, slots = (
            f"{colour}-{thing}",
            f"{first} {second}",
            {"colour": colour, "thing": thing},
        )
        fields = {"id": f"row-{name}", "meaning": f"a {colour} {thing}", "ailang": message}
        rows.append(row(fields | {"meaning_slots": slots, "task": "fetch", "success_keys": slots}))
        cases.append({"id": name, "input": message, "required": [colour, thing]})
    files = {"corpus": "corpus.jsonl", "vocabulary": "roots.tsv", "cases": ["decode.json"]}
    texts = {
        "config.yaml": yaml.safe_dump({"language": "toy", "license": "CC-BY-4.0"} | files | config),
        "corpus.jsonl": "\n".join(map(json.dumps, rows)),
        "roots.tsv": "root\tmeaning\n" + "".join(f"{r}\t{m}\n" for r, m in roots.items()),
        "decode.json": json.dumps(cases),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder


def run_of(folder, model=reader, name="m", extent="whole", keep=lambda mode, case: True, **about):
    """`model` takes the reader's seat, and `about` adds to its description."""

    def answer(asks):
        prompts = ("\n".join(turn.content for turn in ask.request.messages) for ask in asks)
        return [Reply(model.generate(prompt, 0)) for prompt in prompts]

    language = load_language(folder)
    plan = plan_for(Setup(language, has_reader=model is not None))
    records = [
        trial.record(case, lambda variant, case=case: play(variant, case, answer))
        for mode, trial in plan.trials.items()
        for case in trial.cases.values()
        if keep(mode, case.id)
    ]
    models = {"reader": {"name": "scripted", "revision": None} | about} if model else {}
    return assemble(plan, records, name, extent, provenance_of(plan, models))


def store(run, out):
    card = run.scorecard
    folder = run_folder(out, card.language, card.bench_version, card.model_id)
    write_run(run, folder)
    return folder
