import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from support.models import request, scripted

from pytest_glossobench.models.cache import cache_folder
from pytest_glossobench.models.request import NoAnswer, Reply


def outputs(model, *texts):
    return [it.error_kind or it.output for it in model.ask([request(text) for text in texts])]


def failing_on(bad, error):
    def script(text):
        if text == bad:
            raise error
        return text.upper()

    return script


def entries(folder):
    return [path for path in folder.glob("*/*/*") if not path.name.startswith(".")]


def test_no_request_reaches_a_back_end_twice_even_with_no_disk_cache():
    model, calls = scripted(
        script=lambda text: Reply(error_kind="backend") if text == "x" else text
    )
    assert outputs(model, "a", "x", "a") == ["a", "backend", "a"]
    assert outputs(model, "x", "b", "a") == ["backend", "b", "a"]
    assert calls == [["a", "x"], ["b"]]


def test_a_later_run_asks_only_for_what_failed(tmp_path):
    replies = {"a": "A", "x": Reply(error_kind="backend"), "y": "<think>hm"}
    assert outputs(scripted(tmp_path, replies.get)[0], *"axy") == ["A", "backend", "truncated"]
    model, calls = scripted(tmp_path)
    assert (model.lookup(request("a")), model.lookup(request("x"))) == (Reply("A"), None)
    assert (outputs(model, *"axy"), calls) == (["A", "X", "Y"], [["x", "y"]])


@pytest.mark.parametrize(
    ("settings", "change", "hit"),
    [
        ({}, {"limit": 9}, False),
        ({}, {"primer": "p"}, False),
        ({}, {"stop": ("\n",)}, False),
        ({}, {"reply_start": "("}, False),
        ({}, {"json_keys": ("k",)}, False),
        ({}, {"seed": 1}, True),
        ({"temperature": 1}, {"seed": 1}, False),
        ({"temperature": 1}, {}, True),
    ],
)
def test_the_key_is_the_whole_effective_request(tmp_path, settings, change, hit):
    outputs(scripted(tmp_path, **settings)[0], "a")
    assert bool(scripted(tmp_path, **settings)[0].lookup(request("a", **change))) is hit


def test_only_settings_that_change_a_reply_change_the_key(tmp_path):
    outputs(scripted(tmp_path)[0], "a")
    assert scripted(tmp_path, timeout=5)[0].lookup(request("a"))
    assert not scripted(tmp_path, thinking="on")[0].lookup(request("a"))


def test_a_batch_that_raises_costs_only_the_culprit():
    model, calls = scripted(script=failing_on("c", ValueError("half \ud83d")))
    assert outputs(model, *"abcdef") == ["A", "B", "backend", "D", "E", "F"]
    assert not {"a", "b"} & {text for call in calls[1:] for text in call}
    with pytest.raises(NoAnswer, match=r"ValueError: half \\ud83d"):
        model.generate("c", 8)


def test_half_an_emoji_is_escaped(tmp_path):
    assert outputs(scripted(tmp_path)[0], "\ud83d") == ["\\ud83d"]


def test_an_interrupt_keeps_finished_work(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        outputs(scripted(tmp_path, failing_on("c", KeyboardInterrupt()))[0], *"abcd")
    model, calls = scripted(tmp_path)
    assert (outputs(model, *"abcd"), calls) == (list("ABCD"), [["c", "d"]])


@pytest.mark.parametrize(
    "damage",
    [lambda raw: b"", lambda raw: raw[:-5], lambda raw: raw.replace(b'"A"', b'"\xff"')],
    ids=["empty", "cut", "altered"],
)
def test_a_damaged_entry_is_a_miss_and_is_mended(tmp_path, damage):
    outputs(scripted(tmp_path)[0], "a")
    (entry,) = entries(tmp_path)
    entry.write_bytes(damage(entry.read_bytes()))
    model, calls = scripted(tmp_path)
    assert (outputs(model, "a"), calls) == (["A"], [["a"]])
    assert scripted(tmp_path)[0].lookup(request("a")) == Reply("A")


def test_a_full_disk_costs_only_the_caching(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", full)
    with pytest.warns(UserWarning, match="No space") as warned:
        assert outputs(scripted(tmp_path)[0], *"abc") == list("ABC")
    assert (len(warned), entries(tmp_path)) == (1, [])


def test_a_cache_folder_that_cannot_be_made_costs_only_the_caching(tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(UserWarning, match="cache"):
        assert outputs(scripted(tmp_path / "file")[0], "a") == ["A"]


def test_the_cache_folder_is_the_option_else_the_variable(tmp_path):
    assert (cache_folder("none"), cache_folder(str(tmp_path))) == (None, tmp_path)
    assert cache_folder(None) == Path(os.environ["GLOSSOBENCH_CACHE"])


HOLDER = """
import pathlib, sys, time
from support.models import request, scripted

def script(text):
    print("asking", flush=True)
    sys.stdin.readline()
    time.sleep(0.1)
    return "theirs"

scripted(pathlib.Path(sys.argv[1]), script)[0].ask([request("a")])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="claims need POSIX locks")
@pytest.mark.parametrize(("fate", "answer"), [("finishes", "theirs"), ("dies", "A")])
def test_a_request_that_another_process_is_making_is_awaited(tmp_path, fate, answer):
    command, tests = [sys.executable, "-c", HOLDER, tmp_path], Path(__file__).parents[1]
    with subprocess.Popen(command, cwd=tests, stdin=-1, stdout=-1, text=True) as other:
        assert other.stdout.readline() == "asking\n"

        def script(text):
            other.stdin.close() if fate == "finishes" else other.kill()
            return text.upper()

        model, calls = scripted(tmp_path, script)
        assert outputs(model, "a", "b") == [answer, "B"]
    assert calls[0] == ["b"]


def test_the_request_cap_is_shared_out_and_spares_cached_replies(tmp_path, says):
    outputs(scripted(tmp_path)[0], "a")
    model, calls = scripted(tmp_path, max_requests=4, share=(0, 2))
    assert (outputs(model, *"abcd"), calls) == (["A", "B", "C", "backend"], [["b", "c"]])
    says(model.lookup(request("d")).error, 4, "max_requests")


def test_the_token_cap_charges_what_was_used_and_is_never_passed():
    model, _ = scripted(script=lambda text: Reply("ok", "stop", "", 4, 1), max_tokens=30)
    assert model.estimate_tokens(request("a")) == 12
    assert outputs(model, *"abcde") == ["ok"] * 4 + ["backend"]
    assert "max_tokens" in model.lookup(request("e")).error


def test_an_exception_keeps_its_traceback_out_of_the_reply(pool):
    def faulty_reader(prompt, max_new_tokens):
        return {}["missing"]

    (reply,) = pool.adopt(faulty_reader).ask([request("a")])
    assert reply.error == "KeyError: 'missing'"
    assert "in faulty_reader" in pool.traceback_of(reply.error)
