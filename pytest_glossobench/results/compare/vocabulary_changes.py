"""The vocabulary entries in which two runs differ, and their effect on the cases that use them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache

from pytest_glossobench.core.blocks import counted
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.lexicon import Lexicon
from pytest_glossobench.language.vocabulary import Entry, Vocabulary
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.paired import DIGITS


class Effect(Frozen):
    """Mean scores on the cases of one mode that use an entry, and `a` minus `b`."""

    n: int
    a: float
    b: float
    diff: float


class EntryChange(Frozen):
    """An entry of run A and its counterpart in run B. None where that run has no such entry."""

    a: Entry | None
    b: Entry | None
    effects: dict[str, Effect]
    """By mode, the largest first. A case that uses two changed entries counts for both."""

    @property
    def moved(self) -> dict[str, Effect]:
        return {mode: it for mode, it in self.effects.items() if round(it.diff, DIGITS)}

    def described(self, a: str, b: str) -> str:
        """`a` and `b` say whose entry it is, such as "now" and "in the baseline"."""
        sides = [(self.a, a), (self.b, b)]
        stated = ", ".join(f"{it.form} = {it.meaning} {whose}" for it, whose in sides if it)
        return stated if self.a and self.b else f"{stated} only"

    @property
    def effect(self) -> str:
        moves = [
            f"{mode} {it.diff:+.3f} on {counted(it.n, 'case')}" for mode, it in self.moved.items()
        ]
        return ", ".join(moves) or ("no score moved" if self.effects else "no shared case uses it")


def changed_entries(
    run: Run,
    vocabulary: Vocabulary,
    scores: Mapping[str, Mapping[str, float]],
    messages: Mapping[str, Mapping[str, str]] | None = None,
) -> list[EntryChange]:
    """Of `run` (A) against another (B), the largest effect first.

    The vocabulary, scores and messages are B's, by mode and then by A's case id.
    """
    pairs = list(_counterparts(run.language.vocabulary, vocabulary))
    if not pairs:
        return []
    places = defaultdict(set)
    for place, pair in enumerate(pairs):
        for entry in filter(None, pair):
            places[entry.form].add(place)
    forms_in = _form_finder(run.language, run.language.replace(vocabulary=vocabulary))
    users: list[dict[str, list[tuple[float, float]]]] = [defaultdict(list) for _ in pairs]
    for record in run.records:
        if (other := scores.get(record.mode, {}).get(record.id)) is not None:
            theirs = (messages or {}).get(record.mode, {}).get(record.id, "")
            forms = forms_in(record.message) | forms_in(theirs)
            for place in {place for form in forms for place in places.get(form, ())}:
                users[place][record.mode].append((record.score, other))
    changes = [
        EntryChange(a=a, b=b, effects=_effects(used))
        for (a, b), used in zip(pairs, users, strict=True)
    ]
    return sorted(changes, key=lambda it: -sum(abs(e.diff) * e.n for e in it.effects.values()))


def are_versions(a: Language, b: Language) -> bool:
    """Whether they are one language, by their ids or by most of their entries."""
    ours, theirs = _entries(a.vocabulary), _entries(b.vocabulary)
    return a.id == b.id or 2 * len(ours.keys() & theirs.keys()) > max(len(ours), len(theirs))


def _entries(vocabulary: Vocabulary) -> dict[tuple[str, str], Entry]:
    return {(it.form, it.meaning): it for it in (*vocabulary.roots, *vocabulary.compounds)}


def _counterparts(a: Vocabulary, b: Vocabulary) -> Iterator[tuple[Entry | None, Entry | None]]:
    """Those that differ: paired by their form, else by their meaning, else alone."""
    ours, theirs = _entries(a), _entries(b)
    left = [entry for key, entry in ours.items() if key not in theirs]
    right = {key: entry for key, entry in theirs.items() if key not in ours}
    for part in ("form", "meaning"):
        waiting = {getattr(entry, part): key for key, entry in right.items()}
        unpaired = []
        for entry in left:
            if key := waiting.pop(getattr(entry, part), None):
                yield entry, right.pop(key)
            else:
                unpaired.append(entry)
        left = unpaired
    yield from ((entry, None) for entry in left)
    yield from ((None, entry) for entry in right.values())


def _form_finder(*languages: Language) -> Callable[[str], set[str]]:
    """Under both vocabularies, since a message may still use a root that one has dropped."""
    lexicons = [Lexicon(language) for language in languages]

    @cache
    def forms_in(message: str) -> set[str]:
        words = [word for lexicon in lexicons for word in lexicon.words(message)]
        entries = (it for word in words for it in (word.entry, *(t.entry for t in word.tokens)))
        return {entry.form for entry in entries if entry}

    return forms_in


def _effects(used: Mapping[str, Sequence[tuple[float, float]]]) -> dict[str, Effect]:
    effects = {mode: _effect(scores) for mode, scores in used.items()}
    return dict(sorted(effects.items(), key=lambda each: -abs(each[1].diff)))


def _effect(scores: Iterable[tuple[float, float]]) -> Effect:
    ours, theirs = zip(*scores, strict=True)
    return Effect(n=len(ours), a=mean(ours), b=mean(theirs), diff=mean(ours) - mean(theirs))
