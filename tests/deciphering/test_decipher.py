import json
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import grammars
from support.deciphering import code_of, dictionary_f1, reading_score, records, toki_pona_scores
from support.runs import ROOT

from pytest_glossobench import GlossobenchError, decipher
from pytest_glossobench.deciphering.code import Code, Example


def senses(code):
    return {(it.form, *((m["slot"], m["value"]) for m in it.means)) for it in code.dictionary}


@pytest.mark.parametrize("kind", [*grammars.UNAMBIGUOUS, "synonyms", "noise"])
def test_a_grammar_is_read_from_48_examples(kind):
    assert reading_score(kind, seed=1, tested=20) >= (0.85 if kind == "synonyms" else 0.97)


@pytest.mark.parametrize(
    ("kind", "ceiling"), [("free_unmarked", 0.88), ("dropped_slot", 0.9), ("lookup_table", 0.4)]
)
def test_a_faulty_grammar_is_read_worse(kind, ceiling):
    assert reading_score(kind, seed=1) < ceiling


def test_stems_and_markers_are_told_apart(snapshot):
    toy, code = grammars.Toy(0), code_of(grammars.rows("case", 30))
    slots = {v: None if v in grammars.NOUNS else s for s, vs in grammars.VALUES.items() for v in vs}
    assert senses(code) == {("n",), *((toy.word[it], (slots[it], it)) for it in toy.values)}
    assert [(it.form, it.marks) for it in code.dictionary if it.marks] == [("n", "patient")]
    assert (code.order, code.unsaid, code.clashes) == (None, [], [])
    dog = toy.word["dog"]
    assert code.gloss(f"{dog}n xyzzy") == [(dog, "dog"), ("n", "PATIENT"), ("xyzzy", None)]
    assert code.rules == snapshot


@pytest.mark.parametrize("kind", ["circumfixes", "agreement", "order_by_value", "zero_marked"])
def test_what_a_choice_depends_on_is_said_and_told(kind, snapshot):
    rows = grammars.rows(kind, 60)
    code = code_of(rows[:48])
    assert [code.say(it["meaning_slots"]) for it in rows[48:]] == [it["ailang"] for it in rows[48:]]
    assert code.rules == snapshot


def test_a_value_that_is_spread_over_places_is_said():
    rows = grammars.rows("interleaved", 40)
    code = code_of(rows[:30])
    assert [code.say(it["meaning_slots"]) for it in rows[30:]] == [it["ailang"] for it in rows[30:]]


def test_a_fused_form_has_all_its_senses(snapshot):
    rows = grammars.rows("fused", 48)
    verbs = {
        (it["ailang"].split()[1], *((s, it["meaning_slots"][s]) for s in ("action", "time")))
        for it in rows
    }
    code = code_of(rows)
    assert {it for it in senses(code) if it[2:]} == verbs
    assert code.rules == snapshot


def test_a_free_choice_is_accepted_and_a_wrong_one_is_not():
    *rows, new = grammars.rows("case", 31)
    code, meant = code_of(rows), new["meaning_slots"]
    swapped = meant | {"agent": meant["patient"], "patient": meant["agent"]}
    assert code.accepts(" ".join(new["ailang"].split()[::-1]), meant)
    assert not code.accepts(new["ailang"], swapped)
    *rows, new = grammars.rows("svo", 31)
    assert not code_of(rows).accepts(" ".join(new["ailang"].split()[::-1]), new["meaning_slots"])


def test_free_order_with_no_marking_clashes_even_where_the_corpus_has_one_reading():
    rows = grammars.rows("free_unmarked", 30)
    code = code_of(rows)
    assert {it.message for it in code.clashes} == {row["ailang"] for row in rows}
    for _, (one, other), place in code.clashes:
        assert other == one | {"agent": one["patient"], "patient": one["agent"]}
        assert rows[int(place.removeprefix("messages[")[:-1])]["meaning_slots"] == one
    assert code.unsaid == []


