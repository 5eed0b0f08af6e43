"""The engine that suits every architecture: transformers' own `generate`."""

import copy
import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from pytest_glossobench.models.backend import Unavailable
from pytest_glossobench.models.local.chat import Codec
from pytest_glossobench.models.local.completion import Completion
from pytest_glossobench.models.local.scoring import Candidates, Scores, Tree, score_as_trees


class PlainEngine:
    def __init__(self, model: Any, codec: Codec, context_size: int):
        self.model = model
        self.codec = codec
        self.context_size = context_size
        # Padded batches gain nothing on a CPU.
        self.rows = 1 if model.device.type == "cpu" else 16
        self._resumable_length = _resumable_length(model, context_size)
        self._held: tuple[list[int], Any] = [], None
        renamed = "cache" in inspect.signature(model.forward).parameters  # during transformers 5
        self._cache_name = "cache" if renamed else "past_key_values"
        self._end = min(codec.end_tokens, default=0)
        # Or the model's own sampling and penalties would leak into greedy decoding.
        model.generation_config = transformers.GenerationConfig(  # type: ignore[no-untyped-call]
            eos_token_id=self._end,
            pad_token_id=self._end,
            decoder_start_token_id=model.generation_config.decoder_start_token_id,
        )

    def run(self, completions: Sequence[Completion]) -> Iterator[int]:
        with self._minding_memory(len(completions)):
            yield from self._run(completions)

    def score(self, requests: Sequence[Candidates]) -> Iterator[tuple[int, Scores]]:
        with self._minding_memory(len(requests)):
            yield from self._score(requests)

    @contextmanager
    def _minding_memory(self, rows: int) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, MemoryError) as error:
            # The caller tries the unfinished requests again, in halves.
            if isinstance(error, MemoryError) or "memory" in str(error).lower():
                self._use_less_memory(rows)
            raise

    def _use_less_memory(self, failed_rows: int) -> None:
        self.rows = max(1, min(self.rows, failed_rows) // 2)

    def _tensor(self, values: Sequence[object]) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.model.device)

    def _score(self, requests: Sequence[Candidates]) -> Iterator[tuple[int, Scores]]:
        if not self.model.config.is_encoder_decoder:
            return score_as_trees(requests, self._logprobs, most_paths=1)
        if not all(it.prompt for it in requests):
            raise Unavailable("an encoder-decoder model cannot score text on its own")
        return enumerate(map(self._decoder_scores, requests))

    @torch.inference_mode()
    def _logprobs(self, prefix: list[int], tree: Tree) -> list[float]:
        """The tree has one path, which is all that a model's own masks allow."""
        past = self._past(prefix, len(prefix) + len(tree.tokens))
        tokens = self._tensor([prefix + tree.tokens if past is None else tree.tokens])
        first = min(place for place, _ in tree.asked)
        kept = len(tree.tokens) - first
        cached = {"use_cache": False} if past is None else {self._cache_name: past}
        logits = self.model(input_ids=tokens, logits_to_keep=kept, **cached).logits[0, -kept:]
        return self._picked(logits, [(place - first, token) for place, token in tree.asked])

    def _past(self, prefix: list[int], length: int) -> Any:
        """A copy of the prefix's keys and values, if a text of this length can go on from them."""
        if not prefix or length > self._resumable_length:
            return None
        if self._held[0] != prefix:
            output = self.model.base_model(input_ids=self._tensor([prefix]), use_cache=True)
            self._held = prefix, output.get(self._cache_name)
        return copy.deepcopy(self._held[1])

    @torch.inference_mode()
    def _decoder_scores(self, request: Candidates) -> Scores:
        encoded = self.model.get_encoder()(input_ids=self._tensor([request.prompt]))
        found = []
        for tokens in request.continuations:
            labels = self._tensor([[*request.opening, *tokens, self._end]])
            logits = self.model(encoder_outputs=encoded, labels=labels).logits[0]
            asked = list(enumerate(tokens, len(request.opening)))
            found.append((sum(self._picked(logits, asked), 0.0), len(tokens)))
        return found

    def _picked(self, logits: torch.Tensor, asked: Sequence[tuple[int, int]]) -> list[float]:
        """The log-probability at each row and token."""
        rows, tokens = self._tensor(asked).view(-1, 2).T
        picked: list[float] = logits.log_softmax(-1, dtype=torch.float32)[rows, tokens].tolist()
        return picked

    def _run(self, completions: Sequence[Completion]) -> Iterator[int]:
        order = sorted(range(len(completions)), key=lambda index: len(completions[index].prompt))
        while order:
            batch = [completions[index] for index in order[: self.rows]]
            while batch[1:] and not self._scale_alike(batch):
                batch.pop()
            self._generate(batch)
            yield from order[: len(batch)]
            del order[: len(batch)]

    def _scale_alike(self, batch: Sequence[Completion]) -> bool:
        """One row that passes the length at which positions rescale would rescale them all."""
        switch, lengths = _rescaled_past(self.model), [len(it.prompt) for it in batch]
        longest = max(len(it.prompt + it.opening) for it in batch)
        longest += max(it.most_tokens for it in batch)
        return switch is None or min(lengths) > switch or longest <= switch

    def _generate(self, batch: list[Completion]) -> None:
        apart = self.model.config.is_encoder_decoder
        prompts = [it.prompt if apart else it.prompt + it.opening for it in batch]
        queues = [list(it.opening) if apart else [] for it in batch]
        width = max(map(len, prompts))

        def choose(_tokens: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
            """Leave `generate` only the token that each completion wants next."""
            chosen = torch.full_like(scores, -torch.inf)
            for row, (completion, queue) in enumerate(zip(batch, queues, strict=True)):
                if not queue and not completion.reply:
                    queue += completion.advance(scores[row].float().cpu().numpy())
                chosen[row, queue.pop(0) if queue else self._end] = 0
            return chosen

        self.model.generate(
            input_ids=self._tensor([[self._end] * (width - len(it)) + it for it in prompts]),
            attention_mask=self._tensor(
                [[0] * (width - len(it)) + [1] * len(it) for it in prompts]
            ),
            max_new_tokens=max(it.most_tokens - (0 if apart else len(it.opening)) for it in batch),
            logits_processor=[choose],
        )


def _resumable_length(model: Any, context_size: int) -> int:
    """A recurrent state takes one new token at a time, and some positions rescale past a length."""
    text = model.config.get_text_config()
    layers = set(getattr(text, "layer_types", None) or ())
    if getattr(model, "_is_stateful", False) or layers - {"full_attention", "sliding_attention"}:
        return 0
    switch = _rescaled_past(model)
    return context_size if switch is None else switch


def _rescaled_past(model: Any) -> int | None:
    rope = getattr(model.config.get_text_config(), "rope_parameters", None) or {}
    is_long = rope.get("rope_type") == "longrope"
    return int(rope.get("original_max_position_embeddings", 0)) if is_long else None
