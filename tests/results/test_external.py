import pytest
from support.folders import refused, write_folder

from pytest_glossobench.results.compare.external import read_scores


def scores(tmp_path, text):
    return read_scores(write_folder(tmp_path, {"s.csv": text}) / "s.csv")


@pytest.mark.parametrize(
    "text",
    [
        "model_id;score\na;0,25\nb;1,125\n",
        'Model,Score\na,"0,25"\nb,"1,125"\n',
        "model_id\tms\na\t25 %\nb\t112.5%\n",
    ],
)
def test_numbers_are_read_as_spreadsheets_show_them(tmp_path, text):
    assert scores(tmp_path, text) == {"a": 0.25, "b": 1.125}


@pytest.mark.parametrize(
    ("a", "b"), [("0.5", "1,234"), ("0,5", "1.234"), ("0,5", "1\u00a0234,0"), ("5E-1", "1'234")]
)
def test_the_column_tells_what_marks_thousands(tmp_path, a, b):
    assert scores(tmp_path, f"model_id;score\na;{a}\nb;{b}\nTotal;9\n") == {"a": 0.5, "b": 1234}


@pytest.mark.parametrize(("a", "b"), [("987", "1,234"), ("0.5", "0,25")])
def test_a_comma_that_could_be_either_is_refused(tmp_path, a, b):
    [problem] = refused(scores, tmp_path, f"model_id;score\na;{a}\nb;{b}\n")
    assert problem.startswith("s.csv:3: the score of 'b'")


def test_a_table_with_no_header_is_told_to_add_one(tmp_path):
    assert "Add a header" in refused(scores, tmp_path, "a;0,15\nb;0,25\n")[0]
