import pytest
from support.stats import Reader, run_of, write_language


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
