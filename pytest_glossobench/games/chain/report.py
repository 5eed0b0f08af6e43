"""Chains in a report: game success by round, and each generation's words over the meanings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Fold,
    Grid,
    Headline,
    Plot,
    Plots,
    Point,
    Scale,
    Section,
    Series,
    Text,
    Verbatim,
    counted,
    plot_of,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.games.chain.log import ChainLog, chains_of, meanings_of
from pytest_glossobench.language.cases import Row
from pytest_glossobench.metrics.intervals import UNIT
from pytest_glossobench.metrics.units import band

_MOST_CELLS = 12_000
"""Beyond this many words, the later seeds are left to the run's corpus file."""
_MOST_COLUMNS = 8
_KEY = (
    "Each table is the language of one generation. A word in colour stands for several meanings. "
    "A dot marks a word that the next learner was shown."
)

Conditions = Mapping[str, Sequence[ChainLog]]


def chain_blocks(runs: Sequence[Run]) -> list[Block]:
    conditions: dict[str, list[ChainLog]] = defaultdict(list)
    for run in runs:
        for chain in chains_of(run.records):
            whose = f"{run.label}: " if runs[1:] else ""
            conditions[f"{whose}{chain.learner}, {chain.pressure}"].append(chain)
    if not conditions:
        return []
    blocks: list[Block] = [Plots(_success_by_round(conditions))]
    if not runs[1:]:
        blocks += [Text(_KEY), *_languages(conditions, meanings_of(runs[0].language))]
    return [Headline(_headline(conditions), "chains"), Section("Chains", blocks, "chains")]


def _headline(conditions: Conditions) -> str:
    words = [
        f"{fmean(len(set(it.generations[-1].messages)) for it in chains):.1f} ({name})"
        for name, chains in conditions.items()
    ]
    shown = "; ".join(words[:4]) + ("; and so on" if words[4:] else "")
    return f"Distinct messages in a chain's last generation, on average: {shown}."


def _success_by_round(conditions: Conditions) -> list[Plot]:
    games = {name: it for name, it in conditions.items() if it[0].pressure == "game"}
    series = []
    for colour, (name, chains) in enumerate(games.items()):
        last = len(chains[0].generations) - 1
        for number in dict.fromkeys((last, 1)):
            rounds = zip(*(chain.generations[number].success for chain in chains), strict=True)
            points = [_mean_point(turn, each) for turn, each in enumerate(rounds, 1)]
            label = f"{name}: generation {number}"
            series.append(Series(label, points, "band" if number == last else "dashed", colour))
    for chance in dict.fromkeys(chains[0].chance for chains in games.values()):
        series.append(Series("chance", [Point(it.x, chance) for it in points], "dotted", None))
    caption = "How often the listener picked the right meaning. Intervals are 95%, over seeds."
    x, y = Scale("round", "count"), Scale("success")
    return plot_of("chain-success", "Game success by round", caption, x, y, series)


def _mean_point(x: int, values: Sequence[float]) -> Point:
    return Point(x, fmean(values), y_ci=band(values, UNIT))


def _languages(conditions: Conditions, meanings: Sequence[Row]) -> Iterator[Block]:
    cells = len(meanings) * sum(len(chains[0].generations) for chains in conditions.values())
    seeds = max(1, _MOST_CELLS // cells)
    for name, chains in conditions.items():
        folds = [Fold(_title(it), list(_generations(it, meanings))) for it in chains[:seeds]]
        yield Fold(f"{name}: {counted(len(chains), 'chain')}", folds)
    if any(chains[seeds:] for chains in conditions.values()):
        yield Text(
            f"Only the first {counted(seeds, 'seed')} are shown. All are in languages.jsonl."
        )


def _title(chain: ChainLog) -> str:
    last = len(set(chain.generations[-1].messages))
    return f"Seed {chain.seed}: ends with {counted(last, 'distinct message')}"


def _generations(chain: ChainLog, meanings: Sequence[Row]) -> Iterator[Block]:
    corner, across, places = _layout(meanings)
    for number, generation in enumerate(chain.generations):
        shown = [it for later in chain.generations[number + 1 :][:1] for it in later.shown]
        uses = Counter(generation.messages)
        rows: dict[str, dict[str, Cell]] = defaultdict(dict)
        for place, message in enumerate(generation.messages):
            word = message + " ·" * (place in shown)
            down, column = places[place]
            rows[down][column] = Badge(word, "warn") if uses[message] > 1 else Verbatim(word)
        grid = Grid((corner, *across), [(name, *map(it.get, across)) for name, it in rows.items()])
        yield Section(f"Generation {number}: {counted(len(uses), 'distinct message')}", [grid])


def _layout(meanings: Sequence[Row]) -> tuple[str, list[str], list[tuple[str, str]]]:
    """The last slot goes across and the others down, if that gives each meaning its own cell."""
    if len(slots := list(meanings[0].meaning_slots)) > 1:
        *others, last = slots
        places = [
            (", ".join(str(it.get(name, "-")) for name in others), f"{last} {it.get(last, '-')}")
            for it in (row.meaning_slots for row in meanings)
        ]
        across = list(dict.fromkeys(column for _, column in places))
        if len(set(places)) == len(places) and len(across) <= _MOST_COLUMNS:
            return ", ".join(others), across, places
    return "Meaning", ["Message"], [(row.meaning, "Message") for row in meanings]
