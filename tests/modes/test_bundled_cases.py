"""Emoji100, Toki Pona and their cases: right answers pass, and empty ones do not."""

from collections import Counter
from itertools import permutations

import pytest
import regex
from support.interp import BUNDLED, REFERENCE, as_json, bundled, mode_of, outcome

from pytest_glossobench.language.load import inspect_folder

pytestmark = pytest.mark.slow

each_language = pytest.mark.parametrize("name", BUNDLED)


@each_language
def test_the_language_is_valid_and_runs_in_every_mode(name):
    _, findings = inspect_folder(name)
    assert (findings.errors, findings.flaws) == ([], [])
    modes = ["strict_decode", "natural_interpret", "roundtrip", "smatch", "coverage"]
    modes += ["compression", "recoverability", "learnability", "task_effectiveness", "expressivity"]
    assert {mode_of(mode, bundled(name)).skip_reason() for mode in modes} == {None}
    assert [len(mode_of(mode, bundled(name)).cases()) for mode in modes[2:4]] == [25, 41]


def test_emoji100_has_its_shape():
    language = bundled("emoji100")
    roots = language.vocabulary.roots
    assert len(roots) == 100
    assert all(regex.fullmatch(r"\p{Extended_Pictographic}", root.form) for root in roots)

    def group(name):
        return " ".join(root.glosses[0].split()[0] for root in roots if root.group == name)

    assert group("Relations") == "about for from in of on to with"
    assert group("Attitudes") == "agree can choose maybe need want"
    assert group("Comparisons") == "like other same"
    compounds = {entry.glosses[0] for entry in language.vocabulary.compounds}
    assert compounds >= {"before", "now", "after", "music", "please", "thanks", "sorry"}
    assert language.normalize(":raising_hand: :magnet: :hamburger:") == "🙋 🧲 🍔"
    categories = Counter(case.category for case in language.decode_cases)
    assert categories.total() == 110
    assert (categories["instruction"], categories["pair"] + categories["ambiguity"]) == (27, 29)


@each_language
def test_every_message_is_in_the_language(name):
    language = bundled(name)
    messages = [case.input for case in language.decode_cases]
    messages += [row.ailang for row in language.rows]
    messages += [case.expressions[name] for case in language.graph_cases]
    messages += [e.form for e in (*language.vocabulary.compounds, *language.vocabulary.paraphrases)]
    unknown = {t.text for m in messages for t in language.tokens(m) if t.kind == "unknown"}
    assert unknown <= {"Lisa", "Tomi"}


@each_language
def test_the_spec_gives_no_case_away(name):
    language = bundled(name)
    examples = set(regex.findall("`(.+?)`", language.spec))
    messages = {case.input for case in language.decode_cases}
    messages |= {case.expressions[name] for case in language.graph_cases}
    messages |= {by_language[name] for by_language in REFERENCE["messages"].values()}
    assert len(examples) > 5
    assert examples.isdisjoint(messages)


def test_the_two_corpora_hold_the_same_meanings():
    first, second = (
        [(row.id, row.meaning, row.split) for row in bundled(name).rows] for name in BUNDLED
    )
    assert first == second


@each_language
@pytest.mark.parametrize("dress", [str, as_json])
def test_each_reference_reading_passes(name, dress):
    mode, readings = mode_of("strict_decode", bundled(name)), REFERENCE["readings"][name]
    reasons = {c.id: outcome(mode, c, dress(readings[c.id])).reason for c in mode.cases()}
    assert reasons == dict.fromkeys(readings, "")


@each_language
def test_each_twins_reading_fails_the_other(name):
    mode, readings = mode_of("strict_decode", bundled(name)), REFERENCE["readings"][name]
    paired = [case for case in mode.cases() if case.pair]
    twins = [(a, b) for a, b in permutations(paired, 2) if a.pair == b.pair]
    assert len(twins) == len(paired) > 0
    assert [a.id for a, b in twins if outcome(mode, a, readings[b.id]).verdict != "review"] == []


@each_language
def test_each_reference_round_trip_passes(name):
    mode = mode_of("roundtrip", bundled(name))
    for case in mode.cases():
        script = {"write": REFERENCE["messages"][case.id][name], "read": case.english}
        assert outcome(mode, case, lambda ask, script=script: script[ask.label]).reason == ""


def idle_scripts(language):
    vocabulary = language.vocabulary
    entries = (*vocabulary.roots, *vocabulary.compounds)
    codes = {root.form: root.shortcode or root.form for root in vocabulary.roots}

    def bare(ask):
        return ask.request.messages[-1].content.partition(": ")[2]

    return {
        "silence": lambda ask: "",
        "input": bare,
        "shortcodes": lambda ask: "".join(codes.get(symbol, symbol) for symbol in bare(ask)),
        "turn": lambda ask: ask.request.messages[-1].content,
        "prompt": lambda ask: "\n".join(turn.content for turn in ask.request.messages),
        "meanings": lambda ask: " ".join(entry.meaning for entry in entries),
        "compounds": lambda ask: " ".join(entry.meaning for entry in vocabulary.compounds),
        "table": lambda ask: "\n".join(f"{entry.form} {entry.meaning}" for entry in entries),
        "roots, then meanings": lambda ask: " ".join(
            root.form if ask.label == "write" else root.meaning for root in vocabulary.roots
        ),
    }


@each_language
@pytest.mark.parametrize("kind", idle_scripts(bundled("emoji100")))
def test_echo_silence_and_recital_pass_nothing(name, kind):
    script = idle_scripts(bundled(name))[kind]

    def in_json(ask):
        return as_json(script(ask)) if ask.label == "read" else script(ask)

    for mode in (mode_of("natural_interpret", bundled(name)), mode_of("roundtrip", bundled(name))):
        for reader in (script, in_json):
            assert [case.id for case in mode.cases() if outcome(mode, case, reader).score] == []


@each_language
def test_each_case_has_its_english_and_three_other_foils(name):
    for case in bundled(name).decode_cases:
        assert len({case.english, *case.foils} - {None}) == 4, case.id


def test_a_gap_case_takes_the_question_or_its_answer_but_no_invented_root():
    mode = mode_of("strict_decode", bundled("emoji100"))
    case = next(case for case in mode.cases() if case.id == "gap-salt")
    readings = ["What is the root for salt?", "No root says it directly.", "The root is stone."]
    assert [outcome(mode, case, as_json(it)).score for it in readings] == [1, 1, 0]


def test_emoji100s_spec_lists_the_roots_that_its_rules_name_by_kind():
    language = bundled("emoji100")
    kinds = {
        "Relations": "relations",
        "Attitudes": "attitudes",
        "Selectors and amounts": "selectors",
    }
    for group, word in kinds.items():
        (rule,) = (line for line in language.spec.split("\n") if word in line)
        assert all(root.form in rule for root in language.vocabulary.roots if root.group == group)
