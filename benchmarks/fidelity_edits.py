"""Seeded edits of a compressed Markdown file: some change what it says, and some only move it."""

import re
from typing import NamedTuple

from pytest_glossobench.modes.fidelity.tree import sentences_of
from pytest_glossobench.modes.fidelity.words import is_verb

REVERSALS = (
    *((r"\bNever\b", "Always"), (r"\bAlways\b", "Never"), (r"\balways\b", "never")),
    *((r"^No\b", "Use"), (r", no\b", ", with"), (r"^Prefer\b", "Avoid"), (r"^Skip\b", "Explain")),
    *((r"\bbefore\b", "after"), (r"\bafter\b", "before"), (r"\bwithout\b", "with no need for")),
    *((r"\bworse\b", "better"), (r"\bsmall\b", "large"), (r" only\b", " never")),
    (r"(\w+(?: \w+)?)(,? not )(\w+(?: \w+)?)", r"\3\2\1"),
    *((r"^\[ \]", "[x]"), (r"^\[x\]", "[ ]"), (r"^Don't\b", "Do")),
)


class Edit(NamedTuple):
    kind: str
    line: int
    before: str
    after: str
    text: str
    """The whole file."""

    @property
    def empties_line(self):
        return not re.search(r"[^\W\d]", [*self.text.split("\n"), ""][self.line - 1])


def edits_of(text):
    """Every way to reverse one sentence by the rules above or by a `Never`, and to delete one."""
    for it in sentences_of(text):
        source = text[it.start : it.end]
        changed = [re.sub(old, new, source, count=1) for old, new in REVERSALS]
        if it.kind == "prose" and is_verb(source.split()[0].lower()):
            changed.append(f"Never {source[0].lower()}{source[1:]}")
        for after in dict.fromkeys([*changed, ""] if it.kind != "label" else changed):
            if after != source:
                line = text.count("\n", 0, it.start) + 1
                edited = (
                    text[: it.start]
                    + after
                    + text[it.end + (text[it.end :][:1] == " " and not after) :]
                )
                yield Edit("reversed" if after else "deleted", line, source, after, edited)


def moved(text, random):
    """With its sections shuffled, and the paragraphs of the plain ones, and blank lines put in."""
    title, *sections = re.split(r"\n+(?=## )", text.strip())
    random.shuffle(sections)
    blocks = [title]
    for section in sections:
        heading, *paragraphs = re.split(r"(?<!:)\n\n+", section)
        stay = "\n###" in section or "```" in section
        blocks += [heading, *(paragraphs if stay else random.sample(paragraphs, len(paragraphs)))]
    return "".join(block + "\n" * random.randint(2, 4) for block in blocks)
