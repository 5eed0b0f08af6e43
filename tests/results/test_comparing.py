import json

import pytest
from scipy import stats
from support.stats import COLOURS, ROOTS, SWAPPED, Reader, run_of, store, write_language

from pytest_glossobench.modes.corpus.axis_config import AXES


@pytest.fixture(scope="module")
def out(tmp_path_factory, toy):
    folder = tmp_path_factory.mktemp("reports")
    readers = {"a-blind": ROOTS, "m": (), "m_v2": ("ka",), "z-colourblind": COLOURS}
    for name, blind_to in readers.items():
        store(run_of(toy, Reader(blind_to), name), folder)
    store(run_of(toy, None, "no-model"), folder)
    return folder


def test_gold_against_silence_is_significant_on_the_readers_axes(command, out):
    found = command("sigtest", out / "toy/v1/m", out / "toy/v1/a-blind", "--json").json
    assert set(AXES) <= found["axes"].keys()
    for mode in ("recoverability", "task_effectiveness", "strict_decode"):
        axis = found["axes"][mode]
        assert (axis["diff"], axis["p"]) == (1, 2 * 0.5 ** axis["n"])
        assert axis["p"] < axis["p_holm"] < 0.001
    assert found["axes"]["compression"]["p"] == 1
    assert found["ms"]["diff"] == pytest.approx(2 / 5)
    assert found["ms"]["ci"][0] > 0


def test_runs_are_named_by_exact_ids(command, out):
    naming = ("sigtest", "--lang", "toy", "--bench-version", "1.0.0", "--out", out)
    result = command(*naming, "--model-a=m_v2", "--model-b=m", "--axes=strict-decode", "--json")
    [axis] = result.json["axes"].values()
    assert (axis["n"], axis["diff"], axis["p"]) == pytest.approx((36, -6 / 36, 2 / 64))
    assert axis["mde"] == pytest.approx(2.80 * stats.sem([1] * 6 + [0] * 30))
    missing = command(*naming, "--model-a=m_v", "--model-b=m")
    assert missing.status == 4
    assert "m_v2" in missing.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--lang=other"], "--lang: toy"),
        (["--bench-version=2"], "There are: v1"),
        (["--bench-version=1.1"], "here of: 1.0.0"),
        (["--axes=recoverabilty"], "They share: compression"),
        (["--out=nowhere"], "no runs are stored"),
        (["a-folder"], "two runs"),
    ],
)
def test_a_wrong_name_is_refused_with_the_right_ones(command, out, words, message):
    result = command("sigtest", "--out", out, "--model-a=m", "--model-b=m_v2", *words)
    assert result.status == 4
    assert message in result.err


@pytest.mark.parametrize(("other", "status"), [("m_v2", 1), ("a-blind", 0)])
def test_strict_mde_refuses_a_difference_too_small_to_detect(command, out, other, status):
    runs = (out / "toy/v1/m", out / "toy/v1" / other)
    assert command("sigtest", *runs).status == 0
    assert command("sigtest", *runs, "--strict-mde").status == status


def test_two_languages_are_paired_by_meaning_not_by_id(command, tmp_path):
    folders = []
    for name, numbers in (("up", iter(range(36))), ("down", iter(range(35, -1, -1)))):

        def numbered(row, numbers=numbers):
            return row | {"id": f"row{next(numbers)}"}

        language = write_language(tmp_path / name, row=numbered, language=name)
        folders.append(store(run_of(language, None), tmp_path))
    axis = command("sigtest", *folders, "--json").json["axes"]["compression"]
    assert (axis["n"], axis["diff"], axis["mde"]) == (36, 0, 0)


def test_runs_on_other_meanings_cannot_be_tested(command, out, tmp_path):
    other = write_language(
        tmp_path / "x", row=lambda row: row | {"meaning": f"no {row['meaning']}"}
    )
    folder = store(
        run_of(other, None, extent="filtered", keep=lambda mode, case: mode in AXES), tmp_path
    )
    result = command("sigtest", out / "toy/v1/m", folder)
    assert (result.status, "share no case" in result.err) == (4, True)


@pytest.mark.parametrize(
    ("language", "model", "part"),
    [
        ({"row": lambda row: row | {"ref_nl": row["meaning"] + "!"}}, {}, "data"),
        ({"roots": SWAPPED}, {}, "primer"),
        ({"length_unit": "bytes"}, {}, "unit"),
        ({}, {"revision": "other"}, "reader"),
        ({}, {"thinking": "on"}, "thinking"),
    ],
)
def test_strict_parity(command, toy_run, tmp_path, language, model, part):
    other = run_of(write_language(tmp_path / "x", **language), name="other", **model)
    folders = [store(run, tmp_path / "reports") for run in (toy_run, other)]
    for words in (["sigtest", *folders], ["compare", *folders], ["leaderboard"]):
        lenient, strict = command(*words), command(*words, "--strict-parity")
        assert (lenient.status, strict.status) == (0, 1)
        assert part in lenient.out.partition("No parity")[2]
        assert part in strict.err


