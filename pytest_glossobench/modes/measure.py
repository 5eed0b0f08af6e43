"""`measure`: the structure of messages in memory, for scripts, notebooks and training loops."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Set
from typing import Any, Literal

from pydantic import ValidationError

from pytest_glossobench.errors import InputError, Problem, raise_if_any
from pytest_glossobench.language.cases import NO_MEANINGS
from pytest_glossobench.language.checks import slot_errors
from pytest_glossobench.language.config import Config
from pytest_glossobench.language.explain import explain
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.vectors import (
    attribute_slots,
    attribute_text,
    padding_notes,
    symbols_of,
)
from pytest_glossobench.results.structure.measures import Structure
from pytest_glossobench.results.structure.sample import Apart, Said

_PLAIN = {str, int, bool}


def measure(
    messages: Iterable[Any],
    meanings: Iterable[Any] | None = None,
    eos: int | str | None = None,
    *,
    correlation: Literal["spearman", "pearson"] = "spearman",
    symbols: Literal["auto", "characters", "graphemes", "words"] = "auto",
    distance: Literal["hamming", "euclidean", "cosine"] | Callable[[Any, Any], float] = "hamming",
    circular: Mapping[str, float] | None = None,
    seed: int = 0,
    brief: bool = False,
) -> dict[str, Any]:
    """Gives `expressivity` and the keys of a scorecard's `structure`.

    A message is text or a sequence of symbols, which is cut at its first `eos`. A meaning is text,
    a mapping of slots, or a sequence of attribute values. Lists, arrays, tensors and pandas objects
    all serve. `distance` is between meanings, and may be a function of two of them. `circular`
    gives the period of each slot that wraps round. `brief` is quicker: it leaves out intervals,
    the Mantel test and the lists of collisions.
    """
    if not isinstance(circular, Mapping | None):
        raise InputError(Problem(f"circular is {circular!r}", 'Give periods, as in {"angle": 360}'))
    slots = {name: {"circular": _native(period)} for name, period in (circular or {}).items()}
    structure: dict[str, Any] = {"correlation": correlation, "symbols": symbols, "slots": slots}
    structure |= {} if callable(distance) else {"distance": distance}
    settings = {"language": "measured", "eos": _native(eos), "seed": _native(seed)}
    try:
        config = Config.model_validate(settings | {"structure": structure})
    except ValidationError as error:
        raise InputError(*explain(error, Config)) from None
    messages = _rows(messages, "messages")
    meant = None if meanings is None else _rows(meanings, "meanings")
    said = _said(messages, meant, config.eos)
    raise_if_any(dict.fromkeys(slot_errors(config, [(it.slots, None) for it in said])))
    apart = _between(distance, meanings, meant) if callable(distance) and meant else None
    measured = Structure(Language(config=config), said, brief=brief, apart=apart)
    figures: dict[str, Any] = measured.figures()
    any_cut = config.eos is not None and any(
        it.symbols != message_of(given, None)[1] for it, given in zip(said, messages, strict=True)
    )
    figures["notes"] += padding_notes([it.symbols for it in said], config.eos, any_cut)
    if meanings is None:
        figures["reasons"]["expressivity"] = NO_MEANINGS
        return {"expressivity": None, **figures}
    sharing = {text: len(each) for text, each in measured.meanings_by_message.items()}
    own = math.fsum(1 / sharing.get(it.text, 1) for it in said if it.text.strip())
    return {"expressivity": own / len(said), **figures}


def checked_eos(eos: Any) -> int | str | None:
    try:
        return Config.model_validate({"language": "measured", "eos": _native(eos)}).eos
    except ValidationError as error:
        raise InputError(*explain(error, Config)) from None


def said_of(messages: Any, meanings: Any, eos: int | str | None) -> list[Said]:
    meant = None if meanings is None else _rows(meanings, "meanings")
    return _said(_rows(messages, "messages"), meant, eos)


def _between(distance: Callable[[Any, Any], float], given: Any, meant: list[Any]) -> Apart:
    """The rows of an array or tensor stay what they were, so that the function can do sums."""
    rows = list(given) if hasattr(given, "tolist") else meant
    return lambda a, b: float(distance(rows[int(a.id)], rows[int(b.id)]))


def _said(messages: list[Any], meanings: list[Any] | None, eos: int | str | None) -> list[Said]:
    meant = meanings or [None] * len(messages)
    if len(meant) != len(messages):
        cause = f"there are {len(messages):,} messages and {len(meant):,} meanings"
        raise InputError(Problem(cause, "Give one meaning for each message"))
    said = []
    for index, (message, meaning) in enumerate(zip(messages, meant, strict=True)):
        try:
            text, symbols = message_of(message, eos)
        except ValueError as error:
            remedy = "Give text or a row of symbols. Of probabilities, give `.argmax(-1)`"
            raise InputError(Problem(f"messages[{index}] is {error}", remedy)) from None
        try:
            wording, slots = ("", {}) if meanings is None else meaning_of(meaning)
        except ValueError as error:
            remedy = "Give text, a mapping of slots, or a row of attribute values"
            raise InputError(Problem(f"meanings[{index}] is {error}", remedy)) from None
        said.append(Said(str(index), wording, slots, text, symbols))
    return said


def _rows(given: Any, name: str) -> list[Any]:
    if hasattr(given, "columns") and hasattr(given, "to_dict"):
        given = given.to_dict("records") if name == "meanings" else given.to_numpy()
    rows = _native(given)
    if isinstance(rows, str | bytes | Mapping | set | frozenset) or not isinstance(rows, Iterable):
        cause = f"{name} is a single {type(given).__name__}"
        raise InputError(Problem(cause, "Give a list, array or tensor with an item for each row"))
    if not (rows := list(rows)):
        raise InputError(Problem(f"there are no {name}", "Give at least one"))
    return rows


def _native(value: Any) -> Any:
    """An array, a tensor or one of their numbers, in Python's own types."""
    return value.tolist() if hasattr(value, "tolist") else value


def _plain(value: Any) -> Any:
    """As JSON would hold it, whichever library made it. NaN is a gap."""
    if type(value) in _PLAIN or (type(value) is list and _PLAIN.issuperset(map(type, value))):
        return value
    value = _native(value)
    if isinstance(value, Mapping):
        return {str(name): _plain(item) for name, item in value.items()}
    if isinstance(value, Set):
        raise ValueError("a set, which has no order")
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        return list(map(_plain, value))
    if isinstance(value, int | float):
        return None if math.isnan(value) else value
    return None if value is None else str(value)


def message_of(given: Any, eos: int | str | None) -> tuple[str, tuple[str, ...] | None]:
    if isinstance(given, str):
        return unicodedata.normalize("NFC", given), None
    if isinstance(given, bytes) or (message := _plain(given)) is None:
        raise ValueError("bytes" if isinstance(given, bytes) else "missing")
    if isinstance(message, dict):
        raise ValueError("a mapping")
    symbols = symbols_of(message if isinstance(message, list | tuple) else [message], eos)
    return " ".join(symbols), symbols


def meaning_of(given: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(given, str):
        text, slots = unicodedata.normalize("NFC", given), {}
    else:
        meaning = _plain(given)
        values = meaning if isinstance(meaning, dict | list | tuple) else [meaning]
        slots = attribute_slots(values)
        text = attribute_text(values) if slots else ""
    if not text.strip():
        raise ValueError("blank")
    return text, slots
