import pytest
from support.folders import refused, write_folder

from pytest_glossobench.language.load import load_language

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
    ("text", "said"),
    [
        ("| root | meaning |\n|-|-|\n| a | b | c |", "3: the row has 3 cells"),
        ("| root | meaning |\n|-|-|\n| a | |", "3: the entry has no meaning"),
        ("| root | sense |\n|-|-|\n| a | b |", "1: the table has no column 'meaning'"),
        ("| root | meaning |\n| a | b |", "1: this row belongs to no table"),
        ("a = b", "no entries"),
    ],
)
def test_no_entry_is_dropped_in_silence(tmp_path, text, said):
    [problem] = refused(load_language, write_folder(tmp_path, {"vocabulary.md": text}))
    assert said in problem
