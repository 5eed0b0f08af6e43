"""What stands behind a run's scores: its language's structure, people's grades, its provenance."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from pydantic import JsonValue

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Facts,
    Fold,
    Grid,
    Text,
    Verbatim,
    counted,
)
from pytest_glossobench.core.scorecard import Scorecard
from pytest_glossobench.report.render.size import clipped
from pytest_glossobench.report.sections.scores import spelled
from pytest_glossobench.report.sections.subject import Subject
from pytest_glossobench.report.sections.wording import DIRECTIONS, about
from pytest_glossobench.results.store.review import LEVELS

_MANTEL = "how often shuffled messages would do as well on topsim (Mantel test)"
_COLLISIONS = (
    ("ambiguous", "Ambiguous messages", "message", "meanings"),
    ("synonyms", "Synonyms", "meaning", "messages"),
)
_METHOD = ("symbols", "correlation")
_MOST_LISTED = 100


def structure_blocks(card: Scorecard) -> list[Block]:
    found = card.structure
    if not (measures := [it for it in card.scores().values() if not it.of_cases]):
        return []
    facts: list[tuple[str, Cell]] = [
        (it.name, f"{about(it)}; {DIRECTIONS[it.direction]}") for it in measures
    ]
    facts += [(name, f"undefined: {why}") for name, why in _mapping(found.get("reasons")).items()]
    if (p := _number(found.get("topsim_p"))) is not None:
        facts.append(("topsim_p", f"{p:.3f}: {_MANTEL}"))
    facts += [("note", Text(str(note))) for note in _items(found.get("notes"))]
    # A study that version 0.2 stored does not say whose they were.
    whose = f"the {found['source']}'s" if found.get("source") else "the"
    method = f"Measured with no language model, on {whose} messages"
    if card.study:
        method += f": means over {counted(len(card.study.groups), 'language')}."
    else:
        method += f", {found.get('n')} of them with slots."
    method += "".join(f" {key.capitalize()}: {found[key]}." for key in _METHOD if found.get(key))
    if sampling := found.get("sampling"):
        method += f" Sampled: {_listed(_mapping(sampling))}."
    return [Text(f"{method} The scorecard has the values."), Facts(facts), *_collisions(found)]


def grade_blocks(subject: Subject) -> list[Block]:
    counts: dict[tuple[str, str], Counter[str]] = {}
    for record in subject.run.records:
        if grade := subject.grades.get((record.mode, record.id)):
            counts.setdefault((record.mode, record.verdict), Counter())[grade.grade] += 1
    rows: list[Sequence[Cell]] = [
        (*key, *(each[level] for level in LEVELS)) for key, each in counts.items()
    ]
    text = "Grades imported with glossobench review, by automatic verdict. They change no score."
    return [Text(text), Grid(("Mode", "Verdict", *LEVELS), rows)] if rows else []


def provenance_blocks(card: Scorecard) -> list[Block]:
    origin, usage = card.provenance, card.usage
    spent = counted(usage.requests, "distinct request")
    if usage.prompt_tokens or usage.completion_tokens:
        spent += f", {usage.prompt_tokens:,} tokens in and {usage.completion_tokens:,} out"
    hashes = {name: digest[:12] for name, digest in origin.hashes}
    facts = [
        ("language", f"{card.language}, bench version {card.bench_version}"),
        ("licence", origin.license or "none stated"),
        *((seat, _listed(model)) for seat, model in origin.models.items()),
        ("usage", spent),
        ("hashes", _listed(hashes)),
        ("versions", _listed(origin.versions)),
    ]
    settings = [(name, spelled(value)) for name, value in origin.settings.items()]
    return [Facts(facts), Fold("Settings", [Facts(settings)])]


def _collisions(structure: Mapping[str, JsonValue]) -> Iterator[Grid]:
    for key, title, one, many in _COLLISIONS:
        entries = [_mapping(entry) for entry in _items(structure.get(key))]
        rows = [
            (Verbatim(clipped(str(it.get(one)))), clipped(_joined(it.get(many)), 500))
            for it in entries[:_MOST_LISTED]
        ]
        if len(entries) > len(rows):
            title += f": the first {len(rows)} of the {len(entries):,} in scorecard.json"
        if rows:
            yield Grid((one, many), rows, title)


def _listed(values: Mapping[str, JsonValue]) -> str:
    return ", ".join(f"{name} {spelled(it)}" for name, it in values.items() if it is not None)


def _joined(value: JsonValue) -> str:
    return " / ".join(map(spelled, _items(value)))


def _mapping(value: JsonValue) -> Mapping[str, JsonValue]:
    return value if isinstance(value, dict) else {}


def _items(value: JsonValue) -> Sequence[JsonValue]:
    return value if isinstance(value, list) else ()


def _number(value: JsonValue) -> float | None:
    return float(value) if isinstance(value, int | float) else None