def test_parity_covers_the_prompts(command, toy_run, tmp_path):
    folders = [store(toy_run, tmp_path / name) for name in "ab"]
    assert command("sigtest", *folders, "--strict-parity").status == 0
    path = folders[1] / "scorecard.json"
    path.write_text(path.read_text().replace(toy_run.scorecard.provenance.templates["decode"], "0"))
    assert "prompts" in command("sigtest", *folders, "--strict-parity").err


def test_the_leaderboard_ranks_and_ties(command, out):
    board = command("leaderboard", "--out", out, "--strict-parity", "--json")
    ranks = [(entry["model_id"], entry["rank"]) for entry in board.json["ranked"]]
    assert ranks == [("m", 1), ("m_v2", 1), ("z-colourblind", 3), ("a-blind", 4)]
    assert [entry["model_id"] for entry in board.json["unranked"]] == ["no-model"]
    assert board.status == 0
    lines = command("leaderboard", "--out", out).out.splitlines()
    assert [line.split()[0] for line in lines[1:6]] == ["1=", "1=", "3", "4", "-"]


def test_compare_shows_the_change_for_ids_that_ran_both_versions(command, toy, toy_run, tmp_path):
    later = write_language(tmp_path / "later", SWAPPED, bench_version="2.0.0")
    for run in (toy_run, run_of(toy, None, "retired"), run_of(later)):
        store(run, tmp_path / "reports")
    found = command("compare", "1.0.0", "2.0.0", "--lang=toy", "--json").json
    assert found["unmatched"] == ["retired"]
    assert found["models"]["m"]["axes"]["strict_decode"]["diff"] == pytest.approx(-1 / 3)
    assert "strict_decode 1.000 0.667 -0.333" in " ".join(
        command("compare", "v1", "v2").out.split()
    )


def correlate(command, tmp_path, ours, theirs, *words):
    for name, scores in (("ours.json", ours), ("theirs.json", theirs)):
        (tmp_path / name).write_text(json.dumps(scores))
    return command("correlate", "--ours=ours.json", "--external=theirs.json", "--json", *words)


@pytest.mark.parametrize(
    ("ranks", "rho", "verdict", "status"),
    [
        ([1, 2, 0, 3, 4], 0.7, "converged", 0),
        ([1, 3, 0, 2, 4], 0.5, "weak", 0),
        ([4, 3, 2, 1, 0], -1, "divergent", 2),
    ],
)
def test_correlate_keeps_scores_of_zero(command, tmp_path, ranks, rho, verdict, status):
    ours = [{"model_id": f"m{n}", "ms": n / 10} for n in range(5)]
    theirs = {f"m{n}": rank for n, rank in enumerate(ranks)} | {"extra": 3}
    result = correlate(command, tmp_path, ours, theirs, "--overlap-free", "--out=result.json")
    assert [result.json[key] for key in ("n", "spearman_rho", "verdict")] == [5, rho, verdict]
    assert (result.status, result.json["unmatched"]) == (status, ["extra"])
    assert json.loads((tmp_path / "result.json").read_text()) == result.json
    assert correlate(command, tmp_path, ours, theirs).status == 0


@pytest.mark.parametrize("scores", [{"a": 1, "b": 2}, dict.fromkeys("abcde", 1)])
def test_correlate_gives_no_verdict_from_too_few_or_equal_scores(command, tmp_path, scores):
    found = correlate(command, tmp_path, scores, scores).json
    assert found["verdict"] is None
    assert found["reason"]


@pytest.mark.parametrize(
    ("scores", "message"),
    [
        ({"a": "high"}, "not a number"),
        ([{"model_id": "a", "score": 1}] * 2, "twice"),
        ([{"name": "a", "score": 1}] * 2, "no model_id"),
        ([], "no scores"),
    ],
)
def test_correlate_refuses_bad_scores(command, tmp_path, scores, message):
    result = correlate(command, tmp_path, {"a": 1}, scores)
    assert result.status == 4
    assert message in result.err


def test_correlate_reads_a_leaderboard_and_a_spreadsheet(command, out, tmp_path):
    (tmp_path / "ours.json").write_text(command("leaderboard", "--out", out, "--json").out)
    (tmp_path / "theirs.csv").write_text("Model ID;Score\nm;90\nm_v2;80\na-blind;0\n")
    found = command("correlate", "--ours=ours.json", "--external=theirs.csv", "--json").json
    assert (found["n"], found["spearman_rho"]) == (3, 1)
