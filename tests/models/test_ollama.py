"""A real Ollama. To its model, "word" is one token."""

from dataclasses import replace

import pytest
from support.models import request
from support.runs import rows

from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.request import Message
from pytest_glossobench.models.settings import ModelSettings

pytestmark = pytest.mark.real_model

ECHO = request("Repeat exactly: mi mi moku mi moku moku mi mi moku mi moku moku", 12)
STORY = request("word " * 222 + "\nWrite a long story about a cat.", 50, "You tell stories.")
EXAMPLE = (Message("user", "word " * 40), Message("assistant", "Yes."))


def lesson(examples):
    system, last = request("Say yes.", primer="You agree.").messages
    return replace(request("", 2), messages=(system, *EXAMPLE * examples, last))


@pytest.fixture(scope="module")
def tight(ollama):
    return ollama(num_ctx=256)


@pytest.mark.parametrize("known", [True, False], ids=["direct", "as behind a proxy"])
def test_a_prompt_that_is_cut_or_shifted_is_a_context_error(pool, tight, monkeypatch, known):
    if not known:
        monkeypatch.setattr("pytest_glossobench.models.remote.ollama.is_ollama", lambda _: False)
    fits, *others = pool.open(tight).ask([lesson(4), lesson(5), request("word " * 750), STORY])
    assert (fits.error, fits.prompt_tokens > 4 * 50) == ("", True)
    assert [reply.error_kind for reply in others] == ["context"] * 3
    assert all("256" in reply.error for reply in others if known)


def test_its_repeat_penalty_is_recorded_and_the_remedy_works(pool, ollama, tight, says):
    plain, neutral = pool.open(tight), pool.open(ollama(num_ctx=256, repeat_penalty=1))
    penalised, free = (it.ask([ECHO])[0].output for it in (plain, neutral))
    assert (plain.describe()["repeat_penalty"], len(plain.describe()["notes"])) == (1.1, 1)
    says(plain.describe()["notes"], "1.1", "`PARAMETER repeat_penalty 1`")
    assert neutral.describe().keys().isdisjoint({"repeat_penalty", "notes"})
    assert ("mi mi moku" in penalised, "mi mi moku" in free) == (False, True)


def test_sampling_also_records_its_top_k_and_the_cache_remembers(tight, tmp_path):
    settings = ModelSettings(spec=tight, temperature=0.5)
    first, later = ModelPool(tmp_path), ModelPool(tmp_path)
    first.open(settings).ask([request("Hi", 1)])
    first.close()
    assert later.open(settings).describe().items() >= {"top_k": 40, "repeat_penalty": 1.1}.items()


def test_thinking_that_it_refuses_is_recorded_as_off(shop, ollama):
    reader = {"spec": ollama(num_ctx=1024, repeat_penalty=1), "thinking": "on"}
    shop.language(rows(4), axes=["recoverability"], examples=0, decoder_model=reader)
    result = shop.run()
    (model,) = result.card["provenance"]["models"].values()
    assert (result.ret, model["thinking"]) == (0, "off")
    assert {tuple(record["details"]["parsed"]) for record in result.records()} == {("n",)}
