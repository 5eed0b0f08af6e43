"""What the modes that test corpus rows share: their examples, and the message under test."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from pydantic import JsonValue

from pytest_glossobench.core.account import Cause
from pytest_glossobench.core.mode import AnswerT, CaseT, Mode
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.language.cases import Row, meaning_key
from pytest_glossobench.models.dialogue import BUILTIN, WRITER, Ask, Dialogue
from pytest_glossobench.models.request import Message, Request
from pytest_glossobench.modes.corpus.axis_config import axes_of
from pytest_glossobench.modes.corpus.builtin_reader import (
    CONTROL_LEARNS,
    REMEDY,
    BuiltinReader,
    control_sample,
    teaching_rows,
)
from pytest_glossobench.modes.corpus.split import Split, shared_meanings, shuffled, split_rows
from pytest_glossobench.modes.prompting import fewshot
from pytest_glossobench.modes.prompting.lookup import Briefing


class CorpusMode(Mode[CaseT, AnswerT]):
    prompt_files = fewshot.template_files("axis_write")
    reads: ClassVar[bool] = False
    """The mode scores a reading of the message, not the message itself."""

    @cached_property
    def briefing(self) -> Briefing:
        return Briefing(self.setup, self.prompts)

    @cached_property
    def split(self) -> Split:
        return split_rows(self.language)

    @property
    def written(self) -> bool:
        """Whether the message under test is the writer's rather than the corpus's."""
        return self.setup.has_writer and self.setup.control != "english"

    def candidates(self) -> Sequence[Row]:
        """The rows that the mode could test, before `max_rows`."""
        rows: Sequence[Row] = self.language.rows
        # The built-in reader needs no examples set aside: it reads each row after the others.
        if self.reader != BUILTIN or self.written or any(row.split == "train" for row in rows):
            rows = self.split.tested
        return [row for row in rows if self.written or self.has_message(row)]

    def has_message(self, row: Row) -> bool:
        """With no writer to fill it in, a message that is missing is a blank one."""
        return row.ailang is not None or self._missing_is_blank

    @cached_property
    def _missing_is_blank(self) -> bool:
        applies = self.language.scoring_version > 2 and not self.setup.has_writer
        return applies and any(row.ailang is not None for row in self.language.rows)

    def left_out(self) -> Mapping[str, Cause]:
        config, cases = self.language.config, {case.id for case in self.cases()}
        others = [row for row in self.language.rows if row.id not in cases]
        if len(others) in (0, len(self.language.rows)):
            return {}
        limited = config.max_rows or any(it.max_rows for it in axes_of(config))
        causes: dict[str, Cause] = {row.id: "inapplicable" for row in self.split.tested}
        if limited:
            causes |= dict.fromkeys((row.id for row in self.candidates()), "max_rows")
        return {row.id: causes.get(row.id, "example") for row in others}

    @property
    def reader(self) -> str | None:
        """The seat that reads the message, if the mode scores a reading."""
        return None

    def learned_fields(self, row: Row) -> Mapping[str, JsonValue]:
        """What the built-in reader learns of a row's meaning."""
        return row.meaning_slots

    @cached_property
    def builtin(self) -> BuiltinReader:
        rows = () if self.setup.control == "no_primer" else teaching_rows(self.language)
        ordered = shuffled(rows, self.setup.seed, self.language)
        most = None if self.reader == BUILTIN else CONTROL_LEARNS
        return BuiltinReader(self.setup, self.learned_fields, ordered[:most])

    @cached_property
    def controlled(self) -> set[str]:
        """The ids of the rows that the built-in reader reads beside a model."""
        rows = [case for case in self.cases() if isinstance(case, Row)]
        return set() if self.reader == BUILTIN else control_sample(rows, self.setup)

    def cluster_of(self, case: CaseT) -> str | None:
        if isinstance(case, Row) and self._shared and meaning_key(case) in self._shared:
            return meaning_key(case)
        return case.cluster

    @cached_property
    def _shared(self) -> set[str]:
        return shared_meanings(self.language)

    def run_notes(self, records: Sequence[Record]) -> Sequence[str]:
        """Only where a model was asked: with none, no row is set aside."""
        kinds = (it.request.get("kind") for record in records for it in record.exchanges)
        if all(kind in ("count", BUILTIN) for kind in kinds):
            return ()
        free = self.briefing.unconstrained_notes(WRITER) if self.written else ()
        return (*self.split.notes, *free)

    @property
    def remedy(self) -> str:
        return REMEDY if self.reader == BUILTIN else self.briefing.remedy

    def corpus_message(self, row: Row) -> str:
        if self.setup.control == "english":
            return row.ref_nl
        return self.language.normalize(row.ailang or "")

    @cached_property
    def corpus_messages(self) -> list[tuple[Row, str]]:
        english = self.setup.control == "english"
        rows = [row for row in self.language.rows if english or self.has_message(row)]
        return [(row, self.corpus_message(row)) for row in rows]

    @cached_property
    def pool(self) -> list[Row]:
        """The examples, in the order in which prompts take them."""
        return shuffled(self.split.pool, self.setup.seed, self.language)

    def message(self, row: Row) -> Dialogue[str]:
        """The message under test. Every mode makes the same request, so it is written once."""
        if not self.written:
            return self.corpus_message(row)
        opening = self._writing
        request = Request(
            (*opening.messages, Message("user", self.briefing.meaning_turn(row.meaning))),
            opening.max_new_tokens,
            opening.stop,
            seed=self.setup.seed,
            grammar=self.briefing.message_grammar(
                WRITER, row.meaning, [*map(str, row.meaning_slots.values())]
            ),
        )
        (reply,) = yield [Ask(WRITER, "write", request, upstream=self.reads)]
        return self.language.normalize(fewshot.plain_answer(reply, request))

    @cached_property
    def _writing(self) -> Request:
        config = self.language.config
        examples = [
            (self.briefing.meaning_turn(row.meaning), self.corpus_message(row))
            for row in self.pool[: config.examples]
        ]
        known = [message for _, message in self.corpus_messages]
        given = [axis.max_new_tokens for axis in axes_of(config) if axis.axis == "compression"]
        # With room for the English, a message that the limit cuts has gained nothing by it.
        room = fewshot.token_limit([*known, *(row.ref_nl for row in self.language.rows)])
        system = self.prompts.render("axis_write", primer=self.briefing.writer_primer)
        return Request(
            fewshot.lesson(system, examples), next(filter(None, given), room), fewshot.stops(known)
        )
