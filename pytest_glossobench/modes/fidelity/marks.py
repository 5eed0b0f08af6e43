"""From claims at fault to marks: one for each thing that went wrong, the gravest first."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from pytest_glossobench.core.marks import Mark
from pytest_glossobench.modes.fidelity.claims import Claim
from pytest_glossobench.modes.fidelity.sentences import Sentence


def marks_of(claims: Sequence[Claim], meaning: str, message: str) -> list[Mark]:
    original = [it for it in claims if it.side == "meaning"]
    terse = {it.place: it for it in claims if it.side == "message"}
    marks, told = [], set()
    for claim, line in zip(original, _lines_in_short(original, message), strict=True):
        remains = _remains(claim)
        if claim.fault:
            false = [
                it
                for it in map(terse.get, remains)
                if it and it.fault and it.home in (None, claim.place)
            ]
            told |= {it.place for it in false}
            marks.append(_mark([claim, *false], meaning, message, remains.values(), line))
    for claim in terse.values():
        if claim.fault and claim.place not in told:
            line = _line(message, claim.sentence)
            marks.append(_mark([claim], meaning, message, [claim.sentence], line))
    marks.sort(key=lambda it: (it.rank, it.line, it.original_line or 0))
    once: dict[object, Mark] = {}
    for mark in marks:  # The cells of a table's row share its text.
        once.setdefault((mark.standing, mark.line, mark.original_line), mark)
    return list(once.values())


def _remains(claim: Claim) -> dict[int, Sentence]:
    renamed = claim.other and claim.sentence.kind == claim.other.kind == "label"
    if (renamed or claim.fault == "contradicted") and claim.home is not None and claim.other:
        return {claim.home: claim.other} | dict(claim.remains)
    return dict(claim.remains)


def _lines_in_short(original: Sequence[Claim], message: str) -> list[int]:
    """What is lost without trace is marked where its paragraph went, or what stood before it."""
    lines = [1]
    for _, claims in groupby(original, key=lambda it: it.sentence.block):
        paragraph = list(claims)
        own = [next((_line(message, it) for it in _remains(c).values()), 0) for c in paragraph]
        before = paragraph[0].after
        line = next(filter(None, own), _line(message, before) if before else lines[-1])
        lines += [line := found or line for found in own]
    return lines[1:]


def _mark(
    claims: Sequence[Claim], meaning: str, message: str, short: Iterable[Sentence], line: int
) -> Mark:
    """Of one claim, or of the original's with those of the message that disagree with it."""
    first = claims[0]
    source = first.sentence if first.side == "meaning" else first.other
    contradicted = any(it.fault == "contradicted" for it in claims)
    reasons = (it.why for it in sorted(claims, key=lambda it: not it.differs))
    # A value that is replaced by another is changed, and not merely lost.
    replaced = first.missing and any(it.missing for it in claims[1:])
    assert first.fault
    return Mark(
        fault="contradicted" if contradicted or replaced else first.fault,
        aside=first.fault == "lost" and not (first.binding or claims[1:] or contradicted),
        original=_quoted(meaning, [source] if source else []),
        short=_quoted(message, short),
        why=next(filter(None, reasons), ""),
        line=line,
        original_line=_line(meaning, source) if source else None,
    )


def _line(text: str, sentence: Sentence) -> int:
    return text.count("\n", 0, sentence.start) + 1


def _quoted(text: str, sentences: Iterable[Sentence]) -> str:
    """As it is written, but for the breaks that an editor put in."""
    sources = {(it.start, it.end): it.kind for it in sentences}
    return " ".join(
        text[slice(*at)] if kind == "code" else " ".join(text[slice(*at)].split())
        for at, kind in sources.items()
    )
