"""The first screen for messages that have no meanings."""

from collections.abc import Sequence
from typing import cast

from pytest_glossobench.core.blocks import (
    Block,
    Grid,
    Headline,
    Opening,
    Plots,
    Point,
    Scale,
    Series,
    counted,
    interval,
    plot_of,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.metrics.structure import SURFACE
from pytest_glossobench.report.sections.wording import term_of

_NEXT = "To learn whether the messages have structure, give each its meaning."


def surface_parts(runs: Sequence[Run]) -> list[Block]:
    card = runs[0].scorecard
    if runs[1:] or not (stored := cast(dict[str, int], card.structure.get("lengths"))):
        return []
    lengths, scores = {int(size): n for size, n in stored.items()}, card.scores()
    value = {name: scores[name].score for name in SURFACE if name in scores}
    unit = card.structure["symbols"]
    measured = f"{counted(sum(lengths.values()), 'message')} with no meanings."
    measured += "" if unit == "given" else f" Their symbols are taken to be {unit}."
    result = (
        f"A message has {value['message_length']:.1f} symbols on average, from {min(lengths)} to "
        f"{max(lengths)}, of {value.get('symbols_used', 0):,.0f} in use."
    )
    if "conditional_entropy" in value:
        result += (
            f" A symbol carries {value['symbol_entropy']:.2f} bits, and "
            f"{value['conditional_entropy']:.2f} given the one before."
        )
    rows = [(term_of(scores[name]), it, interval(scores[name].ci)) for name, it in value.items()]
    x, y = Scale("symbols", "count"), Scale("messages", "amount")
    points = [Point(size, count) for size, count in sorted(lengths.items())]
    plots = plot_of("lengths", "Message lengths", "", x, y, [Series("", points, "dot")])
    figures: list[Block] = [Grid(("Measure", "Value", "95% interval"), rows), Plots(plots)]
    return [Opening([Headline(measured)], [Headline(result)], [Headline(_NEXT)], figures)]
