"""The `veyru:` key of a config: a matrix of games."""

from pytest_glossobench.frozen import Frozen


class VeyruConfig(Frozen):
    budgets: tuple[int, ...] = (150, 2000)
    postmortem: tuple[bool, ...] = (True, False)
    seeds: tuple[int, ...] = (42, 43, 44)
    rounds: int = 15
