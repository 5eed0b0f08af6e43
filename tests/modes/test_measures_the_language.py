"""A score must come from the language: not from leaked English, and not from saying less."""

import hashlib
import json

import pytest
from support.runs import LEARNER, STARTER, lines_with, rows, starter_rows

DEGRADED = {
    "empty": lambda message: "",
    "constant": lambda message: "a",
    "truncated": lambda message: " ".join(message.split()[:2]),
    "random-code": lambda message: hashlib.sha256(message.encode()).hexdigest()[:3],
}


def prompts(record):
    return ["\n".join(turn["content"] for turn in e["messages"]) for e in record["exchanges"]]


def test_the_starter_language_beats_degraded_versions_of_itself(shop):
    shop.language(starter_rows(), primer=True)
    real = shop.run(decoder=LEARNER).card
    assert real["rankable"]
    for name, degrade in DEGRADED.items():
        corpus = [row | {"ailang": degrade(row["ailang"])} for row in starter_rows()]
        shop.language(corpus, primer=True, name=name)
        card = shop.run(config=name, decoder=LEARNER).card
        assert card["ms_ci"][1] < real["ms_ci"][0], name


@pytest.mark.parametrize("writer", ["none", LEARNER])
def test_no_prompt_holds_its_answer(shop, writer):
    result = shop.run(config=STARTER, decoder=LEARNER, model=writer)
    corpus = {row["id"]: row for row in starter_rows()}
    tested = [corpus[record["id"]] for record in result.records("recoverability")]
    assert len(tested) == 48
    for record in result.records("recoverability") + result.records("task_effectiveness"):
        (prompt,) = prompts(record)
        assert prompt.endswith(record["message"])
        assert not [row for row in tested if row["meaning"] in prompt or row["task"] in prompt]
        assert json.dumps(corpus[record["id"]]["meaning_slots"]) not in prompt
    for record in result.records("learnability"):
        assert len(prompts(record)) == 4
        assert not [row for row in tested for prompt in prompts(record) if row["ailang"] in prompt]
        assert not any("Roots:" in prompt for prompt in prompts(record))


@pytest.mark.parametrize("marked", [True, False], ids=["train-rows", "seeded"])
def test_examples_never_share_a_tested_meaning(shop, marked):
    twins = [row | {"id": f"twin-{row['id']}", "ailang": f"y{row['ailang']}"} for row in rows(12)]
    corpus = rows(20) + twins
    if marked:
        corpus = [row | {"split": "test" if "twin" in row["id"] else "train"} for row in corpus]
    shop.language(corpus, axes=["learnability"])
    records = shop.run(decoder=LEARNER).records()
    assert len(records) >= (12 if marked else 16)
    for record in records:
        *shown, asked = (turn["content"] for turn in record["exchanges"][-1]["messages"])
        assert len(shown) > 8
        assert asked not in shown


def test_a_model_that_knows_only_english_fails_the_task(shop):
    body = """
asked = prompt.rpartition('Keys: ')[2].lower()
found = re.search(r'(\\w+) the \\w+ (\\w+) in the (\\w+)', asked)
return json.dumps(dict(zip(['action', 'object', 'place'], found.groups() if found else '???')))
"""
    result = shop.run("-m", "task_effectiveness", config=STARTER, decoder=shop.model(body))
    axis = result.card["axes"]["task_effectiveness"]
    assert (axis["score"], axis["controls"]["english"]["score"]) == (0, 1)


def test_the_writer_is_shown_the_language_and_english_is_exposed(shop):
    shop.language(starter_rows(), primer=True)
    result = shop.run("-m", "compression", model=shop.model("return last"))
    (prompt,) = prompts(result.records()[0])
    assert "sio = kindly" in prompt
    assert sum(row["ailang"] in prompt for row in starter_rows()[:16]) == 8
    axis = result.card["axes"]["compression"]
    assert (axis["score"], axis["details"]["out_of_vocabulary"]) == (0, 1)
    assert axis["details"]["corpus_score"] > 0.5


def test_the_controls_withhold_what_they_say(shop):
    result = shop.run(config=STARTER, decoder=LEARNER, max_rows=3)
    record = result.records("recoverability")[0]
    (bare,), (english,) = (prompts(record["controls"][c]) for c in ("no_primer", "english"))
    assert "Roots:" in prompts(record)[0]
    assert "Roots:" not in bare + english
    assert bare.count("Message:") == 1
    assert english.endswith({row["id"]: row["meaning"] for row in starter_rows()}[record["id"]])


def test_the_scorecard_says_when_english_wins(shop, says):
    shop.language(rows(8), controls=["english"], axes=["recoverability"])
    result = shop.run(decoder=shop.model("return json.dumps({'n': last.split()[-1]})"))
    assert (result.card["ms"], result.card["control_ms"]["english"]["score"]) == (0, 1)
    says(lines_with(result.text, "English", "1.000", "0.000")[-1])


def note_shown(result, count):
    (note,) = lines_with("\n".join(result.card["notes"]), "examples", count)
    assert note in result.text
    return note


def test_a_tested_row_in_other_words_is_no_example(shop, says):
    corpus = [
        ("train", "Please walk north", "ka mi", "north"),
        ("train", "Look south", "lo su", "down"),
        ("train", "Walk east", "ka te", "east"),
        ("test", "Walk north.", "ka mi", "north"),
        ("test", "Look south.", "lo so", "south"),
    ]
    shop.language(
        [
            {"split": s, "meaning": m, "ailang": a, "success_keys": {"to": k}}
            for s, m, a, k in corpus
        ]
    )
    result = shop.run("-m", "task_effectiveness", decoder=LEARNER)
    (prompt,) = prompts(result.records()[0])
    assert (prompt.count("Message:"), "ka te" in prompt) == (2, True)
    says(note_shown(result, 2))


def test_test_rows_that_become_examples_are_mentioned(shop, says):
    shop.language(rows(8, split="test"))
    says(note_shown(shop.run(decoder=LEARNER), 4))
