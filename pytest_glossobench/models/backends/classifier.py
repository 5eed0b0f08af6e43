"""A transformers model that labels pairs of texts, such as an entailment model."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pytest_glossobench.models.backends.hf import TransformersBackend
from pytest_glossobench.models.devices import stop_spinning_if_busy
from pytest_glossobench.models.request import ClassifyRequest, Reply

if TYPE_CHECKING:
    from pytest_glossobench.models.local.torch_classifier import Classifier


class ClassifierBackend(TransformersBackend):
    serves = ("classify",)
    output_settings = ("device", "dtype")

    def classify(self, requests: Sequence[ClassifyRequest]) -> Iterator[tuple[int, Reply]]:
        classifier = self._once(("classifier", *self.load_settings), self.name, self._classifier)
        return classifier.classify(requests)

    def _classifier(self) -> "Classifier":
        stop_spinning_if_busy(self.threads)
        from pytest_glossobench.models.local.torch_classifier import Classifier

        return Classifier(self.weights, self.resolved, self.threads)
