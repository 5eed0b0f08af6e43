"""`device: auto` and `dtype: auto`, on a machine that pretends to have a GPU or not."""

import json

import pytest
from support.models import request

from pytest_glossobench.models.backends.gguf import GgufBackend
from pytest_glossobench.models.backends.hf import TransformersBackend
from pytest_glossobench.models.local import base, placement
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.request import Reply
from pytest_glossobench.models.settings import ModelSettings


class Machine:
    def __init__(self, folder, monkeypatch):
        self.folder, self.asked, self.device = folder, 0, "cuda"
        self.driver = folder / "driver"
        self.driver.touch()
        (folder / "config.json").write_text(json.dumps({"torch_dtype": "bfloat16"}))
        for name in ("model.safetensors", "model.gguf"):
            (folder / name).touch()
        monkeypatch.setattr(placement.sys, "platform", "linux")
        monkeypatch.setattr(placement, "_DRIVERS", [str(self.driver)])
        monkeypatch.setattr(placement.metadata, "version", lambda name: "1")
        monkeypatch.setattr(base, "find_spec", lambda name: True)
        monkeypatch.setattr(TransformersBackend, "ask_for_device", self.ask)
        monkeypatch.setattr(GgufBackend, "ask_for_device", self.ask)
        monkeypatch.setattr(TransformersBackend, "load", lambda backend: backend.resolved)
        monkeypatch.setattr(
            TransformersBackend, "generate", lambda it, _: [(0, Reply(it._engine().dtype))]
        )

    def ask(self):
        self.asked += 1
        return self.device

    def open(self, file="", **settings):
        spec = str(self.folder / file)
        return ModelPool(self.folder / "cache").open(ModelSettings(spec=spec, **settings))

    def recorded(self, file="", **settings):
        described = self.open(file, **settings).describe()
        return described["device"], described.get("dtype")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return Machine(tmp_path, monkeypatch)


def test_what_auto_came_to_is_recorded(machine):
    assert machine.recorded() == ("cuda", "bfloat16")
    assert machine.recorded(device="cuda:1", dtype="float16") == ("cuda:1", "float16")
    assert machine.recorded(device="cpu") == ("cpu", "float32")
    machine.driver.unlink()
    assert machine.recorded() == ("cpu", "float32")


def test_a_gguf_file_is_recorded_as_on_the_cpu_if_there_is_no_gpu(machine):
    assert machine.recorded("model.gguf") == ("gpu", None)
    machine.driver.unlink()
    assert machine.recorded("model.gguf", device="cuda") == ("cpu", None)


def test_one_cache_keeps_float32_and_sixteen_bit_replies_apart(machine, monkeypatch):
    assert machine.open().generate("a", 8) == "bfloat16"
    assert machine.open(device="cuda:1", dtype="bfloat16").lookup(request("a"))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    machine.device = "cpu"
    assert machine.open().generate("a", 8) == "float32"
    assert machine.open(device="cpu", dtype="float32").lookup(request("a"))


def test_a_cached_run_on_a_gpu_does_not_ask_torch(machine):
    machine.open().generate("a", 8)
    machine.asked = 0
    assert machine.open().generate("a", 8) == "bfloat16"
    assert machine.asked == 0


def test_a_gpu_that_starts_to_work_is_found_when_the_model_next_loads(machine):
    machine.device = "cpu"
    assert machine.open().generate("a", 8) == "float32"
    machine.device = "cuda"
    assert machine.open().generate("b", 8) == "float32"
    assert machine.open().generate("b", 8) == "bfloat16"
