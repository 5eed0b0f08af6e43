"""Estimates of the time left. The clock is one that only the model moves, 7 s a request."""

import os
import re
import time

import pytest
from support.runs import COUNTING, lines_with, rows


@pytest.fixture
def reader(shop, monkeypatch):
    monkeypatch.setattr(time, "now", 0.0, raising=False)
    monkeypatch.setattr(time, "monotonic", lambda: time.now)
    shop.language(rows(40), examples=0, axes=["compression", "recoverability"])
    return shop.model("time.now += 7\n" + COUNTING)


def test_a_dry_run_scales_the_pace_of_a_short_run(shop, reader, says):
    def forecast(**options):
        return shop.run(decoder=reader, dry_run=True, **options).text

    says(lines_with(forecast(max_rows=12), "--glossobench-max-rows=4"))
    shop.run(decoder=reader, max_rows=2)
    says(lines_with(forecast(max_rows=12), "70 s"))
    says(lines_with(forecast(), "4 min"))


def test_on_a_terminal_one_line_counts_down(shop, reader, capfd, monkeypatch):
    monkeypatch.setattr(os, "isatty", lambda descriptor: True)
    shop.run("-s", decoder=reader, max_rows=12)
    drawn = capfd.readouterr().err
    shown = re.findall(r"recoverability, about (\d+) s left", drawn)
    assert (shown[-3:], "\n" in drawn) == (["21", "14", "7"], False)


def test_a_log_gets_no_stream_of_progress_lines(shop, reader, capfd):
    shop.run("-s", decoder=reader)
    assert (time.now, capfd.readouterr().err) == (280, "")
