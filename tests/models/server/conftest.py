import pytest

from pytest_glossobench.models.pool import ModelPool
from pytest_glossobench.models.settings import ModelSettings


@pytest.fixture
def connect(server, tmp_path):
    """Each call is a new run that shares the disk cache."""
    pools = []

    def connect(config=None, trusted=False, **settings):
        pools.append(ModelPool(tmp_path / "cache", trusted))
        return pools[-1].open(ModelSettings(**{"spec": f"m@{server.url}", **settings}), config)

    yield connect
    for pool in pools:
        pool.close()
