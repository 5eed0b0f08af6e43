"""A back end and a mode as another package would add them. The back end logs its batches."""

import json
import os
from pathlib import Path

from support import learner

from pytest_glossobench.models.backend import Backend, flatten
from pytest_glossobench.models.request import Reply
from pytest_glossobench.modes.base import Mode
from pytest_glossobench.modes.outcome import Outcome

ENTRY_POINTS = """
[glossobench.backends]
batching = support.batching:Batching
[glossobench.modes]
shouting = support.batching
"""


def install(folder):
    """Make this module a distribution on a path that holds `folder`."""
    info = folder / "batching-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: batching\nVersion: 1\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)


class Batching(Backend):
    revision = "1"

    def generate(self, requests):
        prompts = [flatten(request.messages) for request in requests]
        with Path("batches.jsonl").open("a") as log:
            log.write(json.dumps(prompts) + "\n")
        for index, prompt in enumerate(prompts):
            if (fatal := os.environ.get("DIES_ON")) and prompt.endswith(fatal):
                os._exit(9)
            if (last := os.environ.get("INTERRUPTED_AT")) and prompt.endswith(last):
                raise KeyboardInterrupt
            yield index, Reply(learner.generate(prompt, 0))


class Shouting(Mode):
    name = "shouting"
    description = "the message is in capitals"

    def skip_reason(self):
        return None if self.language.id == "loud" else "only for the loud language"

    def cases(self):
        return self.language.rows

    def converse(self, case):
        yield from ()
        return case.ailang

    def score(self, case, answer):
        return Outcome(verdict="pass" if answer.isupper() else "review", score=answer.isupper())


MODES = [Shouting]
