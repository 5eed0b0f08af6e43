"""Reads conversations from logs, in the layouts that agent frameworks and people write."""

import json
import os
import pkgutil
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.files.documents import read_json, read_json_records
from pytest_glossobench.files.escape import well_formed
from pytest_glossobench.files.tables import column_name, read_table
from pytest_glossobench.files.text import nfc, refusal
from pytest_glossobench.language.conversation import Conversation, Turn
from pytest_glossobench.language.findings import Findings
from pytest_glossobench.language.locate import DATA, TABLES, absolute, data_files
from pytest_glossobench.limits import MAX_FILE_BYTES
from pytest_glossobench.results.store.runs import SCORECARD

FIELDS = {
    "content": ("content", "text", "value", "message", "utterance", "parts"),
    "name": ("name", "speaker", "sender", "agent", "author"),
    "role": ("role", "from", "source", "type"),
    "conversation": ("conversation", "conversation_id", "session_id", "thread_id", "chat_id"),
    "round": ("round", "round_number"),
    "channel": ("channel", "channel_id"),
    "meaning": ("meaning",),
}
"""Each field of a message, and the keys that hold it unless `columns` names another."""

_SUFFIXES = (*DATA, ".eval")
_LISTS = ("messages", "conversations", "history", "chat_history", "conversation", "samples")
_SYSTEM = {"system", "systemmessage"}
_TOOL = ("tool", "function", "observation", "ipython", "computer_terminal", "environment")

Columns = Mapping[str, str]
Item = tuple[Source | None, Any]


def read_named(
    names: Sequence[str],
    base: Path,
    columns: Columns,
    findings: Findings,
    source: Source | None = None,
) -> list[Conversation]:
    """Each name is a log, a folder or glob of logs, or the folder of a run of games."""
    paths = []
    for name in names:
        is_run = os.path.isfile(absolute(name, base) / SCORECARD)  # noqa: PTH113 - never raises
        paths += (
            [absolute(name, base)]
            if is_run
            else data_files(name, base, source, findings, _SUFFIXES)[0]
        )
    return read_logs(paths, columns)


def read_logs(paths: Sequence[Path], columns: Columns | None = None) -> list[Conversation]:
    found = [it for path in dict.fromkeys(paths) for it in _read(path, _checked(columns))]
    return _named_apart(found)


def conversations_of(items: Iterable[Any], columns: Columns | None = None) -> list[Conversation]:
    """From messages, or conversations, that are already in memory."""
    listed = [(None, item) for item in items]
    return _named_apart(_Reader("conversation", None, _checked(columns)).read(listed))


def _checked(columns: Columns | None) -> Columns:
    for name in (columns or {}).keys() - FIELDS.keys():
        raise InputError(Problem(f"a message has no field {name!r}", f"Use {', '.join(FIELDS)}"))
    return {name: column_name(key) for name, key in (columns or {}).items()}


def _read(path: Path, columns: Columns) -> list[Conversation]:
    # A game knows what its messages meant. It stands above this package, so is found by name.
    from_games = pkgutil.resolve_name("pytest_glossobench.games.veyru.games:conversations_in")
    items: Sequence[Item] = []
    if path.suffix.lower() == ".eval":
        items = list(_inspect_samples(path))
    elif path.suffix.lower() in TABLES:
        items = _rows(path, columns)
    elif not path.is_dir():
        items = _json_items(path)
    games: list[Conversation] = from_games(path, items)
    if not games and any(isinstance(it, dict) and "event_type" in it for _, it in items):
        items = list(_glossogen_messages(items)) or items
    return games or _Reader(path.stem, Source(path), columns).read(items)


def _rows(path: Path, columns: Columns) -> Sequence[Item]:
    if "content" in columns:
        return read_table(path, [columns["content"]])
    try:
        return read_table(path, ["content"], dict.fromkeys(FIELDS["content"][1:], "content"))
    except InputError as error:
        if "no header names" not in str(error):
            raise
        return read_table(path)  # To say what it does have, and what `columns` can do.


def _json_items(path: Path) -> Sequence[Item]:
    try:
        records = read_json_records(path)
    except InputError as error:
        # One document may be longer than a record can be, or hold lists of lists.
        try:
            whole = read_json(path)
        except InputError:
            raise error from None
        return [(Source(path), it) for it in (whole if isinstance(whole, list) else [whole])]
    lines: dict[Source, list[Any]] = {}
    for source, record in records:
        lines.setdefault(source, []).append(record)
    # In JSON Lines, a line may be a list of messages.
    return list(lines.items()) if 1 < len(lines) <= len(records) / 2 else records