def test_a_word_with_two_senses_has_both_and_clashes():
    toy, meanings = grammars.Toy(0), [row["meaning_slots"] for row in grammars.rows("svo", 30)]
    toy.word["cat"] = toy.word["dog"]
    code = decipher([*map(toy.svo, meanings)], meanings)
    both = {it.gloss: it.confidence for it in code.dictionary if it.form == toy.word["dog"]}
    assert both == pytest.approx({"cat": 0.5, "dog": 0.5}, abs=0.15)
    assert {it.message for it in code.clashes} == {
        toy.svo(it) for it in meanings if {"cat", "dog"} & {*it.values()}
    }


def test_rows_in_which_two_slots_are_alike_make_no_false_clash(snapshot):
    toy, meanings = grammars.Toy(0), [row["meaning_slots"] for row in grammars.rows("svo", 40)]
    meanings[::4] = [it | {"patient": it["agent"]} for it in meanings[::4]]
    code = decipher([*map(toy.voice, meanings)], meanings)
    assert code.clashes == []
    assert code.rules == snapshot


def spoken(say, **more):
    """A code in which `say` makes a message of the words for agent, action and patient."""
    word, rng = grammars.Toy(0).word, random.Random(0)
    rows = [it["meaning_slots"] for it in grammars.rows("svo", 60)]
    rows = [{slot: it[slot] for slot in grammars.SVO[:3]} for it in rows]
    rows = [it | {slot: rng.choice(values) for slot, values in more.items()} for it in rows]
    messages = [say(*(word[it[slot]] for slot in grammars.SVO[:3]), it) for it in rows]
    return decipher(messages, rows)


def glosses_of_markers(code):
    return {it.form: it.gloss for it in code.dictionary if it.gloss not in grammars.Toy(0).word}


@pytest.mark.parametrize(("verb", "halves"), [("ne {} pas", ["ne", "pas"]), ("ge{}t", ["ge", "t"])])
def test_both_halves_of_a_circumfix_mean_its_value(verb, halves):
    code = spoken(
        lambda a, v, p, it: f"{a} {verb.format(v) if it['mood'] == 'not' else v} {p}",
        mood=["not", "plain"],
    )
    assert glosses_of_markers(code) == dict.fromkeys(halves, "not")


def test_an_ergative_marks_the_agent(snapshot):
    word, rows = grammars.Toy(0).word, [it["meaning_slots"] for it in grammars.rows("svo", 60)]
    rows[::2] = [{slot: it[slot] for slot in it if slot != "patient"} for it in rows[::2]]
    code = decipher(
        [
            " ".join(word[it[slot]] + "x" * (slot == "agent" and "patient" in it) for slot in it)
            for it in rows
        ],
        rows,
    )
    assert glosses_of_markers(code) == {"x": "AGENT"}
    assert code.rules == snapshot


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_nothing_is_told_of_slots_that_are_not_worked_out(seed):
    toy = grammars.Toy(seed)
    code = spoken(lambda a, v, p, it: f"{toy.coin(2)} {v} {toy.coin(2)}")
    assert sorted(it.gloss for it in code.dictionary) == sorted(grammars.VALUES["action"])
    assert (code.rules, code.clashes) == ([], [])


def test_one_wrong_row_adds_no_words():
    rows = grammars.rows("svo", 30)
    rows[0]["ailang"] = "see the note below"
    assert {it.form for it in code_of(rows).dictionary} == {*grammars.Toy(0).word.values()}


def test_a_symbol_that_is_the_sum_of_two_values_is_glossed_with_both():
    meanings = [(a, b, c) for a in range(4) for b in range(4) for c in range(4) if (a, b) != (2, 3)]
    code = decipher([[(a + b) % 4, b, 4 + c] for a, b, c in meanings], meanings)
    firsts = {(*it.form, *(m["value"] for m in it.means)) for it in code.dictionary if it.means[1:]}
    assert firsts == {((a + b) % 4, a, b) for a, b, _ in meanings}
    assert code.clashes == []


