"""One corpus of many languages. Expected values are worked out here, or published."""

import csv
import json
import random
from itertools import product
from statistics import fmean, stdev

import pandas
import pytest
import yaml
from scipy import stats
from support.runs import COUNTING, lines_with, rows
from support.stats import run_of, store

from pytest_glossobench import GlossobenchError, load_language, load_run
from pytest_glossobench.results.compare.comparison import compare_runs

MEANINGS = [f"{colour} {thing}" for colour, thing in product("rgb", ("key", "cup", "hat"))]
DESIGN = {"by": ["pressure", "chain", "generation"], "time": "generation", "unit": "chain"}


def distinct_words(pressure, chain, generation):
    return 9 if generation == 1 else {"free": 1 + chain, "filter": 6 + chain}[pressure]


def chains():
    """A language with k distinct words for nine meanings has an expressivity of k / 9."""
    return [
        {"pressure": key[0], "chain": key[1], "generation": key[2], "meaning": meaning}
        | {"ailang": "w" + "abcdefghi"[place % distinct_words(*key)]}
        | {"meaning_slots": dict(zip(("colour", "thing"), meaning.split(), strict=True))}
        for key in product(("free", "filter"), (0, 1, 2), (1, 2, 10))
        for place, meaning in enumerate(MEANINGS)
    ]


def write(folder, corpus, **config):
    folder.mkdir(exist_ok=True)
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, corpus)))
    (folder / "config.yaml").write_text(
        yaml.safe_dump({"language": "s", "corpus": "corpus.jsonl"} | config)
    )
    return folder


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    return run_of(write(tmp_path_factory.mktemp("study"), chains(), study=DESIGN), None)


def test_each_language_is_scored_on_its_own_rows(studied):
    table = pandas.DataFrame(studied.rows("groups"))
    keys = zip(table.pressure, table.chain.astype(int), table.generation.astype(int), strict=True)
    expected = [distinct_words(*key) / 9 for key in keys]
    assert list(table.expressivity) == pytest.approx(expected)
    assert (len(table), set(table.n)) == (18, {9})
    assert studied.scorecard.axes["expressivity"].score == pytest.approx(fmean(expected))
    assert studied.scorecard.structure["topsim"] == pytest.approx(table.topsim.mean())


def test_transmission_error_follows_each_unit_in_the_order_of_time(studied):
    errors = {
        group.key["generation"]: group.measures["transmission_error"]
        for group in studied.scorecard.study.groups
        if (group.key["pressure"], group.key["chain"]) == ("free", "0")
    }
    # Eight of the nine words change one of their two letters, and then none does.
    assert errors == {"1": None, "2": pytest.approx(8 / 9 / 2), "10": 0}


def test_intervals_and_tests_count_units(studied):
    study = studied.scorecard.study
    kept, lost = ([distinct_words(it, c, 10) / 9 for c in range(3)] for it in ("filter", "free"))
    point = next(it for it in study.points if (it.condition, it.time) == ("filter", "10"))
    low = fmean(kept) - stats.t.ppf(0.975, 2) * stdev(kept) / 3**0.5
    assert point.measures["expressivity"].ci[0] == pytest.approx(low)
    (test,) = (it for it in study.tests if it.measure == "expressivity")
    welch = stats.ttest_ind(kept, lost, equal_var=False)
    assert (test.a, test.time, test.n_a, test.p) == ("filter", "10", 3, pytest.approx(welch.pvalue))
    assert test.ci == pytest.approx(tuple(welch.confidence_interval()))
    assert len({record.cluster for record in studied.records}) == 6


def test_with_no_unit_conditions_are_paired_by_meaning(tmp_path):
    corpus = [
        {"id": n, "style": style, "meaning": f"the meaning {n:03}", "ailang": f"{n:0{size}}"}
        for (style, size), n in product({"terse": 3, "long": 9}.items(), range(8))
    ]
    study = run_of(write(tmp_path, corpus, study={"by": "style"}), None).scorecard.study
    (test,) = (it for it in study.tests if it.measure == "compression")
    assert (test.a, test.diff, test.p) == ("long", pytest.approx(-6 / 15), pytest.approx(2 / 2**8))


def test_the_order_of_rows_changes_nothing_and_runs_pair_within_languages(studied, tmp_path):
    corpus = random.Random(1).sample(chains(), len(chains()))
    again = run_of(write(tmp_path, corpus, study=DESIGN), None)
    assert again.scorecard.study == studied.scorecard.study
    contrast = compare_runs(studied, again).axes["expressivity"]
    assert (contrast.n, contrast.diff) == (len(corpus), 0)


def test_a_study_verifies_and_an_edited_language_does_not(command, studied, tmp_path):
    folder = store(studied, tmp_path)
    assert load_run(folder).rows("groups") == studied.rows("groups")
    assert command("release", folder, "--to=made").status == 0
    card = json.loads((folder / "scorecard.json").read_text())
    card["study"]["groups"][3]["measures"]["expressivity"] = 0.5
    (folder / "scorecard.json").write_text(json.dumps(card))
    assert command("release", folder, "--to=made").status == 1


