"""The reports of one run or several. `report.html` needs no other file, and may fetch nothing."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

from pytest_glossobench import __version__
from pytest_glossobench.core.blocks import Facts, Plot, Section, interval, text_of
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.escape import printable
from pytest_glossobench.report import contents, wording
from pytest_glossobench.report.case_lists import case_sections
from pytest_glossobench.report.markdown import markdown
from pytest_glossobench.report.page_data import casebook
from pytest_glossobench.report.scores import verdict_counts
from pytest_glossobench.report.subject import Subject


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


_TEMPLATES = Path(__file__).with_name("templates")


def web_page(subjects: Sequence[Subject]) -> str:
    script, style = ((_TEMPLATES / name).read_text("utf-8") for name in ("page.js", "page.css"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    page = _environment().get_template("page.html.j2")
    return page.render(
        title=contents.title_of(subjects),
        subtitle=contents.subtitle_of(subjects),
        card=None if subjects[1:] else subjects[0].run.scorecard,
        tallies={subject.label: verdict_counts(subject.run) for subject in subjects},
        notices=contents.notices(subjects),
        sections=contents.sections(subjects),
        glossary=Section("Terms", [Facts([*(wording.CONTROLS | wording.TERMS).items()])]),
        hints=wording.CONTROL_NAMES,
        casebook=Markup(casebook(subjects)),
        script=Markup(script),
        script_hash=Markup(digest),
        style=Markup(style),
        version=__version__,
    )


@cache
def _environment() -> jinja2.Environment:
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
        "svg": _svg,
        "percent": lambda share: f"{min(1, max(0, share)):.1%}",
    }
    return environment


def _svg(plot: Plot) -> Markup:
    from pytest_glossobench.report.drawing import as_element

    return Markup(as_element(plot))
