"""A study's page in a browser."""

import json
import re
from itertools import product

import pytest
from support.stats import run_of

pytestmark = pytest.mark.slow


def test_a_language_can_be_opened_and_the_rest_are_not_printed(show, tmp_path):
    rows = [
        {"chain": chain, "step": step, "meaning": {"colour": colour, "thing": thing}}
        | {"ailang": f"{colour[: 3 - step]}{chain}{thing[: 3 - step]}"}
        for chain, step, colour, thing in product(
            range(8), range(3), ("red", "rust"), ("key", "cup")
        )
    ]
    study = {"by": ["chain", "step"], "time": "step", "unit": "chain"}
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    config = {"language": "s", "corpus": "corpus.jsonl", "study": study}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    page = show(run_of(tmp_path, None))
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) <= 8
    assert not re.search(r"\b(ms|overall|review)\b", page.inner_text("header"))
    page.locator("#languages summary", has_text="chain 5").click()
    page.locator("#languages summary:visible", has_text="step 2").click()
    shown = page.locator("#languages tr:visible", has_text="rust").first.inner_text().split()
    assert shown == ["rust", "ru5cu", "ru5ke", "r5c", "r5k"]
