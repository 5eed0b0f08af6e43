import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_glossobench.language.symbols import Lexer
from pytest_glossobench.language.vocabulary import Entry, Vocabulary

CODES = {"🧲": ":magnet:", "🍔": ":hamburger:", "❤️": ":heart:", "👩": ":woman:", "1️⃣": ":one:"}
FORMS = [*CODES, "👩‍🚀", "to", "ka", "kam", "mi", "-na", "ice cream", "水", "水牛", "吃"]
LEXER = Lexer(
    Vocabulary(roots=[Entry(form=form, meaning="x", shortcode=CODES.get(form)) for form in FORMS])
)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("🧲🍔", ["🧲", "🍔"]),
        (":magnet::hamburger:", ["🧲", "🍔"]),
        (":magnit::one:", ["unknown", "1️⃣"]),
        ("❤ ❤️ 🧲\ufe0f", ["❤️", "❤️", "🧲"]),
        ("👩‍🚀👩👩‍🍳", ["👩‍🚀", "👩", "unknown"]),
        ("21️⃣2️⃣ 3.5 10:30:45", ["numeral", "1️⃣", "unknown", "numeral", "numeral"]),
        ("To tool", ["to", "unknown"]),
        ("kami kam mina", ["ka", "mi", "kam", "mi", "-na"]),
        ("ice cream ice", ["ice cream", "unknown"]),
        ("水牛吃草水", ["水牛", "吃", "unknown", "水"]),
        ('"to 🧲"🧲to,\n', ["literal", "🧲", "to", "punctuation", "punctuation"]),
    ],
)
def test_tokens(message, expected):
    assert [t.entry.form if t.entry else t.kind for t in LEXER.tokens(message)] == expected


def test_only_the_languages_own_shortcodes_are_replaced():
    assert LEXER.normalize("10:30:magnet::one: :cat: heart:") == "10:30🧲1️⃣ :cat: heart:"
    assert LEXER.unknown_shortcodes('10:30:45 :cat: ":dog:" :one:') == [":cat:"]


@given(st.lists(st.sampled_from([*FORMS, *CODES.values(), *' \n":1x\u200d\u0301'])).map("".join))
def test_no_text_is_lost(message):
    kept = "".join(token.text for token in LEXER.tokens(message))
    assert kept.replace(" ", "") == message.replace(" ", "")


WORDS_ONLY = Lexer(
    Vocabulary(
        roots=[
            Entry(form=form, meaning="x", shortcode=CODES.get(form))
            for form in (*FORMS, "na", "na-")
            if " " not in form
        ]
    )
)
PIECES = [*FORMS, *CODES.values(), "na", *"   \n\t:,1xK\u200d\u0301\u00a0\u00ad\u0600"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_a_quotation_changes_no_token_before_it(message):
    assert WORDS_ONLY.tokens(f'{message}  "a b"')[:-1] == WORDS_ONLY.tokens(f"{message} ")


ALIKE = Vocabulary(
    roots=[Entry(form=it, meaning="x") for it in ("ta", "-ta", "ta-", "o'", "-o'", "mun", "-k")]
)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("ta munta tamun", ["ta", "mun", "-ta", "ta-", "mun"]),
        ("tamuno'ta, o' tak", ["ta-", "mun", "-o'", "-ta", None, "o'", "ta", "-k"]),
        ('"Ann"ta 3o\'\nta', [None, "-ta", None, "-o'", None, "ta"]),
        ("tata mun-ta ta-mun", ["ta", "-ta", "mun", "-ta", "ta-", "mun"]),
    ],
)
def test_an_affix_and_a_word_with_one_spelling_are_told_apart_by_place(message, expected):
    assert [t.entry and t.entry.form for t in Lexer(ALIKE).tokens(message)] == expected


def test_scoring_version_2_takes_the_word():
    assert [t.entry.form for t in Lexer(ALIKE, 2).tokens("tamunta")] == ["ta", "mun", "ta"]
