"""Veyru games as cases: one for each cell of the config's matrix.

Scripted teams are a mode of their own, so that no score, gate or test mixes them with a model.
"""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import cast

from pytest_glossobench.core.blocks import Block
from pytest_glossobench.core.mode import Mode, Setup
from pytest_glossobench.core.outcome import Outcome, Record, Summary
from pytest_glossobench.core.plan import setup_of
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.games.veyru import newcomer
from pytest_glossobench.games.veyru.agents import Agent, ModelAgent
from pytest_glossobench.games.veyru.baselines import SCRIPTS
from pytest_glossobench.games.veyru.codes import find_codes
from pytest_glossobench.games.veyru.conditions import (
    Played,
    by_game,
    condition_figures,
    contrasts,
    notes,
    tables,
)
from pytest_glossobench.games.veyru.config import (
    ScriptedTeam,
    Swap,
    Team,
    VeyruConfig,
    VeyruKeys,
)
from pytest_glossobench.games.veyru.game import JUDGE, Game
from pytest_glossobench.games.veyru.log import (
    ROLES,
    Condition,
    GameLog,
    Role,
    Shortening,
    SwapLog,
    game_of,
)
from pytest_glossobench.games.veyru.manual import Manual
from pytest_glossobench.games.veyru.phrases import PROMPT_FILES, WORLD_FILES, phrase
from pytest_glossobench.games.veyru.report import game_blocks
from pytest_glossobench.games.veyru.world import Veyru
from pytest_glossobench.language.cases import Case
from pytest_glossobench.models.dialogue import Dialogue
from pytest_glossobench.models.settings import ModelSettings

_NEWCOMER = "newcomer"
_OWN_MODEL = "model"
_NO_GAMES = "the config has no veyru key"


class GameCase(Case):
    condition: Condition
    seed: int
    players: Team | ScriptedTeam | None
    """None stands for the run's own model."""
    swap: Swap | None


class _Games(Mode[GameCase, GameLog]):
    fixtures = ("veyru",)
    repeatable = False
    config_keys = VeyruKeys
    shows_details = True
    order = 20

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.configured = cast(VeyruKeys, self.language.config).veyru
        self.config = self.configured or VeyruConfig()

    @classmethod
    def report(cls, runs: Sequence[Run]) -> Sequence[Block]:
        return game_blocks(runs, _games_of)

    @abstractmethod
    def _lineups(self) -> Iterable[tuple[str, Team | ScriptedTeam | None, Swap | None]]: ...

    def cases(self) -> list[GameCase]:
        config = self.config
        matrix = product(self._lineups(), config.budgets, config.postmortem, config.seeds)
        cases = []
        for (name, players, swap), budget, postmortem, seed in matrix:
            condition = Condition(
                team=name,
                baseline=isinstance(players, str),
                budget=budget,
                postmortem=postmortem,
                noise=config.noise,
                swap=_swap_log(swap),
            )
            cases.append(
                GameCase(
                    id=_game_id(condition, seed),
                    condition=condition,
                    seed=seed,
                    players=players,
                    swap=swap,
                )
            )
        return cases

    def seats(self, case: GameCase) -> Mapping[str, ModelSettings]:
        team = dict(case.players) if isinstance(case.players, Team) else {}
        others = {_NEWCOMER: case.swap.model if case.swap else None, JUDGE: self.config.judge}
        return team | {seat: model for seat, model in others.items() if model}

    def converse(self, case: GameCase) -> Dialogue[GameLog]:
        config = self.config
        # A replay has no fixtures, and only a replay's wording can differ from the installed.
        world = self.setup.fixtures.get("veyru", partial(Veyru, prompts=self.prompts))(
            case.seed,
            budget=case.condition.budget,
            postmortem=case.condition.postmortem,
            rounds=config.rounds,
            easy_rounds=config.easy_rounds,
            noise=config.noise,
            noise_kind=config.noise_kind,
            attempts=config.attempts,
        )
        shortenings: list[Shortening] = []

        def agent(role: Role, seat: str | None = None) -> Agent:
            if isinstance(case.players, str):
                return SCRIPTS[case.players](case.seed, Manual(self.prompts))
            seat = seat or (role if case.players else self.setup.writer_else_reader or role)
            return ModelAgent(
                self.prompts, role, seat, config, case.seed, world.postmortem, shortenings
            )

        agents = {role: agent(role) for role in ROLES}
        game = Game(world, config, self.prompts, agents, None, self.language.scoring_version)
        if swap := case.swap:
            game.swap = swap, agent(swap.seat, _NEWCOMER if swap.model else None)
        rounds = yield from game.play()
        probes = yield from game.probe(case.seed)
        rule = phrase(self.prompts, "history", "rule", limit=config.history_characters)
        return GameLog(
            id=case.id,
            condition=case.condition,
            seed=case.seed,
            judge=config.judge.name if config.judge else "naive reader",
            rounds=rounds,
            probes=probes,
            history_rule="" if case.condition.baseline else rule,
            shortenings=tuple(shortenings),
        )

    def score(self, case: GameCase, answer: GameLog) -> Outcome:
        won, played = answer.successes, len(answer.rounds)
        losses = Counter(each.ending for each in answer.rounds if not each.success)
        parts = [f"won {won} of {played} rounds", *(f"{n} {how}" for how, n in losses.items())]
        if answer.wasted_turns:
            parts.append(f"{answer.wasted_turns} turns held no move")
        codes = find_codes(answer, self.language.scoring_version)
        return Outcome(
            verdict="pass" if won == played else "review",
            score=won / played,
            reason="; ".join(parts),
            answer=parts[0],
            details=answer.replace(codes=codes).model_dump(mode="json"),
        )

    def describe(self, case: GameCase) -> tuple[str, str]:
        return f"{case.condition.label}, seed {case.seed}", "every round won"

    def summarize(self, records: Sequence[Record], summary: Summary) -> Summary:
        games = self.played(records)
        interval = by_game((game.id, game.wins) for game in games)
        figures = condition_figures(games)
        compared = contrasts([game for game in games if not game.condition.baseline])
        return summary.replace(
            ci=interval.ci,
            ci_method=interval.method,
            cluster_scores=interval.cluster_means,
            details={
                "conditions": [each.model_dump(mode="json") for each in figures],
                "contrasts": [each.model_dump(mode="json") for each in compared],
            },
            tables=tuple(table for table in tables(figures, compared) if table.rows),
            notes=tuple(notes(games)),
        )

    def played(self, records: Sequence[Record]) -> list[Played]:
        """In the order of the cases."""
        logs = {record.id: game_of(record.details) for record in records}
        lost = (False,) * self.config.rounds
        games = {
            case.id: Played(case.id, case.condition, case.seed, lost, None)
            for case in self.cases()
            if case.id in logs
        }
        for id, log in logs.items():
            if log:
                wins = tuple(each.success for each in log.rounds)
                games[id] = Played(id, log.condition, log.seed, wins, log)
        return list(games.values())


