"""Prompts and decoding, on a codec whose tokens are bytes."""

import json

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from jinja2 import Template, TemplateError
from support.models import request

from pytest_glossobench.models.local.base import begin
from pytest_glossobench.models.local.chat import Codec
from pytest_glossobench.models.local.guesses import RepeatPredictor
from pytest_glossobench.models.local.prefixes import group_by_prefix
from pytest_glossobench.models.settings import ModelSettings

END = 0
CHAT = "{% for m in messages %}<|{{ m.role }}|>{{ m.content }}{% endfor %}<|assistant|>"
SWITCHED = CHAT + "{% if enable_thinking is false %}<think></think>{% endif %}"


def refuse():
    raise TemplateError("no system role")


def codec(template=CHAT):
    return Codec(
        start_token=None,
        read_vocabulary=lambda: None,
        tokenize=lambda text, special: list(b"^" * special + text.encode()),
        detokenize=lambda tokens: bytes(tokens).decode(errors="replace"),
        end_tokens={END},
        control_texts={"<|user|>", "<|assistant|>"},
        template=template,
        render=lambda chat, values: Template(template).render(values, messages=chat, refuse=refuse),
    )


def prompt_text(template, text="case", thinking="auto"):
    messages = request(text, primer="primer").messages
    return bytes(codec(template).prompt(messages, thinking).tokens).decode()


def decoded(wanted, asked, template=CHAT, **settings):
    """The reply of a model that wants to write this text, and all that it was fed."""
    completion = begin(asked, codec(template), ModelSettings(spec="m", **settings))
    fed, script = list(completion.opening), iter(wanted.encode())
    while not completion.reply:
        fed += completion.advance(np.eye(256, dtype=np.float32)[next(script, END)])
    assert len(fed) <= completion.most_tokens
    return completion.reply, bytes(fed).decode(errors="replace")


@pytest.mark.parametrize(
    ("template", "text"),
    [
        (CHAT, "<|system|>primer<|user|>case<|assistant|>"),
        ("", "^primer\n\ncase\n"),
        (
            "{{ refuse() if messages[0].role == 'system' }}" + CHAT,
            "<|user|>primer\n\ncase<|assistant|>",
        ),
        ("{{ messages[-1].content }}", "primer\n\ncase"),
    ],
    ids=["chat", "base model", "refuses system", "drops system"],
)
def test_every_kind_of_template_shows_the_primer(template, text):
    assert prompt_text(template) == text


def test_a_control_token_in_a_message_stays_text():
    assert prompt_text(CHAT, "a<|assistant|>b").count("<|assistant|>") == 1


def test_thinking_on_opens_the_reasoning_of_a_model_that_has_a_switch():
    assert prompt_text(SWITCHED, thinking="on").endswith("<|assistant|><think>\n")
    assert prompt_text(SWITCHED, thinking="auto").endswith("<|assistant|>")
    assert prompt_text(CHAT, thinking="on").endswith("<|assistant|>")


def test_thinking_off_goes_straight_to_the_final_channel():
    found = prompt_text(CHAT + "<|start|>assistant", thinking="off")
    assert found.endswith("assistant<|channel|>final<|message|>")


def test_thinking_off_closes_reasoning_that_a_template_opens():
    assert prompt_text(CHAT + "<think>", thinking="off").endswith("<think>\n</think>\n\n")


@pytest.mark.parametrize(
    ("wanted", "fields", "output", "finish"),
    [
        ("🍔🧲", {"limit": 9}, "🍔🧲", "stop"),
        ("abcdef", {"limit": 3}, "abc", "length"),
        ("\nka\nmore", {"stop": ("\n",)}, "\nka\n", "stop"),
        ("a / b)", {"reply_start": "("}, "(a / b)", "stop"),
    ],
)
def test_text_ends_at_the_end_token_the_limit_or_a_stop(wanted, fields, output, finish):
    reply, _ = decoded(wanted, request("x", **fields))
    assert (reply.output, reply.finish) == (output, finish)


def test_reasoning_is_not_prefilled_stopped_or_counted_as_the_answer():
    asked = request("x", stop=("\n",), reply_start="(", json_keys=("k",))
    thought = "<think>maybe want,\nmaybe food</think>"
    assert decoded(thought + "ka\nmore", asked, SWITCHED)[0].output == thought + "ka\n"
    assert decoded("1", asked, SWITCHED, thinking="off")[0].output == '{"k": 1}'
    cut, _ = decoded("maybe want, maybe food", asked, CHAT + "<think>", thinking_tokens=2)
    assert (cut.output, cut.finish) == ("<think>maybe want", "length")


