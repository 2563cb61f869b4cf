from datetime import date

import pytest

from thalweg.data.lakes import read_synthetic
from thalweg.data.synthetic_lake import generate
from thalweg.lake.prepare import prepare
from thalweg.lake.settings import Embedding


@pytest.fixture(scope="session")
def ingested(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    for name, table in generate(years=3, seed=0).items():
        table.to_csv(folder / name, index=False)
    return read_synthetic(**{file.name: file for file in folder.iterdir()})


@pytest.fixture(scope="session")
def prepared(ingested):
    return prepare(ingested, date(2003, 1, 1), Embedding(steps=50))
