import re
from importlib import import_module

import pytest
from support.runs import ROOT, Workshop

LATE_IMPORTS = (
    *("pytest_glossobench.runner.start", "pytest_glossobench.cli.run", "sacrebleu"),
    *("scipy.optimize", "matplotlib.figure", "matplotlib.backends.backend_svg"),
    *("matplotlib.backends.backend_pdf", "fontTools.subset"),
)


def pytest_pycollect_makemodule():
    """Not at import: `make demo` loads this file too, and has no development tools."""
    from hypothesis import settings

    settings.register_profile(
        "seeded", derandomize=True, deadline=None, max_examples=60, database=None
    )
    settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test that runs pytest is too slow for `make quick`."""
    for item in items:
        if "pytester" in getattr(item, "fixturenames", ()):
            item.add_marker("slow")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of public data with known answers, which is kept beside the checkout."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data (../shared/data) is not beside this checkout")
    return folder


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path_factory):
    """No test reads the developer's settings or keys, or touches their reply cache."""
    for name in ("MB_AILANG_DIR", "MB_DECODER_MODEL", "MB_API_BASE", "MB_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "100")
    monkeypatch.setenv("GLOSSOBENCH_CACHE", str(tmp_path_factory.mktemp("replies")))


@pytest.fixture(scope="session")
def _late_imports():
    """pytester unloads what a run imported, and compiled modules cannot be loaded twice."""
    for name in LATE_IMPORTS:
        import_module(name)


@pytest.fixture
def shop(_late_imports, pytester, monkeypatch):
    """A folder in which to write languages and models, and run pytest on them."""
    return Workshop(pytester, monkeypatch)


@pytest.fixture
def says(snapshot, tmp_path_factory):
    """Checks a message, or several: its `facts` by assertion, and its wording by snapshot.

    Facts are what rewording must keep, such as figures, files and lines. Temporary folders are
    taken out of the text first.
    """
    folders = re.compile(re.escape(str(tmp_path_factory.getbasetemp())) + r"/[^/\n'\"]+/?")

    def says(message, *facts):
        text = folders.sub("", message if isinstance(message, str) else "\n".join(message))
        assert [fact for fact in facts if str(fact) not in text] == [], text
        assert text == snapshot

    return says
