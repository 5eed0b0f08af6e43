"""Several dialogues as one, so that their requests go to the model in one batch."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, TypeVar

from pytest_glossobench.models.dialogue import Ask, Dialogue

T = TypeVar("T")


def together(dialogues: Iterable[Dialogue[T]]) -> Dialogue[list[T]]:
    each = list(dialogues)
    results: dict[int, T] = {}
    replies: dict[int, Any] = dict.fromkeys(range(len(each)))
    while replies:
        asking: dict[int, Sequence[Ask]] = {}
        for place, own in replies.items():
            try:
                asking[place] = each[place].send(own)
            except StopIteration as end:
                results[place] = end.value
        answers = iter((yield [ask for asks in asking.values() for ask in asks]) if asking else ())
        replies = {place: list(islice(answers, len(asks))) for place, asks in asking.items()}
    return [results[place] for place in range(len(each))]
