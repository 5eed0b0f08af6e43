"""What a language and a line-up of models will run: each mode, with its controls and repeats."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace

from pytest_glossobench.core.mode import AnyMode, Setup
from pytest_glossobench.core.outcome import Outcome, Record
from pytest_glossobench.core.play import Unrecorded
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import Case
from pytest_glossobench.language.language import PRIMER
from pytest_glossobench.templating import Prompts


class Trial:
    """A mode that has what it needs."""

    def __init__(self, mode: AnyMode) -> None:
        setup, config = mode.setup, mode.language.config
        self.mode = mode
        self.cases: dict[str, Case] = {case.id: case for case in mode.cases()}
        controls = [name for name in config.controls if name in mode.controls]
        seeds = range(1, config.seeds if mode.repeatable else 1)
        self.variants: list[AnyMode] = [
            mode,
            *(type(mode)(replace(setup, control=name)) for name in controls),
            *(type(mode)(replace(setup, repeat=repeat)) for repeat in seeds),
        ]

    def record(self, case: Case, outcome_of: Callable[[AnyMode], Outcome]) -> Record:
        own = Record(
            **vars(outcome_of(self.mode)),
            mode=self.mode.name,
            id=case.id,
            source=f"{case.source.path.name}:{case.source.line or 1}" if case.source else "",
            category=case.category,
            cluster=self.mode.cluster_of(case),
        )
        return self._with_others(own, outcome_of)

    def settle(self, records: Sequence[Record]) -> list[Record]:
        """The records, once the scores that depend on other cases are final."""
        if not self.mode.settles:
            return list(records)
        final = {
            variant: variant.settle({r.id: part_of(r, variant) for r in records})
            for variant in self.variants
        }

        def settled(record: Record) -> Record:
            own = record.replace(**dict(final[self.mode][record.id]))
            return self._with_others(own, lambda variant: final[variant][record.id])

        return [settled(record) for record in records]

    def _with_others(self, record: Record, outcome_of: Callable[[AnyMode], Outcome]) -> Record:
        others = self.variants[1:]
        if not others:
            return record
        return record.replace(
            controls={v.setup.control: outcome_of(v) for v in others if v.setup.control},
            repeats=tuple(outcome_of(v) for v in others if v.setup.repeat),
        )


def part_of(record: Record, variant: AnyMode) -> Outcome:
    """The outcome, within a record, of the mode itself or of one control or repeat."""
    control, repeat = variant.setup.control, variant.setup.repeat
    try:
        return record.controls[control] if control else (record, *record.repeats)[repeat]
    except LookupError:
        raise Unrecorded(f"it has no outcome for {control or f'seed {repeat + 1}'}") from None


@dataclass(frozen=True)
class Plan:
    setup: Setup
    trials: dict[str, Trial]
    skipped: dict[str, str]
    unasked: tuple[str, ...]
    """Those of the skipped for which the language has nothing."""

    @property
    def templates(self) -> dict[str, str]:
        """All that its prompts are made from."""
        files = (file for trial in self.trials.values() for file in trial.mode.prompt_files)
        return Prompts(sorted({PRIMER, *files}), self.setup.language.templates).sources

    def is_covered_by(self, records: Iterable[Record]) -> bool:
        found = {(record.mode, record.id) for record in records}
        return all((name, id) in found for name, trial in self.trials.items() for id in trial.cases)


def setup_of(run: Run) -> Setup:
    return Setup.of(run.language, run.scorecard.provenance.models)


def plan_for(setup: Setup, only: Container[str] | None = None) -> Plan:
    trials, skipped = {}, {}
    unasked = []
    for name, mode_class in all_modes().items():
        unwanted = mode_class.optional and name not in setup.language.config.also
        if unwanted or (only is not None and name not in only):
            continue
        mode = mode_class(setup)
        if reason := mode.skip_reason():
            skipped[name] = reason
            unasked += [] if mode.asked_for else [name]
        else:
            trials[name] = Trial(mode)
    return Plan(setup, trials, skipped, tuple(unasked))
