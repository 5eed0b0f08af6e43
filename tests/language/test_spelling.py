import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_glossobench.language.symbols import Lexer
from pytest_glossobench.language.vocabulary import Entry, Vocabulary


def read(forms, message, scoring_version=2):
    vocabulary = Vocabulary(roots=[Entry(form=form, meaning="x") for form in forms.split()])
    tokens = Lexer(vocabulary, scoring_version).tokens(message)
    return " ".join(token.entry.form if token.entry else "?" for token in tokens)


@pytest.mark.parametrize(
    ("forms", "message", "expected"),
    [
        ("mi Kesh", "Mi kesh KESH", "mi Kesh Kesh"),
        ("qaH QaH", "qaH QaH QAH", "qaH QaH ?"),
        ("a B ab", "aB Ab", "a B ab"),
        ("ışık iyi", "Işık İyi İYİ Iyi isik", "ışık iyi iyi iyi ?"),
        ("kır kir", "KIR KİR Kir", "kır kir kir"),
        ("kır", "kir", "?"),
        ("λόγος νερό", "ΛΟΓΟΣ Λόγος ΝΕΡΟ νέρο", "λόγος λόγος νερό ?"),
        ("straße ǆak", "STRASSE ǅak", "straße ǆak"),
        ("дом", "Дом дoм", "дом дом"),
        ("ke ke'o", "ke’o keʻo Keʼo ke", "ke'o ke'o ke'o ke"),
        ("ke’o", "ke'o", "ke’o"),
        ("ke'o ke’o", "ke’o Ke'o keʻo", "ke’o ke'o ?"),
        ("so-so", "so\u2011so ｓｏ－ｓｏ", "so-so so-so"),
        ("ka mi", "\u200eka\u200b m\u00adi\u2060", "ka mi"),
        ("to", "to\u00adol", "?"),
        ("ka\u200b", "ka", "ka\u200b"),
        ("می\u200cرود", "ميرود", "می\u200cرود"),
        ("نامه\u200cای نامهای", "نامهای نامه\u200cای", "نامهای نامه\u200cای"),
        ("café", "cafe\u0301 cafe", "café ?"),
        ("👩\u200d🚀 🏴", "👩🚀 🏴\U000e0067\U000e0062\U000e007f", "? ? ?"),
        ("\u200b \u2060", "\u2060\u200b", "\u2060 \u200b"),
    ],
)
def test_when_a_spelling_is_a_root(forms, message, expected):
    assert read(forms, message) == expected


def test_released_runs_keep_their_rule():
    assert read("mi Kesh ke'o", "Mi Kesh ke’o", scoring_version=1) == "? Kesh ? ? ?"
    assert read("mi", "Mi \u200bmi", scoring_version=1) == "mi ? mi"


@given(st.lists(st.text("aAıIiİ'’ßσςΣоo\u00ad\u200c", min_size=1, max_size=3), unique=True))
def test_the_vocabulary_can_tell_any_two_spellings_apart(forms):
    assert [read(" ".join(forms), form) for form in forms] == forms
