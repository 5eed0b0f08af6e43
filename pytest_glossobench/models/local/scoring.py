"""How likely given replies are. Their tokens go through the model as a tree.

Replies to one prompt share the prompt, and often their first words. In the tree, a token that
several of them share is computed once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pytest_glossobench.models.local.chat import Codec
from pytest_glossobench.models.local.prefixes import group_by_prefix, shared_length
from pytest_glossobench.models.request import ScoreRequest

NOT_NUMBERS = "the model's scores are not numbers: try dtype float32"
_TOKENS_A_TREE = 256
"""It may grow to twice this, so that the candidates of one prompt stay together."""

Scores = list[tuple[float, int]]
"""For each continuation, its log-probability and the number of tokens that were scored."""


@dataclass(frozen=True, slots=True)
class Candidates:
    """The tokens of a `ScoreRequest`. Only the continuations are scored."""

    prompt: list[int]
    opening: list[int]
    continuations: list[list[int]]


def tokenized(request: ScoreRequest, codec: Codec) -> Candidates:
    if not request.messages:
        texts = [codec.tokenize(text, False) for text in request.continuations]
        start = [codec.start_token] if request.start_token and codec.start_token is not None else []
        return Candidates([], start, texts)
    # A token may span the join, as " cat" does after "It is a ". So each reply is tokenized whole,
    # and all are scored from one place: the last at which none of them has left the opening.
    replies = [codec.encode_reply(request.reply_start + text) for text in request.continuations]
    opening = codec.encode_reply(request.reply_start.rstrip(" "))
    length = min((shared_length(opening, reply) for reply in replies), default=0)
    prompt = codec.prompt(request.messages, thinking="off").tokens
    return Candidates(prompt, opening[:length], [reply[length:] for reply in replies])


@dataclass(frozen=True, slots=True, order=True)
class _Text:
    """One continuation with its context, less the prefix that is held."""

    fed: list[int]
    """All but the last token, after which nothing is asked."""
    scored: list[int]
    request: int
    continuation: int


class Tree:
    """Tokens that follow a prefix. A parent comes before its children."""

    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self.paths: list[list[int]] = [[]]
        """For each leaf, the places of the tokens that lead to it."""
        self.asked: list[tuple[int, int]] = []
        """A place, and a token whose log-probability after it is wanted."""
        self.texts: list[_Text] = []

    def has_room(self, text: _Text, most_paths: int) -> bool:
        shared = self._shared(text)
        room = _TOKENS_A_TREE * (2 if text.request == self.texts[-1].request else 1)
        paths = len(self.paths) + (shared < len(self.paths[-1]))
        new = len(text.fed) - shared
        return paths <= most_paths and (not new or len(self.tokens) + new <= room)

    def add(self, text: _Text) -> None:
        """Texts come in sorted order, so each shares most with the one before."""
        shared = self._shared(text)
        if shared < len(self.paths[-1]):
            self.paths.append(self.paths[-1][:shared])
        path = self.paths[-1]
        path += range(len(self.tokens), len(self.tokens) + len(text.fed) - shared)
        self.tokens += text.fed[shared:]
        self.depths += range(shared, len(text.fed))
        self.asked += zip(path[-len(text.scored) :], text.scored, strict=True)
        self.texts.append(text)

    def _shared(self, text: _Text) -> int:
        return shared_length(self.texts[-1].fed, text.fed) if self.texts else 0


def score_as_trees(
    requests: Sequence[Candidates],
    logprobs: Callable[[list[int], Tree], Sequence[float]],
    most_paths: int,
) -> Iterator[tuple[int, Scores]]:
    """`logprobs` takes a prefix and a tree behind it, and answers what the tree asks."""
    contexts = [it.prompt + it.opening for it in requests]
    for group in group_by_prefix(contexts):
        texts, found = [], {}
        for index in group.members:
            found[index] = [(0.0, 0)] * len(requests[index].continuations)
            for number, tokens in enumerate(requests[index].continuations):
                whole = contexts[index][len(group.prefix) :] + tokens
                # With no context at all, nothing predicts the first token.
                if scored := tokens if contexts[index] else tokens[1:]:
                    texts.append(_Text(whole[:-1], scored, index, number))
        texts.sort()
        last = {text.request: text for text in texts}
        yield from ((index, found[index]) for index in group.members if index not in last)
        for tree in _trees(texts, most_paths):
            answers = iter(logprobs(group.prefix, tree))
            for text in tree.texts:
                count = len(text.scored)
                found[text.request][text.continuation] = sum(islice(answers, count)), count
                if text is last[text.request]:
                    yield text.request, found[text.request]


def _trees(texts: list[_Text], most_paths: int) -> Iterator[Tree]:
    tree = Tree()
    for text in texts:
        if tree.texts and not tree.has_room(text, most_paths):
            yield tree
            tree = Tree()
        tree.add(text)
    if tree.texts:
        yield tree
