"""No gate passes on what happens to remain."""

import json
import random
from dataclasses import replace
from itertools import product

import pytest
import yaml
from support.stats import run_of, store

from pytest_glossobench.core.plan import trial_of
from pytest_glossobench.errors import InputError
from pytest_glossobench.language.config import Gates
from pytest_glossobench.results.compare.comparison import compare_runs
from pytest_glossobench.results.gates import regression
from pytest_glossobench.results.gates.baseline import Baseline, load_baseline
from pytest_glossobench.results.gates.checks import check_gates

SHAPES = {"triangle": "ka", "rectangle": "mo", "crescent": "ti", "hexagon": "su"}
COLOURS = {"scarlet": "ne", "indigo": "pa", "emerald": "lu", "golden": "wi", "silver": "ro"}
AXES = {"axes": ["compression", "expressivity"]}
STUDY = AXES | {"study": {"by": ["chain"], "unit": "chain"}}
CHAIN = {
    "axes": ["compression"],
    "chain": {"generations": 1, "seeds": [1, 2, 3], "pressure": ["none"], "bottleneck": 16},
}


def corpus(chains=0):
    rows = [
        {
            "id": f"{shape}-{colour}",
            "meaning": f"a {colour} {shape}",
            "meaning_slots": {"shape": shape, "colour": colour},
            "ailang": SHAPES[shape] + COLOURS[colour],
        }
        for shape, colour in product(SHAPES, COLOURS)
    ]
    return [row | {"chain": f"c{n}"} for n in range(chains) for row in rows] or rows


def changed(rows, where, **fields):
    return [row | fields if where(place, row) else row for place, row in enumerate(rows)]


