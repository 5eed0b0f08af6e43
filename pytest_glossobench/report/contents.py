"""What a report says, and in what order, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_glossobench.core.blocks import (
    Badge,
    Block,
    Cell,
    Facts,
    Fold,
    Grid,
    Headline,
    Notice,
    Opening,
    Plots,
    Section,
)
from pytest_glossobench.report import background, glosses, scores, wording
from pytest_glossobench.report.case_lists import verdict_of
from pytest_glossobench.report.checklist import checklist, parity
from pytest_glossobench.report.matrix import matrix_section
from pytest_glossobench.report.opening import opening_of
from pytest_glossobench.report.score_plots import register_plots, score_plots, uncrowded
from pytest_glossobench.report.side_by_side import SideBySide, score_blocks, scores_grid
from pytest_glossobench.report.size import clipped
from pytest_glossobench.report.subject import FEW, Subject, mode_parts

_WORST = 10


@dataclass(frozen=True)
class Contents:
    subjects: Sequence[Subject]

    @property
    def title(self) -> str:
        names = list(dict.fromkeys(subject.run.language.name for subject in self.subjects))
        return ", ".join(names) if len(names) <= FEW else f"{len(names)} languages"

    @property
    def subtitle(self) -> str:
        first, *others = self.subjects
        return f"{len(self.subjects)} runs side by side" if others else first.label

    @property
    def byline(self) -> str:
        version = self.subjects[0].run.scorecard.bench_version
        return (
            self.subtitle if self.subjects[1:] else f"Run {self.subtitle}, bench version {version}"
        )

    @property
    def heading(self) -> str:
        return f"{self.title}: {self.subtitle}"

    @cached_property
    def opening(self) -> Opening:
        if not self.subjects[1:]:
            return opening_of(self.subjects[0])
        headlines = [part for part in self.parts if isinstance(part, Headline)]
        headlines += [it for part in self.parts if isinstance(part, Opening) for it in part.result]
        return self._together.opening(headlines[:FEW])

    @cached_property
    def parts(self) -> list[Block]:
        """What the study and the modes bring."""
        subjects = self.subjects
        own = mode_parts(subjects) if subjects[1:] else subjects[0].parts
        return [uncrowded(it, subjects) if isinstance(it, Plots) else it for it in own]

    @cached_property
    def notices(self) -> list[Notice]:
        """One that several runs share is given once."""
        whose: dict[Notice, list[str]] = {}
        for subject in self.subjects:
            for it in (*scores.notices(subject.run.scorecard), *subject.parts, *subject.notices):
                if isinstance(it, Notice):
                    whose.setdefault(it, []).append(subject.label)
        if not self.subjects[1:]:
            return sorted(whose, key=lambda it: it.tone == "plain")
        found = [replace(it, text=f"{it.text} ({_some(labels)})") for it, labels in whose.items()]
        fair = parity([subject.run for subject in self.subjects])
        return found if fair.met else [Notice("No parity.", fair.reason), *found]

    @cached_property
    def sections(self) -> list[Section]:
        """All but the cases, which each format lists in its own way."""
        own = [part for part in self.parts if isinstance(part, Section)]
        plots = [plot for part in self.parts if isinstance(part, Plots) for plot in part.plots]
        of_modes = [Plots(plots)] if plots else []
        found = (self._of_several if self.subjects[1:] else self._of_one)(own, of_modes)
        return [section for section in found if section.blocks]

    def brief(self) -> list[Block]:
        """For a pull request."""
        first, *others = subjects = self.subjects
        lead = [replace(self.opening, figures=()), *self.notices]
        if not others:
            return [
                *lead,
                scores.tally(first.run),
                scores.score_grid(first.run.scorecard),
                *_gates(first),
            ]
        gates = (Section(it.label, _gates(it)) for it in subjects)
        return [*lead, _counts(subjects), scores_grid(subjects), *gates]

    def glossary(self) -> Section:
        terms = Facts([*(wording.TERMS | wording.CONTROLS).items()])
        key = glosses.key_blocks(subject.run for subject in self.subjects)
        return Section("Terms", [terms, Section("Key to the glosses", key, "gloss-key")])

    @cached_property
    def _together(self) -> SideBySide:
        return SideBySide(self.subjects)

    def _of_one(self, own: Sequence[Section], plots: Sequence[Plots]) -> list[Section]:
        subject = self.subjects[0]
        card = subject.run.scorecard
        return [
            Section("Gates", scores.gate_blocks(card)),
            *own,
            Section("Scorecard", scores.scorecard_blocks(card)),
            Section("Plots", plots),
            Section("Minimal pairs", glosses.pair_blocks(subject.run), "pairs"),
            Section("Registers", scores.register_blocks(card)),
            Section("Modes", scores.mode_blocks(card)),
            Section("Structure", background.structure_blocks(card)),
            Section("Grades", background.grade_blocks(subject)),
            _credibility([subject]),
            Section("Provenance", background.provenance_blocks(card)),
        ]

    def _of_several(self, own: Sequence[Section], plots: Sequence[Plots]) -> list[Section]:
        subjects = self.subjects
        of_scores = [*score_plots(subjects), *register_plots(subjects)]
        part = Section if len(subjects) <= FEW else Fold
        each: list[Block] = [part(it.label, _one_of_several(it)) for it in subjects]
        return [
            matrix_section([subject.run for subject in subjects]),
            Section("Scores", score_blocks(subjects)),
            Section("Differences", self._together.difference_blocks()),
            *own,
            Section("Plots", [*([Plots(of_scores)] if of_scores else []), *plots]),
            _credibility(subjects),
            Section("Runs", [_counts(subjects), *each]),
        ]


def _some(labels: Sequence[str]) -> str:
    return ", ".join(labels) if len(labels) <= FEW else f"{labels[0]} and {len(labels) - 1} more"


def _counts(subjects: Sequence[Subject]) -> Grid:
    rows: list[Sequence[Cell]] = [
        (it.label, *scores.verdict_counts(it.run).values()) for it in subjects
    ]
    return Grid(("Run", *(f"{words} ({name})" for name, words in wording.VERDICTS.items())), rows)


def _one_of_several(subject: Subject) -> list[Block]:
    card = subject.run.scorecard
    detail = {
        "Modes": scores.mode_blocks(card),
        "Structure": background.structure_blocks(card),
        "Grades": background.grade_blocks(subject),
        "Provenance": background.provenance_blocks(card),
    }
    folds = [Fold(title, blocks) for title, blocks in detail.items() if blocks]
    return [*scores.gate_blocks(card), *scores.scorecard_blocks(card), *folds]


def _credibility(subjects: Sequence[Subject]) -> Section:
    rows = [
        (check.name, Badge("met", "good") if check.met else Badge("not met", "warn"), check.reason)
        for check in checklist([subject.run for subject in subjects])
    ]
    return Section("Credibility", [Grid(("Check", "Status", "Why"), rows)])


def _gates(subject: Subject) -> list[Block]:
    card = subject.run.scorecard
    records = {f"{record.mode}[{record.id}]": record for record in subject.run.records}
    # A regression gate is one mode's, and names its cases by id alone.
    worse = dict.fromkeys(
        f"{gate.name.removeprefix('regression:')}[{case}]" if ":" in gate.name else case
        for gate in card.gates
        for case in gate.worse
    )
    rows = [
        (it.mode, it.id, verdict_of(it), it.score, clipped(it.message), clipped(it.reason))
        for it in (records[name] for name in worse if name in records)
    ]
    title = "Worse than in the baseline"
    title += f": {_WORST} of {len(rows):,} cases" if len(rows) > _WORST else ""
    grid = Grid(("Mode", "Case", "Verdict", "Score", "Message", "Why"), rows[:_WORST], title)
    return [*scores.gate_blocks(card, brief=True), *([grid] if rows else [])]