def _glossogen_messages(events: Sequence[Item]) -> Iterator[Item]:
    """Of a scenario other than Veyru."""
    for source, event in events:
        if event.get("event_type") == "message_sent" and isinstance(event.get("message"), dict):
            known = {"name": event["message"].get("sender_agent_id")}
            yield source, known | {"round": event.get("round_number")} | event["message"]


def _inspect_samples(path: Path) -> Iterator[Item]:
    """An Inspect log is an archive, by now in Zstandard, with a file for each sample and epoch."""
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile
    try:
        with zipfile.ZipFile(path) as archive:
            # A sample that was run again is there twice, and the later one counts.
            for name in sorted({it for it in archive.namelist() if it.startswith("samples/")}):
                if archive.getinfo(name).file_size > MAX_FILE_BYTES:
                    cause = f"{name} is over the limit of {MAX_FILE_BYTES // 2**20} MiB"
                    raise refusal(path, None, cause, "Leave that sample out")
                sample = json.loads(archive.read(name))
                known = {it: sample.get(it) for it in ("id", "epoch")}
                yield Source(path), known | {"messages": sample.get("messages") or []}
    except (OSError, ValueError, AttributeError, zipfile.BadZipFile, ZstdError) as error:
        cause = f"this cannot be read as an Inspect log ({getattr(error, 'strerror', 0) or error})"
        raise refusal(path, None, cause, "Check the path, or let the eval finish") from None


class _Reader:
    def __init__(self, name: str, source: Source | None, columns: Columns) -> None:
        self.name, self.source, self.columns = name, source, columns
        self.keys = {it: (columns[it],) if it in columns else FIELDS[it] for it in FIELDS}
        self.names: dict[Any, str] = {}
        self.spellings: dict[str, str] = {}
        self.has_speakers = False

    def read(self, items: Sequence[Item]) -> list[Conversation]:
        found = list(self._conversations(items, self.name))
        seen = ", ".join(map(repr, list(dict.fromkeys(map(str, self.names)))[:12]))
        for name, key in self.columns.items():
            if found and key not in self.names.values():
                cause = f"`columns` gives {key!r} as the {name}, but the messages have {seen}"
                raise InputError(Problem(cause, "Name one of those", self.source))
        if not any(it.turns for it in found):
            raise InputError(Problem("there are no messages", "Name a chat's log", self.source))
        if seen and not self.has_speakers:
            cause = f"no message has a `name` or a `role` (found {seen})"
            raise InputError(Problem(cause, _name_it("name"), self.source))
        return found

    def _conversations(self, items: Sequence[Item], name: str) -> Iterator[Conversation]:
        """Each item is a message, or holds a list of items."""
        groups: dict[str, tuple[Source | None, list[Turn]]] = {}
        for number, (source, item) in enumerate(items, 1):
            fields = self._fields(item, source)
            own = _text(self._get(fields, "conversation")).strip()
            if (key := next((it for it in _LISTS if _is_list(fields.get(it))), None)) is not None:
                own = _id_of(fields, "" if key in self.keys["conversation"] else own)
                own = own or (f"{name}-{number}" if items[1:] else name)
                yield from self._conversations([(source, it) for it in fields[key]], own)
            else:
                groups.setdefault(own or name, (source, []))[1].append(self._turn(fields, source))
        for id, (source, turns) in groups.items() if items else [(name, (self.source, []))]:
            yield Conversation.model_construct(id=id, source=source, turns=tuple(turns))

    def _fields(self, item: Any, source: Source | None) -> dict[str, Any]:
        if hasattr(item, "model_dump"):  # The message objects of OpenAI, Inspect and LangChain.
            item = item.model_dump()
        if isinstance(item, str):
            self.has_speakers = True
            return {"content": item}
        if isinstance(item, list | tuple):
            return {"messages": list(item)}
        if not isinstance(item, Mapping):
            remedy = 'Write each as {"role": ..., "content": ...}'
            raise InputError(Problem(f"{str(item)[:40]} is not a message", remedy, source))
        for key in item.keys() - self.names.keys():
            self.names |= {key: column_name(str(key)) for key in item}
        return {self.names[key]: value for key, value in item.items()}

    def _get(self, fields: Mapping[str, Any], name: str) -> Any:
        for key in self.keys[name]:
            value = fields.get(key)
            if value not in (None, "") and value == value:  # pandas writes a gap as NaN
                return value
        return None

    def _as_first_spelt(self, name: str) -> str:
        return self.spellings.setdefault(name.lower(), name)

    def _turn(self, fields: Mapping[str, Any], source: Source | None) -> Turn:
        content = self._get(fields, "content")
        if isinstance(content, Mapping) and "role" in content:  # A log line around a message.
            return self._turn({**fields, "content": None, **self._fields(content, source)}, source)
        name, role = (_text(self._get(fields, it)).strip() for it in ("name", "role"))
        kind = _text(fields.get("type")).lower()
        calls = fields.get("tool_calls") or fields.get("function_call") or kind == "reasoning"
        if not (calls or fields.keys() & set(self.keys["content"]) or _is_tool(role)):
            seen = ", ".join(map(repr, list(fields)[:12])) or "nothing"
            cause = f"this is no known layout: it has {seen}, and no {self.keys['content'][0]!r}"
            raise InputError(Problem(cause, _name_it("content"), source))
        self.has_speakers |= bool(name or role)
        # An agent may well be named "Developer" or "Tool_Expert".
        labels = {role.lower(), kind, name.lower() if name.lower() in (*_SYSTEM, *_TOOL) else ""}
        is_tool = any(map(_is_tool, labels)) or bool(fields.get("tool_responses"))
        is_system = labels & _SYSTEM or (fields.get("role") == "developer" and not name)
        meaning, slots = self._get(fields, "meaning"), fields.get("meaning_slots")
        if isinstance(meaning, list | tuple):
            meaning = {str(place): value for place, value in enumerate(meaning, 1)}
        if isinstance(meaning, Mapping):
            slots, meaning = meaning, ", ".join(f"{slot}: {it}" for slot, it in meaning.items())
        return Turn.model_construct(
            speaker=self._as_first_spelt(name or role or "speaker"),
            content=_text(content),
            kind="tool" if is_tool else "system" if is_system else "talk",
            channel=self._as_first_spelt(_text(self._get(fields, "channel")).strip()),
            round=_text(self._get(fields, "round")).strip().removesuffix(".0"),
            meaning=_text(meaning).strip(),
            slots=dict(slots) if isinstance(slots, Mapping) else {},
        )


