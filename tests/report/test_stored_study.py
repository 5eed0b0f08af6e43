"""The page of a study that an earlier version stored."""

from support.runs import ROOT

from pytest_glossobench.cli.main import main


def test_it_names_no_source_where_none_was_stored(tmp_path):
    [card] = (ROOT / "tests/results/stored_v2_release").glob("*study*/scorecard.json")
    assert main(["report", str(card.parent), "--to", str(tmp_path)]) == 0
    assert "None" not in (tmp_path / "report.md").read_text("utf-8")
