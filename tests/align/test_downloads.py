"""Only a server of the test's own, on loopback, is ever connected to."""

import contextlib
import http.server
import io
import socket
import ssl
import subprocess
import threading

import pytest

from pnm_ray.audio import fetch
from pnm_ray.errors import RowError
from tests.align.speech import EXAMPLE, TEXT, reason, times, write_rows

AUDIO = EXAMPLE.read_bytes()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.asked.append(path)
        redirects = {"/moved": "/a.flac", "/loop": "/loop", "/ftp": "ftp://127.0.0.1/a.flac"}
        is_down = path == "/flaky" and self.server.asked.count(path) == 1
        self.send_response(302 if path in redirects else 404 if path == "/gone" else 503 if is_down else 200)
        self.send_header("Location", redirects.get(path, ""))
        if path != "/unstated":
            self.send_header("Content-Length", {"/huge": 1 << 40, "/short": len(AUDIO) + 1}.get(path, len(AUDIO)))
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(AUDIO)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(tls=None):
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.url = [], f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}"
        server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(fetch, "_PAUSES", (0, 0))
    with serving() as running:
        yield running


def download(url, allow_private=True):
    fetch.download(url, "the file", sink := io.BytesIO(), allow_private)
    return sink.getvalue()


def test_a_job_downloads_each_recording_once_and_keeps_secrets_out_of_errors(server, align, tmp_path, clean):
    rows = [{"audio": f"{server.url}/a.flac", "text": TEXT, "offset": 0}] * 3
    rows.append({"audio": server.url.replace("//", "//me:secret@") + "/gone?token=secret", "text": TEXT})
    manifest = write_rows(tmp_path / "in.jsonl", rows)
    assert set(map(reason, align(manifest))) == {"refused URL"} and server.asked == []
    *good, bad = align(manifest, "--allow-private-urls")
    assert all((times(row) == times(clean)).all() for row in good) and server.asked.count("/a.flac") == 1
    assert "HTTP 404" in bad["error"] and "secret" not in bad["error"]


def test_redirects_and_passing_faults_are_outlasted(server):
    assert download(f"{server.url}/moved") == download(f"{server.url}/flaky") == AUDIO


@pytest.mark.parametrize(
    ("path", "message"),
    [("loop", "redirects over"), ("ftp", "refused URL"), ("huge", "audio too large"), ("short", "stopped early")],
)
def test_bad_answers_are_row_errors(server, path, message):
    with pytest.raises(RowError, match=message):
        download(f"{server.url}/{path}")


def test_a_body_of_no_stated_length_has_the_same_limit(server, monkeypatch):
    monkeypatch.setattr(fetch, "MAX_DOWNLOAD_BYTES", 1000)
    with pytest.raises(RowError, match="audio too large"):
        download(f"{server.url}/unstated")


def test_the_address_is_checked_again_after_a_redirect(server, monkeypatch):
    answers = iter([True, False, False])
    monkeypatch.setattr(fetch, "is_allowed", lambda address, allow_private: next(answers))
    with pytest.raises(RowError, match="refused URL"):
        download(f"{server.url}/moved")
    assert server.asked == ["/moved"]


@pytest.mark.parametrize(
    ("address", "by_default", "with_private"),
    [
        ("93.184.216.34", True, True),
        ("127.0.0.1", False, True),
        ("10.1.2.3", False, True),
        ("::ffff:10.1.2.3", False, True),
        ("169.254.1.1", False, False),
        ("64:ff9b::169.254.1.1", False, False),
        ("fe80::1%lo", False, False),
    ],
)
def test_a_name_is_judged_by_what_it_resolves_to(monkeypatch, address, by_default, with_private):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: [(0, 0, 0, "", (address, 443))])
    monkeypatch.setattr(socket, "create_connection", lambda target, timeout: target)
    for allow_private, allowed in ((False, by_default), (True, with_private)):
        with contextlib.nullcontext() if allowed else pytest.raises(RowError, match="refused URL"):
            assert fetch._connect(allow_private, ("audio.invalid", 443), 1) == (address, 443)


def test_https_needs_a_trusted_certificate(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = "openssl req -x509 -nodes -newkey ed25519 -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split()
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with serving(tls) as server:
        with pytest.raises(RowError, match="certificate"):
            download(f"{server.url}/a.flac")
        monkeypatch.setattr(fetch, "_tls", lambda: ssl.create_default_context(cafile=certificate))
        assert download(f"{server.url}/a.flac") == AUDIO
