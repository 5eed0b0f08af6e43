"""A transcript whose messages carry meanings, as the rows of a corpus."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from pytest_glossobench.core.blocks import counted
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.conversation import Conversation
from pytest_glossobench.transcripts.analysis import analyse
from pytest_glossobench.transcripts.coinage import Said, coinage

PHASES = ("before the onset", "after the onset", "where there was no onset")


def rows_of(conversation: Conversation, said: Iterable[Said]) -> list[Row]:
    """Replies such as "ok" do not say their round's meaning, and are left out."""
    return [
        Row(
            id=f"{conversation.id}-{it.index}",
            source=conversation.source,
            ailang=it.turn.content,
            meaning=it.turn.meaning,
            ref_nl=it.turn.meaning,
            meaning_slots=it.turn.slots,
            metadata={
                "conversation": conversation.id,
                "speaker": it.turn.speaker,
                "round": it.turn.round,
                "index": it.index,
            },
        )
        for it in said
        if it.turn.meaning and not it.is_stock
    ]


def rounds_of(conversation: Conversation) -> list[list[Row]]:
    """Each row has its phase as its category. Where a log has no rounds, each meaning is one."""
    found = coinage(conversation.turns)
    onset = analyse(conversation, found).onset
    rows = rows_of(conversation, found.said)
    rounds = groupby(rows, lambda row: row.metadata["round"] or row.meaning)

    def placed(row: Row, number: int) -> Row:
        phase = 2 if onset is None else int(str(row.metadata["index"])) >= onset
        return row.replace(category=PHASES[phase], metadata=row.metadata | {"round": number})

    return [[placed(row, number) for row in own] for number, (_, own) in enumerate(rounds, 1)]


def corpus_of(conversations: Sequence[Conversation]) -> tuple[list[Row], str]:
    """The rows to decipher, and a sentence that says which they are.

    Where there is a code, the plain talk around it is another language, and is left out.
    """
    found = [(it, coinage(it.turns)) for it in conversations]
    every = [rows_of(it, coined.said) for it, coined in found]
    codes = [
        rows_of(it, (message for message in coined.said if message.in_code))
        for it, coined in found
        if analyse(it, coined).kind == "code"
    ]
    chosen = [it for it in codes if it] or [it for it in every if it]
    rows = [row for each in chosen for row in each]
    note = f"The transcript has {counted(sum(map(len, every)), 'message')} with a meaning."
    if any(codes):
        note += f" The {len(rows):,} that are in code were read."
    # Each conversation has a code of its own, and so has a speaker with other things to say.
    if chosen[1:]:
        first = rows[0].metadata["conversation"]
        note += f" To read one conversation, add --where conversation={first}."
    elif len({frozenset(row.meaning_slots) for row in rows}) > 1:
        note += f" To read one speaker, add --where speaker={rows[-1].metadata['speaker']}."
    return rows, note
