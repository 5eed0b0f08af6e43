import json
import math
import random
from itertools import product
from statistics import fmean

import numpy as np
import pytest
from support.folders import jsonl, write_folder

from pytest_glossobench import GlossobenchError, load_run, measure
from pytest_glossobench.language.load import load_folder
from pytest_glossobench.learner import measures as learning
from pytest_glossobench.metrics import jackknife
from pytest_glossobench.metrics.structure import MEASURES, SURFACE, posdis
from pytest_glossobench.results.compare.comparison import compare_runs
from pytest_glossobench.results.structure import sample as structure_sample

GRID = list(product(range(4), repeat=3))
REGULAR = [["ka", "mo", "ti", "su"][a] + "nplk"[b] + "aeiu"[c] for a, b, c in GRID]


def shuffled(share, seed=0):
    draw, messages = random.Random(seed), REGULAR[:]
    places = draw.sample(range(len(GRID)), round(share * len(GRID)))
    for here, there in zip(places, places[1:] + places[:1], strict=True):
        messages[here] = REGULAR[there]
    return messages


def by_heart(found):
    return any("learned by heart" in note for note in found["notes"])


def test_regularity_and_ease_fall_as_messages_are_shuffled():
    found = [measure(shuffled(share), GRID, brief=True) for share in (0, 0.25, 0.5, 1)]
    for name, sign in (("regularity", -1), ("ease", -1), ("learning_bits", 1)):
        values = [sign * each[name] for each in found]
        assert values == sorted(set(values))
    assert (found[0]["ease"], abs(found[-1]["regularity"]) < 0.05) == (1, True)
    assert list(map(by_heart, found)) == [False, False, False, True]


@pytest.mark.parametrize(
    ("messages", "ease"), [(["kala"] * 64, 1), ([chr(0x4E00 + n) for n in range(64)], 0.5)]
)
def test_a_constant_language_and_a_table_have_no_regularity_however_often_said(messages, ease):
    found = measure(messages * 3, GRID * 3, brief=True)
    assert (found["ease"], by_heart(found)) == (ease, True)
    assert found["regularity"] == pytest.approx(0, abs=0.01)


def test_four_meanings_are_too_few_to_call_a_language_a_table():
    notes = measure(["wuka", "wuki", "naka", "naki"], [[0, 0], [0, 1], [1, 0], [1, 1]])["notes"]
    assert ["too few meanings" in note for note in notes] == [True]


def test_terse_english_is_not_called_a_table(says):
    pairs = {
        "Please restart the server": "restart server",
        "You should water every plant": "water plant",
        "A dog chased our postman": "dog chase postman",
        "It will rain tomorrow": "rain tomorrow",
        "Kindly close that window": "close window",
        "We sold nine bicycles": "sold nine bicycles",
        "Her flight was delayed": "flight delayed",
        "Soup tastes too salty": "soup salty",
        "They painted his fence": "painted fence",
    }
    (note,) = measure([*pairs.values()], [*pairs], brief=True)["notes"]
    says(note, "English")
    assert by_heart(measure([text[::-1] for text in pairs.values()], [*pairs], brief=True))


def test_no_coder_beats_the_entropy_of_random_messages():
    draw = random.Random(0)
    found = measure(["".join(draw.choices("abcdefgh", k=6)) for _ in GRID], GRID, brief=True)
    assert 18 < found["learning_bits"] < 24
    assert abs(found["regularity"]) < 0.05


def test_it_is_seeded_and_blind_to_the_order_of_rows():
    rows = [*zip(shuffled(0.4), GRID, strict=True), *zip(shuffled(0.6), GRID, strict=True)][:90]
    found = measure(*zip(*rows, strict=True))
    assert measure(*zip(*rows[::-1], strict=True)) == found
    assert measure(*zip(*rows, strict=True), seed=1)["ease"] != found["ease"]


def test_what_follows_eos_does_not_count_in_any_container():
    meanings = np.array(GRID[::3])
    clean = [[value + 1 for value in row if value] + [5 + row[0]] for row in meanings.tolist()]
    padded = np.array([[*row, 0, *[n % 7] * (4 - len(row))] for n, row in enumerate(clean)])
    expected = measure(clean, meanings.tolist(), brief=True)
    for messages in (padded, padded.astype(float), list(padded), map(tuple, padded)):
        assert measure(messages, meanings, eos=np.int64(0), brief=True) == expected
    assert measure(padded, meanings, brief=True)["topsim"] < expected["topsim"]
    assert measure(padded, meanings, eos=0.0, brief=True) == expected


def test_any_sequence_is_a_message():
    spans = [range(a, a + b + 1) for a, b, _ in GRID]
    assert measure(spans, GRID, brief=True) == measure(map(list, spans), GRID, brief=True)


