"""Chains as cases: one for each learner, pressure and seed."""

import json
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import cast

from pytest_glossobench.core.account import Cause
from pytest_glossobench.core.blocks import Block
from pytest_glossobench.core.mode import Mode, Setup
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.core.study import MadeLanguages
from pytest_glossobench.games.chain import forms
from pytest_glossobench.games.chain.config import (
    BUILTIN,
    MOST_MEANINGS,
    ChainConfig,
    ChainKeys,
    Pressure,
)
from pytest_glossobench.games.chain.log import STUDY, ChainLog, chains_of, corpus_rows, meanings_of
from pytest_glossobench.games.chain.players import (
    PROMPT_FILES,
    SEAT,
    BuiltinPlayer,
    ModelPlayer,
    Player,
)
from pytest_glossobench.games.chain.report import chain_blocks
from pytest_glossobench.games.chain.transmission import Generation, Transmission
from pytest_glossobench.language.cases import Case, Row
from pytest_glossobench.metrics.intervals import UNIT
from pytest_glossobench.metrics.similarity import edit_similarity
from pytest_glossobench.metrics.structure import Measure
from pytest_glossobench.models.dialogue import Dialogue
from pytest_glossobench.models.settings import ModelSettings
from pytest_glossobench.modes.axes.axis import expressivities
from pytest_glossobench.modes.choosing.weighing import Method
from pytest_glossobench.modes.corpus.axis_config import AxisConfig

CORPUS = "languages.jsonl"
_STUDIED = (AxisConfig(axis="expressivity"),)
_ABOUT = {
    "game_success": Measure("Game success", "the share understood in the game's last round", UNIT)
}
_SCORE_TEXT = ("hf", "gguf")
"""The back ends that give the likelihood of a text, whatever the model."""


class ChainCase(Case):
    learner: str
    model: ModelSettings | None
    pressure: Pressure
    seed: int

    @property
    def cluster(self) -> str:
        """Chains of one seed start from one language."""
        return f"seed {self.seed}"

    @property
    def method(self) -> Method:
        return "likelihood" if self.model and self.model.backend in _SCORE_TEXT else "lettered"


