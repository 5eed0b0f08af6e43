"""Made-up languages of known regularity, for the learner's benchmarks."""

import random
from itertools import product

FORMS = {
    "syllables": lambda draw: [draw.choice("ptkmnsl"), draw.choice("aeiou")],
    "uneven": lambda draw: draw.choices("aeioubdgklmnprstvz", k=draw.randint(1, 4)),
    "words": lambda draw: [*draw.choices("aeioubdgklmnprstvz", k=draw.randint(2, 5)), " "],
    "cyrillic": lambda draw: draw.choices("абвгдежзиклмно", k=3),
    "emoji": lambda draw: [chr(0x1F400 + draw.randrange(60))],
    "integers": lambda draw: [draw.randrange(1, 13)],
    "bits": lambda draw: draw.choices((1, 2), k=4),
}


class Synthetic:
    """Each slot value has a morpheme, and the slots come in one random order."""

    def __init__(self, form, sizes, seed):
        self.form, draw = form, random.Random(seed)
        self.meanings = list(product(*map(range, sizes)))
        self.order = draw.sample(range(len(sizes)), len(sizes))
        self.morphemes = [self._distinct(size, draw) for size in sizes]

    def say(self, meaning, noise=0.0, draw=random):
        """With a chance of `noise`, a morpheme is made up afresh."""
        symbols = [
            symbol
            for slot in self.order
            for symbol in (
                FORMS[self.form](draw)
                if draw.random() < noise
                else self.morphemes[slot][meaning[slot]]
            )
        ]
        return symbols if isinstance(symbols[0], int) else "".join(symbols).strip()

    def _distinct(self, count, draw):
        found = {}
        while len(found) < count:
            found[tuple(FORMS[self.form](draw))] = None
        return list(found)
