"""Grammars, in Lark's notation, for a back end that can hold a reply to one.

Every repeat has a bound, since a small model would otherwise go on until it is cut off.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from pytest_glossobench.language.language import Language
from pytest_glossobench.language.lexicon import Lexicon
from pytest_glossobench.language.vocabulary import Entry

_SPARE_WORDS = 3
_MOST_KNOWN = 500

GRAPH_BYTES_A_ROLE = 56
"""The most that one role of `graph_grammar` takes, with its value."""


@dataclass(frozen=True)
class MessageShape:
    """What a language's own messages have beside their roots."""

    gaps: frozenset[str]
    marks: frozenset[str]
    numerals: bool
    joined: int
    """The most entries that stand together with no space."""

    @classmethod
    def of(cls, language: Language, lexicon: Lexicon) -> Self:
        known = {row.ailang or "" for row in language.rows}
        known |= {case.input for case in language.decode_cases}
        messages = [language.normalize(it) for it in sorted(known)[:_MOST_KNOWN] if it.strip()]
        tokens = [token for message in messages for token in language.tokens(message)]
        marks = {token.text for token in tokens if token.kind == "punctuation"}
        runs = {run for message in messages for run in message.split()}
        joined = (sum(bool(word.entry) for word in lexicon.words(run)) for run in runs)
        return cls(
            gaps=frozenset({" ", *marks & {"\n"}}),
            marks=frozenset(marks - {"\n"}),
            numerals=not messages or any(token.kind == "numeral" for token in tokens),
            joined=max([1, *joined]) if messages else _SPARE_WORDS,
        )

    def grammar(self, entries: Iterable[Entry], literals: Iterable[str], words: int) -> str:
        """A message of these entries and literals, long enough for so many words of English."""
        forms = {entry.form for entry in entries}
        if self.joined > 1:
            forms |= {form.strip("-") for form in forms}  # an affix is listed with its hyphen
        kept = {text for literal in literals if literal for text in (literal, f'"{literal}"')}
        others = [*filter(None, [_any_of(kept)]), *["/[0-9]{1,9}/"] * self.numerals]
        mark = " MARK?" * bool(self.marks)
        opening = "(OTHER GAP){0,2} " * bool(others)
        rules = {
            "start": "MESSAGE",
            "MESSAGE": f"{opening}WORD (GAP ITEM){{0,{2 * words + _SPARE_WORDS}}}",
            "ITEM": "WORD" + f" | OTHER{mark}" * bool(others),
            "WORD": "ROOT" + f" (MARK? ROOT){{0,{self.joined - 1}}}" * (self.joined > 1) + mark,
            "ROOT": _any_of(forms),
            "OTHER": " | ".join(others),
            "MARK": _any_of(self.marks),
            "GAP": _any_of(self.gaps),
        }
        if not self.marks:
            rules["WORD"] = rules["WORD"].replace("MARK? ", "")
        return "\n".join(f"{name}: {rule}" for name, rule in rules.items() if rule)


def graph_grammar(most_roles: int) -> str:
    """A PENMAN graph that closes. A variable ends in its role's number, so none is defined twice.

    The rule `after_R_D` holds what may follow R roles, with D brackets open.
    """
    rules = [
        'start: "(" LETTER " / " CONCEPT after_0_1',
        "LETTER: /[a-z]/",
        "CONCEPT: /[a-z][a-z0-9-]{0,23}/",
        'ROLE: " :" /[A-Za-z][A-Za-z0-9-]{0,15}/',
        r'VALUE: " " (/[a-z0-9+-][a-z0-9.-]{0,23}/ | "\"" /[A-Za-z0-9 .-]{1,24}/ "\"")',
    ]
    for roles in range(most_roles + 1):
        for depth in range(1, roles + 2):
            options = ['")"' + f" after_{roles}_{depth - 1}" * (depth > 1)]
            if (number := roles + 1) <= most_roles:
                node = f'" (" LETTER "{number} / " CONCEPT after_{number}_{depth + 1}'
                options += [f"ROLE {node}", f"ROLE VALUE after_{number}_{depth}"]
            rules.append(f"after_{roles}_{depth}: {' | '.join(options)}")
    return "\n".join(rules)


def _any_of(texts: Iterable[str]) -> str:
    return " | ".join(json.dumps(text, ensure_ascii=False) for text in sorted(texts) if text)
