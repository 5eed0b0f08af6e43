import csv
import json

import pytest
from support.stats import Reader, run_of, store, write_language

from pytest_glossobench.cli.main import main
from pytest_glossobench.results.store.review import load_reviews
from pytest_glossobench.results.store.runs import load_run


class Desk:
    """A stored run and its worksheet."""

    def __init__(self, tmp_path):
        self.language = write_language(tmp_path / "toy")
        self.out, self.sheet = tmp_path / "reports", tmp_path / "sheet.csv"
        self.rerun(Reader())

    def rerun(self, reader):
        def keep(mode, case):
            return mode == "strict_decode" and case.endswith(("red-cup", "blue-cup"))

        self.folder = store(run_of(self.language, reader, extent="filtered", keep=keep), self.out)

    def review(self, *words):
        return main(["review", str(self.folder), *map(str, words)])

    def rows(self):
        with self.sheet.open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def fill(self, *changes, delimiter=","):
        assert self.review("--export", self.sheet) == 0
        rows = self.rows()
        with self.sheet.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=delimiter)
            writer.writeheader()
            writer.writerows(row | change for row, change in zip(rows, changes, strict=True))

    def grades(self):
        found = load_reviews(self.folder, load_run(self.folder))
        return {grade.answer: (grade.grade, grade.comment) for grade in found.values()}


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def test_grades_go_out_and_back_and_leave_the_verdicts_alone(desk, capsys):
    results = (desk.folder / "results.jsonl").read_bytes()
    desk.fill({"grade": " Gist", "comment": "=close; é"}, {}, delimiter=";")
    capsys.readouterr()
    assert desk.review("--import", desk.sheet, "--json") == 0
    counts = json.loads(capsys.readouterr().out)["modes"]["strict_decode"]["pass"]
    assert counts == {"exact": 0, "adequate": 0, "gist": 1, "fail": 0, "ungraded": 1}
    assert desk.grades() == {"red cup": ("gist", "=close; é")}
    assert (desk.folder / "results.jsonl").read_bytes() == results

    desk.fill({}, {"grade": "exact"})
    assert desk.rows()[0]["comment"] == "'=close; é"
    assert desk.review("--import", desk.sheet) == 0
    assert desk.grades() == {"red cup": ("gist", "=close; é"), "blue cup": ("exact", "")}


def test_a_grade_stays_with_the_answer_that_was_graded(desk, capsys, says):
    desk.fill({"grade": "exact"}, {"grade": "fail"})
    desk.review("--import", desk.sheet)
    desk.rerun(Reader(blind_to=["ka"]))
    assert desk.grades() == {"blue cup": ("fail", "")}
    assert desk.review() == 0
    assert desk.review("--import", desk.sheet) == 4
    printed = capsys.readouterr()
    says(printed.out.splitlines()[-1], 1)
    says(printed.err, "sheet.csv:2:")
    desk.rerun(Reader())
    assert len(desk.grades()) == 2


@pytest.mark.parametrize("change", [{"grade": "good"}, {"comment": "hm"}])
def test_one_bad_row_stores_nothing(desk, capsys, change, says):
    desk.fill({"grade": "exact"}, change)
    assert desk.review("--import", desk.sheet) == 4
    says(capsys.readouterr().err, "sheet.csv:3:")
    assert desk.grades() == {}


def test_two_grades_for_one_answer_are_refused(desk, capsys, says):
    desk.fill({}, {})
    desk.fill({"grade": "exact"}, {"grade": "fail", "answer_id": desk.rows()[0]["answer_id"]})
    assert desk.review("--import", desk.sheet) == 4
    says(capsys.readouterr().err, "sheet.csv:3:")


def test_an_export_never_writes_over_work(desk):
    desk.fill({"grade": "exact"}, {})
    for text in (desk.sheet.read_bytes(), b"my notes"):
        desk.sheet.write_bytes(text)
        assert desk.review("--export", desk.sheet) == 4
        assert desk.sheet.read_bytes() == text


@pytest.mark.parametrize("stored", ['{"version": 2}', '{"version": 1}'])
def test_unreadable_grades_are_refused(desk, capsys, stored, says):
    (desk.folder / "reviews.json").write_text(stored)
    assert desk.review() == 4
    says(capsys.readouterr().err, "reviews.json")
