"""Runs the manual's commands, page by page, with a scripted model in place of each real reader."""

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
COMMAND = re.compile(
    r"^ *(?:\$ )?((?:\w+=\S+ )?(?:glossobench|pytest|sed|echo|python(?! -m)) (?!serve).*)", re.M
)
FIGURE = re.compile(r"\d\.\d{3}")
MODEL = "python:stand_in:model"
STAND_INS = {
    r"=veyru (?=--glossobench-model)": "=veyru -k b150-pm-s42 ",
    r"(?<=--glossobench-decoder=)(?!none)\S+|(?<=--glossobench-model=)\S+|/path/to/encoder": MODEL,
    r"ssh=\w+//chdir=project": "popen",
    r"\bRUN(_A|\.\.\.|\b)": "reports/xx-starter/v1/big",
    r"\bRUN_B\b": "reports/xx-starter/v1/small",
    r"veyru analyze": "veyru analyze --perplexity off",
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
    "publishing.md": [
        *TWO_RUNS,
        "glossobench init mylang",
        r"printf 'model_id,score\nbig,2\nsmall,1\n' > theirs.csv",
    ],
    "reports.md": TWO_RUNS,
    "smatch.md": ["echo '(a / apple)' | tee predicted.amr > gold.amr"],
    "switching.md": [f"glossobench init langs/x; mkdir corpus; cp '{STARTER}/corpus.jsonl' corpus"],
}
# These pages get no stand-in reader, so the figures that they show must be those that come out.
EXACT = {
    "README.md",
    "chains.md",
    "check-compressed-prompts.md",
    "decipher.md",
    "find-drift.md",
    "gate-and-publish.md",
    "improve-a-language.md",
    "languages.md",
    "measure-languages.md",
    "studies.md",
    "veyru.md",
}
REAL_MODELS = {"check-compressed-prompts.md"}


def steps_of(page):
    """In order: a file to write, a command to run, or a line of output that holds figures."""
    for name, kind, body in FENCE.findall(page.read_text()):
        if name:
            yield "file", (name, body)
        elif kind in ("sh", "console", "text", ""):
            for line in body.replace("\\\n", "").splitlines():
                if kind != "text" and (command := COMMAND.match(line)):
                    yield "command", command[1]
                elif FIGURE.search(line):
                    yield "output", line.removesuffix("...")


def with_commands(pages):
    return [
        pytest.param(
            page, id=page.name, marks=[pytest.mark.real_model] * (page.name in REAL_MODELS)
        )
        for page in pages
        if "command" in dict(steps_of(page))
    ]


def squeezed(text):
    return " ".join(text.split())


@pytest.mark.skipif(not shutil.which("sh"), reason="the manual's commands are for a POSIX shell")
@pytest.mark.parametrize("page", with_commands(PAGES))
def test_a_pages_commands_run_in_order(page, tmp_path, request):
    def reference(path):
        return request.getfixturevalue("reference_data") / path

    (tmp_path / "stand_in.py").write_text(STAND_IN)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), os.environ.get("PYTHONPATH", "")]),
    }
    if page.name not in EXACT:
        environment |= {"PYTEST_ADDOPTS": "--glossobench-fail-on=gate", "MB_DECODER_MODEL": MODEL}
    before = [("command", command) for command in BEFORE.get(page.name, ())]
    printed = ""
    for kind, step in [*before, *steps_of(page)]:
        if kind == "file":
            name, body = step
            if name == "lab/words.csv":  # The page shows only its first rows.
                body = reference("human/beckner-chains.csv").read_text()
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(body)
        elif kind == "command":
            command = re.sub(" LOG", lambda _: f" '{reference('veyru/glossogen-run.jsonl')}'", step)
            for pattern, stand_in in STAND_INS.items() if page.name not in REAL_MODELS else ():
                command = re.sub(pattern, stand_in, command)
            done = subprocess.run(
                command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            printed = done.stdout + done.stderr
            assert done.returncode == ("# exits 1" in command), f"{command}\n{printed}"
        elif page.name in EXACT:
            assert squeezed(step) in squeezed(printed), printed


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
