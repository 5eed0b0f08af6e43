"""The gates that hold a run against a baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_glossobench.core.account import ON_PURPOSE
from pytest_glossobench.core.blocks import counted
from pytest_glossobench.core.marks import Located, marked_mode, new_marks, with_marks
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.core.plan import StudyTrial, Trial, trial_of
from pytest_glossobench.core.score import Score
from pytest_glossobench.core.scorecard import GateResult, Run
from pytest_glossobench.language.config import Gates
from pytest_glossobench.metrics import jackknife
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.paired import DIGITS, Difference, corrected
from pytest_glossobench.metrics.regression import Drop, fewest_to_fail
from pytest_glossobench.results.compare.pairing import (
    COARSE,
    Wholes,
    change,
    paired_languages,
    partners,
    rounding_of,
)
from pytest_glossobench.results.compare.parity import Conditions
from pytest_glossobench.results.compare.vocabulary_changes import EntryChange, changed_entries
from pytest_glossobench.results.gates.baseline import Baseline, methods_of, short_key

_MOST_NAMED = 50
_MOST_ENTRIES = 5
_MOST_MISSING = 0.1
_RENEW = "If the change is meant, save a new baseline."


@dataclass(frozen=True)
class Match:
    """One mode's cases against the baseline's. Each of those is paired, set aside or gone."""

    score: Score
    before: Mapping[str, float]
    """By the baseline's ids, as the next three are."""
    pairs: dict[str, Record]
    rises: dict[str, float]
    gone: list[str]
    new: list[Record]
    rounding: float
    lost_languages: list[str]

    @classmethod
    def of(cls, score: Score, run: Run, baseline: Baseline) -> "Match":
        trial, before = trial_of(run, score.name), baseline.scores[score.name]
        records = {it.id: it for it in run.records if it.mode == score.name}
        ours, theirs = {id: id for id in trial.cases}, {id: id for id in before}
        if stored := baseline.asked.get(score.name):  # Formats 1 and 2 knew cases by id alone.
            ours = {id: short_key(trial.pairing_key(case)) for id, case in trial.cases.items()}
            theirs |= {id: key for id, key in stored.items() if id in before}
        found = partners(ours, theirs)
        pairs = {old: records[id] for id, old in found.items() if id in records}
        aside = {id for id, cause in trial.left_out().items() if cause in ON_PURPOSE}
        gone = sorted(before.keys() - found.values() - aside)
        rounding = rounding_of(run, score.name)
        rises = {id: change(before[id], it, rounding) for id, it in pairs.items()}
        new = [it for id, it in records.items() if id not in found]
        return cls(score, before, pairs, rises, gone, new, rounding, _languages_among(gone, trial))

    def stand_ins(self) -> dict[str, float]:
        """What the cases that are gone count as: the worst new ones, then the lowest score."""
        worst = sorted(record.score for record in self.new)[: len(self.gone)]
        worst = [self.score.score_range[0]] * (len(self.gone) - len(worst)) + worst
        return dict(zip(sorted(self.gone, key=self.before.__getitem__), worst, strict=True))

    def drop(self, tolerance: float, further: Mapping[str, float]) -> Drop:
        after = {id: self.before[id] + rise for id, rise in self.rises.items()} | dict(further)
        clusters = {id: it.cluster for id, it in self.pairs.items() if it.cluster}
        return Drop.between(self.before, after, clusters, tolerance, self.score.score_range[0])

    @property
    def worse(self) -> list[str]:
        fallen = sorted((rise, self.pairs[id].id) for id, rise in self.rises.items() if rise < 0)
        return [id for _, id in fallen]


@dataclass(frozen=True)
class _Test:
    """One score against the baseline's, before its p is corrected."""

    moved: str
    p: float
    drops: Sequence[Drop] = ()
    """On what is shared, then with stand-ins for what is gone. A jackknife has none."""
    unit: str = "case"
    remarks: Sequence[str] = ()
    worse: Sequence[str] = ()
    objection: str = ""
    """Why it fails whatever its p."""
    catches: str = ""


class Unchecked(Exception):
    """Says why a gate cannot be checked."""


class Absent(Unchecked):
    """The run has nothing for the gate, which a filter would excuse."""


