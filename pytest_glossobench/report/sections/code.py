"""What was worked out of a code, as blocks for any page or for the terminal."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Glossed,
    Grid,
    Headline,
    Number,
    Opening,
    Searchable,
    Section,
    Text,
    Verbatim,
    counted,
)
from pytest_glossobench.deciphering.alphabet import Written, as_text
from pytest_glossobench.deciphering.code import Clash, Code, Example, Word
from pytest_glossobench.files.printing import listed
from pytest_glossobench.metrics.seeded import seeded_order

_FIRST_WORDS, _FIRST_RULES = 8, 4
_MOST_WORDS, _MOST_CLASHES, _MOST_GLOSSED = 3000, 100, 200


def code_blocks(code: Code, steps: Sequence[Headline] = ()) -> list[Block]:
    first = code_opening(code, steps, words=0)
    return [first, *code_sections(code)]


def code_sections(code: Code) -> list[Block]:
    return [
        Section("Dictionary", dictionary_blocks(code)),
        Section("Grammar", [*map(Text, code.rules)]),
        Section("Messages with two readings", clash_blocks(code), "clashes"),
        Section("How well it reads", accuracy_blocks(code), "accuracy"),
        Section("Glossed messages", gloss_blocks(code), "glosses"),
    ]


def code_opening(code: Code, steps: Sequence[Headline] = (), words: int = _FIRST_WORDS) -> Opening:
    """With that many of the commonest words."""
    rows, unit = counted(len(code.examples), "message"), "slot" if code.has_slots else "word"
    scored = (
        f"In {counted(code.tested, 'row')} that it had not learned from, it read "
        f"{code.accuracy:.0%} of the {unit}s rightly, where guessing gets {code.chance:.0%}."
    )
    if code.found:
        forms = len({as_text(it.form) for it in code.dictionary})
        result = [
            Headline(f"It found {counted(forms, 'form')}. {scored}", "dictionary", "Dictionary")
        ]
        result += map(Headline, code.rules[:_FIRST_RULES])
        if code.rules[_FIRST_RULES:]:
            result.append(Headline(f"There are {len(code.rules)} rules in all.", "grammar"))
    else:
        result = [Headline(f"It found little or no pattern, and so gives no dictionary. {scored}")]
    common = sorted((it for it in _best_senses(code) if it.gloss), key=lambda it: -it.count)[:words]
    figures: list[Block] = [dictionary_grid(common, "The commonest forms")] if common else []
    if not words and code.found:
        figures = [Grid(["Message", "Meaning"], _glossed_rows(code, 3))]
    return Opening(
        measured=[Headline(f"What {rows} say, worked out from their meanings alone.")],
        result=[*result, *faults(code)],
        doubts=list(_doubts(code)),
        next=[*_advice(code), *steps],
        figures=figures,
    )


def _best_senses(code: Code) -> list[Word]:
    if code.has_slots:
        return code.dictionary
    return list({as_text(it.form): it for it in reversed(code.dictionary)}.values())[::-1]


def faults(code: Code) -> Iterator[Headline]:
    """What its designer should mend."""
    if code.unsaid:
        yield Headline(f"No message tells of {listed(code.unsaid, 'or')}.")
    if clashes := code.clashes:
        first, have = clashes[0], "has" if len(clashes) == 1 else "have"
        text = f"{counted(len(clashes), 'message')} {have} two readings"
        text += " or more" * any(it.readings[2:] for it in clashes)
        kind, count = Counter(map(_difference, clashes)).most_common(1)[0]
        if kind and 2 * count > len(clashes):
            which = "which" if count == len(clashes) else "most of which"
            text += f", {which} differ in {listed(kind)}"
        where = f" ({first.place})" if first.place else ""
        text += f". One is `{as_text(first.message)}`{where}."
        yield Headline(text, "clashes", "Both readings")


def _difference(clash: Clash) -> tuple[str, ...]:
    one, *others = clash.readings
    if isinstance(one, str):
        return ()
    slots = {slot for it in others for slot in {*one, *it} if one.get(slot) != it.get(slot)}
    return tuple(sorted(slots))


def _doubts(code: Code) -> Iterator[Headline]:
    unread = [it for it, (*_, luck) in code.by_slot.items() if luck and it not in code.unsaid]
    if code.found and unread:
        yield Headline(f"It reads {listed(unread)} no better than luck might.", "accuracy")
    if code.left_out:
        rows = counted(code.left_out, "row")
        yield Headline(f"It learned nothing from {rows}: blank, too long, or lacking slots.")


def _advice(code: Code) -> Iterator[Headline]:
    if not (code.found or code.unsaid):
        yield Headline(
            "Each message may be a word of its own. If it has parts, more rows may show them."
        )


def dictionary_blocks(code: Code) -> list[Block]:
    if not (words := code.dictionary):
        return []
    how = (
        "Confidence is how often a form was read rightly in rows that were held back, beyond luck. "
        "A marker's goes by its count alone."
        if code.rules or code.has_slots
        else "Confidence is the share of a form's rows whose meaning has the gloss, beyond luck."
    )
    cut = f" These are the first {_MOST_WORDS:,} of {len(words):,}." * (len(words) > _MOST_WORDS)
    return [
        Text(how + cut),
        Searchable("Search the dictionary", [dictionary_grid(words[:_MOST_WORDS])]),
    ]


def dictionary_grid(words: Sequence[Word], title: str = "") -> Grid:
    rows: list[list[Cell]] = [
        [
            Verbatim(as_text(it.form)),
            it.gloss or "(no meaning found)",
            _role(it),
            it.count,
            Number(f"{it.confidence:.2f}"),
        ]
        for it in words
    ]
    return Grid(["Form", "Gloss", "Use", "Count", "Confidence"], rows, title).without_blanks()


def _role(word: Word) -> str:
    slots = " and ".join(it["slot"] for it in word.means if it["slot"])
    role = f"marks {word.marks}" if word.marks else slots
    return ", ".join(
        filter(None, [role, "" if word.position is None else f"in place {word.position + 1}"])
    )


def clash_blocks(code: Code) -> list[Block]:
    if not (clashes := code.clashes):
        return []
    rows: list[list[Cell]] = [
        [Verbatim(as_text(it.message)), *map(meaning_text, it.readings[:2]), it.place]
        for it in clashes[:_MOST_CLASHES]
    ]
    text = "The grammar lets each of these be read in two ways, even if the corpus has only one."
    if len(clashes) > len(rows):
        text += f" These are the first {len(rows)} of {len(clashes):,}."
    return [Text(text), Grid(["Message", "Means", "Or else", "Where"], rows).without_blanks()]


def accuracy_blocks(code: Code) -> list[Block]:
    rows: list[list[Cell]] = [
        [slot, right, guessed, _verdict(slot in code.unsaid, luck)]
        for slot, (right, guessed, luck) in code.by_slot.items()
    ]
    text = (
        "Rows were held back, a part at a time, and read after learning from the others. "
        "A guess is the slot's commonest value. The figure for all slots together is their F1."
    )
    return [Text(text), Grid(["Slot", "Read rightly", "A guess", "Finding"], rows)] if rows else []


def _verdict(unsaid: bool, luck: bool) -> Badge:
    if unsaid:
        return Badge("never said", "warn")
    return Badge("not worked out", "warn") if luck else Badge("above chance", "plain")


def gloss_blocks(code: Code) -> list[Block]:
    if not code.found:
        return []
    rows = _glossed_rows(code, _MOST_GLOSSED)
    text = "A part with no confident reading has no gloss."
    if len(rows) == _MOST_GLOSSED:
        text += f" These are {len(rows)} of the {len(code.examples):,} messages."
    return [Text(text), Searchable("Search the messages", [Grid(["Message", "Meaning"], rows)])]


def _glossed_rows(code: Code, count: int) -> list[list[Cell]]:
    distinct = {
        (as_text(it.message), it.text or meaning_text(it.slots)): it for it in code.examples
    }
    chosen = seeded_order(distinct, 0, repr)[:count]
    return [[glossed(code, distinct[it]), it[1]] for it in chosen]


def glossed(code: Code, example: Example) -> Glossed:
    """The parts of a word are joined by hyphens, as in the Leipzig glossing rules."""

    def word(parts: Sequence[tuple[Written, str | None]]) -> tuple[str, str]:
        forms = "-".join(as_text(form).strip("-") or "-" for form, _ in parts)
        known = any(gloss for _, gloss in parts)
        return forms, "-".join(gloss or "?" for _, gloss in parts) * known

    meaning = example.slots if code.has_slots and example.slots else example.text
    return Glossed([[*map(word, code.interlinear(example.message, meaning))]])


def meaning_text(meaning: str | Mapping[str, Any]) -> str:
    if isinstance(meaning, str):
        return meaning
    return ", ".join(f"{slot}: {value}" for slot, value in meaning.items())
