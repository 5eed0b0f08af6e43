"""Learnability: how soon a learner picks the language up from examples alone."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise, zip_longest
from statistics import fmean

from pydantic import JsonValue, TypeAdapter

from pytest_glossobench.core.account import Cause
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.language.cases import Row, meaning_key
from pytest_glossobench.learner.meanings import Meaning
from pytest_glossobench.learner.speaker import Learner
from pytest_glossobench.learner.spelling import Spelling
from pytest_glossobench.metrics.similarity import edit_similarity
from pytest_glossobench.models.dialogue import BUILTIN, Ask, Dialogue
from pytest_glossobench.models.request import Message, NoAnswer, Request
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.modes.axes.axis import Axis
from pytest_glossobench.modes.axes.builtin_learner import Attempts, Pupil, Shown
from pytest_glossobench.modes.corpus.builtin_reader import NO_READER, ask
from pytest_glossobench.modes.prompting import fewshot

IDEAL = "ideal"
"""The control beside a model: the score of a learner that is right as soon as any could be."""
_PASSING = 0.5
_FEWEST_KNOWABLE = 0.25
"""If a smaller share of the rows could be known, they would not stand for the language."""


def mean_height(shots: Sequence[int], heights: Sequence[float]) -> float:
    """The area under a curve, divided by its width."""
    if len(shots) == 1:
        return heights[0]
    points = pairwise(zip(shots, heights, strict=True))
    return sum((k1 - k0) * (h0 + h1) / 2 for (k0, h0), (k1, h1) in points) / (shots[-1] - shots[0])


_ATTEMPTS = TypeAdapter(Attempts)


class Learnability(Axis[Attempts]):
    name = "learnability"
    description = "how well a learner writes new messages after seeing only a few examples"
    prompt_files = fewshot.template_files("axis_learn")
    order = 3

    @property
    def learner(self) -> str | None:
        return self.seat(self.setup.reader_else_writer)

    @property
    def is_builtin(self) -> bool:
        alone = self.learner is None and self.setup.any_reader == BUILTIN
        return self.language.config.learner == "builtin" or self.learner == BUILTIN or alone

    @property
    def is_fair(self) -> bool:
        """Whether the score is a share of what could be known, and a free choice is no miss."""
        usual = self.writes and self.settings.score == "exact"
        return self.is_builtin and usual and self.language.scoring_version > 2

    def seats(self, case: Row) -> Mapping[str, ModelSettings]:
        return {} if self.is_builtin else super().seats(case)

    @property
    def writes(self) -> bool:
        return self.settings.direction == "write"

    @cached_property
    def shots(self) -> list[int]:
        return sorted({min(k, len(self.pool)) for k in self.settings.shot_schedule})

    def candidates(self) -> Sequence[Row]:
        return self._within_reach or self._tested

    @cached_property
    def _tested(self) -> list[Row]:
        return [row for row in self.split.tested if self.has_message(row)]

    def left_out(self) -> Mapping[str, Cause]:
        beyond = {row.id for row in self._tested} - {row.id for row in self.candidates()}
        return {**super().left_out(), **dict.fromkeys(beyond, "out_of_reach")}

    @cached_property
    def _within_reach(self) -> list[Row]:
        """The rows with no part that the examples never show. Empty if all are to be tested."""
        if not self.is_fair:
            return []
        pinned = set(self.language.pinned)
        rows = [row for row in self._tested if row.id in pinned or self._shown[-1].holds(row)]
        return rows if len(rows) >= _FEWEST_KNOWABLE * len(self._tested) else []

    @cached_property
    def _shown(self) -> list[Shown]:
        return [Shown(self.pool[:k]) for k in self.shots]

    def _knowable(self, row: Row) -> list[bool]:
        *fewer, most = self._shown
        return [*(each.singles_out(row) for each in fewer), most.holds(row)]

    def lacks(self) -> str | None:
        if not (self.learner or self.is_builtin):
            return NO_READER
        if not self.pool:
            return "no examples to learn from: add rows with an `ailang` and other meanings"
        return None

    def describe(self, case: Row) -> tuple[str, str]:
        return case.meaning if self.writes else self.corpus_message(case), self._target(case)

    def converse(self, case: Row) -> Dialogue[Attempts]:
        if self.is_fair:
            work = partial(self._pupil.attempts, case, self._target(case))
            return (yield from ask("learn", work, _ATTEMPTS))
        if self.is_builtin:
            return Attempts(texts=self._builtin_attempts(case))
        assert self.learner
        turn = Message("user", self._question(case))
        requests = [replace(it, messages=(*it.messages, turn)) for it in self._openings]
        replies = yield [
            Ask(self.learner, f"k={k}", request)
            for k, request in zip(self.shots, requests, strict=True)
        ]
        texts = map(fewshot.plain_answer, replies, requests)
        return Attempts(texts=[self.language.normalize(it) if self.writes else it for it in texts])

    def score(self, case: Row, answer: Attempts) -> Outcome:
        texts = answer.texts
        if len(texts) != len(self.shots):
            raise NoAnswer("parse", "there is not one attempt for each number of examples")
        hits, score, reason = self._hits(texts, case), self._worth(texts, case), ""
        details = {"attempts": texts, "edit_similarity": self._nearness(texts, case)}
        if self.is_fair:
            others = self._messages_by_meaning[meaning_key(case)]
            allowed = zip_longest(texts, answer.allowed[: len(texts)])
            hits = [bool(free or text in others) for text, free in allowed]
            score, reason = self._share_of_knowable(case, hits, answer)
        if not (hits[-1] or answer.at_last):
            reason = f"not produced after {self.shots[-1]} examples"
        return Outcome(
            verdict="review" if reason else "pass",
            score=score,
            reason=reason,
            answer=answer.at_last or texts[-1],
            details=details | {"hits": hits},
        )

    def _share_of_knowable(self, row: Row, hits: list[bool], answer: Attempts) -> tuple[float, str]:
        """With why it falls short, if it does."""
        hits = [*hits[:-1], hits[-1] or bool(answer.at_last)]
        steps = zip_longest(hits, self._knowable(row), answer.shown[: len(hits)], fillvalue=True)
        could = [hit or (known and shown) for hit, known, shown in steps]
        share = mean_height(self.shots, hits) / mean_height(self.shots, [*could[:-1], True])
        worth = min(1 / answer.readings, self.corpus_expressivity[self.corpus_message(row)])
        if share * worth > _PASSING:
            return share * worth, ""
        late = "it took more examples than it need have"
        return share * worth, "the message can also mean something else" if worth < 1 else late

    def score_against(self, outcome: Outcome, other: Row) -> float:
        return self._worth(outcome.details["attempts"], other)

    def free_controls(self, case: Row, outcome: Outcome) -> Mapping[str, float]:
        exact = self.settings.score == "exact" and self.language.scoring_version > 2
        if self.is_fair or not (exact and case.meaning_slots):
            return {}
        return {IDEAL: mean_height(self.shots, self._knowable(case))}

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        accuracy = self._curve(records, "hits")
        details: dict[str, JsonValue] = {
            "learner": "builtin" if self.is_builtin else "model",
            "shots": [*self.shots],
            "accuracy": [*accuracy],
            "edit_similarity": [*self._curve(records, "edit_similarity")],
        }
        steps = (f"{value:.2f} at k={k}" for k, value in zip(self.shots, accuracy, strict=True))
        notes = [f"accuracy {', '.join(steps)}"]
        if self.is_builtin:
            notes[0] += ", by the built-in learner"
        if self.settings.score != "exact":
            notes.append("scored by edit similarity, so a near miss earns part of a hit")
        if (asked := max(self.settings.shot_schedule)) > len(self.pool):
            notes.append(f"k={asked} is cut to the {len(self.pool)} examples that there are")
        distinct = {(meaning_key(row), message) for row, message in self.corpus_messages}
        several = len(distinct) > len({meaning for meaning, _ in distinct})
        if self.writes and several and not self.is_fair:
            notes.append("some meanings have several messages, and only a row's own is a hit")
        warnings = []
        if self.is_fair:
            notes.append("the score is a share of what any learner could know from so few")
            details["out_of_reach"] = left = len(self._tested) - len(self.candidates())
            if left:
                notes.append(f"rows left out, since no example shows one of their parts: {left}")
            if not self._within_reach:
                warnings.append(
                    "No learner could say most of these rows, since the examples never show "
                    "some of their parts. Add rows, and raise the axis's `shot_schedule`."
                )
        return summary.replace(details=details, notes=tuple(notes), warnings=tuple(warnings))

    def written_messages(self, records: Sequence[Record]) -> Mapping[str, str]:
        """None: its messages are the corpus's own."""
        return {}

    def _curve(self, records: Sequence[Record], key: str) -> list[float]:
        missed = [0.0] * len(self.shots)
        curves = [record.details.get(key, missed) for record in records]
        return [fmean(column) for column in zip(*curves, strict=True)]

    def _question(self, row: Row) -> str:
        if self.writes:
            return fewshot.meaning_turn(self.prompts, row.meaning)
        return fewshot.message_turn(self.prompts, self.corpus_message(row))

    def _target(self, row: Row) -> str:
        return (self.corpus_message(row) if self.writes else row.meaning).strip()

    def _hits(self, attempts: Sequence[str], row: Row) -> list[bool]:
        # Case and punctuation are part of a message, but not of an English meaning.
        form = str if self.writes else lambda text: text.lower().rstrip(".!")
        target = form(self._target(row))
        return [form(attempt) == target for attempt in attempts]

    def _worth(self, attempts: Sequence[str], row: Row) -> float:
        heights = (self._hits if self.settings.score == "exact" else self._nearness)(attempts, row)
        return mean_height(self.shots, heights) * self.corpus_expressivity[self.corpus_message(row)]

    def _nearness(self, attempts: Sequence[str], row: Row) -> list[float]:
        return [edit_similarity(attempt, self._target(row)) for attempt in attempts]

    @cached_property
    def _messages_by_meaning(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for row, message in self.corpus_messages:
            found[meaning_key(row)].add(message.strip())
        return found

    @cached_property
    def _pupil(self) -> Pupil:
        return Pupil(self.setup, [self.pool[:k] for k in self.shots])

    def _builtin_attempts(self, row: Row) -> list[str]:
        if not self.writes:
            meaning = Meaning.of_message(self.corpus_message(row))
            return [self._spelling.read(each.say(meaning)).strip() for each in self._learners]
        meaning, between = Meaning.of(row.meaning, row.meaning_slots), " " * self._in_lists
        return [self._spelling.read(each.say(meaning), between).strip() for each in self._learners]

    @cached_property
    def _in_lists(self) -> bool:
        listed = all(row.symbols is not None for row, _ in self.corpus_messages)
        return listed and self.setup.control != "english"

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling()

    @cached_property
    def _learners(self) -> list[Learner]:
        """One for each number of examples. To read, it learns the other way round."""
        examples = []
        for row in self.pool[: self.shots[-1]]:
            if self.writes:
                meaning = Meaning.of(row.meaning, row.meaning_slots)
                said = (row.symbols or ()) if self._in_lists else self._target(row)
            else:
                meaning, said = Meaning.of_message(self.corpus_message(row)), self._target(row)
            examples.append((meaning, self._spelling.write(said)))
        periods = self.language.config.structure.periods
        return [Learner(examples[:k], periods) for k in self.shots]

    @cached_property
    def _openings(self) -> list[Request]:
        english = self.setup.control == "english"
        system = self.prompts.render("axis_learn", writes=self.writes, english=english)
        examples = [(self._question(r), self._target(r)) for r in self.pool[: self.shots[-1]]]
        targets = [self._target(row) for row, _ in self.corpus_messages]
        limit = self.settings.max_new_tokens or fewshot.token_limit(targets)
        stop = fewshot.stops(targets)
        return [
            Request(fewshot.lesson(system, examples[:k]), limit, stop, seed=self.setup.seed)
            for k in self.shots
        ]


MODES = [Learnability]
