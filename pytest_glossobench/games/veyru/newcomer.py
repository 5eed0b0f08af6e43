"""How fast a newcomer learns an exported game's code: a curve over the rounds that it has seen.

The last third of the rounds is tested. The newcomer sees the k rounds just before them, so every
point of the curve is on the same messages.
"""

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import ClassVar

from pytest_glossobench.core.blocks import Block, Headline, Plots, Point, Scale, Series, plot_of
from pytest_glossobench.core.mode import NO_MODEL, Mode
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.cases import Row
from pytest_glossobench.learner.meanings import Meaning
from pytest_glossobench.learner.speaker import Learner
from pytest_glossobench.metrics.intervals import mean_interval
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.models.dialogue import Dialogue
from pytest_glossobench.modes import fewshot
from pytest_glossobench.modes.split import sample_rows
from pytest_glossobench.modes.weighing import LETTERED, Example, Weigher, Weights, method_of

_FOILS = 3
_PROMPT = Path(__file__).with_name("prompts") / "veyru_newcomer.j2"
_CAPTION = (
    "The messages of the game's last rounds, each among its meaning and up to three close ones, "
    "after seeing the messages and meanings of the rounds just before. Bands are 95% intervals."
)


class CurvePoint(Frozen):
    rounds: int
    score: float
    ci: tuple[float, float] | None


def _round_of(row: Row) -> int | None:
    number = str(row.metadata.get("round"))
    return int(number) if number.isdecimal() and row.ailang and row.meaning else None


class _Newcomer(Mode[Row, list[Weights]]):
    optional = True
    repeatable = False
    order = 21
    who: ClassVar[str]

    @abstractmethod
    def _weigh(self, row: Row, seen: int) -> Dialogue[Weights]:
        """The row's candidates, after this many rounds of history."""

    @cached_property
    def _by_round(self) -> list[list[Row]]:
        rounds: dict[int, list[Row]] = {}
        for row in sorted(self.language.rows, key=lambda row: row.id):
            if (number := _round_of(row)) is not None:
                rounds.setdefault(number, []).append(row)
        return [rounds[number] for number in sorted(rounds)]

    @property
    def _untested_rounds(self) -> int:
        return len(self._by_round) * 2 // 3

    @property
    def _schedule(self) -> list[int]:
        most = self._untested_rounds
        return sorted({0, most, *(2**power for power in range(most.bit_length()))})

    def skip_reason(self) -> str | None:
        if not self._untested_rounds:
            return "needs messages from two or more values of `round`, as veyru export writes them"
        return None if self.cases() else "no tested row has another meaning for a foil"

    def cases(self) -> Sequence[Row]:
        tested = [row for rows in self._by_round[self._untested_rounds :] for row in rows]
        with_foils = [row for row in tested if self._candidates(row)[1:]]
        return sample_rows(with_foils, self.language.config.max_rows, self.language)

    def _like(self, row: Row, rounds: Sequence[Sequence[Row]]) -> list[Row]:
        """Each role has a code of its own, and its rows have slots of their own."""
        slots = row.meaning_slots.keys()
        return [it for rows in rounds for it in rows if it.meaning_slots.keys() == slots]

    def _history(self, row: Row, seen: int) -> list[Row]:
        end = self._untested_rounds
        return self._like(row, self._by_round[end - seen : end])

    def _candidates(self, row: Row) -> list[Row]:
        """With the other meanings that share most slots, in an order that tells nothing."""

        def shuffled(rows: Sequence[Row]) -> list[Row]:
            return seeded_order(rows, self.language.config.seed, lambda it: row.id + it.meaning)

        def differences(other: Row) -> int:
            return sum(it != other.meaning_slots[slot] for slot, it in row.meaning_slots.items())

        others = {it.meaning: it for it in self._like(row, self._by_round)}
        del others[row.meaning]
        return shuffled([row, *sorted(shuffled(list(others.values())), key=differences)[:_FOILS]])

    def converse(self, case: Row) -> Dialogue[list[Weights]]:
        curve = []
        for seen in self._schedule:
            curve.append((yield from self._weigh(case, seen)))
        return curve

    def score(self, case: Row, answer: list[Weights]) -> Outcome:
        """The area under the row's curve, over the range of history."""
        meanings = [it.meaning for it in self._candidates(case)]
        right, first = meanings.index(case.meaning), answer[-1].first
        curve = {k: it.shares[right] for k, it in zip(self._schedule, answer, strict=True)}
        area = sum((b - a) * (curve[a] + curve[b]) / 2 for a, b in pairwise(curve))
        return Outcome(
            verdict="pass" if first == right else "review",
            score=area / self._untested_rounds,
            reason="" if first == right else "with all the history, the meaning was not first",
            answer="" if first is None else meanings[first],
            details={"curve": {str(k): it for k, it in curve.items()}, "candidates": [*meanings]},
        )

    def describe(self, case: Row) -> tuple[str, str]:
        return case.ailang or "", case.meaning

    def cluster_of(self, case: Row) -> str:
        """A round's cures share their face, duration and intensity."""
        return f"round {_round_of(case)}"

    def pairing_key(self, case: Row) -> Hashable:
        return case.id, case.meaning

    def free_controls(self, case: Row, outcome: Outcome) -> Mapping[str, float]:
        return {"chance": 1 / len(self._candidates(case))}

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        clusters = {record.id: record.cluster or record.id for record in records}
        curve = []
        for seen in self._schedule:
            scores = {record.id: _share(record, seen) for record in records}
            ci = mean_interval(scores, clusters).ci
            curve.append(CurvePoint(rounds=seen, score=sum(scores.values()) / len(scores), ci=ci))
        course = ", ".join(f"{it.rounds}: {it.score:.2f}" for it in curve)
        return summary.replace(
            details={"curve": [point.model_dump(mode="json") for point in curve]},
            notes=(f"by rounds of history seen, {course}",),
        )

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        series: list[Series] = []
        sentences = []
        for run, mode in ((run, mode) for run in runs for mode in MODES):
            summary = run.scorecard.axes.get(mode.name)
            if summary and isinstance(stored := summary.details.get("curve"), list):
                curve = [CurvePoint.model_validate(point) for point in stored]
                label = f"{run.label}: {mode.who}" if runs[1:] else mode.who
                points = [Point(it.rounds, it.score, y_ci=it.ci) for it in curve]
                series.append(Series(label, points, "band", len(series)))
                sentences.append(f"{label} went from {points[0].y:.2f} to {points[-1].y:.2f}")
                chance = summary.controls["chance"].score
        if not series:
            return ()
        most = max(int(it.points[-1].x) for it in series)
        series.append(Series("chance", [Point(0, chance), Point(most, chance)], "chance", None))
        x, y = Scale("rounds of history seen", "count"), Scale("share given to the right meaning")
        text = f"As a newcomer to this code, {', and '.join(sentences)} in {most} rounds."
        plot = plot_of("newcomer", "How fast a newcomer learns the code", _CAPTION, x, y, series)
        return [*[Headline(f"{text} Chance is {chance:.2f}.")] * (not runs[1:]), Plots(plot)]


