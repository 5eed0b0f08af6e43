"""Reports stay in proportion at any size, and say what they leave out."""

import json
import re
from dataclasses import replace

import pytest
from support.report import with_mode

from pytest_glossobench.core.outcome import Exchange, Record, Summary, Table
from pytest_glossobench.models.request import Message
from pytest_glossobench.report.pages import run_pages

pytestmark = pytest.mark.slow


def drawn(run, tmp_path):
    pages = run_pages(run, tmp_path)
    assert len(pages["report.html"].encode()) < 10_000_000
    assert len(pages["report.md"].encode()) <= 1_000_000
    book = json.loads(re.search(r'application/json">(.*?)</script>', pages["report.html"])[1])
    return pages, book


def test_of_many_cases_the_worst_are_listed(modelless, tmp_path, says):
    records = [Record(mode="rhyme", id=f"r{n}", verdict="review", score=0.5) for n in range(20_000)]
    records += [
        Record(mode="rhyme", id="lowest", verdict="review", score=0.1),
        Record(mode="rhyme", id="unanswered", verdict="error", error_kind="parse", score=0),
    ]
    run = with_mode(replace(modelless, records=()), "rhyme", Summary(score=0.5, n=20_002), records)
    pages, book = drawn(run, tmp_path)
    assert {"lowest", "unanswered"} <= set(book["texts"])
    assert re.search(rf"{len(book['cases']):,}\D+20,002", pages["report.html"])
    says(re.search("## Cases\n\n(.*)", pages["report.md"])[1], "2,000", "20,002")
    assert len(re.findall(r"^\| \w+ \| (?:review|error)", pages["report.md"], re.M)) == 2000
    assert "| lowest | review |" in pages["report.md"]


def test_long_prompts_give_way_before_cases_do(modelless, tmp_path):
    def record(n):
        chat = (Message("user", f"{n} {'<🧲' * 5000}"),)
        exchanges = (Exchange(label="read", messages=chat, output=str(n)),)
        return Record(mode="rhyme", id=f"r{n}", verdict="pass", score=1, exchanges=exchanges)

    summary, records = Summary(score=1, n=300), map(record, range(300))
    pages, book = drawn(
        with_mode(replace(modelless, records=()), "rhyme", summary, records), tmp_path
    )
    assert len(book["cases"]) == 300
    kept = [exchanges for *_, (*_, exchanges), _ in book["cases"] if exchanges]
    assert re.search(rf'class="notice plain">\D*{300 - len(kept)}\D', pages["report.html"])
    for n, [(chat, _, output, *_)] in enumerate(kept):
        assert book["texts"][output] == str(n)
        assert book["texts"][book["turns"][chat][2]].startswith(f"{n} <")


def test_a_huge_table_is_cut_and_says_so(modelless, tmp_path):
    table = Table(title="Verses", columns=("verse",), rows=(('"' * 600,),) * 6000)
    summary = Summary(score=1, n=1, tables=(table,), notes=("z" * 11_000_000,))
    pages, _ = drawn(with_mode(modelless, "rhyme", summary, []), tmp_path)
    for text in pages.values():
        assert re.search(r"[\d,]+ of 6,000", text)
        assert "11,000,000" in text
