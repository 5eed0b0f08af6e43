"""A verdict in pytest's terms."""

from collections.abc import Sequence
from statistics import fmean

from pytest_glossobench.core.outcome import Record
from pytest_glossobench.files.escape import printable

_FAILING = {"review": ("review", "error"), "error": ("error",), "gate": ()}
_LONGEST = 400
_LABEL_WIDTH = 12


def fails(record: Record, fail_on: str) -> bool:
    return record.verdict in _FAILING[fail_on]


def worst(records: Sequence[Record]) -> Record:
    """What an item reports. Of several rows, that is the worst one with the mean score of all."""
    if not records[1:]:
        return records[0]
    found = max(records, key=lambda it: (it.verdict == "error", it.verdict == "review"))
    alike = sum(it.verdict == found.verdict for it in records)
    reason = found.reason and f"{found.reason} ({alike} of {len(records)} rows: {found.verdict})"
    return found.model_copy(update={"score": fmean(it.score for it in records), "reason": reason})


def properties(record: Record) -> list[tuple[str, object]]:
    """For JUnit."""
    found: dict[str, object] = {"verdict": record.verdict, "score": round(record.score, 6)}
    if record.error_kind:
        found["error_kind"] = record.error_kind
    if record.reason:
        found["reason"] = printable(record.reason)
    return list(found.items())


def without_properties(all_of_them: list[tuple[str, object]]) -> list[tuple[str, object]]:
    return [it for it in all_of_them if it[0] not in ("verdict", "score", "error_kind", "reason")]


def explain(record: Record, place: tuple[str, int | None], traceback: str = "") -> str:
    file, line = place
    kind = f"{record.verdict} ({record.error_kind})" if record.error_kind else record.verdict
    written = [it for it in record.exchanges if it.request.get("kind", "generate") == "generate"]
    raw = written[-1].output if written else ""
    parts = {"message": record.message, "answer": record.answer or raw, "expected": record.expected}
    lines = [f"{file}:{(line or 0) + 1}: {kind}: {record.reason}"]
    for label, text in parts.items():
        if text:
            shown = text[:_LONGEST] + ("..." if text[_LONGEST:] else "")
            indented = shown.replace("\n", "\n" + " " * _LABEL_WIDTH)
            lines.append(f"  {label}:".ljust(_LABEL_WIDTH) + indented)
    return printable("\n".join([*lines, *traceback.splitlines()]))
