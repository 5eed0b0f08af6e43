"""A comparison of two runs in plain sentences: who won, and what qualifies that."""

from collections.abc import Iterator

from pytest_glossobench.core.blocks import counted
from pytest_glossobench.report.wording import listed
from pytest_glossobench.results.comparison import ALPHA, Comparison, Contrast, Finding


def winner_sentences(comparison: Comparison, a: str, b: str) -> list[str]:
    """`a` and `b` are what to call the runs."""

    def modes(finding: Finding) -> str:
        return listed([mode for mode, it in comparison.axes.items() if it.finding == finding])

    found = [_overall(comparison.ms, a, b)] if comparison.ms else []
    if won := modes("a_better"):
        found.append(f"{a} is significantly better on {won}.")
    if won := modes("b_better"):
        found.append(f"{b} is significantly better on {won}.")
    if level := modes("not_significant"):
        found.append(f"There is no significant difference on {level}.")
    if erred := modes("no_answers"):
        found.append(f"They cannot be compared on {erred}: in one run or both, every case erred.")
    if not comparison.contrasts:
        return ["They share no case, so they cannot be compared."]
    for name, finding in ((a, "a_better"), (b, "b_better")):
        if measures := [key for key, it in comparison.structure.items() if it.finding == finding]:
            found.append(f"In structure, {name} is significantly better on {listed(measures)}.")
    return found or ["No structure measure differs significantly."]


def _overall(ms: Contrast, a: str, b: str) -> str:
    if ms.finding == "no_answers":
        return "They cannot be compared overall: on a part of that score (ms), every case erred."
    if ms.finding == "not_significant":
        return f"Overall, neither is significantly better: {ms.a:.3f} against {ms.b:.3f}."
    high, low = max(ms.a, ms.b), min(ms.a, ms.b)
    winner = a if ms.finding == "a_better" else b
    return f"Overall, {winner} is significantly better: {high:.3f} against {low:.3f}."


def finding_of(contrast: Contrast) -> str:
    return {
        "a_better": "A is better",
        "b_better": "B is better",
        "not_significant": "not significant",
        "no_answers": "no answers",
    }[contrast.finding]


def discords(comparison: Comparison) -> Iterator[str]:
    """Why an interval and its p-value seem to disagree, where they do."""
    for mode, it in comparison.contrasts.items():
        if not it.ci or it.finding == "no_answers":
            continue
        excludes_zero = it.ci[0] > 0 or it.ci[1] < 0
        if excludes_zero and it.finding == "not_significant":
            why = _why_not(
                it, len(comparison.axes if mode in comparison.axes else comparison.structure)
            )
            yield f"{mode}: the interval leaves out 0, yet the difference is not significant. {why}"
        elif not excludes_zero and it.finding != "not_significant":
            yield (
                f"{mode}: the interval takes in 0, yet the difference is significant. The interval "
                "is a cautious approximation, so go by the test."
            )


def _why_not(contrast: Contrast, tests: int) -> str:
    if contrast.p <= ALPHA:
        return f"Alone it would be (p = {contrast.p:.2g}), but p allows for making {tests} tests."
    rests = f"It rests on {contrast.changed} of {counted(contrast.n, 'case')}, and chance could do"
    advice = "The interval is an approximation, so go by the test."
    return f"{rests} as much. {advice}" if contrast.changed else advice


def parity_sentence(comparison: Comparison) -> str:
    """Empty if the runs had the same conditions."""
    if comparison.unfair:
        edited = set(comparison.unfair) <= {"data", "primer"}
        rest = " That is expected, if this edit is what you are testing." * edited
        return f"No parity: the runs differ in {', '.join(comparison.unfair)}.{rest}"
    own = "Each language has its own data and primer. The other conditions are the same."
    return own if comparison.parity else ""
