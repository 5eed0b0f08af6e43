"""What a study concludes, and how it says so. Expected figures are SciPy's or worked out here."""

import csv
import io
import json
import random
import re
from itertools import product
from statistics import fmean
from xml.etree import ElementTree

import pandas
import pytest
from scipy import stats
from support.report import first_lines, opening
from support.runs import COUNTING, rows
from support.stats import run_of, store

from pytest_glossobench import GlossobenchError, load_language
from pytest_glossobench.core.blocks import plots_in
from pytest_glossobench.report.pages import pages, run_pages
from pytest_glossobench.report.render.drawing import as_file
from pytest_glossobench.report.sections.contents import Contents
from pytest_glossobench.report.sections.subject import Subject, told_apart

MEANINGS = list(product("rgb", ("key", "cup", "hat")))
DESIGN = {"by": ["noise", "seed", "epoch"], "time": "epoch", "unit": "seed", "measures": "accuracy"}


def write(folder, corpus, /, **config):
    folder.mkdir(exist_ok=True)
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, corpus)))
    config = {"language": "s", "corpus": "corpus.jsonl", "axes": ["expressivity"]} | config
    (folder / "config.yaml").write_text(json.dumps(config))
    return folder


def training(noises=("high", "low"), seeds=5, epochs=(0, 1, 2, 4), start=0):
    """With low noise, words become regular and accuracy rises. With high noise, neither does."""
    draw, corpus = random.Random(start), []
    for noise, seed, epoch in product(noises, range(seeds), epochs):
        regular = (noise == "low") * epoch / 4
        for colour, thing in MEANINGS:
            word = colour * 2 + thing if draw.random() < regular else f"{draw.getrandbits(20):x}"
            corpus.append(
                {"noise": noise, "seed": seed, "epoch": epoch, "ailang": word}
                | {"meaning": {"colour": colour, "thing": thing}}
                | {"accuracy": 0.7 * regular + 0.3 * draw.random()}
            )
    return corpus


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return run_of(write(tmp_path_factory.mktemp("study"), training(), study=DESIGN), None)


def slopes(table, measure, unit, time):
    lines = table.dropna(subset=measure).groupby(unit)
    return [stats.linregress(it[time].astype(float), it[measure]).slope for _, it in lines]


def test_trends_and_their_comparison_are_scipys(trained):
    table = pandas.DataFrame(trained.rows("groups"))
    found = {(it["noise"], it["measure"]): it for it in trained.rows("trends")}
    for name in ("accuracy", "topsim", "transmission_error"):
        sides = {noise: slopes(it, name, "seed", "epoch") for noise, it in table.groupby("noise")}
        for noise, own in sides.items():
            test, row = stats.ttest_1samp(own, 0), found[noise, name]
            expected = (fmean(own), *test.confidence_interval(), test.pvalue)
            assert [row[it] for it in ("slope", "ci_low", "ci_high", "p")] == pytest.approx(
                expected
            )
        [row] = [
            it for it in trained.rows("comparisons") if [it["measure"], it["of"]] == [name, "slope"]
        ]
        assert row["p"] == pytest.approx(stats.ttest_ind(*sides.values(), equal_var=False).pvalue)
    means = table[table.noise == "low"].groupby("epoch").accuracy.mean()
    low = found["low", "accuracy"]
    assert (low["first"], low["last"]) == pytest.approx((means["0"], means["4"]))
    surest = min(found.values(), key=lambda it: it["p"])
    assert surest["p_holm"] == pytest.approx(surest["p"] * len(found))


def test_an_own_column_is_a_score_and_is_correlated_with_ours(trained):
    table = pandas.DataFrame(trained.rows("groups"))
    expected = pandas.DataFrame(training()).groupby(["noise", "seed", "epoch"]).accuracy.mean()
    assert list(table.accuracy) == pytest.approx(list(expected))
    assert trained.scorecard.scores()["accuracy"].score == pytest.approx(expected.mean())
    [row] = [it for it in trained.rows("correlations") if it["measure"] == "topsim"]
    assert row["spearman"] == pytest.approx(stats.spearmanr(table.accuracy, table.topsim).statistic)
    assert (row["languages"], row["units"]) == (40, 10)


def test_the_summary_states_findings_in_one_screen(trained, snapshot):
    lines = first_lines(trained, width=80)
    assert len(lines) <= 25
    assert "\n".join(lines) == snapshot


def test_where_nothing_changes_no_finding_is_made(tmp_path, snapshot):
    run = run_of(write(tmp_path, training(["high", "higher"]), study=DESIGN), None)
    assert min(it["p_holm"] for it in run.rows("trends")) > 0.05
    assert [it.text for it in opening(run).result] == snapshot