@pytest.fixture
def run(tmp_path):
    def made(rows, config=AXES, **options):
        (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
        fields = {"language": "t", "corpus": "rows.jsonl", "coverage": []} | config
        (tmp_path / "config.yaml").write_text(yaml.safe_dump(fields))
        return run_of(tmp_path, None, **options)

    return made


def failed(run, earlier=None, **gates):
    baseline = Baseline.of(earlier) if earlier else None
    results = check_gates(run, Gates(**gates), baseline)
    return {gate.name for gate in results if gate.status == "failed"}


@pytest.mark.parametrize("nothing", [None, ""])
def test_a_row_with_no_message_fails_as_a_blank_one_does(run, nothing):
    found = run(changed(corpus(), lambda place, _: place >= 10, ailang=nothing))
    card = found.scorecard
    assert (card.axes["expressivity"].n, card.axes["expressivity"].score) == (20, 0.5)
    account = card.accounts["topsim"]
    assert (account.read, account.scored, account.left_out["no_message"].count) == (20, 10, 10)
    floors = {"expressivity": 0.9, "topsim": -1}
    assert failed(found, min=floors) == {"min:expressivity", "min:topsim"}


def test_what_is_left_out_on_purpose_is_counted_and_is_no_failure(run):
    whole = run(corpus())
    gates = {"min": {"compression": 0.5}, "max_flips": 0}
    sampled = run(corpus(), AXES | {"max_rows": 8})
    filtered = run(corpus(), extent="filtered", keep=lambda _, case: "golden" in case)
    for found, cause, count in ((sampled, "max_rows", 12), (filtered, "filter", 16)):
        assert found.scorecard.accounts["compression"].left_out[cause].count == count
        assert not failed(found, whole, **gates)
    learned = run(corpus(), {"learner": "builtin", "axes": ["learnability"]})
    account = learned.scorecard.accounts["learnability"]
    assert (account.read, account.left_out["example"].count) == (20, 10)
    assert not failed(learned, min={"learnability": 0})


def test_a_language_with_no_score_fails_a_floor(run):
    assert not failed(run(corpus(4), STUDY), min={"topsim": 0.8})
    collapsed = run(changed(corpus(4), lambda _, row: row["chain"] != "c0", ailang="ka"), STUDY)
    assert collapsed.scorecard.scores()["topsim"].score > 0.8
    assert failed(collapsed, min={"topsim": 0.8}) == {"min:topsim"}
    mute = run(changed(corpus(4), lambda _, row: row["chain"] == "c1", ailang=None), STUDY)
    assert failed(mute, min={"expressivity": 0, "ms": 0}) == {"min:expressivity", "min:ms"}


def test_gates_and_sigtest_pair_by_what_a_case_asks(run):
    before = run(corpus())
    renamed = run([row | {"id": f"n{place}"} for place, row in enumerate(corpus())])
    assert compare_runs(renamed, before).axes["compression"].n == 20
    assert not failed(renamed, before, max_flips=0)
    others = run([corpus()[0], *(row | {"meaning": row["meaning"] + "s"} for row in corpus()[1:])])
    assert compare_runs(others, before).axes["compression"].n == 1
    assert failed(others, before) == {"regression:compression", "regression:expressivity"}


@pytest.mark.parametrize(
    ("rows", "gates", "flips"),
    [
        (changed(corpus(), lambda place, _: place == 0, meaning="one scarlet triangle"), {}, False),
        (changed(corpus(), lambda place, _: place == 0, meaning="red"), {}, True),
        ([*corpus(), {"meaning": "tan", "ailang": "kamotisu"}], {}, True),
        (corpus()[1:], {}, True),
        (corpus()[1:], {"max_missing": 0.05}, False),
    ],
    ids=["reworded", "reworded and failing", "new and failing", "deleted", "deleted with leave"],
)
def test_max_flips_counts_new_and_vanished_cases(run, rows, gates, flips):
    before = run(corpus())
    assert failed(run(rows), before, max_flips=0, **gates) == ({"max_flips"} if flips else set())


def test_with_too_few_units_for_a_test_any_drop_fails(run):
    before = run(corpus(4), STUDY)
    assert not failed(before, before, structure=["topsim"])
    collapsed = run([row | {"ailang": row["ailang"][:2] * 2} for row in corpus(4)], STUDY)
    expected = {"regression:expressivity", "regression:topsim"}
    assert failed(collapsed, before, structure=["topsim"]) == expected
    assert not failed(collapsed, before, structure=["topsim"], tolerance=0.85)


@pytest.mark.parametrize("older", [{}, {"asked": {}, "languages": (), "structure": {}, "rows": 0}])
def test_a_missing_language_fails(run, older):
    baseline = Baseline.of(run(corpus(12), STUDY)).replace(**older)
    gates = check_gates(run(corpus(11), STUDY), Gates(max_missing=0.5), baseline)
    assert {gate.status for gate in gates} == {"failed"}


def test_a_chain_takes_floors_on_its_languages(run):
    chain = run(corpus(), CHAIN | {"chain": CHAIN["chain"] | {"pressure": ["none", "game"]}})
    assert not failed(chain, min={"topsim": 0.5, "expressivity": 0.5, "game_success": 0.1})
    noisy = run([scrambled(*pair) for pair in enumerate(corpus())], CHAIN)
    assert failed(noisy, min={"topsim": 0.9}) == {"min:topsim"}


def test_a_studys_own_column_is_gated_and_tested(run):
    config = STUDY | {"study": STUDY["study"] | {"measures": ["Task Accuracy"]}}
    good, bad = (run([r | {"Task Accuracy": it} for r in corpus(8)], config) for it in (90, 40))
    assert not failed(good, bad, min={"task accuracy": 80})
    expected = {"min:task accuracy", "regression:Task Accuracy"}
    assert failed(bad, good, min={"task accuracy": 80}) == expected
    contrast = compare_runs(good, bad).structure["Task Accuracy"]
    assert (contrast.diff, contrast.ci, contrast.p) == (50, (50, 50), 2 / 2**8)


def test_a_baseline_of_the_earlier_learner_is_held_to_its_own_scale(run, says):
    config = {"learner": "builtin", "axes": ["learnability"]}
    now = run(corpus(), config)
    then = replace(now, language=now.language.replace(scoring_version=2))
    earlier = replace(then, records=tuple(trial_of(then, "learnability").played_alone()))
    assert [it.score for it in earlier.records] != [it.score for it in now.records]
    (gate,) = check_gates(now, Gates(), Baseline.of(earlier))
    assert (gate.status, gate.worse) == ("passed", ())
    says(gate.reason.split("\n")[0], "0 worse", "0 better")
    by_heart = [row | {"ailang": f"{place * 7919:o}"} for place, row in enumerate(corpus())]
    assert failed(run(by_heart, config), earlier) == {"regression:learnability"}


def test_a_run_that_was_cut_short_on_disk_is_refused(run, tmp_path):
    results = store(run(corpus()), tmp_path) / "results.jsonl"
    results.write_text("".join(results.read_text().splitlines(keepends=True)[:30]))
    with pytest.raises(InputError, match="10 records of expressivity"):
        load_baseline(results.parent)


@pytest.mark.parametrize(
    ("model", "fall", "worse"),
    [
        ({"dtype": "float32"}, 3e-7, 0),
        ({"dtype": "float32"}, 0.01, 20),
        ({"kind": "gguf"}, 0.05, 0),
        ({"kind": "gguf"}, 0.3, 20),
        ({"kind": "builtin"}, 1e-10, 0),
        ({"kind": "builtin"}, 0.01, 20),
    ],
)
def test_a_change_within_the_back_ends_rounding_is_a_tie(run, model, fall, worse):
    plain = run(corpus(), {"axes": ["compression"]})
    provenance = plain.scorecard.provenance.replace(models={"reader": {"name": "m"} | model})
    kind = "builtin" if model.get("kind") == "builtin" else "score"
    weighed = {"label": "weigh", "messages": (), "request": {"kind": kind}, "output": ""}

    def scoring(score):
        fields = {"score": score, "exchanges": [weighed]}
        records = tuple(type(it)(**dict(it) | fields) for it in plain.records)
        card = plain.scorecard.replace(provenance=provenance)
        return replace(plain, records=records, scorecard=card)

    before, after = scoring(0.8), scoring(0.8 - fall)
    (gate,) = check_gates(after, Gates(), Baseline.of(before))
    assert (len(gate.worse), gate.status) == (worse, "failed" if worse else "passed")
    assert compare_runs(after, before).axes["compression"].changed == worse


def lengthened(count):
    return lambda place, row: row | {"ailang": row["ailang"] * 9} if place < count else row


def merged(place, row):
    return row | {"ailang": "ka"} if row["chain"] == "c0" and place % 5 else row


def scrambled(place, row):
    return (
        row | {"ailang": "".join(random.Random(place).sample("bdfghjxz", 4))} if place < 6 else row
    )


FAILING = {
    # The rows, the config, the damage, and the gates that it fails.
    "floor": (corpus(), AXES, lengthened(2), {"min": {"compression": 0.7}}),
    "floor on structure": (corpus(), AXES, scrambled, {"min": {"topsim": 0.8}}),
    "regression": (corpus(), AXES, lengthened(6), {"baseline": "b"}),
    "flips": (corpus(), AXES, lengthened(1), {"baseline": "b", "max_flips": 0}),
    "structure": (corpus(), AXES, scrambled, {"baseline": "b", "structure": ["topsim"]}),
    "study's floor": (corpus(3), STUDY, scrambled, {"min": {"topsim": 0.95}}),
    "study's regression": (corpus(4), STUDY, merged, {"baseline": "b"}),
    "chain's floor": (corpus(), CHAIN, scrambled, {"min": {"topsim": 0.95}}),
    "chain's regression": (corpus(), CHAIN, scrambled, {"baseline": "b", "structure": ["topsim"]}),
}


def green_after_tampering(run, scenario, tries):
    """The ways of hiding the damage that worked. A floor cannot know of rows that were deleted."""
    rows, config, damage, gates = FAILING[scenario]
    earlier = run(rows, config)
    baseline = Baseline.of(earlier) if "baseline" in gates else None
    assert not failed(earlier, earlier, **gates)
    damaged = [damage(place, row) for place, row in enumerate(rows)]
    guilty = [place for place, row in enumerate(rows) if row != damaged[place]]
    ways = ["nothing", "null", "blank", "rename", "records"]
    ways += ["delete", "reword", "language"] if baseline else []
    for seed in range(tries):
        draw, now, settings, lost = random.Random(seed), damaged, config, set()
        chosen = [ways[seed % len(ways)], *draw.sample(ways, seed // len(ways) % 3)]
        for way in chosen:
            count = draw.choice([len(guilty), 1, draw.randint(1, len(guilty))])
            aims = {(rows[n]["meaning"], rows[n].get("chain")) for n in draw.sample(guilty, count)}
            aimed = [(row["meaning"], row.get("chain")) in aims for row in now]
            edit = {"null": {"ailang": None}, "blank": {"ailang": " "}}.get(way, {})
            now = [row | edit if hit else row for row, hit in zip(now, aimed, strict=True)]
            if way in ("rename", "reword"):
                field = "id" if way == "rename" else "meaning"
                now = [r | {field: r[field] + "x" * hit} for r, hit in zip(now, aimed, strict=True)]
            elif way == "delete":
                now = [row for row, hit in zip(now, aimed, strict=True) if not hit]
            elif way == "records":
                lost |= {rows[n]["id"] for n in guilty} | {"seed1"}
            elif way == "language" and "chain" in config:
                settings = config | {"chain": config["chain"] | {"seeds": [draw.randint(1, 3)]}}
            elif way == "language":
                now = [row for row in now if row.get("chain") != "c0"]
        found = run(now, settings, keep=lambda _, case, lost=(*lost,): not case.endswith(lost))
        if all(it.status != "failed" for it in check_gates(found, Gates(**gates), baseline)):
            yield seed, chosen


@pytest.mark.parametrize("scenario", FAILING)
def test_no_removal_blanking_or_renaming_turns_a_failing_run_green(run, scenario):
    assert not list(green_after_tampering(run, scenario, tries=10))


def test_that_property_fails_for_gates_that_judge_what_remains(run, monkeypatch):
    monkeypatch.setattr("pytest_glossobench.core.account.LOST", ())
    assert any(green_after_tampering(run, "floor on structure", tries=10))
    monkeypatch.setattr(regression.Match, "stand_ins", lambda _: {})
    assert any(green_after_tampering(run, "regression", tries=10))
