"""Another package adds a mode or a back end through `pytest_glossobench.extend` alone."""

import json
import re
import sys
from pathlib import Path

import pytest
from support.runs import rows

import pytest_glossobench
from pytest_glossobench.core.registry import built_in_modes

RHYME = """
from pathlib import Path
from pytest_glossobench.extend import *

class RhymeKeys(ConfigSection):
    rhyme_with: str = "moon"

class Rhyme(Mode):
    name = "rhyme"
    description = "a message sounds like the chosen word"
    config_keys = RhymeKeys
    prompt_files = (Path(__file__).with_name("rhyme.j2"),)
    score_range = (-10.0, 0.0)

    def skip_reason(self):
        return None if self.setup.has_reader else "needs a reader"

    def cases(self):
        return self.language.rows

    def converse(self, case):
        word = self.language.config.rhyme_with
        chat = (Message("user", self.prompts.render("rhyme", word=word)),)
        scored, classified = yield [
            Ask(READER, "score", ScoreRequest(chat, (case.ailang,))),
            Ask(READER, "classify", ClassifyRequest.of(word, case.ailang)),
        ]
        return likelihoods(scored)[0].logprob * label_probabilities(classified).get("alike", 0)

    def score(self, case, answer):
        return Outcome(verdict="pass", score=answer)

    def pairing_key(self, case):
        return case.ailang

    @classmethod
    def report(cls, runs):
        points = [Point(n, -it.score) for n, it in enumerate(runs[0].records) if it.mode == "rhyme"]
        scales = Scale("row", "count"), Scale("discord", "amount")
        return [Plots([Plot("discord", "Discord by row", "", *scales, [Series("rows", points)])])]

class Ear(Backend):
    serves = ("score", "classify")
    revision = "1"

    def score(self, requests):
        with open("batches", "a") as log:
            log.write(f"{len(requests)}\\n")
        for index, it in enumerate(requests):
            yield index, Reply(f"[[{-len(it.continuations[0])}, 1]]")

    def classify(self, requests):
        return ((index, Reply('{"alike": 0.5}')) for index in range(len(requests)))

MODES = [Rhyme]
"""


@pytest.fixture
def added(shop):
    (shop.path / "rhyme.py").write_text(RHYME)
    (shop.path / "rhyme.j2").write_text("What rhymes with {{ word }}?")
    shop.install("[glossobench.modes]\nrhyme = rhyme\n[glossobench.backends]\near = rhyme:Ear")
    return shop


def command(shop, *words):
    return shop.pytester.run(sys.executable, "-m", "pytest_glossobench", *map(str, words))


@pytest.mark.slow
def test_a_mode_brings_its_config_prompt_range_plot_and_pairing_key(added):
    added.language(rows(12), axes=[], rhyme_with="tune")
    options = {"decoder": "ear:left", "apart": True}
    forecast = added.run(dry_run=True, **options)
    assert "24 requests" in forecast.text
    first = added.run(min="rhyme:-2", **options)
    assert (first.ret, first.score("rhyme")) == (0, pytest.approx(-(10 * 2 + 2 * 3) / 12 / 2))
    assert first.card["axes"]["rhyme"]["ci"][1] < 0
    assert first.records()[0]["exchanges"][0]["messages"][0]["content"] == "What rhymes with tune?"
    assert "Discord by row" in (first.folder / "report.html").read_text()

    renamed = [row | {"id": f"x{row['id']}", "meaning": f"x{row['meaning']}"} for row in rows(12)]
    added.language(renamed, axes=[], rhyme_with="tune")
    second = added.run(**options)
    assert (added.path / "batches").read_text() == "12\n"
    compared = command(added, "sigtest", first.folder, second.folder, "--json")
    assert json.loads(compared.stdout.str())["axes"]["rhyme"]["n"] == 12

    (added.path / "rhyme.j2").write_text("Which word sounds like {{ word }}?")
    assert command(added, "release", first.folder, "--to=made").ret == 0
    (added.path / "added-1.dist-info/entry_points.txt").unlink()
    assert command(added, "report", "made", "--summary").ret == 0
    assert "install its package" in command(added, "verify", "made").stdout.str()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "taken"),
    [
        ('name = "rhyme"', 'name = "compression"', "mode 'compression'"),
        ("rhyme_with: str", "examples: str", "config key 'examples'"),
        ('"rhyme.j2"', '"decode.j2"', "prompt 'decode'"),
    ],
)
def test_a_package_cannot_take_a_name_that_is_ours(added, old, new, taken):
    (added.path / "rhyme.py").write_text(RHYME.replace(old, new))
    result = added.run(config="starter", decoder="none", apart=True)
    assert (result.ret, f"rhyme brings the {taken}" in result.text) == (4, True)


