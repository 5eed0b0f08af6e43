"""`glossobench serve`: interpret a language's messages over HTTP."""

import argparse
import os
from contextlib import closing, suppress

from pytest_glossobench.cli.server import Server
from pytest_glossobench.errors import InputError, Problem
from pytest_glossobench.files.escape import printable
from pytest_glossobench.language.load import LanguageFolder, load_folder
from pytest_glossobench.models.cache import cache_folder
from pytest_glossobench.models.dialogue import BUILTIN
from pytest_glossobench.models.model import Model
from pytest_glossobench.models.pool import ModelPool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", metavar="CONFIG", help="a config, its folder, or a bundled name")
    parser.add_argument("--decoder", metavar="SPEC", help="the reader (default: the config's)")
    parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
    parser.add_argument("--port", type=int, default=8787, help="default: %(default)s; 0 picks one")
    parser.add_argument("--cache", metavar="DIR", help="the reply cache; `none` turns it off")
    parser.add_argument("--trust", action="store_true", help="let the config run its own code")


def run(arguments: argparse.Namespace) -> int:
    folder = load_folder(arguments.config)
    with closing(ModelPool(cache_folder(arguments.cache), arguments.trust)) as pool:
        model = _reader(pool, folder, arguments.decoder or os.environ.get("MB_DECODER_MODEL"))
        if BUILTIN in model.serves:
            cause = "`serve` needs a language model, and the reader is the built-in one"
            raise InputError(Problem(cause, "Pass --decoder SPEC, or use `decipher` in Python"))
        try:
            server = Server(arguments.host, arguments.port, folder.language, model)
        except (OSError, OverflowError, TypeError) as error:
            cause = f"Cannot listen on {arguments.host}:{arguments.port} ({error})"
            raise InputError(Problem(cause, "Choose another --host or --port")) from error
        with server, suppress(KeyboardInterrupt):
            greeting = f"{model.name} reads {folder.language.name} at {server.url}"
            print(printable("\n".join((greeting, *folder.notes))), flush=True)
            server.serve_forever()
    return 0


def _reader(pool: ModelPool, folder: LanguageFolder, spec: str | None) -> Model:
    config = folder.language.config
    if spec and spec != "none":
        return pool.open(spec)
    readers = () if spec else config.decoder_model
    if settings := next(iter((*readers, *config.writers)), None):
        return pool.open(settings, folder.config_path)
    raise InputError(Problem("There is no model to read with", "Pass --decoder SPEC"))
