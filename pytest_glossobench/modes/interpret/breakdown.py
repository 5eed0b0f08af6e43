"""Where a mode's cases fail: by minimal pair and by root."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_glossobench.core.outcome import Record, Table
from pytest_glossobench.language.vocabulary import Entry

SEVERAL = 3
_BY_CHANCE = 0.05
_RELATIONS = re.compile(r"relation|(pre|post|ad)position|^prep\b")


def whole_pairs(records: Sequence[Record], sizes: Mapping[str, int]) -> dict[str, list[Record]]:
    """The minimal pairs of which every twin ran."""
    pairs = defaultdict(list)
    for record in records:
        if record.cluster:
            pairs[record.cluster].append(record)
    return {name: twins for name, twins in pairs.items() if len(twins) == sizes[name] > 1}


def pair_table(pairs: Mapping[str, Sequence[Record]]) -> Table:
    rows = []
    for name, twins in pairs.items():
        failed = [twin.id for twin in twins if twin.verdict != "pass"]
        rows.append((name, "no" if failed else "yes", ", ".join(failed)))
    return Table(title="Minimal pairs", columns=("pair", "told apart", "failed"), rows=tuple(rows))


@dataclass(frozen=True, slots=True)
class Trouble:
    """A root or a compound on which some cases failed."""

    entry: Entry
    cases: int
    failed: tuple[str, ...]
    base_rate: float
    """The share of failures among the cases that lack it."""

    @property
    def kind(self) -> str:
        group = (self.entry.group or "").lower()
        return "relation" if _RELATIONS.search(group) else "root"

    @property
    def stands_out(self) -> bool:
        """A weak reader fails on everything, which says nothing about any one root."""
        if len(self.failed) < SEVERAL:
            return False
        from scipy.special import bdtrc

        return bool(bdtrc(len(self.failed) - 1, self.cases, self.base_rate) < _BY_CHANCE)

    @property
    def advice(self) -> str:
        change = {
            "relation": "Add an example of it to the spec, or set it apart from its neighbours",
            "root": "Give it a plainer gloss or a more telling form",
        }[self.kind]
        return (
            f"Revise {self.entry.form} ({self.entry.meaning}): it was lost in {len(self.failed)} "
            f"of {self.cases} cases, while {self.base_rate:.0%} of the others failed. {change}."
        )


def troubles(records: Sequence[Record], entries: Mapping[str, Entry]) -> list[Trouble]:
    """The worst first. An error says nothing of the language, and is left out."""
    answered = [record for record in records if record.verdict != "error"]
    failures = sum(record.verdict == "review" for record in answered)
    holders = defaultdict(list)
    for record in answered:
        for form in _forms(record, "roots"):
            holders[form].append(record)
    found = []
    for form, cases in holders.items():
        if failed := tuple(case.id for case in cases if form in _forms(case, "lost")):
            elsewhere = failures - sum(case.verdict == "review" for case in cases)
            base_rate = elsewhere / max(1, len(answered) - len(cases))
            found.append(Trouble(entries[form], len(cases), failed, base_rate))
    return sorted(found, key=lambda each: (-len(each.failed), each.cases, each.entry.form))


def trouble_tables(found: Sequence[Trouble]) -> list[Table]:
    return [
        Table(
            title=f"Failures by {kind}",
            columns=(kind, "meaning", "cases", "lost", "lost in"),
            rows=tuple(
                (it.entry.form, it.entry.meaning, it.cases, len(it.failed), ", ".join(it.failed))
                for it in found
                if it.kind == kind
            ),
        )
        for kind in ("root", "relation")
    ]


def _forms(record: Record, key: str) -> list[str]:
    forms = record.details.get(key)
    return [str(form) for form in forms] if isinstance(forms, list) else []
