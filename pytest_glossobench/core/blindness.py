"""Says when a score tells more about its reader than about the language."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from pytest_glossobench.core.mode import AnyMode
from pytest_glossobench.core.outcome import Record
from pytest_glossobench.metrics.intervals import Scores, group_by_cluster, mean, mean_interval
from pytest_glossobench.metrics.paired import DIGITS
from pytest_glossobench.models.dialogue import BUILTIN

CHANCE, WORD_FOR_WORD = "chance", "word_for_word"

_BLIND = "This reader cannot see this language"
_FEWEST_TO_TEST = 8
_READS_SOME, _READS_WELL = 0.2, 0.8
_READABLE = 0.9
"""For the built-in reader. Free order with no marking, or one slot of four unsaid, stays below."""


def at_fault(model: float, builtin: float) -> Literal["model", "language", "neither"] | None:
    """From the two readers' scores. None where the model knows more than the examples tell."""
    if builtin >= _READABLE:
        return "neither" if model >= _READS_WELL else "model"
    return "language" if model < _READABLE else None


def reader_warnings(
    mode: AnyMode, records: Sequence[Record], controls: Mapping[str, Scores]
) -> Iterator[str]:
    """`controls` holds each case's score. The wording has no figure, so that modes can share it."""
    answered = [it for it in records if it.exchanges and it.error_kind != "backend"]
    if not answered or CHANCE not in controls:
        return
    # That the built-in reader reads only a part is a finding on the language, and no doubt.
    reads_some = answered[0].exchanges[-1].request.get("kind") == BUILTIN and (
        mean(it.score for it in answered) > mean(controls[CHANCE].values()) + _READS_SOME
    )
    if not (reads_some or _is_above(mode, answered, controls[CHANCE])):
        yield f"{_BLIND}: the score is not clearly above chance. {mode.remedy}."
    elif WORD_FOR_WORD in controls and not _is_above(mode, answered, controls[WORD_FOR_WORD]):
        if mean(record.score for record in answered) < _READS_WELL:
            yield (
                f"{_BLIND} beyond its dictionary: it does not clearly beat copying out the "
                f"English for each word (word_for_word). {mode.remedy}."
            )
        elif BUILTIN not in controls or mean(controls[BUILTIN].values()) < _READABLE:
            # Otherwise the built-in reader vouches for the grammar.
            yield (
                f"{_BLIND} beyond its dictionary, as far as these cases show: copying out the "
                "English for each word scores about as much (word_for_word). To test the grammar, "
                "add cases that such a copy gets wrong, or set `lookup: false`."
            )
    if stock := _stock_answer(answered):
        yield f"{_BLIND}: it gave one answer to {stock} of {len(answered)} cases. {mode.remedy}."


def _is_above(mode: AnyMode, records: Sequence[Record], control: Scores) -> bool:
    """Case by case, at 95%. Where there are too few cases for that, by the mean."""
    gains = {it.id: it.score - control[it.id] for it in records if it.id in control}
    clusters = {record.id: record.cluster for record in records if record.cluster}
    if len(group_by_cluster(gains, clusters)) < _FEWEST_TO_TEST:
        return not gains or round(mean(gains.values()), DIGITS) > 0
    width = mode.score_range[1] - mode.score_range[0]
    ci = mean_interval(gains, clusters, bounds=(-width, width)).ci
    return ci is not None and ci[0] > 0


def _stock_answer(records: Sequence[Record]) -> int:
    """How many cases got the commonest answer, if most did and most of those wrongly."""
    answers = Counter(record.answer for record in records if record.answer)
    for answer, count in answers.most_common(1):
        wrong = sum(it.answer == answer and it.verdict != "pass" for it in records)
        if count > max(2, len(records) / 2) and wrong > count / 2:
            return count
    return 0
