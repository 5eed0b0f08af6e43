"""Finds which part of each message says which part of its meaning.

A message is taken to say each of its slots once, in any order: a prefix, a stem and a suffix, or
nothing at all. The stem depends on the value, and the other two on the slot. Each round weighs
every way to cut each message by what the *other* messages were believed to hold a round earlier,
so nothing is gained by learning a row by heart.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from math import log
from statistics import median
from typing import NamedTuple

import numpy as np

from pytest_glossobench.deciphering.lattice import MOST_IN_ANY_ORDER, Batch
from pytest_glossobench.deciphering.markers import with_markers
from pytest_glossobench.deciphering.parts import BREAKS, ECHO, Atom, Parse, Piece, Progress, Row
from pytest_glossobench.metrics.structure import Floats, Integers

MOST_CUTS = 128
"""The places at which one message may be cut."""
_MOST_LETTERS = 64
"""A longer message is cut only between its words, if it has several."""
_LONGEST = 32
"""A form has at most this many cuts in it."""
_ROUNDS = 30
_SETTLED = 0.01
"""A round that gains less than this, in nats a row, is the last."""
_WITHIN_WORD = 0.2
"""The odds that a new form ends inside a word, or runs on past a space."""
_CELLS_AT_ONCE = 400_000


def cuts_of(message: str) -> list[int]:
    """Where a piece may start, and the end. A space stays with what is before it."""
    letters = [at for at, it in enumerate(message) if it != " "]
    if len(letters) > _MOST_LETTERS and message.count(" ") > 2:
        letters = [at for at in letters if at == 0 or message[at - 1] == " "]
    return [*letters, len(message)]


def align(
    rows: Sequence[Row], listed: Mapping[str, Sequence[str]], progress: Progress
) -> list[Parse]:
    """`listed` has the forms that a value is thought to have before any example is seen.

    Any value may also be written as it stands.
    """
    if not rows:
        return []
    values = {value for row in rows for _, value in row.atoms}
    model = _Model(rows, {it: [*listed.get(it, ()), it, it.title(), it.upper()] for it in values})
    parses = model.settle(progress)
    if (tidied := with_markers(parses)) != parses:
        model.believe(tidied)
        tidied = with_markers(model.settle(progress))
    return tidied


class _Spans(NamedTuple):
    """For each atom of each row, every stretch of the message that it might be."""

    cell: Integers
    atom: Integers
    form: Integers


class _Recall:
    """How often the other rows had this form for this cue."""

    def __init__(self, cues: Integers, row_of: Integers, spans: _Spans) -> None:
        keys = cues[spans.atom] * (spans.form.max(initial=0) + 1) + spans.form
        self._key = np.unique(keys, return_inverse=True)[1]
        in_row = row_of[spans.atom] * (self._key.max() + 1) + self._key
        self._key_in_row = np.unique(in_row, return_inverse=True)[1]
        cue_in_row = np.unique(cues * (row_of.max() + 1) + row_of, return_inverse=True)[1]
        self.others = np.bincount(cues)[cues] - np.bincount(cue_in_row)[cue_in_row]

    def totals(self, belief: Floats) -> Floats:
        return np.bincount(self._key, belief).astype(float)[self._key]

    def counts(self, belief: Floats) -> Floats:
        own = np.bincount(self._key_in_row, belief)[self._key_in_row]
        return np.maximum(self.totals(belief) - own, 0)


class _Site:
    """The prefixes, the stems or the suffixes: a mixture of three guesses at each.

    It is as in other rows with the same cue, or as in those with a like cue, or new.
    """

    def __init__(
        self, model: "_Model", spans: _Spans, recalls: Sequence[_Recall], new: Sequence[Floats]
    ) -> None:
        self._model, self._spans = model, spans
        self.recalls, self._new = recalls, new
        self._surprise = model.surprise[spans.form]
        self._recalled = [np.zeros(len(spans.cell))] * 2
        self.hints = np.zeros(len(spans.cell))
        self._flat = np.empty(model.cells)
        self.slopes = np.empty(model.cells)

    def believe(self, belief: Floats) -> None:
        """For each span, how likely it is to be its atom's part."""
        self._belief = belief
        self._shares = np.tile([0.45, 0.45, 0.1], (len(self._model.slots), 1))
        self._is_guess = True

    def weights(self) -> list[Floats]:
        """By batch: row, atom, start and end. They are odds against letters drawn at random."""
        model, spans = self._model, self._spans
        shares = self._shares[model.slot_of]
        new = np.ones(len(shares))
        for index, recall in enumerate(self.recalls):
            each = shares[:, index] / (recall.others + 1)
            new -= each * recall.others
            self._recalled[index] = each[spans.atom] * recall.counts(self._belief) * self._surprise
        flat, views = self._flat, model.views(self._flat)
        for batch, view, fresh in zip(model.batches, views, self._new, strict=True):
            np.multiply(fresh[:, None], new[batch.atoms][:, :, None, None], out=view)
        flat[spans.cell] += sum(self._recalled) + self.hints * new[spans.atom] * self._surprise
        self._live = flat[spans.cell]
        return views

    def learn(self) -> None:
        """From how much the likelihood of each row rises with each weight."""
        model, spans = self._model, self._spans
        slope = self.slopes[spans.cell]
        if not self._is_guess:
            slots = model.slot_of[spans.atom]
            used = [np.bincount(slots, slope * it, len(model.slots)) for it in self._recalled]
            total = np.bincount(model.slot_of)
            # What a cue's first row cannot recall is no sign that forms are not recalled.
            owed = np.bincount(model.slot_of, 1 / (self.recalls[0].others + 1))
            new = np.maximum(total - sum(used) - owed, 0)
            shares = np.stack([used[0] + 1, used[1] + 1, new + 0.2], axis=1)
            self._shares = shares / shares.sum(axis=1, keepdims=True)
        self._belief, self._is_guess = slope * self._live, False