class Against:
    def __init__(self, run: Run, gates: Gates, baseline: Baseline) -> None:
        self._run, self._card, self._gates, self._baseline = run, run.scorecard, gates, baseline
        self._scores = run.scorecard.scores()
        self._other_methods = {
            mode: f"the method of {mode} is {method}, and in the baseline {baseline.methods[mode]}"
            for mode, method in methods_of(self._card).items()
            if baseline.methods.get(mode, method) != method
        }
        self.matches = {
            mode: Match.of(self._scores[mode], baseline.by_its_rules(run, mode), baseline)
            for mode in self._card.axes
            if mode in baseline.scores and mode not in self._other_methods
        }

    def regressions(self) -> Iterator[tuple[str, GateResult | Unchecked]]:
        """Of every mode, then of the other measures that the user named. Each is a family."""
        study = self._run.language.config.study
        asked = [*map(self._card.name_of, self._gates.structure)]
        named = dict.fromkeys([*asked, *(study.measures if study else ())])
        for family, test_of in (
            (dict.fromkeys([*self._card.axes, *self._baseline.scores]), self._of_cases),
            (named, self._of_wholes),
        ):
            tests: dict[str, _Test] = {}
            for name in family:
                known = name in self._baseline.scores or name in self._baseline.structure
                if not known and name not in asked:
                    reason = f"The baseline lacks {name}."
                    yield name, GateResult(name="", status="not_applied", reason=reason)
                    continue
                try:
                    tests[name] = test_of(name)
                except Unchecked as why:
                    yield name, why
            adjusted = corrected(Difference(diff=0, p=test.p) for test in tests.values())
            for (name, test), each in zip(tests.items(), adjusted, strict=True):
                yield name, self._verdict(test, each.p_holm, self._gates.alpha / len(tests))

    def flips(self, allowed: int) -> GateResult:
        if not any(match.pairs for match in self.matches.values()):
            raise Absent("no case is shared with the baseline")
        fallen, new, gone = [], [], []
        for mode, match in self.matches.items():
            passed = set(self._baseline.passed.get(mode, ()))
            fallen += [
                f"{mode}[{it.id}]"
                for id, it in match.pairs.items()
                if id in passed and it.verdict != "pass"
                if it.verdict == "error" or match.rises[id] or not match.rounding
            ]
            new += [f"{mode}[{it.id}]" for it in match.new if it.verdict != "pass"]
            if self._gates.max_missing is None:
                gone += [f"{mode}[{id}]" for id in match.gone if id in passed][len(match.new) :]
        marks = self._new_marks()
        marked = dict.fromkeys(f"{it.record.mode}[{it.record.id}]" for it in marks or ())
        worse = [it for it in marked if it not in {*fallen, *new}]
        kinds = {
            "Passed, and no longer do": fallen,
            "Have a new mark": worse,
            "New or reworded, and do not pass": new,
            "Passed, and are gone with nothing in their place": gone,
        }
        count = sum(map(len, kinds.values()))
        lines = [f"{counted(count, 'case')} flipped, with {allowed} allowed."]
        lines += [f"{kind}: {_named(cases)}." for kind, cases in kinds.items() if cases]
        if marks is None and marked_mode() in self.matches:
            lines.append("This baseline holds no marks. Save it anew, and a new one will count.")
        result = GateResult.of(count <= allowed, lines, [*fallen, *worse, *new])
        return result if marks is None else with_marks(result, marks)

    def _new_marks(self) -> list[Located] | None:
        """None for a baseline from before they were kept: it has faults, but no marks."""
        match, before = self.matches.get(marked_mode()), self._baseline
        faulty = before.scores.get(marked_mode(), {}).keys() - before.passed.get(marked_mode(), ())
        if not match or (faulty and not before.marks):
            return None
        accepted = {it.id: before.marks.get(id, ()) for id, it in match.pairs.items()}
        return new_marks(self._run, accepted)

    def _of_cases(self, mode: str) -> _Test:
        if mode in self._other_methods:
            raise Unchecked(self._other_methods[mode])
        if not (match := self.matches.get(mode)):
            raise Absent(self._card.why_absent(mode))
        if not match.pairs:
            why = f"{mode} shares no case with the baseline"
            raise Unchecked(f"{why}. {_RENEW[:-1]}") if match.gone else Absent(why)
        left_out = (account := self._card.accounts[mode]).left_out
        if "unfinished" in left_out or "no_message" in left_out:
            raise Unchecked(f"{mode} covers only {account}")
        if self._card.study and not self._run.language.config.study:
            self._need_all_rows()
        gates, rises = self._gates, match.rises.values()
        drops = [match.drop(gates.tolerance, {})]
        remarks = [f"Worse: {_named(match.worse)}."] * bool(match.worse)
        remarks += _suspects(mode, self._changed_entries)
        if match.gone and gates.max_missing is None:
            drops.append(match.drop(gates.tolerance, match.stand_ins()))
            remarks.append(
                f"Gone since the baseline: {_named(match.gone)}. Each counts as the worst of the "
                "new cases, or else as the lowest score. To allow for them, set `max_missing`."
            )
        if (absent := len(match.before) - len(rises)) or match.new:
            remarks.append(
                f"Not paired: {absent} cases only in the baseline, {len(match.new)} new ones."
            )
        if match.rounding == COARSE:
            remarks.append("This back end rounds coarsely, so small changes count as ties.")
        old = mean(match.before[id] for id in match.pairs)
        moved = (
            f"{mode} went from {old:.3f} to {mean(it.score for it in match.pairs.values()):.3f} on "
            f"{counted(len(rises), 'shared case')} ({len(match.worse)} worse, "
            f"{sum(it > 0 for it in rises)} better{f', {len(match.gone)} gone' * bool(match.gone)})"
        )
        p = min(drop.p() for drop in drops)
        return _Test(moved, p, drops, "case", remarks, match.worse, self._too_many_gone(match))

    def _too_many_gone(self, match: Match) -> str:
        """Otherwise a change that also renames its cases would pass on the few that are left."""
        allowed = _MOST_MISSING if self._gates.max_missing is None else self._gates.max_missing
        if lost := match.lost_languages or self._lost_languages:
            return f"This run has no score for the baseline's languages {_named(lost)}. {_RENEW}"
        if round(len(match.gone) / len(match.before), DIGITS) <= allowed:
            return ""
        return (
            f"{len(match.gone)} of the baseline's {len(match.before)} cases are missing from this "
            f"run, such as {match.gone[0]}, and max_missing allows {allowed:.0%}. A row is a new "
            f"case once its meaning changes. {_RENEW}"
        )

    def _need_all_rows(self) -> None:
        """In a measure of a whole language, nothing can stand in for a row that is gone."""
        now, before = self._wholes.rows, self._baseline.rows
        if before and round(1 - now / before, DIGITS) > (self._gates.max_missing or 0):
            raise Unchecked(
                f"the baseline had {before:,} rows, and this run has {now:,}. Save a new baseline, "
                "or set `max_missing`"
            )

    def _of_wholes(self, name: str) -> _Test:
        if not (score := self._scores.get(name)):
            raise Absent(self._card.why_absent(name))
        now, before = self._wholes.measures[name], self._baseline.structure.get(name)
        if not before:
            raise Unchecked("the baseline lacks it, so save a new one")
        if before.method != now.method:
            raise Unchecked(f"it is of {now.method}, and was of {before.method}")
        if self._lost_languages:
            raise Unchecked(f"the baseline's languages {_named(self._lost_languages)} are missing")
        self._need_all_rows()
        if score.pairs_by == "language":
            return self._of_languages(score)
        if not (account := self._card.accounts[name]).is_sound:
            raise Unchecked(f"{name} covers only {account}")
        loss = score.sign * (before.value - now.value) - self._gates.tolerance
        if not (test := jackknife.difference(loss, now.shifts or (), before.shifts or ())):
            raise Unchecked("there are too few meanings")
        return _Test(
            f"{name} went from {before.value:.3f} to {now.value:.3f}",
            test.p / 2 if loss > 0 else 1 - test.p / 2,
            remarks=[f"A change of about {test.mde:.3f} would be caught 80% of the time."],
            catches=f"{test.mde:.3f}",
        )

    def _of_languages(self, score: Score) -> _Test:
        name = score.name
        values, units = paired_languages(name, self._run, self._wholes, self._baseline.wholes)
        account = self._card.accounts[name]
        lost = [it for it, (now, old) in values.items() if now is None and old is not None]
        if "no_message" in account.left_out or (lost and not account.is_sound):
            raise Unchecked(f"{name} covers only {account}")
        pairs = {it: (a, b) for it, (a, b) in values.items() if a is not None and b is not None}
        if not pairs:
            raise Absent(f"{name} shares no language with the baseline")
        now, old = ({it: pair[side] for it, pair in pairs.items()} for side in (0, 1))
        after, before = ({k: score.sign * it for k, it in side.items()} for side in (now, old))
        lowest = min(score.sign * limit for limit in score.score_range)
        drop = Drop.between(before, after, units, self._gates.tolerance, lowest)
        moved = (
            f"{name} went from {mean(old.values()):.3f} to {mean(now.values()):.3f} on "
            f"{counted(len(pairs), 'shared language')}"
        )
        return _Test(moved, drop.p(), [drop], "language")

    def _verdict(self, test: _Test, p: float, level: float) -> GateResult:
        gates, remarks, catches = self._gates, [*test.remarks], test.catches
        beyond = f" beyond the tolerance of {gates.tolerance:g}" * bool(gates.tolerance)
        fell = p <= gates.alpha
        finding = (
            f"{'a' if fell else 'no'} significant drop{beyond} "
            f"(Holm-corrected p = {p:.2g}, alpha {gates.alpha:g})"
        )
        if test.drops and test.drops[0].can_fall < fewest_to_fail(level):
            fell = any(drop.exceeds_tolerance for drop in test.drops)
            finding = f"{'a' if fell else 'no'} drop{beyond}"
            catches = f"any drop{beyond}"
            remarks.append(
                f"A test needs {fewest_to_fail(level)} independent {test.unit}s that could fall, "
                f"and this has {test.drops[0].can_fall}. So any drop beyond `tolerance` fails."
            )
        elif test.drops and test.unit == "case":
            catches, sentence = _sensitivity(test.drops[0], level)
            remarks.append(sentence)
        lines = [test.objection, f"{test.moved}: {finding}.", *remarks, self._also_changed]
        result = GateResult.of(not fell and not test.objection, lines, test.worse)
        return result.replace(catches=catches)

    @cached_property
    def _wholes(self) -> Wholes:
        return Wholes.of(self._run)

    @cached_property
    def _lost_languages(self) -> list[str]:
        earlier = self._baseline.wholes
        unmade = self._card.extent == "filtered" and not self._run.language.config.study
        if unmade or not earlier.languages:  # A chain that is not selected makes no languages.
            return []
        kept = set(self._wholes.same_languages(earlier).values())
        return ["/".join(it.values()) for n, it in enumerate(earlier.languages) if n not in kept]

    @cached_property
    def _changed_entries(self) -> list[EntryChange]:
        baseline = self._baseline
        if baseline.language != self._card.language or not (earlier := baseline.entries()):
            return []
        scores = {
            mode: {it.id: it.score - match.rises[id] for id, it in match.pairs.items()}
            for mode, match in self.matches.items()
        }
        return changed_entries(self._run, earlier, scores)

    @cached_property
    def _also_changed(self) -> str:
        baseline, card = self._baseline, self._card
        changes = list(baseline.conditions.changes(Conditions.of(card)).values())
        if baseline.language != card.language:
            changes.insert(0, f"language ({baseline.language} vs {card.language})")
        if baseline.scoring_version < self._run.language.scoring_version:
            changes = [it for it in changes if it != "scoring"]
            changes.append("this package's scoring rules, so save a new baseline")
        return f"Changed since the baseline: {', '.join(changes)}." if changes else ""


