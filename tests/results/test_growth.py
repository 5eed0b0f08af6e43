"""What an earlier release stored still verifies in a later one, and edits to it are still caught.

Never regenerate a `stored_*` folder: a change that breaks these tests needs a migration, or must
keep its earlier rule for runs of an earlier `scoring_version`.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.releases import edit, rehash
from support.runs import ROOT, lines_with
from support.stats import run_of, store, write_language

import pytest_glossobench

HERE = Path(__file__).parent
EVERY = HERE / "stored_v1_every_mode"
RELEASES = sorted(path.parent for path in HERE.glob("stored_*/*/manifest.json"))
PINNED = sorted(path.parent for path in HERE.glob("stored_*/*/*.lock"))
CHECK_ALL = """
import sys, pytest_glossobench
from pytest_glossobench.cli.main import main
assert pytest_glossobench.__file__.startswith(sys.argv[1])
pairs = zip(sys.argv[2::2], sys.argv[3::2])
sys.exit(max([main(pair) for pair in pairs]))
"""
REWORDING = """
import pytest_glossobench.results.publish.verification  # First: what is read stays as stored.
from pytest_glossobench.frozen import Frozen

SAID = "reason notes warnings ms_warnings unrankable_because skipped reasons ci_method untested"
made, replaced = Frozen.__init__, Frozen.replace

def reworded(value, said=False):
    if isinstance(value, dict):
        return {k: reworded(v, said or k in [*SAID.split(), "title"]) for k, v in value.items()}
    if type(value) in (list, tuple):
        return type(value)(reworded(it, said) for it in value)
    return f"Note well (see page 7): {value[::-1]}" if said and isinstance(value, str) else value

