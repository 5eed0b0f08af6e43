"""Transparency: whether a root's form suggests its meaning to a reader that has no primer."""

import math
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property

from pytest_glossobench.core.blocks import Block, Headline
from pytest_glossobench.core.mode import NO_MODEL, Mode
from pytest_glossobench.core.outcome import Outcome, Record, Summary, Table
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import Case
from pytest_glossobench.language.vocabulary import glosses_of
from pytest_glossobench.metrics.intervals import mean
from pytest_glossobench.metrics.seeded import seeded_order
from pytest_glossobench.models.dialogue import Dialogue
from pytest_glossobench.models.request import Message
from pytest_glossobench.modes.choosing.weighing import LETTERED, Method, Weigher, lead, method_of
from pytest_glossobench.modes.prompting import fewshot

MOST_ROOTS = 250
"""Each root meets every gloss, so a larger vocabulary is sampled."""
LETTERED_RIVALS = 6
"""By letter, each rival gloss costs two requests."""
CHANCE = 0.5

_OPAQUE = "Opaque roots"
_MOST_NAMED = 3
_MOST_SHOWN = 7
"""Of the likeliest glosses, in a record's `candidates`. The root's own is always there."""
_NO_FORM = "?"


class RootCase(Case):
    form: str
    meaning: str
    gloss: str


