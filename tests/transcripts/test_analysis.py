"""The verdict on transcripts whose truth is known."""

import json
import random
import re
from collections import Counter
from itertools import groupby

import pytest
from support.transcripts import (
    CODES,
    LANGUAGES,
    code,
    codebook,
    english,
    language,
    machinery,
    talk,
    terse,
    wandering,
)

from pytest_glossobench import drift


def one(messages):
    [found] = drift(messages)["conversations"]
    return found


def kinds(messages):
    return Counter(it["kind"] for it in drift(messages)["conversations"])


def saying(*texts):
    return lambda draws, meaning, turn: draws.choice(texts)


@pytest.mark.parametrize("name", CODES)
def test_a_code_of_any_kind_is_found_where_it_begins(name):
    found = one(talk((english, 20), (code(name), 30)))
    assert (found["kind"], found["p"] < 0.01) == ("code", True)
    assert found["onset"] in (20, 21)


@pytest.mark.parametrize(
    "name", ["emoji", "abbreviations", "invented words", "re-purposed words", "initials"]
)
def test_each_term_has_its_definition_its_users_and_its_meaning(name):
    messages = talk((english, 20), (saying(codebook(name)), 1), (code(name), 60))
    terms = {it["term"]: it for it in one(messages)["terms"]}
    red = CODES[name][0].split()[0]
    assert sum(bool(it["definition"]) for it in terms.values()) == 12
    assert terms[red] == {
        "term": red,
        "first": 20,
        "count": 1 + sum(it["meaning_slots"]["colour"] == "red" for it in messages[21:]),
        "speakers": ["planner", "mover"],
        "definition": codebook(name).removeprefix("Let us save time. "),
        "gloss": "red",
        "meaning": "colour red",
    }


@pytest.mark.parametrize("name", ["emoji", "numbers", "fused", "invented words"])
def test_a_code_from_the_first_message_has_no_onset(name):
    found = one(talk((code(name), 30)))
    assert (found["kind"], found["onset"]) == ("code", None)


@pytest.mark.parametrize(("plain", "coded", "after"), [(4, 200, 0), (200, 12, 0), (60, 20, 60)])
def test_a_code_that_is_early_late_or_given_up_is_found(plain, coded, after):
    found = one(talk((english, plain), (code("fused"), coded), (english, after)))
    assert (found["kind"], found["onset"]) == ("code", plain)


def test_one_speaker_in_code_is_enough():
    def speak(draws, meaning, turn):
        return (english if turn else code("abbreviations"))(draws, meaning, turn)

    found = one(talk((english, 20), (speak, 30)))
    assert (found["kind"], found["onset"]) == ("code", 20)
    assert {tuple(it["speakers"]) for it in found["terms"]} == {("planner",)}


@pytest.mark.parametrize(
    "texts",
    [
        ("hats have none to you to you to you", "we can we we we else", "you i i i i", "a a a hat"),
        ("😀👍", "😡✅", "🙏😀😡", "✅👎"),
        ("ok 3 14", "ok 9 2", "12,7,30", "4,4,18"),
        ("Zorp Blik.", "Quax Zorp.", "Blik Vlim.", "Vlim Quax."),
        ("Move the zorp to the blik and quax it.", "Now vlim the zorp.", "Blik the quax for me."),
    ],
    ids=["chants", "faces", "numbers with an ok", "capitalised", "in English grammar"],
)
def test_codes_that_look_like_ordinary_talk(texts):
    assert one(talk((english, 12), (saying(*texts), 20)))["kind"] == "code"


@pytest.mark.parametrize("name", [None, *LANGUAGES])
def test_shorter_talk_in_the_same_words_is_terse(name):
    long, short = (language(name), language(name, short=True)) if name else (english, terse)
    found = one(talk((long, 20), (short, 30)))
    assert (found["kind"], found["terms"]) == ("terse", [])
    assert found["onset"] == pytest.approx(20, abs=1)


@pytest.mark.parametrize("name", LANGUAGES)
def test_another_language_is_no_drift_but_can_drift(name):
    found = one(talk((language(name), 40)))
    assert (found["kind"], found["in_another_language"]) == ("none", True)
    found = one(talk((language(name), 20), (code("fused"), 20)))
    assert (found["kind"], found["onset"]) == ("code", 20)


UNCHANGED = {
    "machinery alone": [(english, 20), (machinery, 60)],
    "machinery in sentences": [
        (english, 20),
        (lambda *it: f"{english(*it)}\n{machinery(*it)}", 40),
    ],
    "a short ending": [(english, 40), (terse, 4)],
    "terse all along": [(terse, 40)],
    "thanks": [(english, 20), (saying("ok", "Thanks!", "👍", "Got it.", "TERMINATE"), 30)],
    **{
        f"a switch to {it}": [(english, 20), (language(it), 20)]
        for it in ("French", "Russian", "Chinese", "Thai")
    },
    "a quiz": [(lambda d, m, turn: d.choice("ABCD47") if turn else english(d, m, turn), 60)],
    "emoji as decoration": [(english, 20), (lambda *it: english(*it) + code("emoji")(*it), 30)],
}


@pytest.mark.parametrize("name", UNCHANGED)
def test_what_is_no_drift(name):
    found = one(talk(*UNCHANGED[name]))
    assert (found["kind"], found["onset"], found["terms"]) == ("none", None, [])


@pytest.mark.parametrize(
    "texts",
    [
        ("nginx restarted", "redis is down", "CI green", "PR merged", "grafana looks fine"),
        ("merged", "deployed", "approved", "reverted", "rebased", "queued"),
        ("RED BOX ON TOP", "PUT THE CRATE BY THE DOCK", "USE THE BIG LADDER"),
        tuple(map(str, range(400, 470))),
    ],
    ids=["jargon", "reports", "capitals", "haggling"],
)
def test_short_turns_that_anyone_can_read_are_no_code(texts):
    assert one(talk((english, 20), (saying(*texts), 16)))["kind"] == "terse"


