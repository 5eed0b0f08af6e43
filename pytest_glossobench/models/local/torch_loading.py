"""Loads a transformers model, and picks the fastest engine that is right for it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from pytest_glossobench.models.local.chat import TODAY, Codec
from pytest_glossobench.models.local.torch_packed import PackedEngine, may_pack
from pytest_glossobench.models.local.torch_plain import PlainEngine
from pytest_glossobench.models.local.weights import OnDisk, OnHub
from pytest_glossobench.models.settings import ModelSettings

_NO_LIMIT = 10**9
_CLOCK = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")


def load_engine(
    weights: OnDisk | OnHub, settings: ModelSettings, threads: int | None
) -> PlainEngine:
    if threads:
        torch.set_num_threads(threads)
    with no_progress_bars():
        tokenizer = load_tokenizer(weights)
        model = load_model(weights, settings)
        codec, size = _codec(tokenizer, model), context_size(tokenizer, model.config)
        if may_pack(model):
            if packed := PackedEngine.verified(model, codec, size):
                return packed
            del model  # the trial changed it
            model = load_model(weights, settings)
    return PlainEngine(model, codec, size)


@contextmanager
def no_progress_bars() -> Iterator[None]:
    bars: Any = transformers.logging
    shown = bars.is_progress_bar_enabled()
    bars.disable_progress_bar()
    try:
        yield
    finally:
        if shown:
            bars.enable_progress_bar()


def pretrained(loader: Any, weights: OnDisk | OnHub, **options: Any) -> Any:
    options["trust_remote_code"] = False
    if isinstance(weights, OnDisk):
        return loader.from_pretrained(weights.path, **options)
    return loader.from_pretrained(weights.repo, revision=weights.revision, **options)


def load_tokenizer(weights: OnDisk | OnHub) -> Any:
    return pretrained(transformers.AutoTokenizer, weights)


def load_model(weights: OnDisk | OnHub, settings: ModelSettings, loader: Any = None) -> Any:
    """The settings are a back end's `resolved` ones."""
    config = pretrained(transformers.AutoConfig, weights)
    loader = loader or (
        transformers.AutoModelForSeq2SeqLM
        if config.is_encoder_decoder
        else transformers.AutoModelForCausalLM
    )
    options = {"dtype": settings.dtype, "use_safetensors": True, "output_loading_info": True}
    # Attention is named, because a config may otherwise name a kernel to download and run.
    try:
        model, report = pretrained(loader, weights, attn_implementation="sdpa", **options)
    except ValueError:
        model, report = pretrained(loader, weights, attn_implementation="eager", **options)
    if missing := report["missing_keys"]:
        raise ValueError(f"its files lack {min(missing)}, which would be filled in at random")
    return model.to(settings.device).eval().requires_grad_(False)


def _codec(tokenizer: Any, model: Any) -> Codec:
    ends = model.generation_config.eos_token_id
    end_tokens = {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
    controls = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
    start = tokenizer.eos_token_id if tokenizer.bos_token_id is None else tokenizer.bos_token_id
    template = tokenizer.get_chat_template() if tokenizer.chat_template else ""
    # transformers lets no function into a template, so the date is written into its source.
    template = _CLOCK.sub(lambda call: call[1] + TODAY.strftime(call[2]) + call[1], template)

    def read_vocabulary() -> Any:
        from llguidance.hf import from_tokenizer

        return from_tokenizer(tokenizer, eos_token=min(end_tokens))

    return Codec(
        read_vocabulary=read_vocabulary,
        tokenize=lambda text, special: tokenizer.encode(
            text, add_special_tokens=special, verbose=False
        ),
        detokenize=lambda tokens: tokenizer.decode(tokens, clean_up_tokenization_spaces=False),
        start_token=start,
        end_tokens=end_tokens,
        control_texts={*controls, *tokenizer.all_special_tokens},
        template=template,
        render=lambda chat, values: tokenizer.apply_chat_template(
            chat, chat_template=template, tokenize=False, add_generation_prompt=True, **values
        ),
    )


def context_size(tokenizer: Any, config: Any) -> int:
    positions = getattr(config.get_text_config(), "max_position_embeddings", None)
    return int(positions or min(tokenizer.model_max_length, _NO_LIMIT))