class ModelGames(_Games):
    name = "veyru"
    description = "how many rounds two agents win, when each character that they send costs time"
    prompt_files = PROMPT_FILES

    @property
    def asked_for(self) -> bool:
        return self.configured is not None

    def skip_reason(self) -> str | None:
        if not self.configured:
            return _NO_GAMES
        if not (self.config.teams or self.setup.writer_else_reader):
            return "no team of models plays: set veyru.teams or --glossobench-model"
        return None

    def _lineups(self) -> Iterator[tuple[str, Team | None, Swap | None]]:
        names: Counter[tuple[str, SwapLog | None]] = Counter()
        for team, swap in product(self.config.teams or [None], self.config.swaps):
            seated = (team.observer.name, team.engineer.name) if team else (_OWN_MODEL,)
            name = "+".join(dict.fromkeys(seated))
            # One model may play under several settings, or on several servers.
            names[key := (name, _swap_log(swap))] += 1
            yield name if names[key] == 1 else f"{name}.{names[key]}", team, swap


class BaselineGames(_Games):
    name = "veyru_baseline"
    description = "how many rounds of the Veyru game scripted teams win, for comparison"
    markers = ("veyru",)
    prompt_files = WORLD_FILES

    @property
    def asked_for(self) -> bool:
        return bool(self.config.baselines)

    def skip_reason(self) -> str | None:
        if not self.configured:
            return _NO_GAMES
        return None if self.config.baselines else "veyru.baselines names no scripted team"

    def _lineups(self) -> Iterator[tuple[str, ScriptedTeam, None]]:
        return ((name, name, None) for name in self.config.baselines)


MODES = (ModelGames, BaselineGames, *newcomer.MODES)


def _games_of(run: Run) -> list[Played]:
    """A run's own model plays as "model", so it is given its name here."""
    setup, models = setup_of(run), run.scorecard.provenance.models
    name = str(models.get(setup.writer_else_reader or "", {}).get("name") or _OWN_MODEL)
    return [
        replace(game, condition=game.condition.replace(team=name))
        if game.condition.team == _OWN_MODEL
        else game
        for mode in (ModelGames, BaselineGames)
        for game in mode(setup).played([it for it in run.records if it.mode == mode.name])
    ]


def _swap_log(swap: Swap | None) -> SwapLog | None:
    if swap is None:
        return None
    model = swap.model.name if swap.model else "a fresh copy"
    return SwapLog(round=swap.round, seat=swap.seat, model=model, postmortem=swap.postmortem)


def _game_id(condition: Condition, seed: int) -> str:
    parts = ["baseline"] * condition.baseline + [condition.team, f"b{condition.budget}"]
    parts.append("pm" if condition.postmortem else "nopm")
    if swap := condition.swap:
        parts += [f"swap{swap.round}", swap.seat, swap.model, *["quiet"] * (not swap.postmortem)]
    return "-".join([*parts, f"s{seed}"]).replace(" ", "-")
