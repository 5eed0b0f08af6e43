"""What a whole run makes of a server's ways."""

import pytest
from support.models import completion, failure, vllm
from support.runs import rows


@pytest.mark.parametrize("workers", [(), ("-n", "2")])
def test_the_scorecard_tells_what_was_used(shop, server, workers, says):
    server.answer = lambda body: (
        failure(400, "Unsupported value: 'temperature'") if "temperature" in body else completion()
    )
    shop.language(rows(4), axes=["recoverability"], decoder_model=f"m@{server.url}")
    card = shop.run(*workers, fail_on="gate", apart=bool(workers)).card
    (model,) = card["provenance"]["models"].values()
    assert model["temperature"] is None
    says([note for note in card["notes"] if note in model["notes"]], "`temperature`")


def test_choice_uses_vllms_likelihoods_and_the_cache_repeats_it(shop, server):
    server.answer = vllm
    shop.language(rows(6), also=["choice"], decoder_model=f"m@{server.url}")
    first = shop.run("-m", "choice")
    assert first.card["axes"]["choice"]["details"]["method"] == "likelihood"
    server.bodies.clear()
    assert (shop.run("-m", "choice").card["axes"], server.bodies) == (first.card["axes"], [])


def test_a_stalled_server_does_not_outlast_the_budget(shop, server):
    server.answer = lambda body: None
    shop.language(rows(4), decoder_model=f"m@{server.url}")
    assert shop.run(max_wall_seconds=2).card["extent"] == "cut"
    assert len(server.bodies) <= 1
