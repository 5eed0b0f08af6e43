"""What a very large run does to save memory must change no result."""

from support.runs import COUNTING, rows


def test_a_run_is_the_same_when_it_is_treated_as_large(shop, monkeypatch):
    shop.language(rows(5), examples=0, axes=["compression", "recoverability", "expressivity"])
    shop.pytester.makeconftest("""
        import pytest
        @pytest.fixture(params=["a", "b"], scope="session")
        def decoder(decoder): return decoder
    """)
    model = shop.model(
        "if last == 'z1': return '{\"n\": 7}'\nif last == 'z2': return ''\n" + COUNTING
    )

    def outcome():
        result = shop.run("-k", "not r4", "--junitxml=j.xml", decoder=model, model=model)
        records = [(folder / "results.jsonl").read_text() for folder in result.folders]
        verdicts = (shop.path / "j.xml").read_text().count('name="verdict"')
        return result.ret, result.pytest.parseoutcomes(), records, verdicts

    usual = outcome()
    assert usual[1] == {"passed": 20, "review": 2, "failed": 2, "deselected": 6}
    monkeypatch.setattr("pytest_glossobench.runner.large_runs.LARGE", 0)
    assert outcome() == usual


def test_a_large_corpus_has_the_same_structure_though_it_is_measured_first(shop, monkeypatch):
    shop.language(rows(6))
    usual = shop.run().card
    monkeypatch.setattr("pytest_glossobench.runner.large_runs.LARGE", 0)
    assert shop.run().card == usual
