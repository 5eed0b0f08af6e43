"""A back end as another package would add it. It logs its batches."""

import json
import os
from pathlib import Path

from support import learner

from pytest_glossobench.models.backend import Backend, flatten
from pytest_glossobench.models.request import Reply

ENTRY_POINTS = "[glossobench.backends]\nbatching = support.batching:Batching"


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
