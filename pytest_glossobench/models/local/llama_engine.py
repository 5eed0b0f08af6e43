"""Decodes many sequences in one llama.cpp batch, all sharing their prefix's cache cells."""

import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import llama_cpp
import numpy as np

from pytest_glossobench.models.devices import usable_cores
from pytest_glossobench.models.local.completion import Completion, Logits
from pytest_glossobench.models.local.llama_model import LlamaModel, failure
from pytest_glossobench.models.local.prefixes import Group, PrefixStore, group_by_prefix
from pytest_glossobench.models.local.scoring import Candidates, Scores, Tree, score_as_trees
from pytest_glossobench.models.settings import ModelSettings

_DEFAULT_CONTEXT = 8192
_SPARE_CELLS = 2048
_TOKENS_A_PASS = 512
_TOKENS_A_CPU_PASS = 128
_ROWS = 32
_PREFIXES = 16

Feed = dict[int, list[int]]
"""New tokens, by sequence. The first sequences are rows, and the rest hold prefixes."""


class _Entry(NamedTuple):
    token: int
    position: int
    sequences: list[int]
    wants_scores: bool


class LlamaEngine:
    def __init__(self, path: Path, settings: ModelSettings, threads: int | None) -> None:
        model = self._model = LlamaModel(path, settings.device)
        self.codec = model.codec()
        self.context_size = min(settings.context_size or _DEFAULT_CONTEXT, model.trained_context)
        # A recurrent state cannot be cut back to a prefix, so such a model runs case by case.
        self._rows = 1 if model.is_recurrent else _ROWS
        options = llama_cpp.llama_context_default_params()
        options.n_ctx = self._cells = self.context_size + _SPARE_CELLS
        options.n_batch = options.n_ubatch = _TOKENS_A_PASS
        if settings.device == "cpu":
            options.n_ubatch = _TOKENS_A_CPU_PASS
        options.n_seq_max = 1 if model.is_recurrent else _ROWS + _PREFIXES
        options.kv_unified = options.swa_full = True
        options.n_threads = options.n_threads_batch = threads or _default_threads()
        self._context = llama_cpp.llama_init_from_model(model.handle, options)
        if not self._context:
            raise failure("make a context (a smaller context_size needs less memory)")
        self._batch = llama_cpp.llama_batch_init(_TOKENS_A_PASS, 0, _ROWS)
        weakref.finalize(self, _free, self._context, self._batch, model)
        self._memory = llama_cpp.llama_get_memory(self._context)
        self._store: PrefixStore[int] = PrefixStore()

    def score(self, requests: Sequence[Candidates]) -> Iterator[tuple[int, Scores]]:
        with self._forgetting_on_failure():
            yield from score_as_trees(requests, self._logprobs, self._rows)

    def run(self, completions: Sequence[Completion]) -> Iterator[int]:
        prompts = [completion.prompt + completion.opening for completion in completions]
        sizes = [len(completion.prompt) + completion.most_tokens for completion in completions]
        if self._model.is_recurrent:
            groups = [Group([], list(range(len(prompts))))]
        else:
            groups = group_by_prefix(prompts)
        with self._forgetting_on_failure():
            for group in groups:
                for members, cells in self._waves(group, sizes):
                    self._start_rows(group.prefix, len(members), cells)
                    feed = {row: prompts[n][len(group.prefix) :] for row, n in enumerate(members)}
                    wave = [completions[index] for index in members]
                    yield from (members[row] for row in self._finish_rows(feed, wave))

    @contextmanager
    def _forgetting_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            llama_cpp.llama_memory_clear(self._memory, True)
            self._store.held.clear()
            raise

    def _waves(self, group: Group, sizes: list[int]) -> Iterator[tuple[list[int], int]]:
        """As many of a group as fit at once, and the cells that they may need."""
        members: list[int] = []
        cells = shared = len(group.prefix)
        for index in group.members:
            if len(members) == self._rows or cells + sizes[index] - shared > self._cells:
                yield members, cells
                members, cells = [], shared
            members.append(index)
            cells += sizes[index] - shared
        yield members, cells

    def _start_rows(self, prefix: list[int], rows: int, cells: int) -> None:
        """Give each row the prefix. The first row computes whatever no stored prefix has."""
        nearest, known = self._store.nearest(prefix)
        if nearest:
            self._copy(nearest.state, 0, known)
        held = self._store.held
        while held and (len(held) >= _PREFIXES or self._store.tokens + cells > self._cells):
            self._drop(held.pop(0).state)
        list(self._decode({0: prefix[known:]}))
        for row in range(1, rows):
            self._copy(0, row, len(prefix))
        if prefix and (known < len(prefix) or nearest not in held):
            free = min({*range(_ROWS, _ROWS + _PREFIXES)} - {entry.state for entry in held})
            self._copy(0, free, len(prefix))
            for contained in self._store.add(prefix, free):
                self._drop(contained.state)

    def _finish_rows(self, feed: Feed, wave: list[Completion]) -> Iterator[int]:
        while feed:
            feed = {row: wave[row].advance(logits) for row, logits in self._decode(feed)}
            for row in [row for row, tokens in feed.items() if not tokens]:
                del feed[row]
                self._drop(row)
                yield row

    def _logprobs(self, prefix: list[int], tree: Tree) -> list[float]:
        """Each path is a row, and a token belongs to all the rows that pass through it."""
        held = [] if self._model.is_recurrent else prefix
        self._start_rows(held, len(tree.paths), len(prefix) + len(tree.tokens))
        list(self._decode({0: prefix[len(held) :]}))
        rows: list[list[int]] = [[] for _ in tree.tokens]
        for row, path in enumerate(tree.paths):
            for place in path:
                rows[place].append(row)
        asked: dict[int, list[int]] = {}
        for place, token in tree.asked:
            asked.setdefault(place, []).append(token)
        entries = [
            _Entry(tree.tokens[place], len(prefix) + depth, rows[place], place in asked)
            for place, depth in enumerate(tree.depths)
        ]
        found: dict[tuple[int, int], float] = {}
        for place, logits in self._evaluate(entries):
            top = logits.max()
            total = top + np.log(np.exp(logits - top).sum())
            found |= {(place, token): float(logits[token] - total) for token in asked[place]}
        for row in range(len(tree.paths)):
            self._drop(row)
        return [found[pair] for pair in tree.asked]

    def _decode(self, feed: Feed) -> Iterator[tuple[int, Logits]]:
        """The scores after each sequence's last token."""
        entries = []
        for sequence, tokens in feed.items():
            start = llama_cpp.llama_memory_seq_pos_max(self._memory, sequence) + 1
            entries += [
                _Entry(token, start + offset, [sequence], offset == len(tokens) - 1)
                for offset, token in enumerate(tokens)
            ]
        return ((entries[at].sequences[0], logits) for at, logits in self._evaluate(entries))

    def _evaluate(self, entries: list[_Entry]) -> Iterator[tuple[int, Logits]]:
        """The scores after each entry that wants them, which the next pass overwrites."""
        batch, shape = self._batch, (self._model.vocabulary_size,)
        for first in range(0, len(entries), _TOKENS_A_PASS):
            part = entries[first : first + _TOKENS_A_PASS]
            batch.n_tokens = len(part)
            for at, entry in enumerate(part):
                batch.token[at], batch.pos[at], sequences, batch.logits[at] = entry
                batch.n_seq_id[at] = len(sequences)
                for n, sequence in enumerate(sequences):
                    batch.seq_id[at][n] = sequence
            if code := llama_cpp.llama_decode(self._context, batch):
                raise failure(f"decode (code {code})")
            for at, entry in enumerate(part):
                if entry.wants_scores:
                    scores = llama_cpp.llama_get_logits_ith(self._context, at)
                    yield first + at, np.ctypeslib.as_array(scores, shape)

    def _copy(self, source: int, target: int, length: int) -> None:
        llama_cpp.llama_memory_seq_cp(self._memory, source, target, 0, length)

    def _drop(self, sequence: int) -> None:
        llama_cpp.llama_memory_seq_rm(self._memory, sequence, -1, -1)


def _default_threads() -> int:
    """Half the cores of a large machine are second hardware threads, which slow llama.cpp."""
    cores = usable_cores()
    return max(min(cores, 4), cores // 2)


def _free(context: Any, batch: Any, _model: LlamaModel) -> None:
    """It takes the model so that the weights outlive the context."""
    llama_cpp.llama_batch_free(batch)
    llama_cpp.llama_free(context)