@pytest.mark.parametrize(
    ("messages", "eos"),
    [(REGULAR, 0), (GRID, "<eos>"), ([[*row, 9] for row in GRID], None)],
    ids=["text", "never said", "not set"],
)
def test_a_slip_with_eos_gets_the_note_that_a_config_gets(tmp_path, messages, eos):
    rows = [{"meaning": m, "ailang": w} for m, w in zip(GRID, messages, strict=True)]
    config = json.dumps({"language": "x", "corpus": "c.jsonl", "eos": eos})
    write_folder(tmp_path, {"c.jsonl": jsonl(*rows), "config.yaml": config})
    [note] = load_folder(tmp_path).notes
    assert "`eos" in note
    assert note in measure(messages, GRID, eos, brief=True)["notes"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"circular": {"huee": 12}}, "'hue'"),
        ({"circular": {"name": 12}}, "'name' is circular"),
        ({"circular": ["hue"]}, "circular"),
        ({"circular": {"hue": -1}}, "-1"),
        ({"eos": 0.5}, "'eos'"),
        ({"eos": True}, "'eos'"),
        ({"correlation": "kendal"}, "kendal"),
    ],
)
def test_a_wrong_option_is_refused(options, named):
    with pytest.raises(GlossobenchError, match=named):
        measure(["a", "b"], [{"hue": 1, "name": "x"}, {"hue": 2, "name": "y"}], **options)


@pytest.mark.slow
def test_tensors_and_data_frames_serve():
    torch, pandas = pytest.importorskip("torch"), pytest.importorskip("pandas")
    expected = measure(GRID, GRID, brief=True)
    assert measure(torch.tensor(GRID), torch.tensor(GRID).float(), brief=True) == expected
    frame = pandas.DataFrame(GRID, columns=["a", "b", "c"])
    assert measure(pandas.Series(REGULAR), frame, brief=True)["ease"] == 1


def test_expressivity_is_the_axis_and_text_meanings_have_no_topsim():
    found = measure(["mu", "mu", "wau", " "], ["cat", "cow", "dog", "eel"])
    assert found["expressivity"] == (0.5 + 0.5 + 1 + 0) / 4
    assert found["topsim"] is None is not found["ease"]


def test_messages_alone_give_entropy():
    found = measure([[1, 2], [1, 2], [3], [4]])
    assert (found["entropy"], found["ambiguous"], found["synonyms"]) == (1.5, [], [])
    assert "no meanings" in found["reasons"]["ease"] == found["reasons"]["expressivity"]
    json.dumps(found, allow_nan=False)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((["a", "b"], ["x"]), "2 messages and 1 meanings"),
        (("abc", "xyz"), "messages is a single str"),
        (([], []), "no messages"),
        ((np.full((2, 3, 4), 0.25), ["x", "y"]), r"messages\[0\].*argmax"),
        ((["a", math.nan], ["x", "y"]), r"messages\[1\] is missing"),
        ((["a", "b"], ["x", None]), r"meanings\[1\] is blank"),
        ((["a"], [[[1, 0], [0, 1]]]), "nested"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(GlossobenchError, match=cause):
        measure(*arguments)


def test_a_sample_is_said_and_blind_to_order(monkeypatch):
    monkeypatch.setattr(learning, "MOST_ROWS", 20)
    monkeypatch.setattr(structure_sample, "MOST_ROWS", 30)
    found = measure(REGULAR, GRID)
    assert (found["n"], found["entropy"]) == (64, 6)
    assert [found["sampling"]["rows"][name] for name in ("ease", "topsim")] == [20, 30]
    assert any("sample" in note for note in found["notes"])
    assert measure(REGULAR[::-1], GRID[::-1]) == found


def test_shifts_are_what_leaving_a_group_out_gives():
    messages = shuffled(0.4)
    meanings = [dict(zip("abc", row, strict=True)) for row in GRID]
    found = measure(messages, meanings, correlation="pearson")
    names = [", ".join(f"{name} {value}" for name, value in row.items()) for row in meanings]
    groups = jackknife.groups_of(jackknife.checksums(names))
    kept = [row for row, group in enumerate(groups) if group != groups[0]]
    said, meant = [messages[row] for row in kept], [GRID[row] for row in kept]
    without = {
        "topsim": measure(said, meant, correlation="pearson", brief=True)["topsim"],
        "posdis": posdis(said, list(zip(*meant, strict=True))),
    }
    for name, value in without.items():
        assert found[name] + found["jackknife"][name][groups[0]] == pytest.approx(value)


def test_with_one_value_a_group_the_interval_is_students():
    from scipy import stats

    values = [0.2, 0.5, 0.4, 0.9, 0.7]
    shifts = [fmean(values[:n] + values[n + 1 :]) - fmean(values) for n in range(len(values))]
    expected = stats.ttest_1samp(values, 0).confidence_interval()
    assert jackknife.interval(fmean(values), [*shifts, None], (0, 1)) == pytest.approx(expected)


def test_two_runs_are_tested_and_a_run_agrees_with_measure(shop):
    runs = []
    for name, messages in (("sound", REGULAR), ("damaged", shuffled(0.6))):
        rows = [{"meaning": m, "ailang": w} for m, w in zip(GRID, messages, strict=True)]
        shop.language(rows, name=name, axes=["expressivity"])
        runs.append(load_run(shop.run(config=name).folder))
    assert {"expressivity": 1, **runs[0].scorecard.structure} == measure(REGULAR, GRID)
    differences = compare_runs(*runs).structure
    assert differences.keys() == MEASURES.keys() - SURFACE.keys()
    assert all(differences[it].p < 0.01 < differences[it].ci[0] for it in ("topsim", "regularity"))
    assert {each.p for each in compare_runs(runs[1], runs[1]).structure.values()} == {1}


def test_a_dicts_keys_and_values_are_rows():
    language = {(0, 0): "ka mi", (0, 1): "ka su", (1, 0): "lo mi", (1, 1): "lo su"}
    assert measure(language.values(), language.keys())["topsim"] == pytest.approx(1)
