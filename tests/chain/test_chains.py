import csv
import json
import re
from itertools import pairwise, product
from statistics import fmean

import pytest
from rapidfuzz.distance.Levenshtein import normalized_distance
from support.runs import json_lines, lines_with, starter_rows

from pytest_glossobench.cli.main import main
from pytest_glossobench.games.chain import forms
from pytest_glossobench.games.chain.players import BuiltinPlayer
from pytest_glossobench.games.chain.transmission import Transmission
from pytest_glossobench.language.cases import Row

SLOTS = {"shape": ["key", "berry", "phone"], "colour": ["red", "green", "blue"], "n": [1, 2, 3]}
SMALL = {"meanings": {"shape": ["key", "berry"], "colour": ["red", "green", "blue"]}, "seeds": 1}
SMALL |= {"generations": 2, "rounds": 2}
ECHO = """
if "A)" in prompt or "A." in prompt:
    return "A"
return "ka" + last.replace(", ", "")
"""


def chain(pressure, seed):
    rows = [
        Row(
            id=str(it), meaning=str(it), ref_nl="-", meaning_slots=dict(zip(SLOTS, it, strict=True))
        )
        for it in product(*SLOTS.values())
    ]
    transmission = Transmission(BuiltinPlayer(rows, {}), pressure, seed, 14, 3, 5)
    with pytest.raises(StopIteration) as end:
        next(transmission.run(forms.random_words(27, seed), 8))
    return end.value.value


def configure(shop, rows=(), name="lang", **settings):
    folder = shop.language(rows, name=name)
    config = {"language": name, "chain": settings, "coverage": []}
    config |= {"corpus": "corpus.jsonl", "axes": []} if rows else {}
    (folder / "config.yaml").write_text(json.dumps(config))


def verifies(result):
    to = str(result.out / "release")
    return main(["release", str(result.folder), "--to", to]) == main(["verify", to]) == 0


@pytest.mark.slow
def test_only_a_pressure_keeps_the_language_from_collapsing():
    words = {
        pressure: fmean(len(set(chain(pressure, seed)[-1].messages)) for seed in (1, 2, 3))
        for pressure in ("none", "filter", "game")
    }
    assert 2 * words["none"] < min(words["filter"], words["game"])


def test_the_filter_shows_no_word_twice_and_a_learner_keeps_what_it_saw():
    generations = chain("filter", 1)
    assert len(set(generations[0].messages)) == 27
    for before, after in pairwise(generations):
        seen = [before.messages[meaning] for meaning in after.shown]
        assert len(set(seen)) == len(seen) == min(14, len(set(before.messages)))
        assert [after.messages[meaning] for meaning in after.shown] == seen


def test_a_run_is_a_study_whose_corpus_gives_its_figures_and_verifies(shop, says):
    configure(shop, **SMALL)
    result = shop.run()
    assert (result.ret, result.card["axes"]["chain"]["n"]) == (0, 3)
    rows = json_lines(result.folder / "languages.jsonl")
    groups = list(csv.DictReader((result.folder / "groups.csv").read_text().splitlines()))
    assert (len(rows), len(groups)) == (3 * 3 * 6, 3 * 3)
    first, second = (
        [it["ailang"] for it in rows if (it["pressure"], it["generation"]) == ("game", number)]
        for number in (0, 1)
    )
    (group,) = (it for it in groups if (it["pressure"], it["generation"]) == ("game", "1"))
    error = fmean(map(normalized_distance, first, second))
    assert float(group["transmission_error"]) == pytest.approx(error, abs=1e-6)
    assert 0 < float(group["game_success"]) <= 1
    page = (result.folder / "report.html").read_text()
    says(lines_with("\n".join(re.findall("<figcaption><b>(.*?)</b>", page)), "success", "round"))
    assert all(word in page for word in second)
    assert verifies(result)

    study = {"by": ["learner", "pressure", "seed", "generation"], "time": "generation"}
    shop.language(rows, name="again", study=study | {"unit": "seed"}, axes=["expressivity"])
    again = shop.run(config="again").card["study"]["groups"]
    for ours, theirs in zip(result.card["study"]["groups"], again, strict=True):
        assert theirs["measures"].items() <= ours["measures"].items()