class Transparency(Mode[RootCase, Outcome]):
    name = "transparency"
    description = "how well a word's meaning can be guessed from its form alone"
    prompt_files = (*fewshot.template_files("transparency"), LETTERED)
    optional = in_preset = True
    repeatable = False
    order = 11

    @property
    def method(self) -> Method:
        return method_of(self.setup, self.setup.reader_else_writer)

    @property
    def asked_for(self) -> bool:
        return not self.language.config.preset or bool(self._glosses[1:])

    def skip_reason(self) -> str | None:
        if not self._glosses[1:]:
            return "needs a vocabulary with roots of two meanings or more"
        return None if self.setup.reader_else_writer else NO_MODEL

    def cases(self) -> Sequence[RootCase]:
        return list(self._roots.values())

    @cached_property
    def _roots(self) -> dict[str, RootCase]:
        """Named by meaning, so that a new form is compared with the old."""
        found, seen = {}, Counter[str]()
        for root in sorted(self.language.vocabulary.roots, key=lambda it: (it.meaning, it.form)):
            name = "-".join(root.meaning.replace(",", " ").split()) or "blank"
            seen[name] += 1
            id = f"{name}#{seen[name]}".removesuffix("#1")
            found[id] = RootCase(
                id=id,
                source=root.source,
                category=root.group,
                form=root.form,
                meaning=root.meaning,
                gloss=next((gloss.text for gloss in glosses_of(root)), root.meaning),
            )
        kept = set(seeded_order(found, self.language.config.seed, str)[:MOST_ROOTS])
        return {id: case for id, case in found.items() if id in kept}

    @cached_property
    def _glosses(self) -> list[str]:
        return sorted({case.gloss for case in self._roots.values()})

    def describe(self, case: RootCase) -> tuple[str, str]:
        return case.form, case.meaning

    def pairing_key(self, case: RootCase) -> Hashable:
        return self.method, case.meaning

    def converse(self, case: RootCase) -> Dialogue[Outcome]:
        assert self.setup.reader_else_writer
        weigher = Weigher(
            self.setup.reader_else_writer,
            self.method,
            self.prompts,
            (Message("system", self._text("system", "")),),
            blank=self._text("turn", _NO_FORM),
            reply_start=self._text("start", case.form),
            blank_start=self._text("start", _NO_FORM),
            seed=self.setup.seed,
        )
        turn = self._text("turn", case.form)
        if self.method == "likelihood":
            evidence = yield from weigher.evidence(turn, self._glosses, "weigh")
            return self._ranked(case, evidence, [0.0] * len(evidence))
        others = (gloss for gloss in self._glosses if gloss != case.gloss)
        rivals = seeded_order(others, self.setup.seed, lambda it: case.id + it)[:LETTERED_RIVALS]
        votes = yield from weigher.vote(turn, [(case.gloss, rival) for rival in rivals], "weigh")
        wins = {rival: vote.shares[0] for rival, vote in zip(rivals, votes, strict=True)}
        lost = [rival for rival, vote in zip(rivals, votes, strict=True) if vote.first == 1]
        return self._judged(mean(wins.values()), lost)

    def score(self, case: RootCase, answer: Outcome) -> Outcome:
        return answer

    @property
    def settles(self) -> bool:
        return self.method == "likelihood"

    def settle(self, outcomes: Mapping[str, Outcome]) -> Mapping[str, Outcome]:
        """A gloss that every root suggests says nothing of any one, so that much is taken out."""
        found = {id: it.details["evidence"] for id, it in outcomes.items() if it.verdict != "error"}
        usual = [_log_total([0.0, *column]) for column in zip(*found.values(), strict=True)]
        settled = {}
        for id, evidence in found.items():
            ranked = self._ranked(self._roots[id], evidence, usual)
            fields = ("verdict", "score", "reason", "answer", "details")
            settled[id] = outcomes[id].replace(**{name: getattr(ranked, name) for name in fields})
        return {**outcomes, **settled}

    def _ranked(self, case: RootCase, evidence: Sequence[float], usual: Sequence[float]) -> Outcome:
        fit = {it: a - b for it, a, b in zip(self._glosses, evidence, usual, strict=True)}
        own = fit[case.gloss]
        score = mean(lead(own, fit[it.gloss]) for it in self._roots.values() if it is not case)
        ahead = sorted((it for it in fit if not lead(own, fit[it])), key=lambda it: -fit[it])
        judged = self._judged(score, ahead)
        total = _log_total([*fit.values()])
        shown = {*sorted(fit, key=lambda it: -fit[it])[:_MOST_SHOWN], case.gloss}
        shares = {it: math.exp(fit[it] - total) for it in fit if it in shown}
        details = judged.details | {"candidates": shares, "evidence": list(evidence)}
        return judged.replace(details=details)

    def _judged(self, score: float, ahead: Sequence[str]) -> Outcome:
        opaque = score <= CHANCE
        return Outcome(
            verdict="review" if opaque else "pass",
            score=score,
            reason=f"its gloss beats only {score:.0%} of the others" if opaque else "",
            answer=", ".join(ahead[:_MOST_NAMED]) if opaque else "",
            details={"method": self.method, "mistaken_for": list(ahead[:_MOST_NAMED])},
        )

    def free_controls(self, case: RootCase, outcome: Outcome) -> Mapping[str, float]:
        return {"chance": CHANCE}

    @property
    def remedy(self) -> str:
        return "Give the roots more telling forms, or name a reader that knows their sources"

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        opaque = sorted((r for r in records if r.verdict == "review"), key=lambda r: r.score)
        table = Table(
            title=_OPAQUE,
            columns=("root", "meaning", "score", "mistaken for"),
            rows=tuple((r.message, r.expected, r.score, r.answer) for r in opaque),
        )
        notes = [f"this is the model's view of the roots, and not people's ({self.method})"]
        if (total := len(self.language.vocabulary.roots)) > MOST_ROOTS:
            notes.append(f"a seeded {MOST_ROOTS} of the {total} roots were tested")
        return summary.replace(
            details={"method": self.method, "opaque": [record.message for record in opaque]},
            notes=(*notes, *filter(None, [_advice(table)])),
            tables=(table,) if opaque else (),
        )

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        tables = () if runs[1:] else runs[0].scorecard.axes[cls.name].tables
        advice = (_advice(table) for table in tables if table.title == _OPAQUE)
        return [Headline(f"{text[0].upper()}{text[1:]}.") for text in advice if text]

    def _text(self, part: str, form: str) -> str:
        return self.prompts.render("transparency", part=part, form=form)


def _log_total(logs: Sequence[float]) -> float:
    top = max(logs)
    return top + math.log(math.fsum(math.exp(each - top) for each in logs))


def _advice(opaque: Table) -> str:
    named = [
        f"{form} ({meaning}), mistaken for {rivals}"
        for form, meaning, _, rivals in opaque.rows
        if rivals
    ]
    return f"the words hardest to guess: {'; '.join(named[:_MOST_NAMED])}" if named else ""


MODES = [Transparency]
