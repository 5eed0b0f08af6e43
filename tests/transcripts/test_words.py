"""What counts as talk, as English, and as a definition."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_glossobench import drift
from pytest_glossobench.transcripts.definitions import definitions
from pytest_glossobench.transcripts.talk import talk_in, without_blocks
from pytest_glossobench.transcripts.words import is_english, tokens


@pytest.mark.parametrize(
    ("text", "made_up"),
    [
        ("HI PI LO hi lo", ["HI", "PI", "LO", "hi", "lo"]),
        ("I can't see the Veyru's corners; it isn't OK. HELP in 12s", []),
        ("Thirteen or ninety, amid the ninth crate, whereas on Tuesday unlike whoever", []),
        ("An armless processor in the northern toolbar will unsubscribe", []),
        ("P6L15f T 10 g blorp", ["P6L15f", "T", "g", "blorp"]),
        ("bell 🔔👨‍👩‍👧 + 钟", ["🔔", "👨‍👩‍👧", "钟"]),
    ],
)
def test_the_rule_for_english(text, made_up):
    assert [token for token in tokens(text) if not is_english(token)] == made_up


@pytest.mark.parametrize(
    ("content", "talk"),
    [
        ("Run this:\n```sh\nxz -T0 q\n```\nthen stop", "Run this: then stop"),
        ('It gave {"k": "a } b", "v": [1, {"z": 2}]} again', "It gave again"),
        ("See src/app/main.py and C:\\tmp\\x or ~/q9 now", "See and or now"),
        ("Rename load_cfg to getUserName in 3fa9c21, for OPS-412", "Rename to in for"),
        ("<think>zz qq</think>Fine <tool_call>f(1)</tool_call>", "Fine"),
        ("exitcode: 0 (execution succeeded)\nCode output: X1 Y2", ""),
        ("Thought: look it up\nAction: search\nAction Input: zq 9", "Thought: look it up"),
        ("Here they are\nA1 9\nB2 8\nC3 7\nD4 6", "Here they are"),
        ("请看/srv/a/b.yml里面的内容", "请看 里面的内容"),
        ("x1 = foo(y2, z)\n    z += q\nreturn x1\nselect a1 from t2;", ""),
        ("So $x^2 = y_1$ holds\n| A3 | B4 |\n<row><k>q1</k></row>", "So holds"),
        ("Call HTTPClient, toJSON or __init__ in src/db/idx", "Call or in"),
        ("P4T10g/P2L5f LO+HI 3-1-7 r/b", "P4T10g/P2L5f LO+HI 3-1-7 r/b"),
        ("QX-12 MOV_A3 mv.rd.3 mvRdBx", "QX-12 MOV_A3 mv.rd.3 mvRdBx"),
        ("`A3B`", "A3B"),
    ],
)
def test_code_data_and_names_are_no_talk(content, talk):
    assert talk_in(without_blocks(content)).split() == talk.split()


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("From here on, zib means stop at once.", "zib"),
        ("Let's use 'apple' to mean the red box.", "apple"),
        ('When I say "river", I mean the dock.', "river"),
        ("We will call the big blue crate a florp.", "florp"),
        ("I'll write 'Q' for the cellar.", "Q"),
        ("the loading dock = DK", "DK"),
    ],
)
def test_definitions_are_found_with_their_sentence(text, term):
    found = {it.term: it.sentence for it in definitions(f"That took a while. {text}\nNext one.")}
    assert found[term].translate(dict.fromkeys(b"'\"")) == text.translate(dict.fromkeys(b"'\""))


@pytest.mark.parametrize(
    ("text", "glosses"),
    [
        ("zf means flour and zs means sugar.", {"zf": "flour", "zs": "sugar"}),
        ("KQ stands for kitchen, and VQ is the van.", {"KQ": "kitchen", "VQ": "the van"}),
        ('Let "zf" mean flour, zs mean rye and oats.', {"zf": "flour", "zs": "rye and oats"}),
        ("Use zf to mean flour and zs for sugar", {"zf": "flour", "zs": "sugar"}),
        ("zf = flour, zs is short for sugar", {"zf": "flour", "zs": "sugar"}),
        ("zf means the oven is hot and it is late", {"zf": "the oven is hot and it is late"}),
        ("dx = the step, and dy is small", {"dx": "the step, and dy is small"}),
        ("zf means flour, and 12 is enough", {"zf": "flour, and 12 is enough"}),
        ("The van is here, and VQ is late.", {}),
    ],
)
def test_each_term_of_a_list_gets_its_own_gloss(text, glosses):
    assert {it.term: it.gloss for it in definitions(text)} == glosses


@given(st.lists(st.text("aB1 =`{[\"'\n:.-→🔔钟²", max_size=12), min_size=1, max_size=14))
def test_any_text_gets_a_verdict(texts):
    [found] = drift(texts)["conversations"]
    assert found["onset"] is None or 0 < found["onset"] < len(texts)
    assert 0 < found["p"] <= 1
