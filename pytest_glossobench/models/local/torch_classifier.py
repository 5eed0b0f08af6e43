"""Runs a sequence classifier on pairs of texts, in batches of like length."""

import json
from collections.abc import Iterator, Mapping, Sequence

import torch
import transformers

from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.models.local.scoring import NOT_NUMBERS
from pytest_glossobench.models.local.torch_linear import repack_linear_layers
from pytest_glossobench.models.local.torch_loading import (
    context_size,
    load_model,
    load_tokenizer,
    no_progress_bars,
)
from pytest_glossobench.models.local.weights import OnDisk, OnHub
from pytest_glossobench.models.request import ClassifyRequest, Reply
from pytest_glossobench.models.settings import ModelSettings

_BATCH_TOKENS = 768
"""Padding included. On a CPU, a larger batch outgrows the processor's cache and gains nothing."""
_ACCELERATED_BATCH_TOKENS = 16384
_DECIMALS = 5


class Classifier:
    def __init__(
        self, weights: OnDisk | OnHub, settings: ModelSettings, threads: int | None
    ) -> None:
        if threads:
            torch.set_num_threads(threads)
        with no_progress_bars():
            self._tokenizer = load_tokenizer(weights)
            model = load_model(weights, settings, transformers.AutoModelForSequenceClassification)
        self._device, self._model = model.device, model
        self._labels = [str(name).lower() for _, name in sorted(model.config.id2label.items())]
        # Some models count positions that no token may take, so the tokenizer's limit binds too.
        self._size = min(
            context_size(self._tokenizer, model.config), self._tokenizer.model_max_length
        )
        repack_linear_layers(model)

    def classify(self, requests: Sequence[ClassifyRequest]) -> Iterator[tuple[int, Reply]]:
        pairs = [self._encoded(request) for request in requests]
        lengths = {}
        for index, pair in enumerate(pairs):
            if (length := len(pair["input_ids"])) <= self._size:
                lengths[index] = length
            else:
                error = f"two texts of {length} tokens do not fit the context of {self._size}"
                yield index, Reply(error_kind="context", error=error)
        room = _BATCH_TOKENS if self._device.type == "cpu" else _ACCELERATED_BATCH_TOKENS
        for batch in _batches(lengths, room):
            rows = self._probabilities([pairs[index] for index in batch])
            for index, row in zip(batch, rows, strict=True):
                output = json.dumps(dict(zip(self._labels, row, strict=True)))
                yield index, Reply(output, prompt_tokens=lengths[index], completion_tokens=0)

    def _encoded(self, request: ClassifyRequest) -> Mapping[str, list[int]]:
        texts = [well_formed(message.content) for message in request.messages]
        return dict(self._tokenizer(*texts, split_special_tokens=True, verbose=False))

    def _probabilities(self, pairs: Sequence[Mapping[str, list[int]]]) -> list[list[float]]:
        inputs = self._tokenizer.pad(pairs, return_tensors="pt", verbose=False).to(self._device)
        with torch.inference_mode():
            logits = self._model(**inputs).logits.float()
        if not logits.isfinite().all():
            raise FloatingPointError(NOT_NUMBERS)
        return [[round(p, _DECIMALS) for p in row] for row in logits.softmax(-1).tolist()]


def _batches(lengths: Mapping[int, int], room: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(lengths, key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > room:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
