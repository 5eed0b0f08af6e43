"""What pytest-timeout and pytest-html need to be told. Neither has to be installed."""

from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

import pytest

_TIMER = pytest.StashKey[Any]()


class Timeouts:
    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self, item: pytest.Item, settings: Any) -> None:
        item.stash[_TIMER] = settings


@contextmanager
def time_for(item: pytest.Item, items: int) -> Iterator[None]:
    """A batch gets the time of all its items, and then the first starts afresh."""
    settings = item.stash.get(_TIMER, None)
    if settings is None or settings.func_only:
        yield
        return

    def restart(seconds: float) -> None:
        item.ihook.pytest_timeout_cancel_timer(item=item)
        item.ihook.pytest_timeout_set_timer(item=item, settings=settings._replace(timeout=seconds))

    restart(settings.timeout * items)
    try:
        yield
    finally:
        restart(settings.timeout)


class HtmlColumns:
    """pytest-html knows no `review`, and hides a row whose Result it does not know."""

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_header(self, cells: list[str]) -> None:
        cells[1:1] = ['<th class="sortable" data-column-type="verdict">Verdict</th>']
        cells[3:3] = ["<th>Reason</th>"]

    @pytest.hookimpl(optionalhook=True)
    def pytest_html_results_table_row(self, report: pytest.TestReport, cells: list[str]) -> None:
        if not cells:  # Another plugin has dropped the row.
            return
        found = dict(getattr(report, "user_properties", ()))
        verdict, reason = (escape(str(found.get(name, ""))) for name in ("verdict", "reason"))
        colour = {"review": "darkorange", "error": "red"}.get(verdict, "inherit")
        cells[1:1] = [f'<td class="col-verdict" style="color: {colour}">{verdict}</td>']
        cells[3:3] = [f'<td class="col-reason">{reason}</td>']
