import pytest
from pydantic import ValidationError

from pytest_glossobench.errors import InputError
from pytest_glossobench.models import devices
from pytest_glossobench.models.devices import claim_devices, cpu_threads, portion
from pytest_glossobench.models.settings import ModelSettings


@pytest.mark.parametrize(
    ("spec", "backend", "name"),
    [
        ("org/model", "hf", "org/model"),
        ("/home/ann/tuned/", "hf", "tuned"),
        ("C:\\Users\\ann\\tuned", "hf", "tuned"),
        ("~/models/small.GGUF", "gguf", "small.GGUF"),
        ("org/repo:small.gguf", "gguf", "org/repo:small.gguf"),
        ("qwen3:8b@http://gpu.example:11434/v1", "api", "qwen3:8b"),
        ("@cf/llama@https://gpu.example/v1", "api", "@cf/llama"),
        ("/srv/m.gguf@http://gpu.example/v1", "api", "m.gguf"),
        ("python:mine:model", "python", "python:mine:model"),
    ],
)
def test_a_spec_tells_its_back_end_and_a_dump_hides_its_place(spec, backend, name):
    settings = ModelSettings.model_validate(spec)
    again = ModelSettings.model_validate_json(settings.model_dump_json())
    assert (settings.backend, settings.name) == (again.backend, again.spec) == (backend, name)


@pytest.mark.parametrize(
    "bad", ["", "https://gpu.example/v1", "@http://gpu.example/v1", {"spec": "m", "timeout": 0}]
)
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValidationError):
        ModelSettings.model_validate(bad)


def test_workers_take_the_visible_gpus_in_turn(environment):
    claimed = []
    for worker in range(4):
        environment["CUDA_VISIBLE_DEVICES"] = "2,3"
        claim_devices(worker, 4)
        claimed.append(environment["CUDA_VISIBLE_DEVICES"])
    assert claimed == ["2", "3", "2", "3"]


def test_workers_divide_the_threads(environment):
    environment["MB_CPU_THREADS"] = "8"
    claim_devices(1, 4)
    assert environment["OMP_NUM_THREADS"] == "2"
    assert "CUDA_VISIBLE_DEVICES" not in environment
    assert (cpu_threads((0, 1)), cpu_threads((11, 12))) == (8, 1)
    assert [portion(10, (worker, 4)) for worker in range(4)] == [3, 3, 2, 2]


@pytest.mark.parametrize(("others", "policy"), [(2, None), (3, "PASSIVE")])
def test_threads_spin_only_on_free_cores(environment, monkeypatch, others, policy):
    monkeypatch.setattr("os.cpu_count", lambda: 4)
    monkeypatch.setattr(devices, "_other_running_tasks", lambda: others)
    devices.stop_spinning_if_busy(threads=2)
    assert environment.get("OMP_WAIT_POLICY") == policy


def test_a_bad_thread_count_is_named(environment):
    environment["MB_CPU_THREADS"] = "many"
    with pytest.raises(InputError, match=r"MB_CPU_THREADS.*'many'"):
        cpu_threads((0, 1))
