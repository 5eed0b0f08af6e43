"""The keys of a language's `config.yaml`."""

import pkgutil
import re
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    WrapValidator,
    field_serializer,
    field_validator,
    model_validator,
)

from pytest_glossobench.language.fields import (
    KEYWORD,
    ONCE_EACH,
    Amount,
    ConfigSection,
    Count,
    Name,
    Names,
    Number,
    PositiveCount,
    Share,
    as_keyword,
    as_list,
)
from pytest_glossobench.models.settings import ModelSettings

Control = Literal["english", "no_primer"]
_USUAL_TOKENS = "tokens:openai-community/gpt2"
WILDCARD = re.compile(r"(\*\*/|\*)")
_UNITS = ("characters", "graphemes", "bytes", "words")


def _is_unset(model: Any) -> bool:
    return model is None or (isinstance(model, str) and model.strip().lower() in ("", "none"))


_Spec = str | ModelSettings
OneModel = Annotated[
    ModelSettings | None,
    BeforeValidator(lambda v: None if _is_unset(v) else v, json_schema_input_type=_Spec | None),
]
_Models = Annotated[
    tuple[ModelSettings, ...],
    BeforeValidator(
        lambda value: () if _is_unset(value) else as_list(value),
        json_schema_input_type=_Spec | list[_Spec] | None,
    ),
]
_Writers = Annotated[
    tuple[ModelSettings, ...] | ModelSettings | None,
    WrapValidator(lambda it, _: _writers(it), json_schema_input_type=_Spec | list[_Spec] | None),
]
_Keywords = Annotated[
    tuple[Annotated[Name, KEYWORD], ...],
    ONCE_EACH,
    BeforeValidator(as_list, json_schema_input_type=str | list[str]),
]
_Register = Annotated[Name, AfterValidator(str.lower)]


def _writers(value: Any) -> tuple[ModelSettings, ...] | ModelSettings | None:
    if isinstance(value, list | tuple):
        return TypeAdapter(tuple[ModelSettings, ...]).validate_python(value)
    return None if _is_unset(value) else ModelSettings.model_validate(value)


def _as_symbol(value: Any) -> Any:
    """An array of floats holds the symbol 0 as 0.0."""
    if isinstance(value, bool) or (isinstance(value, float) and not value.is_integer()):
        raise ValueError("a symbol is a whole number or text")
    return int(value) if isinstance(value, float) else value


class Budget(ConfigSection):
    max_wall_seconds: Amount | None = None
    """No case starts after this long."""
    per_axis_overshoot_seconds: Amount = 0.0


class Gates(ConfigSection):
    min: dict[Annotated[str, KEYWORD], Number] = {}
    """A floor for `ms`, a mode's score or a structure measure."""
    baseline: Name | None = None
    """An earlier run's folder or a saved baseline file."""
    structure: _Keywords = ()
    """Measures of whole languages, such as topsim, that are also held against the baseline."""
    tolerance: Share = 0.0
    """The drop from the baseline that is allowed."""
    alpha: float = Field(default=0.05, gt=0, lt=1)
    max_flips: Count | None = None
    """How many cases that passed in the baseline may now fall short."""
    max_missing: Share | None = None
    """The share of a mode's cases in the baseline that may be gone. Unset, they count as fallen."""


class SlotConfig(ConfigSection):
    circular: float | None = Field(default=None, gt=0)
    """The period of a slot that wraps round, such as 360 for an angle."""


class StructureConfig(ConfigSection):
    correlation: Annotated[Literal["spearman", "pearson"], KEYWORD] = "spearman"
    symbols: Annotated[Literal["auto", "characters", "graphemes", "words"], KEYWORD] = "auto"
    distance: Annotated[Literal["hamming", "euclidean", "cosine"], KEYWORD] = "hamming"
    """Between meanings, for topsim. The last two are for slots that hold numbers."""
    slots: dict[str, SlotConfig] = {}

    @property
    def periods(self) -> dict[str, float]:
        """Of the circular slots."""
        return {name: slot.circular for name, slot in self.slots.items() if slot.circular}


