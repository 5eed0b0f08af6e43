"""How fast a newcomer learns a code: a curve over the rounds that it has seen.

Before each tested message it sees the k rounds just before, so every point of the curve is on the
same messages. Those are a corpus's last third, and all of a transcript's that have a meaning.
"""

from abc import abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import chain, pairwise
from pathlib import Path
from typing import ClassVar

from pydantic import JsonValue, TypeAdapter

from pytest_glossobench.core.blocks import (
    Block,
    Headline,
    Plots,
    Point,
    Scale,
    Series,
    counted,
    plot_of,
)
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
from pytest_glossobench.modes.choosing.weighing import (
    LETTERED,
    Example,
    Weigher,
    Weights,
    method_of,
)
from pytest_glossobench.modes.corpus.split import sample_rows
from pytest_glossobench.modes.prompting import fewshot
from pytest_glossobench.transcripts.corpus import PHASES, rounds_of
from pytest_glossobench.transcripts.words import Sort, parts_of_speech, words_of

_FOILS = 3
_PROMPT = Path(__file__).with_name("prompts") / "veyru_newcomer.j2"
_LONGEST_HISTORY = 32
"""In rounds, for a transcript."""
_CAPTION = (
    "Each message among its meaning and up to three close ones, after seeing the messages and "
    "meanings of the rounds just before. Bands are 95% intervals."
)

