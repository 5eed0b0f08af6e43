import json

import pytest

from pytest_glossobench.cli.main import main


@pytest.fixture
def glossogen_log(reference_data):
    return reference_data / "veyru" / "glossogen-run.jsonl"


@pytest.fixture
def analysis(capsys):
    """`glossobench veyru analyze --json`, as a function."""

    def analyze(log, *options, perplexity="off"):
        capsys.readouterr()
        command = ["veyru", "analyze", str(log), "--json", f"--perplexity={perplexity}", *options]
        assert main(command) == 0
        return json.loads(capsys.readouterr().out)

    return analyze
