"""The rules round the model, shown with stand-ins that are blind in known ways."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.entailment import by_words, credulous, judged
from support.runs import ROOT

from pytest_glossobench.modes.fidelity import scoring2
from pytest_glossobench.modes.fidelity.claims import answered, score_of
from pytest_glossobench.modes.fidelity.judge import claims_of
from pytest_glossobench.modes.fidelity.marks import marks_of
from pytest_glossobench.modes.fidelity.sentences import LONGEST
from pytest_glossobench.modes.fidelity.tree import sentences_of
from pytest_glossobench.modes.fidelity.words import is_foreign

GUIDE = """\
# Ports

Read [the notes](https://example.org/notes) first, e.g. those by Dr. Lee. Keep **both** files.

| Service | Port |
|---|---|
| web | 80 |

1. Stop `app. now; please`
2. Edit __init__.py; then save it

```sh
make all
```
"""


def faults(meaning, message, **options):
    claims = judged(meaning, message, **options)
    return [(claim.fault, claim.sentence.text) for claim in claims if claim.fault]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_is_cut_into_sentences_that_know_their_place(line_end):
    text = GUIDE.replace("\n", line_end)
    found = sentences_of(text)
    assert [(it.kind, it.text.strip()) for it in found] == [
        ("label", "Ports"),
        ("prose", "Read the notes (https://example.org/notes) first, e.g. those by Dr. Lee."),
        ("prose", "Keep both files."),
        ("label", "Service, Port"),
        ("prose", "web: Port is 80"),
        ("prose", "Stop `app. now; please`"),
        ("prose", "Edit __init__.py"),
        ("prose", "then save it"),
        ("code", "make all"),
    ]
    assert [text[it.start : it.end] for it in found[2:5:2]] == [
        "Keep **both** files.",
        "| web | 80 |",
    ]


@given(st.lists(st.sampled_from([*"ab1.*#|`-> \n\r:;(", "```", "1. ", "|-|", "x" * 300])))
def test_any_text_is_cut_within_its_bounds_and_is_faithful_to_itself(parts):
    text = "".join(parts)
    for it in sentences_of(text):
        assert 0 <= it.start < it.end <= len(text)
        assert it.kind != "prose" or len(it.text) <= LONGEST + 10
    assert all(claim.verbatim and not claim.fault for claim in claims_of(text, text))
    assert all(it.line >= 1 for it in marks(text, text[::-1]))


def test_what_is_lost_contradicted_and_added_is_told_apart():
    meaning = "The pump is noisy. The valve does not leak. The tank is full."
    message = "Pump noisy. Valve leaks. Owls hoot."
    assert faults(meaning, message) == [
        ("contradicted", "The valve does not leak."),
        ("lost", "The tank is full."),
        ("contradicted", "Valve leaks."),
        ("added", "Owls hoot."),
    ]


def test_the_score_is_the_share_kept_times_the_root_of_the_share_supported():
    meaning = "The pump is noisy. The tank is full."
    assert score_of(judged(meaning, "Pump noisy. Tank full.")) == 1
    assert score_of(judged(meaning, "Pump noisy.")) == 0.5
    assert score_of(judged(meaning, "Pump noisy. Tank full. Owls hoot.")) == (2 / 3) ** 0.5
    assert score_of(judged(meaning, " ")) == 0


@pytest.mark.parametrize(
    ("meaning", "message", "missing"),
    [
        ("Wait for 30 seconds.", "Wait 300 seconds.", "30"),
        ("It fell to -5 degrees.", "Fell to 5 degrees.", "-5"),
        ("It needs version 3.10.", "Needs version 3.1.", "3.10"),
        ("It costs 4 million.", "Costs 40M.", "4 million"),
        ("Push to `main` now.", "Push to domain now.", "main"),
        ("Edit src/auth/login.py now.", "Edit src/auth/logout.py.", "src/auth/login.py"),
        ("It is in /etc/hosts too.", "Also in /etc/host.", "/etc/hosts"),
        ("See https://a.org/x.", "See https://a.org/y.", "https://a.org/x"),
        ("Set max_size high.", "Set top_size high.", "max_size"),
        ("Pass --force to it.", "Pass --dry-run.", "--force"),
        ("Ask Maria about it.", "Ask Marta.", "Maria"),
        ("Maria has the key.", "Marta has key.", "Maria"),
        ("It hashes with sha256.", "Hashes with sha512.", "sha256"),
    ],
)
def test_a_changed_literal_is_caught_whatever_the_model_says(meaning, message, missing):
    claims = judged(meaning, message, credulous)
    assert (claims[0].fault, claims[0].missing) == ("lost", [missing])
    assert score_of(claims) <= 0.75


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("It has 1,800 rows and 4 million cells.", "1.8k rows, 4M cells."),
        ("Try it twice, for three days.", "Try 2x, 3 days."),
        ("Meet on Tuesday in the United States.", "Meet Tue in US."),
        ("Despite that, use the database. Don't wait.", "Still use DB. No waiting."),
        ("Call `load( x )` and/or wait.", "Call load(x) or wait."),
        ("The motor drives the pump.", "Pump driven by motor."),
        ("We sell apples, pears, and plums.", "Sell plums, pears, apples."),
        ("Drain it before you restart it.", "Before restart, drain."),
        ("Check the size of the pool of workers.", "Check worker pool size."),
        ("1. Stop it.\n\n2. Copy it.", "2. Copy it.\n\n1. Stop it."),
    ],
)
def test_the_rules_let_a_true_shortening_through(meaning, message):
    assert faults(meaning, message, label=credulous) == []


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("The motor drives the pump through a belt.", "Pump drive motor via belt."),
        ("Fly from Lyon to Turin.", "Fly Turin to Lyon."),
        ("Run the linter, then open the request.", "Open request, then run linter."),
        ("1. Stop the server.\n2. Copy the files.", "1. Copy the files.\n2. Stop the server."),
        ("Stop the server. Then copy the files.", "Copy files. Then stop server."),
        ("# Do\n- Lock it\n# Avoid\n- Share it", "# Avoid\n- Lock it\n# Do\n- Share it"),
        ("```\nopen()\nclose()\n```", "```\nclose()\nopen()\n```"),
    ],
)
def test_the_right_words_in_the_wrong_places_are_caught_whatever_the_model_says(meaning, message):
    assert {fault for fault, _ in faults(meaning, message, label=credulous)} == {"contradicted"}


def test_courtesies_and_short_headings_may_go_but_not_one_that_negates():
    assert not faults("Sure, happy to help!\n\nCommon causes:\n- The disk is full", "Disk full.")
    assert ("contradicted", "share the key") in faults("Do not:\n- share the key", "Share key.")
    assert faults("Thanks!", "") == [("lost", "Thanks!")]


def test_the_work_for_the_model_grows_with_the_text_and_no_faster():
    def characters_asked(count):
        meaning = " ".join(f"The server {n} is in rack {n % 7}." for n in range(count))
        claims = claims_of(meaning, meaning.replace("The ", "A ").replace(" is", ""))
        assert len(claims) == 2 * count
        return sum(len(it.window) for claim in claims for it in claim.questions)

    assert characters_asked(200) < 4.5 * characters_asked(50)


@pytest.mark.parametrize(
    ("message", "foreign"),
    [
        ("jan pona li alasa e kala", True),
        ("👤💓 🔍 🐾💧", True),
        ("朋友正在河边寻找那条很大的鱼", True),
        ("Der Freund sucht den Fisch.", True),
        ("friend seek fish 🐟", False),
        ("Kubernetes config: `xq_zv --frob`", False),
    ],
)
def test_what_counts_as_english(message, foreign):
    assert is_foreign([(message, "The friend seeks a Kubernetes configuration.")]) == foreign


def marks(meaning, message, label=by_words):
    return marks_of(judged(meaning, message, label), meaning, message)


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        (
            "# Do\n- Lock it\n- Sign it\n# Avoid\n- Lend it",
            "# Do\n- Lock it\n# Avoid\n- Sign it\n- Lend it",
        ),
        (
            "# Test site\nWipe the disk.\n# Live site\nWait.",
            "# Test site\n# Live site\nWait. Wipe disk.",
        ),
        (
            "Safe:\n```\nls\n```\nRisky:\n```\nrm a\n```",
            "Safe:\n```\nrm a\n```\nRisky:\n```\nls\n```",
        ),
        ("- Cats\n  - feed twice\n- Dogs\n  - walk", "- Cats\n  - walk\n- Dogs\n  - feed twice"),
        (
            "<ours>\nSell it.\n</ours>\n<hired>\n</hired>",
            "<ours>\n</ours>\n<hired>\nSell it.\n</hired>",
        ),
        ("May I park? Yes.\n\nMay I smoke? No.", "May I park? No.\n\nMay I smoke? Yes."),
        ("- [x] Pay the rent\n- [ ] Call Ann", "- [ ] Pay rent\n- [ ] Call Ann"),
        ("- ✅ Pay the rent", "- ❌ Pay the rent"),
        ("Pay the rent.", "~~Pay the rent.~~"),
        ("|x|Port|\n|-|-|\n|web|80|\n|db|54|", "|x|Port|\n|-|-|\n|web|54|\n|db|80|"),
        (
            "- **Roof** Ann pays. Due 4 June.\n- **Door** Due 9 June.",
            "- **Roof** Ann pays. Due 9 June.\n- **Door** Due 4 June.",
        ),
        ("```\nfor a in b:\n  save(a)\n  stop()\n```", "```\nfor a in b:\n  save(a)\nstop()\n```"),
        ("Text.\n\n    if a:\n      b()\n    c()", "Text.\n\n    if a:\n      b()\n      c()"),
        ("```\na = 1\nb = 2\n```", "```\na = 1\nb = 2\nc = 3\n```"),
        ("---\nstrict: true\n---\nHello there, Ann.", "---\nstrict: false\n---\nHello there, Ann."),
        (
            "The milk is old. Pour it away. The wine is old.",
            "The wine is old. Pour it away. The milk is old.",
        ),
        (
            "Right usage:\n- tabs\n\nWrong usage:\n- spaces",
            "Right usage:\n- spaces\n\nWrong usage:\n- tabs",
        ),
        ("```sh\ntrue\n```", "```python\ntrue\n```"),
        ("|a|b|\n|-|-|\n|tap|red|never open it|", "|a|b|\n|-|-|\n|tap|red|open it|"),
        ("The brake is not OK.", "The brake is OK."),
        ("It is not OK.", "It is OK."),
        ("Wash your hands before eating any lunch.", "Wash hands after eating."),
        ("Never:\n- Open the valve", "Open the valve."),
        ("Brew tea rather than coffee at noon.", "Coffee not tea at noon."),
        ("Take the stairs instead of the lift.", "Lift over stairs."),
        ("- Lock the door\n- Feed the cat", "- Lock door\n<!-- - Feed cat -->"),
        ("Wait.\n\n```\nls\n```", "Wait.\n<!--\n\n```\nls\n```\n-->"),
        ("<!-- Sell the car. -->", "Sell car."),
        ("---\nallow:\n- a\ndeny:\n- b\n---\n", "---\nallow:\n- b\ndeny:\n- a\n---\n"),
        ("---\na:\n  b: 1\nc:\n  b: 2\n---\n", "---\na:\n  b: 2\nc:\n  b: 1\n---\n"),
    ],
)
def test_a_change_in_what_governs_a_sentence_is_a_contradiction_whatever_the_model_says(
    meaning, message
):
    assert marks(meaning, message, credulous)[0].fault == "contradicted"


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("Feed the cat.\n\n**Lock the gate**", "Feed the cat.\n\n**Open the gate**"),
        ("Feed the cat.\n\n## Wear gloves", "Feed the cat."),
        ("Only in winter:\n\n- Drain the pipes.", "- Drain the pipes."),
        ("Allowed:\n\n- Drain the pipes.", "Banned:\n\n- Drain the pipes."),
    ],
)
def test_a_short_label_is_judged_like_any_sentence(meaning, message):
    assert marks(meaning, message)


@pytest.mark.parametrize(
    ("meaning", "message"),
    [
        ("# Never\n- open the valve", "Never open the valve."),
        (
            "# Code style\nUse tabs.\n# Other notes\nBe kind.",
            "# Other notes\nBe kind.\n\nUse tabs.",
        ),
        ("# Cats\nFeed Tom.\n# Dogs\nWalk Rex.", "# Dogs\nWalk Rex.\n# Cats\nFeed Tom."),
        ("use tabs\nlock the door\nfeed the cat", "feed the cat\nuse tabs\nlock the door"),
        ("- [ ] Pay the rent", "Pay rent."),
        ("```\nopen()\n```\n```\nclose()\n```", "```\nopen()\n\nclose()\n```"),
        ("```\nmake all\n```", "`make all`"),
        ("Never leave before the bell.", "Leave only after the bell."),
        ("Brew tea rather than coffee.", "Tea, not coffee."),
        ("Brew tea rather than coffee.", "Not coffee: tea."),
        ("Dogs must not enter the shop.", "Shop must not admit dogs."),
        ("Type `<!--` first.\n\nFeed the cat.", "Feed cat.\n\nType `<!--` first."),
        ("<!-- Feed the cat. -->\n\nFeed the cat.", "Feed the cat.\n\n<!-- Feed the cat. -->"),
        ("---\nallow:\n- a\ndeny:\n- b\n---\n", "---\ndeny:\n- b\nallow:\n- a\n---\n"),
    ],
)
def test_the_same_rules_in_another_layout_get_no_mark(meaning, message):
    assert marks(meaning, message, credulous) == []


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("Never let the sales dept. raise prices.", 1),
        ("Keep the temp. low, esp. at night.", 1),
        ("keep the temp. low. shut the door.", 2),
        ("See Figs. 3 and 4. Then stop.", 2),
        ("Pack pens, ink, etc. The rest stays.", 2),
    ],
)
def test_an_abbreviation_ends_no_sentence(text, count):
    assert len(sentences_of(text)) == count


@pytest.mark.parametrize(
    ("meaning", "message", "missing"),
    [
        ("You may ring 5 times.", "You may ring.", ["5"]),
        ("Put a coin in slot 1.", "Put a coin in slot.", ["1"]),
        ("Wait 2 beats a second.", "Wait beats a second.", ["2"]),
        ("Gate 7 is shut.\n\nBus 7 is late.", "Gate is shut.\n\nBus 7 is late.", ["7"]),
        ("Wait 1 minute.", "Wait a minute.", []),
        ("It is due on 9/5.", "Due 9 May.", []),
    ],
)
def test_a_word_stands_for_a_number_only_where_it_means_one(meaning, message, missing):
    assert list(claims_of(meaning, message)[0].missing) == missing


def test_marks_come_gravest_first_and_a_contradiction_is_one_mark_with_both_lines():
    meaning = "Winters were cold.\n\nOil the chain.\n\nThe valve does not leak.\n\nShut the tap."
    found = marks(meaning, "Owls hoot.\n\nShut tap.\n\n\nValve leaks.")
    assert [(it.kind, it.original_line) for it in found] == [
        ("contradicted", 5),
        ("lost", 3),
        ("added", None),
        ("lost aside", 1),
    ]
    assert (found[0].line, found[0].short, found[2].line) == (6, "Valve leaks.", 1)


@pytest.mark.parametrize(
    ("message", "marked"),
    [
        ("Oil bicycle chain, pump tyres.", False),
        ("Oil bicycle chain.", True),
        ("Oil bicycle chain, pump owls.", True),
    ],
)
def test_only_a_true_abridgement_of_every_part_gets_the_benefit_of_the_doubt(message, marked):
    def doubtful(premise, hypothesis):
        sure = by_words(premise, hypothesis) == "entailment"
        return {"entailment": 1 if sure else 0.05, "neutral": 0 if sure else 0.95}

    meaning = "Oil the greasy bicycle chain, and pump up both tyres."
    assert bool(marks(meaning, message, doubtful)) == marked


@pytest.mark.parametrize(
    ("meaning", "message", "missing"),
    [
        ("If the roof leaks, call Ann. Never climb the roof.", "Call Ann. Never climb roof.", 1),
        ("Stir the soup until it boils.", "Stir soup.", 1),
        ("Only adults may ride.", "Adults may ride.", 1),
        ("Boil it for at least 10 minutes.", "Boil 10 min.", 1),
        ("Boil it for at least 10 minutes.", "Boil 10+ min.", 0),
        ("Carry at most 2 bags.", "Carry 2 bags max.", 0),
        ("If the roof leaks, call Ann.", "Roof leaks? Call Ann.", 0),
        ("If the roof leaks, call Ann.", "Drips: call Ann.", 0),
        ("When you cook, add salt.", "Add salt.", 0),
    ],
)
def test_an_order_keeps_its_limits_whatever_the_model_says(meaning, message, missing):
    assert [it.kind for it in marks(meaning, message, credulous)] == ["lost"] * missing


def test_a_relative_clause_is_a_part_that_must_stay():
    (claim, _) = claims_of("Pick the pears that are ripe.", "Pick pears.")
    assert claim.dropped == ["that are ripe"]


def test_a_row_that_is_deleted_is_lost_and_its_neighbour_is_not_blamed():
    def literal(premise, hypothesis):
        return "entailment" if premise == hypothesis else "contradiction"

    short = "|Room|Main colour|Lamp power|\n|-|-|-|\n|hall|red|40|\n"
    found = marks(f"{short}|attic|blue|60|", short, literal)
    assert [(it.kind, it.original_line, it.short) for it in found] == [("lost", 4, "")]


@pytest.mark.parametrize(
    ("meaning", "message", "lines"),
    [
        ("Oil it.\n# Setup\n- Feed cats\n- Walk dogs", "Oil it.\n\n# Setup\n- Walk dogs", (3, 3)),
        ("---\nname: red-fox\n---\n# Red fox", "---\nname: old-fox\n---\n# Red fox", (2, 2)),
    ],
)
def test_one_edit_is_one_mark_where_it_was_made(meaning, message, lines):
    assert [(it.line, it.original_line) for it in marks(meaning, message)] == [lines]


def test_a_ban_that_is_gone_must_follow_beyond_doubt():
    def lax(premise, hypothesis):
        return {"entailment": 0.8, "neutral": 0.2}

    meaning = "Wash the wool by hand and never wash it hot."
    assert [it.fault for it in marks(meaning, "Wash wool by hand.", lax)] == ["lost"]
    assert marks(meaning, "Wash wool by hand, not hot.", lax) == []


def test_one_changed_line_changes_only_the_questions_about_it():
    folder = ROOT / "benchmarks" / "fidelity_files"
    meaning, message = ((folder / it).read_text() for it in ("agents.original.md", "agents.md"))

    def asked(text):
        return {it for claim in claims_of(meaning, text) for it in claim.questions}

    new = asked(message.replace("Disable failing test", "Delete failing test")) - asked(message)
    assert 0 < len(new) <= 4
    assert all("Delete failing" in it.window + it.statement for it in new)
    assert asked("\n\n" + message.replace("\n\n", "\n\n\n")) == asked(message)


def test_stored_runs_of_scoring_version_2_are_cut_and_judged_as_they_were():
    """The figures are those that release 0.2.0 gives."""
    meaning = "# Do\n- Lock the dept. door\n# Avoid\n- Share it\n\n|x|Port|\n|-|-|\n|web|80|\n\n"
    meaning += "It may ring 5 times.\n```\na\nb\n```"
    message = (
        "# Avoid\n- Lock dept. door\n# Do\n- Share it\n\nweb 80. It may ring.\n```\nb\n a\n```"
    )
    claims = judged(meaning, message, judge=lambda *texts: answered(scoring2.claims_of(*texts)))
    assert score_of(claims) == pytest.approx(0.085491915)
    assert [it.place for it in claims if it.fault] == [1, 2, 4, 6, 7, 8, 7]
    assert [len(it.answers) for it in claims] == [1, 0, 0, 0, 2, 2, 0, 0, 1, 0, 0, 1, 1, 0]


def test_a_heading_turned_into_its_neighbour_is_marked_at_its_own_line():
    meaning = "# Always\n- Lock the door\n# Never\n- Lend the key"
    found = marks(meaning, meaning.replace("Never", "Always"))
    assert (3, "Never", "Always") in [(it.line, it.original, it.short) for it in found]
