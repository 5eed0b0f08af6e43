"""A GGUF file's weights, tokenizer and chat template, through llama.cpp's C interface."""

import ctypes
import json
import re
import warnings
import weakref
from pathlib import Path
from typing import Any, NoReturn

import llama_cpp
from jinja2 import Template, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from pytest_glossobench.models.local.chat import TODAY, Codec

_ALL_LAYERS = 2**31 - 1
_ERROR_LEVEL = 4
_TRAINING_MARKS = re.compile(r"\{%(-?)\s*(?:end)?generation\s*(-?)%\}")
"""Tags that only transformers knows. As comments, they still trim the space around them."""
_errors: list[str] = []


@llama_cpp.llama_log_callback  # type: ignore[untyped-decorator]
def _keep_errors(level: int, text: bytes, _data: object) -> None:
    if level == _ERROR_LEVEL:
        _errors.append(text.decode(errors="replace").strip())


def failure(what: str) -> RuntimeError:
    """llama.cpp returns only a code, and logs the reason."""
    reason = _errors[0] if _errors else "no reason given"
    _errors.clear()
    return RuntimeError(f"llama.cpp could not {what}: {reason}")


def can_use_gpu() -> bool:
    _start_library()
    return bool(llama_cpp.llama_supports_gpu_offload())


def _start_library() -> None:
    llama_cpp.llama_log_set(_keep_errors, ctypes.c_void_p(0))
    llama_cpp.llama_backend_init()


class LlamaModel:
    def __init__(self, path: Path, device: str, vocabulary_only: bool = False) -> None:
        _start_library()
        options = llama_cpp.llama_model_default_params()
        options.vocab_only = vocabulary_only
        options.n_gpu_layers = 0 if device == "cpu" else _ALL_LAYERS
        if gpu := device.partition(":")[2]:
            options.split_mode, options.main_gpu = llama_cpp.LLAMA_SPLIT_MODE_NONE, int(gpu)
        self.handle: Any = llama_cpp.llama_model_load_from_file(bytes(path), options)
        if not self.handle:
            raise failure("read the file")
        weakref.finalize(self, llama_cpp.llama_model_free, self.handle)
        self._vocabulary = llama_cpp.llama_model_get_vocab(self.handle)
        self.vocabulary_size: int = llama_cpp.llama_vocab_n_tokens(self._vocabulary)
        self.trained_context: int = llama_cpp.llama_model_n_ctx_train(self.handle)
        self.is_recurrent = bool(
            llama_cpp.llama_model_is_recurrent(self.handle)
            or llama_cpp.llama_model_is_hybrid(self.handle)
        )

    def codec(self) -> Codec:
        vocabulary, tokens = self._vocabulary, range(self.vocabulary_size)
        # The file's own template, or none: llama-cpp-python would substitute Llama 2's.
        source = (llama_cpp.llama_model_chat_template(self.handle, None) or b"").decode()
        template = compiled(source)
        start, end = llama_cpp.llama_vocab_bos(vocabulary), llama_cpp.llama_vocab_eos(vocabulary)
        names = {"bos_token": self._text([start]), "eos_token": self._text([end])}
        # Converters often take the start token out of the template, and set this flag instead.
        opening = names["bos_token"] if llama_cpp.llama_vocab_get_add_bos(vocabulary) else ""

        def render(chat: list[dict[str, str]], values: dict[str, Any]) -> str:
            text = template.render(messages=chat, add_generation_prompt=True, **names, **values)
            return opening + text.removeprefix(opening)

        return Codec(
            tokenize=self.tokenize,
            detokenize=self._text,
            start_token=next((it for it in (start, end) if it >= 0), None),
            end_tokens={it for it in tokens if llama_cpp.llama_vocab_is_eog(vocabulary, it)},
            control_texts={
                self._text([it])
                for it in tokens
                if llama_cpp.llama_vocab_is_control(vocabulary, it)
            },
            template=source,
            render=render,
            read_vocabulary=self._for_llguidance,
        )

    def _for_llguidance(self) -> Any:
        from llguidance.llamacpp import lltokenizer_from_vocab

        # It calls a renamed function, and pytest would show the user a warning for every token.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            return lltokenizer_from_vocab(self._vocabulary)

    def tokenize(self, text: str, add_special: bool) -> list[int]:
        raw = text.encode()
        buffer = (llama_cpp.llama_token * (len(raw) + 8))()
        count = llama_cpp.llama_tokenize(
            self._vocabulary, raw, len(raw), buffer, len(buffer), add_special, True
        )
        if count < 0:
            raise failure("tokenize the prompt")
        tokens: list[int] = buffer[:count]
        return tokens

    def _text(self, tokens: list[int]) -> str:
        buffer, raw = ctypes.create_string_buffer(1024), bytearray()
        for token in tokens:
            if token >= 0:  # -1 stands for a start or end token that the model lacks
                size = llama_cpp.llama_token_to_piece(
                    self._vocabulary, token, buffer, len(buffer), 0, True
                )
                raw += ctypes.string_at(buffer, max(size, 0))
        return raw.decode(errors="replace")


def compiled(source: str) -> Template:
    """A chat template, in a sandbox: it is someone else's code."""

    def refuse(message: str) -> NoReturn:
        raise TemplateError(message)

    sandbox = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    sandbox.globals["raise_exception"] = refuse
    sandbox.globals["strftime_now"] = TODAY.strftime
    sandbox.filters["tojson"] = lambda value, **_: json.dumps(value, ensure_ascii=False)
    return sandbox.from_string(_TRAINING_MARKS.sub(r"{#\1 \2#}", source))
