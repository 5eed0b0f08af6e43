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
    r"""(?:\ {4}|\t)\s*[A-Za-z_@].*[=(:_] | \s*(?:
        (?:\$|>>>)\ | [{}\[\]()]+[,;]?\s*$ | .*(?:\)\s*[;{]|\ \{)\s*$
        | (?:async\ )?(?:def|class)\ \w+[(:] | return(?:\ \S+)?$ | [\w.]+\ =\ [\w.]+[(\[]
        | import\ [\w.]+(?:\ as\ \w+)?\s*$ | from\ [\w.]+\ import\s
        | (?:SELECT|INSERT|UPDATE|DELETE)\b.*\b(?:FROM|INTO|SET)\b | select\ .*\ from\ .*;$
        | \[?\d{4}-\d\d-\d\d[T\ ]\d\d:\d\d | \[?(?:DEBUG|INFO|WARN(?:ING)?|ERROR)\b[\]:]
        | level=\w+\ | <\w+[^<>]*><.*</\w+>$
        | (?:sudo|git|pip3?|npm|npx|yarn|pnpm|uv|docker|kubectl|pytest|python3?|curl|wget|ssh|grep
            |chmod|mkdir|ls|cd|rm|apt|apt-get|cargo|gcc)(?:\ (?!(?:is|has|was|and)\ )|$)
        | [^=]{1,40}\ [-+*/]?=\ (?!.*[^\W\d]{3})(?=.*\d)[\w\s.()^+*/-]+$  # a sum
    )""",
    re.VERBOSE,
)
_INLINE = re.compile(
    r"""`[^`\n]+` | (?<![\w.])[A-Za-z_][\w.]{2,}\([^()\n]*\)  # code, calls
    | \$\$[^$]+\$\$ | \$[^$\n]{0,80}[\^_\\=][^$\n]{0,80}\$ | \\\(.{0,200}?\\\) | \\\[.{0,400}?\\\]
    | </?[a-z][\w:-]+(?:\ [^<>\n]*)?> | ^\|.*\|$  # tags, tables
    | \x1b\[[\d;]*m | (?<!\S)[:;]-?[DPp](?!\S)  # colours, smileys
    """,
    re.VERBOSE | re.MULTILINE,
)
_QUOTED_WHOLE = re.compile(r"`(\S{1,24})`")
_CHUNK = re.compile(r"(?<![!-~])(?![A-Z]?[a-z]+[.,]?(?![!-~]))[!-~]{2,}")
"""ASCII between spaces, or within a script that has none, unless it is a plain word."""
_NAME = re.compile(
    r"""://|^\W?www\.|\w@\w+\.|^\W?(?:~|\.{1,2})?/[\w.]{2}|^\W?[A-Za-z]:\\|\w\\\w  # addresses
    |[a-z]{3}/[\w.-]{2,}/[\w.-]{2}|\w{3}\.[a-z]{2}|\w\.(?:[a-z]{3}|py|js|ts|md|sh|[ch])\b  # files
    |[a-z]{3}_\w|\w_[a-z]{3}|[A-Z]{3}_[A-Z]{3}|__|\w::\w|^\W?--[a-z]|^-[a-z]+$  # snake_case, flags
    |[a-z]{3}[A-Z][a-z]{2}|[A-Za-z][A-Z][a-z]{3}|[a-z](?:Id|Ok|[A-Z]{4})\b  # camelCase
    |\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{7}|\b0x[0-9a-fA-F]|^(?=.*\d)[\w+/]{24,}=*$  # hashes
    |[A-Z]{3}-\d{2}|[A-Za-z]{2}-\d{3}|^\#\d{2}|\b[A-Za-z]+\d{3,}\b  # tickets, part numbers
    |\d\.\d+\.\d|\bv\d+\.\d|^\W?[$€£]\d|\d%|\d\d:\d\d|\d{4}-\d\d  # versions, amounts, times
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
    if quoted := _QUOTED_WHOLE.fullmatch(text):  # Models like to send a code that way.
        text = quoted[1]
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
