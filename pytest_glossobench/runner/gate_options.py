"""The gates of a run: the config's, as the options amend them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_glossobench.core.registry import floor_fault, measures_in, mode_named
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.language.config import Config, Gates
from pytest_glossobench.language.fields import as_keyword
from pytest_glossobench.results.gates.baseline import Baseline, check_replaceable, load_baseline
from pytest_glossobench.results.store.runs import folder_of


@dataclass(frozen=True)
class GateOptions:
    gates: Gates
    baseline: Baseline | None

    @property
    def is_set(self) -> bool:
        gates = self.gates
        return bool(gates.min or gates.baseline or gates.structure or gates.max_flips is not None)

    def would_lose_baseline(self, target: Path) -> bool:
        """Whether writing this file or folder would write over the baseline."""
        if not self.gates.baseline:
            return False
        return folder_of(Path(self.gates.baseline)).resolve() == target.resolve()


def gate_options(
    config: Config, option: Callable[[str], Any], path: Callable[[str], Path], load: bool
) -> GateOptions:
    """`load` is false in a worker, which may not have the baseline and has no use for it."""
    gates, measures = config.gates, measures_in(config.study)
    floors = [*gates.min.items(), *map(_floor, option("min") or ())]
    gates = gates.replace(
        min={mode_named(as_keyword(mode), also=["ms", *measures]): floor for mode, floor in floors}
    )
    if fault := floor_fault(gates.min, measures):
        raise InputError(Problem("--glossobench-min is not a floor", fault))
    if (given := option("baseline")) and given.lower() == "none":
        gates = _without_baseline(gates)
    elif given:
        gates = gates.replace(baseline=str(path(given)))
    if saved := option("save_baseline"):
        gates = _while_saving(gates, path(saved), from_config=not given)
        if load:
            check_replaceable(path(saved))
    return GateOptions(
        gates, load_baseline(Path(gates.baseline)) if gates.baseline and load else None
    )


def _without_baseline(gates: Gates) -> Gates:
    return gates.replace(baseline=None, max_flips=None, structure=())


def _while_saving(gates: Gates, saved: Path, from_config: bool) -> Gates:
    """The run that saves the first baseline has none to be compared with."""
    same = GateOptions(gates, None).would_lose_baseline(saved)
    if not gates.baseline or (same and from_config and not saved.exists()):
        return _without_baseline(gates)
    if same:
        cause = f"the run would save over {saved.name}, the baseline that it is compared with"
        remedy = "Save to another file, or add --glossobench-baseline=none to renew this one"
        raise InputError(Problem(cause, remedy))
    return gates


def _floor(text: str) -> tuple[str, float]:
    mode, _, number = text.partition(":")
    try:
        value = float(number)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        remedy = "Write MODE:VALUE, as in ms:0.5"
        raise InputError(Problem(f"--glossobench-min={text} is not a floor", remedy))
    return mode, value