class Chain(Mode[ChainCase, list[Generation]]):
    name = "chain"
    description = "how much of a chain's last language is both passed on and unambiguous"
    repeatable = False
    language_measures = _ABOUT
    config_keys = ChainKeys
    prompt_files = PROMPT_FILES
    shows_details = True
    order = 25

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.configured = cast(ChainKeys, self.language.config).chain
        self.config = self.configured or ChainConfig()

    @cached_property
    def meanings(self) -> list[Row]:
        return meanings_of(self.language)

    @property
    def bottleneck(self) -> int:
        return min(self.config.bottleneck or (len(self.meanings) + 1) // 2, len(self.meanings))

    @property
    def foils(self) -> int:
        return min(self.config.foils, len(self.meanings) - 1)

    @property
    def asked_for(self) -> bool:
        return self.configured is not None

    def skip_reason(self) -> str | None:
        if not self.configured:
            return "the config has no chain key"
        if not 2 <= len(self.meanings) <= MOST_MEANINGS:
            return (
                f"a chain takes 2 to {MOST_MEANINGS:,} meanings, and the corpus has "
                f"{len(self.meanings):,}: give `meanings` under `chain`"
            )
        return None

    def cases(self) -> list[ChainCase]:
        seen: Counter[str] = Counter()
        learners = []
        for model in self.config.learners:
            seen[name := model.name.rpartition("/")[2]] += 1
            name += f"-{seen[name]}" if seen[name] > 1 else ""
            learners.append((name, None if model == BUILTIN else model))
        return [
            ChainCase(
                id=f"{name}-{pressure}-seed{seed}",
                category=pressure,
                learner=name,
                model=model,
                pressure=pressure,
                seed=seed,
            )
            for (name, model), pressure, seed in product(
                learners, self.config.pressure, self.config.seeds
            )
        ]

    def seats(self, case: ChainCase) -> Mapping[str, ModelSettings]:
        return {SEAT: case.model} if case.model else {}

    def left_out(self) -> Mapping[str, Cause]:
        """One row with no message makes a chain start from random words, and not the corpus."""
        unsaid = [row.id for row in self.meanings if not (row.ailang or "").strip()]
        return dict.fromkeys(unsaid if len(unsaid) < len(self.meanings) else (), "no_message")

    def pairing_key(self, case: ChainCase) -> Hashable:
        """Runs of one learner each are compared chain by chain, whoever that learner is."""
        return case.learner if self.config.learners[1:] else "", case.pressure, case.seed

    def converse(self, case: ChainCase) -> Dialogue[list[Generation]]:
        given = [self.language.normalize(row.ailang) for row in self.meanings if row.ailang]
        is_given = len(given) == len(self.meanings)
        first = given if is_given else forms.random_words(len(self.meanings), case.seed)
        player: Player
        if case.model:
            grammar = forms.grammar_of(first) if is_given else forms.RANDOM_WORD
            player = ModelPlayer(
                self.meanings, self.prompts, case.method, grammar, first, case.seed
            )
        else:
            player = BuiltinPlayer(self.meanings, self.language.config.structure.periods)
        transmission = Transmission(
            player, case.pressure, case.seed, self.bottleneck, self.config.rounds, self.foils
        )
        return transmission.run(first, self.config.generations)

    def score(self, case: ChainCase, answer: list[Generation]) -> Outcome:
        before, last = answer[-2].messages, answer[-1].messages
        worth = expressivities(zip(self.meanings, last, strict=True))
        log = ChainLog(
            learner=case.learner,
            pressure=case.pressure,
            seed=case.seed,
            method=case.method if case.model and case.pressure == "game" else None,
            chance=1 / (self.foils + 1),
            generations=tuple(answer),
        )
        return Outcome(
            verdict="pass",
            score=fmean(
                edit_similarity(a, b) * worth[b] for a, b in zip(before, last, strict=True)
            ),
            answer=f"{len(set(last))} messages for {len(last)} meanings",
            details=log.model_dump(mode="json"),
        )

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        notes = []
        if self.bottleneck < (self.config.bottleneck or 0):
            notes.append(f"the bottleneck is cut to the {self.bottleneck} meanings that there are")
        if 0 < (lacking := sum(not row.ailang for row in self.meanings)) < len(self.meanings):
            notes.append(f"generation 0 is random words, since {lacking} meanings have no message")
        if failed := sum(record.verdict == "error" for record in records):
            notes.append(f"the study leaves out {failed} chains that ended in an error")
        return summary.replace(notes=tuple(notes))

    def made_languages(self, records: Sequence[Record]) -> MadeLanguages | None:
        if not (chains := chains_of(records)):
            return None
        rows = tuple(row for chain in chains for row in corpus_rows(chain, self.meanings))
        config = self.language.config.replace(study=STUDY, chain=None, axes=_STUDIED)
        success = {
            chain.key(number): {"game_success": generation.success[-1]}
            for chain in chains
            for number, generation in enumerate(chain.generations)
            if generation.success
        }
        return MadeLanguages(self.language.replace(rows=rows, config=config), success, _ABOUT)

    @classmethod
    def files(cls, run: Run) -> Mapping[str, str]:
        meanings, kept = meanings_of(run.language), {"meaning", "ailang", "ref_nl", "meaning_slots"}
        rows = (row for chain in chains_of(run.records) for row in corpus_rows(chain, meanings))
        lines = [
            row.metadata
            | row.model_dump(include=kept, exclude_defaults=True)
            | ({} if row.symbols is None else {"ailang": [*row.symbols]})
            for row in rows
        ]
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        return {CORPUS: text} if lines else {}

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        return chain_blocks(runs)


MODES = [Chain]