@pytest.mark.parametrize(
    ("cells", "mean"),
    [(["0,5", "0,25", ""], 0.375), (["50%", "NA", "1"], 0.75), ([True, False, "TRUE"], 2 / 3)],
)
def test_an_own_column_is_read_as_people_write_it(tmp_path, cells, mean):
    corpus = [it | {"team": "a", "Hit Rate": cell} for it, cell in zip(rows(3), cells, strict=True)]
    run = run_of(write(tmp_path, corpus, study={"by": "team", "measures": "hit_rate"}), None)
    assert run.rows("groups")[0]["hit_rate"] == pytest.approx(mean)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"measures": "acuracy"}, "'accuracy'"),
        ({"measures": "remark"}, "corpus.jsonl:1"),
        ({"measures": "entropy"}, "'entropy'"),
        ({"measures": "seed"}, "'seed'"),
        ({"order": [0]}, "epoch: 1"),
    ],
)
def test_a_bad_column_or_order_is_refused(tmp_path, change, named):
    corpus = [it | {"remark": "fine", "entropy": 1} for it in training(seeds=1, epochs=(0, 1))]
    with pytest.raises(GlossobenchError, match=named):
        load_language(write(tmp_path, corpus, study=DESIGN | change))


@pytest.mark.parametrize(
    ("times", "order", "expected"),
    [
        (["pre", "post"], [], ["pre", "post"]),
        (["start", 10, 9, "end"], [], ["start", "9", "10", "end"]),
        (["900", "2k", "1M"], [], ["900", "2k", "1M"]),
        (["post", "pre"], ["pre", "mid", "post"], ["pre", "post"]),
    ],
)
def test_times_come_in_the_order_of_the_config_or_the_file(tmp_path, times, order, expected):
    words = {time: "a" * place + "b" * (4 - place) for place, time in enumerate(expected)}
    corpus = [{"at": time, "meaning": "sun", "ailang": words[str(time)]} for time in times]
    run = run_of(write(tmp_path, corpus, study={"by": "at", "time": "at", "order": order}), None)
    assert [it["at"] for it in run.rows("groups")] == expected
    assert {it["transmission_error"] for it in run.rows("groups")[1:]} == {0.25}
    assert any(", ".join(expected) in it for it in run.scorecard.notes) == (not order)


def test_columns_named_like_our_figures_survive(tmp_path):
    corpus = [it | {"n": n, "entropy": 0.5} for n in (2, 8) for it in rows(4)]
    run = run_of(write(tmp_path, corpus, study={"by": ["n", "entropy"]}), None)
    table = csv.DictReader(io.StringIO(run_pages(run, tmp_path)["groups.csv"]))
    kept = [
        [it[name] for name in ("n", "entropy", "n_measured", "entropy_measured")] for it in table
    ]
    assert kept == [["2", "0.5", "4", "2.0"], ["8", "0.5", "4", "2.0"]]


def test_a_pooled_score_keeps_its_details_notes_and_seeds(shop):
    corpus = [row | {"team": "sound"} for row in rows(8)]
    corpus += [row | {"team": "garbled", "ailang": f"z{n + 100}"} for n, row in enumerate(rows(8))]
    axes = ["compression", "recoverability"]
    shop.language(corpus, study={"by": "team"}, axes=axes, examples=2, seeds=2)
    found = shop.run(decoder=shop.model(COUNTING)).card["axes"]
    assert found["recoverability"]["details"]["exact_match"] == 0.5
    assert found["recoverability"]["seeds"]["scores"] == [0.5, 0.5]
    assert found["compression"]["notes"]


def test_a_plot_has_each_units_line_and_counts_what_is_undefined(tmp_path):
    corpus = training(seeds=2, epochs=(0, 1))
    corpus[:9] = [row | {"ailang": "same"} for row in corpus[:9]]
    run = run_of(write(tmp_path, corpus, study=DESIGN), None)
    plots = {it.name: it for it in plots_in(Contents([Subject.of(run, None)]).parts)}
    assert "1 of 8" in plots["study-topsim"].caption
    assert "1 of 8" in opening(run).doubts[0].text
    assert not re.search(r"\d", plots["study-transmission_error"].caption)
    drawn = [(it.style, it.colour) for it in plots["study-accuracy"].series]
    assert drawn == [(style, n) for n in (0, 1) for style in ("band", "faint", "faint")]


def test_plots_for_a_paper_have_the_chosen_measures_size_and_format(command, trained, tmp_path):
    folder, out = store(trained, tmp_path), tmp_path / "paper"
    options = ["--measures=Topsim,accuracy", "--size=7.62x5.08cm", "--format=pdf"]
    assert command("report", folder, "--to", out, *options).status == 0
    drawn = sorted(it.name for it in out.iterdir() if it.suffix in (".pdf", ".svg", ".png"))
    assert drawn == ["study-accuracy.pdf", "study-topsim.pdf"]
    assert b"/MediaBox [ 0 0 216 144 ]" in (out / drawn[0]).read_bytes()
    assert {"trends.csv", "comparisons.csv", "correlations.csv"} <= {
        it.name for it in out.iterdir()
    }
    assert command("report", folder, "--to", out, "--measures=topsym").status != 0


