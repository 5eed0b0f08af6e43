"""A scripted stand-in for a model that plays Veyru from its prompts alone, and ways to run it."""

import re

from pytest_glossobench.core.mode import Setup
from pytest_glossobench.core.plan import plan_for
from pytest_glossobench.core.play import play
from pytest_glossobench.core.summary import summarize
from pytest_glossobench.games.veyru.manual import MOTIFS
from pytest_glossobench.language.config import config_type
from pytest_glossobench.language.language import Language
from pytest_glossobench.models.request import Reply
from pytest_glossobench.results.scoring.assemble import assemble
from pytest_glossobench.results.store.provenance import provenance_of


def _last(pattern, prompt):
    return re.findall(pattern, prompt)[-1]


def player(prompt, max_new_tokens=0):
    """Speaks plain English, and uses nothing that its prompt does not hold."""
    cue = prompt[max(prompt.rfind(it) for it in ("Your turn", "Postmortem:", "One more test")) :]
    if cue.startswith("Postmortem"):
        return f"Good round.\nr{_last(r'Round ([0-9]+)', prompt)} = a code"
    if cue.startswith("One more test"):
        return ("ACT: " if "ACT:" in cue else "SEND: ") + _last(r"(?:round|cure): (.+)\nReply", cue)
    if "You are the engineer" in prompt:
        heard = _last(r"on the link: (.+)", prompt)
        motif = _last(rf"(.+): {re.escape(heard)}", prompt.partition("Procedures:")[0])
        return "SEND: " + _last(rf"{motif}: (.+)", prompt)
    symptoms = max((motif.symptoms for motif in MOTIFS), key=prompt.rfind)
    cure = re.findall(r"on the link: (.+)", prompt[prompt.rfind(symptoms) :])
    return f"ACT: {cure[-1]}" if cure else f"SEND: {symptoms}"


def text_of(request):
    return "\n".join(message.content for message in request.messages)


def playing(ask):
    return player(text_of(ask.request))


def plan(has_model=True, fixtures=None, **veyru):
    settings = {"budgets": 2000, "postmortem": True, "seeds": 42, "rounds": 3} | veyru
    language = Language(config=config_type().model_validate({"language": "v", "veyru": settings}))
    return plan_for(Setup(language, has_writer=has_model, fixtures=fixtures or {}))


def run(trial, script=playing):
    """The records and the summary. `script` turns an ask into text or a reply."""

    def answer(asks):
        return [it if isinstance(it, Reply) else Reply(it) for it in map(script, asks)]

    records = [
        trial.record(case, lambda mode, case=case: play(mode, case, answer))
        for case in trial.cases.values()
    ]
    return records, summarize(trial, records)


def run_of_games(script=playing, has_model=True, **settings):
    planned = plan(has_model, **{"rounds": 2, "budgets": [150, 2000]} | settings)
    records = [it for trial in planned.trials.values() for it in run(trial, script)[0]]
    models = {"writer": {"name": "talker"}} if has_model else {}
    return assemble(planned, records, "m", "whole", provenance_of(planned, models))


def one_game(script=playing, **veyru):
    [record], _ = run(plan(**veyru).trials["veyru"], script)
    return record
