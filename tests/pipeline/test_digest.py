import pytest

from thalweg.pipeline import digest

MODULES = {
    "__init__.py": "",
    "model.py": '"""A model."""\nfrom thalweg.layers import SIZE\ndef f():\n    from . import late',
    "layers.py": "import numpy\nSIZE = 8\n",
    "late.py": "RATE = 1\n",
    "figure.py": "import thalweg.model\n",
}


@pytest.fixture
def digest_after(tmp_path, monkeypatch):
    package = tmp_path / "thalweg"
    package.mkdir()
    monkeypatch.setattr(digest, "PACKAGE", package)

    def after(changes):
        for name, text in (MODULES | changes).items():
            (package / name).write_text(text)
        digest._source.cache_clear()
        digest._inspect.cache_clear()
        return digest.code_digests(["thalweg.model"])

    yield after
    digest._source.cache_clear()


@pytest.mark.parametrize(
    ("changes", "counts"),
    [
        ({"layers.py": "import numpy\nSIZE = 9\n"}, True),
        ({"layers.py": "import numpy\nSIZE = 8.0\n"}, True),
        ({"late.py": "RATE = 2\n"}, True),
        ({"__init__.py": "import os\n"}, True),
        ({"layers.py": '"""Layers."""\nimport numpy\n\n\nSIZE = (8)  # units\n'}, False),
        ({"model.py": MODULES["model.py"].replace("A model", "The model")}, False),
        ({"figure.py": "COLOUR = 'red'\n"}, False),
    ],
)
def test_only_the_meaning_of_imported_code_counts(digest_after, changes, counts):
    assert (digest_after({}) != digest_after(changes)) == counts


def test_a_folder_changes_with_the_names_and_contents_of_its_files(tmp_path):
    (tmp_path / "a").write_text("1")
    seen = {digest.checksum(tmp_path)}
    (tmp_path / "a").write_text("2")
    seen.add(digest.checksum(tmp_path))
    (tmp_path / "a").rename(tmp_path / "b")
    seen.add(digest.checksum(tmp_path))
    (tmp_path / ".snakemake_timestamp").touch()
    seen.add(digest.checksum(tmp_path))
    assert len(seen) == 3
