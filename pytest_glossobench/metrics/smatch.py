"""Smatch: the most triples that two graphs share under any alignment of their variables."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pytest_glossobench.metrics.alignment import best_alignment
from pytest_glossobench.metrics.amr import Graph

Top = Literal["concept", "any"]


@dataclass(frozen=True, slots=True)
class Match:
    """Counts for a prediction, A, against its gold, B."""

    matched: int
    triples_a: int
    triples_b: int
    upper_bound: int
    """No alignment matches more. It is above `matched` only for a pair too large to prove."""

    @property
    def exact(self) -> bool:
        return self.matched == self.upper_bound

    @property
    def precision(self) -> float:
        return self.matched / (self.triples_a or 1)

    @property
    def recall(self) -> float:
        return self.matched / (self.triples_b or 1)

    @property
    def f1(self) -> float:
        return 2 * self.matched / (self.triples_a + self.triples_b or 1)

    @property
    def f1_upper_bound(self) -> float:
        return 2 * self.upper_bound / (self.triples_a + self.triples_b or 1)


def total(matches: Iterable[Match]) -> Match:
    """The counts of a set of pairs, whose `f1` is the micro average."""
    found = list(matches)
    return Match(
        sum(match.matched for match in found),
        sum(match.triples_a for match in found),
        sum(match.triples_b for match in found),
        sum(match.upper_bound for match in found),
    )


def smatch(a: Graph, b: Graph, top: Top = "concept") -> Match:
    """Aligned roots match as the top triple if they share a concept, or with "any" regardless."""
    if a == b:
        return Match(a.triples, a.triples, a.triples, a.triples)
    holders = defaultdict(list)
    for variable, label in _labels(b, top):
        holders[label].append(variable)
    width = len(b.concepts)
    gains = [i * width + j for i, label in _labels(a, top) for j in holders.get(label, ())]
    matched, bound = best_alignment((len(a.concepts), width), gains, _links(a), _links(b))
    return Match(matched, a.triples, b.triples, min(bound, a.triples, b.triples))


def _labels(graph: Graph, top: Top) -> list[tuple[int, tuple[str, str]]]:
    """The triples that concern a single variable."""
    return [
        (0, ("top", graph.concepts[0] if top == "concept" else "")),
        *((variable, ("instance", concept)) for variable, concept in enumerate(graph.concepts)),
        *((variable, (role, value)) for variable, role, value in graph.attributes),
        *((source, ("loop", role)) for source, role, target in graph.edges if source == target),
    ]


def _links(graph: Graph) -> list[tuple[int, str, int]]:
    return [edge for edge in graph.edges if edge[0] != edge[2]]