@pytest.mark.parametrize(
    ("study", "change", "said"),
    [
        ({"by": ["chian"]}, {}, "no row has the study's column 'chian'. Perhaps you meant 'chain'"),
        ({"by": ["chain"], "time": "generation"}, {}, "under `by` too"),
        ({"by": ["chain"]}, {"chain": " "}, "corpus.jsonl:1: the row has no 'chain'"),
    ],
)
def test_a_bad_design_is_explained(tmp_path, study, change, said):
    first, *rest = chains()
    with pytest.raises(GlossobenchError) as refused:
        load_language(write(tmp_path, [first | change, *rest], study=study))
    assert said in str(refused.value)


def test_a_mode_that_skips_some_languages_says_so(tmp_path, says):
    corpus = [row | {"team": "a"} for row in rows(3)] + rows(3, team="b", ailang=None)
    card = run_of(write(tmp_path, corpus, study={"by": "team"}), None).scorecard
    says(card.axes["compression"].warnings[0], "1 of 2")


def test_a_pooled_corpus_gets_a_note_and_mere_synonyms_do_not(tmp_path):
    draw = random.Random(2)
    pooled = [
        row | {"ailang": f"w{draw.random():.4f}", "trial": n} for n, row in enumerate(chains())
    ]
    notes = run_of(write(tmp_path, pooled), None).scorecard.notes
    assert any("study: {by: [chain, generation, pressure]}" in note for note in notes)
    synonyms = [{key: row[key] for key in ("meaning", "ailang", "trial")} for row in pooled]
    assert not [
        it for it in run_of(write(tmp_path, synonyms), None).scorecard.notes if "study" in it
    ]


def test_a_run_is_a_table_in_a_notebook(tmp_path):
    run = run_of(write(tmp_path, chains()[:9]), None, name="<b>m</b>")
    page = run._repr_html_()
    assert "<td>expressivity</td><td>1.000</td>" in page
    assert "<b>" not in page
    scores = pandas.DataFrame(run.rows("scores")).set_index("measure").score
    assert (scores["expressivity"], scores["entropy"]) == (1, pytest.approx(3.1699, abs=1e-4))
    assert pandas.DataFrame(run.rows()).groupby("mode").score.mean()["expressivity"] == 1


def test_a_reader_meets_each_language_alone_on_any_number_of_workers(shop):
    corpus = [row | {"team": "sound"} for row in rows(8)]
    corpus += [row | {"team": "garbled", "ailang": f"z{n + 100}"} for n, row in enumerate(rows(8))]
    shop.language(corpus, study={"by": "team"}, axes=["recoverability"], examples=2)
    serial, spread = (
        shop.run(*words, decoder=shop.model(COUNTING), apart=True) for words in ((), ("-n", "2"))
    )
    assert serial.card == spread.card
    with (serial.folder / "groups.csv").open() as file:
        found = {row["team"]: float(row["recoverability"]) for row in csv.DictReader(file)}
    assert found == {"sound": 1, "garbled": 0}
    for record in serial.records():
        assert ("z10" in json.dumps(record["exchanges"])) == record["id"].startswith("garbled/")


def two_teams(shop):
    corpus = [row | {"team": "sound"} for row in rows(3)] + rows(3, team="vague")
    corpus[-1]["ailang"] = corpus[-2]["ailang"]
    shop.language(corpus, study={"by": "team"})


def test_with_no_model_a_language_is_one_test_and_its_rows_keep_their_records(shop, says):
    two_teams(shop)
    result = shop.run("-v", "--junitxml=junit.xml", fail_on="review")
    assert result.pytest.parseoutcomes() == {"passed": 3, "failed": 1}
    assert "expressivity[vague] FAILED" in result.text
    says(lines_with(result.text, "corpus.jsonl:5: review:", "2 of 3")[0])
    assert 'name="score" value="0.666667"' in (shop.path / "junit.xml").read_text()
    assert [it["score"] for it in result.records("expressivity")] == [1, 1, 1, 1, 0.5, 0.5]
    assert "corpus.jsonl:6: review" in shop.run("-v").text


@pytest.mark.slow
def test_languages_as_tests_give_what_rows_as_tests_give(shop):
    two_teams(shop)
    whole, spread = shop.run(), shop.run("-n", "2", apart=True)
    shop.pytester.makeconftest(
        "import pytest\n@pytest.fixture(scope='session')\ndef decoder(decoder): return decoder"
    )
    by_row = shop.run("-m", "compression or expressivity")
    assert by_row.pytest.parseoutcomes()["passed"] == 10
    assert whole.records() == spread.records() == by_row.records()
    assert whole.card == spread.card == by_row.card


def test_a_language_whose_test_breaks_loses_every_row_and_a_filter_keeps_every_row(shop):
    two_teams(shop)
    chosen = shop.run("-k", "vague/r1")
    assert {it["id"] for it in chosen.records()} == {"vague/r0", "vague/r1", "vague/r2"}
    shop.pytester.makeconftest(
        "def pytest_runtest_setup(item): assert item.name != 'compression[sound]'"
    )
    broken = shop.run()
    assert (broken.ret, broken.card["axes"]["compression"]["errors"]) == (1, 3)
