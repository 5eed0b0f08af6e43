"""Turns a user's file into text, whichever editor or spreadsheet saved it."""

import json
import re
import stat
import unicodedata
from pathlib import Path

from pytest_glossobench.errors import InputError, Problem, Source
from pytest_glossobench.limits import MAX_FILE_BYTES

_NOT_TEXT = {
    b"PK\x03\x04": "a workbook or an archive",
    b"\xd0\xcf\x11\xe0": "an Office document",
    b"\x1f\x8b": "compressed",
    b"{\\rtf": "rich text",
}
_FENCED = re.compile(r"(\s*)```\w*(\n.*\n)```\s*", re.DOTALL)
_DATA = (".json", ".jsonl", ".yaml", ".yml", ".csv", ".tsv")
SURROGATE = re.compile("[\ud800-\udfff]")
_SAVE_AS_UTF8 = 'Save it as plain UTF-8 text (in a spreadsheet, "CSV UTF-8")'


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def read_text(path: Path) -> str:
    """The file's text in NFC, with line feeds for line ends."""
    return nfc(decode_file(path))


def decode_file(path: Path) -> str:
    """As `read_text`, less NFC, which could fuse an accent with a format's own punctuation."""
    data = _read_bytes(path)
    for signature, kind in _NOT_TEXT.items():
        if data.startswith(signature):
            raise refusal(path, None, f"the file is {kind}, not plain text", _SAVE_AS_UTF8)
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        # Legacy encodings cannot be told apart, and a wrong guess would change the messages.
        line = error.object[: error.start].decode(error.encoding).count("\n") + 1
        cause = f"byte 0x{error.object[error.start]:02X} is not valid {error.encoding.upper()}"
        raise refusal(path, line, cause, _SAVE_AS_UTF8) from None
    if (nul := text.find("\0")) >= 0:
        line = text.count("\n", 0, nul) + 1
        raise refusal(path, line, "the file holds a NUL character", _SAVE_AS_UTF8)
    # Python on Windows can double the CR, and files that were joined keep the later ones' marks.
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\n\ufeff", "\n").removesuffix("\x1a")
    pasted_from_chat = path.suffix.lower() in _DATA and _FENCED.fullmatch(text)
    return pasted_from_chat[1] + pasted_from_chat[2] if pasted_from_chat else text


def refusal(path: Path, line: int | None, cause: str, remedy: str) -> InputError:
    return InputError(Problem(cause, remedy, Source(path, line)))


def _read_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):  # a pipe or a device could block, or never end
            kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a pipe or a device"
            raise refusal(path, None, f"this is {kind}", "Name an ordinary file")
        if status.st_size > MAX_FILE_BYTES:
            cause = f"the file is over the limit of {MAX_FILE_BYTES // 2**20} MiB"
            raise refusal(path, None, cause, "Split it into smaller files")
        return path.read_bytes()
    except FileNotFoundError:
        raise refusal(path, None, "there is no such file", "Check the path") from None
    except OSError as error:
        cause = f"the file cannot be read ({error.strerror})"
        raise refusal(path, None, cause, "Check its path and permissions") from None
