import math

import pytest
from support.interp import BUNDLED, bundled, mode_of, outcome, run, table, toy
from support.runs import rows
from support.weighing import SCORES, configured, row, scorer, turn, voter

from pytest_glossobench.language.cases import DecodeCase
from pytest_glossobench.models.request import Reply
from pytest_glossobench.modes.choosing.foils import Foils, contrast

RIGHT, SWAPPED, DENIED = "I see you.", "You see me.", "I do not see you."


def seeing(count=1, **config):
    cases = [
        DecodeCase(
            id=f"c{n}", input="mi lu si", required=["see"], english=RIGHT, foils=[SWAPPED, DENIED]
        )
        for n in range(count)
    ]
    return toy({"mi": "I, me", "lu": "see", "si": "you"}, decode_cases=cases, config=config)


def by_odds(told, untold):
    return scorer(lambda turn, text, _: math.log((told if "mi lu" in turn else untold)[text]))


def only_case(script, **setup):
    mode = mode_of("choice", seeing(), **setup)
    return outcome(mode, mode.cases()[0], script)


def test_what_the_reader_prefers_with_no_message_is_taken_out():
    # The message multiplies the three likelihoods by 6, 1 and 1.
    told, untold = (
        {RIGHT: 0.06, SWAPPED: 0.5, DENIED: 0.2},
        {RIGHT: 0.01, SWAPPED: 0.5, DENIED: 0.2},
    )
    found = only_case(by_odds(told, untold), **SCORES)
    assert (found.verdict, found.score) == ("pass", pytest.approx(6 / 8))
    assert found.details["bits"] == pytest.approx(math.log2(0.75 * 3))
    assert found.details["method"] == "likelihood"


def test_a_tie_for_first_is_no_pass():
    untold = dict.fromkeys((RIGHT, SWAPPED, DENIED), 0.1)
    found = only_case(by_odds(untold | {RIGHT: 0.2, SWAPPED: 0.2}, untold), **SCORES)
    assert (found.verdict, found.score, found.answer) == ("review", pytest.approx(0.4), "")


def test_by_letter_each_candidate_stands_in_each_place_once():
    found = only_case(voter(lambda texts: RIGHT if texts[0] != DENIED else DENIED))
    assert (found.verdict, found.score) == ("pass", pytest.approx(2 / 3))
    firsts = [it.messages[-1].content.split("\nA. ")[1].split("\n")[0] for it in found.exchanges]
    assert sorted(firsts) == sorted([RIGHT, SWAPPED, DENIED])


@pytest.mark.parametrize(
    "dress",
    [
        "{}",
        "{}.",
        "({})",
        "**{}**",
        "The answer is {}.",
        "Answer: {}",
        "{}) I see you",
        "I pick {}",
    ],
)
def test_a_letter_is_found_as_models_write_it(dress):
    right = voter(lambda _: RIGHT)
    assert only_case(lambda ask: dress.format(right(ask))).score == 1


@pytest.mark.parametrize("reply", ["", "A person sees another.", "B or C", "Z"])
def test_replies_that_name_no_one_letter_are_an_error(reply):
    assert only_case(reply).error_kind == "parse"


def test_a_candidate_in_words_counts_and_an_outage_is_an_error():
    assert only_case("i see you").score == 1
    down = Reply(error_kind="backend", error="down")
    assert only_case(down, **SCORES).error_kind == only_case(down).error_kind == "backend"
    assert only_case("[[-1.0, 1]]", **SCORES).error_kind == "parse"


def test_the_two_methods_never_pair():
    lettered, scored = mode_of("choice", seeing()), mode_of("choice", seeing(), **SCORES)
    case = lettered.cases()[0]
    assert lettered.pairing_key(case) != scored.pairing_key(case)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["starter", *BUNDLED])
@pytest.mark.parametrize(
    ("script", "setup", "margin"),
    [
        (scorer(lambda _, text, __: -len(text)), SCORES, 1e-9),
        (scorer(lambda _, __, place: -place), SCORES, 1e-9),
        (voter(lambda texts: texts[0]), {}, 1e-9),
        (voter(lambda texts: min(texts, key=len)), {}, 0.06),
    ],
    ids=["shortest", "first", "first letter", "shortest letter"],
)
def test_a_reader_with_a_habit_is_at_chance(name, script, setup, margin, says):
    mode = mode_of("choice", configured(bundled(name), controls=()), **setup)
    _, summary = run(mode, lambda _: script)
    assert summary.controls["chance"].score == 0.25
    assert summary.score == pytest.approx(0.25, abs=margin)
    says(summary.warnings[0])


