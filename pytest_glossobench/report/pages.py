"""The reports of a run, or of several side by side."""

from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.report import contents
from pytest_glossobench.report.blocks import Section
from pytest_glossobench.report.cases import case_sections
from pytest_glossobench.report.markdown import markdown
from pytest_glossobench.report.subject import Subject
from pytest_glossobench.report.web import web_page
from pytest_glossobench.results.scorecard import Run


def run_pages(run: Run, folder: Path) -> dict[str, str]:
    """By file name. `folder` is where the run is stored, or is about to be."""
    return pages([Subject.of(run, folder)])


def pages(subjects: Sequence[Subject]) -> dict[str, str]:
    blocks = [contents.counts(subjects), *contents.notices(subjects), *contents.sections(subjects)]
    blocks += [] if subjects[1:] else case_sections(subjects[0])
    text = markdown(Section(_heading(subjects), blocks))
    return {"report.md": text, "report.html": web_page(subjects)}


def summary(subjects: Sequence[Subject]) -> str:
    """A short Markdown summary for a pull request."""
    return markdown(Section(_heading(subjects), contents.brief(subjects)), level=3)


def _heading(subjects: Sequence[Subject]) -> str:
    return f"{contents.title_of(subjects)}: {contents.subtitle_of(subjects)}"
