"""Runs the manual's commands, page by page, with a scripted model in place of each real one."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.runs import ROOT, STARTER

from pytest_glossobench.cli.main import COMMANDS
from pytest_glossobench.plugin import OPTIONS

pytestmark = pytest.mark.slow

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"(?:^`([^`\n]+)`:\n\n)?^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
COMMAND = re.compile(r"^ *(?:\$ )?((?:\w+=\S+ )?(?:glossobench|pytest|sed) (?!serve).*)", re.M)
MODEL = "python:stand_in:model"
STAND_INS = {
    r"(?<=--glossobench-decoder=)\S+|(?<=--glossobench-model=)\S+|/path/to/encoder": MODEL,
    r"ssh=\w+//chdir=project": "popen",
    r"langs/veyru": str(ROOT / "langs" / "veyru"),
    r"reports/veyru/v1/ID": "reports/veyru/v1/stand_in-model+*",
    r"\bRUN(_A|\.\.\.|\b)": "reports/xx-starter/v1/big",
    r"\bRUN_B\b": "reports/xx-starter/v1/small",
}
STAND_IN = """
from support.learner import generate
def model(prompt, max_new_tokens):
    try:
        return generate(prompt, 0)
    except ValueError:
        return "a thing"
"""
TWO_RUNS = [f"pytest --glossobench-config=starter --glossobench-id={id}" for id in ("big", "small")]
BEFORE = {
    "ci.md": ["glossobench init mylang"],
    "publishing.md": [
        *TWO_RUNS,
        "glossobench init mylang",
        r"printf 'model_id,score\nbig,2\nsmall,1\n' > theirs.csv",
    ],
    "reports.md": TWO_RUNS,
    "smatch.md": ["echo '(a / apple)' | tee predicted.amr > gold.amr"],
    "switching.md": [f"glossobench init langs/x; mkdir corpus; cp '{STARTER}/corpus.jsonl' corpus"],
}


def commands_of(page):
    blocks = FENCE.findall(page.read_text())
    shell = (body for _, kind, body in blocks if kind in ("sh", "console", ""))
    return [command for body in shell for command in COMMAND.findall(body)]


@pytest.mark.skipif(not shutil.which("sh"), reason="the manual's commands are for a POSIX shell")
@pytest.mark.parametrize("page", [p for p in PAGES if commands_of(p)], ids=lambda page: page.name)
def test_a_pages_commands_run_in_order(page, tmp_path, request):
    for name, _, body in FENCE.findall(page.read_text()):
        if name:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(body)
    (tmp_path / "stand_in.py").write_text(STAND_IN)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT / "tests"),
        "PYTEST_ADDOPTS": "--glossobench-fail-on=gate",
        "MB_DECODER_MODEL": MODEL,
    }
    if page.name in ("README.md", "languages.md"):  # These promise to need no model.
        del environment["MB_DECODER_MODEL"], environment["PYTEST_ADDOPTS"]
    for command in [*BEFORE.get(page.name, ()), *commands_of(page)]:
        if " LOG" in command:
            log = request.getfixturevalue("reference_data") / "veyru" / "glossogen-run.jsonl"
            command = command.replace(" LOG", f" '{log}'")
        for pattern, stand_in in STAND_INS.items():
            command = re.sub(pattern, stand_in, command)
        command = re.sub(r"veyru analyze", "veyru analyze --perplexity off", command)
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == ("# exits 1" in command), f"{command}\n{done.stdout}{done.stderr}"


def test_the_manuals_own_mode_runs(shop):
    (source,) = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S
    )
    (shop.path / "dictation.py").write_text(source)
    shop.install("[glossobench.modes]\ndictation = dictation")
    reader = shop.model("return last")
    result = shop.run("-m", "dictation", config="starter", decoder=reader, apart=True)
    assert result.score("dictation") == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_the_reference_has_every_option_and_command():
    reference = (ROOT / "docs" / "reference.md").read_text()
    assert not [name for name in (*OPTIONS, *COMMANDS) if f"`{name}" not in reference]
