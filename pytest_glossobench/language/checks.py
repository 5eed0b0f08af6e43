"""Checks across a language's cases and vocabulary, which need no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from pytest_glossobench.errors import Problem, Source
from pytest_glossobench.files.tables import column_name
from pytest_glossobench.files.yaml_tree import YamlTree
from pytest_glossobench.language.cases import (
    NO_MEANINGS,
    Case,
    ConceptCase,
    GraphCase,
    lacks_meanings,
)
from pytest_glossobench.language.config import Config
from pytest_glossobench.language.explain import nearest, suggestion
from pytest_glossobench.language.language import SCORING_VERSION, Language
from pytest_glossobench.language.spelling import Spellings, look, root_key
from pytest_glossobench.language.vectors import padding_notes
from pytest_glossobench.language.vocabulary import Entry, Vocabulary
from pytest_glossobench.metrics.amr import GraphError, parse_graph
from pytest_glossobench.metrics.concepts import Text

Placed = TypeVar("Placed", Case, Entry)

_MOST_WORDS, _MOST_LISTED = 5, 40


def errors(language: Language, tree: YamlTree) -> Iterator[Problem]:
    """What would make a score wrong."""
    for case, first in _repeats(language.cases, lambda case: case.id):
        cause = f"the id {case.id!r} is also used at {first.source}"
        yield Problem(cause, "Give each case its own id", case.source)
    for case in (*language.decode_cases, *language.round_trips):
        yield from _contradictions(case)
    for case in language.graph_cases:
        yield from _bad_graph(case)
    slots = [(row.meaning_slots, row.source) for row in language.rows]
    yield from slot_errors(language.config, slots, tree)


def hints(language: Language, any_cut: bool) -> Iterator[str]:
    """What is allowed, but more often a slip."""
    rows = language.rows
    yield from padding_notes([row.symbols for row in rows], language.config.eos, any_cut)
    study = language.config.study
    used = {*map(column_name, (*study.by, *study.measures))} if study else set()
    spare = [it for it in rows[0].metadata if column_name(it) not in used] if rows else []
    if lacks_meanings(rows) and (others := ", ".join(map(repr, spare))):
        yield f"{NO_MEANINGS}; if one of {others} holds them, write `columns: {{meaning: NAME}}`"
    if rows and not language.config.model and all(row.ailang is None for row in rows):
        yield "no row has an `ailang`: name its column under `columns`, or set a writer"
    for case in (*language.decode_cases, *language.round_trips):
        for phrase in (phrase for each in (*case.required, *case.forbidden) for phrase in each):
            if re.search(r"[^\W\d]\s*[,|/]\s*[^\W\d]", phrase):
                yield f"{case.source}: {phrase!r} is one phrase; write alternatives as a list"


def flaws(language: Language, tree: YamlTree) -> Iterator[Problem]:
    """What is out of step, as it will be while a language is being edited."""
    roots = language.vocabulary.roots
    for root, first in _repeats(roots, lambda root: root_key(root.form)):
        cause = f"the root {root.form!r} is also defined at {first.source}"
        yield Problem(cause, "Keep one row, with commas between its meanings", root.source)
    for root, first in _repeats(roots, lambda root: root.shortcode):
        cause = f"the shortcode {root.shortcode} is also used at {first.source}"
        yield Problem(cause, "Give each root its own", root.source)
    if (declared := language.config.root_count) and declared != len(roots):
        cause = f"root_count is {declared}, but the vocabulary has {len(roots)} roots"
        yield Problem(cause, "Change one or the other", tree.source("root_count"))
    shortcodes = [root.shortcode for root in roots if root.shortcode]
    for text, source in _messages(language) if shortcodes else ():
        for code in language.lexer.unknown_shortcodes(text):
            near = nearest(code, shortcodes)
            remedy = f"Perhaps you meant {near}" if near else "Add it to the vocabulary"
            yield Problem(f"unknown shortcode {code}", remedy, source)
    pairs = Counter(case.pair for case in language.decode_cases)
    for case in language.decode_cases:
        if case.pair and pairs[case.pair] == 1:
            cause = f"no other case is in the pair {case.pair!r}"
            yield Problem(cause, "Give its twin the same `pair`", case.source)


def notes(language: Language) -> Iterator[str]:
    """What is scored as it stands, though it is often a slip."""
    messages = [(row, row.ailang) for row in language.rows if row.ailang is not None]
    doubts = {
        "blank messages, which score 0": [row for row, text in messages if not text.strip()],
        "messages that start or end with white space, which counts as length": [
            row for row, text in messages if "" != text.strip() != text
        ],
    }
    for doubt, rows in doubts.items():
        if rows:
            yield f"{doubt}: {len(rows):,}, the first at {rows[0].source}"
    for root, first in _repeats(language.vocabulary.roots, lambda root: look(root.form)):
        if root_key(root.form) != root_key(first.form):
            yield f"{root.source}: {root.form!a} and {first.form!a} look alike, but are two roots"
    cases = language.graph_cases
    if cases and not any(language.id in (*case.expressions, *case.graphs) for case in cases):
        yield f"no graph case has an expression for {language.id!r}"


def unknown_words(language: Language, limit: int | None) -> Iterator[str]:
    """Words that the vocabulary lacks, as after a root is changed there and nowhere else."""
    roots = language.vocabulary.roots
    messages = [each for each in _messages(language) if each[0]][:limit] if roots else []
    has_capitals = any(root.form[0].isupper() for root in roots)
    found: dict[str, list[Source | None]] = defaultdict(list)
    for text, source in messages:
        words = (
            token.text
            for place, token in enumerate(language.tokens(text))
            if token.kind == "unknown" and token.text[0] != ":"  # shortcodes are among the flaws
            if has_capitals or place == 0 or not token.text[0].isupper()  # a name
        )
        for word in dict.fromkeys(words):
            found[word].append(source)
    commonest = sorted(found, key=lambda word: -len(found[word]))
    for word in commonest[:_MOST_WORDS]:
        places = found[word]
        more = f" and {len(places) - 1:,} more" * (len(places) > 1)
        yield f"{word!r} is not in the vocabulary, but is used at {places[0]}{more}"
    if rest := commonest[_MOST_WORDS:]:
        shown = ", ".join(rest[:_MOST_LISTED]) + ", ..." * (len(rest) > _MOST_LISTED)
        yield f"nor are {len(rest):,} more words: {shown}"


def disagreements(vocabulary: Vocabulary, sheet: Vocabulary) -> Iterator[Problem]:
    """A sheet may leave out all the compounds, all the paraphrases or all the shortcodes."""
    with_codes = any(root.shortcode for root in sheet.roots)

    def facts(entry: Entry) -> tuple[object, ...]:
        return entry.glosses, entry.shortcode if with_codes else None

    for kind in ("roots", "compounds", "paraphrases"):
        ours, theirs = getattr(vocabulary, kind), getattr(sheet, kind)
        if not theirs and kind != "roots":
            continue
        spellings, listed = Spellings(ours, SCORING_VERSION), set()
        for entry in ours:
            spellings.add(_spelling(entry), entry)
        known = {(_spelling(entry), facts(entry)) for entry in ours}
        for entry in theirs:
            problem = Problem("", "Make the two agree", entry.source)
            if not (own := spellings.find(_spelling(entry))):
                yield replace(problem, cause=f"{entry.form!r} is not among the vocabulary's {kind}")
                continue
            listed.add(_spelling(own))
            if (_spelling(own), facts(entry)) not in known:
                cause = f"{entry.form!r} is {_said(entry)} here, but {_said(own)} at {own.source}"
                yield replace(problem, cause=cause)
        for entry in ours:
            if _spelling(entry) not in listed:
                cause = f"{entry.form!r} is not in the vocabulary sheet"
                yield Problem(cause, "Make the two agree", entry.source)


def _spelling(entry: Entry) -> str:
    return root_key(entry.form).replace(" ", "")


def _said(entry: Entry) -> str:
    return f"{entry.meaning!r} ({entry.shortcode})" if entry.shortcode else repr(entry.meaning)


def _repeats(
    items: Iterable[Placed], key: Callable[[Placed], str | None]
) -> Iterator[tuple[Placed, Placed]]:
    first: dict[str, Placed] = {}
    for item in items:
        if (name := key(item)) and first.setdefault(name, item) is not item:
            yield item, first[name]


def _messages(language: Language) -> Iterator[tuple[str, Source | None]]:
    vocabulary = language.vocabulary
    yield from ((e.form, e.source) for e in (*vocabulary.compounds, *vocabulary.paraphrases))
    yield from ((row.ailang or "", row.source) for row in language.rows)
    yield from ((case.input, case.source) for case in language.decode_cases)
    yield from ((c.expressions.get(language.id, ""), c.source) for c in language.graph_cases)


def _contradictions(case: ConceptCase) -> Iterator[Problem]:
    forbidden = [phrase for concept in case.forbidden for phrase in concept]
    for concept in case.required if forbidden else ():
        # To name "not going" is also to name "go".
        hopeless = all(Text(phrase).has(forbidden) for phrase in concept)
        if hopeless or _phrases(concept) & _phrases(forbidden):
            cause = f"{' / '.join(concept)!r} is both required and forbidden"
            yield Problem(cause, "Remove it from one of them", case.source)
    required = set().union(*map(_phrases, case.required))
    for concept in case.order:
        if not _phrases(concept) & required:
            cause = f"{' / '.join(concept)!r} is in 'order' but not in 'required'"
            yield Problem(cause, "Add it to 'required'", case.source)


def _phrases(concept: Iterable[str]) -> set[str]:
    return {" ".join(phrase.lower().split()) for phrase in concept}


def _bad_graph(case: GraphCase) -> Iterator[Problem]:
    try:
        parse_graph(case.amr)
    except GraphError as error:
        cause = f"the gold graph of {case.id!r} cannot be read: {error}"
        yield Problem(cause, "Write one graph in PENMAN notation", case.source)


def slot_errors(
    config: Config,
    rows: Sequence[tuple[Mapping[str, object], Source | None]],
    tree: YamlTree | None = None,
) -> Iterator[Problem]:
    """Where the settings of slots do not fit the rows, which are given as slots and place."""
    for slot, settings in config.structure.slots.items():
        values = [(slots[slot], source) for slots, source in rows if slot in slots]
        if rows and not values:
            known = sorted({name for slots, _ in rows for name in slots})
            source = tree.source("structure", "slots", slot) if tree else None
            yield Problem(f"no row has the slot {slot!r}", suggestion(slot, known), source)
        for value, source in values if settings.circular else ():
            if not _is_number(value):
                cause = f"the slot {slot!r} is circular, but its value is not a number"
                yield Problem(cause, "Write a number, as in 22.5", source)


def _is_number(value: object) -> bool:
    try:
        return abs(float(str(value))) < float("inf")
    except ValueError:
        return False
