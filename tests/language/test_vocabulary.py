import pytest
from support.folders import refused, write_folder

from pytest_glossobench.language.load import load_folder, load_language

MARKDOWN = """
# Roots and compounds

| Meaning | **Root** | Shortcode |
|:--|:-:|--|
| want; need (a, b) | **🧲** | `:magnet:` |
<!-- | gone | 👻 | | -->
| or | `\\|` | - |

```
| root | meaning |
|---|---|
| shown | as an example |
```

## Compounds
### Feelings

expression | meaning
--- | ---
:magnet: :magnet: | crave

| paraphrase | meaning |
|---|---|
| 🧲 \\| | waver |
"""
SHEET = """Kind,Word,Gloss,Shortcode
,🧲,"want; need (a, b)",magnet
root,|,or,
Compound,:magnet: 🧲,crave,
paraphrase,🧲 |,waver,
"""


@pytest.mark.parametrize(("suffix", "text"), [("md", MARKDOWN), ("csv", SHEET)], ids=["md", "csv"])
def test_the_primer_holds_the_spec_roots_and_compounds(tmp_path, suffix, text):
    files = {f"vocabulary.{suffix}": text, "spec.md": "<!-- to do -->\nSay :magnet: first.\n"}
    language = load_language(write_folder(tmp_path, files))
    assert language.primer == (
        "Say 🧲 first.\n\nRoots:\n🧲 = want; need (a, b)\n| = or\n\nCompounds:\n🧲 🧲 = crave"
    )
    assert language.vocabulary.roots[0].glosses == ("want", "need (a, b)")
    assert [entry.form for entry in language.vocabulary.paraphrases] == ["🧲 |"]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("| root | meaning |\n|-|-|\n| a | b | c |", 3),
        ("| root | meaning |\n|-|-|\n| a | |", 3),
        ("| root | sense |\n|-|-|\n| a | b |", 1),
        ("| root | meaning |\n| a | b |", 1),
        ("a = b", 1),
    ],
)
def test_no_entry_is_dropped_in_silence(tmp_path, text, line, says):
    [problem] = refused(load_language, write_folder(tmp_path, {"vocabulary.md": text}))
    says(problem, f"vocabulary.md:{line}:")


@pytest.mark.parametrize(
    ("row", "entry"),
    [
        ("[ka](w/ka.md) | [cat](n.md#c 'A title')", ("ka", "cat")),
        ("[ka][1] | cat[^2] &amp; kit", ("ka", "cat & kit")),
        ("[[ka]] | <b>cat</b><br/>kit,<br>puss", ("ka", "cat; kit, puss")),
        ("***ka*** | _cat_ ~~dog~~", ("ka", "cat")),
        ("![ka](ka.png) | `*cat*`", ("ka", "*cat*")),
        ("k<um>a | a_b_c", ("k<um>a", "a_b_c")),
        ("*ka | [reconstructed] cat", ("*ka", "[reconstructed] cat")),
    ],
)
@pytest.mark.parametrize("margin", ["", "> "])
def test_a_cell_is_the_text_that_markdown_shows(tmp_path, row, entry, margin):
    lines = ["| Word | Meaning |", "|---|---|", "| ~~old~~ | gone |", f"| {row} |"]
    text = "".join(f"{margin}{line}\n" for line in lines) + "\n[1]: w/ka.md\n"
    loaded = load_folder(write_folder(tmp_path, {"vocabulary.md": text}))
    assert [(root.form, root.meaning) for root in loaded.language.vocabulary.roots] == [entry]
    assert loaded.notes == ()


@pytest.mark.parametrize(
    "entry",
    [
        "- **mo** — dog",
        "* mo: dog",
        "1. `mo` (n.) - dog",
        "mo = dog",
        "**mo:** dog",
        "<tr><td>mo</td><td>dog</td></tr>",
        ": dog",
    ],
)
def test_an_entry_outside_the_tables_is_named(tmp_path, entry, says):
    text = f"|root|meaning|\n|-|-|\n|ka|cat|\n\nSome prose, as here.\n\n- ka: see above\n{entry}\n"
    [note] = load_folder(write_folder(tmp_path, {"vocabulary.md": text})).notes
    says(note, "vocabulary.md:8:")
    [problem] = refused(load_language, write_folder(tmp_path, {"vocabulary.md": f"# X\n{entry}"}))
    says(problem, "vocabulary.md:2:")
