"""A report's first screen, for the README: `python -m benchmarks.screenshot RUN OUT.png`.

It needs Playwright, and Chromium on PATH.
"""

import argparse
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from pytest_glossobench.report.pages import run_pages
from pytest_glossobench.results.store.runs import load_run

WIDTH = 1366
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium() -> Iterator[Browser]:
    """Headless, and unable to look up any host."""
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-gpu", "--disable-quic"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    if not CHROMIUM:
        sys.exit("There is no chromium on PATH.")
    with chromium() as browser:
        page = browser.new_page(
            viewport={"width": WIDTH, "height": 800}, device_scale_factor=1.5, offline=True
        )
        page.set_content(run_pages(load_run(arguments.run), arguments.run)["report.html"])
        bottom = page.locator("header").evaluate("it => it.getBoundingClientRect().bottom")
        page.set_viewport_size({"width": WIDTH, "height": round(bottom) + 16})
        page.screenshot(path=arguments.out)


if __name__ == "__main__":
    main()
