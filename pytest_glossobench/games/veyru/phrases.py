"""All that players read is worded in templates. A run stores them, so it replays as it was."""

from functools import lru_cache
from pathlib import Path

from pytest_glossobench.templating import Prompts


def _files(*names: str) -> tuple[Path, ...]:
    return tuple(Path(__file__).with_name("prompts") / f"veyru_{name}.j2" for name in names)


WORLD_FILES = _files("manual", "news", "history")
PROMPT_FILES = WORLD_FILES + _files("rules", "cue", "judge")
INSTALLED = Prompts(PROMPT_FILES)


@lru_cache(maxsize=4096)
def phrase(prompts: Prompts, template: str, part: str, **values: object) -> str:
    """One part of a template, or nothing if the template has no such part."""
    return prompts.render(f"veyru_{template}", part=part, **values)
