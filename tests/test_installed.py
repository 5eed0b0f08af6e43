"""What any installation must hold. `make compat` runs these on the wheel, with no extras."""

import importlib.util
import shutil
import sys
from importlib import resources
from pathlib import Path

import pytest

import pytest_glossobench

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["starter", "emoji100", "tokipona", "veyru"])
def test_bundled_languages_run_by_name(shop, name):
    command = shutil.which("glossobench", path=Path(sys.executable).parent)
    result = shop.pytester.run(command, "run", "--config", name, "--decoder", "none", timeout=300)
    assert result.ret == 0
    assert list(shop.path.glob("reports/*/v1/*/report.html"))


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
