"""A language's roots and the expressions built from them."""

from pydantic import Field

from pytest_glossobench.errors import Source
from pytest_glossobench.frozen import Frozen


class Entry(Frozen):
    form: str
    meaning: str
    shortcode: str | None = None
    group: str | None = None
    """The heading that it stands under, or its part of speech."""
    source: Source | None = Field(default=None, exclude=True)


class Vocabulary(Frozen):
    roots: tuple[Entry, ...] = ()
    compounds: tuple[Entry, ...] = ()
    paraphrases: tuple[Entry, ...] = ()
    """Ways round a missing word. They count for coverage and stay out of the primer."""
