"""All that another package needs to add a mode or a back end. These names are public API."""

from pytest_glossobench.core.blocks import (
    Block,
    Facts,
    Grid,
    Headline,
    Notice,
    Opening,
    Plot,
    Plots,
    Point,
    Scale,
    Section,
    Series,
    Text,
)
from pytest_glossobench.core.mode import Mode
from pytest_glossobench.core.outcome import Outcome, Record, Summary, Table
from pytest_glossobench.core.scorecard import Run
from pytest_glossobench.language.cases import Case, Row
from pytest_glossobench.language.fields import ConfigSection
from pytest_glossobench.models.answer import answer_text, label_probabilities, likelihoods
from pytest_glossobench.models.backend import Backend
from pytest_glossobench.models.dialogue import READER, WRITER, Ask, Dialogue
from pytest_glossobench.models.request import (
    ClassifyRequest,
    Message,
    NoAnswer,
    Reply,
    Request,
    ScoreRequest,
)
from pytest_glossobench.models.settings import ModelSettings

__all__ = [
    "READER",
    "WRITER",
    "Ask",
    "Backend",
    "Block",
    "Case",
    "ClassifyRequest",
    "ConfigSection",
    "Dialogue",
    "Facts",
    "Grid",
    "Headline",
    "Message",
    "Mode",
    "ModelSettings",
    "NoAnswer",
    "Notice",
    "Opening",
    "Outcome",
    "Plot",
    "Plots",
    "Point",
    "Record",
    "Reply",
    "Request",
    "Row",
    "Run",
    "Scale",
    "ScoreRequest",
    "Section",
    "Series",
    "Summary",
    "Table",
    "Text",
    "answer_text",
    "label_probabilities",
    "likelihoods",
]
