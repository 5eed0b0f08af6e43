"""The reports of one run or several. `report.html` needs no other file, and may fetch nothing."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from pytest_glossobench import __version__
from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Fold,
    Glossed,
    Grid,
    Marked,
    Plot,
    Section,
    Term,
    Verbatim,
    counted,
    interval,
    text_of,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.escape import printable
from pytest_glossobench.report import wording
from pytest_glossobench.report.case_lists import case_sections
from pytest_glossobench.report.contents import Contents
from pytest_glossobench.report.export import groups_file
from pytest_glossobench.report.markdown import markdown
from pytest_glossobench.report.page_data import casebook
from pytest_glossobench.report.scores import verdict_counts
from pytest_glossobench.report.size import cut, fitted
from pytest_glossobench.report.subject import Subject, modes_in

_TEMPLATES = Path(__file__).with_name("templates")
_MARKDOWN_BYTES, _PAGE_BYTES = 1_000_000, 9_500_000
_MARKDOWN_ROWS, _PAGE_ROWS = 2000, 5000
_MOST_NOTICES = 8
_PROSE = 30
"""A column with a longer text than this takes a line of its own on a phone."""


def run_pages(run: Run, folder: Path) -> dict[str, str]:
    """By file name. `folder` is where the run is stored, or is about to be."""
    own = {name: text for mode in modes_in([run]) for name, text in mode.files(run).items()}
    return pages([Subject.of(run, folder)]) | own


def pages(subjects: Sequence[Subject]) -> dict[str, str]:
    contents = Contents(subjects)
    cases = [] if subjects[1:] else case_sections(subjects[0])
    whole = Section(contents.heading, [*contents.lead(), *contents.sections, *cases])

    def document(most: int) -> str:
        return markdown(Section(whole.title, [cut(block, most) for block in whole.blocks]))

    text = fitted(document, _MARKDOWN_ROWS, _MARKDOWN_BYTES)
    return {"report.md": text, "report.html": _web_page(contents)} | groups_file(subjects)


def summary(subjects: Sequence[Subject]) -> str:
    """A short Markdown summary for a pull request."""
    contents = Contents(subjects)
    return markdown(Section(contents.heading, contents.brief()), level=3)


def _web_page(contents: Contents) -> str:
    script = "".join((_TEMPLATES / name).read_text("utf-8") for name in ("page.js", "cases.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    subjects, book = contents.subjects, casebook(contents.subjects)
    notices: list[Block] = [*contents.notices[:_MOST_NOTICES]]
    if rest := contents.notices[_MOST_NOTICES:]:
        notices.append(Fold(counted(len(rest), "more notice"), rest))
    drawn: dict[int, Markup] = {}

    def svg(plot: Plot) -> Markup:
        from pytest_glossobench.report.drawing import as_element

        if id(plot) not in drawn:
            drawn[id(plot)] = Markup(as_element(plot))
        return drawn[id(plot)]

    def page(most: int) -> str:
        return _template().render(
            contents=contents,
            card=None if subjects[1:] else subjects[0].run.scorecard,
            tally={} if subjects[1:] else verdict_counts(subjects[0].run),
            notices=cut(Section("", notices), most).blocks,
            sections=[cut(section, most) for section in contents.sections],
            glossary=cut(contents.glossary(), most),
            wording=wording,
            svg=svg,
            casebook=Markup(book.json),
            omissions=book.omissions,
            script=Markup(script),
            script_hash=Markup(digest),
            style=Markup((_TEMPLATES / "page.css").read_text("utf-8")),
            version=__version__,
        )

    return fitted(page, _PAGE_ROWS, _PAGE_BYTES)


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "kind": lambda value: type(value).__name__,
        "text": text_of,
        "interval": interval,
        "prose": _prose,
        "anchor": lambda text: printable(text).replace("\n", " "),
        "percent": lambda share: f"{min(1, max(0, share)):.1%}",
    }
    return environment.get_template("page.html.j2")


def _prose(grid: Grid) -> list[bool]:
    """For each column, whether it is too wide to share a phone's width with the others."""
    crowded = len(grid.columns) > 3 and not any(grid.drawn)
    return [
        not numeric
        and any(
            isinstance(cell, Marked | Glossed | Verbatim)
            or (isinstance(cell, Term) and bool(cell.hint))
            or (isinstance(cell, Badge) and crowded)
            or len(text_of(cell)) > _PROSE
            for cell in column
        )
        for numeric, column in zip(grid.numeric, zip(*grid.rows, strict=True), strict=False)
    ]
