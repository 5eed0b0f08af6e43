"""What a report says, and in what order, whatever its format."""

from collections import defaultdict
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
    Link,
    Notice,
    Opening,
    Plots,
    Section,
    row_anchor,
)
from pytest_glossobench.report.render.size import clipped
from pytest_glossobench.report.sections import background, glosses, scores, wording
from pytest_glossobench.report.sections.case_lists import verdict_of
from pytest_glossobench.report.sections.checklist import checklist
from pytest_glossobench.report.sections.matrix import matrix_section
from pytest_glossobench.report.sections.opening import first_screen
from pytest_glossobench.report.sections.score_plots import register_plots, score_plots, uncrowded
from pytest_glossobench.report.sections.side_by_side import SideBySide, score_blocks, scores_grid
from pytest_glossobench.report.sections.study import are_separate_studies
from pytest_glossobench.report.sections.subject import FEW, Subject, mode_parts
from pytest_glossobench.results.compare.matrix import matrix_of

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
    def is_benchmark(self) -> bool:
        """False for a job with findings of its own, such as a study."""
        return not any(isinstance(part, Opening) for part in self.parts)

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
    def first_screen(self) -> list[Opening | Notice]:
        """A notice that several runs share is given once."""
        if not self.subjects[1:]:
            return first_screen(self.subjects[0])
        whose: dict[Notice, list[str]] = defaultdict(list)
        failed = []
        for subject in self.subjects:
            card = subject.run.scorecard
            warnings = scores.warnings_of(card.replace(ms=None) if card.study else card)
            for it in (*warnings, *first_screen(subject)):
                if isinstance(it, Opening):
                    failed += [
                        Headline(f"{subject.label}: {one.text}", "runs") for one in it.failed[:1]
                    ]
                elif it.tone != "plain":
                    whose[it].append(subject.label)
        notices = [replace(it, text=f"{it.text} ({_some(labels)})") for it, labels in whose.items()]
        if self._are_studies:
            opening = next(part for part in self.parts if isinstance(part, Opening))
            return [replace(opening, failed=failed[:FEW]), *notices]
        headlines = [part for part in self.parts if isinstance(part, Headline)]
        headlines += [it for part in self.parts if isinstance(part, Opening) for it in part.result]
        return [replace(self._together.opening(headlines[:FEW]), failed=failed[:FEW]), *notices]

    @cached_property
    def parts(self) -> list[Block]:
        """What the study and the modes bring."""
        subjects = self.subjects
        own = mode_parts(subjects) if subjects[1:] else subjects[0].parts
        return [uncrowded(it, subjects) if isinstance(it, Plots) else it for it in own]

    @cached_property
    def sections(self) -> list[Section]:
        """All but the cases, which each format lists in its own way."""
        subjects = self.subjects
        own = [part for part in self.parts if isinstance(part, Section)]
        plots = [plot for part in self.parts if isinstance(part, Plots) for plot in part.plots]
        if subjects[1:] and not self._are_studies:
            plots = [*score_plots(subjects), *register_plots(subjects), *plots]
        own.append(Section("Plots", [Plots(plots)] if plots else []))
        found = self._of_several(own) if subjects[1:] else _of_one(subjects[0], own)
        found += [_credibility(subjects)] if self.is_benchmark else []
        return [section for section in found if section.blocks]

    def brief(self) -> list[Block]:
        """For a pull request."""
        subjects = self.subjects
        if not subjects[1:]:
            return [*self.first_screen, *_gates(subjects[0], brief=True)]
        gates = (Section(it.label, _gates(it, brief=True)) for it in subjects)
        return [*self.first_screen, _counts(subjects), scores_grid(subjects), *gates]

    def glossary(self) -> Section:
        summaries = (it for each in self.subjects for it in each.run.scorecard.axes.values())
        used = {name for it in summaries for name in it.controls}
        terms = Facts(
            [*wording.TERMS.items(), *(it for it in wording.CONTROLS.items() if it[0] in used)]
        )
        key = glosses.key_blocks(subject.run for subject in self.subjects)
        return Section("Terms", [terms, Section("Key to the glosses", key, "gloss-key")])

    @property
    def _are_studies(self) -> bool:
        """Then their conditions are compared, and not their pooled scores."""
        return are_separate_studies([subject.run for subject in self.subjects])

    @cached_property
    def _together(self) -> SideBySide:
        return SideBySide(self.subjects)

    def _of_several(self, own: Sequence[Section]) -> list[Section]:
        subjects = self.subjects
        part = Section if len(subjects) <= FEW else Fold
        each: list[Block] = [part(it.label, _one_of_several(it)) for it in subjects]
        if self._are_studies:
            return [*own, Section("Runs", each)]
        return [
            matrix_section(matrix_of([subject.run for subject in subjects])),
            Section("Scores", score_blocks(subjects)),
            Section("Differences", self._together.difference_blocks()),
            *own,
            Section("Runs", [_counts(subjects), *each]),
        ]


def _of_one(subject: Subject, own: Sequence[Section]) -> list[Section]:
    card = subject.run.scorecard
    return [
        Section("Gates", _gates(subject)),
        *own,
        Section("Scorecard", scores.scorecard_blocks(card)),
        Section("Minimal pairs", glosses.pair_blocks(subject.run), "pairs"),
        Section("Registers", scores.register_blocks(card)),
        Section("Modes", scores.mode_blocks(card)),
        Section("Structure", background.structure_blocks(card)),
        Section("Grades", background.grade_blocks(subject)),
        Section("Provenance", background.provenance_blocks(card)),
    ]


def _some(labels: Sequence[str]) -> str:
    return ", ".join(labels) if len(labels) <= FEW else f"{labels[0]} and {len(labels) - 1} more"


def _counts(subjects: Sequence[Subject]) -> Grid:
    rows: list[Sequence[Cell]] = [
        (it.label, *scores.verdict_counts(it.run).values()) for it in subjects
    ]
    return Grid(("Run", *(f"{words} ({name})" for name, words in wording.VERDICTS.items())), rows)


def _one_of_several(subject: Subject) -> list[Block]:
    gates, *rest = _of_one(subject, ())
    return [*gates.blocks, *(Fold(it.title, it.blocks) for it in rest if it.blocks)]


def _credibility(subjects: Sequence[Subject]) -> Section:
    rows = [
        (check.name, Badge("met", "good") if check.met else Badge("not met", "warn"), check.reason)
        for check in checklist([subject.run for subject in subjects])
    ]
    return Section("Credibility", [Grid(("Check", "Status", "Why"), rows)])


def _gates(subject: Subject, *, brief: bool = False) -> list[Block]:
    run, card = subject.run, subject.run.scorecard
    worse = {(it.mode, it.id): it for gate in card.gates for it in scores.worse_cases(run, gate)}
    rows: list[Sequence[Cell]] = [
        (
            *(it.mode, Link(it.id, row_anchor(it.mode, it.id)), verdict_of(it), it.score),
            *(clipped(it.message), clipped(it.reason)),
        )
        for it in list(worse.values())[:_WORST]
    ]
    title = "Worse than in the baseline"
    title += f": {_WORST} of {len(worse):,} cases" if len(worse) > _WORST else ""
    grid = Grid(("Mode", "Case", "Verdict", "Score", "Message", "Why"), rows, title)
    return [*scores.gate_blocks(card, brief=brief), *([grid] if rows else [])]
