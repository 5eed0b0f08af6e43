import pytest
from support.stats import Reader, run_of, write_language

from pytest_glossobench.report.pages import pages
from pytest_glossobench.report.render.web_page import web_page
from pytest_glossobench.report.sections.subject import Subject, told_apart


@pytest.fixture(scope="package")
def browser():
    pytest.importorskip("playwright", reason="Playwright is not installed")
    from benchmarks.screenshot import CHROMIUM, chromium

    if not CHROMIUM:
        pytest.skip("there is no chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def show(browser, tmp_path):
    """Opens the page of some runs or blocks, which may log no fault and ask for nothing."""
    faults, contexts = [], []

    def show(*runs, blocks=(), width=1200, height=800, **options):
        path = tmp_path / "report.html"
        subjects = told_apart([Subject.of(run, run.folder) for run in runs])
        text = pages(subjects)["report.html"] if runs else web_page("Alone", blocks)
        path.write_text(text, "utf-8")
        page = browser.new_page(
            offline=True, viewport={"width": width, "height": height}, **options
        )
        page.set_default_timeout(20_000)
        contexts.append(page.context)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda it: it.url.startswith(tmp_path.as_uri()) or faults.append(it.url))
        page.goto(path.as_uri())
        return page

    yield show
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="package")
def toy(tmp_path_factory):
    def in_a_register(row):
        return row | {"register": "high" if "red" in row["meaning"] else "low"}

    folder = tmp_path_factory.mktemp("toy")
    return write_language(folder, row=in_a_register, controls=["english", "no_primer"])


@pytest.fixture(scope="package")
def sighted(toy):
    return run_of(toy, name="sighted")


@pytest.fixture(scope="package")
def blind(toy):
    """Its reader misses red and blue, and so fails 12 of the 36 decode cases."""
    return run_of(toy, Reader(blind_to=("ka", "ke")), name="blind")


@pytest.fixture(scope="package")
def modelless(toy):
    return run_of(toy, None, name="no-model")
