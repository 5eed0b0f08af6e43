"""Checks a release: its hashes, then every figure, worked out again from the raw replies.

All comes from the release itself: its modes, templates, settings and version of the scoring rules.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_glossobench import __version__
from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.outcome import Outcome, Record
from pytest_glossobench.core.plan import Plan, part_of, plan_for, setup_of
from pytest_glossobench.core.play import Unrecorded, lost, play, recorded
from pytest_glossobench.core.registry import all_modes, built_in_modes
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.files.escape import path_part, well_formed
from pytest_glossobench.format1 import format1
from pytest_glossobench.results.assemble import assemble
from pytest_glossobench.results.matrix import MATRIX, Matrix, matrix_of
from pytest_glossobench.results.provenance import (
    EXTENT_KEYS,
    digest,
    hashes_of,
    template_hashes,
)
from pytest_glossobench.results.release import (
    MANIFEST,
    RUN_FILES,
    TABLE,
    Manifest,
    read_manifest,
    records_csv,
    sha256,
)
from pytest_glossobench.results.store import RESULTS, SCORECARD, is_stored_run, load_run
from pytest_glossobench.results.versioned import read_versioned

_ROUNDING = 1e-9
"""Processors differ in a float's last digits."""
_ABSENT = "(absent)"
_LONGEST_SHOWN = 80
_PROSE = {"reason", "reasons", "expected", "notes", "warnings", "tables", "unrankable_because"}
_PROSE |= {"skipped", "ci_method", "untested"}
_CLAIMS = ("name", "origin", "third_party", "license", "bench_version")
_OPEN_ENDED = {"study", "details", "structure", "settings"}
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass
class Verification:
    mismatches: list[str] = field(default_factory=list)
    """A damaged or missing file is one."""
    unchecked: list[str] = field(default_factory=list)
    """What must be taken on trust."""


def verify(folder: Path) -> Verification:
    """Of a release, of a run where it was written, or of a matrix with its runs."""
    if (folder / MATRIX).exists():
        return _verify_matrix(folder)
    return _verify(folder, released=not is_stored_run(folder) or (folder / MANIFEST).exists())


def verify_release(folder: Path) -> Verification:
    return _verify(folder, released=True)


def _verify(folder: Path, released: bool) -> Verification:
    found = Verification()
    try:
        manifest = read_manifest(folder) if released else None
        found.mismatches += _file_mismatches(folder, manifest) if manifest else ()
        run = load_run(folder)
        made_by = run.scorecard.provenance.versions.get("pytest-glossobench")
        comparer = _Comparer(found, same_release=made_by == __version__)
        if manifest:
            expected = Manifest.of(run, manifest.files).replace(warnings=manifest.warnings)
            comparer.compare(MANIFEST, manifest.model_dump(), expected.model_dump())
            found.mismatches += _table_mismatches(folder / TABLE, run)
        _check_provenance(run, comparer)
        _check_scores(run, comparer)
        found.unchecked += [*_other_files(folder, manifest), *_taken_on_trust(run)]
    except (GlossobenchError, OSError) as error:
        found.mismatches.append(str(error))
    return found


def _verify_matrix(folder: Path) -> Verification:
    found = Verification()
    try:
        stated = read_versioned(Matrix, folder / MATRIX, "Run the writers and readers again")
        folders = [folder.resolve().parent / path_part(it) for row in stated.runs for it in row]
        for each in folders:
            own = verify(each) if is_stored_run(each) else verify_release(each)
            found.mismatches += [f"{each.name}: {line}" for line in own.mismatches]
            found.unchecked += [line for line in own.unchecked if line not in found.unchecked]
        derived = matrix_of([load_run(each) for each in folders])
        comparer = _Comparer(found, same_release=False)
        comparer.compare(MATRIX, stated.model_dump(), derived and derived.model_dump())
        if others := _names_in(folder) - {MATRIX}:
            found.unchecked.append(f"the matrix's files {', '.join(sorted(others))}")
    except (GlossobenchError, OSError) as error:
        found.mismatches.append(str(error))
    return found


def _other_files(folder: Path, manifest: Manifest | None) -> Iterator[str]:
    others = ", ".join(
        sorted(_names_in(folder) - {MANIFEST, *(manifest.files if manifest else RUN_FILES)})
    )
    if not manifest:
        yield "the files' hashes: this is a run and not a release, so it has no manifest"
        yield f"the files {others}"
    elif others:
        yield f"files outside the manifest, which anyone may have added: {others}"


def _names_in(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()}


def _taken_on_trust(run: Run) -> Iterator[str]:
    """What the replies cannot bear out, so that one who redid the hashes could have changed it."""
    card, config = run.scorecard, run.language.config
    stated = config.model_dump(mode="json", include=set(_CLAIMS))
    yield "what the config states: " + ", ".join(f"{it} {_shown(stated[it])}" for it in _CLAIMS)
    if card.provenance.models:
        yield "that the named models gave these replies, with the stated settings and usage"
    yield "the run's id, and the versions of the software"
    if card.gates:
        yield "the gates' results, since their floors and baseline are not stored"