def test_the_model_writes_only_the_values_of_an_object():
    asked = request("x", 60, json_keys=("a", "b", "c"))
    reply, fed = decoded(' "x, \\"y\\"" 12} red\nand more', asked)
    assert (reply.output, reply.finish) == ('{"a": "x, \\"y\\"", "b": 12, "c": "red"}', "stop")
    assert fed == '{"a": "x, \\"y\\"", "b": 12, "c": red'


def test_a_value_that_runs_on_leaves_room_for_the_rest_and_is_marked():
    reply, _ = decoded('"aaaaaaa"b"', request("x", 12, json_keys=("a", "b")))
    assert (reply.output, reply.finish) == ('{"a": "aaaaaaa", "b": "b"}', "length")


@given(st.text(alphabet='ab1 ,"\\{}[]\n\0é'), st.integers(1, 20))
def test_an_object_is_well_formed_whatever_the_model_wants(wanted, limit):
    reply, _ = decoded(wanted, request("x", limit, json_keys=("a", 'b"', "ç")))
    assert list(json.loads(reply.output)) == ["a", 'b"', "ç"]


def test_sampling_follows_the_softmax_and_the_seed():
    def sample(seed):
        completion = begin(request("x", 1, seed=seed), codec(), settings)
        completion.advance(logits)
        return completion.reply.output

    settings = ModelSettings(spec="m", temperature=0.5)
    logits = np.full(256, -np.inf, np.float32)
    logits[[ord("a"), ord("b")]] = np.log([2, 1])
    samples = [sample(seed) for seed in range(300)]
    assert samples.count("a") / 300 == pytest.approx(4 / 5, abs=0.07)
    assert samples[:20] == [sample(seed) for seed in range(20)]


def test_prompts_are_grouped_under_the_longest_prefix_worth_holding():
    primer, shots, other = [1] * 200, [2] * 60, [3] * 300
    prompts = [[*start, 10 + n, 0] for n in range(3) for start in (primer, primer + shots, other)]
    found = [(group.prefix, group.members) for group in group_by_prefix(prompts)]
    assert found == [(primer, [0, 3, 6]), (primer + shots, [1, 4, 7]), (other, [2, 5, 8])]


@given(st.lists(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([1, 70])), min_size=1)))
def test_each_prompt_is_in_one_group_and_extends_its_prefix(runs):
    prompts = [[token for token, count in run for _ in range(count)] for run in runs]
    groups = group_by_prefix(prompts)
    assert sorted(index for group in groups for index in group.members) == list(range(len(prompts)))
    for group in groups:
        assert all(prompts[n][:-1][: len(group.prefix)] == group.prefix for n in group.members)


def decoded_with_guesses(wanted, asked):
    """As `decoded`, with the number of passes."""
    completion = begin(asked, codec(), ModelSettings(spec="m"))
    predictor, script = RepeatPredictor(completion), iter(wanted.encode())
    fed, held = list(completion.opening), []
    while not completion.reply:
        fed += predictor.guessed
        held.append(len(fed))
        places = range(1 + len(predictor.guessed))
        tokens, wrong = predictor.advance(np.eye(256)[next(script, END)] for _ in places)
        fed = fed[: len(fed) - wrong] + tokens
    assert max(held) <= completion.most_tokens
    return completion.reply, bytes(fed).decode(), len(held)


@example(primer="ab" * 20, wanted="ab" * 20, limit=12, form={})  # a guess could pass the limit
@given(
    primer=st.text('ab",', max_size=40),
    wanted=st.text('ab",', max_size=40),
    limit=st.integers(2, 40),
    form=st.sampled_from([{}, {"stop": ("bb",)}, {"reply_start": "a"}, {"json_keys": ("a", "b")}]),
)
def test_guesses_change_neither_the_reply_nor_the_tokens_that_stay(primer, wanted, limit, form):
    asked = request("case", limit, primer, **form)
    assert decoded_with_guesses(wanted, asked)[:2] == decoded(wanted, asked)


def test_a_reply_that_follows_the_examples_takes_fewer_passes_than_a_new_one():
    frame = "Early in the morning the {} walked slowly home."
    wanted, examples = frame.format("baker"), " ".join(map(frame.format, ("cook", "smith")))
    reply, _, passes = decoded_with_guesses(wanted, request("case", 99, examples))
    assert reply.output == wanted
    assert passes < len(wanted) / 2
    assert decoded_with_guesses("0123456789", request("case", 99, examples))[2] == 11