def _languages_among(gone: Sequence[str], trial: Trial) -> list[str]:
    """Those of a study that the mode no longer scores. A row's id opens with its language's key."""
    if not isinstance(trial, StudyTrial):
        return []
    width, scored = len(next(iter(trial.parts))), tuple(f"{'/'.join(it)}/" for it in trial.parts)
    return sorted({"/".join(id.split("/")[:width]) for id in gone if not id.startswith(scored)})


def _suspects(mode: str, entries: Sequence[EntryChange]) -> list[str]:
    """The changed entries whose cases lost the most."""
    fallen = [
        (it, it.moved[mode]) for it in entries if mode in it.moved and it.moved[mode].diff < 0
    ]
    fallen.sort(key=lambda pair: pair[1].diff * pair[1].n)
    return [
        f"{entry.described('now', 'in the baseline')}: {effect.diff:+.3f} on the "
        f"{counted(effect.n, 'case')} with it."
        for entry, effect in fallen[:_MOST_ENTRIES]
    ]


def _sensitivity(drop: Drop, level: float) -> tuple[str, str]:
    """The smallest drop that would be caught: in brief, and in sentences."""
    smallest, units, cases = drop.catchable(level), len(drop.losses), sum(map(len, drop.losses))
    kind = "cases" if units == cases else "clusters"
    least = f"On its own it fails only if at least {fewest_to_fail(level)} {kind} get worse"
    if smallest is None:
        return "no drop reliably", (
            f"No drop from this baseline would be caught 80% of the time. {least}, of {units}: "
            f"add {kind}, or set a floor or max_flips."
        )
    return f"{smallest:.3f} ({smallest * cases:.1f} cases)", (
        f"The smallest drop it would catch 80% of the time is {smallest:.3f}, "
        f"or {smallest * cases:.1f} cases' worth of score. {least}."
    )


def _named(cases: Sequence[str]) -> str:
    rest = len(cases) - _MOST_NAMED
    return ", ".join(cases[:_MOST_NAMED]) + f" and {rest} more" * (rest > 0)