def rescore(run: Run) -> Run:
    """With no model. Provenance and gates are history rather than scores, and are carried over."""
    card = run.scorecard
    planned = card.provenance.planned
    if missing := [name for name in planned if name not in all_modes()]:
        raise GlossobenchError(f"{missing[0]} cannot be rescored: install its package")
    # Our own skipped modes are planned too, so that one cannot be passed off as skipped.
    ours = built_in_modes().keys() & {*card.skipped, *format1().modes}
    plan = plan_for(setup_of(run), {*planned, *ours})
    others = {name: why for name, why in card.skipped.items() if name not in {*planned, *ours}}
    plan = replace(plan, skipped=plan.skipped | others, unasked=card.unasked)
    records = [_replay(plan, record) for record in run.records]
    extent = card.extent
    if extent == "whole" and not plan.is_covered_by(records):
        extent = "interrupted"
    fresh = assemble(plan, records, card.model_id, extent, card.provenance)
    return replace(fresh, scorecard=fresh.scorecard.replace(gates=card.gates))


def _replay(plan: Plan, record: Record) -> Record:
    trial = plan.trials.get(record.mode)
    name = f"{record.mode}[{record.id}]"
    if not trial or record.id not in trial.cases:
        raise GlossobenchError(f"{name} is not a case of the stored language")
    case = trial.cases[record.id]

    def outcome_of(variant: AnyMode) -> Outcome:
        try:
            stored = part_of(record, variant)
            if stored.error_kind == "backend" and not (stored.exchanges or stored.upstream):
                return lost(variant, case, stored.reason)
            return play(variant, case, recorded(stored))
        except Unrecorded as missing:
            raise GlossobenchError(f"{name} cannot be rescored: {missing}") from None

    return trial.record(case, outcome_of).replace(source=record.source)


def _file_mismatches(folder: Path, manifest: Manifest) -> Iterator[str]:
    known = (*RUN_FILES, TABLE)
    for name in sorted(manifest.files.keys() - known):
        yield f"{MANIFEST}: it lists {name}, which is no part of a release"
    for name in known:
        listed, present = name in manifest.files, (folder / name).is_file()
        if not listed and (present or name in RUN_FILES):
            yield f"{name}: the manifest does not list it"
        elif listed and not present:
            yield f"{name}: the file is missing"
        elif listed and sha256(folder / name) != manifest.files[name]:
            yield f"{name}: its SHA-256 is not the manifest's"


def _table_mismatches(path: Path, run: Run) -> Iterator[str]:
    if path.is_file() and path.read_bytes() != well_formed(records_csv(run.records)).encode():
        yield f"{TABLE}: it does not say what {RESULTS} says"


def _check_provenance(run: Run, comparer: "_Comparer") -> None:
    """Is language.json the language that the scorecard says it was made from?"""
    stated, language = run.scorecard.provenance, run.language
    scored = {key: value for key, value in stated.settings.items() if key not in EXTENT_KEYS}
    hashes = hashes_of(language, language.templates)
    derived = {
        "hashes": hashes.replace(scoring=digest([language.scoring_version, scored])).model_dump(),
        "templates": template_hashes(language.templates),
        "license": language.config.license,
        "settings": language.config.model_dump(mode="json"),
    }
    comparer.compare(SCORECARD, stated.model_dump(include=set(derived)), derived, ("provenance",))


def _check_scores(run: Run, comparer: "_Comparer") -> None:
    again = rescore(run)
    stored, rescored = (
        {f"{it.mode}[{it.id}]": it.model_dump(exclude_unset=each is run) for it in each.records}
        for each in (run, again)
    )
    if len(stored) < len(run.records):
        comparer.found.mismatches.append(f"{RESULTS}: a case is recorded twice")
    comparer.compare(RESULTS, stored, rescored)
    stated = run.scorecard.model_dump(exclude={"schema_version"}, exclude_unset=True)
    comparer.compare(SCORECARD, stated, again.scorecard.model_dump(exclude={"schema_version"}))


@dataclass
class _Comparer:
    """A later release may work out more figures, and word its sentences otherwise."""

    found: Verification
    same_release: bool

    def compare(self, file: str, stated: Any, derived: Any, path: tuple[str, ...] = ()) -> None:
        if stated == derived:
            return
        if path and path[-1] in _PROSE and self._is_reworded(stated, derived):
            line = f"{file}: the wording of `{path[-1]}`, which is another release's"
            self.found.unchecked += [line] * (line not in self.found.unchecked)
        elif isinstance(stated, dict) and isinstance(derived, dict):
            required = () if _OPEN_ENDED.intersection(path) else format1().keys
            for key in stated | derived:
                if key in stated or key in required:
                    ours, theirs = stated.get(key, _ABSENT), derived.get(key, _ABSENT)
                    self.compare(file, ours, theirs, (*path, key))
        elif _both(list | tuple, stated, derived) and len(stated) == len(derived):
            for index, (ours, theirs) in enumerate(zip(stated, derived, strict=True)):
                self.compare(file, ours, theirs, (*path, f"[{index}]"))
        elif not (
            _both(int | float, stated, derived) and math.isclose(stated, derived, abs_tol=_ROUNDING)
        ):
            where = ".".join(path).replace(".[", "[")
            line = f"{file}: {where} is {_shown(stated)}, but works out as {_shown(derived)}"
            self.found.mismatches.append(line)

    def _is_reworded(self, stated: Any, derived: Any) -> bool:
        """Every figure in it must still be one that follows from the replies."""
        return not self.same_release and set(_figures(stated)) <= set(_figures(derived))


def _figures(value: Any) -> Iterator[float]:
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _figures(item)
    elif isinstance(value, str):
        yield from map(float, _NUMBER.findall(value))
    elif value is not None:
        yield round(value, 7)


def _both(kind: Any, a: Any, b: Any) -> bool:
    return isinstance(a, kind) and isinstance(b, kind)


def _shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."
