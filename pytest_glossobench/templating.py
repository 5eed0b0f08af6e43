"""Prompts are Jinja files in `prompts/`, so that they can be read and hashed apart from code."""

from functools import cache
from pathlib import Path

import jinja2

PROMPTS = Path(__file__).with_name("prompts")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PROMPTS),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.clear()  # No prompt uses them, and each rendering would copy them.
    return environment


def render_prompt(template: str, /, **values: object) -> str:
    return _environment().get_template(f"{template}.j2").render(values).strip()
