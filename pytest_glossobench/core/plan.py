"""What a language and a line-up of models will run: each mode, with its controls and repeats."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pytest_glossobench.core.account import Cause
from pytest_glossobench.core.mode import AnyMode, Setup
from pytest_glossobench.core.outcome import Outcome, Record
from pytest_glossobench.core.play import Unrecorded, play
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import Case, Row
from pytest_glossobench.language.language import PRIMER, Language
from pytest_glossobench.language.study import GroupKey, languages_of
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

    def variants_for(self, case: Case) -> Sequence[AnyMode]:
        """The mode itself, then its controls and repeats, as they take this case."""
        return self.variants

    def pairing_key(self, case: Case) -> Hashable:
        return self.mode.pairing_key(case)

    def left_out(self) -> dict[str, Cause]:
        return dict(self.mode.left_out())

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

    def played_alone(self) -> list[Record]:
        """Of a mode that needs no model."""
        cases = self.cases.values()
        return [self.record(it, partial(play, case=it, answer=lambda asks: ())) for it in cases]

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


class StudyTrial(Trial):
    """A mode that runs on each language of a study, as if that were the only one."""

    def __init__(
        self, parts: Mapping[GroupKey, Trial], skipped: Mapping[GroupKey, str], whole: Language
    ) -> None:
        assert whole.config.study
        first = next(iter(parts.values()))
        self.mode, self.variants = first.mode, first.variants
        self.parts, self.skipped, self._whole, self._study = (
            parts,
            skipped,
            whole,
            whole.config.study,
        )
        self.cases = {id: case for part in parts.values() for id, case in part.cases.items()}
        self._keys = {id: key for key, part in parts.items() for id in part.cases}

    def variants_for(self, case: Case) -> Sequence[AnyMode]:
        return self.parts[self._keys[case.id]].variants

    def pairing_key(self, case: Case) -> Hashable:
        return (key := self._keys[case.id]), self.parts[key].pairing_key(case)

    def left_out(self) -> dict[str, Cause]:
        found = {id: it for part in self.parts.values() for id, it in part.left_out().items()}
        rows = languages_of(self._whole).items() if self.skipped else ()
        return found | {
            row.id: "undefined" for key, it in rows if key in self.skipped for row in it.rows
        }

    def record(self, case: Case, outcome_of: Callable[[AnyMode], Outcome]) -> Record:
        key = self._keys[case.id]
        record = self.parts[key].record(case, outcome_of)
        if not self._study.unit:
            return record
        return record.model_copy(update={"cluster": self._study.unit_of(key)})

    def settle(self, records: Sequence[Record]) -> list[Record]:
        groups = self._grouped(records).items()
        return [record for key, own in groups for record in self.parts[key].settle(own)]

    def by_group(self, records: Iterable[Record]) -> dict[GroupKey, list[Record]]:
        """Each language's records, clustered as they would be in a run of its own."""
        return {
            key: [
                it.model_copy(
                    update={"cluster": self.parts[key].mode.cluster_of(self.cases[it.id])}
                )
                for it in own
            ]
            for key, own in self._grouped(records).items()
        }

    def _grouped(self, records: Iterable[Record]) -> dict[GroupKey, list[Record]]:
        groups = defaultdict(list)
        for record in records:
            groups[self._keys[record.id]].append(record)
        return groups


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
    languages: Mapping[GroupKey, Language]
    """Those of a study."""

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
    trials: dict[str, Trial] = {}
    skipped, unasked = {}, []
    config = setup.language.config
    languages = languages_of(setup.language)
    for name, mode_class in all_modes().items():
        unwanted = mode_class.optional and name not in config.also
        if unwanted or (only is not None and name not in only):
            continue
        mode = mode_class(setup)
        found = _in_study(mode, languages) or mode.skip_reason() or Trial(mode)
        if isinstance(found, Trial):
            trials[name] = found
        else:
            skipped[name] = found
            unasked += [] if mode.asked_for else [name]
    return Plan(setup, trials, skipped, tuple(unasked), languages)


def trial_of(run: Run, name: str) -> Trial:
    """Of a mode that ran."""
    mode = all_modes()[name](setup_of(run))
    found = _in_study(mode, languages_of(run.language))
    return found if isinstance(found, Trial) else Trial(mode)


def pairing_keys(run: Run, name: str) -> dict[str, Hashable]:
    """What each case of a mode asks, by id. Without the mode's package there are none."""
    if name not in all_modes() or name not in run.scorecard.axes:
        return {}
    trial = trial_of(run, name)
    return {id: trial.pairing_key(case) for id, case in trial.cases.items()}


def _in_study(whole: AnyMode, languages: Mapping[GroupKey, Language]) -> StudyTrial | str | None:
    """None unless the mode tests a study's rows. A reason, if it would have to pool them."""
    if not whole.language.config.study:
        return None
    parts, skipped = {}, {}
    for key, language in languages.items():
        mode = type(whole)(replace(whole.setup, language=language))
        if reason := mode.skip_reason():
            skipped[key] = reason
            continue
        parts[key] = Trial(mode)
        if parts[key].cases.keys().isdisjoint(row.id for row in language.rows):
            return None
    if parts:
        return StudyTrial(parts, skipped, whole.language)
    pools = not whole.skip_reason() and any(isinstance(case, Row) for case in whole.cases())
    return next(iter(skipped.values()), None) if pools else None
