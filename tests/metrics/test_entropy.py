import pytest

from pytest_glossobench.metrics.structure import entropy


@pytest.mark.parametrize(("symbols", "bits"), [("", 0), ("aaa", 0), ("abcd", 2), ("aabc", 1.5)])
def test_entropy_is_in_bits(symbols, bits):
    assert entropy(iter(symbols)) == bits
