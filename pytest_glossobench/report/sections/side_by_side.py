"""Several runs: who won, their scores in one table, and their paired differences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Fold,
    Grid,
    Headline,
    Opening,
    Section,
    Term,
    Text,
    with_interval,
)
from pytest_glossobench.core.score import Score
from pytest_glossobench.files.printing import listed
from pytest_glossobench.report.sections.checklist import parity
from pytest_glossobench.report.sections.findings import KEY, Duel
from pytest_glossobench.report.sections.opening import standing
from pytest_glossobench.report.sections.scores import doubted, scores_of, strip_of
from pytest_glossobench.report.sections.subject import FEW, Subject
from pytest_glossobench.report.sections.wording import about, term_of, title_of
from pytest_glossobench.results.compare.comparison import compare_runs
from pytest_glossobench.results.compare.vocabulary_changes import EntryChange

_MOST_RANKED = 8


def scores_grid(subjects: Sequence[Subject], *, intervals: bool = True) -> Grid:
    figures = [subject.run.scorecard.scores() for subject in subjects]
    scores = scores_of(subject.run.scorecard for subject in subjects)
    labels = [subject.label for subject in subjects]

    def cell(score: Score | None) -> Cell:
        return score.score if score and not intervals else with_interval(score)

    if len(subjects) > FEW:
        rows = zip(labels, figures, strict=True)
        return Grid(
            ("Run", *scores), [(it, *map(cell, map(each.get, scores))) for it, each in rows]
        )
    wide = [
        (Term(name, about(it)), *(cell(each.get(name)) for each in figures))
        for name, it in scores.items()
    ]
    return Grid(("Mode", *labels), wide, total="ms")


def score_blocks(subjects: Sequence[Subject]) -> list[Block]:
    full = scores_grid(subjects)
    if len(subjects) <= FEW:
        return [Text("With 95% intervals."), full]
    brief = scores_grid(subjects, intervals=False)
    return [
        Text("A row for each run, as in groups.csv."),
        brief,
        Fold("With 95% intervals", [full]),
    ]


def _duel(a: Subject, b: Subject) -> Duel:
    return Duel(compare_runs(a.run, b.run), (a.run, b.run), (a.label, b.label))


@dataclass(frozen=True)
class SideBySide:
    subjects: Sequence[Subject]

    @cached_property
    def duels(self) -> list[Duel]:
        """The first run against each other."""
        return [_duel(self.subjects[0], other) for other in self.subjects[1:]]

    def opening(self, headlines: Sequence[Headline]) -> Opening:
        more = Headline("See the size of each difference.", "differences", "Differences")
        doubts = list(self._doubts())
        if self.subjects[2:]:
            measured = Headline(f"{len(self.subjects)} runs, each with its own scores.")
            result = [*self._ranks(), *headlines]
            return Opening([measured], result, [more], [self._top()], doubts=doubts)
        (duel,), (a, b) = self.duels, self.duels[0].names
        measured = Headline(f"Two runs, on the cases that they share: A is {a}, and B is {b}.")
        contrasts = duel.comparison.contrasts
        rows = [
            (term_of(it), contrasts[name].a, contrasts[name].b, duel.finding(name))
            for name, it in duel.scores.items()
            if it.of_cases or duel.winner(name) is not None
        ]
        glance = Grid(("Test", "A", "B", "Finding"), rows, total=title_of("ms"))
        result = [Headline(" ".join(duel.sentences())), *headlines]
        steps = [*_entry_step(duel.comparison.entries), more]
        return Opening([measured], result, steps, [glance], doubts=doubts)

    def difference_blocks(self) -> list[Block]:
        first = self.subjects[0].label
        parts = {f"{first} (A) minus {it.names[1]} (B)": it.blocks() for it in self.duels}
        key = Text(KEY + " Nothing is corrected across runs." * (len(parts) > 1))
        if len(self.subjects) <= FEW:
            return [key, *(Section(title, blocks) for title, blocks in parts.items())]
        rows = [(it.names[1], " ".join(it.sentences())) for it in self.duels]
        folds = [Fold(title, blocks) for title, blocks in parts.items()]
        return [key, Grid((f"{first} against", "Finding"), rows), Fold("Each in full", folds)]

    def _doubts(self) -> Iterator[Headline]:
        runs = [subject.run for subject in self.subjects]
        if not (fair := parity(runs)).met:
            yield Headline(f"No parity. {fair.reason}")
        if partial := [run.label for run in runs if run.scorecard.extent != "whole"]:
            yield Headline(f"Only some of the cases ran in {listed(partial)}.")
        warned = {name for run in runs for name in doubted(run.scorecard)}
        if names := [title_of(it) for it in scores_of(r.scorecard for r in runs) if it in warned]:
            text = f"One run or more has a warning that bears on {listed(names)}."
            yield Headline(text, "notices", "Warnings")

    @cached_property
    def _ranking(self) -> tuple[str, list[tuple[Subject, Score]]]:
        """By ms where it is one sum in all, or else by the mode that the most runs have."""
        cards = [subject.run.scorecard for subject in self.subjects]
        figures = [card.scores() for card in cards]
        one_sum = len({tuple(card.weights.items()) for card in cards}) == 1
        names = ["ms"] * one_sum + [name for card in cards for name in card.axes]
        name = max(names, key=lambda name: sum(name in each for each in figures), default="ms")
        pairs = zip(self.subjects, figures, strict=True)
        scores = [(subject, each[name]) for subject, each in pairs if name in each]
        return name, sorted(scores, key=lambda each: -each[1].score)

    def _ranks(self) -> Iterator[Headline]:
        name, ranked = self._ranking
        if not ranked[1:]:
            return
        (best, high), (second, _), (worst, low) = *ranked[:2], ranked[-1]
        what = "overall score (ms)" if name == "ms" else name
        if high.score == low.score:
            yield Headline(f"The runs have the same {what}, {high.score:.3f}.")
            return
        text = f"{best.label} has the highest {what}, {high.score:.3f}, and {worst.label} the "
        text += f"lowest, {low.score:.3f}."
        if name in (duel := _duel(best, second)).scores:
            verdict = "significant" if duel.winner(name) == 0 else "not significant"
            doubt = ", and that score is in doubt" if name in duel.doubts else ""
            text += f" Its lead over the next, {second.label}, is {verdict}{doubt}."
        yield Headline(text)

    def _top(self) -> Grid:
        name, ranked = self._ranking
        rows = [
            (
                Term(it.label),
                score.score,
                strip_of(score),
                standing(score, it.run.scorecard),
            )
            for it, score in ranked[:_MOST_RANKED]
        ]
        which = "Run" if len(rows) == len(ranked) else f"The highest {len(rows)} of {len(ranked)}"
        return Grid((which, title_of(name), "95% interval", "Standing"), rows)


def _entry_step(entries: Sequence[EntryChange]) -> Iterator[Headline]:
    if entries:
        top = entries[0]
        count = "One vocabulary entry differs:"
        if entries[1:]:
            count = f"{len(entries):,} vocabulary entries differ. The one that matters most is"
        text = f"{count} {top.described('in A', 'in B')} (A minus B: {top.effect})."
        yield Headline(text, "differences", "Entries")
