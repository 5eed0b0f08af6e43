"""A transcript whose messages carry meanings, as the rows of a corpus."""

from collections.abc import Sequence

from pytest_glossobench.core.blocks import counted
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.conversation import Conversation
from pytest_glossobench.transcripts.analysis import analyse
from pytest_glossobench.transcripts.coinage import Coinage, Said, coinage


def rows_of(conversation: Conversation, said: Sequence[Said]) -> list[Row]:
    """Replies such as "ok" do not say their round's meaning, and are left out."""
    return [
        Row(
            id=f"{conversation.id}-{it.index}",
            source=conversation.source,
            ailang=it.turn.content,
            meaning=it.turn.meaning,
            ref_nl=it.turn.meaning,
            meaning_slots=it.turn.slots,
            metadata={"round": it.turn.round, "speaker": it.turn.speaker, "index": it.index},
        )
        for it in said
        if it.turn.meaning and not it.is_stock
    ]


def code_of(conversation: Conversation, found: Coinage) -> list[Row]:
    return rows_of(conversation, [it for it in found.said if it.in_code])


def corpus_of(conversations: Sequence[Conversation]) -> tuple[list[Row], str]:
    """The rows to decipher, and a sentence that says which they are.

    Where there is a code, the plain talk around it is another language, and is left out.
    """
    found = [(it, coinage(it.turns)) for it in conversations]
    every = [rows_of(it, coined.said) for it, coined in found]
    codes = [code_of(it, coined) for it, coined in found if analyse(it, coined).kind == "code"]
    chosen = [it for it in codes if it] or [it for it in every if it]
    rows = [row for each in chosen for row in each]
    note = f"The transcript has {counted(sum(map(len, every)), 'message')} with a meaning."
    if any(codes):
        note += f" The {len(rows):,} that are in code were read."
    if chosen[1:]:
        note += f" They come from {len(chosen)} conversations, whose codes may differ."
    return rows, note
