"""The SPEC `builtin`. It only holds the reader's seat: the modes do its work themselves."""

from pytest_glossobench.models.backend import Backend, Context
from pytest_glossobench.models.dialogue import BUILTIN
from pytest_glossobench.models.settings import ModelSettings


class BuiltinBackend(Backend):
    serves = (BUILTIN,)
    batches = cacheable = False

    def __init__(self, settings: ModelSettings, context: Context) -> None:
        super().__init__(settings, context)
        self.name = BUILTIN

    @property
    def revision(self) -> str:
        """Raise it when a release reads otherwise, so that comparisons say that readers differ."""
        return "1"

    def cache_settings(self) -> dict[str, object]:
        return {}
