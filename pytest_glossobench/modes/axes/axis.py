"""What the five axes share: their settings, their rows, and their part in `ms`."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import ClassVar

from pytest_glossobench.core.blocks import Block
from pytest_glossobench.core.mode import AnswerT
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import NO_MEANINGS, Row, lacks_meanings, meaning_key
from pytest_glossobench.language.config import Control
from pytest_glossobench.models.dialogue import BUILTIN, Dialogue
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.modes.axes.axis_plots import learning_curves, trade_off
from pytest_glossobench.modes.corpus.axis_config import AxisConfig, AxisKeys, axes_of
from pytest_glossobench.modes.corpus.corpus_mode import CorpusMode
from pytest_glossobench.modes.corpus.findings import designers_findings
from pytest_glossobench.modes.corpus.split import sample_rows
from pytest_glossobench.modes.prompting import giveaways

_OWN_READER = "axis_reader"


def expressivities(pairs: Iterable[tuple[Row, str]]) -> dict[str, float]:
    """For each message, 1 / the number of distinct meanings that share it; 0 for a blank one."""
    meanings: dict[str, set[str]] = defaultdict(set)
    for row, message in pairs:
        meanings[message].add(meaning_key(row))
    return {
        message: 1 / len(each) if message.strip() else 0.0 for message, each in meanings.items()
    }


class Axis(CorpusMode[Row, AnswerT]):
    controls: ClassVar[tuple[Control, ...]] = ("english",)
    part_of_ms = True
    config_keys = AxisKeys

    @cached_property
    def _configured(self) -> dict[str, AxisConfig]:
        return {axis.axis: axis for axis in axes_of(self.language.config)}

    @property
    def settings(self) -> AxisConfig:
        return self._configured[self.name]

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
        if lacks_meanings(self.language.rows):
            return NO_MEANINGS
        if not self.written and all(row.ailang is None for row in self.language.rows):
            return "no row has an `ailang`, and there is no writer"
        return self.lacks() or (None if self.cases() else "no rows are left to test")

    def cases(self) -> Sequence[Row]:
        config = self.language.config
        limits = [n for n in (self.settings.max_rows, config.max_rows) if n is not None]
        return sample_rows(self.candidates(), min(limits, default=None), self.language)

    def describe(self, case: Row) -> tuple[str, str]:
        return "" if self.written else self.corpus_message(case), ""

    @property
    def weight(self) -> float:
        """Compressed files have no overall score: it would rise as they were cut."""
        return 0.0 if self.language.originals else self.settings.weight

    def pairing_key(self, case: Row) -> str:
        return case.meaning

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        findings = () if runs[1:] else designers_findings(runs[0])
        return [learning_curves(runs), trade_off(runs), *findings]

    def run_notes(self, records: Sequence[Record]) -> Sequence[str]:
        notes = [*super().run_notes(records)]
        if rows := self._given_away:
            notes.append(
                f"the vocabulary or the spec spells out {len(rows)} tested sentences, such as "
                f"{rows[0].id}, so a reader can copy them. Gloss roots, not sentences"
            )
        if rows := giveaways.padded(self.language.rows):
            notes.append(
                f"in {len(rows)} rows, such as {rows[0].id}, `ref_nl` is over twice as long as "
                "`meaning`. Compression is measured against it, so any padding counts as a gain"
            )
        return notes

    def objections(self, records: Sequence[Record]) -> Sequence[str]:
        many = len(self._given_away) > giveaways.MOST_GIVEN_AWAY * len(self.split.tested)
        applies = many and self.language.scoring_version > 1
        return ["the vocabulary or the spec spells out the tested sentences"] * applies

    @cached_property
    def _given_away(self) -> list[Row]:
        return giveaways.spelled_out(self.language.primer, self.split.tested)

    def written_messages(self, records: Sequence[Record]) -> Mapping[str, str]:
        return {record.id: record.message for record in records if record.verdict != "error"}

    def seats(self, case: Row) -> Mapping[str, ModelSettings]:
        own = self.settings.decoder_model
        return {_OWN_READER: own} if own else {}

    def seat(self, default: str | None) -> str | None:
        """Who answers for this axis: its own `decoder_model`, if it has one."""
        if not (own := self.settings.decoder_model):
            return default
        return BUILTIN if own.backend == BUILTIN else _OWN_READER

    @cached_property
    def corpus_expressivity(self) -> dict[str, float]:
        return expressivities(self.corpus_messages)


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
