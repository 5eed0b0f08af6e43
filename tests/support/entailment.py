"""Stand-ins for an entailment model and for a local reader's tokenizer."""

import json
import re

from pytest_glossobench.models.backend import Backend
from pytest_glossobench.models.request import Reply
from pytest_glossobench.modes.fidelity.judge import judge

SMALL_WORDS = {"the", "a", "is", "are", "does", "do"}


def words(text):
    return {word.removesuffix("s") for word in set(re.findall(r"\w+", text.lower())) - SMALL_WORDS}


def by_words(premise, hypothesis):
    """Blind to order: a hypothesis follows if the premise has its words, and agrees on `not`."""
    given, asked = words(premise), words(hypothesis)
    if asked - {"not"} <= given and "not" in given ^ asked:
        return "contradiction"
    return "entailment" if asked <= given else "neutral"


def credulous(premise, hypothesis):
    return "entailment"


def reply(request, label):
    found = label(*(message.content for message in request.messages))
    odds = found if isinstance(found, dict) else {found: 1}
    return Reply(json.dumps({"entailment": 0, "neutral": 0, "contradiction": 0} | odds))


def judged(meaning, message, label=by_words, judge=judge):
    dialogue, replies = judge(meaning, message), None
    try:
        while True:
            replies = [reply(ask.request, label) for ask in dialogue.send(replies)]
    except StopIteration as end:
        return end.value


class WordJudge(Backend):
    serves = ("classify",)
    revision = "1"

    def classify(self, requests):
        for index, request in enumerate(requests):
            sentiment = self.settings.spec.endswith("sentiment")
            yield index, Reply('{"positive": 1}') if sentiment else reply(request, by_words)


class ByteReader(Backend):
    """Its tokens are bytes."""

    serves = ("generate", "count")
    revision = "1"

    def count(self, requests):
        if self.settings.spec.endswith("broken"):
            raise OSError("no tokenizer here")
        for index, request in enumerate(requests):
            yield index, Reply(json.dumps([len(it.content.encode()) for it in request.messages]))
