import pytest

from pytest_glossobench.cli.main import main
from pytest_glossobench.language.load import load_folder, load_language
from pytest_glossobench.language.locate import bundled_languages


def test_init_writes_the_preset_and_overwrites_nothing(tmp_path, capsys, says):
    assert main(["init", str(tmp_path / "mine")]) == 0
    assert load_language(tmp_path / "mine").config.preset == "local"
    assert main(["init", str(tmp_path / "mine"), "--from", "emoji100"]) == 4
    says(capsys.readouterr().err, "mine/")
    assert not (tmp_path / "mine" / "cases").exists()


@pytest.mark.parametrize("name", bundled_languages())
def test_a_copy_of_a_bundled_language_has_all_its_cases(tmp_path, name):
    assert main(["init", str(tmp_path / "mine"), "--from", name]) == 0
    original, folder = load_language(name), load_folder(tmp_path / "mine")
    copy = folder.language
    assert (copy.id, copy.primer, folder.notes) == ("mine", original.primer, ())
    assert {case.id for case in copy.cases} == {case.id for case in original.cases}
    said = [case.expressions.get(original.id) for case in original.graph_cases]
    assert [case.expressions.get("mine") for case in copy.graph_cases] == said