class StudyConfig(ConfigSection):
    by: Annotated[Names, Field(min_length=1), ONCE_EACH]
    """The columns that split the corpus into languages."""
    time: Name | None = None
    """The one of them that puts the languages in order."""
    unit: Name | None = None
    """The one of them that names the independent replicate, such as a chain or a seed."""
    order: Annotated[Names, ONCE_EACH] = ()
    """The times, first to last. By default numbers go by size, and labels as in the file."""
    measures: Annotated[Names, ONCE_EACH] = ()
    """Numeric columns of your own. Each language's mean is treated as a score."""

    @model_validator(mode="after")
    def _among_by(self) -> Self:
        for key, column in (("time", self.time), ("unit", self.unit)):
            if column and column not in self.by:
                raise ValueError(f"list the `{key}` column, {column}, under `by` too")
        if self.time and self.time == self.unit:
            raise ValueError("`time` and `unit` are different columns")
        if self.order and not self.time:
            raise ValueError("`order` is the order of times, so name a `time` column too")
        return self

    def unit_of(self, key: tuple[str, ...]) -> str:
        """The replicate that a language belongs to: all of its key but the time."""
        return "/".join(it for name, it in zip(self.by, key, strict=True) if name != self.time)


_Pattern = Annotated[Name, AfterValidator(lambda it: it.replace("\\", "/").removeprefix("./"))]


class Pairs(ConfigSection):
    """Files pair by what `*` stands for, and `**/` stands for any folders."""

    original: _Pattern
    """Such as docs/*.original.md."""
    short: _Pattern
    """Such as docs/*.md. A file that matches `original` is never one of these."""
    exclude: Annotated[
        tuple[_Pattern, ...], BeforeValidator(as_list, json_schema_input_type=str | list[str])
    ] = ()
    """Files that match, but belong to no pair."""

    @model_validator(mode="after")
    def _alike(self) -> Self:
        if WILDCARD.findall(self.original) != WILDCARD.findall(self.short):
            raise ValueError("`original` and `short` need the same `*` and `**/`, in one order")
        return self


def _by_own_name(columns: Any) -> Any:
    return {str(name): name for name in columns} if isinstance(columns, list) else columns


_Built = Annotated[
    dict[str, Name],
    BeforeValidator(_by_own_name, json_schema_input_type=list[str] | dict[str, str]),
]


MESSAGE_FIELDS = {"content", "name", "role", "conversation", "round", "channel"}


class Columns(ConfigSection):
    """For each field of a corpus row or a message, the name that your files give it."""

    id: Name | None = None
    meaning: Name | None = None
    ailang: Name | None = None
    ref_nl: Name | None = None
    task: Name | None = None
    register_: Name | None = Field(default=None, alias="register")
    split: Name | None = None
    license: Name | None = None
    category: Name | None = None
    meaning_slots: _Built = {}
    """The columns that are slots: a list, or a mapping from slot to column."""
    success_keys: _Built = {}
    """Likewise, the columns that the reader's action must match."""

    content: Name | None = None
    """This and the following are for `transcripts`, as is `meaning`."""
    name: Name | None = None
    role: Name | None = None
    conversation: Name | None = None
    round: Name | None = None
    channel: Name | None = None


