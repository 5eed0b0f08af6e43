"""What a report says of games."""

import pytest
from support.veyru import playing, run_of_games

from pytest_glossobench.core.blocks import Fold, Grid, Link, Searchable, Section, text_of
from pytest_glossobench.games.veyru.modes import ModelGames
from pytest_glossobench.models.request import Reply
from pytest_glossobench.report.render.terminal import terminal_lines


def blocks_of(*arguments, **settings):
    return ModelGames.report([run_of_games(*arguments, **settings)])


def within(blocks):
    for block in blocks:
        yield block
        if isinstance(block, Section | Fold | Searchable):
            yield from within(block.blocks)


def cells(blocks):
    return [
        cell for it in within(blocks) if isinstance(it, Grid) for row in it.rows for cell in row
    ]


def test_who_won_at_which_budget_stands_first(snapshot):
    opening, *_ = blocks_of(baselines="codebook")
    [standings] = opening.figures
    assert [list(map(text_of, row)) for row in standings.rows] == [
        ["talker", "postmortem", "0 of 2", "2 of 2"],
        ["codebook (scripted baseline)", "postmortem", "2 of 2", "2 of 2"],
    ]
    assert "\n".join(terminal_lines([opening], width=100)) == snapshot


@pytest.mark.parametrize(
    ("other", "budgets"), [("codebook", 150), ("codebook", 2000), ("silent", 150)]
)
def test_the_headline_names_the_winner_or_says_that_there_is_none(other, budgets, snapshot):
    opening, *_ = blocks_of(has_model=False, baselines=["english", other], budgets=budgets)
    assert opening.result[0].text == snapshot


def test_links_lead_to_searchable_transcripts_and_losses_say_why(snapshot):
    blocks = blocks_of(lambda ask: "SEND: " + "x" * 229, seeds=[42, 43], turns=3)
    [search] = [it for it in within(blocks) if isinstance(it, Searchable)]
    transcripts = {it.anchor for it in within([search]) if getattr(it, "anchor", "")}
    sections = {it.anchor for it in within(blocks) if isinstance(it, Section)}
    links = {cell.anchor for cell in cells(blocks) if isinstance(cell, Link)}
    assert (len(transcripts), links - sections) == (4, transcripts)
    losses = [it for it in map(text_of, cells(blocks)) if it.startswith("Round 1, ")]
    assert sorted(set(losses)) == snapshot


def test_a_game_with_an_error_counts_as_lost_and_is_said(snapshot):
    def script(ask):
        return Reply(error_kind="backend", error="down") if ask.request.seed == 43 else playing(ask)

    opening, *_ = blocks_of(script, seeds=[42, 43], budgets=2000)
    assert text_of(opening.figures[0].rows[0][-1]) == "2 of 4 (1 error)"
    assert opening.result[0].text == snapshot
