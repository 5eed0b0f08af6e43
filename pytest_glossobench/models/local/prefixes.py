"""Finds what prompts share, with each other and with earlier prompts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Generic, TypeVar

T = TypeVar("T")

_LONGEST_TAIL = 128
"""A prompt with more tokens of its own gets its own prefix, which a later turn can extend."""
_LEAST_SAVING = 48


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    low, high = 0, min(len(first), len(second))
    while low < high:  # comparing slices is far quicker than a loop over tokens
        middle = (low + high + 1) // 2
        low, high = (middle, high) if first[low:middle] == second[low:middle] else (low, middle - 1)
    return low


@dataclass(frozen=True, slots=True)
class Group:
    prefix: list[int]
    members: list[int]
    """Indices of prompts, each of which is longer than the prefix, or empty."""


def group_by_prefix(prompts: Sequence[list[int]]) -> list[Group]:
    """In an order that puts a prefix before those that extend it."""
    groups: list[Group] = []
    pending = [sorted(range(len(prompts)), key=prompts.__getitem__)] if prompts else []
    while pending:
        members = pending.pop()
        shared = [shared_length(prompts[a], prompts[b]) for a, b in pairwise(members)]
        length = min([*shared, *(len(prompts[index][:-1]) for index in members)])
        staying: list[int] = []
        for branch, saving in _branches(members, shared, length):
            tail = max(len(prompts[index]) for index in branch) - length
            # A branch of its own costs a copy of the prefix, so it must save enough.
            worthwhile = tail > _LONGEST_TAIL or saving > max(_LEAST_SAVING, length // 4)
            if worthwhile and len(branch) < len(members):
                pending.append(branch)
            else:
                staying += branch
        if staying:
            groups.append(Group(prompts[staying[0]][:length], staying))
    return sorted(groups, key=lambda group: group.prefix)


def _branches(
    members: list[int], shared: list[int], length: int
) -> Iterator[tuple[list[int], int]]:
    """Runs of prompts that agree beyond `length`, and the tokens that sharing those would save."""
    branch, saving = members[:1], 0
    for member, common in zip(members[1:], shared, strict=True):
        if common <= length:
            yield branch, saving
            branch, saving = [], 0
        branch.append(member)
        saving += common - length
    yield branch, saving


@dataclass(frozen=True, slots=True, eq=False)
class Held(Generic[T]):
    tokens: list[int]
    state: T


class PrefixStore(Generic[T]):
    """Computed prefixes, the least recently used first."""

    def __init__(self) -> None:
        self.held: list[Held[T]] = []

    @property
    def tokens(self) -> int:
        return sum(len(entry.tokens) for entry in self.held)

    def nearest(self, tokens: list[int]) -> tuple[Held[T] | None, int]:
        """The entry that shares most with these tokens, and how many it shares."""
        lengths = {entry: shared_length(entry.tokens, tokens) for entry in self.held}
        best = max(lengths, key=lengths.__getitem__, default=None)
        if best is None or not lengths[best]:
            return None, 0
        if lengths[best] in (len(tokens), len(best.tokens)):
            self.held.remove(best)
            self.held.append(best)
        return best, lengths[best]

    def add(self, tokens: list[int], state: T) -> list[Held[T]]:
        """Returns the entries that the new one contains, which are dropped."""
        inside = [entry for entry in self.held if tokens[: len(entry.tokens)] == entry.tokens]
        self.held = [*(entry for entry in self.held if entry not in inside), Held(tokens, state)]
        return inside
