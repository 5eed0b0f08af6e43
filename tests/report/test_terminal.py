"""Blocks in a terminal."""

from pytest_glossobench.core.blocks import (
    Facts,
    Fold,
    Glossed,
    Grid,
    Headline,
    Opening,
    Section,
    Text,
    Verbatim,
)
from pytest_glossobench.report.render.terminal import terminal_lines


def test_sections_wait_for_verbose_and_folds_for_the_page():
    blocks = [Opening([Headline("All.")]), Section("More", [Text("a"), Fold("F", [Text("b")])])]
    assert terminal_lines(blocks) == ["Measured: All."]
    assert terminal_lines(blocks, verbose=True) == ["Measured: All.", "", "More", "  a"]


def test_columns_and_glosses_line_up_under_wide_characters():
    glossed = Glossed([[("🐈", "cat"), ("魚魚", "ACC")]])
    grid = Grid(("word", "n"), [("🐈", 1), ("魚魚魚", 20), (glossed, 3)])
    assert terminal_lines([grid]) == [
        "word        n",
        "🐈          1",
        "魚魚魚     20",
        "🐈   魚魚   3",
        "cat  ACC",
    ]


def test_long_text_is_wrapped_but_paths_and_verbatim_lines_stay_whole():
    prose, path = "word " * 30, "a-folder/" * 9
    wrapped = terminal_lines(
        [Text(prose), Facts([("why", prose)]), Grid(("a", "b"), [(prose, 1.0)])], width=40
    )
    assert max(map(len, wrapped)) <= 40
    assert " ".join(wrapped).count("word") == 90
    assert terminal_lines([Text(path), Verbatim(prose)], width=40) == [path, "", prose]


def test_no_text_can_steer_the_terminal():
    text = "a\x1b[2J\rb\u202e"
    cells = (text, Glossed([[(text, text)]]))
    blocks = [Text(text), Verbatim(text), Facts([(text, text)]), Grid((text, ""), [cells], text)]
    printed = "".join(terminal_lines([Section(text, blocks)], verbose=True, width=200))
    assert printed.isprintable()
    assert printed.count("a\\x1b[2J\\rb\\u202e") == 10
