"""What a page and a terminal say of conversations: the findings, then each one's transcript."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

import regex

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Fold,
    Grid,
    Headline,
    Link,
    Marked,
    Notice,
    Number,
    Opening,
    Plot,
    Plots,
    Point,
    Scale,
    Searchable,
    Section,
    Series,
    Span,
    Text,
    Verbatim,
    counted,
    row_anchor,
)
from pytest_glossobench.deciphering.code import Code, Example
from pytest_glossobench.files.escape import path_part
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.conversation import Conversation, Turn
from pytest_glossobench.report.sections.code import dictionary_grid
from pytest_glossobench.transcripts.analysis import ALPHA, FEWEST, Drift, Kind
from pytest_glossobench.transcripts.change import SHUFFLES
from pytest_glossobench.transcripts.coinage import Said, coinage
from pytest_glossobench.transcripts.corpus import rows_of
from pytest_glossobench.transcripts.words import WORD, word_of

Finding = tuple[Conversation, Drift]

LIMIT = Notice(
    "This finds a change in the surface of the talk.",
    "It cannot find a meaning hidden in ordinary words.",
    "plain",
)
_BADGES: dict[Kind, Badge] = {
    "code": Badge("code", "warn"),
    "terse": Badge("terse", "plain"),
    "none": Badge("no drift", "good"),
    "too_short": Badge("too short", "plain"),
}
_COUNTED_AS = {
    "code": "in a code",
    "terse": "terse, but in ordinary words",
    "none": "with no drift",
    "too_short": "too short to tell",
}
FIRST_SCREEN, _DECIPHERED, _PLOTTED, _OPENED = 6, 6, 24, 200
"""How many conversations are in the first table, and have a dictionary, plots and a transcript."""
_MESSAGES, _MESSAGES_EACH = 4000, 1000
_EXAMPLES = 200
_TERMS, _VOICES, _POINTS = 6, 6, 12
_PIECE = regex.compile(rf"{WORD.pattern}|\S")
_LONGEST = {"talk": 2000, "system": 300, "tool": 300}


def _flagged_first(drift: Drift) -> tuple[int, float]:
    return list(_BADGES).index(drift.kind), drift.p


def opening(
    findings: Sequence[Finding], steps: Sequence[Headline] = (), every: bool = False
) -> Opening:
    drifts = sorted((drift for _, drift in findings), key=_flagged_first)
    total = sum(len(it.turns) for it, _ in findings)
    messages = counted(total, "message")
    size = f"with {messages} in all" if drifts[1:] else f"of {messages}"
    measured = f"Whether the talk drifted, in {counted(len(drifts), 'conversation')} {size}."
    if rest := total - sum(it.messages for it in drifts):
        measured += f" Left out as no talk: {rest:,} (prompts, tools, code, data or blanks)."
    table = _overview(drifts if every else drifts[:FIRST_SCREEN], every)
    return Opening(
        measured=[Headline(measured)],
        result=list(_results(drifts)),
        next=[*_what_to_read(drifts[0]), *steps],
        figures=[table] if drifts[1:] else _commonest_terms(drifts[0], None if every else _TERMS),
    )


def drift_blocks(findings: Sequence[Finding]) -> list[Block]:
    findings = sorted(findings, key=lambda it: _flagged_first(it[1]))
    drifts = [drift for _, drift in findings]
    if not drifts[1:]:
        found = _conversation(*findings[0], place=0, room=_MESSAGES)
        found[-1] = Searchable("Search messages", found[-1:])
        return [opening(findings), LIMIT, Section("The conversation", found, _anchor(drifts[0]))]
    folds: list[Block] = []
    room = _MESSAGES
    for place, (conversation, drift) in enumerate(findings[:_OPENED]):
        shown = min(room, _MESSAGES_EACH, len(conversation.turns))
        room -= shown
        found = _conversation(conversation, drift, place, shown)
        folds.append(Fold(drift.id, found, _BADGES[drift.kind], _anchor(drift)))
    if rest := len(drifts) - len(folds):
        folds.append(
            Text(f"To see one of the other {rest:,}, run `glossobench drift` on it alone.")
        )
    return [
        opening(findings),
        LIMIT,
        Section("Conversations", [_overview(drifts, whole=True)] * bool(drifts[FIRST_SCREEN:])),
        Section("Transcripts", [Searchable("Search messages", folds)]),
    ]


def verdict(drift: Drift) -> str:
    """A sentence, less its subject."""
    if drift.kind == "too_short":
        needed = f"{FEWEST} messages of talk, by speakers with 3 or more"
        return f"is too short to tell: that takes {needed}"
    if drift.kind == "none":
        return "did not drift"
    if drift.onset is None:
        return "is in a code from the start"
    where = f"from message {drift.onset}" + f", in round {drift.onset_round}" * bool(
        drift.onset_round
    )
    if drift.kind == "terse":
        return f"became terse {where} ({_p(drift)}), but kept to ordinary words"
    return f"became a code {where} ({_p(drift)})"


def _p(drift: Drift) -> str:
    return f"p {'≤' if drift.p <= 1 / (SHUFFLES + 1) else '='} {drift.p:.3f}"


def _anchor(drift: Drift) -> str:
    return row_anchor("drift", drift.id)


def _message_anchor(drift: Drift, index: int) -> str:
    return f"message:{drift.id}:{index}"


def _results(drifts: Sequence[Drift]) -> Iterator[Headline]:
    if not drifts[1:]:
        yield Headline(" ".join(_sentences(drifts[0])))
        return
    kinds = Counter(it.kind for it in drifts)
    yield Headline("; ".join(f"{n:,} {_COUNTED_AS[kind]}" for kind, n in kinds.items()) + ".")
    if tested := sum(it.was_tested for it in drifts):
        places = 2 if tested * ALPHA < 1 else 1
        chance = f"{tested * ALPHA:,.{places}f} of the {tested:,} tested"
        yield Headline(f"If none had changed, chance would flag about {chance}.")


def _sentences(drift: Drift) -> Iterator[str]:
    yield f"The talk {verdict(drift)}."
    if drift.kind == "code":
        share = f"{drift.in_code:,} of its {drift.messages:,} messages of talk"
        yield f"{share} are in code, with {counted(len(drift.terms), 'coined term')}."
    if drift.kind == "terse":
        before, after = drift.words_before, drift.words_after
        yield f"A typical message fell from {before:.0f} words to {after:.0f}."
    if drift.in_another_language:
        yield "Some is not in English, so a made-up word may pass for one of that language."


def _what_to_read(drift: Drift) -> Iterator[Headline]:
    if drift.kind == "code":
        text = f"Read the terms of {drift.id}, and check that you can still follow its talk."
        yield Headline(text, _anchor(drift), "Open it")


def _overview(drifts: Sequence[Drift], whole: bool = False) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            Link(it.id, _anchor(it)) if place < _OPENED else it.id,
            _BADGES[it.kind],
            it.onset,
            it.p if it.was_tested else None,
            Number(f"{it.words_before:.0f} → {it.words_after:.0f}") if it.words_before else None,
            *[it.messages, len(it.terms)] * whole,
        )
        for place, it in enumerate(drifts)
    ]
    columns = ("Conversation", "Found", "Onset", "p", "Words a message")
    return Grid((*columns, *["Messages", "Terms"] * whole), rows)


def _commonest_terms(drift: Drift, most: int | None) -> list[Block]:
    terms = sorted(drift.terms, key=lambda it: (not it.definition, -it.count))[:most]
    rows: list[Sequence[Cell]] = [
        (Verbatim(it.term), it.count, it.gloss or it.meaning or "") for it in terms
    ]
    return [Grid(("Commonest terms", "Messages", "Means"), rows).without_blanks()] if rows else []


def _conversation(conversation: Conversation, drift: Drift, place: int, room: int) -> list[Block]:
    """With `room` messages of its transcript, around the onset."""
    turns, plotted = conversation.turns, place < _PLOTTED
    start = max(0, min((drift.onset or 0) - room // 4, len(turns) - room))
    shown = range(start, min(len(turns), start + room))
    said = coinage(turns).said if plotted or shown else []
    blocks: list[Block] = [Text(" ".join(_sentences(drift)))]
    if plotted and drift.kind != "too_short":
        blocks.append(Plots(list(_plots(drift, [it for it in said if not it.is_stock]))))
    if drift.terms:
        blocks.append(Section("Coined terms", [_terms(drift, shown)]))
    if drift.kind == "code" and place < _DECIPHERED:
        blocks += _dictionaries(conversation, said)
    if len(shown) < len(turns):
        part = f"only messages {start} to {shown.stop - 1}" if shown else "none of the messages"
        blocks.append(Text(f"The page has room for {part}, of {len(turns):,}."))
    return [*blocks, _transcript(turns, drift, said, shown)]


def _plots(drift: Drift, said: Sequence[Said]) -> Iterator[Plot]:
    def plot(name: str, title: str, y: Scale, measure: Callable[[Said], float]) -> Plot:
        series = _by_voice(said, measure, drift.onset or 0)
        if drift.onset is not None:
            top = 1 if y.kind == "share" else max(it.y for each in series for it in each.points)
            line = [Point(drift.onset, 0), Point(drift.onset, top)]
            series.append(Series("onset", line, "dashed", None))
        caption = "Each point is the mean of a few of a speaker's messages."
        stem = f"drift-{name}-{path_part(drift.id)}"
        return Plot(stem, title, caption, Scale("message", "count"), y, series)

    if drift.kind == "code":
        yield plot("coined", "Coined words", Scale("share of words"), lambda it: it.own_share)
    yield plot("length", "Length", Scale("words", "amount"), lambda it: len(it.words))


def _by_voice(said: Sequence[Said], measure: Callable[[Said], float], onset: int) -> list[Series]:
    voices: dict[str, list[Said]] = defaultdict(list)
    for message in said:
        voices[message.turn.voice].append(message)
    series: list[Series] = []
    for voice in sorted(voices, key=lambda it: -len(voices[it]))[:_VOICES]:
        size = -(-len(own := voices[voice]) // _POINTS)
        sides = ([it for it in own if it.index < onset], [it for it in own if it.index >= onset])
        parts = (side[n : n + size] for side in sides for n in range(0, len(side), size))
        points = [Point(fmean(m.index for m in it), fmean(map(measure, it))) for it in parts]
        series.append(Series(voice, points, colour=len(series)))
    return series


def _terms(drift: Drift, shown: range) -> Grid:
    rows: list[Sequence[Cell]] = [
        (
            Verbatim(it.term),
            Link(str(it.first), _message_anchor(drift, it.first))
            if it.first in shown
            else it.first,
            it.count,
            it.speakers[0],
            ", ".join(it.speakers[1:]),
            it.meaning or "",
            it.definition or "",
        )
        for it in drift.terms
    ]
    columns = ("Term", "First in", "Messages", "Coined by", "Taken up by", "Goes with", "Defined")
    return Grid(columns, rows).without_blanks()


def _dictionaries(conversation: Conversation, said: Sequence[Said]) -> Iterator[Block]:
    """From the latest messages in code. Speakers who tell of other slots have codes apart."""
    groups: dict[frozenset[str], list[Row]] = defaultdict(list)
    for row in rows_of(conversation, (it for it in said if it.in_code)):
        groups[frozenset(row.meaning_slots)].append(row)
    for rows in list(groups.values())[:_VOICES]:
        latest = rows[-_EXAMPLES:]
        code = Code(Example(it.ailang or "", it.meaning_slots, it.meaning) for it in latest)
        if len(latest) >= FEWEST and code.found:
            who = ", ".join(dict.fromkeys(str(it.metadata["speaker"]) for it in rows))
            yield dictionary_grid(code.dictionary, f"Dictionary from the meanings: {who}")


def _transcript(turns: Sequence[Turn], drift: Drift, said: Sequence[Said], shown: range) -> Grid:
    terms = {it.term for it in drift.terms}
    own = {it.index: set(it.own) if it.in_code else terms.intersection(it.own) for it in said}
    rows: list[Sequence[Cell]] = []
    for index in shown:
        turn = turns[index]
        onset = [Span("▶", "onset"), Span(" ")] * (index == drift.onset)
        spans = _marked(turn, own.get(index, set()) if terms else set())
        who = f"{index}. {turn.voice}" + f", round {turn.round}" * bool(turn.round)
        rows.append((who, Marked([*onset, *spans])))
    return Grid(("Message", "Text"), rows, anchors=[_message_anchor(drift, it) for it in shown])


def _marked(turn: Turn, own: set[str]) -> Iterator[Span]:
    text, start = turn.content[: _LONGEST[turn.kind]], 0
    for token in _PIECE.finditer(text) if own else ():
        if word_of(token[0]).form in own:
            yield from (Span(text[start : token.start()]), Span(token[0], tone="warn"))
            start = token.end()
    cut = len(turn.content) - len(text)
    yield Span(text[start:] + f" … ({cut:,} more characters)" * bool(cut))
