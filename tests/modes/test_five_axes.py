"""The axes' formulas, with expected values worked out from their definitions."""

import pytest
from sacrebleu import sentence_chrf
from support.runs import COUNTING, lines_with, rows

SLOTS = {"a": "one", "b": "two", "c": "three", "d": "four"}


def only(axis, **settings):
    return [{"axis": axis, **settings}]


def one_row(**fields):
    return [{"id": "r", "meaning": "pick up the red ball", "ailang": "ka mo"} | fields]


def test_caveman_needs_no_model(shop, reference_data):
    result = shop.run(config=reference_data / "languages" / "caveman")
    assert result.ret == 0
    assert result.score("compression") == pytest.approx(0.493670, abs=5e-7)
    for axis in ("recoverability", "learnability", "task_effectiveness"):
        assert "--glossobench-decoder" in result.card["skipped"][axis]


@pytest.mark.parametrize(
    ("message", "score"),
    [("ka mo", 0.75), ("pickuptheredball", 0.2), ("z" * 5000, 0), ("", 0), ("  ", 0)],
    ids=["real", "unspaced", "long", "empty", "blank"],
)
def test_compression_counts_characters(shop, message, score):
    shop.language(one_row(ailang=message))
    assert shop.run().score("compression") == pytest.approx(score)


@pytest.mark.parametrize(
    ("unit", "score"),
    [("characters", 1 - 5 / 20), ("graphemes", 1 - 1 / 20), ("bytes", 0.1), ("words", 0.8)],
)
def test_length_units(shop, unit, score):
    shop.language(one_row(ailang="👩\u200d👩\u200d👧"), length_unit=unit)
    assert shop.run().score("compression") == pytest.approx(score)


@pytest.mark.real_model
def test_length_in_tokens(shop):
    pytest.importorskip("tokenizers")
    # GPT-2 has one token for each of these words.
    shop.language(one_row(ailang="red ball"), length_unit="tokens:openai-community/gpt2")
    assert shop.run(apart=True).score("compression") == pytest.approx(1 - 2 / 5)


def test_the_primer_pays_for_itself(shop):
    folder = shop.language(one_row(), spec="spec.md")
    (folder / "spec.md").write_text("x" * 100)
    details = shop.run().card["axes"]["compression"]["details"]
    assert details["primer_payback_messages"] == 7  # 100 characters at 15 a message
    assert details["ratio"]["words"] == pytest.approx(2 / 5)


def test_expressivity_counts_meanings_not_rows(shop):
    pairs = [("cat", "a"), ("cat", "a"), ("dog", "b"), ("cow", "b"), ("hen", "B"), ("ox", "")]
    shop.language([{"id": n, "meaning": m, "ailang": a} for n, (m, a) in enumerate(pairs)])
    assert [r["score"] for r in shop.run().records("expressivity")] == [1, 1, 0.5, 0.5, 1, 0]


@pytest.mark.parametrize(
    ("reply", "f1", "exact"),
    [
        ({"a": "one", "b": "x", "c": "x", "d": "x"}, 0.25, 0),
        (SLOTS | {"e": "five"}, 8 / 9, 0),
        ({"a": "one", "b": None}, 2 / 5, 0),
        ({"A": " One", "b": "TWO", "c": "three", "d": "four"}, 1, 1),
    ],
)
def test_slot_f1(shop, reply, f1, exact):
    shop.language(one_row(meaning_slots=SLOTS))
    axis = shop.run(decoder=shop.model(f"return json.dumps({reply})")).card["axes"]
    assert axis["recoverability"]["score"] == pytest.approx(f1)
    assert axis["recoverability"]["details"]["exact_match"] == exact


def test_numbers_match_however_they_are_spelled(shop):
    shop.language(one_row(meaning_slots={"n": 100, "x": 0.5, "code": "007"}))
    reader = shop.model("return json.dumps({'n': '100.0', 'x': '0.50', 'code': 7})")
    assert shop.run(decoder=reader).score("recoverability") == pytest.approx(2 / 3)


@pytest.mark.parametrize("said", ["ka mo", "pick up a red bell"], ids=["parrot", "near"])
def test_without_slots_the_reading_is_compared_with_the_meaning(shop, said):
    shop.language(one_row())
    score = shop.run(decoder=shop.model(f"return {said!r}")).score("recoverability")
    assert score == pytest.approx(sentence_chrf(said, ["pick up the red ball"]).score / 100)
    assert (score < 0.1) == (said == "ka mo")


def test_a_task_needs_every_key(shop):
    shop.language(
        rows(4, success_keys={"a": "x", "b": "y"}), examples=0, axes=["task_effectiveness"]
    )
    reader = shop.model("return json.dumps({'a': 'x', 'b': 'y' if last == 'z0' else 'n', 'c': 1})")
    result = shop.run(decoder=reader)
    assert [r["score"] for r in result.records()] == [1, 0, 0, 0]


def test_chance_is_each_answer_against_the_other_rows(shop):
    colours = ["red", "red", "red", "blue"]
    corpus = [r | {"meaning_slots": {"c": c}} for r, c in zip(rows(4), colours, strict=True)]
    shop.language(corpus, examples=0, axes=["recoverability"])
    axis = shop.run(decoder=shop.model('return \'{"c": "blue"}\'')).card["axes"]["recoverability"]
    assert axis["score"] == 0.25
    assert axis["controls"]["chance"]["score"] == pytest.approx((1 / 3 * 3 + 0) / 4)


