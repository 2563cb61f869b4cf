import hashlib
import subprocess
import threading
import time
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from thalweg.core.errors import InputError
from thalweg.datasets import download as downloads
from thalweg.datasets import github
from thalweg.datasets.download import Source, download
from thalweg.datasets.file_sets import download_set

CONTENT = b"time,temp\n" * 1000
SHA256 = hashlib.sha256(CONTENT).hexdigest()
ASKED = Counter()
GONE = {"/missing"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        ASKED[self.path] += 1
        if self.path in GONE:
            return self.send_error(404)
        if self.path.startswith("/set") and ASKED.total() % 5 == 0:
            return self.send_error(503)
        if self.path in ("/429", "/403") and ASKED[self.path] == 1:
            self.send_response(int(self.path[1:]))
            self.send_header("Retry-After", "1")
            return self.end_headers()
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        bodies = {"/partial": CONTENT[:100], "/altered": CONTENT.upper()}
        bodies |= {"/flaky": CONTENT[:100]} if ASKED[self.path] < 3 else {}
        self.wfile.write(bodies.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def source(monkeypatch):
    monkeypatch.delenv("THALWEG_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "BACK_OFF", 0.001)
    ASKED.clear()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield lambda name: Source(
            path="lakes/a.csv",
            url=f"http://127.0.0.1:{server.server_port}/{name}",
            sha256=SHA256,
        )
        server.shutdown()


def test_a_download_arrives_whole_and_shows_progress(source, tmp_path, capsys):
    download(source("whole"), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("fault", ["missing", "partial", "altered"])
def test_a_bad_download_leaves_nothing_and_names_the_mirror(source, tmp_path, fault):
    with pytest.raises(InputError, match=r"DIR/lakes/a\.csv and set THALWEG_MIRROR=DIR"):
        download(source(fault), tmp_path / "a.csv")
    assert not list(tmp_path.iterdir())


def test_a_mirror_replaces_the_web_and_is_checked_too(source, tmp_path, monkeypatch):
    (tmp_path / "lakes").mkdir()
    monkeypatch.setenv("THALWEG_MIRROR", str(tmp_path))
    out = tmp_path / "raw" / "a.csv"

    with pytest.raises(InputError, match="No such file"):
        download(source("whole"), out)
    (tmp_path / "lakes/a.csv").write_bytes(CONTENT[1:])
    with pytest.raises(InputError, match="checksum"):
        download(source("whole"), out)
    assert not list(out.parent.iterdir())

    (tmp_path / "lakes/a.csv").write_bytes(CONTENT)
    download(source("missing"), out)
    assert out.read_bytes() == CONTENT


def test_a_download_is_as_readable_as_any_new_file(source, tmp_path):
    download(source("whole"), tmp_path / "a.csv")
    (tmp_path / "b.csv").touch()
    assert (tmp_path / "a.csv").stat().st_mode == (tmp_path / "b.csv").stat().st_mode


@pytest.mark.parametrize("status", ["429", "403"])
def test_it_waits_as_long_as_the_server_asks(source, tmp_path, monkeypatch, status):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    download(source(status), tmp_path / "a.csv")
    assert waits == [1] and (tmp_path / "a.csv").read_bytes() == CONTENT


def test_a_download_that_breaks_off_is_tried_again(source, tmp_path):
    download(source("flaky"), tmp_path / "a.csv")
    assert ASKED["/flaky"] == 3


def test_a_set_outlasts_refusals_and_a_second_attempt_asks_only_for_the_rest(source, tmp_path):
    checksums, url = {f"{i:02}/a.csv": SHA256 for i in range(40)}, source("set").url
    GONE.add("/set/39/a.csv")
    with pytest.raises(InputError, match="404"):
        download_set("camels_us", url, checksums, tmp_path / "first", tmp_path / "store")
    GONE.remove("/set/39/a.csv")
    ASKED.clear()
    download_set("camels_us", url, checksums, tmp_path / "second", tmp_path / "store")
    assert list(ASKED) == ["/set/39/a.csv"]
    assert all((tmp_path / "second" / name).read_bytes() == CONTENT for name in checksums)


def test_git_brings_a_set_at_once_and_only_the_rest_is_asked_for(source, tmp_path, monkeypatch):
    repository, names = tmp_path / "owner/name", [f"{i}.csv" for i in range(8)]
    (repository / "data").mkdir(parents=True)
    for name in [*names, "unwanted.csv"]:
        (repository / "data" / name).write_bytes(CONTENT[name == "7.csv" :])
    script = (
        "git init -q && git config uploadpack.allowFilter true && git add . && "
        "git -c user.name=test -c user.email=test@example.org commit -qm Data && git rev-parse HEAD"
    )
    commit = subprocess.check_output(script, shell=True, cwd=repository, text=True).strip()
    monkeypatch.setattr(github, "RAW", server := source("").url.rstrip("/"))
    monkeypatch.setattr(github, "REPOSITORIES", tmp_path.as_uri())

    url = f"{server}/owner/name/{commit}/data"
    download_set("camels_us", url, dict.fromkeys(names, SHA256), tmp_path / "raw")
    assert list(ASKED) == [f"/owner/name/{commit}/data/7.csv"]
    assert sorted(file.name for file in (tmp_path / "raw").iterdir()) == names
