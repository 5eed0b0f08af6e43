"""Several runs: who won, their scores in one table, and their paired differences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Facts,
    Fold,
    Grid,
    Headline,
    Number,
    Opening,
    Section,
    Term,
    Text,
    counted,
    interval,
    with_interval,
)
from pytest_glossobench.report.checklist import parity
from pytest_glossobench.report.findings import discords, parity_sentence, winner_sentences
from pytest_glossobench.report.scores import all_estimates, estimates, modes_of, strip_of
from pytest_glossobench.report.study import GROUPS
from pytest_glossobench.report.subject import FEW, Subject
from pytest_glossobench.report.wording import listed, meaning_of, title_of
from pytest_glossobench.results.comparison import ALPHA, Comparison, Contrast, compare_runs
from pytest_glossobench.results.vocabulary_changes import EntryChange

_MOST_RANKED = 8
_ABOUT = (
    "A is the first run. Each difference is A minus B, as a mean over their shared cases. It is "
    f"significant when p, from a paired test, is at most {ALPHA}. The p-values are "
    "Holm-corrected across the modes, and across the structure measures, but not across runs."
)


def scores_grid(subjects: Sequence[Subject]) -> Grid:
    figures = [all_estimates(subject.run.scorecard) for subject in subjects]
    names = modes_of(figures)
    if len(subjects) > FEW:
        long = [
            (subject.label, *(with_interval(each.get(name)) for name in names))
            for subject, each in zip(subjects, figures, strict=True)
        ]
        return Grid(("Run", *names), long)
    wide = [
        (Term(name, meaning_of(name)), *(with_interval(each.get(name)) for each in figures))
        for name in names
    ]
    return Grid(("Mode", *(subject.label for subject in subjects)), wide, total="ms")


def score_blocks(subjects: Sequence[Subject]) -> list[Block]:
    full = scores_grid(subjects)
    if len(subjects) <= FEW:
        return [Text("With 95% intervals."), full]
    figures = [all_estimates(subject.run.scorecard) for subject in subjects]
    rows = [
        (
            subject.label,
            *(it.score if (it := each.get(name)) else None for name in full.columns[1:]),
        )
        for subject, each in zip(subjects, figures, strict=True)
    ]
    about = Text(f"A row for each run, as in {GROUPS}.")
    return [about, Grid(full.columns, rows), Fold("With 95% intervals", [full])]


@dataclass(frozen=True)
class SideBySide:
    subjects: Sequence[Subject]

    @cached_property
    def comparisons(self) -> dict[str, Comparison]:
        """The first run against each other, by the other's label."""
        first, *others = self.subjects
        return {other.label: compare_runs(first.run, other.run) for other in others}

    def opening(self, headlines: Sequence[Headline]) -> Opening:
        fair = parity([subject.run for subject in self.subjects])
        conditions = "They had the same conditions." if fair.met else fair.reason
        more = Headline("See the size of each difference.", "differences", "Differences")
        if self.subjects[2:]:
            measured = f"{len(self.subjects)} runs, each with its own scores. {conditions}"
            return Opening(
                [Headline(measured)], [*self._ranks(), *headlines], [more], [self._top()]
            )
        a, (b, comparison) = self.subjects[0].label, *self.comparisons.items()
        measured = f"Two runs, compared on the cases that they share: A is {a}, and B is {b}."
        result = [Headline(" ".join(winner_sentences(comparison, a, b))), *headlines]
        steps = [*_entry_step(comparison.entries), more]
        if any(subject.run.scorecard.warnings() for subject in self.subjects):
            steps.insert(0, Headline("Some scores are in doubt.", "notices", "Warnings"))
        rows = [
            (Term(title_of(mode), meaning_of(mode)), it.a, it.b, _finding(it, a, b))
            for mode, it in _in_order(comparison)
            if mode not in comparison.structure or it.finding != "not_significant"
        ]
        glance = Grid(("Test", "A", "B", "Finding"), rows, total=title_of("ms"))
        return Opening([Headline(f"{measured} {conditions}")], result, steps, [glance])

    def difference_blocks(self) -> list[Block]:
        first = self.subjects[0].label
        parts = {
            f"{first} (A) minus {other} (B)": _differences(it, first, other)
            for other, it in self.comparisons.items()
        }
        if len(self.subjects) <= FEW:
            return [Text(_ABOUT), *(Section(title, blocks) for title, blocks in parts.items())]
        rows = [
            (other, *(_won(it, finding) for finding in ("a_better", "b_better", "no_answers")))
            for other, it in self.comparisons.items()
        ]
        columns = ("B", f"{first} (A) is significantly better on", "B is significantly better on")
        grid = Grid((*columns, "No answers on"), rows).without_blanks()
        folds = [Fold(title, blocks) for title, blocks in parts.items()]
        return [Text(_ABOUT), grid, Fold("Each comparison in full", folds)]

    @cached_property
    def _ranking(self) -> tuple[str, list[tuple[Subject, float]]]:
        """By ms where it is one sum in all, or else by the score that the most runs have."""
        figures = [estimates(subject.run.scorecard) for subject in self.subjects]
        sums = {tuple(subject.run.scorecard.weights.items()) for subject in self.subjects}
        names = ["ms"] * (len(sums) == 1) + [it for it in modes_of(figures) if it != "ms"]
        name = max(names, key=lambda name: sum(name in each for each in figures), default="ms")
        pairs = zip(self.subjects, figures, strict=True)
        scores = [(subject, each[name].score) for subject, each in pairs if name in each]
        return name, sorted(scores, key=lambda each: -each[1])

    def _ranks(self) -> Iterator[Headline]:
        name, ranked = self._ranking
        if not ranked[1:]:
            return
        (best, high), (second, _), (worst, low) = *ranked[:2], ranked[-1]
        what = "overall score (ms)" if name == "ms" else name
        if high == low:
            yield Headline(f"The runs have the same {what}, {high:.3f}.")
            return
        text = f"{best.label} has the highest {what}, {high:.3f}, and {worst.label} the lowest, "
        text += f"{low:.3f}."
        if lead := compare_runs(best.run, second.run).contrasts.get(name):
            verdict = "significant" if lead.finding == "a_better" else "not significant"
            text += f" Its lead over the next, {second.label}, is {verdict}."
        yield Headline(text)

    def _top(self) -> Grid:
        name, ranked = self._ranking
        rows = [
            (Term(it.label), strip_of(estimates(it.run.scorecard)[name]), score)
            for it, score in ranked[:_MOST_RANKED]
        ]
        which = "Run" if len(rows) == len(ranked) else f"The highest {len(rows)} of {len(ranked)}"
        return Grid((which, "95% interval", title_of(name)), rows)


