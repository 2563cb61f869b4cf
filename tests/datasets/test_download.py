import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from thalweg.core.errors import InputError
from thalweg.datasets.download import Source, download

CONTENT = b"time,temp\n" * 1000


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/missing":
            return self.send_error(404)
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        bodies = {"/partial": CONTENT[:100], "/altered": CONTENT.upper()}
        self.wfile.write(bodies.get(self.path, CONTENT))

    def log_message(self, *_):
        pass


@pytest.fixture
def source(monkeypatch):
    monkeypatch.delenv("THALWEG_MIRROR", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield lambda name: Source(
            path="lakes/a.csv",
            url=f"http://127.0.0.1:{server.server_port}/{name}",
            sha256=hashlib.sha256(CONTENT).hexdigest(),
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
