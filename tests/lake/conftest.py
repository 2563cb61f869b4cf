import pytest

from thalweg import lake
from thalweg.datasets.lakes import read_synthetic
from thalweg.datasets.synthetic_lake import generate


@pytest.fixture(scope="session")
def ingested(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    for name, table in tables.items():
        table.to_csv(folder / name, index=False)
    return read_synthetic(**{file.name: file for file in folder.iterdir()})


@pytest.fixture(scope="session")
def tables():
    return generate(years=3, seed=0)


@pytest.fixture(scope="session")
def profiles(tables):
    return tables["profiles"]


@pytest.fixture(scope="session")
def weather(tables):
    return tables["weather"][["time", "AirTemp"]]


@pytest.fixture(scope="session")
def model(profiles, weather):
    return lake.fit(profiles, weather, until="2002-12-31")
