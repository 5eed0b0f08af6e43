"""Runs for the reports to draw."""

from dataclasses import replace

from pytest_glossobench.core.outcome import Estimate, Exchange, Record, Spread, Summary, Table
from pytest_glossobench.core.scorecard import GateResult
from pytest_glossobench.games.veyru.cases import deal
from pytest_glossobench.games.veyru.log import Code, Condition, Event, GameLog, RoundLog
from pytest_glossobench.models.request import Message
from pytest_glossobench.report.render.terminal import terminal_lines
from pytest_glossobench.report.sections.opening import first_screen
from pytest_glossobench.report.sections.subject import Subject

MARKUP = (
    "</script><script>document.title='ran'</script><!-- <b id=\"leak\">"
    "| `a` *b* [c](d) $x^{$ \\e &amp; 🧲"
)
OPEN_ALL = """async () => {
    for (let closed; (closed = document.querySelectorAll('details:not([open])')).length; ) {
        for (const details of closed) details.open = true;
        await new Promise((done) => setTimeout(done, 20));
    }
}"""


def opening(run):
    return first_screen(Subject.of(run, None))[0]


def first_lines(run, width=100):
    """What the terminal shows of it."""
    return terminal_lines(first_screen(Subject.of(run, None)), width=width)


def listed(page):
    return page.locator(".case button").all_inner_texts()


def with_card(run, **changes):
    return replace(run, scorecard=run.scorecard.replace(**changes))


def with_mode(run, name, summary, records):
    run = with_card(run, axes=run.scorecard.axes | {name: summary})
    return replace(run, records=(*run.records, *records))


def with_game(run, text="P6L", baseline=False):
    """Three rounds, of 12, 3 and 3 characters by default, of which the first is lost."""
    rounds = tuple(
        RoundLog(
            number=number,
            stages=case.stages,
            events=(
                Event(kind="message", role="engineer", text=said, stage=0),
                Event(kind="action", role="observer", text="ring it", accepted=number > 1),
            ),
            success=number > 1,
            ending="saved" if number > 1 else "out of turns",
        )
        for number, case, said in zip(
            (1, 2, 3), deal(42, 3), ("cloth on top", text, text), strict=True
        )
    )
    code = Code(
        token=text,
        role="engineer",
        first_round=2,
        first_message=text,
        uses=2,
        rounds=2,
        meaning="face left",
        agreement=0.8,
    )
    condition = Condition(team=text, baseline=baseline, budget=150, postmortem=True)
    game = GameLog(id="game-42", condition=condition, seed=42, rounds=rounds, codes=(code,))
    details = game.model_dump(mode="json")
    record = Record(mode="veyru", id=game.id, verdict="review", score=2 / 3, details=details)
    return with_mode(run, "veyru", Summary(score=2 / 3, n=1), [record])


def saying(run, text):
    """The run with a mode of another package's, and `text` wherever users or models can put any."""
    chat = (Message("system", text), Message("user", text))
    exchange = Exchange(label=text, messages=chat, output=text, reasoning=text)
    record = Record(
        **dict.fromkeys(("id", "reason", "message", "answer", "expected", "category"), text),
        mode="rhyme",
        verdict="review",
        score=0.25,
        details={"gloss": [[[text, text]]], "parsed": {"reading": text}},
        exchanges=(exchange,),
    )
    summary = Summary(
        score=0.25,
        n=1,
        controls={text: Estimate(score=0.125, n=1)},
        seeds=Spread(scores=(0.25, 0.75), mean=0.5, sd=0.354),
        cluster_scores={text: 0.25},
        notes=(text,),
        tables=(Table(title=text, columns=(text, "count"), rows=((text, 7), ("short",))),),
    )
    run = with_card(
        with_game(with_mode(run, "rhyme", summary, [record]), text),
        model_id=text,
        notes=(text,),
        skipped={text: text},
        register_ms={text: 0.5},
        gates=(GateResult(name=text, status="failed", reason=text),),
    )
    config = run.language.config.replace(name=text)
    return replace(run, language=run.language.replace(config=config))
