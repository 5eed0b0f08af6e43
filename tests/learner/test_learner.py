import random
from itertools import product
from statistics import fmean

import pytest

from pytest_glossobench.learner.meanings import Meaning
from pytest_glossobench.learner.speaker import Learner
from pytest_glossobench.learner.spelling import Spelling

GRID = list(product(range(4), repeat=3))
MORPHEMES = {
    "syllables": [["ka", "mo", "ti", "su"], ["ne", "pa", "lo", "ki"], ["ru", "ma", "se", "to"]],
    "uneven": [["a", "bor", "ki", "dumo"], ["sel", "u", "pa", "nik"], ["go", "trem", "i", "fa"]],
    "one alphabet": [list("0123"), list("2301"), list("1032")],
    "an empty one": [["ka", "mo", "ti", "su"], ["ne", "pa", "lo", "ki"], ["", "s", "en", "ar"]],
}


def meaning(values):
    return Meaning.of(slots=dict(zip("abc", values, strict=True)))


def accuracy(say, describe=meaning, shown=20):
    rows = random.Random(0).sample(GRID, len(GRID))
    learner = Learner([(describe(row), say(row)) for row in rows[:shown]])
    return fmean(learner.say(describe(row)) == say(row) for row in rows[shown:])


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (2, 1, 0)])
@pytest.mark.parametrize("between", ["", " "])
@pytest.mark.parametrize("kind", ["syllables", "uneven", "one alphabet"])
def test_it_learns_a_regular_language_in_any_order_of_slots(kind, between, order):
    assert accuracy(lambda row: between.join(MORPHEMES[kind][s][row[s]] for s in order)) == 1


@pytest.mark.parametrize("seed", range(6))
def test_learners_made_side_by_side_say_what_each_would_say_alone(seed):
    draw = random.Random(seed)

    def lesson():
        order, parts = draw.sample(range(3), 3), MORPHEMES[draw.choice(["syllables", "uneven"])]
        between = draw.choice(["", "", " "])
        return [
            (meaning(row), between.join(parts[s][row[s] * (draw.random() < 0.8)] for s in order))
            for row in draw.sample(GRID, draw.choice([0, 1, 1, 2, 5, 14, 50]))
        ]

    lessons, asked = [lesson() for _ in range(16)], [meaning(row) for row in GRID]
    for examples, learner in zip(lessons, Learner.several(lessons, {}), strict=True):
        assert [*map(learner.say, asked)] == [*map(Learner(examples).say, asked)]


def test_a_morpheme_may_be_empty_and_a_word_may_have_parts():
    first, second, third = MORPHEMES["an empty one"]
    assert accuracy(lambda row: f"le {first[row[0]]} {second[row[1]]}{third[row[2]]}") == 1


def test_it_learns_from_the_words_of_a_meaning_that_has_no_slots():
    english = [["red", "big", "old", "wet"], ["cat", "dog", "owl", "eel"], [*"wxyz"]]

    def describe(row):
        return Meaning.of("The " + " ".join(english[slot][it] for slot, it in enumerate(row)))

    def say(row):
        return " ".join(MORPHEMES["uneven"][slot][row[slot]] for slot in (1, 0, 2))

    assert accuracy(say, describe) == 1


def test_an_exception_is_remembered_and_spoils_no_rule():
    def say(row):
        return "".join(MORPHEMES["syllables"][slot][it] for slot, it in enumerate(row))

    odd, *rows = random.Random(1).sample(GRID, len(GRID))
    learner = Learner([(meaning(odd), "zzyzx"), *((meaning(row), say(row)) for row in rows[:24])])
    assert learner.say(meaning(odd)) == "zzyzx"
    assert [learner.say(meaning(row)) for row in rows[24:]] == list(map(say, rows[24:]))


def test_it_cannot_guess_a_lookup_table():
    assert accuracy(lambda row: chr(0x4E00 + GRID.index(row))) == 0


def test_a_new_number_is_taken_for_the_nearest_round_the_circle():
    heard = {10: "up", 100: "east", 190: "down", 280: "west"}
    examples = [
        (Meaning.of(slots={"shape": shape, "Angle": angle}), f"{shape} {word}")
        for shape, (angle, word) in product(("ko", "mi"), heard.items())
    ]
    asked = Meaning.of(slots={"shape": "mi", "Angle": 355})
    assert Learner(examples, {"Angle": 360}).say(asked) == "mi up"
    assert Learner(examples).say(asked) == "mi west"


@pytest.mark.parametrize("message", ["", " ", "x" * 5000, "a b " * 500])
def test_a_constant_language_of_any_length_is_learned(message):
    learner = Learner([(meaning(row), message) for row in GRID[::9]])
    assert learner.say(meaning((3, 3, 0))) == message


def test_with_no_example_it_says_nothing():
    assert Learner([]).say(meaning((0, 0, 0))) == ""


def test_graphemes_and_items_are_single_symbols_and_come_back():
    spelling = Spelling()
    family, numbers = spelling.write("a👩‍👩‍👧"), spelling.write(["12", "1", "12"])
    assert (len(family), len(numbers), len(set(numbers))) == (2, 3, 2)
    assert (spelling.read(family), spelling.read(numbers, " ")) == ("a👩‍👩‍👧", "12 1 12")
