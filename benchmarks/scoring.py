"""Scoring by likelihood beside lm-evaluation-harness's `loglikelihood`, on the same requests.

Run as `python -m benchmarks.scoring`. It exits 1 if a target is missed.
The requests are those that `choice` makes of SmolLM2-135M-Instruct, in float32, for some of
Starter's rows under `preset: local`. Each contender has its own process and the same threads.
Tokenising is timed, and loading the model is not. The harness runs at the batch size that was
fastest on a sample of the requests.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import yaml

from benchmarks.inference import ONLY_OUR_PLUGINS, THREADS
from benchmarks.make_gguf import MODEL
from benchmarks.memory import peak_megabytes

STARTER = Path(__file__).parents[1] / "langs/starter"
BATCH_SIZES = (1, 2, 4, 8)


@contextmanager
def timed(figures):
    """Adds to the seconds on the clock, and to those of the CPU."""
    start, cpu_start = time.perf_counter(), time.process_time()
    yield
    figures["seconds"] = figures.get("seconds", 0) + time.perf_counter() - start
    figures["cpu"] = figures.get("cpu", 0) + time.process_time() - cpu_start


def plugin(folder):
    import pytest

    from pytest_glossobench.models.answer import likelihoods
    from pytest_glossobench.models.local.base import LocalBackend

    score, figures, requests = LocalBackend.score, {"logprobs": []}, []

    def timed_score(backend, batch):
        backend._engine()
        with timed(figures):
            replies = list(score(backend, batch))
        for index, reply in replies:
            requests.append(asdict(batch[index]))
            figures["logprobs"] += [it.logprob for it in likelihoods(reply)]
        return replies

    LocalBackend.score = timed_score
    options = {"config": "starter/config.yaml", "decoder": MODEL, "cache": "none", "device": "cpu"}
    flags = [f"--glossobench-{name}={value}" for name, value in options.items()]
    os.chdir(folder)
    if pytest.main([*flags, *ONLY_OUR_PLUGINS, "-q", "-m", "choice"]):
        sys.exit("the plugin's run failed")
    (folder / "requests.json").write_text(json.dumps(requests))
    return figures


class Harness:
    def __init__(self, folder):
        import torch
        from lm_eval.models.huggingface import HFLM

        torch.set_num_threads(THREADS)
        self.model = HFLM(MODEL, device="cpu", dtype="float32")
        self.pairs = [
            (self.model.apply_chat_template(request["messages"]) + request["reply_start"], text)
            for request in json.loads((folder / "requests.json").read_text())
            for text in request["continuations"]
        ]

    def logprobs(self, pairs, batch_size):
        from lm_eval.api.instance import Instance

        self.model.batch_size_per_gpu = batch_size
        instances = [Instance("loglikelihood", {}, pair, n) for n, pair in enumerate(pairs)]
        return [logprob for logprob, _ in self.model.loglikelihood(instances, disable_tqdm=True)]


def batch_sizes(folder):
    peer, trials = Harness(folder), {size: {} for size in BATCH_SIZES}
    peer.logprobs(peer.pairs[:1], 1)  # the first pass also reads the weights from disk
    for size, figures in trials.items():
        with timed(figures):
            peer.logprobs(peer.pairs[: max(BATCH_SIZES)], size)
    return {"best": min(trials, key=lambda size: trials[size]["seconds"])}


def harness(folder):
    peer, figures = Harness(folder), {}
    size = json.loads((folder / "batch_sizes.json").read_text())["best"]
    with timed(figures):
        found = peer.logprobs(peer.pairs, size)
    # It also scores the line break that ends a chat prompt. That part is taken out again.
    contexts = sorted({context for context, _ in peer.pairs if context.endswith("\n")})
    breaks = dict(zip(contexts, peer.logprobs([(it, "") for it in contexts], size), strict=True))
    pairs = zip(peer.pairs, found, strict=True)
    figures["logprobs"] = [logprob - breaks.get(context, 0) for (context, _), logprob in pairs]
    figures["tokens"] = sum(len(peer.model.tok_encode("".join(it))) for it in peer.pairs)
    return figures


CONTENDERS = {run.__name__: run for run in (plugin, batch_sizes, harness)}


def contend(name, folder):
    figures = CONTENDERS[name](Path(folder)) | {"megabytes": peak_megabytes()}
    Path(folder, f"{name}.json").write_text(json.dumps(figures))


def measure(name, folder):
    command = [sys.executable, "-m", __spec__.name, "--contender", name, folder]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return json.loads((folder / f"{name}.json").read_text())


def write_language(folder, rows):
    config = shutil.copytree(STARTER, folder / "starter") / "config.yaml"
    changes = {"preset": "local", "max_rows": rows, "controls": [], "cases": []}
    config.write_text(json.dumps(yaml.safe_load(config.read_text()) | changes))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=12, help="more rows favour the plugin")
    parser.add_argument("--contender", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.contender:
        return contend(*arguments.contender)
    with tempfile.TemporaryDirectory() as scratch:
        write_language(Path(scratch), arguments.rows)
        ours, sizes, theirs = (measure(name, Path(scratch)) for name in CONTENDERS)
    count = len(ours["logprobs"])
    gap = max(abs(a - b) for a, b in zip(ours["logprobs"], theirs["logprobs"], strict=True))
    speed, memory = theirs["seconds"] / ours["seconds"], ours["megabytes"] / theirs["megabytes"]
    print(
        f"choice: {arguments.rows} rows, {count} candidates, {theirs['tokens'] / count:.0f} tokens"
        f" in each with its prompt, threads: {THREADS}"
    )
    for name, it in ((f"harness, batch size {sizes['best']}", theirs), ("plugin", ours)):
        print(
            f"  {name:22} {it['seconds']:7.1f} s {it['cpu']:7.1f} CPU s"
            f" {it['megabytes']:7.0f} MB at peak"
        )
    print(f"  {speed:.1f}x as fast, {memory:.2f}x the memory, at most {gap:.5f} nats apart")
    met = {
        "log-probabilities agree to 0.001": gap <= 1e-3,
        "at least 10x as fast": speed >= 10,
        "at most 1.5x the memory": memory <= 1.5,
    }
    for target, holds in met.items():
        print("met   " if holds else "MISSED", target)
    return not all(met.values())


if __name__ == "__main__":
    sys.exit(main())
