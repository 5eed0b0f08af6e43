"""What chains add to their study's report: what the pressures are, and game success by round."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from pytest_glossobench.core.blocks import (
    Block,
    Facts,
    Headline,
    Opening,
    Plot,
    Plots,
    Point,
    Scale,
    Section,
    Series,
    Text,
    plot_of,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.printing import listed
from pytest_glossobench.games.chain.log import ChainLog, chains_of
from pytest_glossobench.metrics.intervals import UNIT
from pytest_glossobench.metrics.units import band
from pytest_glossobench.report.sections.study_plots import StudyPlots, named_conditions

_ABOUT = (
    "In a chain, each learner sees part of the last one's language and then names every meaning. "
    "The easiest language has one word for everything, and a pressure works against that."
)
_PRESSURES = {
    "none": ("", "Nothing does."),
    "filter": (
        " (ambiguous words are taught once)",
        "A learner is never shown two meanings with the same word (Kirby, Cornish and Smith 2008).",
    ),
    "game": (
        " (two learners must understand each other)",
        "Two learners play a signalling game, and drop the words that are misunderstood, before "
        "one's language is passed on (Kirby, Tamariz, Cornish and Smith 2015).",
    ),
}


def chain_blocks(runs: Sequence[Run]) -> list[Block]:
    chains = [chains_of(run.records) for run in runs]
    used = [name for name in _PRESSURES if any(it.pressure == name for c in chains for it in c)]
    if not used:
        return []
    brief = listed([name + _PRESSURES[name][0] for name in used])
    text = f"Each generation learns from the last. Pressure against merging words: {brief}."
    blocks: list[Block] = [Text(_ABOUT), Facts([(name, _PRESSURES[name][1]) for name in used])]
    blocks += [Plots(plots)] if (plots := _success_by_round(runs, chains)) else []
    return [Opening([Headline(text, "chains", "Chains")]), Section("Chains", blocks, "chains")]


def _success_by_round(runs: Sequence[Run], chains: Sequence[Sequence[ChainLog]]) -> list[Plot]:
    colours = [it.name for it in StudyPlots(runs).conditions]
    series: list[Series] = []
    chances = {}
    for run, own in zip(runs, chains, strict=True):
        for it in named_conditions(run, runs).values():
            keys = {tuple(group.key.values()) for group in it.groups}
            if games := [each for each in own if each.pressure == "game" and each.key(0) in keys]:
                series += _first_and_last(games, it.name, colours.index(it.name))
                chances[games[0].chance] = [
                    Point(at.x, games[0].chance) for at in series[-1].points
                ]
    series += [Series("chance", points, "dotted", None) for points in chances.values()]
    caption = "How often the listener picked the right meaning. Intervals are 95%, over seeds."
    x, y = Scale("round", "count"), Scale("success")
    found = plot_of("chain-success", "Game success by round", caption, x, y, series)
    return [replace(it, keeps_colours=True) for it in found]


def _first_and_last(chains: Sequence[ChainLog], name: str, colour: int) -> Iterator[Series]:
    last = len(chains[0].generations) - 1
    for number in dict.fromkeys((last, 1)):
        rounds = zip(*(chain.generations[number].success for chain in chains), strict=True)
        points = [Point(turn, fmean(it), y_ci=band(it, UNIT)) for turn, it in enumerate(rounds, 1)]
        label = f"{name}: generation {number}".removeprefix(": ")
        yield Series(label, points, "band" if number == last else "dashed", colour)
