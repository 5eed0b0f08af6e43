"""What a score was given, what it scored, and why it left out the rest. Gates go by this."""

from collections.abc import Mapping
from typing import Literal

from pytest_glossobench.frozen import Frozen, Prose

Cause = Literal[
    "filter",
    "max_rows",
    "example",
    "out_of_reach",
    "inapplicable",
    "unfinished",
    "no_message",
    "undefined",
]

ON_PURPOSE: tuple[Cause, ...] = ("filter", "max_rows", "example", "out_of_reach")
"""By the user's choice or a mode's design, and whatever the messages are."""
LOST: tuple[Cause, ...] = ("unfinished", "no_message", "undefined")
"""These should have had a score, so no gate can vouch for what remains."""

_WORDS: dict[Cause, str] = {
    "filter": "not selected",
    "max_rows": "beyond `max_rows`",
    "example": "kept as examples",
    "out_of_reach": "that no learner could know",
    "inapplicable": "with nothing to test",
    "unfinished": "unfinished",
    "no_message": "with no message",
    "undefined": "with no score",
}


class LeftOut(Frozen):
    count: int
    example: Prose[str]


class Account(Frozen):
    """An entry under `accounts` in the scorecard."""

    of: Literal["case", "row", "language"]
    read: int
    scored: int
    left_out: dict[Cause, LeftOut] = {}

    @classmethod
    def tally(
        cls, of: Literal["case", "row", "language"], scored: int, left_out: Mapping[str, Cause]
    ) -> "Account":
        """`left_out` names each one."""
        named: dict[Cause, list[str]] = {}
        for name, cause in sorted(left_out.items()):
            named.setdefault(cause, []).append(name)
        causes = {it: LeftOut(count=len(named[it]), example=named[it][0]) for it in sorted(named)}
        return cls(of=of, read=scored + len(left_out), scored=scored, left_out=causes)

    @property
    def is_sound(self) -> bool:
        return self.left_out.keys().isdisjoint(LOST)

    def __str__(self) -> str:
        """As in "2 of 11 rows (left out: 9 with no message, such as r3)"."""
        read = f"{self.read:,} {self.of}{'s' * (self.read != 1)}"
        if not self.left_out:
            return read
        causes = "; ".join(
            f"{it.count:,} {_WORDS[cause]}" + f", such as {it.example}" * (cause not in ON_PURPOSE)
            for cause, it in self.left_out.items()
        )
        return f"{self.scored:,} of {read} (left out: {causes})"
