"""How likely given replies are. Their tokens go through the model as a tree.

Replies to one prompt share the prompt, and often their first words. In the tree, a token that
several of them share is computed once.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from pytest_glossobench.models.local.chat import Codec
from pytest_glossobench.models.local.prefixes import group_by_prefix, shared_length
from pytest_glossobench.models.request import ScoreRequest

NOT_NUMBERS = "the model's scores are not numbers: try dtype float32"
_TOKENS_A_TREE = 256
"""It may grow to twice this, so that the candidates of one prompt stay together."""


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


@dataclass
class Tree:
    """Tokens that follow a prefix. A parent comes before its children."""

    tokens: list[int] = field(default_factory=list)
    paths: list[list[int]] = field(default_factory=list)
    """For each text, the places of its tokens."""
    asked: list[tuple[int, int]] = field(default_factory=list)
    """A place, and a token whose log-probability after it is wanted."""
    _last: list[int] = field(default_factory=list)

    def add(self, text: list[int], scored: int) -> slice:
        """Texts come in sorted order. Returns the part of `asked` that holds its last tokens."""
        fed = text[:-1]
        shared = shared_length(self._last, fed)
        path = self.paths[-1][:shared] if shared else []
        path += range(len(self.tokens), len(self.tokens) + len(fed) - shared)
        self.tokens += fed[shared:]
        self.paths.append(path)
        self._last = fed
        self.asked += zip(path[-scored:], text[-scored:], strict=True)
        return slice(len(self.asked) - scored, len(self.asked))

    @property
    def depths(self) -> list[int]:
        depth = {place: n for path in self.paths for n, place in enumerate(path)}
        return [depth[place] for place in range(len(self.tokens))]


Scores = list[tuple[float, int]]
"""For each continuation, its log-probability and the number of tokens that were scored."""


@dataclass(frozen=True, slots=True, order=True)
class _Text:
    tokens: list[int]
    """Those after the prefix."""
    scored: int
    request: int
    continuation: int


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
                text = contexts[index][len(group.prefix) :] + tokens
                # With no context at all, nothing predicts the first token.
                if (scored := min(len(tokens), len(text) - 1)) > 0:
                    texts.append(_Text(text, scored, index, number))
        texts.sort()
        last = {text.request: text for text in texts}
        yield from ((index, found[index]) for index in group.members if index not in last)
        for tree, parts in _trees(texts, most_paths):
            answers = logprobs(group.prefix, tree)
            for text, part in parts:
                found[text.request][text.continuation] = sum(answers[part]), text.scored
                if text is last[text.request]:
                    yield text.request, found[text.request]


def _trees(texts: list[_Text], most_paths: int) -> Iterator[tuple[Tree, list[tuple[_Text, slice]]]]:
    tree, parts = Tree(), list[tuple[_Text, slice]]()
    for text in texts:
        if parts:
            room = _TOKENS_A_TREE * (2 if text.request == parts[-1][0].request else 1)
            new = len(text.tokens) - shared_length(text.tokens, parts[-1][0].tokens)
            if len(parts) == most_paths or len(tree.tokens) + new > room:
                yield tree, parts
                tree, parts = Tree(), []
        parts.append((text, tree.add(text.tokens, text.scored)))
    if parts:
        yield tree, parts
