"""The built-in reader in runs: as the reader, as a control, and as the learner."""

import json

import pytest
from support import grammars
from support.interp import mode_of, run, toy
from support.runs import starter_rows
from support.weighing import row

from pytest_glossobench.cli.main import main
from pytest_glossobench.core.blindness import at_fault
from pytest_glossobench.deciphering.code import Code
from pytest_glossobench.models.request import Reply
from pytest_glossobench.modes.axes.builtin_learner import Shown
from pytest_glossobench.modes.corpus import builtin_reader

BUILTIN = {"has_reader": False, "serves": frozenset({("reader", "builtin")})}


def language(kind, count=80, train=48, **config):
    rows = []
    for number, it in enumerate(grammars.rows(kind, count)):
        message = it.pop("ailang")
        symbols = None if isinstance(message, str) else tuple(map(str, message))
        split = ("train" if number < train else "test") if train else None
        text = " ".join(symbols) if symbols else message
        rows.append(row(f"r{number}", ailang=text, symbols=symbols, split=split, **it))
    return toy({}, config={"preset": "builtin"} | config, rows=rows)


def summary(mode, words):
    return run(mode_of(mode, words, **BUILTIN), lambda _: "{}")[1]


@pytest.mark.parametrize("kind", ["ovs", "case", "integers", "fused", "synonyms"])
def test_a_regular_grammar_is_read_and_learned_as_well_as_english_order(kind):
    words = language(kind)
    for mode in ("recoverability", "task_effectiveness", "choice"):
        assert summary(mode, words).score >= 0.97
    learned = summary("learnability", words)
    assert learned.score >= summary("learnability", language("svo")).score - 0.2 >= 0.7


@pytest.mark.parametrize("kind", grammars.FAULTY)
def test_a_faulty_grammar_scores_lower(kind):
    words = language(kind)
    assert summary("recoverability", words).score < 0.85
    assert summary("learnability", words).score < 0.85


def test_a_few_sure_choices_leave_room_for_a_miss():
    # Wilson's lower limit for 12 of 12 is 12 / (12 + 1.96 ** 2).
    assert summary("choice", language("svo", 60)).ci == pytest.approx((0.7575, 1), abs=1e-3)


def test_an_exception_is_no_free_choice():
    regular = language("case")
    odd = [
        it.replace(ailang=f"x{it.id}q") if it.split == "test" and number % 2 else it
        for number, it in enumerate(regular.rows)
    ]
    records, _ = run(mode_of("learnability", regular.replace(rows=odd), **BUILTIN), lambda _: "")
    scores = [it.score for it in records.values() if it.expected[0] == "x"]
    assert sum(scores) < 0.1 * len(scores)  # A reader may guess one by luck.


def test_it_never_learns_from_the_tested_meaning(monkeypatch):
    """Each meaning has three rows, in other words, so a table could be learned by heart."""
    table = language("lookup_table", 12, train=0).rows
    copies = [
        it.replace(id=f"{it.id}-{n}", meaning=f"{it.meaning} {n}", ref_nl=f"{it.meaning} {n}")
        for it in table
        for n in range(3)
    ]
    read = Code.read

    def checked(code, message):
        assert len(code.examples) >= 27
        assert message not in [example.message for example in code.examples]
        return read(code, message)

    monkeypatch.setattr(Code, "read", checked)
    found = summary("recoverability", toy({}, rows=copies))
    assert (found.n, found.passes) == (36, 0)


def test_ids_and_the_order_of_rows_change_nothing():
    words = language("free_unmarked", 20, train=0)
    renamed = [it.replace(id=f"x{number}") for number, it in enumerate(words.rows[::-1])]
    first, second = (
        {it.message: it.answer for it in run(mode, lambda _: "")[0].values()}
        for mode in (
            mode_of("recoverability", each, **BUILTIN)
            for each in (words, words.replace(rows=tuple(renamed)))
        )
    )
    assert first == second


def test_a_vocabulary_helps_with_a_word_that_no_example_has():
    words, toys = language("svo", 49), grammars.Toy(0)
    slots = words.rows[-1].meaning_slots | {"agent": "wolf"}
    message = " ".join(["ulvo", *toys.words(slots, grammars.SVO[1:])])
    new = row("new", grammars.english(slots), message, meaning_slots=slots, split="test")
    rows = (*words.rows[:48], new)
    roots = {form: value for value, form in toys.word.items()} | {"ulvo": "wolf"}
    assert summary("recoverability", toy({}, rows=rows)).score < 0.9
    assert summary("recoverability", toy(roots, rows=rows)).score == 1


def test_what_any_learner_could_know():
    def meaning(colour, thing):
        return row("r", f"{colour} {thing}", "", meaning_slots={"colour": colour, "thing": thing})

    pairs = [meaning("red", "cup"), meaning("blue", "hat")]
    assert not Shown(pairs).holds(meaning("red", "key"))
    assert Shown(pairs).holds(meaning("red", "hat"))
    assert not Shown(pairs).singles_out(meaning("red", "hat"))
    assert Shown([*pairs, meaning("blue", "cup")]).singles_out(meaning("red", "hat"))


def test_an_earlier_run_keeps_its_learnability():
    words = language("case")
    assert summary("learnability", words.replace(scoring_version=2)).score < 0.1
    assert summary("learnability", words).score > 0.8


@pytest.mark.parametrize("kind", ["svo", "free_unmarked", "dropped_slot"])
def test_a_case_of_learnability_that_passes_is_not_low(kind):
    records, _ = run(mode_of("learnability", language(kind), **BUILTIN), lambda _: "")
    assert all(it.score > 0.5 for it in records.values() if it.verdict == "pass")