Frozen.__init__ = lambda self, **fields: made(self, **reworded(fields))
Frozen.replace = lambda self, **fields: replaced(self, **reworded(fields))
"""


def reword_every_prompt(package):
    for template in package.rglob("*.j2"):
        if "templates" not in template.parts:
            template.write_text(f"Kindly {template.read_text()}")


def add_config_fields(package):
    for file, before in {
        "language/config.py": "    bench_version: Name",
        "modes/corpus/axis_config.py": "    weight: Amount",
        "games/veyru/config.py": "    attempts: PositiveCount",
        "models/settings.py": "    thinking_tokens: int",
    }.items():
        edit(package, file, before, f"    novelty: int = 3\n{before}")


def install_the_manuals_mode(package):
    pages = "".join(page.read_text() for page in sorted((ROOT / "docs").rglob("*.md")))
    source = next(it for it in re.findall(r"```python\n(.*?)```", pages, re.S) if "Dictation" in it)
    (package.parent / "dictation.py").write_text(source)
    (info := package.parent / "dictation-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: dictation\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[glossobench.modes]\ndictation = dictation")


def add_a_template(package):
    (package / "modes/prompting/prompts/unused.j2").write_text("Nothing asks this yet.")


def reword_every_sentence(package):
    """Wherever the package makes a record, each of its sentences comes out otherwise."""
    with (package / "__init__.py").open("a") as file:
        file.write(REWORDING)


@pytest.mark.slow
@pytest.mark.parametrize(
    "change",
    [
        reword_every_prompt,
        add_config_fields,
        install_the_manuals_mode,
        add_a_template,
        reword_every_sentence,
    ],
)
def test_releases_and_locks_verify_in_a_changed_package(change, command, toy_run, tmp_path):
    assert command("release", store(toy_run, tmp_path), "--to=today").status == 0
    assert command("freeze", write_language(tmp_path / "toy")).status == 0
    package = tmp_path / "later" / "pytest_glossobench"
    shutil.copytree(Path(pytest_glossobench.__file__).parent, package)
    change(package)
    checks = [word for it in (*RELEASES, tmp_path / "today") for word in ("verify", it)]
    checks += [word for it in (*PINNED, tmp_path / "toy") for word in ("verify-freeze", it)]
    done = subprocess.run(
        [sys.executable, "-c", CHECK_ALL, package, *checks],
        env=os.environ | {"PYTHONPATH": str(package.parent)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert ("the prompt decode" in done.stdout) == (change is reword_every_prompt)
    if change is reword_every_sentence:
        for field in ("reason", "notes", "warnings", "ms_warnings", "tables", "structure"):
            assert f"`{field}`" in done.stdout


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_release_verifies(command, release):
    assert command("verify", release, "--json").json["mismatches"] == []


@pytest.mark.parametrize("language", PINNED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_lock_verifies(command, language):
    assert command("verify-freeze", language).status == 0


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("results.jsonl", '"score":0.5', '"score":0.6'),
        ("results.jsonl", '"output":"ka te"', '"output":"ka su su"'),
        ("results.jsonl", '"output":"SEND: zq, it', '"output":"SEND: zq, zq, it'),
        ("results.jsonl", "You write in an invented", "You copy in an invented"),
        ("results.jsonl", '"accepted":false', '"accepted":true'),
        ("results.jsonl", '"verdict":"review"', '"verdict":"pass"'),
        ("results.jsonl", '"answer":"blue cup"', '"answer":"a blue mug"'),
        ("results.jsonl", '"reading":"blue cup"', '"reading":"a blue mug"'),
        ("scorecard.json", '"rankable": true', '"rankable": false'),
        ("scorecard.json", '"source": "writer"', '"source": "the corpus"'),
        ("scorecard.json", '"errors": 0,', ""),
        ("scorecard.json", '"topsim": 1.0', '"topsim": 0.9'),
        ("language.json", '"examples": 2', '"examples": 1'),
    ],
)
def test_an_edit_to_an_old_release_is_caught(command, tmp_path, name, old, new):
    release = shutil.copytree(EVERY / "release", tmp_path / "edited")
    edit(release, name, old, new)
    rehash(release, drop=["results.csv"])
    assert command("verify", release).status == 1


@pytest.mark.parametrize(
    ("name", "old", "new", "part"),
    [
        ("roots.csv", "ka,red", "ka,tan", "primer"),
        ("rows.jsonl", "a red cup", "a red mug", "data"),
        ("config.yaml", "rounds: 2", "rounds: 3", "scoring"),
        ("every-1.0.0.lock", '"prompts": "', '"prompts": "0', "prompts"),
    ],
)
def test_an_edit_under_an_old_lock_is_caught(command, tmp_path, name, old, new, part):
    edit(shutil.copytree(EVERY / "every", tmp_path / "every"), name, old, new)
    result = command("verify-freeze", "every")
    assert (result.status, f"in: {part}." in result.out) == (1, True)


def test_a_run_stores_its_modes_templates_and_whole_requests(toy, tmp_path):
    folder = store(run_of(toy), tmp_path)
    run = pytest_glossobench.load_run(folder)
    assert "strict_decode" in run.scorecard.provenance.planned
    assert "decode" in run.language.templates
    assert not [name for name in run.language.templates if name.startswith("veyru")]
    request = next(r for r in run.records if r.mode == "strict_decode").exchanges[0].request
    assert (request["kind"], request["json_keys"]) == ("generate", ["reading", "notes"])


@pytest.mark.parametrize(
    "template",
    [
        "{{ spec.__class__.__init__.__globals__ }}",
        "{{ vocabulary.model_dump() }}",
        "{{ 'a' * 10 ** 10 }}",
        "{% include 'config.yaml' %}",
        "{{ vocabulary.roots | map('center', 9999999999) | join }}",
        "{% for a in spec %}" * 3 + "{% endfor %}" * 3,
    ],
)
def test_a_stored_template_runs_no_code(command, toy_run, tmp_path, template, says):
    command("release", store(toy_run, tmp_path), "--to=made")
    stored = json.loads((tmp_path / "made/language.json").read_text())
    stored["templates"]["primer"] = template
    (tmp_path / "made/language.json").write_text(json.dumps(stored))
    rehash(tmp_path / "made")
    result = command("verify", "made")
    assert result.status == 1
    # The cause in brackets is Jinja's or Python's wording, which their versions change.
    says([re.sub(r"\(.*\)", "(...)", it) for it in lines_with(result.out, "'primer'")])
