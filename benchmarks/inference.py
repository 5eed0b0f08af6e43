"""A plugin run beside the usual evaluation loop, on the same prompts.

Run as `python -m benchmarks.inference [transformers|gguf]`. It exits 1 if a target is missed.
SmolLM2-135M-Instruct reads 32 messages after about 1,200 shared tokens, and writes up to 24 tokens
for each. Every contender has its own process and the same threads. Loading the model is left out;
all the rest of the pytest run (start-up, scoring, the report) counts against the plugin.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.make_gguf import MODEL, make_gguf
from benchmarks.memory import peak_megabytes
from pytest_glossobench.models.devices import cpu_threads, usable_cores

CASES, EXAMPLES, NEW_TOKENS = 32, 4, 24
THREADS = cpu_threads((0, 1)) or usable_cores()
ONLY_OUR_PLUGINS = ("--disable-plugin-autoload", "-p", "xdist", "-p", "glossobench")
WORDS = {
    "who": "farmer sailor teacher doctor child baker hunter singer",
    "verb": "carried painted found sold washed dropped mended hid",
    "what": "basket lantern ladder blanket kettle drum rope mirror",
    "where": "river market bridge forest harbour temple garden mill",
}
SENTENCE = (
    "Early in the morning, long before the sun had risen over the hills, the old {who} {verb} the"
    " heavy {what} near the {where}, and then walked slowly home again."
)
RULE = "The word {root} stands for {word}, and fills the place of '{place}'."


def write_language(folder):
    """Meanings are longer than the limit, so that a reply uses all of its tokens."""
    rng = random.Random(0)
    syllables = [first + second for first in "ptkmnslw" for second in "aeiou"]
    places = {word: place for place, words in WORDS.items() for word in words.split()}
    names = rng.sample([first + second for first in syllables for second in syllables], len(places))
    roots = dict(zip(places, names, strict=True))
    rules = [RULE.format(root=roots[word], word=word, place=places[word]) for word in places]
    rules += [f"A word never loses its '{syllable}' in speech." for syllable in syllables[:34]]
    rows = {}
    while len(rows) < CASES + EXAMPLES:
        chosen = {place: rng.choice(words.split()) for place, words in WORDS.items()}
        message = " ".join(roots[word] for word in chosen.values())
        split = "train" if len(rows) < EXAMPLES else "test"
        rows.setdefault(message, {"meaning": SENTENCE.format(**chosen), "split": split})
    lines = [json.dumps({"ailang": message, **row}) for message, row in rows.items()]
    config = {
        "language": "xx-speed",
        "corpus": "corpus.jsonl",
        "spec": "spec.md",
        "axes": [{"axis": "recoverability", "max_new_tokens": NEW_TOKENS}],
    }
    (folder / "spec.md").write_text("\n".join(rules))
    (folder / "corpus.jsonl").write_text("\n".join(lines))
    (folder / "config.yaml").write_text(json.dumps(config))


def exchanges(folder):
    (results,) = folder.glob("reports/**/results.jsonl")
    records = map(json.loads, results.read_text().splitlines())
    return [exchange for record in records for exchange in record["exchanges"]]


def plugin(folder, spec):
    import pytest

    from pytest_glossobench.models.backend import Context

    load_once, loading = Context.load_once, []

    def timed_load(*arguments):
        start = time.perf_counter()
        weights = load_once(*arguments)
        loading.append(time.perf_counter() - start)
        return weights

    Context.load_once = timed_load
    options = {"config": folder / "config.yaml", "decoder": spec, "cache": "none", "device": "cpu"}
    options["out"] = folder / "reports"
    # In the checkout, pytest would load our tests' fixtures and prune their old temporary files.
    os.chdir(folder)
    start = time.perf_counter()
    flags = [f"--glossobench-{name}={value}" for name, value in options.items()]
    if pytest.main([*flags, *ONLY_OUR_PLUGINS, "-q"]):
        sys.exit("the plugin's run failed")
    seconds = time.perf_counter() - start - sum(loading)
    return {"seconds": seconds, "texts": [exchange["output"] for exchange in exchanges(folder)]}


def generate_loop(folder, spec):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.set_num_threads(THREADS)
    tokenizer = AutoTokenizer.from_pretrained(spec)
    model = AutoModelForCausalLM.from_pretrained(spec, dtype=torch.float32)

    def answer(chat):
        prompt = tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, return_tensors="pt"
        )
        read = prompt["input_ids"].shape[1]
        written = model.generate(**prompt, max_new_tokens=NEW_TOKENS, do_sample=False)[0, read:]
        return tokenizer.decode(written, skip_special_tokens=True), read, len(written)

    return timed_loop(folder, answer)


def prefix_reuse(folder, spec):
    from llama_cpp import Llama

    model = Llama(spec, n_ctx=2048, n_threads=THREADS, n_threads_batch=THREADS, verbose=False)

    def answer(chat):
        done = model.create_chat_completion(chat, max_tokens=NEW_TOKENS, temperature=0)
        text, usage = done["choices"][0]["message"]["content"], done["usage"]
        return text, usage["prompt_tokens"], usage["completion_tokens"]

    return timed_loop(folder, answer)


def timed_loop(folder, answer):
    chats = [exchange["messages"] for exchange in exchanges(folder)]
    start = time.perf_counter()
    texts, read, written = zip(*map(answer, chats), strict=True)
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "texts": texts, "read": sum(read), "written": sum(written)}


CONTENDERS = {run.__name__: run for run in (plugin, generate_loop, prefix_reuse)}


def compile_bytecode(folder):
    """A checkout compiles its modules on first use. That is done here, and no model is run."""
    options = [f"--glossobench-config={folder}", "--collect-only", *ONLY_OUR_PLUGINS]
    command = [sys.executable, "-m", "pytest", *options]
    writing = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    subprocess.run(command, cwd=folder, env=writing, capture_output=True)


def measure(contender, folder, spec):
    command = [sys.executable, "-m", __spec__.name, "--contender", contender, folder, spec]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return json.loads((folder / "figures.json").read_text())


def contend(contender, folder, spec):
    figures = CONTENDERS[contender](Path(folder), spec)
    figures["megabytes"] = peak_megabytes()
    Path(folder, "figures.json").write_text(json.dumps(figures))


def compare(title, spec, baseline):
    """Print both contenders. Returns the speed-up, the memory ratio and the equal texts."""
    with tempfile.TemporaryDirectory() as scratch:
        write_language(Path(scratch))
        compile_bytecode(Path(scratch))
        ours, theirs = (measure(name, Path(scratch), spec) for name in ("plugin", baseline))
    same = sum(a == b for a, b in zip(ours["texts"], theirs["texts"], strict=True))
    speed, memory = theirs["seconds"] / ours["seconds"], ours["megabytes"] / theirs["megabytes"]
    print(
        f"{title}: {CASES} cases, {theirs['read'] / CASES:.0f} prompt and"
        f" {theirs['written'] / CASES:.1f} new tokens a case, threads: {THREADS}"
    )
    for name, figures in ((baseline.replace("_", " "), theirs), ("plugin", ours)):
        print(f"  {name:14} {figures['seconds']:7.1f} s {figures['megabytes']:7.0f} MB at peak")
    print(f"  {speed:.2f}x as fast, {memory:.2f}x the memory, the same text in {same} of {CASES}")
    return speed, memory, same


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", choices=("transformers", "gguf"))
    parser.add_argument("--contender", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.contender:
        return contend(*arguments.contender)
    met = {}
    if arguments.only != "gguf":
        speed, memory, same = compare("transformers", MODEL, "generate_loop")
        met["transformers at least 15x as fast"] = speed >= 15
        met["transformers at most 1.5x the memory"] = memory <= 1.5
        met["transformers with at most one text changed"] = same >= CASES - 1
    if arguments.only != "transformers":
        speed, _, _ = compare("GGUF", str(make_gguf()), "prefix_reuse")
        met["GGUF no slower than llama-cpp-python's prefix reuse"] = speed >= 1
    for target, holds in met.items():
        print("met   " if holds else "MISSED", target)
    return not all(met.values())


if __name__ == "__main__":
    sys.exit(main())