class Config(ConfigSection):
    """A language for pytest-glossobench. Paths are relative to this file."""

    model_config = ConfigDict(title="Language config")

    language: Name
    """A short id. It names the folder of results and picks a graph case's expression."""
    name: Name | None = None
    license: Name | None = None
    """The data's licence. None is assumed."""
    origin: Name | None = None
    """Where the data is published, for the credibility checklist."""
    third_party: bool = False
    """The language was made by someone other than those who run the benchmark."""
    bench_version: Name = "1.0.0"
    """Runs are comparable within a major version."""

    corpus: Names = ()
    """Files, folders or globs of JSON Lines, JSON, CSV or TSV."""
    columns: Columns = Columns()
    eos: Annotated[int | Name | None, BeforeValidator(_as_symbol)] = None
    """The end-of-message symbol: a message that is a list of symbols is cut at its first."""
    vocabulary: Name | None = None
    """Markdown tables, TSV or CSV."""
    vocabulary_sheet: Name | None = None
    """A second copy of the vocabulary, which `validate` compares with the first."""
    root_count: PositiveCount | None = None
    """How many roots `validate` should find."""
    spec: Name | None = None
    """The grammar, in prose. With the vocabulary, it makes the primer."""
    cases: Names = ()
    """Files, folders or globs of decode, round-trip and graph cases."""
    pairs: Annotated[
        tuple[Pairs, ...], BeforeValidator(as_list, json_schema_input_type=Pairs | list[Pairs])
    ] = ()
    """Text files and their compressed versions, for `compression` and `fidelity`."""
    transcripts: Names = ()
    """Files, folders or globs of agents' logs. Each conversation is tested for drift."""

    model: _Writers = None
    """The writer, or several: each meets every reader."""
    decoder_model: _Models = ()
    """The reader, or several: each gets a scorecard of its own. `builtin` needs no model."""

    preset: Annotated[Literal["local", "builtin"], KEYWORD] | None = None
    """`local` suits a small model, and `builtin` needs none. Other keys override what they set."""
    also: _Keywords = ()
    """Further modes, which run only when asked for."""
    lookup: bool = False
    """Models get each message's own dictionary entries, in place of the whole word list."""
    learner: Annotated[Literal["model", "builtin"], KEYWORD] = "model"
    """Who learns the language from examples: the run's model, or the built-in learner."""
    length_unit: str = "characters"
    """characters, graphemes, bytes, words or tokens:TOKENIZER."""
    controls: Annotated[
        tuple[Annotated[Control, KEYWORD], ...],
        ONCE_EACH,
        BeforeValidator(as_list, json_schema_input_type=Control | list[Control]),
    ] = ()
    examples: Count = 8
    """How many worked examples follow the primer."""
    max_rows: PositiveCount | None = None
    """How many rows are tested, at most."""
    seed: Count = 0
    seeds: PositiveCount = Field(default=1, le=1000)
    """How many times each case is run, with other examples and sampling seeds."""
    registers: tuple[_Register, ...] | None = None
    """If given, only rows of these registers count towards `register_ms`."""
    register_weights: dict[_Register, Amount] = {"high": 0.50, "mid": 0.35, "low": 0.15}
    structure: StructureConfig = StructureConfig()
    study: StudyConfig | None = None
    """For a corpus that holds many languages."""
    budget: Budget = Budget()
    gates: Gates = Gates()

    @property
    def writers(self) -> tuple[ModelSettings, ...]:
        return (self.model,) if isinstance(self.model, ModelSettings) else self.model or ()

    def own_cases(self) -> list[str]:
        """What the keys that need no case file would run, such as a game."""
        sections = (value for _, value in self if isinstance(value, ConfigSection))
        return [section.brings for section in sections if section.brings]

    @model_validator(mode="before")
    @classmethod
    def _with_what_pairs_imply(cls, values: Any) -> Any:
        if not isinstance(values, dict) or not values.get("pairs"):
            return values
        given = {key: value for key, value in values.items() if value is not None}
        implied = {"language": "files", "length_unit": _USUAL_TOKENS}
        implied |= {} if "language" in given else {"name": "Compressed files"}
        return implied | given

    @field_validator("bench_version")
    @classmethod
    def _numbered(cls, version: str) -> str:
        if not re.fullmatch(r"v?[0-9]{1,9}([.+-][\w.+-]*)?", version):
            raise ValueError("a version starts with a number, as in 1.0.0")
        return version.removeprefix("v")

    @field_validator("length_unit")
    @classmethod
    def _known_unit(cls, unit: str) -> str:
        kind, _, tokenizer = unit.partition(":")
        if as_keyword(kind) == "tokens" and tokenizer.strip():
            return f"tokens:{tokenizer.strip()}"
        if (known := unit.strip().lower()) in _UNITS:
            return known
        raise ValueError(f"the units are {', '.join(_UNITS)} and tokens:TOKENIZER")

    @field_serializer("length_unit")
    def _without_path(self, unit: str) -> str:
        kind, _, tokenizer = unit.partition(":")
        return f"{kind}:{ModelSettings.model_construct(spec=tokenizer).name}" if tokenizer else unit

    @field_validator("register_weights")
    @classmethod
    def _some_weight(cls, weights: dict[str, float]) -> dict[str, float]:
        if not any(weights.values()):
            raise ValueError("at least one weight must be above 0")
        return weights


def config_type() -> type[Config]:
    """With the keys that modes bring. They import this module, so they are found by name."""
    found: type[Config] = pkgutil.resolve_name(
        "pytest_glossobench.core.registry:full_config_type"
    )()
    return found
