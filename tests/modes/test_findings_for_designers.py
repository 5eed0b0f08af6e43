"""What a run and `validate` tell a language's designer."""

import pytest
from support import grammars
from support.interp import mode_of, run, table, toy
from support.weighing import row

from pytest_glossobench.cli.main import main
from pytest_glossobench.language.load import load_language
from pytest_glossobench.modes.corpus.design import OTHER_SENSE, Design, are_near

WORDS = grammars.Toy(0).word


def with_words(shop, kind, words=WORDS, **config):
    folder = shop.language(grammars.rows(kind, 40), vocabulary="words.csv", **config)
    lines = ["root,meaning", *(f"{form},{meaning}" for meaning, form in words.items())]
    (folder / "words.csv").write_text("\n".join(lines))


def test_a_message_with_two_readings_is_named_with_its_line(shop, capsys):
    shop.language(grammars.rows("free_unmarked", 40), axes=["recoverability"])
    clashes = Design(load_language("lang"), lambda it: str(it.source.line)).of_grammar()
    first, *_ = clashes["messages with two readings"]
    assert grammars.rows("free_unmarked", 40)[int(first.place) - 1]["ailang"] in first.text
    assert main(["validate", "lang"]) == 0
    assert f"corpus.jsonl:{first.place}: {first.text}" in capsys.readouterr().out
    result = shop.run(decoder="builtin")
    assert f"{first.text}, at corpus.jsonl:{first.place}" in result.text
    assert str(shop.path) not in (result.folder / "report.md").read_text()


def test_a_slot_that_is_never_said_is_the_languages_fault(shop, snapshot):
    with_words(shop, "dropped_slot", axes=["recoverability"])
    known = {it["ailang"]: it["meaning_slots"] for it in grammars.rows("dropped_slot", 40)}
    result = shop.run(decoder=shop.model(f"return json.dumps({known}[last] | {{'time': 'today'}})"))
    assert result.card["axes"]["recoverability"]["details"]["at_fault"] == "language"
    assert [line.strip() for line in result.pytest.outlines if "never said" in line] == snapshot
    assert " as today" not in result.text


def test_a_reader_that_only_guesses_is_not_said_to_confuse_words(shop):
    shop.language(grammars.rows("lookup_table", 40), axes=["recoverability"])
    text = shop.run(decoder="builtin", also="choice").text
    assert ("The reader read" in text, "confuses" in text) == (False, False)


def test_a_sound_grammar_and_its_vocabulary_have_no_fault(shop):
    with_words(shop, "case")
    design = Design(load_language("lang"), str)
    assert not any([*design.of_grammar().values(), design.of_vocabulary()[OTHER_SENSE]])


def test_entries_that_the_corpus_uses_in_another_sense(shop):
    words = WORDS | {"dog": WORDS["cat"], "cat": WORDS["dog"]}
    words["to see; look"] = words.pop("sees")
    with_words(shop, "svo", words)
    found = Design(load_language("lang"), lambda it: it.source.line).of_vocabulary()[OTHER_SENSE]
    assert sorted(it.place for it in found) == [2, 3]


@pytest.mark.parametrize(
    ("one", "other", "near"),
    [
        *(("kato", "kata", True), ("vidi", "vidì", True), ("é", "e", True), ("kato", "kat", True)),
        *(("mi", "ni", False), ("kato", "kita", False), ("水", "火", False)),
    ],
)
def test_near_roots(one, other, near):
    assert are_near(one, other) == near
    faults = Design(toy({one: "cat", other: "dog"}), str).of_vocabulary()
    assert sum(map(len, faults.values())) == near


def test_confused_words_are_counted_and_swapped_roles_are_not():
    rows = [row(f"r{n}", split="test", **it) for n, it in enumerate(grammars.rows("svo", 30))]
    language = toy({form: it for it, form in WORDS.items()}, rows=rows, config={"examples": 0})

    def misreading(case):
        slots = case.meaning_slots
        swapped = slots | {"agent": slots["patient"], "patient": slots["agent"]}
        return str(swapped).replace("'", '"').replace("bites", "sees")

    records, summary = run(mode_of("recoverability", language), misreading)
    bites = sum("bites" in it.expected for it in records.values())
    (confusion,) = table(summary, "Words that the reader confuses")
    assert confusion[:7] == ("action", "bites", WORDS["bites"], "sees", WORDS["sees"], bites, bites)
