"""Loads a language from its folder, and reports all that is wrong with it at once."""

import os
import pkgutil
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from pytest_glossobench.errors import InputError, Problem, Source, raise_if_any
from pytest_glossobench.files.text import nfc, read_text
from pytest_glossobench.files.yaml_tree import YamlTree
from pytest_glossobench.language import checks
from pytest_glossobench.language.case_files import CaseReader
from pytest_glossobench.language.cases import DecodeCase, GraphCase, RoundTripCase, Row
from pytest_glossobench.language.config import MESSAGE_FIELDS, Config
from pytest_glossobench.language.config_file import build_config, read_config_tree
from pytest_glossobench.language.conversation import Conversation
from pytest_glossobench.language.findings import Findings, condensed
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.locate import (
    DATA,
    PROSE,
    VOCABULARIES,
    absolute,
    bundled_languages,
    conventional_files,
    find_language,
    named_file,
)
from pytest_glossobench.language.pairs import read_pairs
from pytest_glossobench.language.study import study_errors
from pytest_glossobench.language.vocabulary import Vocabulary
from pytest_glossobench.language.vocabulary_file import read_vocabulary

CORPUS_VARIABLE = "MB_AILANG_DIR"
SAVED_CASES = "saved-cases.jsonl"
"""Beside a config, it is read without being named."""
_MESSAGES_LOOKED_UP = 1000

Content = TypeVar("Content")


@dataclass(frozen=True)
class LanguageFolder:
    language: Language
    config_path: Path
    """Absolute. For a language with no config, it is where one would be."""
    notes: tuple[str, ...] = ()
    """Things to tell the user."""


def load_language(name_or_path: str | Path) -> Language:
    """Load a config file, its folder, or a bundled language by name."""
    return load_folder(name_or_path).language


def load_folder(
    name_or_path: str | Path,
    *,
    overrides: Mapping[str, Any] | None = None,
    langpack: Path | None = None,
) -> LanguageFolder:
    """`overrides` replace top-level keys. A `langpack` gives the spec, vocabulary and examples."""
    folder, findings = inspect_folder(name_or_path, overrides=overrides, langpack=langpack)
    raise_if_any(condensed(findings.errors))
    if not (flaws := condensed(findings.flaws)):
        return folder
    more = f" (`glossobench validate` lists {len(flaws) - 1} more)" if flaws[1:] else ""
    return replace(folder, notes=(*folder.notes, f"{flaws[0]}{more}"))


def load_file(path: Path, key: str, overrides: Mapping[str, Any]) -> LanguageFolder:
    """One file, as if a config beside it had nothing but `key: FILE`."""
    path, findings = absolute(path), Findings()
    name = nfc(path.stem.encode(errors="replace").decode())
    tree = YamlTree(path, {"language": name, key: path.name})
    config = build_config(tree, overrides, findings).config
    language = _Loader(config, tree, path.parent, findings).load(None)
    raise_if_any(condensed(findings.errors))
    return LanguageFolder(language, path.with_name("config.yaml"), tuple(findings.notes))


