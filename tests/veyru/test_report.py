"""What a report says of games."""

import pytest
from support.veyru import plan, playing, run

from pytest_glossobench.core.blocks import Fold, Grid, Link, Searchable, Section, text_of
from pytest_glossobench.games.veyru.modes import ModelGames
from pytest_glossobench.models.request import Reply
from pytest_glossobench.results.assemble import assemble
from pytest_glossobench.results.provenance import provenance_of


def blocks_of(script=playing, has_model=True, **settings):
    planned = plan(has_model, **{"rounds": 2, "budgets": [150, 2000]} | settings)
    records = [it for trial in planned.trials.values() for it in run(trial, script)[0]]
    models = {"writer": {"name": "talker"}} if has_model else {}
    return ModelGames.report(
        [assemble(planned, records, "m", "whole", provenance_of(planned, models))]
    )


def within(blocks):
    for block in blocks:
        yield block
        if isinstance(block, Section | Fold | Searchable):
            yield from within(block.blocks)


def cells(blocks):
    return [
        cell for it in within(blocks) if isinstance(it, Grid) for row in it.rows for cell in row
    ]


def test_who_won_at_which_budget_stands_first_and_open():
    headline, *_, section = blocks_of(baselines="codebook")
    assert headline.text == (
        "talker won 0 of 2 Veyru rounds at a budget of 150 characters, and 2 of 2 at 2000."
    )
    standings = section.blocks[0]
    assert (standings.title, standings.columns[-1]) == ("", "Rounds won at budget 2000")
    assert [list(map(text_of, row)) for row in standings.rows] == [
        ["talker", "postmortem", "0 of 2", "2 of 2"],
        ["codebook (scripted baseline)", "postmortem", "2 of 2", "2 of 2"],
    ]


@pytest.mark.parametrize(
    ("teams", "budgets", "said"),
    [
        (["english", "codebook"], 150, "codebook (scripted baseline) won most rounds, 2 of 2."),
        (["english", "codebook"], 2000, "2 teams tied for first, with 100% of rounds won."),
        (["english", "silent"], 150, "no team won a round."),
    ],
)
def test_the_headline_names_the_winner_or_says_that_there_is_none(teams, budgets, said):
    assert blocks_of(has_model=False, baselines=teams, budgets=budgets)[0].text.endswith(said)


def test_links_lead_to_searchable_transcripts_and_losses_say_why():
    blocks = blocks_of(lambda ask: "SEND: " + "x" * 229, seeds=[42, 43], turns=3)
    [search] = [it for it in within(blocks) if isinstance(it, Searchable)]
    transcripts = {it.anchor for it in within([search]) if getattr(it, "anchor", "")}
    sections = {it.anchor for it in within(blocks) if isinstance(it, Section)}
    links = {cell.anchor for cell in cells(blocks) if isinstance(cell, Link)}
    assert (len(transcripts), links - sections) == (4, transcripts)
    said = " ".join(map(text_of, cells(blocks)))
    assert "Round 1, over budget: 229 characters of 150." in said
    assert "Round 1, out of turns at stage 1 of 3." in said


def test_a_game_with_an_error_counts_as_lost_and_is_said():
    def script(ask):
        return Reply(error_kind="backend", error="down") if ask.request.seed == 43 else playing(ask)

    blocks = blocks_of(script, seeds=[42, 43], budgets=2000)
    assert "2 of 4" in blocks[0].text
    assert blocks[0].text.endswith("Counted as lost: 1 game with an error.")
    assert "2 of 4 (1 error)" in map(text_of, cells(blocks))
