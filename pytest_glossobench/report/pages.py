"""The reports of one run or several, as files."""

from collections.abc import Sequence
from pathlib import Path

from pytest_glossobench.core.blocks import Section
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.report.export import groups_file
from pytest_glossobench.report.render.markdown import markdown
from pytest_glossobench.report.render.size import cut, fitted
from pytest_glossobench.report.render.web_page import web_page
from pytest_glossobench.report.sections.case_lists import case_sections
from pytest_glossobench.report.sections.contents import Contents
from pytest_glossobench.report.sections.page_data import casebook
from pytest_glossobench.report.sections.subject import Subject, modes_in

_MARKDOWN_BYTES, _MARKDOWN_ROWS = 1_000_000, 2000


def run_pages(run: Run, folder: Path) -> dict[str, str]:
    """By file name. `folder` is where the run is stored, or is about to be."""
    own = {name: text for mode in modes_in([run]) for name, text in mode.files(run).items()}
    return pages([Subject.of(run, folder)]) | own


def pages(subjects: Sequence[Subject]) -> dict[str, str]:
    contents = Contents(subjects)
    blocks = [*contents.first_screen, *contents.sections]
    listed = [*blocks, *([] if subjects[1:] else case_sections(subjects[0]))]

    def document(most: int) -> str:
        return markdown(Section(contents.heading, [cut(block, most) for block in listed]))

    page = web_page(
        contents.title,
        [*blocks, contents.glossary()],
        kind="Invented-language benchmark" if contents.is_benchmark else "",
        byline=contents.byline,
        cases=casebook(subjects),
    )
    text = fitted(document, _MARKDOWN_ROWS, _MARKDOWN_BYTES)
    return {"report.md": text, "report.html": page} | groups_file(subjects)


def summary(subjects: Sequence[Subject]) -> str:
    """A short Markdown summary for a pull request."""
    contents = Contents(subjects)
    return markdown(Section(contents.heading, contents.brief()), level=3)
