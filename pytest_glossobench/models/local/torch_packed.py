"""The fast engine, for decoders with full attention: each prefix is computed and held once."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any, Self

import torch
import transformers

from pytest_glossobench.models.local.chat import Codec
from pytest_glossobench.models.local.completion import Completion
from pytest_glossobench.models.local.guesses import RepeatPredictor
from pytest_glossobench.models.local.prefixes import Group, PrefixStore, group_by_prefix
from pytest_glossobench.models.local.scoring import Candidates, Scores, Tree, score_as_trees
from pytest_glossobench.models.local.torch_attention import (
    NAME,
    Prefix,
    Rows,
    Step,
    TreeStep,
    packed_attention,
)
from pytest_glossobench.models.local.torch_linear import repack_linear_layers
from pytest_glossobench.models.local.torch_plain import PlainEngine

_TOKENS_A_PASS = 256
_MOST_ROWS = 64

transformers.AttentionInterface.register(NAME, packed_attention)


def may_pack(model: Any) -> bool:
    """Rules out what a short trial would not show, such as a window or a rescaled long context."""
    if model.config.is_encoder_decoder or getattr(model, "_is_stateful", False):
        return False
    text = model.config.get_text_config()
    rope = (getattr(text, "rope_parameters", None) or {}).get("rope_type")
    layers = set(getattr(text, "layer_types", None) or ())
    narrow = ("sliding_window", "attention_chunk_size", "window_size", "index_topk")
    full = layers == {"full_attention"} if layers else not any(getattr(text, n, 0) for n in narrow)
    return full and rope not in ("dynamic", "longrope")


class PackedEngine(PlainEngine):
    def __init__(self, model: Any, codec: Codec, context_size: int):
        super().__init__(model, codec, context_size)
        self.rows = _MOST_ROWS
        self._store: PrefixStore[Prefix] = PrefixStore()
        self._like = torch.empty(0, dtype=model.dtype, device=model.device)
        self._prefix_budget = sum(weight.nbytes for weight in model.parameters()) // 2
        """Bytes of prefixes to keep between calls, and to use in one wave."""
        self._bytes_a_token = 1

    @classmethod
    def verified(cls, model: Any, codec: Codec, context_size: int) -> Self | None:
        """The engine, if on a trial it gives the scores that the model gave before packing."""
        engine = cls(model, codec, context_size)
        tokens = list(range(10, 22))
        expected = model(engine._tensor([tokens]), use_cache=False).logits[0, -1].float()
        try:
            model.set_attn_implementation(NAME)
            repack_linear_layers(model)
            rows = Rows([engine._prefix(tokens[:7])] * 2, capacity=2)
            engine._forward(rows, {0: tokens[:3], 1: tokens[7:9]}, [1, 1])
            found = engine._forward(rows, {0: tokens[:1], 1: tokens[9:]}, [1, 1])[1].float()
        except Exception:  # any failure means the same: this architecture cannot be packed
            return None
        if not rows.prefixes[0].layers:
            return None
        tolerance = 1e-3 if model.dtype == torch.float32 else 5e-2
        return engine if (found - expected).norm() <= tolerance * expected.norm() else None

    def _use_less_memory(self, failed_rows: int) -> None:
        super()._use_less_memory(failed_rows)
        self._prefix_budget //= 2
        self._store.held.clear()

    def _run(self, completions: Sequence[Completion]) -> Iterator[int]:
        prompts = [completion.prompt + completion.opening for completion in completions]
        for wave in self._waves(group_by_prefix(prompts)):
            members = [index for group in wave for index in group.members]
            prefixes = [
                prefix
                for group in wave
                for prefix in [self._prefix(group.prefix)] * len(group.members)
            ]
            feed = {row: prompts[n][prefixes[row].length :] for row, n in enumerate(members)}
            rows = Rows(prefixes, capacity=max(map(len, feed.values())))
            predictors = [RepeatPredictor(completions[index]) for index in members]
            while feed:
                feed = self._advance(rows, feed, predictors)
                yield from (members[row] for row, tokens in feed.items() if not tokens)
                feed = {row: tokens for row, tokens in feed.items() if tokens}

    def _waves(self, groups: list[Group]) -> Iterator[list[Group]]:
        """Groups that are decoded together, since a pass costs little more for many rows."""
        wave: list[Group] = []
        for whole in groups:
            for first in range(0, len(whole.members), self.rows):
                group = Group(whole.prefix, whole.members[first : first + self.rows])
                rows = sum(len(it.members) for it in (*wave, group))
                size = sum(len(it.prefix) for it in (*wave, group)) * self._bytes_a_token
                if wave and (rows > self.rows or size > self._prefix_budget):
                    yield wave
                    wave = []
                wave.append(group)
        if wave:
            yield wave

    def _advance(
        self, rows: Rows, feed: dict[int, list[int]], predictors: list[RepeatPredictor]
    ) -> dict[int, list[int]]:
        feed = {row: tokens + predictors[row].guessed for row, tokens in feed.items()}
        passes: dict[int, dict[int, list[int]]] = {}
        for row, total in zip(feed, accumulate(map(len, feed.values())), strict=True):
            passes.setdefault(total // _TOKENS_A_PASS, {})[row] = feed[row]
        following = {}
        for part in passes.values():
            scored = [1 + len(predictors[row].guessed) for row in part]
            scores = self._forward(rows, part, scored).float().cpu().numpy()
            for row, count, end in zip(part, scored, accumulate(scored), strict=True):
                following[row], wrong = predictors[row].advance(scores[end - count : end])
                rows.lengths[row] -= wrong
        return following

    @torch.inference_mode()
    def _prefix(self, tokens: list[int]) -> Prefix:
        nearest, known = self._store.nearest(tokens)
        prefix = nearest.state.cut(known) if nearest else Prefix()
        if known == len(tokens):
            return prefix
        rows = Rows([prefix], capacity=len(tokens) - known)
        for first in range(known, len(tokens), _TOKENS_A_PASS):
            feed = {0: tokens[first : first + _TOKENS_A_PASS]}
            self.model.base_model(**self._inputs(rows, feed))
        prefix = rows.into_prefix()
        self._bytes_a_token = sum(k.nbytes + v.nbytes for k, v in prefix.layers.values()) // len(
            tokens
        )
        self._store.add(tokens, prefix)
        while (
            self._store.held[1:] and self._store.tokens * self._bytes_a_token > self._prefix_budget
        ):
            del self._store.held[0]
        return prefix

    @torch.inference_mode()
    def _forward(
        self, rows: Rows, feed: Mapping[int, list[int]], scored: Sequence[int]
    ) -> torch.Tensor:
        """The scores after the last few tokens of each row; `scored` says how many."""
        ends = zip(accumulate(map(len, feed.values())), scored, strict=True)
        lasts = self._tensor([place for end, count in ends for place in range(end - count, end)])
        logits: torch.Tensor = self.model(**self._inputs(rows, feed), logits_to_keep=lasts).logits
        return logits[0]

    def _score(self, requests: Sequence[Candidates]) -> Iterator[tuple[int, Scores]]:
        return score_as_trees(requests, self._logprobs, most_paths=8 * self.rows)

    @torch.inference_mode()
    def _logprobs(self, prefix: list[int], tree: Tree) -> list[float]:
        step = TreeStep(self._prefix(prefix), tree, self._like)
        rows = {place: row for row, place in enumerate(dict(tree.asked))}
        logits = self.model(
            input_ids=self._tensor([tree.tokens]),
            position_ids=step.positions[None],
            use_cache=False,
            packed_step=step,
            logits_to_keep=self._tensor(list(rows)),
        ).logits[0]
        return self._picked(logits, [(rows[place], token) for place, token in tree.asked])

    def _inputs(self, rows: Rows, feed: Mapping[int, list[int]]) -> dict[str, Any]:
        step = Step(rows, feed, self._like)
        return {
            "input_ids": self._tensor([[token for tokens in feed.values() for token in tokens]]),
            "position_ids": step.positions[None],
            "use_cache": False,
            "packed_step": step,
        }
