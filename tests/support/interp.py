"""Plays the interpretability modes against scripted models, without pytest's runner."""

import json
from functools import cache
from pathlib import Path

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import Trial
from pytest_glossobench.core.play import play
from pytest_glossobench.core.registry import all_modes
from pytest_glossobench.core.summary import summarize
from pytest_glossobench.language.config import config_type
from pytest_glossobench.language.language import Language
from pytest_glossobench.language.load import load_language
from pytest_glossobench.language.vocabulary import Entry, Vocabulary
from pytest_glossobench.models.request import Reply

BUNDLED = ("emoji100", "tokipona")
REFERENCE = json.loads((Path(__file__).parents[1] / "modes/reference_answers.json").read_bytes())
"""Model-written: a right reading of each decode case, and a right message for each round trip."""

bundled = cache(load_language)


def toy(roots, compounds=None, paraphrases=None, config=None, **cases):
    """Each part of the vocabulary is a mapping from form to meaning."""
    parts = {"roots": roots, "compounds": compounds or {}, "paraphrases": paraphrases or {}}
    entries = {
        kind: [Entry(form=form, meaning=meaning) for form, meaning in part.items()]
        for kind, part in parts.items()
    }
    settings = config_type()(language="toy", **(config or {}))
    return Language(config=settings, vocabulary=Vocabulary(**entries), **cases)


def mode_of(name, language, **setup):
    return all_modes()[name](Setup(language, **{"has_reader": True} | setup))


def outcome(mode, case, script):
    """`script` is the reply's text, a `Reply`, or a function from an ask to either."""

    def reply(ask):
        given = script(ask) if callable(script) else script
        return Reply(given) if isinstance(given, str) else given

    return play(mode, case, lambda asks: [reply(ask) for ask in asks])


def run(mode, script_for, keep=lambda case: True):
    """The records by id, and their summary. `script_for` gives each case its script."""
    trial = Trial(mode)
    records = [
        trial.record(case, lambda variant, case=case: outcome(variant, case, script_for(case)))
        for case in filter(keep, trial.cases.values())
    ]
    return {record.id: record for record in records}, summarize(trial, records)


def table(summary, title):
    return next(each.rows for each in summary.tables if each.title == title)


def as_json(reading, notes=""):
    return json.dumps({"reading": reading, "notes": notes})
