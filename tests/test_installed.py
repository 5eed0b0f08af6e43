"""What any installation must hold. `make compat` runs these on the wheel, with no extras."""

import csv
import importlib.util
import shutil
import sys
from importlib import resources
from pathlib import Path

import pytest

import pytest_glossobench

pytestmark = pytest.mark.slow


def run_command(shop, *arguments):
    """The installed command, run far from the checkout. Gives the run's folder."""
    command = shutil.which("glossobench", path=Path(sys.executable).parent)
    assert shop.pytester.run(command, "run", *arguments, timeout=300).ret == 0
    (page,) = shop.path.glob("reports/*/v1/*/report.html")
    return page.parent


def groups_of(folder):
    with (folder / "groups.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", ["starter", "emoji100", "tokipona", "veyru"])
def test_bundled_languages_run_by_name(shop, name):
    assert run_command(shop, "--config", name, "--decoder", "none").name == "no-model"


def test_a_run_with_no_model_never_imports_torch(shop):
    shop.pytester.makepyfile(torch="raise SystemExit('torch was imported')")
    result = shop.run(config="starter", decoder="none", apart=True)
    assert (result.ret, list(result.card["axes"])) == (0, ["compression", "expressivity"])


@pytest.mark.skipif(bool(importlib.util.find_spec("torch")), reason="the extra is installed")
def test_a_missing_extra_gives_its_install_command(shop):
    result = shop.run(config="starter", apart=True)
    assert result.ret == 4
    assert "pip install" in result.text
    assert "[transformers]" in result.text


def test_the_package_is_typed_and_ships_its_schemas():
    package = resources.files(pytest_glossobench)
    for name in ("py.typed", "schemas/config.schema.json", "schemas/cases.schema.json"):
        assert package.joinpath(name).is_file()


def test_the_public_names():
    names = {name: getattr(pytest_glossobench, name) for name in pytest_glossobench.__all__}
    assert isinstance(names["load_language"]("starter"), names["Language"])
    with pytest.raises(names["GlossobenchError"]):
        names["load_run"]("nowhere")


def test_the_preset_runs(shop):
    shop.pytester.makepyfile(first="def model(prompt, max_new_tokens): return 'A'")
    options = ["--preset", "local", "--max-rows", "4", "--fail-on", "gate"]
    folder = run_command(shop, "--config", "starter", "--decoder", "python:first:model", *options)
    axes = pytest_glossobench.load_run(folder).scorecard.axes
    assert axes["choice"].score == pytest.approx(1 / 4)  # One letter always is right once in four.
    assert axes["transparency"].score == pytest.approx(1 / 2)
    assert "word_for_word" in axes["recoverability"].controls
    assert axes["learnability"].score > 0.1  # This reader earns 0, so the built-in learner took it.


def test_a_study_runs(shop):
    words = {0: ["ka", "mi"], 1: ["ka", "ka"]}
    rows = [
        {"generation": generation, "meaning": meaning, "ailang": word}
        for generation in words
        for meaning, word in zip(["red", "blue"], words[generation], strict=True)
    ]
    shop.language(rows, study={"by": ["generation"], "time": "generation"})
    first, second = groups_of(run_command(shop, "--config", "lang"))
    assert (float(first["expressivity"]), float(second["expressivity"])) == (1, 0.5)
    assert float(second["transmission_error"]) == 0.5


def test_the_bundled_chain_runs(shop):
    languages = groups_of(run_command(shop, "--config", "chain", "-k", "none and seed2"))
    assert [int(language["generation"]) for language in languages] == list(range(11))
    assert float(languages[-1]["expressivity"]) < float(languages[0]["expressivity"]) == 1
