"""`gaitauth data`, against a server on the loopback interface."""

import hashlib
import json
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gaitauth.cli import main
from gaitauth.datasets.catalogue import CATALOGUE
from gaitauth.datasets.public import LOADERS
from tests.recordings.logs import plain, zipped

ARCHIVE = zipped({"walker-1/walk.csv": plain()})


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        body = {"/set.zip": ARCHIVE, "/cut.zip": ARCHIVE[:999], "/login.zip": b"<html>Log in</html>"}.get(
            self.path
        )
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(ARCHIVE if self.path == "/cut.zip" else body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def download(monkeypatch, tmp_path):
    """Runs `gaitauth data download hapt` with that set served from a path on this server."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

        def run(path, sha256=None):
            url = f"http://127.0.0.1:{server.server_port}/{path}"
            monkeypatch.setitem(CATALOGUE, "hapt", replace(CATALOGUE["hapt"], url=url, sha256=sha256))
            return main(["data", "download", "hapt", "--data", str(tmp_path)])

        yield run
        server.shutdown()


def test_the_list_gives_terms_and_what_is_present(tmp_path, capsys):
    (tmp_path / "wisdm").mkdir()
    assert main(["data", "--data", str(tmp_path), "list", "--json"]) == 0
    sets = {entry["name"]: entry for entry in json.loads(capsys.readouterr().out)["sets"]}
    assert set(LOADERS) <= set(sets)
    assert (sets["wisdm"]["path"], sets["hapt"]["path"]) == (str(tmp_path / "wisdm"), None)
    assert main(["data", "--data", str(tmp_path)]) == 0
    assert "no commercial use" in capsys.readouterr().out


def test_a_download_shows_its_terms_and_happens_once(download, tmp_path, capsys):
    assert download("set.zip", hashlib.sha256(ARCHIVE).hexdigest()) == 0
    assert "no commercial use" in capsys.readouterr().out
    assert download("gone.zip") == 0
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"hapt.zip": ARCHIVE}


@pytest.mark.parametrize(
    ("path", "sha256", "message"),
    [
        ("gone.zip", None, "404"),
        ("cut.zip", None, "download failed"),
        ("login.zip", None, "other than the archive"),
        ("set.zip", "0" * 64, "checksum"),
    ],
)
def test_a_failed_download_leaves_nothing(path, sha256, message, download, tmp_path, capsys):
    assert download(path, sha256) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "message"), [("bbmas", "needs a login"), ("nope", "choose from")])
def test_a_set_that_cannot_be_fetched_says_why(name, message, tmp_path, capsys):
    assert main(["data", "download", name, "--data", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
