"""What a run tells a language's designer: whose fault a low score is, and what to change."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from pytest_glossobench.core.blindness import at_fault
from pytest_glossobench.core.blocks import Block, Grid, Headline, Section, Text
from pytest_glossobench.core.outcome import Record, Summary, Table
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.vocabulary import Entry, glosses_of
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.models.dialogue import BUILTIN
from pytest_glossobench.modes.corpus.builtin_reader import CONTROL_LEARNS, teaching_rows
from pytest_glossobench.modes.corpus.design import UNSAID, Design, Fault, are_near

_CONFUSIONS = "Words that the reader confuses"
_ANCHOR = "design"
_NO_LINE = "the vocabulary"
_MOST_NAMED = 2
_MOST_LISTED = 50
_MOST_COUNTED = 2000
"""Of more cases, evenly spaced ones are enough to show which words are confused."""


def blame(summary: Summary, language: Language) -> tuple[str, str] | None:
    """Who is at fault for a model's recoverability, as a word and in a sentence."""
    if not (control := summary.controls.get(BUILTIN)) or language.config.study:
        return None
    if summary.errors > summary.error_kinds.get("parse", 0):  # An outage is no reading.
        return None
    fault, rows = at_fault(summary.score, control.score), len(teaching_rows(language))
    both = f"the built-in reader gets {control.score:.2f}, and the model {summary.score:.2f}"
    if fault == "neither":
        return fault, f"the language can be read, grammar and all: learning from examples, {both}"
    if fault == "model":
        return fault, f"the model is at fault, and not the language: learning from examples, {both}"
    if fault is None or rows > CONTROL_LEARNS:  # The control saw only a part of the examples.
        return None
    return fault, (
        f"the language is at fault, unless {rows} rows are too few to learn it from: {both}"
    )


def confusions(records: Sequence[Record], language: Language) -> Table:
    """Values that were read as others. Two that only changed places are a matter of grammar."""
    rows = {row.id: row for row in language.rows}
    met: Counter[str] = Counter()
    cases: dict[tuple[str, str], list[str]] = defaultdict(list)
    slots: dict[tuple[str, str], str] = {}
    records = records[:: 1 + len(records) // _MOST_COUNTED]
    for record in records:
        if isinstance(parsed := record.details.get("parsed"), dict) and record.message.strip():
            gold = dict(canonical_slots(rows[record.id].meaning_slots))
            met.update(gold.values())
            for slot, given in sorted(canonical_slots(parsed)):
                if slot in gold and given not in gold.values():
                    cases[gold[slot], given].append(record.id)
                    slots[gold[slot], given] = slot
    worst = sorted(cases, key=lambda pair: (-len(cases[pair]), met[pair[0]], pair))
    forms = _forms(language) if worst else {}
    messages = {record.id: record.message for record in records}

    def word(meant: str, given: str) -> str | None:
        form = forms.get(meant)
        return form if form and form in messages[cases[meant, given][0]] else None

    return Table(
        title=_CONFUSIONS,
        columns=("slot", "meant", "word", "read as", "its word", "times", "of", "such as"),
        rows=tuple(
            (
                *(slots[meant, given], meant, word(meant, given), given, forms.get(given)),
                *(len(cases[meant, given]), met[meant], cases[meant, given][0]),
            )
            for meant, given in worst[:_MOST_LISTED]
        ),
    )


def _forms(language: Language) -> dict[str, str]:
    entries = (*language.vocabulary.compounds, *language.vocabulary.roots)
    return {gloss.text.lower(): entry.form for entry in entries for gloss in glosses_of(entry)}


def designers_findings(run: Run) -> list[Block]:
    """The language's own faults are found afresh, so a later release may find more of them."""
    summary, design = run.scorecard.axes.get("recoverability"), Design(run.language, _placer(run))
    faults = design.of_grammar() if summary and _may_be_ungrammatical(run, summary) else {}
    unsaid = {it.text.lower() for it in faults.get(UNSAID, ())}
    faults = {kind: each for kind, each in (faults | design.of_vocabulary()).items() if each}
    said = [*_of_readers(run, summary, unsaid)] if summary else []
    found: list[Block] = [Headline(f"{text[0].upper()}{text[1:]}.") for text in said]
    lists: list[Block] = []
    for number, (kind, each) in enumerate(faults.items()):
        rows = [(it.place, it.text) for it in each[:_MOST_LISTED]]
        anchors = [f"{_ANCHOR}:{number}:{place}" for place in range(len(rows))]
        cut = f": the first {len(rows)} of {len(each):,}" * (len(each) > len(rows))
        grid = Grid(("Where", "What"), rows, kind.capitalize() + cut, anchors=anchors)
        lists.append(grid.without_blanks())
        if grave := [it for it in each if it.grave]:
            text = f"{kind.capitalize()}: {_briefly(grave)}."
            found.append(Headline(text, anchors[0], "Show them"))
    if lists:
        lists.insert(0, Text("`glossobench validate` finds these too, with no model."))
    return [*found, Section("Faults of design", lists, _ANCHOR)]


def _briefly(faults: Sequence[Fault]) -> str:
    if not faults[0].place:
        return ", ".join(it.text for it in faults)
    more = f", and {len(faults) - 1:,} more" * (len(faults) > 1)
    where = "in" if faults[0].place == _NO_LINE else "at"
    return f"{faults[0].text}, {where} {faults[0].place}{more}"


def _may_be_ungrammatical(run: Run, summary: Summary) -> bool:
    """Beside a model, it is worth a look only in a small corpus that the control misread."""
    if control := summary.controls.get(BUILTIN):
        return control.score < 1 and len(run.language.rows) <= CONTROL_LEARNS
    return any(model.get("kind") == BUILTIN for model in run.scorecard.provenance.models.values())


def _of_readers(run: Run, summary: Summary, unsaid: set[str]) -> Iterator[str]:
    if verdict := blame(summary, run.language):
        yield verdict[1]
    if summary.may_be_guessing:
        return  # A reader that only guesses confuses every word.
    named = []
    for table in (it for it in summary.tables if it.title == _CONFUSIONS):
        # One slip says little. An unsaid slot, or one word for both, is another finding.
        for slot, meant, form, given, other, times, of, _ in table.rows:
            if times != 1 and slot not in unsaid and (form is None or form != other):
                near = form and other and are_near(str(form), str(other))
                word = f"{form} ({meant})" if form else meant
                taken = f"the nearly identical {other} ({given})" if near else given
                named.append(f"{word} as {taken} in {times} of {of} cases")
    if named:
        yield f"the reader read {', and '.join(named[:_MOST_NAMED])}"


def _placer(run: Run) -> Callable[[Row | Entry], str]:
    """A stored language has lost its files, but its records name them."""

    def place(it: Row | Entry) -> str:
        if it.source:
            return f"{it.source.path.name}:{it.source.line or 1}"
        return sources().get(it.id) or it.id if isinstance(it, Row) else _NO_LINE

    sources = cache(lambda: {record.id: record.source for record in run.records})
    return place
