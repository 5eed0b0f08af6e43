"""The controller's part in an xdist run: whole chunks, and a place for each worker."""

import shutil
import tempfile
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pytest

from pytest_glossobench.runner.bench import Bench
from pytest_glossobench.runner.chunks import chunks_of
from pytest_glossobench.runner.ledger import Ledger
from pytest_glossobench.runner.pytest_private import SizedScheduling
from pytest_glossobench.runner.shipping import check_version, pack


class ChunkScheduling(SizedScheduling):
    """Never parts a chunk, since two workers would then both fetch its replies."""

    def __init__(self, bench: Bench, ledger: Ledger, log: Any) -> None:
        super().__init__(bench.config, log)
        self._bench, self._ledger = bench, ledger
        self._retried: set[int] = set()

    @cached_property
    def _chunks(self) -> dict[int, range]:
        modules = {suite.nodeid for suite in self._bench.suites}
        return chunks_of(self.collection, modules, self._bench.option("batch"), self.numnodes)

    def schedule(self) -> None:
        super().schedule()
        if self.collection:
            for node in self.nodes:
                self.check_schedule(node)

    def check_schedule(self, node: Any, duration: float = 0) -> None:
        if node not in self.node2collection:
            return
        super().check_schedule(node, duration)
        if len(self.node2pending[node]) == 1:  # A worker starts no item until it knows the next.
            super().check_schedule(node, duration)

    def how_many(self, proposed: int) -> int:
        chunk = self._chunks.get(self.pending[0])
        others = (n for n, index in enumerate(self.pending) if self._chunks.get(index) != chunk)
        alike = next(others, len(self.pending))
        return alike if chunk else min(proposed, alike)

    def remove_node(self, node: Any) -> str | None:
        """After a crash in a shared batch, run the chunk's items singly to find the culprit."""
        held: list[int] = self.node2pending[node]
        chunk = self._chunks.get(held[0]) if held else None
        if not chunk or held[0] in self._retried or self._ledger.started(self.collection[held[0]]):
            crashed: str | None = super().remove_node(node)
            return crashed
        del self.node2pending[node]
        suspects = [index for index in held if index in chunk]
        self._retried.update(suspects)
        # An item batches only when its successor is next, which in reverse it never is.
        self.pending[:0] = [*reversed(suspects), *held[len(suspects) :]]
        for other in self.nodes:
            self.check_schedule(other)
        return None


class Distribution:
    def __init__(self, bench: Bench, ledger: Ledger) -> None:
        self._bench, self._ledger = bench, ledger
        self._specs: Sequence[Any] = ()

    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        if config.getoption("dist") == "load":
            return ChunkScheduling(self._bench, self._ledger, log)
        return None

    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        self._specs = specs

    def pytest_configure_node(self, node: Any) -> None:
        """A worker that replaces a crashed one has its spec, and so takes over its GPU."""
        check_version(node.gateway)
        own = node.gateway.spec
        neighbours = [spec for spec in self._specs if _machine(spec) == _machine(own)]
        node.workerinput["glossobench"] = {
            "index": _place(own, self._specs),
            "on_machine": (_place(own, neighbours), len(neighbours)),
            "elapsed": time.monotonic() - self._bench.started,
            "probed": self._bench.pool.probed,
            "cache": None if _machine(own) else self._passing_cache,
            "suites": self._suites,
        }

    @cached_property
    def _suites(self) -> list[tuple[str, bytes]]:
        root = self._bench.config.rootpath
        return [(suite.nodeid, pack(suite.folder, root)) for suite in self._bench.suites]

    @cached_property
    def _passing_cache(self) -> str | None:
        """Even with the cache off, a writer's readers must all get the one message."""
        bench = self._bench
        shared = any(it.lineups[0].writer and len(it.lineups) > it.writers for it in bench.suites)
        if bench.cache_dir or not shared:
            return None
        folder = tempfile.mkdtemp(prefix="glossobench-replies-")
        bench.config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
        return folder

    @pytest.hookimpl(tryfirst=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        """A worker that lacks a model or a package would fail alike each time it was replaced."""
        if refusal := str(error).partition("\npytest.UsageError: ")[2].strip():
            raise pytest.UsageError(f"On the worker {node.gateway.spec}: {refusal}")

    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._ledger.select(ids)


def _machine(spec: Any) -> str:
    return str(spec.ssh or spec.via or (spec.socket or "").rpartition(":")[0])


def _place(own: Any, specs: Sequence[Any]) -> int:
    return next((place for place, spec in enumerate(specs) if spec is own), 0)
