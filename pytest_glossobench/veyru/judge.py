"""Compares what a reader understood with the treatment that was due."""

from dataclasses import dataclass

from pytest_glossobench.veyru.manual import Treatment
from pytest_glossobench.veyru.reading import Reading, read_action


@dataclass(frozen=True, slots=True)
class Ruling:
    """True if the action is accepted."""

    accepted: bool
    reason: str
    reading: Reading

    def __bool__(self) -> bool:
        return self.accepted


def judge(action: str, due: Treatment) -> Ruling:
    """The naive-reader test. The action is read before the answer is looked at."""
    return compare(read_action(action), due)


def compare(reading: Reading, due: Treatment) -> Ruling:
    faults = list(reading.faults)
    for slot, wanted in due:
        understood = getattr(reading, slot)
        if understood is None and not reading.faults:
            faults.append(f"it names no {slot}")
        elif understood not in (None, wanted):
            faults.append(f"{slot} should be {wanted}, not {understood}")
    verdict = f"Refused: {'; '.join(faults)}" if faults else "Accepted"
    return Ruling(not faults, f"Understood {reading}. {verdict}.", reading)
