"""Scripted readers that weigh candidates, by likelihood and by letter."""

import json
import re

from pytest_glossobench.language.cases import Row

SCORES = {"serves": frozenset({("reader", "score")})}


def configured(language, **keys):
    return language.replace(config=language.config.replace(**keys))


def row(id, meaning, ailang, **fields):
    return Row(id=id, meaning=meaning, ref_nl=meaning, ailang=ailang, **fields)


def turn(ask):
    return ask.request.messages[-1].content


def scorer(logprob):
    """`logprob(turn, candidate, place)`."""

    def script(ask):
        texts = enumerate(ask.request.continuations)
        return json.dumps([[logprob(turn(ask), text.strip(), place), 1] for place, text in texts])

    return script


def voter(pick):
    """`pick(candidates)` gives the one whose letter is the reply."""

    def script(ask):
        letters = {text: letter for letter, text in re.findall(r"(?m)^([A-Z])\. (.*)", turn(ask))}
        return letters[pick(list(letters))]

    return script
