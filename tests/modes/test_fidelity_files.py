"""Compressed files under `pairs`, and the gates on their marks."""

import json
import re

import pytest
import yaml

from pytest_glossobench import load_run
from pytest_glossobench.cli.main import main
from pytest_glossobench.errors import InputError
from pytest_glossobench.language.load import load_language
from pytest_glossobench.models import backends
from pytest_glossobench.results.publish.verification import verify

ORIGINAL = """\
# Pumps

The valve does not leak.

Winters are cold.

# Tanks

Drain the tank.

Oil the hinge.
"""
SHORT = "# Pumps\nValve not leak.\n# Tanks\nDrain tank.\n\nOil hinge.\n"
PAIRS = {"original": "docs/*.original.md", "short": "docs/*.md"}
SCRIPTED = {"fidelity": {"model": "words:judge"}, "length_unit": "words"}


@pytest.fixture
def write(shop, monkeypatch):
    monkeypatch.setitem(backends._BUILT_IN, "words", "support.entailment:WordJudge")
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)

    def write(name, text):
        (shop.path / name).parent.mkdir(parents=True, exist_ok=True)
        (shop.path / name).write_text(text if isinstance(text, str) else yaml.safe_dump(text))

    write("docs/rules.original.md", ORIGINAL)
    write("docs/rules.md", SHORT)
    write("config.yaml", {"pairs": PAIRS, "gates": {"baseline": "marks.json"}} | SCRIPTED)
    return write


@pytest.fixture
def check(shop, write):
    """Runs against a baseline in which the lost remark on winters is accepted."""
    assert shop.run(config=".", save_baseline="marks.json").ret == 0
    return lambda *arguments: shop.run(*arguments, config=".")


def summary(result):
    return re.search(r"(?s)(Failed|Measured):.*(?=\nwritten to)", result.text)[0]


def test_lines_may_move_and_the_summary_speaks_only_of_this_job(write, check, says):
    write("docs/rules.md", "\n\n# Tanks\nOil hinge.\n\nDrain tank.\n\n# Pumps\nValve not leak.\n")
    result = check()
    assert (result.ret, list(result.card["axes"])) == (0, ["compression", "fidelity"])
    assert [it["name"] for it in result.card["gates"]] == ["new_marks"]
    assert result.card["axes"]["compression"]["details"]["cost"]["words"]["ci"] is None
    says(summary(result), "7 words saved", "18 became 11", "1 accepted")
    for text in (result.text, check("-v").text):
        assert not re.findall(r"(?i)\b(?:ms|ease|regularity|rank\w*|overall)\b", text)


def test_a_new_lie_fails_at_its_line_and_is_an_annotation(write, check, monkeypatch, shop, says):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(shop.path.parent))
    write("docs/rules.md", SHORT.replace("Drain tank.", "Do not drain tank 100%."))
    result = check()
    assert result.ret == 1
    says(summary(result), "docs/rules.md:4: contradicted", "docs/rules.original.md:9")
    (annotation,) = re.findall(r"(?m)^::.*", result.text)
    assert annotation.startswith(f"::error file={shop.path.name}/docs/rules.md,line=4,")
    assert "100%25" in annotation
    assert result.card["gates"][0]["new_marks"] == {"docs/rules.md": [0]}
    assert verify(result.folder).mismatches == []
    assert str(shop.path) not in "".join(it.read_text() for it in result.folder.glob("*.*"))


def test_an_accepted_mark_hides_no_further_loss_in_its_sentence(shop, write):
    write("docs/rules.original.md", "Drain the tank, oil the hinge and paint the lid.")
    write("docs/rules.md", "Drain tank, oil hinge.")
    assert shop.run(config=".", save_baseline="marks.json").ret == 0
    write("docs/rules.md", "Drain tank.")
    assert shop.run(config=".").ret == 1


def test_a_renamed_pair_keeps_its_accepted_marks_and_gains_no_others(shop, write, check):
    for path in list(shop.path.glob("docs/rules*")):
        path.rename(path.with_name(f"new {path.name}"))
    assert check().ret == 0
    write("docs/new rules.md", SHORT.replace("Oil hinge.", ""))
    result = check()
    assert (result.ret, result.card["gates"][0]["new_marks"]) == (1, {"docs/new rules.md": [0]})


