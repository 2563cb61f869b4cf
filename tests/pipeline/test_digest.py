import pytest

from thalweg.pipeline import digest

SOURCE = '"""A model."""\nimport numpy\nSIZE = 8\nNAME = f"a{SIZE:{2}d}"\n'


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        ("8", "9", True),
        ("8", "8.0", True),
        ("numpy", "os", True),
        ("a{", "b{", True),
        ("{2}d", "{3}d", True),
        ("{2}d", "{2}f", True),
        ("SIZE:", "SIZE!r:", True),
        ("= 8", "= (8)  # units\n\n", False),
        ("A model", "The model", False),
    ],
)
def test_only_the_meaning_of_code_counts(old, new, counts):
    before, after = (digest.source_digest(s.encode()) for s in (SOURCE, SOURCE.replace(old, new)))
    assert (before != after) == counts


def test_the_digest_is_the_same_in_every_version_of_python():
    source = b"""
class A:
    def f(self, a, /, *b, c=None):
        return f"{a:{b}.{c}f} {b!r:>{c}}{c=}{a:}{{x}}" "y" f"{a:.2f}{a or b}" "", f""
"""
    # From 3.11.7, 3.12.1 and 3.13.0 alike.
    assert digest.source_digest(source).startswith("a2cfbbf44d0c98ff")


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
