"""The reports that every run's folder holds."""

import html
from pathlib import Path

from pytest_glossobench.report import markdown
from pytest_glossobench.report.blocks import Facts, Grid, Section, interval
from pytest_glossobench.results.scorecard import Run


def run_pages(run: Run, folder: Path) -> dict[str, str]:
    """By file name. `folder` is where the run is or will be stored."""
    card = run.scorecard
    scores = [(name, s.score, interval(s.ci), s.n, s.errors) for name, s in card.axes.items()]
    cases = [(r.mode, r.id, r.verdict, r.score, r.reason) for r in run.records]
    sections = [
        Section("Scorecard", [Grid(("Mode", "Score", "95% interval", "n", "Errors"), scores)]),
        Section("Skipped", [Facts(list(card.skipped.items()))]),
        Section("Cases", [Grid(("Mode", "Case", "Verdict", "Score", "Reason"), cases)]),
    ]
    text = markdown.document(f"{run.language.name}: {card.model_id}", sections)
    page = f'<!doctype html><meta charset="utf-8"><pre>{html.escape(text)}</pre>\n'
    return {"report.md": text, "report.html": page}
