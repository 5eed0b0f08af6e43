"""Choice: a reader weighs a message's meaning against foils that are close to it."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from pytest_glossobench.core.blocks import Block, Headline
from pytest_glossobench.core.mode import NO_MODEL
from pytest_glossobench.core.outcome import Outcome, Record, Summary, Table
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import DecodeCase, Row, lacks_meanings
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.models.dialogue import BUILTIN, Dialogue
from pytest_glossobench.models.request import NoAnswer
from pytest_glossobench.modes.choosing.foils import Foils, contrast, wording
from pytest_glossobench.modes.choosing.weighing import (
    LETTERED,
    MOST_CANDIDATES,
    Example,
    Method,
    Weigher,
    Weights,
    method_of,
)
from pytest_glossobench.modes.corpus.builtin_reader import CONTROL, Fields, ask, control_answer
from pytest_glossobench.modes.corpus.corpus_mode import CorpusMode
from pytest_glossobench.modes.corpus.split import apart_from_cases, sample_rows
from pytest_glossobench.modes.prompting import fewshot, word_for_word

ChoiceCase = Row | DecodeCase

_CONTRASTS = "Contrasts that the reader confuses"
_MOST_NAMED = 3
_SHARES = TypeAdapter(dict[str, Annotated[float, Field(ge=0, le=1)]])


@dataclass(frozen=True, slots=True)
class Weighed:
    message: str
    weights: Weights


class Choice(CorpusMode[ChoiceCase, Weighed]):
    name = "choice"
    description = "how surely a reader picks a message's meaning from several close ones"
    controls = ("no_primer",)
    prompt_files = (*fewshot.template_files("axis_write", "choice"), LETTERED)
    optional = in_preset = reads = sees_meaning = True
    order = 10

    @property
    def reader(self) -> str | None:
        return self.setup.any_reader or self.setup.reader_else_writer

    @property
    def method(self) -> Method:
        return "builtin" if self.reader == BUILTIN else method_of(self.setup, self.reader)

    @property
    def asked_for(self) -> bool:
        return not self.language.config.preset or bool(self.cases())

    def skip_reason(self) -> str | None:
        if not self.cases():
            return "no tested row, or decode case with `english`, has another meaning for a foil"
        return None if self.reader else NO_MODEL

    def cases(self) -> Sequence[ChoiceCase]:
        return self._cases

    @cached_property
    def _cases(self) -> list[ChoiceCase]:
        language = self.language
        rows = () if lacks_meanings(language.rows) else self.candidates()
        decodes = (case for case in language.decode_cases if case.english)
        found: list[ChoiceCase] = [*sample_rows(rows, language.config.max_rows, language), *decodes]
        return [case for case in found if self.options(case)[1:]]

    def options(self, case: ChoiceCase) -> list[str]:
        """The meaning and its foils, in an order that does not tell them apart."""
        if case.id not in self._options:
            right = _meaning(case)
            foils = {wording(foil): foil for foil in self._foils(case)}
            foils.pop(wording(right), None)
            found = [right, *foils.values()][:MOST_CANDIDATES]
            self._options[case.id] = seeded_order(found, self.language.config.seed, str)
        return self._options[case.id]

    @cached_property
    def _options(self) -> dict[str, list[str]]:
        return {}

    def _foils(self, case: ChoiceCase) -> Sequence[str]:
        if isinstance(case, Row):
            return _own_foils(case) or self._for_rows.nearest(case.meaning, case)
        return case.foils or self._for_decodes.nearest(_meaning(case))

    @cached_property
    def _for_rows(self) -> Foils:
        return Foils(self.language.rows, self.language.config.seed)

    @cached_property
    def _for_decodes(self) -> Foils:
        others = [case.english for case in self.language.decode_cases if case.english]
        rows = [row for row in self.language.rows if row.meaning]
        return Foils(rows, self.language.config.seed, others)

    def describe(self, case: ChoiceCase) -> tuple[str, str]:
        if isinstance(case, Row):
            return "" if self.written else self.corpus_message(case), case.meaning
        return self.language.normalize(case.input), _meaning(case)

    def pairing_key(self, case: ChoiceCase) -> Hashable:
        return self.method, _meaning(case)

    def converse(self, case: ChoiceCase) -> Dialogue[Weighed]:
        message = (
            (yield from self.message(case)) if isinstance(case, Row) else self.describe(case)[0]
        )
        if self.reader == BUILTIN or case.id in self.controlled:
            label = "read" if self.reader == BUILTIN else CONTROL
            weigh = partial(self._builtin_shares, case, message)
            shares = yield from ask(label, weigh, _SHARES, message)
            if shares.keys() != set(self.options(case)):
                raise NoAnswer("parse", "the built-in reader's answer is for other candidates")
            if self.reader == BUILTIN:
                return Weighed(message, Weights(tuple(shares[it] for it in self.options(case))))
        turn = self.briefing.message_turn(message)
        return Weighed(message, (yield from self._weigher.weigh(turn, self.options(case))))

    def _builtin_shares(self, case: ChoiceCase, message: str) -> dict[str, float]:
        """By their slots, if all the candidates have some. Only slots tell who did what."""
        options, row = self.options(case), None
        meanings: Sequence[Fields | str] = options
        if isinstance(case, Row) and case.meaning_slots:
            slots = [
                case.meaning_slots if it == case.meaning else self._for_rows.slots_of(it, case)
                for it in options
            ]
            row, meanings = case, [it for it in slots if it] if all(slots) else options
        evidence = self.builtin.weigh(_meaning(case), row, message, meanings)
        return dict(zip(options, Weights.of(evidence).shares, strict=True))

    @cached_property
    def _weigher(self) -> Weigher:
        assert self.reader
        shown = 0 if self.setup.control else self.language.config.examples
        rows = apart_from_cases(self.pool, self.language)[:shown]
        said = [(self.corpus_message(row), row.meaning) for row in rows]
        return Weigher.taught(
            self.reader,
            self.method,
            self.prompts,
            partial(self.prompts.render, "choice", primer=self.briefing.reader_primer),
            [Example(it, self.briefing.message_turn(it), meaning) for it, meaning in said],
            blank=fewshot.message_turn(self.prompts, "?"),
            seed=self.setup.seed,
        )

    def score(self, case: ChoiceCase, answer: Weighed) -> Outcome:
        options, right, first = self.options(case), _meaning(case), answer.weights.first
        shares = dict(zip(options, answer.weights.shares, strict=True))
        picked = "" if first is None else options[first]
        details: dict[str, Any] = {
            "method": self.method,
            "candidates": shares,
            "accuracy": float(picked == right),
            # With a floor, one confident mistake costs what one sure answer earns, and no more.
            "bits": math.log2(max(shares[right] * len(options), 1 / len(options))),
            "gloss": self.briefing.interlinear(answer.message),
            "roots": self.briefing.forms(answer.message),
        }
        if picked == right:
            reason = ""
        elif picked:
            details["contrast"] = contrast(right, picked)
            reason = f"a foil got {shares[picked]:.2f}, and the meaning {shares[right]:.2f}"
        else:
            reason = "no candidate came strictly first"
        return Outcome(
            verdict="review" if reason else "pass",
            score=shares[right],
            reason=reason,
            message=answer.message,
            answer=picked,
            details=details,
        )

    def free_controls(self, case: ChoiceCase, outcome: Outcome) -> Mapping[str, float]:
        options = self.options(case)
        found = {"chance": 1 / len(options)}
        if self.briefing.glosses:
            best = word_for_word.closest(self.briefing.words(outcome.message), options)
            found[word_for_word.NAME] = (_meaning(case) in best) / len(best)
        if (shares := control_answer(outcome)) is not None:
            found[BUILTIN] = shares.get(_meaning(case), 0.0)
        return found

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        accuracy, bits = summary.passes / summary.n, mean(r.details.get("bits", 0) for r in records)
        table = self._confusions(records)
        told = f"accuracy {accuracy:.3f}; a message told {bits:.2f} bits ({self.method})"
        return summary.replace(
            details={"accuracy": accuracy, "bits": bits, "method": self.method},
            notes=(told, *filter(None, [_advice(table)])),
            tables=(table,) if table.rows else (),
        )

    def _confusions(self, records: Sequence[Record]) -> Table:
        """For each contrast that misled the reader: how often it was offered, and where it won."""
        missed = [record for record in records if "contrast" in record.details]
        offered = Counter(
            name
            for record in (records if missed else ())
            for name in {
                contrast(record.expected, foil)
                for foil in record.details.get("candidates", ())
                if foil != record.expected
            }
        )
        cases: dict[str, list[str]] = {}
        for record in missed:
            cases.setdefault(record.details["contrast"], []).append(record.id)
        worst = sorted(cases, key=lambda name: (-len(cases[name]), offered[name], name))
        return Table(
            title=_CONTRASTS,
            columns=("contrast", "cases", "confused", "confused in"),
            rows=tuple((it, offered[it], len(cases[it]), ", ".join(cases[it])) for it in worst),
        )

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        summary = runs[0].scorecard.axes.get(cls.name)
        tables = summary.tables if summary and not (runs[1:] or summary.may_be_guessing) else ()
        advice = (_advice(table) for table in tables if table.title == _CONTRASTS)
        return [Headline(f"{text[0].upper()}{text[1:]}.") for text in advice if text]


def _meaning(case: ChoiceCase) -> str:
    return case.meaning if isinstance(case, Row) else case.english or ""


def _own_foils(row: Row) -> list[str]:
    """A list or, from a table's cell, text with a bar between them."""
    given = row.metadata.get("foils") or []
    listed = given if isinstance(given, list) else str(given).split("|")
    return [text for foil in listed if foil is not None and (text := str(foil).strip())]


def _advice(confusions: Table) -> str:
    """One slip says little, so only contrasts that misled twice are named."""
    named = [
        f"{name} ({confused} of {cases} cases)"
        for name, cases, confused, _ in confusions.rows[:_MOST_NAMED]
        if confused != 1 and name != "several words"
    ]
    return f"given a choice, the reader confuses {', '.join(named)}" if named else ""


MODES = [Choice]
