"""Takes out of a message what is no talk: code, data, paths, identifiers and tool calls."""

import re

_TAGGED = "|".join(
    (r"tool\w*", r"function\w*", "invoke", "result", "output", "observation", "stdout", "stderr")
)
_BLOCKS = re.compile(
    r"```.*?(?:```|\Z)|~~~.*?(?:~~~|\Z)"
    rf"|<({_TAGGED}|think\w*|code|execute\w*)\b[^>\n]{{0,200}}>.*?(?:</\1>|\Z)"
    r"|^(?:exitcode: |Traceback \(most recent|diff --git |Observation:|Action:.*\nAction Input:).*",
    re.DOTALL | re.MULTILINE,
)
_BRACKETS = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[\[\]{}]')
_DATA_OPENS = re.compile(r"""\{\s*["']|\[\s*(?:[\[{"']|-?\d[\d.]*\s*,)""")
_CODE_LINE = re.compile(
    r"""\s*(?:
        (?:\$|>>>)\ | [{}\[\]()]+[,;]?\s*$ | .*(?:\)\s*[;{]|\ \{)\s*$
        | (?:def|class)\ \w+.*:\s*$ | import\ [\w.]+(?:\ as\ \w+)?\s*$ | from\ [\w.]+\ import\s
        | (?:SELECT|INSERT|UPDATE|DELETE)\b.*\b(?:FROM|INTO|SET)\b
        | \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d | \[?(?:DEBUG|INFO|WARN(?:ING)?|ERROR)\b[\]:]
        | (?:sudo|git|pip3?|npm|npx|yarn|pnpm|uv|docker|kubectl|pytest|python3?|curl|wget|ssh|grep
            |chmod|mkdir|ls|cd|rm|apt|apt-get|cargo|gcc)(?:\ (?!(?:is|has|was|and)\ )|$)
        | [^=]{1,40}\ [-+*/]?=\ (?!.*[^\W\d]{3})(?=.*\d)[\w\s.()^+*/-]+$
    )""",
    re.VERBOSE,
)
_INLINE = re.compile(
    r"`[^`\n]+`|\$\$[^$]+\$\$|\\\(.{0,200}?\\\)|\\\[.{0,400}?\\\]|</?[a-z][\w:-]+(?: [^<>\n]*)?>"
    r"|\x1b\[[\d;]*m|(?<!\S)[:;]-?[DPp](?!\S)|(?<![\w.])[A-Za-z_][\w.]{2,}\([^()\n]*\)"
)
_CHUNK = re.compile(r"(?<![!-~])(?![A-Z]?[a-z]+[.,]?(?![!-~]))[!-~]{2,}")
"""ASCII between spaces, or within a script that has none, unless it is a plain word."""
_NAME = re.compile(
    r"""://|^\W?www\.|\w@\w|^\W?(?:~|\.{1,2})?/[\w.]{2}|^\W?[A-Za-z]:\\|\w\\\w  # addresses, paths
    |[a-z]{3}/[\w.-]{3,}/[\w.-]{3}|\w\w\.[a-z]{2}|\w\w\.[ch]\b|\w::\w  # files, modules
    |[A-Za-z]{3}_\w|\w_[A-Za-z]{3}|[a-z]{3}[A-Z][a-z]{2}|^\W?--[a-z]|^-[a-z]+$  # identifiers
    |\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7}|\b0x[0-9a-fA-F]|[A-Z]{2}-\d{2}|^\#\d  # hashes, tickets
    |[A-Za-z]{3}-?\d{3}|\b[A-Z]\d{3,}\b|\d\.\d+\.\d|\bv\d+\.\d  # part numbers, versions
    |^\W?[$€£]\d|\d%|\d\d:\d\d|\d{4}-\d\d  # amounts
    """,
    re.VERBOSE,
)
_WORDY = re.compile(r"[^\W\d_]{2}[ ,]++[^\W\d_]{2,}+[ ,]++[^\W\d_]{2}|[^\x00-\u024f]{2}")
_LISTING = 4
"""So many lines on end with no run of words are a table or a log."""
_LONGEST_CHUNK = 200


def without_blocks(content: str) -> str:
    """Less its code and data, but with the names that its sentences mention."""
    text = _without_data(_BLOCKS.sub("\n", content))
    lines = [it for it in text.split("\n") if it.strip() and not _CODE_LINE.match(it[:400])]
    return "\n".join(lines)


def talk_in(text: str) -> str:
    """What remains of `without_blocks` when listings and names are gone too."""
    kept: list[str] = []
    listing: list[str] = []
    for line in text.split("\n"):
        if _WORDY.search(line):
            kept += [*listing * (len(listing) < _LISTING), line]
            listing = []
        else:
            listing.append(line)
    talk = _INLINE.sub(" ", "\n".join(kept + listing * (len(listing) < _LISTING)))
    return _CHUNK.sub(_unless_a_name, talk)


def _unless_a_name(chunk: re.Match[str]) -> str:
    return " " if len(chunk[0]) > _LONGEST_CHUNK or _NAME.search(chunk[0]) else chunk[0]


def _without_data(text: str) -> str:
    """JSON, and Python's look-alike. What is never closed runs to the end."""
    kept, start = [], 0
    while opening := _DATA_OPENS.search(text, start):
        kept.append(text[start : opening.start()])
        depth, start = 0, len(text)
        for mark in _BRACKETS.finditer(text, opening.start()):
            depth += (mark[0] in "[{") - (mark[0] in "]}")
            if not depth:
                start = mark.end()
                break
    return " ".join([*kept, text[start:]])
