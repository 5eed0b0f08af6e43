import json

import pytest

from pytest_glossobench.cli.main import main
from pytest_glossobench.games.veyru.manual import Treatment

RIGHT = Treatment(procedure=6, face="left", seconds=15, intensity="firm").text


def credulous(prompt, max_new_tokens):
    reading = '{"procedure": "6", "face": "Left", "seconds": 15, "intensity": "firm"}'
    return "No idea." if "Kick" in prompt else reading


@pytest.fixture
def labels(tmp_path):
    rows = [(RIGHT, "true"), (RIGHT, "FALSE"), ("P6L15f", "false"), ("Kick it.", "false")]
    lines = [f"6\t15\tleft\tfirm\t{action}\t{label}\n" for action, label in rows]
    path = tmp_path / "labels.tsv"
    path.write_text("procedure\tseconds\tface\tintensity\taction\tlabel\n" + "".join(lines))
    return path


def test_the_naive_reader_is_measured(labels, capsys):
    assert main(["veyru", "audit-judge", str(labels), "--json"]) == 0
    audit = json.loads(capsys.readouterr().out)
    assert audit["verdicts"] == [True, True, False, False]
    assert (audit["n"], audit["accuracy"], audit["false_accept_rate"]) == (4, 0.75, 1 / 3)
    assert sum(part["n"] for part in audit["parts"].values()) == 4
    assert main(["veyru", "audit-judge", str(labels), "--explain"]) == 0
    assert "labels.tsv:3: labelled false" in capsys.readouterr().out


def test_a_model_is_measured_and_its_failures_count(labels, capsys):
    spec = f"python:{__name__}:credulous"
    assert main(["veyru", "audit-judge", str(labels), "--json", "--judge", spec]) == 1
    audit = json.loads(capsys.readouterr().out)
    assert audit["verdicts"] == [True, True, True, False]
    assert (audit["accuracy"], audit["errors"]) == (0.25, 1)


def test_a_bad_cell_is_named(labels, capsys, says):
    labels.write_text(labels.read_text().replace("FALSE", "maybe"))
    assert main(["veyru", "audit-judge", str(labels)]) == 4
    says(capsys.readouterr().err, "labels.tsv:3:", "label", "'maybe'")
