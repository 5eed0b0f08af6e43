"""The engine that suits every architecture: transformers' own `generate`."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
import transformers

from pytest_glossobench.models.backend import Unavailable, context_error
from pytest_glossobench.models.local.chat import Codec
from pytest_glossobench.models.local.completion import Completion
from pytest_glossobench.models.request import NoAnswer


class PlainEngine:
    def __init__(self, model: Any, codec: Codec, context_size: int, start_token: int | None):
        self.model = model
        self.codec = codec
        self.context_size = context_size
        self.start_token = start_token
        # Padded batches gain nothing on a CPU.
        self.rows = 1 if model.device.type == "cpu" else 16
        self._end = min(codec.end_tokens, default=0)
        # Or the model's own sampling and penalties would leak into greedy decoding.
        model.generation_config = transformers.GenerationConfig(  # type: ignore[no-untyped-call]
            eos_token_id=self._end,
            pad_token_id=self._end,
            decoder_start_token_id=model.generation_config.decoder_start_token_id,
        )

    def run(self, completions: Sequence[Completion]) -> Iterator[int]:
        try:
            yield from self._run(completions)
        except (RuntimeError, MemoryError) as error:
            # The caller tries the unfinished requests again, in halves.
            if isinstance(error, MemoryError) or "memory" in str(error).lower():
                self._use_less_memory(len(completions))
            raise

    def likelihood(self, text: str, start_token: bool) -> tuple[float, int]:
        if self.model.config.is_encoder_decoder:
            raise Unavailable("an encoder-decoder model cannot score text")
        start = [self.start_token] if start_token and self.start_token is not None else []
        tokens = start + self.codec.tokenize(text, False)
        if len(tokens) < 2:
            return 0.0, 0
        if overflow := context_error(len(tokens), 0, self.context_size):
            raise NoAnswer("context", overflow.error)
        logits = self._logits(tokens[:-1]).float()
        loss = torch.nn.functional.cross_entropy(logits, self._tensor(tokens[1:]), reduction="sum")
        return -float(loss), len(tokens) - 1

    def _use_less_memory(self, failed_rows: int) -> None:
        self.rows = max(1, min(self.rows, failed_rows) // 2)

    def _tensor(self, values: Sequence[object]) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.model.device)

    @torch.inference_mode()
    def _logits(self, tokens: list[int]) -> torch.Tensor:
        logits: torch.Tensor = self.model(self._tensor([tokens]), use_cache=False).logits[0]
        return logits

    def _run(self, completions: Sequence[Completion]) -> Iterator[int]:
        order = sorted(range(len(completions)), key=lambda index: len(completions[index].prompt))
        for first in range(0, len(order), self.rows):
            batch = order[first : first + self.rows]
            self._generate([completions[index] for index in batch])
            yield from batch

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
