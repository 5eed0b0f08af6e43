"""Attention over a prefix that is held once, however many rows continue it.

The new tokens of all rows go through the model as one sequence. Each attends to its row's prefix
and to its row's own tokens apart, and the two results are weighed by their softmax denominators.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

import torch
from torch import Tensor

from pytest_glossobench.models.local.scoring import Tree

NAME = "glossobench_packed"
_GROWTH = 32
_FUSED = getattr(torch.ops.aten, "_scaled_dot_product_flash_attention_for_cpu", None)

KeysAndValues = tuple[Tensor, Tensor]
"""Each is shaped (rows, heads, tokens, features)."""


@dataclass(frozen=True, eq=False)
class Prefix:
    length: int = 0
    layers: Mapping[int, KeysAndValues] = field(default_factory=dict)

    def cut(self, length: int) -> "Prefix":
        """A view of its first tokens."""
        layers = {n: (k[:, :, :length], v[:, :, :length]) for n, (k, v) in self.layers.items()}
        return Prefix(length, layers)


class Rows:
    """Sequences that each continue a prefix, and the keys and values of their own tokens."""

    def __init__(self, prefixes: Sequence[Prefix], capacity: int) -> None:
        self.prefixes = prefixes
        self.lengths = [0] * len(prefixes)
        self._capacity = capacity
        self._layers: dict[int, KeysAndValues] = {}

    def storage(self, layer: int, new: KeysAndValues, length: int) -> KeysAndValues:
        if layer not in self._layers:
            shape = (len(self.prefixes), new[0].shape[1], self._capacity)
            keys, values = (part.new_zeros(*shape, part.shape[3]) for part in new)
            self._layers[layer] = keys, values
        if (room := self._layers[layer][0].shape[2]) < length:
            more = (0, 0, 0, length - room + max(_GROWTH, room // 4))
            keys, values = (torch.nn.functional.pad(part, more) for part in self._layers[layer])
            self._layers[layer] = keys, values
        return self._layers[layer]

    def into_prefix(self) -> Prefix:
        """A lone row, filled to its capacity, as a prefix for others."""
        (prefix,) = self.prefixes
        for layer, (keys, values) in prefix.layers.items():
            own = self._layers[layer]
            self._layers[layer] = torch.cat([keys, own[0]], 2), torch.cat([values, own[1]], 2)
        return Prefix(prefix.length + self.lengths[0], self._layers)


class Step:
    """Where each new token of one forward pass belongs. `feed` is in the order of the rows."""

    def __init__(self, rows: Rows, feed: Mapping[int, list[int]], like: Tensor) -> None:
        self._rows = rows
        places = [(row, n) for row, tokens in feed.items() for n in range(len(tokens))]
        columns = [
            (row, offset, rows.lengths[row] + offset, rows.prefixes[row].length)
            for row, offset in places
        ]
        self._row, self._offset, self._slot, before = torch.tensor(columns, device=like.device).T
        self.positions = before + self._slot
        self._span = slice(min(feed), max(feed) + 1)
        self._row_in_span = self._row - self._span.start
        self._width = max(map(len, feed.values()))

        self._groups: list[tuple[Prefix, slice]] = []
        for prefix, members in groupby(places, key=lambda place: rows.prefixes[place[0]]):
            start = self._groups[-1][1].stop if self._groups else 0
            self._groups.append((prefix, slice(start, start + len(list(members)))))

        for row, tokens in feed.items():
            rows.lengths[row] += len(tokens)
        self._length = max(rows.lengths[row] for row in feed)
        last_seen = self._slot.new_zeros(self._span.stop - self._span.start, self._width)
        last_seen[self._row_in_span, self._offset] = self._slot
        hidden = torch.arange(self._length, device=like.device) > last_seen[:, None, :, None]
        self._mask = like.new_zeros(hidden.shape).masked_fill(hidden, -torch.inf)
        self._masks: dict[int, Tensor] = {}

    def attend(self, layer: int, query: Tensor, new: KeysAndValues, scale: float) -> Tensor:
        """`query` and the result are shaped (tokens, heads, features)."""
        output, weight = self._attend_to_own(layer, query, new, scale)
        for prefix, span in self._groups:
            _add_prefix(output[span], weight[span], query[span], prefix, layer, scale)
        return output

    def _attend_to_own(
        self, layer: int, query: Tensor, new: KeysAndValues, scale: float
    ) -> tuple[Tensor, Tensor]:
        keys, values = self._rows.storage(layer, new, self._length)
        keys[self._row, :, self._slot] = new[0][0].transpose(0, 1)
        values[self._row, :, self._slot] = new[1][0].transpose(0, 1)
        own = keys[self._span, :, : self._length], values[self._span, :, : self._length]
        fold = query.shape[1] // keys.shape[1]
        if fold not in self._masks:
            self._masks[fold] = self._mask.repeat_interleave(fold, dim=2)
        shape = (len(self._mask), self._width, *query.shape[1:])
        if len(query) == shape[0] * shape[1]:  # every row is as wide, so none needs padding
            output, weight = _attend(query.reshape(shape), own, scale, self._masks[fold])
            return output.flatten(0, 1), weight.flatten(0, 1)
        padded = query.new_zeros(shape)
        padded[self._row_in_span, self._offset] = query
        output, weight = _attend(padded, own, scale, self._masks[fold])
        return output[self._row_in_span, self._offset], weight[self._row_in_span, self._offset]


class TreeStep:
    """One forward pass over a tree, in which a token sees the prefix and its own ancestors."""

    def __init__(self, prefix: Prefix, tree: Tree, like: Tensor) -> None:
        self._prefix = prefix
        self.positions = prefix.length + torch.tensor(tree.depths, device=like.device)
        on_path = torch.zeros(len(tree.paths), len(tree.tokens))
        for row, path in enumerate(tree.paths):
            on_path[row, path] = 1
        hidden = (on_path.T @ on_path).tril().to(like.device) == 0
        self._mask = like.new_zeros(hidden.shape).masked_fill(hidden, -torch.inf)[None, None]
        self._masks: dict[int, Tensor] = {}

    def attend(self, layer: int, query: Tensor, new: KeysAndValues, scale: float) -> Tensor:
        fold = query.shape[1] // new[0].shape[1]
        if fold not in self._masks:
            self._masks[fold] = self._mask.repeat_interleave(fold, dim=2)
        output, weight = _attend(query[None], new, scale, self._masks[fold])
        _add_prefix(output[0], weight[0], query, self._prefix, layer, scale)
        return output[0]


def _add_prefix(
    output: Tensor, weight: Tensor, query: Tensor, prefix: Prefix, layer: int, scale: float
) -> None:
    """Blend attention to the prefix into `output`, in place."""
    if prefix.length:
        shared, shared_weight = _attend(query[None], prefix.layers[layer], scale)
        share = torch.sigmoid(shared_weight[0] - weight).to(output.dtype)
        output.lerp_(shared[0], share[..., None])


def _attend(
    query: Tensor, seen: KeysAndValues, scale: float, mask: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Attention for (rows, tokens, heads, features), and the log of its softmax denominator.

    Query heads that share a key head are folded into the tokens, so no key is ever repeated.
    """
    keys, values = seen
    tokens = query.shape[1]
    folded = torch.unflatten(query, 2, (keys.shape[1], -1)).transpose(1, 2).flatten(2, 3)
    if _FUSED and query.is_cpu:
        output, weight = _FUSED(folded, keys, values, attn_mask=mask, scale=scale)
    else:
        # In float32, as the fused kernel does: a 16-bit product is too coarse for the softmax.
        scores = (folded.float() * scale) @ keys.float().mT
        scores = scores if mask is None else scores + mask
        output, weight = scores.softmax(-1).to(values.dtype) @ values, scores.logsumexp(-1)
    output, weight = (
        part.unflatten(2, (tokens, -1)).transpose(1, 2).flatten(2, 3) for part in (output, weight)
    )
    return output, weight


def packed_attention(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    *,
    packed_step: Step | TreeStep,
    scaling: float | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    """The function that transformers calls in each layer."""
    if any(options.get(name) is not None for name in ("sliding_window", "softcap", "s_aux")):
        raise NotImplementedError("only full, plain attention can be packed")
    scale = query.shape[-1] ** -0.5 if scaling is None else scaling
    output = packed_step.attend(module.layer_idx, query[0].transpose(0, 1), (key, value), scale)
    return output[None], None
