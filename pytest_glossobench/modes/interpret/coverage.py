"""Coverage: which concepts of the published basic lists a vocabulary can express, and how."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, cast

from pydantic import AfterValidator, JsonValue

from pytest_glossobench.core.mode import Mode
from pytest_glossobench.core.outcome import Outcome, Record, Summary, Table
from pytest_glossobench.files.documents import read_yaml
from pytest_glossobench.language.cases import Case
from pytest_glossobench.language.explain import suggestion
from pytest_glossobench.language.fields import ConfigSection, Names
from pytest_glossobench.language.vocabulary import Gloss, glosses_of
from pytest_glossobench.models.dialogue import Dialogue


@dataclass(frozen=True, slots=True)
class BasicConcept:
    name: str
    glosses: tuple[str, ...]
    """In lower case."""
    other_senses: frozenset[str]


class WordList(Case):
    title: str
    citation: str
    concepts: tuple[BasicConcept, ...]


@cache
def word_lists() -> dict[str, WordList]:
    data = read_yaml(Path(__file__).with_name("wordlists.yaml"))

    def concept(name: str) -> BasicConcept:
        glosses = tuple(gloss.lower() for gloss in data["glosses"].get(name, [name]))
        return BasicConcept(name, glosses, frozenset(data["other_senses"].get(name, ())))

    return {
        name: WordList(id=name, **{**fields, "concepts": map(concept, fields["concepts"])})
        for name, fields in data["lists"].items()
    }


TIERS = ("root", "compound", "paraphrase", "gap")

Cover = dict[str, tuple[str, str]]
"""For each concept, its tier and the form that expresses it."""


def _known_lists(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if name not in word_lists():
            raise ValueError(f"there is no concept list {name!r}. {suggestion(name, word_lists())}")
    return names


class CoverageKeys(ConfigSection):
    coverage: Annotated[Names, AfterValidator(_known_lists)] | None = None
    """The concept lists to cover; all of them by default."""


class Coverage(Mode[WordList, Cover]):
    name = "coverage"
    description = "how many of the basic concepts on published lists the vocabulary can express"
    repeatable = False
    config_keys = CoverageKeys
    order = 10

    @property
    def asked_for(self) -> bool:
        return bool(cast(CoverageKeys, self.language.config).coverage)

    def skip_reason(self) -> str | None:
        if not self.language.vocabulary.roots:
            return "no vocabulary"
        return None if self.cases() else "the config's `coverage` names no list"

    def cases(self) -> Sequence[WordList]:
        chosen = cast(CoverageKeys, self.language.config).coverage
        return [each for name, each in word_lists().items() if chosen is None or name in chosen]

    def converse(self, case: WordList) -> Dialogue[Cover]:
        yield from ()
        return self._cover(case)

    def score(self, case: WordList, answer: Cover) -> Outcome:
        tiers: dict[str, JsonValue] = {
            tier: {concept: form for concept, (its, form) in answer.items() if its == tier}
            for tier in TIERS[:-1]
        }
        gaps = _gaps(answer)
        counts = Counter(tier for tier, _ in answer.values())
        return Outcome(
            verdict="review" if gaps else "pass",
            score=1 - len(gaps) / len(answer),
            reason=f"gaps: {', '.join(gaps)}" if gaps else "",
            answer=", ".join(f"{tier} {counts[tier]}" for tier in TIERS),
            expected=f"the {len(answer)} concepts of {case.title}",
            details={**tiers, "gaps": [*gaps], "citation": case.citation},
        )

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        tiers: list[tuple[str | float, ...]] = []
        gaps = []
        details: dict[str, JsonValue] = {}
        for record in records:
            case = word_lists()[record.id]
            cover = self._cover(case)
            counts = Counter(tier for tier, _ in cover.values())
            details[case.id] = {tier: counts[tier] for tier in TIERS}
            tiers.append((case.title, *(counts[tier] for tier in TIERS), record.score))
            gaps.append((case.title, ", ".join(_gaps(cover)) or "none"))
        tables = (
            Table(title="Coverage by tier", columns=("list", *TIERS, "covered"), rows=tuple(tiers)),
            Table(title="Gaps", columns=("list", "concepts"), rows=tuple(gaps)),
        )
        return summary.replace(details=details, tables=tables)

    def _cover(self, case: WordList) -> Cover:
        return {concept.name: self._best(concept) for concept in case.concepts}

    def _best(self, concept: BasicConcept) -> tuple[str, str]:
        found = [
            (tier, form)
            for text in concept.glosses
            for tier, form, gloss in self._by_gloss.get(text, ())
            if gloss.qualifiers.isdisjoint(concept.other_senses)
        ]
        return min(found, key=lambda each: TIERS.index(each[0]), default=("gap", ""))

    @cached_property
    def _by_gloss(self) -> dict[str, list[tuple[str, str, Gloss]]]:
        """A gloss counts only as a whole: `fire engine` does not cover `fire`."""
        vocabulary = self.language.vocabulary
        index = defaultdict(list)
        kinds = (vocabulary.roots, vocabulary.compounds, vocabulary.paraphrases)
        for tier, entries in zip(TIERS, kinds, strict=False):
            for entry in entries:
                for gloss in glosses_of(entry, self.language.scoring_version):
                    index[gloss.text.lower().replace("’", "'")].append((tier, entry.form, gloss))
        return index


def _gaps(cover: Cover) -> list[str]:
    return [concept for concept, (tier, _) in cover.items() if tier == "gap"]


MODES = [Coverage]
