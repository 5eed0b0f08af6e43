import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_glossobench.metrics.concepts import Text


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("move", "It is moving."),
        ("moving", "They move."),
        ("do", "She does."),
        ("go", "He went"),
        ("go", "all gone"),
        ("see", "I saw it"),
        ("child", "the children's toys"),
        ("person", "People came"),
        ("leaf", "green leaves"),
        ("good", "a better one"),
        ("big", "BIGGER"),
        ("I", "Give it to me"),
        ("we", "our house"),
        ("emoji", "two emojis"),
        ("vlog", "vlogging"),
        ("not", "I don't"),
        ("not", "I don’t"),
        ("not", "I dont"),
        ("not", "It won't"),
        ("can", "I can't"),
        ("cannot", "I can't"),
        ("can't", "I can not"),
        ("do not want", "She doesn't want it"),
        ("be", "I'm here"),
        ("look for", "looking\nfor it"),
        ("ice cream", "ice-cream"),
        ("food", "**food**"),
        ("food", "_food_"),
        ("food", "'food'"),
        ("food", "🍔food🍔"),
        ("café", "cafe\u0301"),
        ("notes.txt", 'open "notes.txt".'),
        ("?", "Is it?"),
        ("3", "3 birds"),
        ("❤", "I ❤️ it"),
    ],
)
def test_a_concept_is_found(concept, text):
    assert Text(text).has([concept])


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("to", "a tool"),
        ("tool", "to"),
        ("in", "thing"),
        ("not", "a note, a knot, nothing"),
        ("no", "now"),
        ("car", "cared"),
        ("see", "a seed"),
        ("new", "the news"),
        ("us", "used"),
        ("hand", "raising_hand"),
        ("be", "Ana's dog"),
        ("no root", "No, root"),
        ("look for", "look around for it"),
        ("3", "3.5 or 30"),
        ("👩", "👩‍👩‍👧"),
        ("-", "anything"),
        ("food", ""),
    ],
)
def test_a_concept_is_not_found(concept, text):
    assert not Text(text).has([concept])


def test_any_alternative_will_do():
    assert Text("a large dog").has(["big", "large"])


@pytest.mark.parametrize(
    ("text", "in_order"),
    [
        ("The dog bit the man", True),
        ("The man bit the dog", False),
        ("Man! The dog bites a man", True),
        ("The dog bites", False),
    ],
)
def test_order(text, in_order):
    assert Text(text).has_in_order([["dog"], ["bite"], ["man"]]) is in_order


def test_one_mention_cannot_fill_two_places_of_an_order():
    assert not Text("a dog").has_in_order([["dog"], ["dog"]])


@given(st.text())
def test_any_text_keeps_a_concept_that_is_set_apart_from_it(text):
    assert Text(f"{text} . water . {text}").has(["water"])
