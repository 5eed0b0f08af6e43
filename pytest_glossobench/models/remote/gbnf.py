"""Rewrites a grammar from Lark's notation in GBNF, which llama.cpp's server and vLLM take."""

import json
import re
from collections.abc import Iterator

from pytest_glossobench.errors import GlossobenchError

_COUNT = r"\{\d+(?:,\d*)?\}"
_LARK = re.compile(
    r"""(?P<comment>(?://|\#)[^\n]*)
      | (?P<string>"(?:[^"\\\n]|\\.)*")(?!\w|\.\.)
      | /(?P<regex>(?:[^/\\\n]|\\.)+)/(?!\w)
      | ^[ \t]*[?!]?(?P<head>[\w-]+)[ \t]*:
      | ~\s*(?P<times>\d+(?:\s*\.\.\s*\d+)?)
      | (?P<name>[\w-]+)
      | (?P<space>[ \t]+|\n)
      | (?P<operator>[()\[\]|*+?]|"""
    + _COUNT
    + r""")
      | (?P<other>.)""",
    re.VERBOSE | re.MULTILINE,
)
_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)"
_REGEX = re.compile(
    rf"\[(?P<negated>\^?)(?P<members>(?:{_ESCAPE}|[^\\\]\[])+)\]"
    rf"|(?P<operator>\((?:\?:)?|[)|*+?]|{_COUNT})|(?P<single>{_ESCAPE}|.)"
)
_CLASSES = {r"\d": "0-9", r"\w": "0-9A-Za-z_", r"\s": r" \t\n\r"} | {
    escape: escape for escape in (r"\n", r"\r", r"\t")
}


class Untranslatable(GlossobenchError):
    def __init__(self, part: str) -> None:
        super().__init__(f"the grammar has {part!r}, which a server cannot be given")


def to_gbnf(lark: str) -> str:
    names = {"start": "root"}  # GBNF allows fewer characters in a name, so they are numbered
    parts = []
    for found in _LARK.finditer(lark):
        kind = found.lastgroup or ""
        text = found[kind]
        if kind in ("head", "name"):
            name = names.setdefault(text, f"rule{len(names)}")
            parts.append(f"\n{name} ::=" if kind == "head" else name)
        elif kind == "string":
            parts.append('"' + "".join(map(_character, json.loads(text))) + '"')
        elif kind == "regex":
            parts += ["(", *_regex(text), ")"]
        elif kind == "times":
            parts.append("{" + re.sub(r"\s*\.\.\s*", ",", text) + "}")
        elif kind == "operator":
            parts.append({"[": "(", "]": ")?"}.get(text, text))
        elif kind == "other":
            raise Untranslatable(lark[found.start() :].split("\n")[0][:40])
    return " ".join(parts).lstrip() + "\n"


def _regex(pattern: str) -> Iterator[str]:
    for found in _REGEX.finditer(pattern):
        if found["operator"]:
            if pattern.startswith("(?", found.start()) and found[0] != "(?:":
                raise Untranslatable(pattern)
            yield found[0].removesuffix("?:")
        elif found["members"]:
            members = re.findall(rf"{_ESCAPE}|.", found["members"])
            last = len(members) - 1
            spelt = (
                it if it == "-" and 0 < n < last else _member(it) for n, it in enumerate(members)
            )
            yield f"[{found['negated']}{''.join(spelt)}]"
        elif found[0] in "^$[":
            raise Untranslatable(pattern)
        else:
            yield r"[^\n]" if found[0] == "." else f"[{_member(found[0])}]"


def _member(written: str) -> str:
    if written in _CLASSES or len(written) > 2:
        return _CLASSES.get(written, written)
    if written[0] == "\\" and written[1].isalnum():
        raise Untranslatable(written)
    return _character(written[-1])


def _character(character: str) -> str:
    is_syntax = character in '"\\[]^-' or character < " "
    return f"\\x{ord(character):02X}" if is_syntax else character
