"""What the five axes share: their rows, their examples, and the message under test."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from pytest_glossobench.core.blocks import Block
from pytest_glossobench.core.mode import AnswerT, Mode
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import Row, meaning_key
from pytest_glossobench.language.config import Control
from pytest_glossobench.models.dialogue import WRITER, Ask, Dialogue
from pytest_glossobench.models.request import Message, Request
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.modes import fewshot
from pytest_glossobench.modes.axis_config import AxisConfig, AxisKeys, axes_of
from pytest_glossobench.modes.axis_plots import learning_curves, trade_off
from pytest_glossobench.modes.split import Split, sample_rows, shuffled, split_rows

_OWN_READER = "axis_reader"


def expressivities(pairs: Iterable[tuple[Row, str]]) -> dict[str, float]:
    """For each message, 1 / the number of distinct meanings that share it; 0 for a blank one."""
    meanings: dict[str, set[str]] = defaultdict(set)
    for row, message in pairs:
        meanings[message].add(meaning_key(row))
    return {
        message: 1 / len(each) if message.strip() else 0.0 for message, each in meanings.items()
    }


class Axis(Mode[Row, AnswerT]):
    controls: ClassVar[tuple[Control, ...]] = ("english",)
    part_of_ms = True
    config_keys = AxisKeys
    prompt_files = fewshot.template_files("axis_write")

    @cached_property
    def _configured(self) -> dict[str, AxisConfig]:
        return {axis.axis: axis for axis in axes_of(self.language.config)}

    @property
    def settings(self) -> AxisConfig:
        return self._configured[self.name]

    @cached_property
    def split(self) -> Split:
        return split_rows(self.language.rows, self.language.config)

    @property
    def written(self) -> bool:
        """Whether the message under test is the writer's rather than the corpus's."""
        return self.setup.has_writer and self.setup.control != "english"

    def candidates(self) -> Sequence[Row]:
        """The rows that the axis could test, before `max_rows`."""
        return [row for row in self.split.tested if self.written or row.ailang is not None]

    def lacks(self) -> str | None:
        """What the axis needs beyond rows, if that is missing."""
        return None

    @property
    def asked_for(self) -> bool:
        return self.name in self._configured and bool(self.language.rows)

    def skip_reason(self) -> str | None:
        if self.name not in self._configured:
            return "not among the config's axes"
        if not self.language.rows:
            return "no corpus rows"
        if not self.written and all(row.ailang is None for row in self.language.rows):
            return "no row has an `ailang`, and there is no writer"
        return self.lacks() or (None if self.cases() else "no rows are left to test")

    def cases(self) -> Sequence[Row]:
        config = self.language.config
        limits = [n for n in (self.settings.max_rows, config.max_rows) if n is not None]
        return sample_rows(self.candidates(), min(limits, default=None), config.seed)

    def describe(self, case: Row) -> tuple[str, str]:
        return "" if self.written else self.corpus_message(case), ""

    @property
    def weight(self) -> float:
        return self.settings.weight

    def pairing_key(self, case: Row) -> str:
        return case.meaning

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        return [learning_curves(runs), trade_off(runs)]

    def run_notes(self, records: Sequence[Record]) -> Sequence[str]:
        """Only where a model was asked: with none, no row is set aside."""
        return self.split.notes if any(record.exchanges for record in records) else ()

    def written_messages(self, records: Sequence[Record]) -> Mapping[str, str]:
        return {record.id: record.message for record in records if record.verdict != "error"}

    def seats(self, case: Row) -> Mapping[str, ModelSettings]:
        own = self.settings.decoder_model
        return {_OWN_READER: own} if own else {}

    def seat(self, default: str | None) -> str | None:
        """Who answers for this axis: its own `decoder_model`, if it has one."""
        return _OWN_READER if self.settings.decoder_model else default

    def corpus_message(self, row: Row) -> str:
        if self.setup.control == "english":
            return row.ref_nl
        return self.language.normalize(row.ailang or "")

    @cached_property
    def corpus_messages(self) -> list[tuple[Row, str]]:
        english = self.setup.control == "english"
        rows = [row for row in self.language.rows if english or row.ailang is not None]
        return [(row, self.corpus_message(row)) for row in rows]

    @cached_property
    def corpus_expressivity(self) -> dict[str, float]:
        return expressivities(self.corpus_messages)

    @cached_property
    def pool(self) -> list[Row]:
        """The examples, in the order in which prompts take them."""
        return shuffled(self.split.pool, self.setup.seed)

    def message(self, row: Row) -> Dialogue[str]:
        """The message under test. Every axis makes the same request, so it is written once."""
        if not self.written:
            return self.corpus_message(row)
        opening = self._writing
        turn = Message("user", fewshot.meaning_turn(self.prompts, row.meaning))
        request = Request(
            (*opening.messages, turn), opening.max_new_tokens, opening.stop, seed=self.setup.seed
        )
        (reply,) = yield [Ask(WRITER, "write", request, upstream=self.reads)]
        return self.language.normalize(fewshot.plain_answer(reply, request))

    reads: ClassVar[bool] = False
    """The axis scores a reading of the message, not the message itself."""

    @cached_property
    def _writing(self) -> Request:
        examples = [
            (fewshot.meaning_turn(self.prompts, row.meaning), self.corpus_message(row))
            for row in self.pool[: self.language.config.examples]
        ]
        known = [message for _, message in self.corpus_messages]
        compression = self._configured.get("compression")
        # With room for the English, a message that the limit cuts has gained nothing by it.
        room = fewshot.token_limit([*known, *(row.ref_nl for row in self.language.rows)])
        return Request(
            fewshot.lesson(
                self.prompts.render("axis_write", primer=self.language.primer), examples
            ),
            (compression and compression.max_new_tokens) or room,
            fewshot.stops(known),
        )


class MessageAxis(Axis[str]):
    """An axis that scores the message itself, and so covers the whole corpus with no model."""

    def candidates(self) -> Sequence[Row]:
        if self.written:
            return super().candidates()
        return [row for row, _ in self.corpus_messages]

    def converse(self, case: Row) -> Dialogue[str]:
        return self.message(case)

    def seats(self, case: Row) -> Mapping[str, ModelSettings]:
        return {}