def _entry_step(entries: Sequence[EntryChange]) -> Iterator[Headline]:
    if entries:
        top = entries[0]
        count = "One vocabulary entry differs:"
        if entries[1:]:
            count = f"{len(entries):,} vocabulary entries differ. The one that matters most is"
        text = f"{count} {top.described('in A', 'in B')} (A minus B: {top.effect})."
        yield Headline(text, "differences", "Entries")


def _in_order(comparison: Comparison) -> list[tuple[str, Contrast]]:
    contrasts = comparison.contrasts
    return [(mode, contrasts[mode]) for mode in modes_of([contrasts])]


def _won(comparison: Comparison, finding: str) -> str:
    return listed([mode for mode, it in _in_order(comparison) if it.finding == finding])


def _differences(comparison: Comparison, a: str, b: str) -> list[Block]:
    rows = [
        (
            *(Term(mode), _finding(it, a, b), it.n, Number(f"{it.diff:+.3f}")),
            *(interval(it.ci, "+.3f"), Number(f"{it.p_holm:.2g}")),
        )
        for mode, it in _in_order(comparison)
    ]
    grid = Grid(("Mode", "Finding", "n", "A - B", "95% interval", "p"), rows, total="ms")
    notes = [*discords(comparison), *comparison.notes, parity_sentence(comparison)]
    return [
        Text(" ".join(winner_sentences(comparison, a, b))),
        *([grid] if rows else []),
        Facts([("note", note) for note in notes if note]),
        *_entry_blocks(comparison.entries),
    ]


def _entry_blocks(entries: Sequence[EntryChange]) -> list[Block]:
    rows: list[Sequence[Cell]] = [
        (*(f"{side.form} = {side.meaning}" if side else None for side in (it.a, it.b)), it.effect)
        for it in entries
    ]
    about = (
        f"The vocabularies differ in {counted(len(rows), 'place')}, the one that matters most "
        "first. A case that uses two changed entries counts for both."
    )
    columns = ("Entry in A", "Entry in B", "A - B, on the cases that use it")
    return [Text(about), Grid(columns, rows)] if rows else []


def _finding(contrast: Contrast, a: str, b: str) -> Badge:
    if contrast.finding == "no_answers":
        return Badge("every case erred", "warn")
    if contrast.finding == "not_significant":
        return Badge("no significant difference", "plain")
    return Badge(f"{a if contrast.finding == 'a_better' else b} is significantly better", "good")
