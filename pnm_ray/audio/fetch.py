"""Downloads that a manifest asks for. A manifest is not trusted with the worker's own network."""

import base64
import functools
import http.client
import ipaddress
import socket
import ssl
import time
from typing import IO, Any
from urllib.parse import quote, unquote, urljoin, urlsplit

from pnm_ray.errors import RowError

MAX_DOWNLOAD_BYTES = 4 << 30
_MAX_DOWNLOAD_SECONDS = 3600
_SILENT_SECONDS = 30
_MAX_REDIRECTS = 8
_PAUSES = (0.5, 2.0)
_REDIRECTS = (301, 302, 303, 307, 308)
# Clouds' metadata services that lie outside the link-local range.
_METADATA = {ipaddress.ip_address(text) for text in ("168.63.129.16", "100.100.100.200", "fd00:ec2::254")}
# IPv6 ranges whose last four bytes are an IPv4 address.
_WRAPPERS = [ipaddress.ip_network(text) for text in ("::ffff:0:0/96", "64:ff9b::/96", "::/96")]


def is_allowed(address: str, allow_private: bool) -> bool:
    """Public addresses; with `allow_private`, all but the link-local and metadata ones."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if ip.is_site_local:
            return allow_private
        if not ip.is_loopback and any(ip in wrapper for wrapper in _WRAPPERS):
            ip = ipaddress.IPv4Address(ip.packed[-4:])
        else:
            ip = ip.sixtofour or ip
    return not (ip.is_link_local or ip.is_multicast or ip in _METADATA) and (allow_private or ip.is_global)


def _connect(allow_private: bool, target: tuple[str, int], timeout: float, source: Any = None) -> socket.socket:
    """Connects to the very addresses that were checked, so a name cannot change its answer in between."""
    host, port = target
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if refused := [address for address in addresses if not is_allowed(address, allow_private)]:
        way_out = "; if you trust the manifest, give --allow-private-urls" if is_allowed(refused[0], True) else ""
        raise RowError(f"refused URL: {host} is not a public address{way_out}")
    for address in addresses[:-1]:
        try:
            return socket.create_connection((address, port), timeout)
        except OSError:
            continue
    return socket.create_connection((addresses[-1], port), timeout)


@functools.cache
def _tls() -> ssl.SSLContext:
    return ssl.create_default_context()


def download(url: str, name: str, sink: IO[bytes], allow_private: bool = False) -> None:
    """Write the body at `url` to `sink`, or raise a `RowError` that calls it `name`."""
    for pause in (*_PAUSES, None):
        try:
            sink.seek(0)
            sink.truncate()
            return _follow(url, name, sink, allow_private)
        except RowError:
            raise
        except ssl.SSLCertVerificationError as error:
            raise RowError(f"download failed: {name}: {error.verify_message}") from None
        except (ValueError, http.client.InvalidURL):
            # The library's message would quote the URL's credentials.
            raise RowError(f"download failed: {name} is not a valid URL") from None
        except (OSError, http.client.HTTPException) as error:
            if pause is None:
                raise RowError(f"download failed: {name}: {error}") from None
            time.sleep(pause)


def _follow(url: str, name: str, sink: IO[bytes], allow_private: bool) -> None:
    for _ in range(_MAX_REDIRECTS):
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise RowError(f"refused URL: {name} leads to no http or https address")
        connection = (
            http.client.HTTPSConnection(parts.hostname, parts.port or 443, timeout=_SILENT_SECONDS, context=_tls())
            if parts.scheme == "https"
            else http.client.HTTPConnection(parts.hostname, parts.port or 80, timeout=_SILENT_SECONDS)
        )
        connection._create_connection = functools.partial(_connect, allow_private)  # type: ignore[attr-defined]
        headers = {"User-Agent": "pnm-ray"}
        if parts.username:
            login = unquote(f"{parts.username}:{parts.password or ''}")
            headers["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()
        path = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        try:
            connection.request("GET", quote(path, safe="%/?=&:+,;@!$'()*[]"), headers=headers)
            with connection.getresponse() as response:
                if response.status not in _REDIRECTS:
                    return _save(response, name, sink)
                url = urljoin(url, response.getheader("Location", ""))
        finally:
            connection.close()
    raise RowError(f"download failed: {name} redirects over {_MAX_REDIRECTS} times")


def _save(response: http.client.HTTPResponse, name: str, sink: IO[bytes]) -> None:
    if response.status == 429 or response.status >= 500:
        raise ConnectionError(f"HTTP {response.status}")
    if response.status != 200:
        raise RowError(f"download failed: {name}: HTTP {response.status}")
    deadline = time.monotonic() + _MAX_DOWNLOAD_SECONDS
    # `length` counts down the bytes that the server still owes.
    while sink.tell() + (response.length or 0) <= MAX_DOWNLOAD_BYTES:
        if time.monotonic() > deadline:
            raise RowError(f"download failed: {name} took over {_MAX_DOWNLOAD_SECONDS // 60} minutes")
        if not sink.write(response.read1(1 << 20)):
            if response.length:
                raise ConnectionError("the server stopped early")
            return
    raise RowError(f"audio too large: {name} is over {MAX_DOWNLOAD_BYTES >> 30} GB")
