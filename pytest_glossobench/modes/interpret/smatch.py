"""Smatch: a reader turns an expression into a graph, which is scored against the gold one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property, lru_cache

from pytest_glossobench.core.mode import NO_MODEL, Mode
from pytest_glossobench.core.outcome import Outcome, Record, Summary, Table
from pytest_glossobench.core.summary import BY_CATEGORY, by_category
from pytest_glossobench.language.cases import GraphCase
from pytest_glossobench.metrics.amr import GraphError, first_graph, graph_spans, parse_graph
from pytest_glossobench.metrics.intervals import Interval, mean_interval
from pytest_glossobench.metrics.smatch import Match, smatch, total
from pytest_glossobench.models.answer import answer_text, parse_object
from pytest_glossobench.models.dialogue import Ask, Dialogue
from pytest_glossobench.models.drafts import Candidate, final
from pytest_glossobench.models.request import Message, NoAnswer, Request
from pytest_glossobench.modes.prompting import fewshot
from pytest_glossobench.modes.prompting.grammars import GRAPH_BYTES_A_ROLE, graph_grammar
from pytest_glossobench.modes.prompting.lookup import Briefing

_SPARE_ROLES, _MOST_ROLES = 2, 60

# The chance control meets each graph many times.
_graph = lru_cache(maxsize=4096)(parse_graph)


class Smatch(Mode[GraphCase, str]):
    name = "smatch"
    description = "how much of an expression's meaning graph a reader gets right"
    controls = ("no_primer",)
    prompt_files = fewshot.template_files("smatch")
    order = 9

    @property
    def asked_for(self) -> bool:
        return bool(self.language.graph_cases)

    def skip_reason(self) -> str | None:
        if not self._ours:
            return f"no graph case has an expression or a graph for {self.language.id}"
        return None if self.cases() else NO_MODEL

    def cases(self) -> Sequence[GraphCase]:
        has_model = self.setup.reader_else_writer
        return [case for case in self._ours.values() if has_model or self._is_supplied(case)]

    def describe(self, case: GraphCase) -> tuple[str, str]:
        return self.language.normalize(case.expressions.get(self.language.id, "")), case.amr

    def pairing_key(self, case: GraphCase) -> str:
        return " ".join(case.amr.split())

    def converse(self, case: GraphCase) -> Dialogue[str]:
        if self._is_supplied(case):
            return case.graphs[self.language.id]
        assert self.setup.reader_else_writer
        turn = Message("user", self._briefing.message_turn(self.describe(case)[0]))
        request = replace(self._opening, messages=(*self._opening.messages, turn))
        (reply,) = yield [Ask(self.setup.reader_else_writer, "graph", request)]
        text = answer_text(reply, request)
        if self.language.scoring_version >= 3:
            text = _from_final_graph(text, request)
        wrapped = (parse_object(text) or {}).values() if '{"' in "".join(text.split()) else ()
        graph = first_graph(next((it for it in wrapped if isinstance(it, str) and "(" in it), text))
        if reply.finish == "length" and graph.count("(") > graph.count(")"):
            raise NoAnswer(
                "truncated", f"the graph was still open after {request.max_new_tokens} tokens"
            )
        return graph

    def score(self, case: GraphCase, answer: str) -> Outcome:
        supplied = self._is_supplied(case)
        label = "supplied graph: " * supplied
        try:
            match = smatch(_graph(answer), _graph(case.amr))
        except GraphError as error:
            raise NoAnswer("parse", f"{label}{error}") from error
        reason = (
            f"{label}{match.matched} triples match, "
            f"of {match.triples_a} given and {match.triples_b} in the gold graph"
        )
        if not match.exact:
            reason += f"; too large to prove: {_bounds(match)}"
        return Outcome(
            verdict="pass" if match.f1 == 1 else "review",
            score=match.f1,
            reason=reason if supplied or match.f1 < 1 else "",
            answer=answer,
            details={**asdict(match), "supplied": supplied, "parsed": answer},
        )

    def score_against(self, outcome: Outcome, other: GraphCase) -> float:
        return smatch(_graph(outcome.answer), _graph(other.amr)).f1 if outcome.answer else 0.0

    @property
    def remedy(self) -> str:
        return self._briefing.remedy

    def run_notes(self, records: Sequence[Record]) -> Sequence[str]:
        if not any(record.exchanges for record in records):
            return ()
        seat = self.setup.reader_else_writer
        if self._briefing.constrains(seat) and not self._opening.grammar:
            return ["the gold graphs are too large for a grammar, so the replies were left free"]
        return self._briefing.unconstrained_notes(seat)

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        matches = {record.id: self._match(record) for record in records}
        whole, interval = total(matches.values()), _interval(matches)
        supplied = sum(self._is_supplied(self._ours[record.id]) for record in records)
        categories = tuple(
            (name, len(group), total(matches[record.id] for record in group).f1)
            for name, group in by_category(records).items()
        )
        table = Table(title=BY_CATEGORY, columns=("category", "cases", "F1"), rows=categories)
        return summary.replace(
            score=whole.f1,
            ci=interval.ci,
            ci_method=interval.method.removeprefix("cluster "),
            details={
                "precision": whole.precision,
                "recall": whole.recall,
                "mean_f1": summary.score,
                "f1_upper_bound": whole.f1_upper_bound,
                "supplied": supplied,
            },
            notes=tuple(self._notes(matches, supplied)),
            tables=(table,) if categories else (),
        )

    def _notes(self, matches: Mapping[str, Match], supplied: int) -> list[str]:
        notes = []
        if supplied:
            notes.append(f"{supplied} of {len(matches)} graphs were supplied, not read by a model")
        if unread := len(self._ours) - len(self.cases()):
            notes.append(f"{unread} cases with no supplied graph were skipped: there is no model")
        if unproven := sum(not match.exact for match in matches.values()):
            notes.append(f"{unproven} pairs too large to prove: {_bounds(total(matches.values()))}")
        return notes

    def _match(self, record: Record) -> Match:
        """An error gave no triples, and so misses all of the gold's."""
        matched, given, bound = (
            count if isinstance(count := record.details.get(key), int) else 0
            for key in ("matched", "triples_a", "upper_bound")
        )
        return Match(matched, given, _graph(self._ours[record.id].amr).triples, bound)

    def _is_supplied(self, case: GraphCase) -> bool:
        return self.language.id in case.graphs

    @cached_property
    def _ours(self) -> dict[str, GraphCase]:
        return {
            case.id: case
            for case in self.language.graph_cases
            if self.language.id in case.expressions or self._is_supplied(case)
        }

    @cached_property
    def _briefing(self) -> Briefing:
        return Briefing(self.setup, self.prompts)

    @cached_property
    def _opening(self) -> Request:
        system = self.prompts.render("smatch", primer=self._briefing.reader_primer)
        golds = [case.amr for case in self._ours.values()]
        room, grammar = fewshot.token_limit(golds), ""
        if self._briefing.constrains(self.setup.reader_else_writer):
            roles = _SPARE_ROLES + max(
                len(it.edges) + len(it.attributes) for it in map(_graph, golds)
            )
            if roles <= _MOST_ROLES:
                room, grammar = (roles + 1) * GRAPH_BYTES_A_ROLE, graph_grammar(roles)
        messages, stops = (Message("system", system),), fewshot.stops(())
        return Request(messages, room, stops, "(", seed=self.setup.seed, grammar=grammar)


def _bounds(match: Match) -> str:
    return f"F1 is between {match.f1:.4f} and {match.f1_upper_bound:.4f}"


def _interval(matches: Mapping[str, Match]) -> Interval:
    """Micro F1 is the mean, over triples, of their case's F1: so a case is a cluster of triples."""
    clusters = {
        f"{name} {triple}": name
        for name, match in matches.items()
        for triple in range(match.triples_a + match.triples_b)
    }
    return mean_interval({key: matches[name].f1 for key, name in clusters.items()}, clusters)


def _from_final_graph(text: str, request: Request) -> str:
    """Where a reply holds several graphs, the one that is its answer and what follows that."""

    def find(turn: str) -> Iterator[Candidate[str]]:
        for start, end in graph_spans(turn):
            concepts = frozenset(re.findall(r"/\s*([^\s()]+)", turn[start:end]))
            yield Candidate(start, end, turn[start:].partition("```")[0], concepts)

    several = len([*graph_spans(text)]) > 1 and '{"' not in "".join(text.split())
    return (several and final(text, request, find, ())) or text


MODES = [Smatch]
