"""What a corpus costs before and after, in one unit of length. Nothing here is clamped."""

import math
from collections.abc import Mapping, Sequence

from pytest_glossobench.core.blocks import Cell, Grid, Number, Section, interval
from pytest_glossobench.core.outcome import Summary
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import Group, GroupScore
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.metrics.intervals import mean_interval

Lengths = Mapping[str, tuple[int, int]]
"""By row: the length of its message, and of its English."""


class Cost(Frozen):
    """An entry under `details.cost` of the compression axis."""

    unit: str
    english: int
    message: int
    """Totals over the rows."""
    ratio: float
    ci: tuple[float, float] | None
    primer: int | None
    primer_payback_messages: int | None
    """None if nothing is saved."""

    @classmethod
    def of(
        cls, unit: str, lengths: Lengths, clusters: Mapping[str, str], primer: int | None
    ) -> "Cost":
        message, english = map(sum, zip(*lengths.values(), strict=True))
        ratio, usual = message / max(1, english), max(1, english) / len(lengths)
        # Each row's pull on the ratio of totals: their mean is the ratio, and has its variance.
        pulls = {
            id: ratio + (ours - ratio * plain) / usual for id, (ours, plain) in lengths.items()
        }
        ci = mean_interval(pulls, clusters, bounds=None).ci
        saving = (english - message) / len(lengths)
        return cls(
            unit=unit,
            english=english,
            message=message,
            ratio=ratio,
            ci=ci and (max(0.0, ci[0]), ci[1]),
            primer=primer,
            primer_payback_messages=(
                math.ceil(primer / saving) if primer is not None and saving > 0 else None
            ),
        )

    @property
    def saves(self) -> bool:
        return self.message < self.english

    def totals(self) -> str:
        bounds = interval(self.ci, ".2f")
        ratio = f"{self.ratio:.2f} {bounds.text}" if bounds else f"{self.ratio:.2f}"
        return f"{self.unit} in all: {self.english} in English, {self.message} as messages, {ratio}"

    def payback(self) -> str:
        after = self.primer_payback_messages
        when = f"pays for itself after {after} messages" if after else "never pays for itself"
        return f"the primer {when} ({self.primer} {self.unit})"


def costs_in(axes: Mapping[str, Summary | GroupScore]) -> list[Cost]:
    """In the chosen unit, then in the reader's tokens."""
    found = axes["compression"].details.get("cost") if "compression" in axes else None
    return [Cost.model_validate(it) for it in found.values()] if isinstance(found, dict) else []


def billed_cost(axes: Mapping[str, Summary | GroupScore]) -> Cost | None:
    """In tokens, if any were counted."""
    return min(costs_in(axes), key=lambda cost: "tokens" not in cost.unit, default=None)


def arm_name(group: Group) -> str:
    pairs = group.key.items()
    return ", ".join(value if value[:1].isalpha() else f"{name} {value}" for name, value in pairs)


def cost_of_arms(runs: Sequence[Run]) -> Section:
    """A study's scorecard pools its arms, so their tokens are shown here."""
    rows: list[Sequence[Cell]] = [
        (
            f"{run.label}: {arm_name(group)}" if runs[1:] else arm_name(group),
            cost.unit,
            cost.english,
            cost.message,
            Number(f"{cost.ratio:.3f}"),
            interval(cost.ci),
            cost.primer or None,
        )
        for run in runs
        for group in (run.scorecard.study.groups if run.scorecard.study else ())
        if (costs := costs_in(group.axes)) and any("tokens" in it.unit for it in costs)
        for cost in costs
    ]
    columns = ("arm", "unit", "English", "messages", "ratio", "95% interval", "primer")
    return Section("Cost", [Grid(columns, rows).without_blanks()] if rows else [])
