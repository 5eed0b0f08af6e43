"""Checks a release: its hashes, then every figure, worked out again from the raw replies.

All comes from the release itself: its modes, templates, settings and version of the scoring rules.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.outcome import Outcome, Record
from pytest_glossobench.core.plan import Plan, part_of, plan_for, setup_of
from pytest_glossobench.core.play import Unrecorded, lost, play, recorded
from pytest_glossobench.core.registry import all_modes, built_in_modes
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.files.escape import path_part, well_formed
from pytest_glossobench.format1 import format1
from pytest_glossobench.results.compare.matrix import MATRIX, Matrix, matrix_of
from pytest_glossobench.results.publish.facts import Comparer, Verification, leaves, shown
from pytest_glossobench.results.publish.release import (
    MANIFEST,
    RUN_FILES,
    TABLE,
    Manifest,
    read_manifest,
    records_csv,
    sha256,
)
from pytest_glossobench.results.scoring.assemble import assemble
from pytest_glossobench.results.store.provenance import (
    EXTENT_KEYS,
    digest,
    hashes_of,
    template_hashes,
)
from pytest_glossobench.results.store.runs import RESULTS, SCORECARD, is_stored_run, load_run
from pytest_glossobench.results.store.versioned import read_versioned

_CLAIMS = ("name", "origin", "third_party", "license", "bench_version")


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
        if manifest:
            Comparer(found, MANIFEST).compare(manifest, Manifest.of(run, manifest.files))
            found.mismatches += _table_mismatches(folder / TABLE, run)
        _check_provenance(run, found)
        _check_scores(run, found)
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
        Comparer(found, MATRIX).compare(stated, derived)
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
    yield "what the config states: " + ", ".join(f"{it} {shown(stated[it])}" for it in _CLAIMS)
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


def _check_provenance(run: Run, found: Verification) -> None:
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
    comparer = Comparer(found, SCORECARD, path="provenance", in_format1=False)
    comparer.compare(stated.model_dump(include=set(derived)), derived)


def _check_scores(run: Run, found: Verification) -> None:
    again = rescore(run)
    stored, rescored = ({f"{it.mode}[{it.id}]": it for it in each.records} for each in (run, again))
    if len(stored) < len(run.records):
        found.mismatches.append(f"{RESULTS}: a case is recorded twice")
    data = set(leaves([case.model_dump(mode="json") for case in run.language.cases]))
    Comparer(found, RESULTS, data).compare(stored, rescored)
    Comparer(found, SCORECARD, data).compare(run.scorecard, again.scorecard)