def test_beside_a_model_learnability_shows_what_an_ideal_learner_gets():
    words = language("svo", preset=None)
    found = run(mode_of("learnability", words), lambda case: case.ailang)[1]
    assert found.score == 1
    assert 0.1 < found.controls["ideal"].score < 0.7


@pytest.mark.parametrize(
    ("model", "builtin", "fault"),
    [(0.3, 1, "model"), (0.95, 1, "neither"), (0.7, 0.7, "language"), (1, 0.5, None)],
)
def test_who_is_at_fault(model, builtin, fault):
    assert at_fault(model, builtin) == fault


def test_nobody_is_blamed_for_an_outage():
    mode = mode_of("recoverability", language("svo", 52))
    wrong, down = (run(mode, lambda _, it=it: it)[1] for it in ("{}", Reply(error_kind="backend")))
    assert mode.relate(wrong, {}).details["at_fault"] == "model"
    assert "at_fault" not in mode.relate(down, {}).details


def test_the_control_is_the_readers_own_score_and_costs_little_in_a_large_corpus(monkeypatch):
    words = language("free_unmarked", 60)
    control = run(mode_of("recoverability", words), lambda _: "{}")[1].controls["builtin"]
    assert control.score == summary("recoverability", words).score

    learned = []
    monkeypatch.setattr(Code, "read", lambda code, _: learned.append(code) or {})
    large = run(mode_of("recoverability", language("svo", 360, train=0)), lambda _: "{}")[1]
    assert large.controls["builtin"].n == builtin_reader.CONTROL_READS
    assert [len(code.examples) for code in set(learned)] == [builtin_reader.CONTROL_LEARNS]


def test_starter_needs_no_torch_and_verifies_though_the_reader_changes(shop, monkeypatch):
    shop.pytester.makeconftest("import sys\nsys.modules['torch'] = None")
    shop.language(starter_rows(), primer=True, decoder_model="no/such-model")
    result = shop.run("-n", "2", preset="builtin", max_rows=8, apart=True)
    card = result.card
    assert (result.ret, card["rankable"], card["usage"]["requests"]) == (0, True, 0)
    assert card["provenance"]["models"]["reader"]["name"] == "builtin"
    assert min(map(result.score, ("recoverability", "learnability", "choice"))) > 0.7
    assert main(["release", str(result.folder), "--to", "release"]) == 0

    monkeypatch.setattr(builtin_reader, "_learned", None)
    assert main(["verify", "release"]) == 0
    records = result.records()
    read = next(it for it in records if it["mode"] == "recoverability")
    read["exchanges"][0]["output"] = "{}"
    (result.folder / "results.jsonl").write_text("".join(json.dumps(it) + "\n" for it in records))
    assert main(["verify", str(result.folder)]) == 1


def test_a_run_says_that_the_model_is_at_fault_and_its_control_verifies(shop, monkeypatch):
    shop.language(grammars.rows("ovs", 30), axes=["recoverability"])
    result = shop.run(decoder=shop.model('return \'{"agent": "dog"}\''))
    found = result.card["axes"]["recoverability"]
    assert (found["details"]["at_fault"], found["controls"]["builtin"]["score"]) == ("model", 1)
    assert found["notes"][-1][1:] in result.text
    assert [len(it["exchanges"]) for it in result.records()] == [1] * found["n"]
    monkeypatch.setattr(builtin_reader, "_learned", None)
    assert main(["verify", str(result.folder)]) == 0


def test_the_option_sets_aside_the_configs_models_and_the_key_may_be_decoder(shop):
    rows = grammars.rows("svo", 12)
    shop.language(rows, model="no/writer", decoder_model="no/reader", axes=["recoverability"])
    assert list(shop.run(preset="builtin").card["provenance"]["models"]) == ["reader"]
    shop.language(rows, decoder="builtin")
    assert shop.run().card["rankable"]
    assert shop.run(model="builtin").ret == 4


def test_it_reads_what_a_writer_wrote(shop):
    rows = grammars.rows("ovs", 40)
    said = {it["meaning"]: it["ailang"] for it in rows}
    shop.language(rows, axes=["recoverability"])
    faithful = shop.run(decoder="builtin", model=shop.model(f"return {said!r}[last]"))
    mute = shop.run(decoder="builtin", model=shop.model("return 'x'", name="mute"))
    assert faithful.score("recoverability") == 1
    assert mute.score("recoverability") < 0.4


def test_a_score_that_copying_would_earn_is_in_doubt_only_without_the_control():
    roots = {form: value for value, form in grammars.Toy(0).word.items()}
    words = toy(roots, config={"lookup": True}, rows=language("svo").rows)

    def warnings(language):
        mode = mode_of("recoverability", language)
        return run(mode, lambda case: json.dumps(case.meaning_slots))[1].warnings

    assert (len(warnings(words)), len(warnings(words.replace(scoring_version=2)))) == (0, 1)


def test_choice_is_advised_only_where_it_is_not_yet_asked_for(shop):
    rows = [{"meaning": f"{a} {b}", "ailang": a[0] + b[0]} for a in ("red", "old") for b in "xyzw"]
    shop.language(rows, name="with", preset="builtin")
    shop.language(rows, name="without", decoder="builtin")
    for name in ("with", "without"):
        text = shop.run("-m", "recoverability", config=name).text
        assert "chrF" in text
        assert ("also: [choice]" in text) == (name == "without")
