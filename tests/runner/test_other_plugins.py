"""A small language under the plugins that many projects have."""

import html
import json
import re
import time
from xml.etree import ElementTree

import pytest
from support.models import MockServer, completion
from support.runs import COUNTING, rows

FLAKY = """
seen = model.__dict__.setdefault("seen", set())
if last not in seen:
    seen.add(last)
    raise ConnectionError("try again")
"""


@pytest.fixture
def small(shop):
    shop.language(rows(6), examples=0, axes=["recoverability"])
    return shop


@pytest.fixture
def server():
    server = MockServer()
    yield server
    server.stop()


def test_a_batch_has_the_time_of_all_its_cases(shop, server):
    pytest.importorskip("pytest_timeout")

    def slowly(body):
        time.sleep(0.2)
        return completion(json.dumps({"n": body["messages"][-1]["content"][-1]}))

    server.answer = slowly
    reader = {"spec": f"slow@{server.url}", "concurrency": 1}
    shop.language(rows(10), examples=0, axes=["recoverability"], decoder_model=reader)
    result = shop.run("--timeout=1.5", trust=True)
    assert (result.ret, result.score("recoverability")) == (0, 1)


def test_a_case_that_hangs_still_times_out_alone(small):
    pytest.importorskip("pytest_timeout")
    reader = small.model("if last == 'z0': time.sleep(60)\n" + COUNTING)
    result = small.run("--timeout=1", decoder=reader)
    (lost,) = [record for record in result.records() if record["error_kind"]]
    assert (result.ret, lost["id"], "Timeout (>1.0s)" in lost["reason"]) == (1, "r0", True)


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_rerun_asks_the_model_again(small, workers):
    pytest.importorskip("pytest_rerunfailures")
    words = ("--reruns=1", "-n", workers, "--junitxml=j.xml")
    result = small.run(*words, decoder=small.model(FLAKY + COUNTING), apart=workers != "0")
    assert (result.ret, result.score("recoverability"), result.card["gates"]) == (0, 1, [])
    assert result.pytest.parseoutcomes()["rerun"] == 6
    last = list(ElementTree.parse(small.path / "j.xml").iter("testcase"))[-1]
    assert [it.get("value") for it in last.iterfind(".//*[@name='verdict']")] == ["pass"]


def test_reruns_do_not_hide_a_model_that_stays_down(small):
    pytest.importorskip("pytest_rerunfailures")
    result = small.run("--reruns=2", decoder=small.model("raise OSError"))
    assert (result.ret, result.card["axes"]["recoverability"]["errors"]) == (1, 6)


def test_the_html_report_shows_verdicts_and_reasons_as_text(small):
    pytest.importorskip("pytest_html")
    reader = small.model("""if last == 'z1': return '{"n": "<b>"}'\n""" + COUNTING)
    assert small.run("--html=page.html", decoder=reader, min="ms:0").ret == 0
    page = (small.path / "page.html").read_text()
    tests = json.loads(html.unescape(re.search(r'data-jsonblob="(.*?)"', page, re.S)[1]))["tests"]
    (review,) = tests["lang/config.yaml::recoverability[r1]"]
    assert review["verdict"] == "review"
    assert "n is &#x27;&lt;b&gt;&#x27;" in review["resultsTableRow"][3]
    assert {len(row["resultsTableRow"]) for (row,) in tests.values()} == {6}
