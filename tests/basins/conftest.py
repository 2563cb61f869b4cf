import pytest

from thalweg.datasets.synthetic_basins import generate


@pytest.fixture(scope="session")
def many():
    return generate(basins=40, years=4, seed=0)
