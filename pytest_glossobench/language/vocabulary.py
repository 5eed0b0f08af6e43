"""A language's roots and the expressions built from them."""

import re

from pydantic import Field

from pytest_glossobench.errors import Source
from pytest_glossobench.frozen import Frozen

_GLOSS = re.compile(r"(?:\([^()]*\)|[^,;])+")


class Entry(Frozen):
    form: str
    meaning: str
    shortcode: str | None = None
    """With its colons, as in `:magnet:`."""
    group: str | None = None
    """The heading that it stands under, or its part of speech."""
    source: Source | None = Field(default=None, exclude=True)

    @property
    def glosses(self) -> tuple[str, ...]:
        """The meaning, split at commas and semicolons that are not in brackets."""
        return tuple(filter(None, map(str.strip, _GLOSS.findall(self.meaning)))) or (self.meaning,)


class Vocabulary(Frozen):
    roots: tuple[Entry, ...] = ()
    compounds: tuple[Entry, ...] = ()
    paraphrases: tuple[Entry, ...] = ()
    """Ways round a missing word. They count for coverage and stay out of the primer."""
