import subprocess
import sys

import pytest
from support.folders import refused
from support.models import request

from pytest_glossobench.errors import InputError
from pytest_glossobench.models.local import base
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.request import Message, NoAnswer, Reply, Request
from pytest_glossobench.models.settings import ModelSettings

MODULE = """
def echo(prompt, max_new_tokens):
    return prompt

def nothing(prompt, max_new_tokens):
    pass

class Loud:
    def generate(self, prompt, max_new_tokens):
        return prompt.upper()

class Broken(Loud):
    attempts = 0

    def __init__(self):
        Broken.attempts += 1
        raise OSError("no weights")

number = 3
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_models.py").write_text(MODULE)
    yield tmp_path / "my_models.py"
    sys.modules.pop("my_models", None)


def test_an_object_gets_one_prompt_with_the_case_last(pool, module):
    roles = ("system", "user", "assistant", "user")
    chat = Request(tuple(map(Message, roles, ("primer", "q", "a", "case"))), 8)
    model = pool.open("python:my_models:echo")
    assert model.ask([chat]) == [Reply("primer\n\nq\na\n\ncase")]
    assert not model.batches
    assert pool.open("python:my_models:Loud").generate("hi", 8) == "HI"
    with pytest.raises(NoAnswer, match="returned NoneType"):
        pool.open("python:my_models:nothing").generate("hi", 8)


def test_editing_the_module_empties_its_cache(tmp_path, module):
    def opened():
        return ModelPool(tmp_path / "cache").open("python:my_models:echo")

    opened().ask([request("a")])
    assert opened().lookup(request("a"))
    module.write_text(MODULE + "# edited")
    assert not opened().lookup(request("a"))


def test_a_failed_load_is_tried_once(pool, module):
    model = pool.open("python:my_models:Broken")
    replies = model.ask([request("a"), request("b")]) + model.ask([request("c")])
    assert all("no weights" in reply.error for reply in replies)
    assert sys.modules["my_models"].Broken.attempts == 1


@pytest.mark.parametrize(
    "spec",
    [
        *("python:my_models", "python:my_modles:echo", "python:my_models:ecko"),
        *("python:my_models:number", "missing.gguf", "./missing", ".", "vllm:model"),
        "http://127.0.0.1/v1",
    ],
)
def test_a_bad_spec_is_refused_when_opened(module, spec, says, monkeypatch):
    monkeypatch.chdir(module.parent)
    says(refused(ModelPool(None).open, spec))


def test_a_config_runs_code_only_if_trusted(pool, module):
    config = module.with_name("config.yaml")
    with pytest.raises(InputError, match=r"config.yaml: .*--glossobench-trust"):
        pool.open("python:my_models:echo", config)
    assert "my_models" not in sys.modules
    trusting = ModelPool(None, trusted=True)
    assert trusting.open("python:my_models:echo", config) is trusting.open("python:my_models:echo")


class Fixed:
    def __init__(self, answer, **attributes):
        self.generate = lambda prompt, max_new_tokens: answer
        vars(self).update(attributes)


def test_a_fixture_s_object_is_adopted_once(pool):
    target = Fixed("a")
    model = pool.adopt(target)
    assert model is pool.adopt(target) is pool.adopt(model)
    assert (model.name, pool.adopt(Fixed("a", name="mine")).name) == ("Fixed", "mine")


@pytest.mark.parametrize(
    ("first", "second", "answer"), [(None, None, "new"), (1, 2, "new"), (1, 1, "old")]
)
def test_an_adopted_object_is_cached_only_by_its_cache_key(tmp_path, first, second, answer):
    ModelPool(tmp_path).adopt(Fixed("old", cache_key=first)).generate("x", 1)
    assert ModelPool(tmp_path).adopt(Fixed("new", cache_key=second)).generate("x", 1) == answer


def test_another_package_adds_a_back_end(pool, tmp_path, monkeypatch):
    info = tmp_path / "extra-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: extra\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[glossobench.backends]\nloud = support.models:Scripted")
    monkeypatch.syspath_prepend(tmp_path)
    assert pool.open("loud:anything").generate("hi", 8) == "HI"


def test_a_file_is_known_by_its_content_and_found_beside_the_config(tmp_path, monkeypatch):
    monkeypatch.setattr(base, "find_spec", lambda name: True)

    def revision(name, content):
        (tmp_path / name).write_text(content)
        model = ModelPool(tmp_path / "cache").open(name, tmp_path / "config.yaml")
        return model.describe()["revision"]

    assert revision("a.gguf", "abc").startswith("sha256:ba7816bf8f01cfea")
    assert revision("a.gguf", "abc") == revision("b.gguf", "abc") != revision("a.gguf", "abcd")


def test_a_missing_extra_gives_its_install_command(pool, monkeypatch):
    monkeypatch.setattr(base, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'pip install "\.\[transformers\]"'):
        pool.open(ModelSettings(spec="org/model", revision="a" * 40))


CACHED_RUN = """
import pathlib, sys
from pytest_glossobench.models.pool import ModelPool

model = ModelPool(pathlib.Path("cache")).open("org/model")
print(model.generate("a", 8), model.describe()["revision"])
print({"torch", "transformers", "httpx", "numpy"} & set(sys.modules))
"""


def test_a_cache_answers_with_no_weights_torch_or_network(tmp_path, monkeypatch):
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    ref = tmp_path / "hub/models--org--model/refs/main"
    ref.parent.mkdir(parents=True)
    ref.write_text("c" * 40)
    monkeypatch.setattr(base.LocalBackend, "generate", lambda self, requests: [(0, Reply("kept"))])
    monkeypatch.setattr(base, "find_spec", lambda name: True)
    ModelPool(tmp_path / "cache").open("org/model").generate("a", 8)

    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "empty"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    printed = subprocess.check_output([sys.executable, "-c", CACHED_RUN], cwd=tmp_path, text=True)
    assert printed == f"kept {'c' * 40}\nset()\n"

    monkeypatch.setattr(base, "find_spec", lambda name: None)
    assert ModelPool(tmp_path / "cache").open("org/model").generate("a", 8) == "kept"
    monkeypatch.setattr(base, "find_spec", lambda name: True)
    ref.write_text("d" * 40)
    assert not ModelPool(tmp_path / "cache").open("org/model").lookup(request("a"))
