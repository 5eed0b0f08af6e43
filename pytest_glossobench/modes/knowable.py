"""What any learner could know of a meaning, from the meanings of a few examples alone."""

from collections import defaultdict
from collections.abc import Sequence

from pytest_glossobench.language.cases import Row
from pytest_glossobench.learner.meanings import Cue, Meaning


class Shown:
    """The parts of meanings that some examples show: slots' values or, without slots, words."""

    def __init__(self, examples: Sequence[Row]) -> None:
        places: dict[Cue, list[int]] = defaultdict(list)
        for place, row in enumerate(examples):
            for cue in _parts(row):
                places[cue].append(place)
        together: dict[tuple[int, ...], set[Cue]] = defaultdict(set)
        for cue, found in places.items():
            together[tuple(found)].add(cue)
        self._companions = {cue: together[tuple(found)] for cue, found in places.items()}

    def holds(self, row: Row) -> bool:
        return self._companions.keys() >= _parts(row)

    def singles_out(self, row: Row) -> bool:
        """Had `red` only ever come with `cup`, nothing would tell which word is which."""
        parts = _parts(row)
        return self.holds(row) and all(self._companions[cue] <= parts for cue in parts)


def _parts(row: Row) -> set[Cue]:
    meaning = Meaning.of(row.meaning, row.meaning_slots)
    return set(meaning.slots or meaning.words)
