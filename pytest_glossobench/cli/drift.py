"""`glossobench drift`: find where agents' talk became terse, or a code."""

import argparse
import sys
from pathlib import Path

from pytest_glossobench.core.blocks import Headline
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.escape import printable
from pytest_glossobench.files.printing import print_json
from pytest_glossobench.language.conversation import Conversation
from pytest_glossobench.language.findings import Findings
from pytest_glossobench.report.render.terminal import print_blocks
from pytest_glossobench.report.render.web_page import web_page
from pytest_glossobench.results.store.written import write_files
from pytest_glossobench.transcripts.analysis import analyse
from pytest_glossobench.transcripts.api import as_json
from pytest_glossobench.transcripts.logs import FIELDS, read_named
from pytest_glossobench.transcripts.report import FIRST_SCREEN, LIMIT, drift_blocks, opening

PAGE = "drift.html"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("logs", nargs="+", metavar="LOG", help="a log, or a folder of them")
    parser.add_argument("--to", type=Path, metavar="DIR", help=f"write {PAGE} there")
    parser.add_argument("--force", action="store_true", help="replace a file of that name")
    parser.add_argument(
        "--columns",
        type=_columns,
        action="extend",
        default=[],
        metavar="FIELD=KEY,...",
        help=f"your own keys for {', '.join(FIELDS)}",
    )
    parser.add_argument("--channel", help="only the messages on this channel")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "-v", "--verbose", action="store_true", help="list every conversation, or term"
    )


def run(arguments: argparse.Namespace) -> int:
    findings = Findings()
    conversations = read_named(arguments.logs, Path.cwd(), dict(arguments.columns), findings)
    if arguments.channel:
        conversations = _on_channel(conversations, arguments.channel)
    found = [(it, analyse(it)) for it in conversations]
    if arguments.to:
        title = (
            found[0][1].id
            if len(found) == 1
            else ", ".join(Path(it).name for it in arguments.logs[:3])
        )
        page = web_page(title, drift_blocks(found), kind="Drift")
        write_files(arguments.to, {PAGE: page}, arguments.force)
    if arguments.json:
        print_json(as_json(drift for _, drift in found))
    else:
        where = f"Open {arguments.to / PAGE}" if arguments.to else "Add `--to DIR`"
        more = " Add `-v` to list them all." * bool(found[FIRST_SCREEN:] and not arguments.verbose)
        step = Headline(f"{where} for the plots, the terms and the transcripts.{more}")
        print_blocks([opening(found, [step], every=arguments.verbose), LIMIT])
    for note in findings.notes:
        print(printable(f"note: {note}"), file=sys.stderr)
    return 0


def _on_channel(conversations: list[Conversation], channel: str) -> list[Conversation]:
    known = sorted({turn.channel for it in conversations for turn in it.turns} - {""})
    if channel not in known:
        remedy = f"Use one of {', '.join(known)}" if known else "Leave out --channel"
        raise InputError(Problem(f"no message is on the channel {channel!r}", remedy))
    kept = (
        (it, tuple(turn for turn in it.turns if turn.channel == channel)) for it in conversations
    )
    return [it.replace(turns=turns) for it, turns in kept if turns]


def _columns(text: str) -> list[tuple[str, str]]:
    pairs = [it.partition("=") for it in text.split(",")]
    if not all(all(it) for it in pairs):
        raise argparse.ArgumentTypeError("write them as content=text,name=agent")
    return [(field.strip(), key.strip()) for field, _, key in pairs]
