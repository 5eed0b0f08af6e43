"""An example of replacing a fixture. Try it with:

    pytest --glossobench-config=starter --lookup-reader

Any object with `generate(prompt, max_new_tokens) -> str` can be the reader.
"""

import json
import re

import pytest


class LookupReader:
    """A scripted baseline: it looks each root up, and fills the keys that a heading names."""

    name = "scripted-lookup"

    def __init__(self, language):
        self.language = language

    def generate(self, prompt, max_new_tokens):
        *_, (keys, message) = [("", ""), *re.findall(r"Keys: (.*)\nMessage: (.*)", prompt)]
        roots = [token.entry for token in self.language.tokens(message) if token.entry]
        return json.dumps(
            {
                key: root.meaning
                for key in keys.split(", ")
                for root in roots
                if key and (root.group or "").lower().startswith(key)
            }
        )


def pytest_addoption(parser):
    parser.addoption("--lookup-reader", action="store_true", help="read by dictionary look-up")


@pytest.fixture(scope="session")
def decoder(decoder, request):
    """Asking for its own name gives the fixture that it replaces: the configured reader."""
    if request.config.getoption("--lookup-reader"):
        return LookupReader(request.getfixturevalue("language"))
    return decoder
