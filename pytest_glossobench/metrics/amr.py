"""Reads graphs in PENMAN notation into the triples that Smatch counts.

The `penman` library repairs or ignores most of the faults that must be errors here, so the
notation is read directly. The tests hold the two to the same triples.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_glossobench.errors import GlossobenchError
from pytest_glossobench.limits import MAX_GRAPH_VARIABLES, MAX_NESTING

_ALIGNMENT = r"~(?:[A-Za-z]\.?)?\d+(?:,\d+)*"
_TOKEN = re.compile(
    rf"""\s*+(?:
        (?:(?<![^\n])\#|\#(?!\S)).* | {_ALIGNMENT}   # comments and alignments are dropped
        | ( "(?:[^"\\\n]|\\.)*+" | :?[^\s"()/:~]+ | \S ) | \Z
    )""",
    re.VERBOSE,
)
_PUNCTUATION = frozenset('()/:"~')
_OWN_OF_ROLES = frozenset({":consist-of", ":prep-on-behalf-of", ":prep-out-of"})

_ROLE = r":[A-Za-z][\w-]*+(?!:)"  # the closing colon would make it an emoji's shortcode
_OPENING = re.compile(rf'\(\s*+[^\s"()/:]++(?:\s*+/|\s++{_ROLE})')
_ASIDE = re.compile(r"\(\w+/\w+\)")
_ROLE_BEFORE = re.compile(rf"(?:(?<!\S){_ROLE}|\()\s*+\Z")
_CONTINUATION = re.compile(rf"\s*+(?:\)|{_ROLE})")


class GraphError(GlossobenchError):
    """Why a text is not a graph. The line counts from 1, within that text."""

    def __init__(self, reason: str, line: int = 1) -> None:
        super().__init__(reason)
        self.line = line


@dataclass(frozen=True, slots=True)
class Graph:
    """Variables are numbered as they are defined, so the root is 0. Text is in lower case."""

    concepts: tuple[str, ...]
    attributes: tuple[tuple[int, str, str], ...]
    """Variable, role and constant; sorted, with no repeats."""
    edges: tuple[tuple[int, str, int], ...]
    """Source, role and target; sorted, with no repeats."""

    @property
    def triples(self) -> int:
        """How many there are, the top triple included."""
        return 1 + len(self.concepts) + len(self.attributes) + len(self.edges)


def parse_graph(text: str) -> Graph:
    """The one graph that the text holds, with nothing but comments around it."""
    return _Parser(text).graph()


def first_graph(text: str) -> str:
    """Cut a graph out of a reply. A malformed one stays malformed, for `parse_graph` to explain."""
    text = next(filter(_OPENING.search, text.split("```")[1::2]), text)  # a fence outranks prose
    starts = [found.start() for found in _OPENING.finditer(text)]
    if not starts:
        return text.strip()
    # "(and/or)" is a graph only when there is no likelier one.
    start = next((start for start in starts if not _ASIDE.match(text, start)), starts[0])
    if _ROLE_BEFORE.search(text, 0, start):
        return text.strip()
    rest = text[start:].partition("```")[0].rstrip()
    depth = 0
    for found in _TOKEN.finditer(rest):
        depth += (found[1] == "(") - (found[1] == ")")
        if depth == 0:
            return rest if _CONTINUATION.match(rest, found.end()) else rest[: found.end()]
    return rest


def graph_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each outermost graph of a reply starts and ends. One left open runs to the end."""
    end = 0
    for opening in _OPENING.finditer(text):
        start = opening.start()
        # After a role stands a branch of a graph that was closed too soon.
        if start < end or _ASIDE.match(text, start) or _ROLE_BEFORE.search(text, end, start):
            continue
        depth, end = 0, len(text)
        for found in _TOKEN.finditer(text, start):
            depth += (found[1] == "(") - (found[1] == ")")
            if depth == 0:
                end = found.end()
                break
        yield start, end


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = [*filter(None, _TOKEN.findall(text)), ""]
        self.position = 0
        self.variables: dict[str, int] = {}
        self.concepts: list[str] = []
        self.roles: list[tuple[int, str, str]] = []

    def graph(self) -> Graph:
        if not self.tokens[0]:
            raise GraphError("there is no graph")
        if self.take() != "(":
            raise self.unexpected("'(' to open a graph")
        self.node(depth=1)
        if self.take():
            raise self.unexpected("nothing after the graph closes")
        attributes, edges = set(), set()
        for source, role, target in self.roles:
            if target in self.variables:
                edges.add(_edge(source, role, self.variables[target]))
            else:
                attributes.add((source, role, _plain(target)))
        return Graph(tuple(self.concepts), tuple(sorted(attributes)), tuple(sorted(edges)))

    def node(self, depth: int) -> str:
        """Read from after an opening bracket to its closing one. Returns the variable."""
        if depth > MAX_NESTING:
            raise self.error(f"the graph is nested more than {MAX_NESTING} deep")
        variable = self.definition()
        source = self.variables[variable]
        while (role := self.take()) != ")":
            if len(role) < 2 or role[0] != ":":
                raise self.unexpected("a role or ')'")
            target = self.take()
            if target == "(":
                target = self.node(depth + 1)
            elif not _is_atom(target):
                raise self.unexpected(f"a value for {_shown(role)}")
            self.roles.append((source, role.lower(), target))
        return variable

    def definition(self) -> str:
        variable = self.take()
        if not _is_atom(variable) or variable[0] == '"':
            raise self.unexpected("a variable")
        if variable in self.variables:
            raise self.error(f"the variable {_shown(variable)} is defined twice")
        if len(self.variables) == MAX_GRAPH_VARIABLES:
            raise self.error(f"the graph has more than {MAX_GRAPH_VARIABLES} variables")
        if self.take() != "/":
            raise self.unexpected(f"'/' and a concept after {_shown(variable)}")
        if not _is_atom(concept := self.take()):
            raise self.unexpected(f"a concept for {_shown(variable)}")
        self.variables[variable] = len(self.concepts)
        self.concepts.append(_plain(concept))
        return variable

    def take(self) -> str:
        self.position += 1
        return self.tokens[self.position - 1]

    def unexpected(self, wanted: str) -> GraphError:
        if token := self.tokens[self.position - 1]:
            return self.error(f"expected {wanted}, but found {_shown(token)}")
        return self.error("the graph ends before its last closing bracket")

    def error(self, reason: str) -> GraphError:
        starts = [found.start(1) for found in _TOKEN.finditer(self.text) if found[1]]
        return GraphError(reason, 1 + self.text.count("\n", 0, starts[: self.position][-1]))


def _is_atom(token: str) -> bool:
    return token not in _PUNCTUATION and token[:1] not in ("", ":")


def _plain(token: str) -> str:
    return (token[1:-1] if token[0] == '"' else token).lower()


def _shown(token: str) -> str:
    return repr(token if len(token) <= 40 else token[:40] + "…")


def _edge(source: int, role: str, target: int) -> tuple[int, str, int]:
    while role.endswith("-of") and role not in _OWN_OF_ROLES:
        source, role, target = target, role.removesuffix("-of"), source
    return (target, ":domain", source) if role == ":mod" else (source, role, target)
