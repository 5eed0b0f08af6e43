"""What a run of `fidelity` leads with: the gravest mark, what is saved, and what to do next."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pytest_glossobench.core.blocks import (
    Block,
    Cell,
    Grid,
    Headline,
    Number,
    Opening,
    Verbatim,
    counted,
    row_anchor,
    with_interval,
)
from pytest_glossobench.core.marks import (
    Located,
    from_here,
    gate_on_marks,
    located_marks,
    tally,
)
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.modes.axes.cost import billed_cost

NAME = "fidelity"
_MOST_MARKS = 4
_ALL = "in all"


def anchor_of(mark: Located) -> str:
    return row_anchor(NAME, f"{mark.record.id}:{mark.number}")


class Verdict:
    def __init__(self, run: Run) -> None:
        self._run, self._card = run, run.scorecard
        self._noun = "file" if run.language.originals else "text"
        self.records = [it for it in run.records if it.mode == NAME]
        self.marks = located_marks(run)
        self.gate = gate_on_marks(run)
        """The gate that held them against a baseline, if one did."""
        self.new = [it for it in self.marks if self.gate and it.is_new]
        self.accepted = [it for it in self.marks if self.gate and not it.is_new]

    def opening(self) -> Opening:
        failed = [it for it in self._card.gates if it.status == "failed"]
        unread = self.new if self.gate else self.marks
        if any(it.name.endswith(f":{NAME}") for it in failed):
            guilty = (self.new or self.marks)[:1]
        else:  # An accepted mark is never why the gate on marks failed.
            guilty = self.new[:1] if self.gate in failed else []
        alone = self._card.axes.keys() <= {NAME, "compression"}
        return Opening(
            failed=[line for it in guilty for line in self._pointer(it)],
            measured=[Headline(self._measured())] if alone else [],
            result=list(self._results()),
            next=list(self._steps(unread, bool(failed))),
            figures=[*self._files(), *_listing(unread if not guilty else [])],
            covers=["compression"] if alone else [],
        )

    def _pointer(self, mark: Located) -> list[Headline]:
        anchor = anchor_of(mark) if self._noun == "file" else row_anchor(NAME, mark.record.id)
        beside = [Headline(mark.beside)] if mark.beside else []
        return [Headline(str(mark), anchor, "Show it"), *beside]

    def _measured(self) -> str:
        models = self._card.provenance.models
        judges = [str(it.get("name")) for seat, it in models.items() if seat.startswith(NAME)]
        by = f", by {judges[0].rpartition('/')[2]}" if judges else ""
        writer = f" that {models['writer'].get('name')} wrote" if "writer" in models else ""
        short = counted(len(self.records), f"short {self._noun}")
        whose = "their originals" if self.records[1:] else "its original"
        return f"{short}{writer} against {whose}, sentence by sentence{by}."

    def _results(self) -> Iterator[Headline]:
        if cost := billed_cost(self._card.axes):
            saved, share = abs(cost.english - cost.message), abs(1 - cost.ratio)
            what = "saved" if cost.saves else "more than before"
            sizes = f"{cost.english:,} became {cost.message:,}"
            yield Headline(f"{saved:,} {cost.unit} {what} ({share:.0%}): {sizes}.")
        if self.gate:
            new = f"{counted(len(self.new), 'new mark')}" if self.new else "No new mark"
            text = f"{new}, and {len(self.accepted):,} accepted in the baseline."
        elif self.marks:
            marked = counted(len({it.record.id for it in self.marks}), self._noun)
            text = f"{counted(len(self.marks), 'mark')} in {marked}: {tally(self.marks)}."
        else:
            text = "No mark." if not self._card.axes[NAME].reviews else ""
        yield from [Headline(text, NAME, "Marks")] if text else ()
        if self._noun == "text" and (score := with_interval(self._card.axes[NAME])):
            yield Headline(f"Fidelity is {score.text}, where 1 is all kept and nothing false.")

    def _steps(self, unread: Sequence[Located], failed: bool) -> Iterator[Headline]:
        save = "`--glossobench-save-baseline=FILE`"
        if unread and self.gate:
            renew = f"`--glossobench-baseline=none` and {save}"
            yield Headline(f"Mend the short {self._noun}. To accept a mark, run with {renew}.")
        elif unread:
            accept = "" if self._card.gates else f" A baseline accepts the rest: {save}."
            yield Headline(f"Read the marks, and mend the real faults.{accept}", NAME, "Marks")
        elif failed:
            yield Headline("Mend what failed, and run again.")

    def _files(self) -> list[Grid]:
        """Those with the most to read come first."""
        if self._noun != "file" or not (cost := billed_cost(self._card.axes)):
            return []
        apart = {"new": self.new, "accepted": self.accepted}
        groups = apart if self.gate else {"marks": self.marks}
        sizes = {
            it.id: (it.details["english_length"], it.details["length"])
            for it in self._run.records
            if it.mode == "compression" and it.details
        }

        def row(name: str, files: Sequence[str]) -> Sequence[Cell]:
            before, after = (sum(sizes[it][n] for it in files) for n in (0, 1))
            counts = (sum(it.record.id in files for it in marks) for marks in groups.values())
            return name, before, after, Number(f"{1 - after / max(1, before):.0%}"), *counts

        unread = Counter(it.record.id for it in (self.new if self.gate else self.marks))
        files = sorted(sizes, key=lambda it: -unread[it])
        rows = [row(from_here(self._run, it), [it]) for it in files]
        total = [row(_ALL, [*sizes])] if rows[1:] else []
        columns = ("file", f"{cost.unit} before", "after", "saved", *groups)
        return [Grid(columns, [*rows, *total], total=_ALL)]


def _listing(marks: Sequence[Located]) -> list[Block]:
    lines = [it.lines for it in marks[:_MOST_MARKS]]
    if rest := marks[_MOST_MARKS:]:
        lines.append(f"... and {len(rest):,} more: {tally(rest)}")
    return [Verbatim("\n".join(lines))] if lines else []
