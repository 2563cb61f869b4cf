import pytest

from thalweg import runoff
from thalweg.datasets.synthetic_runoff import two_kernels


@pytest.fixture(scope="session")
def gauge():
    """Half a year of hourly rain P and flow Q."""
    record = two_kernels(1, 0.02, seed=7).isel(gauge=0, drop=True).sel(time=slice("2022-06"))
    return record[["rain", "flow"]].to_dataframe().rename(columns={"rain": "P", "flow": "Q"})


@pytest.fixture(scope="session")
def model(gauge):
    return runoff.fit(gauge, flow="Q", rain="P", until="2022-04-30")
