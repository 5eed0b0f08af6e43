import json
from itertools import product

import pytest

from pytest_glossobench.cli.main import main

SLOTS = {
    "colour": {"red": "ka", "green": "mo", "blue": "ti", "black": "su"},
    "thing": {"cup": "ne", "key": "pa", "hat": "lo", "box": "ki"},
    "place": {"here": "ru", "there": "ma", "inside": "se", "outside": "to"},
}


def corpus(say):
    return [
        {
            "meaning": "the {} {} is {}".format(*values),
            "meaning_slots": dict(zip(SLOTS, values, strict=True)),
            "ailang": say(number, [SLOTS[s][v] for s, v in zip(SLOTS, values, strict=True)]),
        }
        for number, values in enumerate(product(*SLOTS.values()))
    ]


def learnability(result):
    return result.card["axes"]["learnability"]


def test_starter_is_learned_with_no_model_and_verifies(shop):
    result = shop.run(config="starter", decoder="none", learner="builtin")
    assert learnability(result)["details"]["accuracy"][-1] >= 0.5
    assert result.card["usage"]["requests"] == 0
    assert main(["release", str(result.folder), "--to", "release"]) == 0
    assert main(["verify", "release"]) == 0


def test_a_regular_language_beats_a_table_which_must_be_learned_by_heart(shop):
    shop.language(corpus(lambda _, parts: "".join(parts)), name="regular", learner="builtin")
    shop.language(corpus(lambda number, _: chr(0x4E00 + number)), name="table", learner="builtin")
    regular, table = shop.run(config="regular"), shop.run(config="table")
    assert regular.card["ms"] > table.card["ms"]
    assert table.score("learnability") == 0
    assert "learned by heart" in table.text
    assert "learned by heart" not in json.dumps(regular.card)


def test_lists_of_integers_are_learned_as_symbols(shop):
    numbers = {part: 7 * n for slot in SLOTS.values() for n, part in enumerate(slot.values(), 1)}
    rows = corpus(lambda _, parts: [*(numbers[part] for part in parts[::-1]), 0, 0])
    shop.language(rows, learner="builtin", eos=0)
    assert learnability(shop.run("-m", "learnability"))["details"]["accuracy"][-1] == 1


def test_it_learns_to_read(shop):
    axes = [{"axis": "learnability", "direction": "read", "shot_schedule": [0, 24]}]
    shop.language(corpus(lambda _, parts: " ".join(parts)), learner="builtin", axes=axes)
    assert learnability(shop.run())["details"]["accuracy"] == [0, 1]


def test_edit_similarity_can_be_the_score(shop):
    axes = [{"axis": "learnability", "score": "edit-similarity", "shot_schedule": [0, 4, 16]}]
    shop.language(corpus(lambda _, parts: "".join(parts)), learner="builtin", axes=axes)
    found = learnability(shop.run())
    none, four, sixteen = found["details"]["edit_similarity"]
    assert four > found["details"]["accuracy"][1]
    assert found["score"] == pytest.approx((2 * (none + four) + 6 * (four + sixteen)) / 16)