def inspect_folder(
    name_or_path: str | Path,
    *,
    overrides: Mapping[str, Any] | None = None,
    langpack: Path | None = None,
    thorough: bool = False,
) -> tuple[LanguageFolder, Findings]:
    """As much of the language as can be read, and what is wrong with it.

    Only if it is `thorough` are all the words of a large corpus looked up.
    """
    path = find_language(name_or_path)
    findings = Findings()
    if path.is_dir():
        findings.notes += [
            f"{other.name} is not config.yaml, and was not read" for other in path.glob("*.y*ml")
        ]
        name = nfc(path.name.encode(errors="replace").decode())
        tree = YamlTree(path, {"language": name, **conventional_files(path)})
        path /= "config.yaml"
    else:
        tree = read_config_tree(path)
    written = build_config(tree, overrides or {}, findings)
    config = written.config
    if written.old_style and not (langpack or CORPUS_VARIABLE in os.environ or _has_data(config)):
        language = _starter_as(config, findings)
    else:
        language = _Loader(config, tree, path.parent, findings).load(langpack)
    findings.notes += checks.unknown_words(language, None if thorough else _MESSAGES_LOOKED_UP)
    if baseline := config.gates.baseline:
        gates = config.gates.replace(baseline=str(absolute(baseline, path.parent)))
        language = language.replace(config=language.config.replace(gates=gates))
    _, _, tokenizer = config.length_unit.partition(":")
    if tokenizer and os.path.isdir(folder := absolute(tokenizer, path.parent)):  # noqa: PTH112
        language = language.replace(config=language.config.replace(length_unit=f"tokens:{folder}"))
    return LanguageFolder(language, path, tuple(dict.fromkeys(findings.notes))), findings


def _has_data(config: Config) -> bool:
    files = config.corpus or config.cases or config.vocabulary or config.transcripts
    return bool(files or config.pairs or config.own_cases())


def _pinned(rows: Sequence[Row], case_files: Collection[Path]) -> tuple[str, ...]:
    """Where all the rows are given as cases, they are the corpus."""
    given = [
        row
        for row in rows
        if row.source and (row.source.path in case_files or row.source.path.name == SAVED_CASES)
    ]
    return tuple(row.id for row in given if row.split != "train") if len(given) < len(rows) else ()


def _starter_as(config: Config, findings: Findings) -> Language:
    """What `glossobench` 1.x did without a corpus, but never in silence or under another name."""
    starter = load_language(bundled_languages()["starter"])
    findings.notes.append(
        f"{config.language} has no corpus, so the starter language is scored in its place; "
        f"set `corpus:` or {CORPUS_VARIABLE} to score your own"
    )
    facts = {key: getattr(starter.config, key) for key in ("license", "origin", "third_party")}
    return starter.replace(config=config.replace(name=starter.name, **facts))