class _Model:
    def __init__(self, rows: Sequence[Row], listed: Mapping[str, Sequence[str]]) -> None:
        self.rows = rows
        self.cuts = [cuts_of(row.message) for row in rows]
        self.slots = sorted({slot for row in rows for slot, _ in row.atoms})
        text = "".join(row.message for row in rows)
        # In Morse code a hyphen is a letter.
        self._breaks = set(BREAKS if 2 * sum(map(str.isalnum, text)) > len(text) else " ")
        broken = sum(not self._breaks.isdisjoint(it.message[:-1]) for it in rows)
        self._spaced = 2 * broken > len(rows)
        ranks = _rough_order(rows)
        self.atoms = [it for row in rows for it in sorted(row.atoms, key=lambda a: ranks[a[0]])]
        self.row_of = np.repeat(np.arange(len(rows)), [len(row.atoms) for row in rows])
        self.slot_of = np.array([self.slots.index(slot) for slot, _ in self.atoms])
        self.batches = list(self._batches())
        self._starts = [0, *accumulate(batch.cells for batch in self.batches)]
        self.cells = self._starts[-1]
        self._echoes = np.array([[a + ECHO == b for b in self.slots] for a in self.slots])
        self._before = self._ordered(np.zeros(self._echoes.shape))

        spans, forms = self._spans(listed)
        self._all, self._numbers = spans, {form: number for number, form in enumerate(forms)}
        twins = np.unique(spans.atom * len(forms) + spans.form, return_inverse=True)[1]
        self._share = 1 / np.bincount(twins)[twins]
        """A form that is in a message twice counts half in each place."""
        self.surprise = _surprise(forms, rows)
        own, like = _numbered(self.atoms), _numbered([value for _, value in self.atoms])
        mean = sum(len(it) - 1 for it in self.cuts) / len(self.atoms)
        new = [self._fresh(batch, 0.05, mean / (mean + 1)) for batch in self.batches]
        stems = _Site(self, spans, [_Recall(it, self.row_of, spans) for it in (own, like)], new)
        stems.hints = self._hints(listed)
        markers = (self.slot_of, np.zeros_like(self.slot_of))
        recalls = [_Recall(it, self.row_of, spans) for it in markers]
        new = [self._fresh(batch, 0.9, 0.6) for batch in self.batches]
        prefixes, suffixes = (_Site(self, spans, recalls, new) for _ in range(2))
        self._sites = (prefixes, stems, suffixes)
        self._start()

    def _start(self) -> None:
        """A form is first believed to be a stem as far as it keeps to the rows with the value, and
        a marker as far as it is in every row. Even odds would favour a few long pieces."""
        (_, atom, form), rows = self._all, len(self.rows)
        holding = np.bincount(form, self._share / np.bincount(self.row_of)[self.row_of[atom]])[form]
        prefixes, stems, suffixes = self._sites
        own = stems.recalls[0]
        both, meaning = own.totals(self._share), own.others[atom] + 1
        elsewhere = (holding - both + 0.5) / (rows - meaning + 1)
        keeping = np.maximum((both / meaning - elsewhere) / (1 - elsewhere), 0.05) ** 2
        empty = form == self._numbers[""]
        unsaid = np.where(self._echoes.any(axis=0), 0.3, 0.05)[self.slot_of[atom]]
        stems.believe(self._share * np.where(empty, unsaid, keeping))
        for site in (prefixes, suffixes):
            site.believe(self._share * np.where(empty, 1, 0.1 * (holding / rows) ** 2))

    def believe(self, parses: Sequence[Parse]) -> None:
        """Start again from these cuts."""
        said = {(at, it.sense[0]): it for at, parse in enumerate(parses) for it in parse.pieces}
        pieces = [said.get(it) for it in zip(self.row_of.tolist(), self.atoms, strict=True)]
        parts = [(it.prefix, it.stem, it.suffix) if it else ("", "", "") for it in pieces]
        for site, texts in zip(self._sites, zip(*parts, strict=True), strict=True):
            forms = np.array([self._numbers.get(text.strip(" "), -1) for text in texts])
            site.believe(self._share * (forms[self._all.atom] == self._all.form))

    def settle(self, progress: Progress) -> list[Parse]:
        before = -np.inf
        for turn in range(_ROUNDS):
            progress(f"cutting {len(self.rows):,} messages, round {turn + 1}")
            now = self._improve()
            if abs(now - before) < _SETTLED * len(self.rows):
                break
            before = now
        return self._parses()

    def _batches(self) -> Iterator[Batch]:
        firsts = np.searchsorted(self.row_of, np.arange(len(self.rows)))
        alike = defaultdict(list)
        for index in sorted(range(len(self.rows)), key=lambda it: -len(self.cuts[it])):
            alike[len(self.rows[index].atoms)].append(index)
        for width, left in alike.items():
            while left:
                size = len(self.cuts[left[0]])
                room = max(1, _CELLS_AT_ONCE // (width * size * max(size, 2 ** min(width, 8))))
                chosen, left = left[:room], left[room:]
                ends = np.array([len(self.cuts[it]) - 1 for it in chosen])
                yield Batch(chosen, firsts[chosen][:, None] + np.arange(width), ends)

    def views(self, flat: Floats) -> list[Floats]:
        places = zip(self.batches, pairwise(self._starts), strict=True)
        return [flat[start:end].reshape(batch.shape) for batch, (start, end) in places]

    def _spans(self, listed: Mapping[str, Sequence[str]]) -> tuple[_Spans, list[str]]:
        """Only those whose form is listed or is in another row too. The rest are always new."""
        texts = [
            [
                (start, end, row.message[cuts[start] : cuts[end]].rstrip(" "))
                for start in range(len(cuts))
                for end in range(start, min(start + _LONGEST + 1, len(cuts)))
            ]
            for row, cuts in zip(self.rows, self.cuts, strict=True)
        ]
        seen = Counter(text for each in texts for text in dict.fromkeys(it[2] for it in each))
        hinted = {form for _, value in self.atoms for form in listed.get(value, ())}
        forms = [text for text, count in seen.items() if count > 1 or not text or text in hinted]
        numbers = {form: number for number, form in enumerate(forms)}
        found = []
        for batch, offset in zip(self.batches, self._starts, strict=False):
            _, width, size, _ = batch.shape
            place, cell, form = np.array(
                [
                    (place, start * size + end, numbers[text])
                    for place, index in enumerate(batch.rows)
                    for start, end, text in texts[index]
                    if text in numbers
                ]
            ).T
            cells = offset + (place[:, None] * width + np.arange(width)) * size**2 + cell[:, None]
            found.append((cells.ravel(), batch.atoms[place].ravel(), np.repeat(form, width)))
        return _Spans(*map(np.concatenate, zip(*found, strict=True))), forms

    def _hints(self, listed: Mapping[str, Sequence[str]]) -> Floats:
        spans, numbers = self._all, self._numbers
        wanted = [
            atom * len(numbers) + numbers[form]
            for atom, (_, value) in enumerate(self.atoms)
            for form in listed.get(value, ())
            if form and form in numbers
        ]
        return np.where(np.isin(spans.atom * len(numbers) + spans.form, wanted), 0.3, 0.0)

    def _fresh(self, batch: Batch, empty: float, going: float) -> Floats:
        """The odds of each stretch as a form that was never seen: by row, start and end."""
        size = batch.shape[-1]
        edge = np.zeros((len(batch.rows), size))
        for place, index in enumerate(batch.rows):
            message, cuts = self.rows[index].message, self.cuts[index]
            edge[place, : len(cuts)] = [
                0.5
                if self._spaced
                and 0 < at < len(message)
                and not self._breaks.intersection(message[at - 1 : at + 1])
                else 1
                for at in cuts
            ]
        words = np.cumsum(edge == 1, axis=1) * self._spaced
        spaces = np.maximum((words - (edge == 1))[:, None, :] - words[:, :, None], 0)
        edge[edge == 0.5] = _WITHIN_WORD
        length = np.arange(size) - np.arange(size)[:, None]
        by_length = (length > 0) * (1 - empty) * (1 - going) * going ** np.maximum(length - 1, 0)
        odds: Floats = by_length * edge[:, :, None] * edge[:, None, :] * _WITHIN_WORD**spaces
        return odds + empty * np.eye(size)

    def _improve(self) -> float:
        """One round. Gives the log of the odds of the messages."""
        weights = zip(*(site.weights() for site in self._sites), strict=True)
        outs = zip(*(self.views(site.slopes) for site in self._sites), strict=True)
        before, total = np.zeros_like(self._before), 0.0
        for batch, each, out in zip(self.batches, weights, outs, strict=True):
            slots = self.slot_of[batch.atoms]
            pairs = (slots[:, :, None], slots[:, None, :])
            odds, precedes = batch.weigh(each, self._before[pairs], out)
            np.add.at(before, pairs, precedes)
            total += odds
        for site in self._sites:
            site.learn()
        self._before = self._ordered(before)
        return total

    def _ordered(self, counts: Floats) -> Floats:
        """The chance that one slot comes before another. An echo follows what it echoes."""
        counts = np.where(self._echoes, 1e9, counts)
        return (counts + 0.5) / (counts + counts.T + 1)

    def _parses(self) -> list[Parse]:
        found: dict[int, Parse] = {}
        weights = zip(*(site.weights() for site in self._sites), strict=True)
        for batch, each in zip(self.batches, weights, strict=True):
            slots = self.slot_of[batch.atoms]
            paths = batch.paths(each, self._before[slots[:, :, None], slots[:, None, :]])
            for index, path in zip(batch.rows, paths, strict=True):
                row, cuts = self.rows[index], self.cuts[index]
                cut = [(self.atoms[atom], [cuts[it] for it in at]) for atom, at in path]
                found[index] = Parse(tuple(_pieces(row.message, cut)), row.atoms)
        return [found[index] for index in range(len(self.rows))]


def _surprise(forms: Sequence[str], rows: Sequence[Row]) -> Floats:
    """The odds against each form's being drawn letter by letter."""
    letters = Counter("".join(row.message for row in rows).replace(" ", ""))
    cost = {it: log(letters.total() / count) for it, count in letters.items()} | {" ": 0.0}
    nats = np.array([sum(map(cost.__getitem__, form)) for form in forms], dtype=float)
    longest = max(sum(map(cost.__getitem__, row.message)) for row in rows)
    odds: Floats = np.exp(nats * min(1, 500 / max(longest, 1)))  # So that products stay finite.
    return odds


def _pieces(message: str, cut: Sequence[tuple[Atom, Sequence[int]]]) -> Iterator[Piece]:
    for atom, (start, first, last, end) in cut:
        stem = message[first:last].rstrip(" ")
        suffix = message[first + len(stem) : end].rstrip(" ")
        yield Piece((atom,), message[start - 1 : start] == " ", message[start:first], stem, suffix)


def _numbered(items: Sequence[object]) -> Integers:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])


def _rough_order(rows: Sequence[Row]) -> dict[str, float]:
    """Where each slot is said, if there are too many to try in every order."""
    if all(len(row.atoms) <= MOST_IN_ANY_ORDER for row in rows):
        return defaultdict(float)
    units = [row.message.split() if " " in row.message else list(row.message) for row in rows]
    # A unit may tell by itself, or only in one place.
    cues = [
        {cue: at / len(each) for at, unit in enumerate(each) for cue in ((-1, unit), (at, unit))}
        for each in units
    ]
    holding = Counter(cue for each in cues for cue in each)
    having = defaultdict(list)
    for row, each in zip(rows, cues, strict=True):
        for atom in row.atoms:
            having[atom].append(each)
    found: dict[str, list[float]] = defaultdict(list)
    for (slot, _), its in having.items():
        both = Counter(cue for each in its for cue in each)
        best = max(both, key=lambda cue: both[cue] / (holding[cue] + len(its)))
        found[slot] += [each[best] for each in its if best in each]
    return {slot: median(each) for slot, each in found.items()}