def test_the_first_releases_import_paths_still_work():
    from pytest_glossobench import extend
    from pytest_glossobench.models.answer import answer_text
    from pytest_glossobench.models.backend import Backend
    from pytest_glossobench.models.dialogue import READER, Ask
    from pytest_glossobench.models.request import Message, Request
    from pytest_glossobench.modes.base import Mode
    from pytest_glossobench.modes.outcome import Outcome

    assert READER == extend.READER
    for it in (answer_text, Backend, Ask, Message, Request, Mode, Outcome):
        assert getattr(extend, it.__name__) is it


@pytest.mark.parametrize("layer", ["core", "results", "report", "language"])
def test_the_framework_names_no_mode(layer):
    quoted = re.compile(f"""["']({"|".join(built_in_modes())})["']|[Vv]eyru""")
    files = (Path(pytest_glossobench.__file__).parent / layer).rglob("*.py")
    # A decode case's `modes` field is part of the format of case files.
    found = {it.name for it in files if quoted.search(it.read_text())} - {"cases.py"}
    assert not found


def test_a_verdict_that_improves_once_all_cases_are_in_is_reported_as_it_ends(added):
    settling = """
    settles = True

    def settle(self, outcomes):
        return {id: it.replace(verdict="pass") for id, it in outcomes.items()}

    def pairing_key"""
    source = RHYME.replace('verdict="pass"', 'verdict="review"')
    (added.path / "rhyme.py").write_text(source.replace("\n    def pairing_key", settling))
    added.language(rows(3), axes=[])
    result = added.run(decoder="ear:left", fail_on="review", apart=True)
    assert (result.ret, result.pytest.parseoutcomes()) == (0, {"passed": 3})


EVERY_MEMBER = """
from pathlib import Path
from pytest_glossobench.extend import *

class Keys(ConfigSection):
    loudness: int = 3

class Shout(Mode[Row, str]):
    name, description, markers, order = "shout", "all of it", ("noisy",), 7
    controls, fixtures, config_keys = ("english",), ("tmp_path_factory",), Keys
    prompt_files = (Path(__file__).with_name("rhyme.j2"),)
    pass_fail, repeatable, score_range = True, False, (0.0, 1.0)
    optional = part_of_ms = sees_meaning = graded = shows_details = True
    in_preset = False
    asked_for, remedy, settles, weight = True, "Shout louder", True, 2.0

    def skip_reason(self): return None
    def cases(self): return self.language.rows
    def seats(self, case): return {"ear": ModelSettings(spec="python:scripted:model")}
    def converse(self, case):
        text = "Message: " + self.prompts.render("rhyme", word=self.language.config.loudness)
        return (yield [Ask("ear", "say", Request((Message("user", text),), 8))])[0].output
    def score(self, case, answer): return Outcome(verdict="review", score=0, answer=answer)
    def settle(self, outcomes):
        return {id: it.replace(verdict="pass", score=1) for id, it in outcomes.items()}
    def describe(self, case): return "HEY", super().describe(case)[1] + "ho"
    def cluster_of(self, case): return "c" + case.id
    def pairing_key(self, case): return case.ailang
    def score_against(self, outcome, other): return 0.25
    def free_controls(self, case, outcome): return {"whisper": 0.5}
    def summarize(self, records, summary): return summary.replace(details={"own": 1})
    def relate(self, summary, others): return summary.replace(notes=("related",))
    def run_notes(self, records): return ["a run note"]
    def objections(self, records): return ["too loud"]
    def written_messages(self, records): return super().written_messages(records)
    def made_languages(self, records): return super().made_languages(records)
    @classmethod
    def files(cls, run): return {"shout.txt": "HEY"}
    @classmethod
    def report(cls, runs): return [Headline("It was loud.")]

MODES = [Shout]
"""


def test_a_mode_may_set_every_member_that_version_0_2_had(added):
    (added.path / "rhyme.py").write_text(EVERY_MEMBER)
    added.model("return last")
    added.language(rows(3), axes=[], also=["shout"], controls=["english"], seeds=2)
    result = added.run("-m", "noisy or glossobench", trust=True, apart=True)
    card, record = result.card, result.records()[0]
    own = card["axes"]["shout"]
    assert (result.ret, own["score"], own["ci_method"], own["seeds"]) == (0, 1, "wilson", None)
    controls = {name: it["score"] for name, it in own["controls"].items()}
    assert controls == {"chance": 0.25, "whisper": 0.5, "english": 1}
    assert (own["details"], own["notes"], card["weights"]) == (
        {"own": 1},
        ["related"],
        {"shout": 2},
    )
    assert {"a run note", "too loud"} <= {*card["notes"], *card["unrankable_because"]}
    shown = [record[key] for key in ("message", "expected", "cluster", "answer")]
    assert shown == ["HEY", "ho", "cr0", "What rhymes with 3?"]
    assert (result.folder / "shout.txt").read_text() == "HEY"
    assert "It was loud." in (result.folder / "report.html").read_text()