def _share(record: Record, seen: int) -> float:
    """An error scores 0 at every point."""
    curve = record.details.get("curve")
    share = curve.get(str(seen)) if isinstance(curve, dict) else None
    return share if isinstance(share, int | float) else 0.0


class LearnerAsNewcomer(_Newcomer):
    name = "newcomer"
    description = "how fast the built-in learner picks up a game's code from its earlier rounds"
    who = "the built-in learner"

    @cached_property
    def _learners(self) -> dict[tuple[str, ...], Learner]:
        return {}

    def _weigh(self, row: Row, seen: int) -> Dialogue[Weights]:
        """It picks the meaning that it would itself say most alike. Ties share the point."""
        yield from ()
        # Newest first, since the earlier example wins a tie and codes get shorter with time.
        history = self._history(row, seen)[::-1]
        if (key := tuple(it.id for it in history)) not in self._learners:
            self._learners[key] = Learner([(_meaning(it), it.ailang or "") for it in history])
        fits = self._learners[key].fits(row.ailang or "", [*map(_meaning, self._candidates(row))])
        return Weights(tuple((fit == max(fits)) / fits.count(max(fits)) for fit in fits))


def _meaning(row: Row) -> Meaning:
    return Meaning.of(slots=row.meaning_slots) if row.meaning_slots else Meaning.of(row.meaning)


class ReaderAsNewcomer(_Newcomer):
    name = "newcomer_choice"
    description = "how fast a reader picks up a game's code from its earlier rounds, by choice"
    who = "the reader"
    prompt_files = (*fewshot.template_files(), _PROMPT, LETTERED)

    def skip_reason(self) -> str | None:
        return super().skip_reason() or (None if self.setup.reader_else_writer else NO_MODEL)

    def pairing_key(self, case: Row) -> Hashable:
        return method_of(self.setup, self.setup.reader_else_writer), super().pairing_key(case)

    def _weigh(self, row: Row, seen: int) -> Dialogue[Weights]:
        seat = self.setup.reader_else_writer
        assert seat
        history = [(it.ailang or "", it.meaning) for it in self._history(row, seen)]
        weigher = Weigher.taught(
            seat,
            method_of(self.setup, seat),
            self.prompts,
            partial(self.prompts.render, _PROMPT.stem),
            [Example(it, self._turn(it), meaning) for it, meaning in history],
            blank=self._turn(""),  # Not "?", which teams do use as a code.
            seed=self.setup.seed,
        )
        meanings = [it.meaning for it in self._candidates(row)]
        return (yield from weigher.weigh(self._turn(row.ailang), meanings, f"{seen} rounds seen"))

    def _turn(self, message: str | None) -> str:
        return fewshot.message_turn(self.prompts, message or "")


MODES = (LearnerAsNewcomer, ReaderAsNewcomer)