Rounds = list[list[Row]]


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
    def _games(self) -> list[Rounds]:
        """The corpus or, failing that, each conversation."""
        rounds: dict[int, list[Row]] = {}
        for row in sorted(self.language.rows, key=lambda row: row.id):
            if (number := _round_of(row)) is not None:
                rounds.setdefault(number, []).append(row)
        if self.language.rows:
            return [[rounds[number] for number in sorted(rounds)]]
        return [*map(rounds_of, self.language.conversations)]

    @cached_property
    def _places(self) -> dict[str, tuple[Rounds, int]]:
        return {
            row.id: (game, place)
            for game in self._games
            for place, rows in enumerate(game)
            for row in rows
        }

    @cached_property
    def _most_seen(self) -> int:
        most = max(map(len, self._games), default=0) * 2 // 3
        return most if self.language.rows else min(most, _LONGEST_HISTORY)

    @property
    def _schedule(self) -> list[int]:
        most = self._most_seen
        return sorted({0, most, *(2**power for power in range(most.bit_length()))})

    def skip_reason(self) -> str | None:
        if not self._most_seen:
            return "needs messages with meanings, from two or more values of `round`"
        return None if self.cases() else "no tested row has another meaning for a foil"

    def cases(self) -> Sequence[Row]:
        return self._tested

    @cached_property
    def _tested(self) -> Sequence[Row]:
        first = self._most_seen if self.language.rows else 0
        tested = [row for game in self._games for rows in game[first:] for row in rows]
        with_foils = [row for row in tested if self._candidates(row)[1:]]
        return sample_rows(with_foils, self.language.config.max_rows, self.language)

    def _like(self, row: Row, rounds: Rounds) -> list[Row]:
        """Each role has a code of its own, and its rows have slots of their own."""
        slots = row.meaning_slots.keys()
        return [it for rows in rounds for it in rows if it.meaning_slots.keys() == slots]

    def _history(self, row: Row, seen: int) -> list[Row]:
        game, end = self._places[row.id]
        if self.language.scoring_version < 3:
            end = self._most_seen  # It hid from the newcomer a code that came late.
        return self._like(row, game[max(0, end - seen) : end])

    def _candidates(self, row: Row) -> list[Row]:
        """With the other meanings that share most slots, in an order that tells nothing."""

        def shuffled(rows: Sequence[Row]) -> list[Row]:
            return seeded_order(rows, self.language.config.seed, lambda it: row.id + it.meaning)

        def differences(other: Row) -> int:
            return sum(it != other.meaning_slots[slot] for slot, it in row.meaning_slots.items())

        others = {it.meaning: it for it in self._like(row, self._places[row.id][0])}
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
            score=area / self._most_seen,
            reason="" if first == right else "with all the history, the meaning was not first",
            answer="" if first is None else meanings[first],
            details={"curve": {str(k): it for k, it in curve.items()}, "candidates": [*meanings]},
        )

    def describe(self, case: Row) -> tuple[str, str]:
        return case.ailang or "", case.meaning

    def cluster_of(self, case: Row) -> str:
        """A round's cures share their face, duration and intensity."""
        conversation = "" if self.language.rows else f"{case.metadata['conversation']}, "
        return f"{conversation}round {_round_of(case)}"

    def pairing_key(self, case: Row) -> Hashable:
        return case.id, case.meaning

    def free_controls(self, case: Row, outcome: Outcome) -> Mapping[str, float]:
        return {"chance": 1 / len(self._candidates(case))}

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        """A transcript also has a curve for each side of the onset."""
        curve = self._curve(records)
        course = ", ".join(f"{it.rounds}: {it.score:.2f}" for it in curve)
        details: dict[str, JsonValue] = {"curve": [it.model_dump(mode="json") for it in curve]}
        if not self.language.rows:
            details["curves"] = {
                name: [it.model_dump(mode="json") for it in self._curve(own)]
                for name in PHASES
                if (own := [it for it in records if it.category == name])
            }
        return summary.replace(details=details, notes=(f"by rounds of history seen, {course}",))

    def _curve(self, records: Sequence[Record]) -> list[CurvePoint]:
        clusters = {record.id: record.cluster or record.id for record in records}
        curve = []
        for seen in self._schedule:
            scores = {record.id: _share(record, seen) for record in records}
            ci = mean_interval(scores, clusters).ci
            curve.append(CurvePoint(rounds=seen, score=sum(scores.values()) / len(scores), ci=ci))
        return curve

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        series: list[Series] = []
        for run, mode in ((run, mode) for run in runs for mode in MODES):
            summary = run.scorecard.axes.get(mode.name)
            if not summary or "curve" not in summary.details:
                continue
            stored = summary.details.get("curves", {"": summary.details["curve"]})
            curves = TypeAdapter(dict[str, list[CurvePoint]]).validate_python(stored)
            for phase, curve in curves.items():
                count = sum((it.mode, it.category) == (mode.name, phase) for it in run.records)
                part = f" {phase} ({counted(count, 'message')})" * bool(phase)
                label = f"{run.label}: " * bool(runs[1:]) + mode.who + part
                points = [Point(it.rounds, it.score, y_ci=it.ci) for it in curve]
                series.append(Series(label, points, "band", len(series)))
            chance = summary.controls["chance"].score
        if not series:
            return ()
        most = max(int(it.points[-1].x) for it in series)
        gains = [
            f"{it.label} went from {it.points[0].y:.2f} to {it.points[-1].y:.2f}" for it in series
        ]
        text = f"As a newcomer who sees no rounds and then up to {most}, {'; '.join(gains)}."
        series.append(Series("chance", [Point(0, chance), Point(most, chance)], "chance", None))
        x, y = Scale("rounds of history seen", "count"), Scale("share given to the right meaning")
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
        message, candidates = row.ailang or "", self._candidates(row)
        # Newest first, since the earlier example wins a tie and codes get shorter with time.
        history = self._history(row, seen)[::-1]
        knows_english = self.language.scoring_version >= 3
        if knows_english:
            # Sentences and a code are two languages, and no one grammar fits both.
            alike = [it for it in history if _is_sentence(it.ailang) == _is_sentence(message)]
            history = alike or history
            # Unless the history shows that this team's words do not mean what they say.
            borne_out = sum(bool(_words(it.ailang) & _words(it.meaning)) for it in alike)
            knows_english = borne_out * 2 >= len(alike)
        if (key := tuple(it.id for it in history)) not in self._learners:
            self._learners[key] = Learner([(_meaning(it), it.ailang or "") for it in history])
        fits = self._learners[key].fits(message, [*map(_meaning, candidates)])
        shared = [knows_english * len(_words(message) & _words(it.meaning)) for it in candidates]
        ranks = list(zip(shared, fits, strict=True))
        return Weights(tuple((it == max(ranks)) / ranks.count(max(ranks)) for it in ranks))


def _meaning(row: Row) -> Meaning:
    return Meaning.of(slots=row.meaning_slots) if row.meaning_slots else Meaning.of(row.meaning)


@lru_cache(maxsize=4096)
def _words(text: str | None) -> frozenset[str]:
    """The English ones that carry something, less their endings."""
    found = (it.form for it in words_of(text or "") if it.sort in (Sort.ENGLISH, Sort.NUMBER))
    return frozenset(min(chain([it], *parts_of_speech(it).values()), key=len) for it in found)


@lru_cache(maxsize=4096)
def _is_sentence(text: str | None) -> bool:
    sorts = [it.sort for it in words_of(text or "")]
    english = sum(it in (Sort.ENGLISH, Sort.GRAMMAR) for it in sorts)
    return english * 2 > len(sorts) and (Sort.GRAMMAR in sorts or english > 4)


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
