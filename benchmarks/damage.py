"""Ways to damage a language, each seeded. One that does not apply gives None."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from pytest_glossobench.language.language import Language
from pytest_glossobench.language.lexicon import Lexicon, Word
from pytest_glossobench.language.vocabulary import Entry, Vocabulary

Damage = Callable[[Language, random.Random], Language | None]


def wrong_glosses(language: Language, draw: random.Random) -> Language:
    """A quarter of the entries pass their meanings round."""
    entries = _entries(language)
    chosen = draw.sample(entries, round(len(entries) / 4))
    meanings = _passed_round([entry.form for entry in chosen], [entry.meaning for entry in chosen])
    return _with_entries(language, lambda it: it.replace(meaning=meanings.get(it.form, it.meaning)))


def shuffled_order(language: Language, draw: random.Random) -> Language | None:
    """Order carries roles where the meanings have both an agent and an object."""
    if not any({"agent", "object"} <= row.meaning_slots.keys() for row in language.rows):
        return None
    return _reworded(language, lambda words, _: draw.sample(words, len(words)))


def slot_unsaid(language: Language, draw: random.Random) -> Language:
    return _reworded(
        language, lambda words, slots: [it for it in words if slots["object"] not in it.senses]
    )


def merged_roots(language: Language, draw: random.Random) -> Language:
    """Roots that fill the same slot are paired off, and each pair keeps one form."""
    lexicon, fillers = Lexicon(language), defaultdict(set)
    for row in language.rows:
        for word in lexicon.words(row.ailang or ""):
            for slot, value in row.meaning_slots.items():
                if value in word.senses and len(word.tokens) == 1:
                    fillers[slot].add(word.text)
    merged: dict[str, str] = {}
    for forms in fillers.values():
        mixed = draw.sample(sorted(forms), len(forms))
        merged |= zip(mixed[::2], mixed[1::2], strict=False)
    return _renamed(language, merged)


def arbitrary_roots(language: Language, draw: random.Random) -> Language:
    """The roots pass their forms round, in the vocabulary, the spec and the messages alike."""
    forms = [root.form for root in language.vocabulary.roots]
    draw.shuffle(forms)
    return _renamed(language, _passed_round(forms, forms))


def reordered_rows(language: Language, draw: random.Random) -> Language:
    """No damage at all: the corpus and the vocabulary list the same things in another order."""
    roots = language.vocabulary.roots
    vocabulary = language.vocabulary.replace(roots=tuple(draw.sample(roots, len(roots))))
    rows = tuple(draw.sample(language.rows, len(language.rows)))
    return language.replace(rows=rows, vocabulary=vocabulary)


def _entries(language: Language) -> list[Entry]:
    return [*language.vocabulary.roots, *language.vocabulary.compounds]


def _passed_round(keys: Sequence[str], values: Sequence[str]) -> dict[str, str]:
    return dict(zip(keys, [*values[1:], values[0]], strict=True))


def _with_entries(language: Language, change: Callable[[Entry], Entry]) -> Language:
    """Entries that come to share a form become one, with all their meanings."""

    def changed(entries: Sequence[Entry]) -> tuple[Entry, ...]:
        found: dict[str, Entry] = {}
        for entry in map(change, entries):
            if twin := found.get(entry.form):
                entry = entry.replace(meaning=f"{twin.meaning}, {entry.meaning}")
            found[entry.form] = entry
        return tuple(found.values())

    old = language.vocabulary
    new = Vocabulary(roots=changed(old.roots), compounds=changed(old.compounds))
    return language.replace(vocabulary=new)


def _reworded(
    language: Language, change: Callable[[list[Word], Mapping[str, object]], list[Word]]
) -> Language:
    lexicon = Lexicon(language)
    rows = []
    for row in language.rows:
        words = change(lexicon.words(row.ailang or ""), row.meaning_slots)
        rows.append(row.replace(ailang=" ".join(word.text for word in words)))
    return language.replace(rows=tuple(rows))


def _renamed(language: Language, forms: Mapping[str, str]) -> Language:
    longest_first = sorted(forms, key=len, reverse=True)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")

    def renamed(text: str) -> str:
        return pattern.sub(lambda found: forms[found[0]], text)

    # In the spec's English a root may be a word too, so letters count only in backticks.
    spec = re.sub(r"`[^`]*`|[^\x00-\x7f]+", lambda found: renamed(found[0]), language.spec)
    rows = tuple(row.replace(ailang=renamed(row.ailang or "")) for row in language.rows)
    changed = _with_entries(language, lambda entry: entry.replace(form=renamed(entry.form)))
    return changed.replace(rows=rows, spec=spec)
