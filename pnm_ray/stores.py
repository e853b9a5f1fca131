"""The remote stores, S3 and the Hugging Face hub: their clients, and whose credentials those use."""

import functools
import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

S3, HUB = "s3://", "hf://"
PART_BYTES = 8 << 20
# S3 takes 10,000 parts. Parts of this share of what is already written reach its 5 TB in under 9,000.
_PART_SHARE = 1200
_KEYS = {"key": "AWS_ACCESS_KEY_ID", "secret": "AWS_SECRET_ACCESS_KEY", "token": "AWS_SESSION_TOKEN"}
_ENDPOINTS = ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3")
_SHARED = (*_ENDPOINTS, "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_REQUEST_PAYER", "HF_ENDPOINT", "HF_TOKEN")
# Before the names of the driver's keys on a worker, so that AWS's own search for credentials does not find them.
_LENT = "PNM_DRIVER_"

Settings = tuple[tuple[str, str], ...]
_bucket_clients: dict[tuple[Settings, str], Any] = {}


def settings_to_lend() -> dict[str, str]:
    """The variables that a driver's workers get. A path or a profile would mean nothing on another machine."""
    settings = {name: os.environ[name] for name in _SHARED if name in os.environ}
    settings |= {_LENT + name: os.environ[name] for name in _KEYS.values() if name in os.environ}
    if "huggingface_hub" in sys.modules and (token := sys.modules["huggingface_hub"].get_token()):
        settings["HF_TOKEN"] = token
    return settings


def adopt_settings(settings: Mapping[str, str]) -> None:
    """On a worker. Its own settings win."""
    for name, value in settings.items():
        os.environ.setdefault(name, value)


def filesystem(url: str) -> Any:
    if url.startswith(HUB):
        return _hub(os.environ.get("HF_ENDPOINT"))
    settings = tuple(sorted(item for item in os.environ.items() if item[0].startswith(("AWS_", _LENT))))
    key = (settings, url.split("/")[2])
    if key not in _bucket_clients:
        _bucket_clients[key] = _admitted_client(settings, url)
    return _bucket_clients[key]


@functools.cache
def _hub(endpoint: str | None) -> Any:
    from huggingface_hub import HfFileSystem

    return HfFileSystem(endpoint=endpoint, skip_instance_cache=True)


def _admitted_client(settings: Settings, url: str) -> Any:
    """The client of the first identity that the bucket admits."""
    from botocore.exceptions import NoCredentialsError

    refusals = []
    for identity in _identities(dict(settings)):
        client = _s3(settings, tuple(identity.items()))
        try:
            client.info(url.partition("*")[0])
        except FileNotFoundError:
            pass
        except (PermissionError, NoCredentialsError) as refusal:
            refusals.append(refusal)
            continue
        return client
    raise PermissionError(
        f"{url}: {refusals[0]}, and it is not public. Check the AWS_* variables or the machine's role;"
        " for a requester-pays bucket, set AWS_REQUEST_PAYER=requester to accept its charges"
    )


def _identities(settings: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    """This machine's own, which renews itself; the driver's keys, which may expire; and none, for a public bucket."""
    lent = {argument: settings[_LENT + name] for argument, name in _KEYS.items() if _LENT + name in settings}
    # A role at AWS means nothing to another store, and should not be shown to it.
    is_other_store = any(name in settings for name in _ENDPOINTS) and _KEYS["key"] not in settings
    if lent and is_other_store:
        yield lent
    yield {}
    if lent and not is_other_store:
        yield lent
    yield {"anon": True}


@functools.cache
def _s3(settings: Settings, identity: tuple[tuple[str, Any], ...]) -> Any:
    import s3fs

    return s3fs.S3FileSystem(
        **dict(identity),
        requester_pays=_requester_pays(),
        use_listings_cache=False,
        skip_instance_cache=True,
        default_block_size=PART_BYTES,
    )


def _requester_pays() -> bool:
    return os.environ.get("AWS_REQUEST_PAYER", "").lower() == "requester"


def part_bytes(written: int) -> int:
    return max(PART_BYTES, written // _PART_SHARE)


def start_upload(url: str) -> Any:
    """A file on S3, of any size, that appears when it is committed."""
    import s3fs

    class GrowingUpload(s3fs.S3File):
        def write(self, data: bytes) -> int:
            self.blocksize = part_bytes(self.tell())
            return int(super().write(data))

    return GrowingUpload(filesystem(url), url, "wb", PART_BYTES, autocommit=False, requester_pays=_requester_pays())