def test_generation_0_is_the_corpus(shop, says):
    rows = starter_rows()[:12]
    configure(shop, rows, generations=1, seeds=1, pressure="none", bottleneck=50)
    result = shop.run()
    written = json_lines(result.folder / "languages.jsonl")
    assert {(it["meaning"], it["ailang"]) for it in written} == {
        (it["meaning"], it["ailang"]) for it in rows
    }
    assert result.score("chain") == 1
    says(lines_with((result.folder / "report.md").read_text(), "bottleneck", 12))


def test_a_model_takes_part_alike_on_two_workers_and_is_replayed(shop):
    configure(shop, **SMALL, learners=[shop.model(ECHO), "builtin"], pressure=["none", "game"])
    serial, spread = (
        shop.run(trust=True, cache="none"),
        shop.run("-n", "2", trust=True, cache="none", apart=True),
    )
    assert (serial.ret, spread.ret, serial.records()) == (0, 0, spread.records())
    game = next(it for it in serial.records() if it["details"]["method"])
    assert game["details"]["generations"][1]["messages"][:2] == ["kakeyred", "kakeygreen"]
    assert verifies(serial)


def test_an_outage_is_an_error_and_leaves_the_other_chains(shop):
    broken = shop.model("raise OSError('down')")
    configure(shop, **SMALL, learners=[broken, "builtin"], pressure="none")
    result = shop.run(trust=True, cache="none")
    assert (result.ret, result.card["axes"]["chain"]["errors"]) == (1, 1)
    assert {it["key"]["learner"] for it in result.card["study"]["groups"]} == {"builtin"}


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (SMALL | {"bottleneck": 7}, "above the 6 meanings"),
        ({"meanings": {"colour": ["red", "Red"]}}, "has a value twice"),
        ({"meanings": {"colour": "red"}}, "not 1"),
        (SMALL | {"pressure": "gmae"}, "game"),
    ],
)
def test_a_bad_config_is_named(shop, settings, cause):
    configure(shop, **settings)
    result = shop.run()
    assert (result.ret, cause in result.text) == (4, True)


def test_a_chain_with_no_meanings_says_where_to_give_them(shop):
    configure(shop, generations=3)
    result = shop.run()
    assert (result.ret != 0, "give `meanings`" in result.text) == (True, True)


@pytest.mark.parametrize("messages", [["mi moku", 'a" b c'], ["👩‍👩‍👧x", "\\"]])
def test_grammars_are_valid(messages):
    matcher = pytest.importorskip("llguidance").LLMatcher
    assert matcher.validate_grammar(forms.grammar_of(messages)) == ""
    assert matcher.validate_grammar(forms.RANDOM_WORD) == ""


@pytest.mark.real_model
def test_a_real_model_speaks_in_the_form_and_plays(shop):
    settings = SMALL | {"generations": 1, "rounds": 1, "pressure": "game"}
    configure(shop, **settings, learners="HuggingFaceTB/SmolLM2-135M-Instruct")
    (record,) = shop.run(apart=True).records()
    assert (record["verdict"], record["details"]["method"]) == ("pass", "likelihood")
    for word in record["details"]["generations"][1]["messages"]:
        assert len(word) in (4, 6, 8)
        assert set(word[::2]) <= set("hklmnpw")
        assert set(word[1::2]) <= set("aeiou")


def test_game_success_has_one_band_and_chains_share_plots_with_a_study(shop):
    configure(shop, **SMALL | {"seeds": [1, 2, 3], "pressure": ["filter", "game"], "bottleneck": 2})
    chains, out = shop.run(), shop.path / "paper"
    rows = json_lines(chains.folder / "languages.jsonl")
    study = {"by": ["pressure", "seed", "generation"], "time": "generation", "unit": "seed"}
    shop.language(rows, name="people", study=study, axes=["expressivity"])
    people = shop.run(config="people")
    assert (
        main(["report", *map(str, (people.folder, chains.folder, "--to", out)), "--format=svg"])
        == 0
    )
    names = ("study-game_success", "chain-success")
    by_generation, by_round = (
        list(csv.reader((out / f"{name}.csv").read_text().splitlines())) for name in names
    )
    figures = [*map(float, by_generation[-1][2:])]
    assert [*map(float, by_round[2][2:])] == pytest.approx(figures)
    assert 0 <= figures[1] < figures[0] < figures[2] <= 1
    lines = (
        re.findall(r"stroke:(#\w+);stroke-width:1.6", (out / f"{it}.svg").read_text())
        for it in names
    )
    assert len({colour for each in lines for colour in each}) == 1
