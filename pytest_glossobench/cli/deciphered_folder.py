"""A deciphered code as the files of a language that can be run."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import yaml

from pytest_glossobench.core.blocks import Headline
from pytest_glossobench.deciphering.alphabet import as_text
from pytest_glossobench.deciphering.code import Code, Word
from pytest_glossobench.files.tables import csv_text
from pytest_glossobench.language.cases import Row
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.spelling import root_key
from pytest_glossobench.report.render.web_page import web_page
from pytest_glossobench.report.sections.code import code_blocks

PAGE = "decipher.html"


def folder_files(language: Language, code: Code) -> dict[str, str]:
    config: dict[str, Any] = {"language": f"{language.id}-deciphered", "corpus": "corpus.jsonl"}
    config |= language.config.model_dump(
        mode="json", include={"license", "seed", "structure", "length_unit"}, exclude_defaults=True
    )
    rows = (_record(language, it) for it in language.rows if it.ailang is not None)
    files = {"corpus.jsonl": "".join(json.dumps(it, ensure_ascii=False) + "\n" for it in rows)}
    if entries := _vocabulary(code.dictionary):
        # It holds only what these messages happen to say, so its gaps are not the language's.
        config |= {"vocabulary": "vocabulary.csv", "coverage": []}
        files["vocabulary.csv"] = csv_text(["root", "meaning", "count", "confidence"], entries)
    rules = code.rules or [
        "No word order or markers were worked out." if code.found else "No pattern was found."
    ]
    files["spec.md"] = "".join(f"{it}\n" for it in rules)
    config |= {"spec": "spec.md", "preset": "builtin"}
    files["config.yaml"] = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    step = "To score the language, use `glossobench run --config .` in this page's folder."
    if entries:
        step = f"Correct `vocabulary.csv` and `spec.md` where you know better. {step}"
    blocks = code_blocks(code, [Headline(step)])
    return files | {PAGE: web_page(language.name, blocks, kind="Deciphered")}


def _record(language: Language, row: Row) -> dict[str, Any]:
    fields = row.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    fields["ailang"] = fields.pop("symbols", language.normalize(row.ailang or ""))
    if fields.get("ref_nl") == row.meaning:
        del fields["ref_nl"]
    others = fields.pop("metadata", {})
    return fields | {name: it for name, it in others.items() if name not in fields}


def _vocabulary(words: Sequence[Word]) -> list[list[object]]:
    """A row for each form, with all its senses."""
    senses = defaultdict(list)
    for word in words:
        if word.gloss and as_text(word.form).strip():
            senses[root_key(as_text(word.form))].append(word)
    return [
        [
            as_text(each[0].form),
            "; ".join(dict.fromkeys(map(_sense, each))),
            sum(it.count for it in each),
            max(it.confidence for it in each),
        ]
        for each in senses.values()
    ]


def _sense(word: Word) -> str:
    sense = f"marks {word.marks}" if word.marks else word.gloss
    return sense if word.position is None else f"{sense} (in place {word.position + 1})"
