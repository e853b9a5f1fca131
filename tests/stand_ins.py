"""Loopback servers that stand in for the Hugging Face hub, and for S3's rules on who may read a bucket."""

import contextlib
import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def reply_with_file(self, data):
        tag = f'"{hashlib.sha1(data).hexdigest()}"'
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if wanted:
            data = data[int(wanted[1]) : int(wanted[2] or len(data)) + 1]
        self.server.bytes_sent += len(data)
        self.reply(206 if wanted else 200, data, ETag=tag)

    def do_HEAD(self):
        self.do_GET()


@contextlib.contextmanager
def _serving(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.url, server.bytes_sent, server.keys_seen = f"http://127.0.0.1:{server.server_port}", 0, []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def hub(folder, token=None):
    """Serves `folder` as the dataset `org/set`, at any revision."""

    def describe(path):
        name = str(path.relative_to(folder))
        if path.is_dir():
            return {"type": "directory", "path": name, "oid": "0"}
        data = path.read_bytes()
        return {"type": "file", "path": name, "size": len(data), "oid": hashlib.sha1(data).hexdigest()}

    class Hub(_Handler):
        def do_GET(self):
            url = urlsplit(self.path)
            match = re.fullmatch(r"(?:/api)?/datasets/org/set(?:/(tree|resolve|revision)/[^/]+/?(.*))?", url.path)
            if not match or (token and self.headers.get("Authorization") != f"Bearer {token}"):
                return self.reply(404, X_Error_Code="RepoNotFound")
            if match[1] in (None, "revision"):
                return self.reply(200, json.dumps({"id": "org/set", "sha": "0" * 40}).encode())
            path = folder / unquote(match[2])
            if match[1] == "resolve" and path.is_file():
                return self.reply_with_file(path.read_bytes())
            if match[1] == "tree" and path.is_dir():
                below = path.rglob("*") if "recursive=true" in url.query.lower() else path.iterdir()
                return self.reply(200, json.dumps([describe(each) for each in sorted(below)]).encode())
            return self.reply(404, X_Error_Code="EntryNotFound")

        def do_POST(self):
            asked = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["paths"]
            found = [describe(folder / name) for name in asked if (folder / name).exists()]
            self.reply(200, json.dumps(found).encode())

    return _serving(Hub)


def guarded_bucket(data, admits):
    """Serves `data` as every object, to a request for whose key id (None if unsigned) and payer `admits` is true."""

    class Bucket(_Handler):
        def do_GET(self):
            signed = re.search(r"Credential=([^/]+)", self.headers.get("Authorization", ""))
            self.server.keys_seen.append(key := signed and signed[1])
            if admits(key, self.headers.get("x-amz-request-payer")):
                return self.reply_with_file(data)
            return self.reply(403, b"<Error><Code>AccessDenied</Code><Message>Access Denied</Message></Error>")

    return _serving(Bucket)
