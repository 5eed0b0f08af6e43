"""Games through pytest itself."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

import pytest
from support.veyru import plan, run

from pytest_glossobench import load_language, load_run
from pytest_glossobench.cli.main import main
from pytest_glossobench.games.veyru.log import game_of
from pytest_glossobench.games.veyru.perplexities import load_perplexities
from pytest_glossobench.models.model import Model
from pytest_glossobench.results.publish.verification import rescore

ROOT = Path(__file__).parents[2]
CONFIG = """
language: v
veyru: {budgets: [150, 2000], postmortem: true, seeds: 42, rounds: 2, baselines: codebook}
"""
FLAKY = """
from pathlib import Path
from support.veyru import player

def generate(prompt, max_new_tokens):
    if "Round 2." in prompt and Path("outage").exists():
        raise ConnectionError("down")
    with open("calls", "a") as calls:
        print("second" if "Round 2." in prompt else "first", file=calls)
    return player(prompt)
"""
# Not importorskip: pytester would unload the library, which cannot be loaded twice.
needs_transformers = pytest.mark.skipif(not find_spec("transformers"), reason="needs transformers")
MODEL = "--glossobench-model=python:flaky:generate"


@pytest.fixture
def bench(_late_imports, pytester, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"))
    pytester.makepyfile(flaky=FLAKY)
    pytester.makefile(".yaml", config=CONFIG)

    def score(*options, config="config.yaml", apart=False):
        start = pytester.runpytest_subprocess if apart else pytester.runpytest
        result = start(f"--glossobench-config={config}", "--glossobench-id=m", *options)
        [folder] = pytester.path.glob("reports/*/v1/m")
        return result.ret, folder

    return score


def test_an_interrupted_game_resumes_from_the_cache(bench):
    Path("outage").touch()
    assert bench(MODEL)[0] == 1
    for name in ("outage", "calls"):
        Path(name).unlink()
    status, folder = bench(MODEL)
    assert status == 0
    assert set(Path("calls").read_text().split()) == {"second"}
    stored = load_run(folder)
    scores = {mode: (axis.score, axis.n) for mode, axis in stored.scorecard.axes.items()}
    assert scores == {"veyru": (0.5, 2), "veyru_baseline": (1, 2)}
    assert rescore(stored).records == stored.records


def test_workers_play_the_same_games(bench):
    spread = load_run(bench(MODEL, "-n", "2")[1]).records
    alone, _ = run(plan(budgets=[150, 2000], rounds=2).trials["veyru"])
    assert [record.details for record in spread[:2]] == [record.details for record in alone]


@needs_transformers
def test_a_run_is_analysed_and_exported(bench, analysis, monkeypatch):
    _, folder = bench(MODEL)
    monkeypatch.setattr(Model, "surprisal", lambda _, texts, start_token: [2.0] * len(texts))
    figures = analysis(folder, perplexity="start-token")
    assert (len(figures["games"]), figures["rounds"], figures["successes"]) == (4, 4, 2)
    games = [game_of(record.details) for record in load_run(folder).records]
    assert load_perplexities(folder, games)[0][games[0].id, 2] == pytest.approx(7.389, abs=1e-3)
    assert not load_perplexities(folder, [games[0].replace(rounds=games[0].rounds[:1])])[0]

    alone = Path("copy.jsonl")
    alone.write_bytes((folder / "results.jsonl").read_bytes())
    assert analysis(alone)["characters"] == figures["characters"]
    game = "baseline-codebook-b150-pm-s42"
    assert main(["veyru", "export", str(alone), "--game", game, "--to", "code"]) == 0
    assert "scripted baseline" in load_language("code").name


def test_glossogens_code_gets_a_scorecard(bench, glossogen_log):
    assert main(["veyru", "export", str(glossogen_log), "--role=engineer", "--to=code"]) == 0
    status, folder = bench(config="code")
    card = json.loads((folder / "scorecard.json").read_text())
    assert (status, card["axes"]["compression"]["n"]) == (0, 28)
    assert card["axes"]["compression"]["score"] > 0.7
    assert card["axes"]["expressivity"]["score"] == 1


@pytest.mark.parametrize(("name", "games"), [("config", 12), ("sweep", 15), ("smoke", 1)])
def test_the_bundled_matrices(name, games):
    matrix = load_language(ROOT / "langs" / "veyru" / f"{name}.yaml").config.veyru
    assert len(matrix.budgets) * len(matrix.postmortem) * len(matrix.seeds) == games


@pytest.mark.usefixtures("_late_imports")
def test_the_manuals_example_passes(pytester):
    [example] = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/veyru.md").read_text("utf-8"), re.S
    )
    pytester.makepyfile(example)
    pytester.runpytest().assert_outcomes(passed=1)


@pytest.mark.real_model
@needs_transformers
def test_a_real_model_plays_the_smoke_game(bench):
    status, folder = bench(config=ROOT / "langs/veyru/smoke.yaml", apart=True)
    stored = load_run(folder)
    game = game_of(stored.records[0].details)
    assert (status, len(game.rounds)) == (0, 2)
    assert all(played.messages for played in game.rounds)
    assert rescore(stored).scorecard.axes["veyru"].score == game.successes / 2