def test_learnability_is_the_area_over_the_true_k(shop, says):
    corpus = [row | {"split": "train" if n < 10 else "test"} for n, row in enumerate(rows(12))]
    shop.language(corpus, axes=only("learnability", shot_schedule=[0, 2, 64]))
    learner = shop.model("return 'z' + last.split()[-1] if prompt.count('Meaning:') > 2 else '?'")
    result = shop.run("-v", decoder=learner)
    assert result.card["axes"]["learnability"]["details"]["shots"] == [0, 2, 10]
    assert result.score("learnability") == pytest.approx((2 * 0.5 + 8 * 1) / 10)
    says(lines_with(result.text, "k=64", 10))


def test_a_constant_language_earns_next_to_nothing_for_being_learnt(shop):
    shop.language(rows(40, ailang="z"), axes=["learnability"])
    assert shop.run(decoder=shop.model("return 'z'")).score("learnability") == pytest.approx(1 / 40)


def test_learnability_can_ask_for_the_meaning(shop):
    shop.language(rows(8), axes=only("learnability", direction="read"))
    reader = shop.model("return f'The thing numbered {last[1:]}.'")
    assert shop.run(decoder=reader).score("learnability") == 1


@pytest.mark.parametrize("message", ["z{n}", "z{n}\nend"], ids=["one-line", "two-line"])
def test_a_right_answer_that_runs_on_is_right(shop, message):
    corpus = [row | {"ailang": message.format(n=n)} for n, row in enumerate(rows(8))]
    shop.language(corpus, axes=["learnability"])
    body = f"return {message!r}.format(n=last.split()[-1]) + '\\n\\nMeaning: more\\nz99'"
    assert shop.run(decoder=shop.model(body)).score("learnability") == 1


def test_errors_score_zero_and_stay_in_the_denominator(shop, says):
    shop.language(rows(10), examples=0, axes=["task_effectiveness"])
    body = "if last in ('z0', 'z1', 'z2'): raise TimeoutError\nif last == 'z3': last = 'z9'\n"
    result = shop.run(decoder=shop.model(body + COUNTING))
    axis = result.card["axes"]["task_effectiveness"]
    assert (axis["score"], axis["n"], axis["errors"], result.ret) == (0.6, 10, 3, 1)
    assert axis["ci"] == pytest.approx([0.3127, 0.8318], abs=1e-4)  # Wilson, from tables
    says(result.card["unrankable_because"][-1])


@pytest.mark.parametrize(
    ("reply", "kind"), [("I cannot tell", "parse"), ("<think>maybe one, maybe", "truncated")]
)
def test_a_bad_answer_is_told_from_an_outage(shop, reply, kind):
    shop.language(one_row(meaning_slots=SLOTS))
    (record,) = shop.run(decoder=shop.model(f"return {reply!r}")).records("recoverability")
    assert (record["verdict"], record["error_kind"]) == ("error", kind)
    assert record["exchanges"][0]["output"] == reply


def test_ms_weighs_the_axes_that_ran_and_registers_are_renormalised(shop):
    corpus = [
        {"meaning": "a" * 10, "ailang": "x", "register": "high"},
        {"meaning": "b" * 10, "ailang": "y" * 5, "register": "low"},
    ]
    shop.language(corpus, axes=[*only("compression", weight=3), "expressivity", "recoverability"])
    card = shop.run().card
    high, low = (3 * 0.9 + 1) / 4, (3 * 0.5 + 1) / 4
    assert card["ms"] == pytest.approx((high + low) / 2)
    assert card["register_ms"] == pytest.approx(
        {"high": high, "mid": None, "low": low, "composite": (0.5 * high + 0.15 * low) / 0.65}
    )
    assert "recoverability" in card["skipped"]
    assert (card["complete"], card["rankable"]) == (True, False)


def test_a_reader_named_on_an_axis_is_honoured(shop):
    reader = shop.model(COUNTING)
    shop.language(rows(6), axes=only("recoverability", decoder_model=reader))
    assert shop.run(trust=True).score("recoverability") == 1
    assert "recoverability" in shop.run(decoder="none").card["skipped"]


def test_seeds_report_their_spread(shop):
    shop.language(rows(40), examples=1, axes=["recoverability", "learnability"])
    # Right only when the first example's number is even, which depends on the seed.
    body = "if int(re.search(r'\\d+', prompt)[0]) % 2: last = 'z-1'\n" + COUNTING
    seeds = shop.run(decoder=shop.model(body), seeds=8).card["axes"]["recoverability"]["seeds"]
    assert len(seeds["scores"]) == 8
    assert set(seeds["scores"]) == {0, 1}
    assert seeds["sd"] > 0.3


def test_errors_on_further_seeds_are_shown(shop, says):
    shop.language(rows(4), examples=0, axes=["recoverability"])
    result = shop.run(decoder=shop.model("return 'no idea'"), seeds=3)
    assert result.card["axes"]["recoverability"]["seeds"]["errors"] == 8
    for text in (result.text, (result.folder / "report.md").read_text()):
        says(lines_with(text, "seeds", 8))
