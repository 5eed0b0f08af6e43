"""Slots that the structure measures would misread, or of which the messages say nothing."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from pytest_glossobench.metrics.structure import Floats, Undefined
from pytest_glossobench.results.structure.sample import Sample

_ROWS_EXAMINED, _MOST_SLOTS, _MOST_NAMED = 200, 24, 3
_FEWEST_SIZES = 5
_FOLLOWS_SIZE = 0.3
"""Messages whose distance correlates this well with a number's take it for a size."""


def slot_notes(sample: Sample) -> Iterator[str]:
    """Each names its remedy."""
    numbers = sample.numbers
    if _is_one_hot(sample):
        yield (
            "the meanings look one-hot, so each 0 or 1 counts as a slot, which misleads posdis and "
            "bosdis; give each attribute's index instead, as `.argmax(-1)` does"
        )
    elif sample.distance == "hamming":
        if sizes := [name for name, values in numbers.items() if _is_a_size(values, sample)]:
            yield (
                f"topsim takes the numbers in {_named(sizes)} for unordered categories; if they "
                "are sizes or vectors, set `distance` (under `structure` in a config) to "
                "euclidean or cosine"
            )
    elif sample.distance == "euclidean":
        others = [it for it in sample.categorical if it not in numbers]
        if others:
            yield f"two values of {_named(others)} are 0 or 1 apart, since not all are numbers"


def are_continuous(sample: Sample) -> bool:
    """Whether every slot holds fractions, and most rows have a value of their own, as in an
    embedding. No measure that counts values can tell anything then."""
    return 0 < len(sample.numbers) == len(sample.slots) and all(
        _has_fractions(values) and 2 * len(np.unique(values)) > len(values) > 2 * _FEWEST_SIZES
        for values in (each[:_ROWS_EXAMINED] for each in sample.numbers.values())
    )


def unsaid_slots(sample: Sample) -> list[str]:
    """Those that never change the message, among the meanings that differ in nothing else."""
    names = [*sample.categorical, *sorted(sample.periods)]
    if not 2 <= len(names) <= _MOST_SLOTS:
        return []
    said: dict[tuple[object, ...], set[str]] = defaultdict(set)
    for row, *values in zip(sample.rows, *sample.slots, strict=True):
        said[tuple(values)].add(row.text)
    unsaid = []
    for place, name in enumerate(names):
        first: dict[tuple[object, ...], set[str]] = {}
        for meaning, texts in said.items():
            if first.setdefault(meaning[:place] + meaning[place + 1 :], texts) != texts:
                break
        else:
            # A few pairs in a sparse sample prove little.
            unsaid += [name] * (4 * (len(said) - len(first)) >= len(said))
    return unsaid


def unsaid_note(unsaid: Sequence[str]) -> str:
    return (
        f"no message tells of {_named(unsaid)}: meanings that differ only there share their "
        "message, which posdis and bosdis do not count against a language"
    )


def _is_one_hot(sample: Sample) -> bool:
    if not 4 <= len(sample.numbers) == len(sample.slots):
        return False
    table = np.array([*sample.numbers.values()])
    hot = set(table.sum(0).tolist())
    is_binary = bool(((table == 0) | (table == 1)).all())
    return is_binary and len(hot) == 1 and 0 < 2 * min(hot) <= len(table) and table.shape[1] > 3


def _has_fractions(values: Floats) -> bool:
    return bool((values % 1).any())


def _is_a_size(values: Floats, sample: Sample) -> bool:
    """Whole numbers are as often the indices of categories, so there the messages decide."""
    distinct = len(np.unique(values))
    if _has_fractions(values) or distinct < _FEWEST_SIZES:
        return distinct > 2 and _has_fractions(values)
    try:
        messages = sample.distances.head(_ROWS_EXAMINED).messages
    except Undefined:
        return False
    head = values[: len(messages)]
    apart = abs(head[:, None] - head)
    x, y = apart[apart > 0], messages[apart > 0]
    return bool(len(x) and np.ptp(x) and np.ptp(y) and np.corrcoef(x, y)[0, 1] > _FOLLOWS_SIZE)


def _named(slots: Sequence[str]) -> str:
    more = f" and {len(slots) - _MOST_NAMED:,} more" if slots[_MOST_NAMED:] else ""
    return f"the slot{'s' * bool(slots[1:])} {', '.join(slots[:_MOST_NAMED])}{more}"
