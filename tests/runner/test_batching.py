"""Batches, workers, crashes and interruptions: none may change a result or lose finished work."""

from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import batching
from support.runs import STARTER, json_lines, rows, starter_rows

from pytest_glossobench.runner.chunks import chunks_of

MODEL = "batching:learner"


@pytest.fixture
def run(shop):
    """Runs the starter language; gives the result and the batches that the model was sent."""
    shop.install(batching.ENTRY_POINTS)
    log = shop.path / "batches.jsonl"

    def run(*arguments, **options):
        log.write_text("")
        options = {"config": STARTER, "decoder": MODEL} | options
        return shop.run(*arguments, apart=True, **options), json_lines(log)

    return run


def prompts(batches):
    return Counter(prompt for batch in batches for prompt in batch)


def test_two_workers_give_the_serial_run_and_repeat_no_request(run):
    serial, batches = run(model=MODEL, cache="none")
    parallel, parallel_batches = run("-n2", model=MODEL, cache="none")
    assert serial.card["rankable"]
    for name in ("scorecard.json", "results.jsonl"):
        assert (parallel.folder / name).read_bytes() == (serial.folder / name).read_bytes()
    assert prompts(parallel_batches).keys() == prompts(batches).keys()
    assert set(prompts(batches).values()) == {1}
    assert len(batches) < len(prompts(batches)) / 20
    # With no cache between them, workers repeat only what two rows ask in the very same words.
    repeated = [prompt for prompt, count in prompts(parallel_batches).items() if count > 1]
    assert not [prompt for prompt in repeated if "Meaning:" in prompt]


def test_workers_that_share_a_cache_ask_each_thing_once(shop, run):
    shop.language([row | {"ailang": "same"} for row in starter_rows()])
    _, batches = run("-n2", config="lang")
    assert set(prompts(batches).values()) == {1}
    assert run("-n2", config="lang")[1] == []


def test_workers_with_a_folder_each(shop, run):
    nodes = [f"--tx=popen//chdir={shop.pytester.mkdir(name)}" for name in ("one", "two")]
    result, _ = run("--dist=load", *nodes, config="starter", cache="none", max_rows=8)
    assert (result.ret, result.card["rankable"]) == (0, True)
    assert all((shop.path / name / "batches.jsonl").exists() for name in ("one", "two"))


def test_ctrl_c_keeps_finished_work_and_the_next_run_goes_on(run, monkeypatch):
    monkeypatch.setenv("INTERRUPTED_AT", starter_rows()[34]["ailang"])
    stopped, before = run()
    assert (stopped.ret, stopped.card["complete"], stopped.folder.suffix) == (2, False, ".partial")
    assert stopped.card["axes"]["recoverability"]["n"] == 16
    monkeypatch.delenv("INTERRUPTED_AT")
    resumed, after = run()
    assert resumed.card["rankable"]
    unfinished = before[-1][2:]  # The third of the last batch was interrupted.
    assert prompts(before).keys() & prompts(after).keys() == set(unfinished)


def test_a_crash_costs_only_the_case_that_caused_it(run, monkeypatch):
    culprit = starter_rows()[25]
    monkeypatch.setenv("DIES_ON", culprit["ailang"])
    result, _ = run("-n2", "-m", "recoverability or compression")
    errors = [(r["mode"], r["id"], r["error_kind"]) for r in result.records() if r["error_kind"]]
    assert errors == [("recoverability", culprit["id"], "backend")]
    assert (result.ret, len(result.records())) == (1, 64 + 48)


def test_a_run_that_loses_its_workers_never_exits_0(run, monkeypatch):
    monkeypatch.setenv("DIES_ON", starter_rows()[25]["ailang"])
    result, _ = run("-n2", "--max-worker-restart=0", fail_on="gate")
    assert result.ret != 0
    assert not result.card["complete"]


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_writers_expressivity_is_settled_across_workers(shop, workers):
    shop.language(rows(6), examples=0, axes=["expressivity"])
    writer = shop.model("return 'odd' if last[-1] in '15' else last[-1]")
    result = shop.run("-n", workers, "--junitxml=j.xml", model=writer, fail_on="review", apart=True)
    assert [record["score"] for record in result.records()] == [1, 0.5, 1, 1, 1, 0.5]
    result.pytest.assert_outcomes(passed=4, failed=2)
    cases = list(ElementTree.parse(shop.path / "j.xml").iter("testcase"))
    reviews = [c.get("name") for c in cases if c.find(".//*[@value='review']") is not None]
    assert (len(cases), sorted(reviews)) == (6, ["expressivity[r1]", "expressivity[r5]"])


def test_each_worker_gets_a_gpu(shop, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,3")
    shop.language(rows(4), examples=0, axes=["compression"])
    writer = shop.model(
        "return os.getenv('PYTEST_XDIST_WORKER') + os.getenv('CUDA_VISIBLE_DEVICES')"
    )
    records = shop.run("-n4", model=writer, apart=True).records()
    assert {record["message"] for record in records} == {"gw02", "gw13", "gw22", "gw33"}


@given(st.lists(st.integers(1, 5), min_size=1, max_size=90), st.integers(1, 40), st.integers(1, 8))
def test_chunks_keep_a_cases_modes_together(modes_of_case, most, workers):
    ids = [
        f"c.yaml::m{m}[{case}]" for case, count in enumerate(modes_of_case) for m in range(count)
    ]
    chunks = chunks_of([*ids, "test_own.py::test"], {"c.yaml"}, most, workers)
    assert sorted(chunks) == list(range(len(ids)))
    cases = [{ids[i].partition("[")[2] for i in chunk} for chunk in set(chunks.values())]
    assert sum(map(len, cases)) == len(modes_of_case)
    assert max(map(len, cases)) <= most
    assert len(cases) >= min(workers, len(modes_of_case))