def test_no_rule_is_made_of_a_cause_that_settles_nothing(reference_data):
    """In this language no form depends on its neighbours."""
    every = records(reference_data / "decipher/generated.jsonl")
    (language,) = (it for it in every if it["setting"] == "MixedComp_bom_samps=50_vals=8")
    rules = decipher(language["messages"], language["meanings"]).rules
    assert not [it for it in rules if "depends" in it]


def test_a_dropped_slot_is_named():
    code = code_of(grammars.rows("dropped_slot", 30))
    assert (code.unsaid, code.order) == (["time"], ["agent", "action", "patient"])


@pytest.mark.parametrize("meaning", ["meaning_slots", "meaning"])
def test_where_there_is_nothing_to_find_nothing_is_made_up(meaning):
    rows = grammars.rows("emoji", 24)
    meanings = random.Random(0).sample([row[meaning] for row in rows], len(rows))
    code = decipher([row["ailang"] for row in rows], meanings)
    assert (code.found, code.dictionary, code.rules, code.unsaid) == (False, [], [], [])
    assert code.gloss(rows[0]["ailang"]) == [(rows[0]["ailang"], None)]


def test_arrays_are_read_by_position_and_cut_at_eos():
    meanings = np.array([(a, b) for a in range(4) for b in range(4)])
    messages = np.c_[1 + (meanings[:, 1] + 1) % 4, 1 + meanings[:, 0], [0] * 16, range(16)]
    code = decipher(messages[1:], meanings[1:], eos=0)
    assert code.read(messages[0]) == {"attribute_1": 0, "attribute_2": 0}
    assert code.say(meanings[0]) == [2, 1]
    assert code.order == ["attribute_2", "attribute_1"]
    twos = {(it.position, *it.means[0].values()) for it in code.dictionary if it.form == [2]}
    assert twos == {(0, "attribute_2", 0), (1, "attribute_1", 1)}


def test_a_dozen_slots_are_read():
    rng = random.Random(0)
    order, meanings = rng.sample(range(12), 12), [rng.choices(range(3), k=12) for _ in range(45)]
    messages = [[(each[at] + at) % 5 for at in order] for each in meanings]
    code = decipher(messages[5:], meanings[5:])
    assert [[*code.read(it).values()] for it in messages[:5]] == [
        [each[int(name) - 1] for name in sorted(map(str, range(1, 13)))] for each in meanings[:5]
    ]


def test_meanings_that_follow_a_pattern_are_read_with_their_roles(snapshot):
    rows = grammars.rows("case", 46)
    code = code_of(rows[:40], "meaning")
    assert [code.read(it["ailang"]) for it in rows[40:]] == [it["meaning"] for it in rows[40:]]
    assert code.rules == snapshot


def test_a_code_with_slots_weighs_english():
    *rows, new = grammars.rows("ovs", 25)
    code = Code(Example(it["ailang"], it["meaning_slots"], it["meaning"]) for it in rows)
    meant = new["meaning_slots"]
    swapped = grammars.english(meant | {"agent": meant["patient"], "patient": meant["agent"]})
    right, wrong = code.weigh(new["ailang"], [new["meaning"], swapped])
    assert right > wrong + 3


def test_a_vocabulary_gives_the_words_that_the_examples_lack():
    rows, word = grammars.rows("svo", 20), grammars.Toy(0).word
    examples = [Example(it["ailang"], it["meaning_slots"]) for it in rows]
    message = f"{word['dog']} {word['sees']} wombo {word['today']}"
    assert Code(examples, [("wombo", "wombat")]).read(message)["patient"] == "wombat"
    assert Code(examples).read(message)["patient"] != "wombat"


