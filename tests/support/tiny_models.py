"""Tiny random models, and what transformers itself makes of a request to one."""

import tokenizers
import torch
import transformers
from support.models import request

from pytest_glossobench.models.local.guesses import RepeatPredictor
from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.settings import ModelSettings

EACH_TURN = "{% for m in messages %}TURN{% endfor %}"
PLAIN = (
    "<s>" + EACH_TURN.replace("TURN", "{{ m.content }}</s>") + "{{ '>' * add_generation_prompt }}"
)
HEADED = EACH_TURN.replace("TURN", "[{{ m.role }}]\n{{ m.content }}</s>\n") + "[assistant]\n"
# Each has the habit that sets its family's template apart.
TEMPLATES = {
    "llama": "{{ bos_token }}{% if strftime_now is defined %}{{ strftime_now('%d %b %Y') }}"
    "{% else %}no date{% endif %}" + HEADED,
    "qwen3": HEADED + "{% if enable_thinking is false %}<think>\n\n</think>\n\n{% endif %}",
    "gemma2": "{{ raise_exception('no system role') if messages[0].role == 'system' }}" + HEADED,
    "gemma3_text": "<s>" + HEADED.replace("m.content", "m.content | trim"),
    "phi3": HEADED.replace("</s>", "{{ eos_token }}"),
    "mistral": "<s>" + EACH_TURN.replace("TURN", "[INST] {{ m.content }} [/INST]"),
    "smollm3": '{% set today = strftime_now("%d %B %Y") %}{{ today }}\n'
    + HEADED.replace("{{ m.content }}", "{% generation %}{{ m.content }}{% endgeneration %}")
    + "{% if enable_thinking is false %}<think>\n\n</think>\n{% endif %}",
}
MERGES = [("Ġ", "c"), ("a", "t"), ("Ġc", "at"), ("s", "a")]
SIZES = {
    "vocab_size": 270,  # more than the tokenizer has, as in many real models
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "max_position_embeddings": 700,
    "initializer_range": 0.3,
    "bos_token_id": 0,
    "eos_token_id": 1,
    "pad_token_id": 1,
}
WINDOWED = {"head_dim": 8, "sliding_window": 32}
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [3.0] * 4}
ARCHITECTURES = {
    "llama": {},
    "qwen2": {},
    "qwen3": {"head_dim": 16},
    "smollm3": {"no_rope_layer_interval": 2},
    "gpt2": {},
    "gemma2": WINDOWED,
    "gemma3_text": {**WINDOWED, "layer_types": ["sliding_attention", "full_attention"]},
    "phi3": {"original_max_position_embeddings": 256, "rope_parameters": LONG_ROPE},
    "mistral": {"sliding_window": 32},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "bloom": {},
}


class Reference:
    """Saves a model in the folder, and answers for it with no code of ours."""

    def __init__(self, folder, architecture="llama", template=PLAIN):
        config = transformers.AutoConfig.for_model(
            architecture, **SIZES, **ARCHITECTURES[architecture]
        )
        torch.manual_seed(0)
        self.model = transformers.AutoModelForCausalLM.from_config(config).eval()
        self.model.generation_config.update(do_sample=True, repetition_penalty=5.0)
        self.model.save_pretrained(folder)
        _tokenizer(template).save_pretrained(folder)
        self.tokenizer = transformers.AutoTokenizer.from_pretrained(folder)

    def prompt(self, messages, **values):
        chat = [{"role": it.role, "content": it.content} for it in messages]
        return self.tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False, **values
        )

    def tokens(self, text):
        return self.tokenizer.encode(text, add_special_tokens=False)

    def generate(self, asked):
        prompt = torch.tensor([self.tokens(self.prompt(asked.messages))])
        done = self.model.generate(
            prompt,
            attention_mask=torch.ones_like(prompt),
            max_new_tokens=asked.max_new_tokens,
            do_sample=False,
            repetition_penalty=1.0,
        )
        return self.tokenizer.decode(done[0, prompt.shape[1] :]).removesuffix("</s>")

    @torch.inference_mode()
    def likelihood(self, context, text):
        tokens, start = self.tokens(context + text), len(self.tokens(context))
        logprobs = self.model(torch.tensor([tokens[:-1]])).logits[0].log_softmax(-1)
        scored = [float(logprobs[n - 1, tokens[n]]) for n in range(start, len(tokens))]
        return sum(scored), len(scored)


def _tokenizer(template):
    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    vocabulary = ["<s>", "</s>", *letters, *map("".join, MERGES)]
    core = tokenizers.Tokenizer(
        tokenizers.models.BPE({token: n for n, token in enumerate(vocabulary)}, MERGES)
    )
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    core.post_processor = tokenizers.processors.TemplateProcessing("<s> $A", None, [("<s>", 0)])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, bos_token="<s>", eos_token="</s>", chat_template=template
    )


def load(folder, **settings):
    """The model as a run opens it, and its engine."""
    pool = ModelPool(None)
    model = pool.open(ModelSettings(spec=str(folder), device="cpu", **settings))
    assert model.ask([request("load", 1)])[0].error_kind != "backend"
    (engine,) = pool._context.loaded.values()
    return model, engine


def outputs(model, requests):
    return [reply.error or reply.output for reply in model.ask(requests)]


def watch_guesses(monkeypatch):
    """A set that gains "right" and "wrong" as guessed tokens turn out so."""
    advance, outcomes = RepeatPredictor.advance, set()

    def watched(predictor, scores):
        guessed = len(predictor.guessed)
        tokens, wrong = advance(predictor, scores)
        outcomes.update(["wrong"] * wrong + ["right"] * (guessed - wrong))
        return tokens, wrong

    monkeypatch.setattr(RepeatPredictor, "advance", watched)
    return outcomes
