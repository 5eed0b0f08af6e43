"""Two runs compared: who won on each score, and what qualifies that."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Grid,
    Notice,
    Number,
    Section,
    Term,
    Text,
    counted,
    interval,
)
from pytest_glossobench.core.score import Score
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.files.printing import listed
from pytest_glossobench.report.sections.scores import doubted, scores_of
from pytest_glossobench.results.compare.comparison import ALPHA, Comparison, Contrast

_MOST_ENTRIES = 20
KEY = (
    "A difference is A minus B on the cases that they share. It is significant when p is at most "
    f"{ALPHA}, by a paired test that is Holm-corrected across the modes, and across the structure "
    "measures. MDE is the smallest difference that these cases would likely show."
)


@dataclass(frozen=True)
class Duel:
    comparison: Comparison
    runs: tuple[Run, Run]
    names: tuple[str, str]

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Those that were compared."""
        found = scores_of(run.scorecard for run in self.runs)
        return {name: it for name, it in found.items() if name in self.comparison.contrasts}

    @cached_property
    def doubts(self) -> set[str]:
        """A win on a score that either run doubts is no surer than that score."""
        return {name for run in self.runs for name in doubted(run.scorecard)}

    def winner(self, name: str) -> int | None:
        """0 for A and 1 for B. Where neither end is better, it is the higher."""
        it = self.comparison.contrasts[name]
        if it.finding in ("not_significant", "no_answers"):
            return None
        return int((it.diff > 0) == (self.scores[name].direction == "lower"))

    def finding(self, name: str) -> Badge:
        if self.comparison.contrasts[name].finding == "no_answers":
            return Badge("no answers", "bad")
        if (side := self.winner(name)) is None:
            return Badge("not significant", "plain")
        if name in self.doubts:
            return Badge(f"{'AB'[side]} leads, in doubt", "warn")
        return Badge(f"{'AB'[side]} is {self._lead(name)}", "strong")

    def sentences(self) -> list[str]:
        contrasts = self.comparison.contrasts
        if not contrasts:
            return ["They share no case, so they cannot be compared."]
        said = defaultdict(list)
        for name in (name for name in self.scores if name != "ms"):
            said[self._frame(name)].append(name)
        found = [f"{key[1]} {listed(said[key])}{key[2]}." for key in sorted(filter(None, said))]
        overall = [self._overall(contrasts["ms"])] if "ms" in contrasts else []
        return [*overall, *found] or ["No structure measure differs significantly."]

    def blocks(self) -> list[Block]:
        contrasts = {
            name: contrast
            for name, score in self.scores.items()
            # Runs on one corpus have the same structure, which is no news.
            if (contrast := self.comparison.contrasts[name]).diff
            or score.of_cases
            or not self.comparison.axes
        }
        rows: list[Sequence[Cell]] = [
            (
                *(Term(name), self.finding(name), it.n, it.a, it.b, Number(f"{it.diff:+.3f}")),
                # With no spread, an MDE of 0 would claim that any change shows.
                *(interval(it.ci, "+.3f"), _p(it.p_holm), it.mde or None),
            )
            for name, it in contrasts.items()
        ]
        columns = ("Mode", "Finding", "n", "A", "B", "A - B", "95% interval", "p", "MDE")
        further: list[Sequence[Cell]] = [
            (name, _p(it.p), _p(it.p_bh), it.effect_size) for name, it in contrasts.items()
        ]
        others = ("Mode", "Uncorrected p", "Benjamini-Hochberg p", "Effect size (d)")
        notes = [*discords(self.comparison), *self.comparison.notes, self._parity()]
        return [
            *map(Text, self.sentences()),
            Grid(columns, rows, total="ms"),
            *self._entries(),
            *(Notice("Note:", note, "plain") for note in notes if note),
            Section("Further figures", [Grid(others, further)] if further else []),
        ]

    def _lead(self, name: str) -> str:
        return "higher" if self.scores[name].direction == "neither" else "better"

    def _frame(self, name: str) -> tuple[int, str, str] | None:
        """Of the sentence that tells of a score: its place, and the words around the names."""
        if (side := self.winner(name)) is not None:
            if name in self.doubts:
                return 1, f"{self.names[side]} leads on", ", but that is in doubt"
            return 0, f"{self.names[side]} is significantly {self._lead(name)} on", ""
        if self.comparison.contrasts[name].finding == "no_answers":
            return 3, "They cannot be compared on", ": in one run or both, every case erred"
        return (
            (2, "There is no significant difference on", "") if self.scores[name].of_cases else None
        )

    def _overall(self, ms: Contrast) -> str:
        if ms.finding == "no_answers":
            return (
                "They cannot be compared overall: on a part of that score (ms), every case erred."
            )
        if (side := self.winner("ms")) is None:
            return f"Overall, neither is significantly better: {ms.a:.3f} against {ms.b:.3f}."
        figures = f"{max(ms.a, ms.b):.3f} against {min(ms.a, ms.b):.3f}"
        if "ms" in self.doubts:
            return f"Overall, {self.names[side]} leads, {figures}, but that is in doubt."
        return f"Overall, {self.names[side]} is significantly better: {figures}."

    def _entries(self) -> list[Block]:
        rows: list[Sequence[Cell]] = [
            (
                *(f"{side.form} = {side.meaning}" if side else None for side in (it.a, it.b)),
                it.effect,
            )
            for it in self.comparison.entries
        ]
        about = (
            f"The vocabularies differ in {counted(len(rows), 'place')}, the one that matters most "
            "first. A case that uses two changed entries counts for both."
        )
        columns = ("Entry in A", "Entry in B", "A - B, on the cases that use it")
        rest = [Grid(columns, rows[_MOST_ENTRIES:])] if rows[_MOST_ENTRIES:] else []
        first: list[Block] = [Text(about), Grid(columns, rows[:_MOST_ENTRIES])]
        return [*first, Section("Further entries", rest)] if rows else []

    def _parity(self) -> str:
        """Empty if the runs had the same conditions."""
        if unfair := self.comparison.unfair:
            edited = set(unfair) <= {"data", "primer"}
            rest = " That is expected, if this edit is what you are testing." * edited
            return f"No parity: the runs differ in {', '.join(unfair)}.{rest}"
        own = "Each language has its own data and primer. The other conditions are the same."
        return own if self.comparison.parity else ""


def _p(value: float) -> Number:
    return Number(f"{value:.2g}")


def discords(comparison: Comparison) -> Iterator[str]:
    """Why an interval and its p-value seem to disagree, where they do."""
    for mode, it in comparison.contrasts.items():
        if not it.ci or it.finding == "no_answers":
            continue
        excludes_zero = it.ci[0] > 0 or it.ci[1] < 0
        if excludes_zero and it.finding == "not_significant":
            why = _why_not(
                it, len(comparison.axes if mode in comparison.axes else comparison.structure)
            )
            yield f"{mode}: the interval leaves out 0, yet the difference is not significant. {why}"
        elif not excludes_zero and it.finding != "not_significant":
            yield (
                f"{mode}: the interval takes in 0, yet the difference is significant. The interval "
                "is a cautious approximation, so go by the test."
            )


def _why_not(contrast: Contrast, tests: int) -> str:
    if contrast.p <= ALPHA:
        return f"Alone it would be (p = {contrast.p:.2g}), but p allows for making {tests} tests."
    rests = f"It rests on {contrast.changed} of {counted(contrast.n, 'case')}, and chance could do"
    advice = "The interval is an approximation, so go by the test."
    return f"{rests} as much. {advice}" if contrast.changed else advice
