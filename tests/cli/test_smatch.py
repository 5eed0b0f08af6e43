import csv
import json
import re

import pytest

from pytest_glossobench.cli.main import main
from pytest_glossobench.metrics import alignment

CAT = "(s / sleep-01 :ARG0 (c / cat))"


@pytest.fixture
def smatch(tmp_path, capsys):
    def run(a, b, *options):
        for name, text in (("a.amr", a), ("b.amr", b)):
            (tmp_path / name).write_text(text, "utf-8")
        status = main(["smatch", str(tmp_path / "a.amr"), str(tmp_path / "b.amr"), *options])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(("top", "column"), [("concept", "matched"), ("any", "matched_top_any")])
def test_every_reference_pair_is_matched(reference_data, capsys, top, column):
    folder = reference_data / "amr"
    files = [str(folder / "a.amr"), str(folder / "b.amr")]
    assert main(["smatch", *files, f"--top={top}", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    lines = (folder / "expected.tsv").read_text("utf-8").splitlines()
    assert [(p["id"], p["triples_a"], p["triples_b"], p["matched"]) for p in result["pairs"]] == [
        (row["id"], int(row["triples_a"]), int(row["triples_b"]), int(row[column]))
        for row in csv.DictReader(lines, delimiter="\t")
    ]
    assert (len(result["pairs"]), result["unproven"]) == (1200, 0)


def test_the_first_file_is_the_prediction(smatch, says):
    status, out, err = smatch("(s / sleep-01)", CAT)
    assert (status, err) == (0, "")
    assert re.findall(r"\d\.\d{4}", out) == ["0.6667", "1.0000", "0.5000"]  # F1, precision, recall
    says(out)


@pytest.mark.parametrize("bad", ["()", CAT[:-1], f"{CAT} :time now", "# ::id gave-up", "\x1b[2J"])
def test_a_malformed_prediction_scores_zero_and_fails(smatch, bad):
    status, out, err = smatch(f"{CAT}\n\n{bad}\n", f"{CAT}\n\n{CAT}\n", "--json")
    result = json.loads(out)
    assert (status, result["errors"], result["recall"]) == (1, 1, 0.5)
    assert [(pair["f1"], bool(pair["error"])) for pair in result["pairs"]] == [(1, 0), (0, 1)]
    assert "a.amr:3: " in err
    assert "\x1b" not in err


def test_every_malformed_gold_graph_is_listed_and_nothing_is_scored(smatch, says):
    status, out, err = smatch(f"{CAT}\n\n{CAT}", "()\n\n# ::id 2\n(a / x\n  :r (a / y))")
    assert (status, out) == (4, "")
    says(err, "b.amr:1:", "b.amr:5:", "'a'")


def test_unequal_counts_are_refused_at_the_place_where_ids_part(smatch, says):
    one, two, three = (f"# ::id {n}\n{CAT}\n\n" for n in (1, 2, 3))
    status, out, err = smatch(one + three, one + two + three)
    assert (status, out) == (4, "")
    says(err, "a.amr:4:", " 2 ", " 3 ")


@pytest.mark.parametrize("heading", ["", "# ::id 1\n"])
def test_a_prediction_with_two_roots_is_one_malformed_pair(smatch, heading):
    two = f"{heading}{CAT}\n(d / dog)\n\n{CAT}\n"
    status, out, err = smatch(two, f"{CAT}\n\n{CAT}\n", "--json")
    assert (status, [pair["f1"] for pair in json.loads(out)["pairs"]]) == (1, [0, 1])
    assert f"a.amr:{2 + bool(heading)}: " in err
    status, _, err = smatch(f"{CAT}\n\n{CAT}\n", two)
    assert (status, f"b.amr:{2 + bool(heading)}: " in err) == (4, True)


def test_graphs_may_stand_one_to_a_line(smatch):
    assert smatch(f"{CAT}\n" * 3, f"{CAT}\n\n" * 3)[0] == 0
    status, _, err = smatch(f"{CAT}\n" * 3, CAT)
    assert (status, "a.amr:2: " in err) == (4, True)


def test_unequal_ids_are_a_warning(smatch, says):
    status, _, err = smatch(f"# ::id x\n{CAT}", f"# ::id y\n{CAT}")
    assert status == 0
    says(err, "'x'", "'y'")


def test_an_empty_file_is_refused(smatch, says):
    status, _, err = smatch("\n", CAT)
    assert status == 4
    says(err, "a.amr:")


def test_an_unproven_pair_shows_its_bounds(smatch, monkeypatch, says):
    monkeypatch.setattr(alignment, "LINK_LIMIT", 0)
    status, out, _ = smatch("(s / sleep-01 :ARG0 (d / dog))", CAT)
    assert status == 0
    says(out, "0.5000", "0.7500")