def test_neither_row_order_nor_the_process_changes_anything():
    script = (
        "import json, random, sys; from support import deciphering, grammars\n"
        "rows = grammars.rows('noise', 16); random.Random(sys.argv[1]).shuffle(rows)\n"
        "print(json.dumps(deciphering.code_of(rows).to_dict() | {'clashes': 0}))"
    )
    path = os.pathsep.join([str(ROOT), str(ROOT / "tests")])
    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", script, seed],
            env=os.environ | {"PYTHONHASHSEED": seed, "PYTHONPATH": path},
        )
        for seed in "12"
    )
    assert json.loads(one)["dictionary"]
    assert one == other


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            st.text("ab é-\n🐕‍", max_size=6),
            st.dictionaries(st.sampled_from("xyz"), st.sampled_from([0, 1, "a", None])),
            st.text("ab ", max_size=5),
        ),
        max_size=8,
    )
)
def test_any_examples_give_a_code(rows):
    code = Code(Example(*row) for row in rows)
    assert 0 <= json.loads(json.dumps(code.to_dict(), allow_nan=False))["accuracy"] <= 1
    for message, slots, text in [*rows[:2], ("new", {"w": 2}, "new")]:
        assert "".join(form for form, _ in code.gloss(message)).strip("ab é-\n🐕‍new") == ""
        assert np.isfinite(code.weigh(message, [slots, text, code.read(message)])).all()
        assert isinstance(code.say(slots), str)


@pytest.mark.parametrize(
    ("messages", "meanings", "facts"),
    [
        (["a", "b"] * 9, [[1], [2]] * 9, [2, 8]),
        (list("abcdefghi"), None, []),
        (["ab " * 200] * 9, [[n] for n in range(9)], [128]),
    ],
    ids=["few", "no-meanings", "long"],
)
def test_what_cannot_be_deciphered_is_refused(messages, meanings, facts, says):
    with pytest.raises(GlossobenchError) as caught:
        decipher(messages, meanings)
    says(str(caught.value), *facts)


def test_the_dictionaries_of_small_generated_languages_beat_csars(reference_data):
    every = records(reference_data / "decipher/generated.jsonl")
    small = [it for it in every if len(it["messages"]) <= 50][1::4]
    assert sum(map(dictionary_f1, small)) > sum(it["csar_f1"] for it in small)


def test_toki_pona_is_glossed_and_told_apart(reference_data):
    glossed, picked = toki_pona_scores(reference_data / "decipher")
    assert glossed >= 0.82
    assert picked >= 0.85


def test_sentences_with_no_spaces_are_cut_into_words(reference_data):
    rows = records(reference_data / "decipher/tokipona.jsonl")[:500]
    code = decipher([it["ailang"].replace(" ", "") for it in rows], [it["meaning"] for it in rows])
    assert {("sina", (None, "you")), ("wile", (None, "want"))} <= senses(code)


@pytest.mark.parametrize(
    ("name", "stems"),
    [("b5", ["fest", "tup", "guas", "was"]), ("s4", ["pio", "geuh", "tas", "wes"]), ("b1", [])],
)
def test_the_stems_of_languages_that_people_made(reference_data, name, stems):
    code = code_of(records(reference_data / f"languages/raviv-{name}/corpus.jsonl"))
    shapes = [it.form for it in code.dictionary if it.means and it.means[0]["slot"] == "shape"]
    assert (shapes, code.found) == (stems, bool(stems))


@pytest.mark.parametrize("step", [1, -1], ids=["suffix", "prefix"])
def test_a_marker_is_not_taken_for_the_unsaid_value_beside_it(step):
    nouns = {"baker": "pani", "nurse": "selo", "pilot": "vuka", "judge": "tomi", "miner": "garu"}
    verbs = {"calls": "dek", "helps": "lum", "pays": "rit", "follows": "nob"}
    tenses = {"past": "ka", "present": "", "future": "shu"}
    rows = [(a, v, p, t) for a in nouns for v in verbs for p in nouns for t in tenses if a != p]
    rows = random.Random(4).sample(rows, 70)
    code = decipher(
        [f"{nouns[a]} {nouns[p]}ng {tenses[t]}{verbs[v]}"[::step] for a, v, p, t in rows],
        [dict(zip(("who", "does", "whom", "tense"), row, strict=True)) for row in rows],
    ).to_dict()
    expected = nouns | verbs | {"past": "ka", "future": "shu", "WHOM": "ng"}
    assert {it["gloss"]: it["form"][::step] for it in code["dictionary"]} == expected
    assert code["accuracy"] > 0.99
