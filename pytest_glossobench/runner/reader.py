"""The `reader` fixture: recoverability's reader, for messages that a user's own test makes."""

import json
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.outcome import Outcome
from pytest_glossobench.core.play import play
from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.files.atomic import taking_turns, write_text
from pytest_glossobench.files.text import read_text
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import SAVED_CASES, LanguageFolder
from pytest_glossobench.language.locate import bundled_languages
from pytest_glossobench.language.rows import give_ids
from pytest_glossobench.language.vectors import attribute_slots, attribute_text, symbols_of
from pytest_glossobench.metrics.slots import canonical_slots
from pytest_glossobench.models.dialogue import READER, Ask
from pytest_glossobench.models.request import NoAnswer, Reply
from pytest_glossobench.modes.axes.recoverability import Recoverability
from pytest_glossobench.modes.choosing.foils import english_for
from pytest_glossobench.modes.corpus.axis_config import AxisConfig, axes_of
from pytest_glossobench.modes.corpus.split import plain_english
from pytest_glossobench.runner.bench import Bench, Unset

Said = str | Sequence[object]


class Reader:
    def __init__(
        self, bench: Bench, folder: LanguageFolder | None, language: Language, decoder: object
    ) -> None:
        self._bench, self._config_path = bench, folder.config_path if folder else None
        if all(axis.axis != Recoverability.name for axis in axes_of(language.config)):
            axes = (AxisConfig(axis="recoverability"),)
            language = language.replace(config=language.config.replace(axes=axes))
        self._language = language
        unset = decoder is None or isinstance(decoder, Unset)
        self._seats = {} if unset else {READER: bench.pool.adopt(decoder)}
        bench.probe(language, *self._seats.values())
        self._setup = Setup.of(language, {seat: it.describe() for seat, it in self._seats.items()})
        self._modes: dict[tuple[str, ...], Recoverability] = {(): Recoverability(self._setup)}
        if lack := self._modes[()].lacks():
            pytest.skip(lack)

    def __repr__(self) -> str:
        return f"<Reader of {self._language.id}>"

    def read(self, message: Said) -> Any:
        """The slots that the reader finds or, in a language with none, its English."""
        row = self._row(message, "")
        asked = next((it for it in self._language.rows if it.ailang == row.ailang), None)
        names = (name for it in self._language.rows for name in it.meaning_slots)
        outcome = self._play(asked or row.replace(meaning_slots=dict.fromkeys(names)))
        if outcome.error_kind:
            raise NoAnswer(outcome.error_kind, outcome.reason)
        return outcome.details.get("parsed", outcome.answer)

    def check(self, message: Said, meaning: object, save: bool | str | Path | None = None) -> None:
        """Fails unless the message is read as the meaning, which is slots or English.

        With `save`, a failure becomes a case: in that file or, for True, beside the config.
        Under Hypothesis, only the shrunk example does.
        """
        __tracebackhide__ = True
        row, path = self._row(message, meaning), self._target(save)
        outcome = self._play(row)
        if outcome.error_kind == "backend":
            raise NoAnswer(outcome.error_kind, outcome.reason)
        if outcome.verdict == "pass":
            if path:
                _save(row, path, only_known=True)
            return
        lines = [f"{row.ailang!r} does not survive: {outcome.reason}"]
        lines += [f"  read as: {outcome.answer}", f"  meant:   {outcome.expected}"]
        if path and _is_last_try():
            _save(row, path, only_known=False)
            lines.append(self._saved(path))
        raise AssertionError("\n".join(lines))

    def _row(self, message: Said, meaning: object) -> Row:
        """With the English and the success keys that a row of the corpus would have."""
        symbols = None
        try:
            if not isinstance(message, str):
                symbols = symbols_of([*message], self._language.config.eos)
            given: Any = dict(meaning) if isinstance(meaning, Mapping) else meaning
            slots = {} if isinstance(given, str) else attribute_slots(given)
        except (TypeError, ValueError) as error:
            remedy = "Give the message as text or symbols, and the meaning as slots or English"
            raise InputError(Problem(f"the reader cannot take this: {error}", remedy)) from None
        if isinstance(meaning, str):
            english, slots = meaning, self._slots_by_english.get(plain_english(meaning), {})
        else:
            english = english_for(slots, self._language.rows) or attribute_text(slots)
        keys = dict.fromkeys(key for row in self._language.rows for key in row.success_keys)
        return Row.model_construct(
            id="",
            meaning=english,
            ref_nl=english,
            ailang=message if isinstance(message, str) else " ".join(symbols or ()),
            symbols=symbols,
            meaning_slots=slots,
            success_keys={key: slots[key] for key in keys if key in slots},
        )

    @cached_property
    def _slots_by_english(self) -> dict[str, dict[str, Any]]:
        return {plain_english(row.meaning): row.meaning_slots for row in self._language.rows}

    def _play(self, row: Row) -> Outcome:
        slots, usual = canonical_slots(row.meaning_slots), self._modes[()]
        # As in a run, no example may give the answer away.
        telling = tuple(
            it.id
            for it in usual.pool
            if it.meaning == row.meaning or (slots and canonical_slots(it.meaning_slots) == slots)
        )
        if telling not in self._modes:
            self._modes[telling] = Recoverability(self._setup)
            self._modes[telling].pool = [it for it in usual.pool if it.id not in telling]
        own = usual.seats(row).items()
        seats = self._seats | {seat: self._bench.open(it, self._config_path) for seat, it in own}

        def answer(asks: Sequence[Ask]) -> list[Reply]:
            return [seats[it.seat].ask([it.request])[0] for it in asks]

        return play(self._modes[telling], row.replace(id=""), answer)

    def _target(self, save: bool | str | Path | None) -> Path | None:
        if save is True:
            folder = self._config_path.parent if self._config_path else None
            if folder is None or folder in bundled_languages().values():
                cause = "this language has no folder of yours in which to save a case"
                raise InputError(Problem(cause, "Give a file, as in save='found.jsonl'"))
            return folder / SAVED_CASES
        if save and Path(save).suffix.lower() != ".jsonl":
            cause = "cases are saved as JSON Lines"
            raise InputError(Problem(cause, "End the name in .jsonl", Source(Path(save))))
        return Path(save).absolute() if save else None

    def _saved(self, path: Path) -> str:
        known = {row.source.path.resolve() for row in self._language.rows if row.source}
        if self._config_path:
            known.add(self._config_path.with_name(SAVED_CASES).resolve())
        advice = ". For later runs to test it, name that file under `cases` in the config"
        return f"  saved in {self._bench.shown(path)}{advice * (path.resolve() not in known)}"


def _is_last_try() -> bool:
    """Hypothesis fails many times as it shrinks, and then runs the smallest example again."""
    if "hypothesis" not in sys.modules:
        return True
    from hypothesis import control

    return not control.currently_in_test_context() or control.current_build_context().is_final


def _save(row: Row, path: Path, only_known: bool) -> None:
    """A meaning has one line, which follows the encoder. Other lines stay as they are."""
    record: dict[str, Any] = {"meaning": row.meaning}
    give_ids([record])
    record = {"id": f"saved-{record['id']}", "meaning": row.meaning}
    record["ailang"] = row.ailang if row.symbols is None else row.symbols
    record |= {name: it for name in ("meaning_slots", "success_keys") if (it := getattr(row, name))}
    line = json.dumps(record | {"split": "test"}, ensure_ascii=False)
    opening = json.dumps({"id": record["id"]})[:-1]
    if only_known and not path.exists():
        return
    with taking_turns(path):
        old = read_text(path).rstrip("\n").split("\n") if path.exists() else []
        lines = [line if it.startswith(opening) else it for it in old]
        lines += [line] * (line not in lines and not only_known)
        if lines != old:
            write_text(path, "".join(f"{it}\n" for it in lines))