def test_a_language_opens_beside_the_one_before_with_its_dictionary(tmp_path):
    corpus = [
        {"step": step, "meaning": {"colour": colour, "thing": thing, "size": size}}
        | {"ailang": f"{colour[:2]}{link} {thing[::-1]} {size[1:]}"}
        for step, link in enumerate(("a", "ux"))
        for colour, thing, size in product(("red", "blue", "grey"), ("key", "cup"), ("big", "wee"))
    ]
    run = run_of(write(tmp_path, corpus, study={"by": "step", "time": "step"}), None)
    fold = run_pages(run, tmp_path)["report.html"].partition('id="language:1"')[2]
    lines = re.findall("<tr.*?</tr>", fold.partition("--where step=1")[0], re.DOTALL)
    cells = [re.sub("<.*?>", " ", it).split() for it in lines]
    assert any({"rea", "reux", "yek"} <= {*it} for it in cells)
    assert any(it[0] == "puc" and "cup" in it for it in cells)


@pytest.mark.parametrize(
    ("name", "config"),
    [
        ("alike", {}),
        ("by_pearson", {"structure": {"correlation": "pearson"}}),
        ("no_unit", {"study": DESIGN | {"unit": None}}),
        ("no_time", {"study": DESIGN | {"time": None}}),
    ],
)
def test_two_studies_are_compared_or_it_is_said_why_not(tmp_path, snapshot, name, config):
    ours, theirs = training(["low"], 4, (0, 4)), training(["high"], 4, (0, 4), start=1)
    runs = [
        run_of(write(tmp_path / "a", ours, language="ours", study=DESIGN), None),
        run_of(write(tmp_path / "b", theirs, **{"language": name, "study": DESIGN} | config), None),
    ]
    subjects = told_apart([Subject.of(it, None) for it in runs])
    first = Contents(subjects).first_screen[0]
    assert [it.text for it in (*first.result, *first.doubts)] == snapshot
    assert "{'" not in pages(subjects)["report.md"]


@pytest.mark.slow
def test_the_human_chains_open_with_the_fall_in_error(reference_data, tmp_path):
    config = {
        "corpus": str(reference_data / "human/beckner-chains.csv"),
        "columns": {"ailang": "word", "meaning_slots": ["shape", "number", "colour"]},
        "study": {"by": ["chain", "generation"], "time": "generation", "unit": "chain"},
    }
    run = run_of(write(tmp_path, [], **config), None)
    table, trends = pandas.DataFrame(run.rows("groups")), run.rows("trends")
    for row in trends:
        own = slopes(table, row["measure"], "chain", "generation")
        expected = (
            fmean(own),
            *(test := stats.ttest_1samp(own, 0)).confidence_interval(),
            test.pvalue,
        )
        assert [row[it] for it in ("slope", "ci_low", "ci_high", "p")] == pytest.approx(expected)
    [error] = [it for it in trends if it["measure"] == "transmission_error"]
    assert (error["first"], error["last"]) == pytest.approx((0.6237, 0.4025), abs=5e-5)
    assert re.match("Transmission error fell.*0.62.*0.40", opening(run).result[0].text)


def test_a_trend_that_the_correction_took_is_told_apart_from_none(tmp_path):
    rises = [0.1, 0.2, 0.3, 0.4, 0.6]
    assert 0.05 / 3 < stats.ttest_1samp(rises, 0).pvalue < 0.05
    corpus = [
        row | {"accuracy": rises[row["seed"]] * row["epoch"]}
        for row in training(noises=["high"], epochs=(0, 1))
    ]
    said = [it.text for it in opening(run_of(write(tmp_path, corpus, study=DESIGN), None)).result]
    assert ["accuracy" in it for it in said if "0.05" in it] == [True]
    assert not any("rose" in it for it in said)


def test_a_narrow_figure_names_every_time(tmp_path):
    names = ["Baseline", "Training", "Transfer", "Retest"]
    corpus = [row | {"epoch": names[row["epoch"]]} for row in training(epochs=range(4))]
    run = run_of(write(tmp_path, corpus, study=DESIGN), None)
    plot = next(iter(plots_in(Contents([Subject.of(run, None)]).first_screen)))
    texts = ElementTree.fromstring(as_file(plot, "svg", (3.3, 2.4))).iterfind(".//{*}text")
    levels = {it.text: it.get("y") for it in texts if it.text in names}
    assert [*levels] == names
    assert levels["Baseline"] == levels["Transfer"] != levels["Training"]
