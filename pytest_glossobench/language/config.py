"""The keys of a language's `config.yaml`."""

from typing import Literal

from pytest_glossobench.frozen import Frozen
from pytest_glossobench.language.veyru_config import VeyruConfig
from pytest_glossobench.models.settings import ModelSettings

AxisName = Literal[
    "compression", "recoverability", "learnability", "task_effectiveness", "expressivity"
]
Control = Literal["english", "no_primer"]
AXES: tuple[AxisName, ...] = (
    "compression",
    "recoverability",
    "learnability",
    "task_effectiveness",
    "expressivity",
)


class AxisConfig(Frozen):
    axis: AxisName
    weight: float = 1.0
    required: bool = False
    """A required axis that is skipped makes the run incomplete."""
    max_rows: int | None = None
    max_new_tokens: int | None = None
    shot_schedule: tuple[int, ...] = (0, 4, 8, 16)
    direction: Literal["write", "read"] = "write"
    decoder_model: ModelSettings | None = None


class Budget(Frozen):
    max_wall_seconds: float | None = None
    per_axis_overshoot_seconds: float = 0.0


class Gates(Frozen):
    min: dict[str, float] = {}
    baseline: str | None = None
    tolerance: float = 0.0
    alpha: float = 0.05
    max_flips: int | None = None


class SlotConfig(Frozen):
    circular: float | None = None


class StructureConfig(Frozen):
    correlation: Literal["spearman", "pearson"] = "spearman"
    symbols: Literal["auto", "characters", "graphemes", "words"] = "auto"
    slots: dict[str, SlotConfig] = {}


class Config(Frozen):
    language: str
    name: str | None = None
    license: str | None = None
    origin: str | None = None
    """Where the data is published, for the credibility checklist."""
    third_party: bool = False
    """The language was made by someone other than those who run the benchmark."""
    bench_version: str = "1.0.0"

    corpus: tuple[str, ...] = ()
    vocabulary: str | None = None
    spec: str | None = None
    cases: tuple[str, ...] = ()

    model: ModelSettings | None = None
    decoder_model: tuple[ModelSettings, ...] = ()
    """Each reader gets a scorecard of its own."""

    length_unit: str = "characters"
    controls: tuple[Control, ...] = ()
    axes: tuple[AxisConfig, ...] = tuple(AxisConfig(axis=name) for name in AXES)
    examples: int = 8
    """How many worked examples follow the primer."""
    max_rows: int | None = None
    seed: int = 0
    seeds: int = 1
    """How many times each case is run, with other examples and sampling seeds."""
    registers: tuple[str, ...] | None = None
    """If given, only rows of these registers count towards `register_ms`."""
    register_weights: dict[str, float] = {"high": 0.50, "mid": 0.35, "low": 0.15}
    coverage: tuple[str, ...] | None = None
    """The concept lists to cover; all of them by default."""
    structure: StructureConfig = StructureConfig()
    veyru: VeyruConfig | None = None
    budget: Budget = Budget()
    gates: Gates = Gates()
