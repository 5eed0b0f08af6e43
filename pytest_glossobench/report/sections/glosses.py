"""Messages with their glosses: minimal pairs side by side, and a key to the glosses' labels."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from pytest_glossobench.core.blocks import Badge, Block, Cell, Facts, Glossed, Grid, Link, Text
from pytest_glossobench.core.outcome import Outcome, Record
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.lexicon import Lexicon
from pytest_glossobench.report.sections.wording import VERDICT_TONES, VERDICTS

GlossLine = list[tuple[str, str]]

_LABEL = re.compile(r"[A-Z0-9.]+")
_ABOUT_PAIRS = (
    "The messages of a minimal pair differ in one thing. A reader tells them apart only if it "
    "passes both."
)
_ABOUT_GLOSSES = (
    "Under each word stands its English, from the word list. A full stop joins the English for one "
    "word, and ? marks a word that the list lacks. Capitals and digits are grammatical labels."
)


def gloss_of(outcome: Outcome) -> list[GlossLine]:
    """Lines of forms with their glosses; none where `details` has something else by that name."""
    lines = outcome.details.get("gloss")
    found = (
        [(str(it[0]), str(it[1])) for it in line if isinstance(it, list) and len(it) == 2]
        for line in (lines if isinstance(lines, list) else ())
        if isinstance(line, list)
    )
    return [line for line in found if line]


def pair_blocks(run: Run) -> list[Block]:
    twins = {case.id: case for case in run.language.decode_cases if case.pair}
    read: dict[str, dict[str, Record]] = defaultdict(dict)
    for record in run.records if twins else ():
        if record.id in twins:
            read[record.id][record.mode] = record
    if not read:
        return []
    modes = list(dict.fromkeys(mode for each in read.values() for mode in each))
    pairs: dict[str | None, list[Sequence[Cell]]] = defaultdict(list)
    lexicon = Lexicon(run.language)
    for name, records in read.items():
        case = twins[name]
        message = Glossed(lexicon.interlinear(run.language.normalize(case.input)))
        verdicts = (_verdict(records[mode]) if mode in records else None for mode in modes)
        meaning = case.english or ", ".join(concept[0] for concept in case.required)
        link = Link.to_case(next(iter(records)), name)
        pairs[case.pair].append((case.pair, link, message, meaning, *verdicts))
    rows = [row for each in pairs.values() for row in each]
    return [Text(_ABOUT_PAIRS), Grid(("Pair", "Case", "Message", "Means", *modes), rows)]


def key_blocks(runs: Iterable[Run]) -> list[Block]:
    """What each label in the cases' glosses stands for, in the words of the vocabulary."""
    meanings: dict[str, dict[str, None]] = defaultdict(dict)
    glossed = False
    for run in runs:
        lines = (line for it in run.records if "gloss" in it.details for line in gloss_of(it))
        words = {word for line in lines for word in line}
        glossed = glossed or bool(words)
        labelled = sorted(word for word in words if _LABEL.fullmatch(word[1]))
        lexicon = Lexicon(run.language) if labelled else None
        for form, label in labelled:
            for word in lexicon.words(form)[:1] if lexicon else ():
                if word.entry and word.entry.meaning != label:
                    meanings[label][f"{word.entry.meaning} ({word.entry.form})"] = None
    key = [(label, "; ".join(meanings[label])) for label in sorted(meanings)]
    return [Text(_ABOUT_GLOSSES), Facts(key)] if glossed else []


def _verdict(record: Record) -> Badge:
    return Badge(VERDICTS[record.verdict], VERDICT_TONES[record.verdict])
