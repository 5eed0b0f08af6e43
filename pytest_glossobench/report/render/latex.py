"""A table as LaTeX, in which users' and models' text stays text."""

import re
from collections.abc import Sequence

from pytest_glossobench.core.blocks import ABSENT, Cell, Grid, Number, text_of
from pytest_glossobench.files.escape import printable

# Brackets and stars are braced because `\\` and the rules would take them as their own options.
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    ABSENT: "--",
}
_BEYOND_PDFLATEX = re.compile("[^ -~À-ÏÑ-Ýß-ïñ-ýÿ]")


def latex(text: str) -> str:
    """Text that any TeX engine sets as it stands; what pdfLaTeX has no glyph for is spelled out."""
    line = " ".join(printable(text).split())
    # TeX would join repeated hyphens and quotes into one sign.
    unjoined = re.split("(?<=-)(?=-)|(?<=')(?=')", line)
    return "{}".join("".join(map(_latex_character, part)) for part in unjoined)


def _latex_character(character: str) -> str:
    beyond = character not in _LATEX and _BEYOND_PDFLATEX.match(character)
    return f"{{[}}U+{ord(character):04X}{{]}}" if beyond else _LATEX.get(character, character)


def tabular(grid: Grid) -> list[str]:
    rows = []
    for row in grid.rows:
        rules = [r"\midrule"] if grid.is_total(row) else []
        rows += [*rules, _tex_row(row), *(rules if row is not grid.rows[-1] else ())]
    alignment = "".join("r" if right else "l" for right in grid.numeric)
    head = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", _tex_row(grid.columns), r"\midrule"]
    return [*head, *rows, r"\bottomrule", r"\end{tabular}"]


def _tex_row(cells: Sequence[Cell]) -> str:
    texts = (cell.text if isinstance(cell, Number) else latex(text_of(cell)) for cell in cells)
    return " & ".join(texts) + r" \\"