def test_a_mark_in_a_file_speaks_of_no_message(write, check):
    write("docs/rules.original.md", ORIGINAL.replace("the tank", "tank 7"))
    assert "the short file lacks 7" in summary(check())


def test_a_pair_that_is_gone_fails_and_one_that_is_filtered_out_does_not(shop, write):
    write("docs/more.original.md", "Shut the tap.")
    write("docs/more.md", "Shut tap.")
    assert shop.run(config=".", save_baseline="marks.json").ret == 0
    assert shop.run("-k", "rules", config=".").ret == 0
    for path in shop.path.glob("docs/more*"):
        path.unlink()
    result = shop.run(config=".")
    assert (result.ret, "docs/more.md" in result.card["gates"][0]["reason"]) == (1, True)
    assert "docs/rules.md:" not in result.text  # Its accepted mark is not to blame.


@pytest.mark.parametrize(
    ("extra", "pairs", "fact"),
    [
        ("docs/alone.md", PAIRS, "docs/alone.original.md"),
        ("docs/alone.original.md", PAIRS, "'docs/alone.md'"),
        ("docs/x.txt", PAIRS | {"original": "doc/*.original.md"}, "doc/*.original.md"),
        ("docs/x.txt", PAIRS | {"short": "docs/rules.md"}, "`*`"),
        ("docs/rules.s.md", {"original": "docs/*.md", "short": "docs/*.s.md"}, "docs/rules.s.md"),
    ],
)
def test_files_that_do_not_pair_are_refused(shop, write, says, extra, pairs, fact):
    write(extra, "Shut the tap.")
    write("config.yaml", {"pairs": pairs})
    with pytest.raises(InputError) as refusal:
        load_language(shop.path)
    says(str(refusal.value), fact)


def test_files_pair_across_folders_and_sets_and_may_be_excluded(shop, write):
    for name in (
        "long/a/b/[x].md",
        "terse/a/b/[x].md",
        "long/y.md",
        "terse/y.md",
        "docs/README.md",
    ):
        write(name, "Shut the tap.")
    trees = {"original": "long/**/*.md", "short": "./terse/**/*.md"}
    write("config.yaml", {"pairs": [PAIRS | {"exclude": "docs/README.md"}, trees]})
    assert load_language(shop.path).originals == {
        "docs/rules.md": "docs/rules.original.md",
        "terse/a/b/[x].md": "long/a/b/[x].md",
        "terse/y.md": "long/y.md",
    }


@pytest.mark.parametrize(("name", "config"), [("a.yaml", "a.yaml"), ("ci", "ci/config.yaml")])
def test_init_prints_commands_that_work_and_lines_start_from_here(
    shop, write, capsys, name, config
):
    assert main(["init", name, "--pairs", *PAIRS.values()]) == 0
    save, check = (it.split()[1:] for it in re.findall("pytest .*", capsys.readouterr().out))
    write(config, (shop.path / config).read_text() + yaml.safe_dump(SCRIPTED))
    assert shop.pytester.runpytest_inprocess(*save).ret == 0
    write("docs/rules.md", SHORT.replace("Oil hinge.", ""))
    result = shop.pytester.runpytest_inprocess(*check)
    assert result.ret == 1
    assert any(line.startswith("docs/rules.md:4: lost") for line in result.outlines)
    assert main(["init", name, "--pairs", *PAIRS.values()]) != 0


def test_in_a_corpus_a_new_mark_is_a_flip_even_where_the_row_had_one(shop, write):
    def run(message, **options):
        row = {"id": "a", "meaning": ORIGINAL, "ailang": message}
        gates = {"baseline": "marks.json", "max_flips": 0}
        shop.language([row], axes=["compression"], gates=gates, **SCRIPTED)
        result = shop.run(**options)
        return result, next((it for it in result.card["gates"] if it["name"] == "max_flips"), None)

    run(SHORT, save_baseline="lang/marks.json")
    assert run(SHORT)[1]["status"] == "passed"
    result, gate = run(SHORT.replace("not leak", "leaks"))
    assert (gate["status"], gate["worse"]) == ("failed", ["fidelity[a]"])
    assert "corpus.jsonl:1: contradicted" in summary(result)
    (held,) = json.loads((shop.path / "lang/marks.json").read_text())["marks"]["a"]
    assert held == {"fault": "lost", "original": "Winters are cold.", "short": ""}
    assert load_run(result.folder).scorecard.gates[-1].new_marks == {"a": (0,)}
