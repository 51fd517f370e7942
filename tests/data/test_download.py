import hashlib
import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest


@pytest.fixture
def mirror(monkeypatch):
    """A loopback server that breaks off every transfer, and first answers with any statuses in `refusals`."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.json", bytes(range(256)) * 2400)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start, is_file = int(self.headers.get("Range", "bytes=0-")[6:-1]), "/api/" not in self.path
            md5 = hashlib.md5(content.getvalue()).hexdigest()
            listing = {"files": [{"key": "CSQA_v9.zip", "checksum": f"md5:{md5}"}]}
            status = server.refusals.pop() if is_file and server.refusals else 206 if start else 200
            body = (server.served[start:] if is_file else json.dumps(listing).encode()) * (status < 400)
            server.starts.append(start)
            server.agents.add(self.headers["User-Agent"])
            self.send_response(status)
            self.send_header("Retry-After", "7")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: server.piece if is_file else None])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.served, server.piece = content.getvalue(), 70_000
        server.starts, server.refusals, server.agents, server.waits = [], [], set(), []
        monkeypatch.setattr("time.sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def download(cli, mirror, tmp_path):
    return lambda: cli(
        "download", "cqa", "--out", tmp_path, "--host", f"http://127.0.0.1:{mirror.server_port}"
    )


def test_a_download_resumes_as_long_as_it_makes_progress(download, mirror, tmp_path):
    status, out, _ = download()
    assert status == 0 and out.startswith("metakbqa train") and sum(start > 0 for start in mirror.starts) > 12
    assert (tmp_path / "kb.zip").read_bytes() == (tmp_path / "dialogs.zip").read_bytes() == mirror.served
    assert [agent.split("/")[0] for agent in mirror.agents] == ["metakbqa"]


def test_a_download_without_progress_gives_up(download, mirror):
    mirror.piece = 0
    status, _, err = download()
    assert status == 1 and "again to resume" in err


def test_a_throttled_download_waits_as_it_is_told(download, mirror):
    mirror.refusals = [429, 429]
    assert download()[0] == 0 and mirror.waits.count(7) == 2


def test_a_missing_file_cannot_be_resumed(download, mirror):
    mirror.refusals = [404]
    status, _, err = download()
    assert status == 1 and "404" in err and "resume" not in err


def test_a_damaged_download_is_discarded(download, mirror, tmp_path):
    mirror.served = mirror.served[:300_000] + b"x" + mirror.served[300_001:]
    status, _, err = download()
    assert status == 1 and "damaged" in err and not list(tmp_path.glob("*.zip*"))
