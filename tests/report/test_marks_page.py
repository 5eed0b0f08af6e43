"""The page of a terse-text run that failed its gate."""

import pytest

from pytest_glossobench import load_run
from pytest_glossobench.models import backends

RULES = [f"Drain the tank {number}." for number in range(40)]


@pytest.mark.parametrize("as_files", [True, False])
def test_it_opens_with_the_failure_which_leads_to_its_row(shop, show, monkeypatch, as_files):
    monkeypatch.setitem(backends._BUILT_IN, "words", "support.entailment:WordJudge")

    def run(last, **options):
        texts = [*((it, "Drain tank.") for it in RULES), ("The valve does not leak.", last)]
        rows = [{"id": f"r{n}", "meaning": a, "ailang": b} for n, (a, b) in enumerate(texts)]
        config = {"axes": ["compression"], "gates": {"baseline": "b.json", "max_flips": 0}}
        if as_files:
            pairs = {"original": "*.long.md", "short": "*.md"}
            config = {"corpus": None, "pairs": pairs, "gates": {"baseline": "b.json"}}
        folder = shop.language(rows, fidelity={"model": "words:x"}, length_unit="words", **config)
        for name, lines in zip(("a.long.md", "a.md"), zip(*texts, strict=True), strict=True):
            (folder / name).write_text("\n\n".join(lines))
        return shop.run(**options)

    run("Valve not leak.", save_baseline="lang/b.json")
    page = show(load_run(run("Valve leaks.").folder), width=390, height=844)
    answers = page.locator(".answers")
    assert answers.locator("p:has(> b)").first.inner_text().startswith("Failed")
    assert "83 words saved" in answers.inner_text()
    answers.get_by_role("link", name="Show it").first.click()
    row = page.locator("#fidelity tr", has_text="Valve leaks.").first
    assert 0 <= row.bounding_box()["y"] < 844
    page.locator("#fidelity input[type=search]").fill("valve leaks")
    page.locator("#fidelity tr", has_text="Drain the tank 7.").first.wait_for(state="hidden")
    assert row.is_visible()