def test_the_contrasts_that_mislead_are_named(says):
    _, summary = run(mode_of("choice", seeing(3)), lambda _: voter(lambda _: SWAPPED))
    rows = table(summary, "Contrasts that the reader confuses")
    assert rows == (("roles or order", 3, 3, "c0, c1, c2"),)
    says(summary.notes[-1], rows[0][0], "3 of 3")
    bits = pytest.approx(-math.log2(3))
    assert summary.details == {"accuracy": 0, "bits": bits, "method": "lettered"}


@pytest.mark.parametrize(
    ("foil", "name"),
    [
        ("The fish eats the bird.", "roles or order"),
        ("The bird does not eat the fish.", "negation"),
        ("Does the bird eat the fish?", "question"),
        ("The bird sees the fish.", "eats / sees"),
        ("Yesterday my old friend slept.", "several words"),
    ],
)
def test_a_contrast_is_named_by_what_differs(foil, name):
    assert contrast("The bird eats the fish.", foil) == name


def test_foils_are_the_nearest_meanings_with_one_swap_of_roles():
    meanings = ["The dog bit the man.", "The dog bit the cat.", "The dog saw the man."]
    corpus = [row(it, it, "x") for it in (*meanings, "the dog bit the man", "Rain fell all day.")]
    found = Foils(corpus, seed=0).nearest(meanings[0], corpus[0])
    assert sorted(found) == sorted(["The man bit the dog.", *meanings[1:]])
    assert found == Foils(corpus[::-1], seed=0).nearest(meanings[0], corpus[0])


def test_slots_with_the_same_fillers_are_swapped_and_a_paraphrase_is_no_foil():
    def calls(caller, called, verb="calls"):
        slots = {"caller": caller, "called": called}
        return row(caller + verb, f"{caller} {verb} {called}", "x", meaning_slots=slots)

    corpus = [calls("Ann", "Bo"), calls("Ann", "Bo", "rings"), calls("Bo", "Cy")]
    assert Foils(corpus, 0).nearest("Ann calls Bo", corpus[0]) == ["Bo calls Ann", "Bo calls Cy"]


@pytest.mark.parametrize("meaning", ["The cat and the dog sleep.", "Lift the red box in the yard."])
def test_no_swap_is_made_where_there_are_no_roles(meaning):
    assert Foils([], 0).nearest(meaning) == []


@pytest.mark.parametrize("foils", [["blue", "Red.", "green"], "blue | green"])
def test_a_rows_own_foils_replace_the_nearest(foils):
    corpus = [row("a", "red", "ru", metadata={"foils": foils}), row("b", "black", "no")]
    mode = mode_of("choice", toy({}, rows=corpus))
    assert sorted(mode.options(corpus[0])) == ["blue", "green", "red"]


def test_no_example_has_a_tested_meaning():
    train = [row("a", RIGHT, "zo", split="train"), row("b", "It rains.", "pu", split="train")]
    mode = mode_of("choice", seeing().replace(rows=tuple(train)), **SCORES)
    opening = [it.content for it in next(mode.converse(mode.cases()[0]))[0].request.messages]
    assert "It rains." in opening
    assert RIGHT not in opening


def test_with_a_writer_the_reader_weighs_what_was_written():
    corpus = [row("a", "red", "ru", split="train"), row("b", "blue", "az")]
    mode = mode_of("choice", toy({}, rows=corpus), has_writer=True)
    found = outcome(mode, corpus[1], lambda ask: "bleu" if ask.label == "write" else turn(ask)[-1:])
    assert "Message: bleu" in found.exchanges[0].messages[-1].content


def test_it_runs_only_when_asked_for_and_is_no_part_of_ms(shop):
    shop.language(rows(20), axes=["compression"])
    reader = shop.model(
        "return re.findall(r'([A-D])\\. the thing numbered ' + last[1:] + '\\n', prompt)[0]"
    )
    plain, asked = shop.run(decoder=reader), shop.run(decoder=reader, also="choice", min="choice:1")
    assert "choice" not in {*plain.card["axes"], *plain.card["skipped"]}
    assert (asked.ret, asked.score("choice"), asked.card["ms"]) == (0, 1, plain.card["ms"])
    assert asked.card["axes"]["choice"]["warnings"] == []