def _name_it(field: str) -> str:
    return f"Say which it is: --columns {field}=KEY, or `columns: {{{field}: KEY}}` in a config"


def _is_list(value: Any) -> bool:
    return isinstance(value, list | tuple)


def _is_tool(label: str) -> bool:
    return label in _TOOL or label.startswith(("toolcall", "toolmessage", "tool_", "function_"))


def _id_of(fields: Mapping[str, Any], given: str) -> str:
    own = given or _text(next((fields[it] for it in ("id", "question_id") if it in fields), None))
    return f"{own}-epoch-{fields['epoch']}" if own and fields.get("epoch") not in (None, 1) else own


def _text(value: Any) -> str:
    """Of content in parts, the text: images, reasoning and tools' parts are no talk."""
    if isinstance(value, str):
        return well_formed(nfc(value))
    if isinstance(value, Mapping):
        is_text = value.get("type", "text") in ("text", "input_text", "output_text")
        return _text(value.get("text") or value.get("parts") or value.get("role")) * is_text
    if _is_list(value):
        between = " " if all(isinstance(it, int) for it in value) else "\n"
        return between.join(filter(None, map(_text, value)))
    return "" if value is None else str(value)


def _named_apart(found: Sequence[Conversation]) -> list[Conversation]:
    """Logs number their conversations alike, so a name that is shared gains its file's."""
    shared = {id for id, count in Counter(it.id for it in found).items() if count > 1}
    taken: Counter[str] = Counter()
    named = []
    for conversation in found:
        name, path = conversation.id, conversation.source and conversation.source.path
        if name in shared and path:
            name = f"{path.absolute().parent.name if name == path.stem else path.stem}/{name}"
        taken[name] += 1
        named.append(conversation.replace(id=f"{name}#{taken[name]}" if taken[name] > 1 else name))
    return named