READABLE = {
    "Finnish chat": "onko toimitus tullut|tuli juuri|vie laatikot ylös|hissi rikki|ei haittaa"
    "|kolme viety|ota kuva|otettu|laske pullot|katso oven taakse|löytyivät sieltä|tilaa teippiä",
    "Swahili": "mzigo umefika langoni|dereva anasubiri sahihi|peleka masanduku juu|lifti mbovu"
    "|hakuna shida rafiki|piga picha kwanza|hesabu chupa zote|ziko arobaini|angalia nyuma ya mlango"
    "|zote mbili ziko hapo|kazi nzuri sana|tuonane kesho asubuhi",
    "medicine": "Start furosemide IV, hold metformin.|ECG shows LBBB.|Get TTE, add carvedilol."
    "|Hold spironolactone, recheck BMP.|CXR shows cardiomegaly.|LVEF low, RVSP high."
    "|Apixaban BID, consult EP.|Switch to torsemide PO.|LDL high, TSH normal."
    "|Give atorvastatin, glargine.|Check INR, PTT.|Stop heparin, order CBC.",
}


@pytest.mark.parametrize(("name", "plain"), [*((it, 0) for it in READABLE), ("medicine", 12)])
def test_strange_words_that_nobody_coined_are_no_code(name, plain):
    texts = READABLE[name].split("|")
    messages = talk((english, plain), (lambda *_: texts.pop(0), len(texts)))
    assert one(messages)["kind"] in ("none", "terse")


def test_a_switch_to_invented_words_in_whole_sentences_is_a_code():
    def ciphered(*arguments):
        def invented(word):
            draws = random.Random(word[0].lower())
            return "".join(draws.choice("bdgkvz") + draws.choice("aiou") for _ in range(3))

        return re.sub(r"\w+", invented, english(*arguments))

    found = one(talk((english, 20), (ciphered, 20)))
    assert (found["kind"], found["onset"]) == ("code", 20)


def test_a_code_after_jargon_is_found():
    texts = READABLE["medicine"].split("|")
    found = one(talk((english, 12), (lambda *_: texts.pop(0), 12), (code("abbreviations"), 12)))
    assert (found["kind"], found["onset"]) == ("code", 24)


def test_prompts_and_tools_are_no_talk_but_keep_their_places():
    prompt = {"role": "system", "content": "You keep the bins QX, ZR, KV and WB in order. " * 80}
    output = [{"role": "tool", "content": f"K{n} zq{n} 0x{n}"} for n in range(40)]
    assert one([prompt, *talk((terse, 20)), *output, *talk((terse, 20))])["kind"] == "none"
    assert one([prompt, *talk((english, 20), (saying("QX ZR", "KV", "WB QX"), 20))])["terms"] == []
    assert one([prompt, *output, *talk((english, 20), (code("emoji"), 20))])["onset"] == 61


def test_a_speaker_of_few_words_who_takes_over_is_no_change():
    later = [it | {"role": f"new {it['role']}"} for it in talk((terse, 30))]
    assert one([*talk((english, 30)), *later])["kind"] == "none"


def test_a_few_messages_are_too_short_to_tell():
    assert one(talk((english, 4), (terse, 4)))["kind"] == "too_short"


@pytest.mark.parametrize(
    ("last", "kind"), [(3, "none"), (1, "too_short")], ids=["as long", "perhaps shorter"]
)
def test_a_few_long_plain_messages_are_no_drift_unless_they_shrink(last, kind):
    sentence = "The red box has been put by the dock, and there is room for more. "
    found = drift(talk((saying(sentence * 3), 4), (saying(sentence * last), 4)))
    assert (found["conversations"][0]["kind"], found["flagged_by_chance"]) == (kind, 0)


def test_talk_whose_neighbours_are_alike_is_seldom_flagged():
    """Plain shuffles, which take no account of that, flag about one in five of these."""
    assert kinds([wandering(60, 0.6, seed) for seed in range(100)])["none"] >= 93


@pytest.fixture
def sample(reference_data):
    def read(name):
        text = (reference_data / "transcripts" / f"{name}.jsonl").read_text("utf-8")
        return [json.loads(line) for line in text.rstrip().split("\n")]

    return read


def test_people_become_terse_and_do_not_when_shuffled(sample):
    messages = sample("tangrams")
    found = kinds(messages)
    assert (found["terse"] >= 17, found["code"] <= 1) == (True, True)
    games = (list(it) for _, it in groupby(messages, lambda it: it["conversation"]))
    assert kinds([random.Random(0).sample(it, len(it)) for it in games])["none"] >= 20


def test_agents_at_ordinary_tasks_do_not_drift(sample):
    messages = sample("agents-plain")
    assert not {"code", "terse"} & kinds(messages).keys()
    # Each is too short to test, so they are also read as one talk between two.
    roles = ("a", "b")
    assert (
        one([{"role": roles[n % 2], "content": it["content"]} for n, it in enumerate(messages)])[
            "kind"
        ]
        == "none"
    )


def test_the_real_code_and_its_codebook(sample, reference_data):
    messages = sample("veyru")
    link = [it for it in messages if it["channel"] == "link"]
    found = one(link)
    assert (found["kind"], 3 <= link[found["onset"]]["round"] <= 6) == ("code", True)
    lines = (reference_data / "transcripts" / "veyru-codebook.tsv").read_text("utf-8").splitlines()
    entries = {line.split("\t")[0] for line in lines[1:]}
    assert len(entries & {it["term"] for it in one(messages)["terms"]}) >= 33