class _Loader:
    def __init__(self, config: Config, tree: YamlTree, base: Path, findings: Findings) -> None:
        self.config = config
        self.tree = tree
        self.base = base
        self.findings = findings
        self.files: list[Path] = []

    def load(self, langpack: Path | None) -> Language:
        seeds = self._adopt(absolute(langpack)) if langpack else None
        spec = self._read("spec", PROSE, read_text)
        vocabulary = self._read("vocabulary", VOCABULARIES, self._vocabulary)
        # Only `validate` needs the sheet, so even an unreadable one does not stop a run.
        aside = _Loader(self.config, self.tree, self.base, Findings())
        sheet = aside._read("vocabulary_sheet", VOCABULARIES, aside._vocabulary)
        self.files += aside.files
        reader = self._case_reader(seeds)
        cases = reader.cases()
        rows = tuple(case for case in cases if type(case) is Row)
        pairs = self._pairs(rows)
        language = Language.model_construct(
            config=self.config,
            vocabulary=vocabulary or Vocabulary(),
            spec=spec or "",
            rows=rows or tuple(row for row, _ in pairs),
            originals={row.id: original for row, original in pairs},
            folder=self.base if pairs else None,
            pinned=_pinned(rows, reader.beside_corpus),
            decode_cases=tuple(case for case in cases if type(case) is DecodeCase),
            round_trips=tuple(case for case in cases if type(case) is RoundTripCase),
            graph_cases=tuple(case for case in cases if type(case) is GraphCase),
            conversations=self._conversations(),
        )
        if not (language.cases or vocabulary or self.config.own_cases() or self.findings.errors):
            remedy = "Add `corpus:`, `cases:`, `vocabulary:`, `transcripts:` or the key of a game"
            self.findings.errors.append(Problem("there is nothing to score", remedy, self._at()))
        self.findings.errors += checks.errors(language, self.tree)
        self.findings.errors += study_errors(language, self._at("study"))
        self.findings.flaws += [*aside.findings.errors, *checks.flaws(language, self.tree)]
        self.findings.notes += () if pairs else checks.notes(language)
        self.findings.notes += checks.hints(language, reader.any_cut)
        if vocabulary and sheet:
            self.findings.flaws += checks.disagreements(vocabulary, sheet)
        return language

    def _at(self, *keys: str | int) -> Source:
        return self.tree.source(*keys)

    def _adopt(self, langpack: Path) -> Path | None:
        """Take the langpack's spec and lexicon for our own, and return its seeds."""
        files = {key: str(langpack / name) for key, name in conventional_files(langpack).items()}
        own = {key: files[key] for key in ("spec", "vocabulary") if key in files}
        seeds = langpack / "seeds.tsv"
        if not (own or os.path.lexists(seeds)):
            cause = "there is no spec.md, lexicon.tsv or seeds.tsv here"
            self.findings.errors.append(Problem(cause, "Check the path", Source(langpack)))
        stale = {"root_count": None, "vocabulary_sheet": None} if "vocabulary" in own else {}
        self.config = self.config.replace(**own, **stale)
        return seeds if os.path.lexists(seeds) else None

    def _read(
        self, key: str, suffixes: Collection[str], reader: Callable[[Path], Content]
    ) -> Content | None:
        with self.findings.collecting():
            if name := getattr(self.config, key):
                self.files.append(named_file(name, self.base, suffixes, self._at(key)))
                return reader(self.files[-1])
        return None

    def _vocabulary(self, path: Path) -> Vocabulary:
        return read_vocabulary(path, self.findings)

    def _pairs(self, rows: Sequence[Row]) -> list[tuple[Row, str]]:
        config = self.config
        if config.pairs and (rows or config.writers or config.study):
            cause = "`pairs` brings its own texts, so it cannot go with a corpus, writer or study"
            self.findings.errors.append(Problem(cause, "Use two configs", self._at("pairs")))
            return []
        return list(read_pairs(config.pairs, self.base, self._at("pairs"), self.findings))

    def _conversations(self) -> tuple[Conversation, ...]:
        if names := self.config.transcripts:
            # Some logs are of games, which stand above this package, so it is found by name.
            read = pkgutil.resolve_name("pytest_glossobench.transcripts.logs:read_named")
            wanted = {*MESSAGE_FIELDS, "meaning"}
            columns = self.config.columns.model_dump(include=wanted, exclude_none=True)
            with self.findings.collecting():
                return tuple(
                    read(names, self.base, columns, self.findings, self._at("transcripts"))
                )
        return ()

    def _case_reader(self, seeds: Path | None) -> CaseReader:
        reader = CaseReader(self.config, self.findings, not_cases=self.files)
        if (folder := os.environ.get(CORPUS_VARIABLE)) is not None:
            self._read_override(reader, folder)
        else:
            for number, name in enumerate(self.config.corpus):
                reader.read(name, self.base, self._at("corpus", number), self.config.columns)
        if seeds:
            with self.findings.collecting():
                reader.read_seeds(named_file(seeds.name, seeds.parent, DATA, None))
        for number, name in enumerate(self.config.cases):
            reader.read(name, self.base, self._at("cases", number))
        if (saved := self.base / SAVED_CASES).is_file() and saved.stat().st_size:
            reader.read(SAVED_CASES, self.base, Source(saved))
        return reader

    def _read_override(self, reader: CaseReader, folder: str) -> None:
        if not folder.strip():
            problem = Problem(f"{CORPUS_VARIABLE} is empty", "Unset it, or name a corpus folder")
            raise InputError(problem)
        reader.read(folder, Path.cwd(), Source(Path(CORPUS_VARIABLE)), self.config.columns)
        if self.config.corpus:
            self.findings.notes.append(f"{CORPUS_VARIABLE} replaces the config's corpus")
