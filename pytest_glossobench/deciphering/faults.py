"""What a code fails to tell: the slots that it never says, and messages with two readings."""

from collections import Counter
from collections.abc import Iterator, Set
from math import log

from pytest_glossobench.deciphering.parts import Sense
from pytest_glossobench.deciphering.slot_code import RIVAL, SlotCode
from pytest_glossobench.deciphering.trial import Trial
from pytest_glossobench.metrics.seeded import seeded_order

MOST_CHECKED = 2000
"""Distinct messages that are searched for a second reading."""
_FEWEST_USES = 3


def unsaid(code: SlotCode, trial: Trial) -> list[str]:
    """A slot that was not worked out is only unsaid if there is nowhere left for it to hide."""
    grammar, rows = code.grammar, len(code.grammar.parses)
    stems = Counter(piece.stem for parse in grammar.parses for piece in parse.pieces)
    total = sum(len(row.message.replace(" ", "")) for row, _ in trial.read)
    explained = sum(
        len(part.replace(" ", ""))
        for _, parse in trial.read
        for piece in parse.pieces
        for part in (piece.prefix, piece.stem, piece.suffix)
        if stems[part] > 1 or grammar.markers[part] > 2
    )
    shared = sum(len(each) for each in code.meanings.values() if len(each) > 1)
    found = []
    for slot, values in grammar.values.items():
        kinds = len(values) + (values.total() < rows)
        tested = kinds > 1 and values.total() >= _FEWEST_USES * len(values)
        accounted = (trial.told and explained > 0.85 * total) or shared > 0.9 * len(set(code.rows))
        if (
            slot not in trial.told
            and tested
            and accounted
            and not (trial.told and _has_forms(code, slot))
        ):
            found.append(slot)
    return sorted(found)


def _has_forms(code: SlotCode, slot: str) -> bool:
    """Whether some stem comes with one of its values alone, and with most uses of that."""
    grammar = code.grammar
    if any(grammar.share_words(slot, other) for other in grammar.slots if other != slot):
        return True
    for value, count in grammar.values[slot].items():
        for stem, uses in grammar.forms.get((slot, value), {}).items():
            holding = sum(stem in parse.message for parse in grammar.parses)
            if uses > 1 and uses >= 0.8 * holding and uses * log(len(grammar.parses) / count) > 4:
                return True
    return False


def clashes(code: SlotCode, known: Set[str]) -> Iterator[tuple[str, list[Sense]]]:
    """Each message with its readings, of which the corpus holds the first.

    The grammar offers a second only if it differs in a slot that is `known`.
    """
    grammar = code.grammar
    checked = set(seeded_order(code.meanings, code.seed, str)[:MOST_CHECKED] if known else ())

    def told(atoms: Sense) -> Sense:
        return tuple(atom for atom in atoms if atom[0] in known)

    def is_shown(meant: dict[str, str]) -> bool:
        """A form that depends on another slot is not known in a setting that no row has."""
        return all(
            (value, meant.get(cause)) in grammar.habits["stem", slot].by_cause
            for slot, value in meant.items()
            if (cause := grammar.stem_cause(slot)) in grammar.values
        )

    for message, seen in code.meanings.items():
        readings = sorted(seen, key=lambda it: (-seen[it], it))
        if len(readings) == 1 and message in checked:
            found = code.parser.readings(message, slips=False)
            meant = max(
                (it.nats for it in found if told(it.parse.atoms) == told(readings[0])), default=None
            )
            readings += [
                parse.atoms
                for nats, parse in found
                if meant is not None
                and nats > meant - RIVAL
                and told(parse.atoms) != told(readings[0])
                and grammar.is_regular(parse, fewest=2)
                and is_shown(dict(parse.atoms))
            ][:1]
        if readings[1:]:
            yield message, readings
