import os
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pnm_ray import storage, stores
from pnm_ray.errors import PnmError
from tests import stand_ins
from tests.toy import read_parts, shout


@pytest.fixture
def hub(tmp_path, monkeypatch):
    (tmp_path / "set/data").mkdir(parents=True)
    (tmp_path / "set/README.md").write_text("About")
    (tmp_path / "set/lines.txt").write_text("".join(f"line {number}\n" for number in range(2000)))
    for split in ("test", "train"):
        pq.write_table(pa.table({"text": [split]}), tmp_path / f"set/data/{split}-00000-of-00001.parquet")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    with stand_ins.hub(tmp_path / "set", "hf_test") as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


@pytest.mark.parametrize("path", ["/data", "/data/*.parquet", "@v1/data", "@refs%2Fconvert%2Fparquet/**/*.parquet"])
def test_a_hub_dataset_is_read_with_its_splits(hub, tmp_path, path):
    shout(f"hf://datasets/org/set{path}", tmp_path / "out")
    assert read_parts(tmp_path / "out").select(["split", "decoded"]).to_pydict() == {
        "split": ["test", "train"],
        "decoded": ["TEST", "TRAIN"],
    }


def test_a_hub_file_is_read_in_ranges_and_resumed(hub, tmp_path):
    shards = shout("hf://datasets/org/set/lines.txt", tmp_path / "out", shard_mb=0.002)["shards"]
    assert read_parts(tmp_path / "out")["text"].to_pylist() == [f"line {number}" for number in range(2000)]
    assert shards > 5 and hub.bytes_sent < 3 * (tmp_path / "set/lines.txt").stat().st_size
    assert shout("hf://datasets/org/set/lines.txt", tmp_path / "out", shard_mb=0.002)["resumed_shards"] == shards


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("hf://datasets/org/set/absent.txt", "out", "no such file"),
        ("hf://datasets/org/private", "out", "HF_TOKEN"),
        ("hf://datasets/org", "out", "names no repository"),
        ("hf://datasets/org/set", "hf://datasets/org/set/out", "only reads from the hub"),
    ],
)
def test_the_hubs_refusals_name_their_cause(hub, tmp_path, monkeypatch, source, output, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PnmError, match=message):
        shout(source, output)


def read_from(server, **environment):
    with mock.patch.dict(os.environ, {"AWS_ENDPOINT_URL": server.url, **environment}):
        return storage.read_bytes("s3://corpus/a.txt")


def keys(name, prefix=""):
    return {f"{prefix}AWS_ACCESS_KEY_ID": name, f"{prefix}AWS_SECRET_ACCESS_KEY": "secret"}


@pytest.mark.parametrize("own", [{}, keys("narrow-role")])
def test_a_public_bucket_is_read_without_being_asked(own):
    with stand_ins.guarded_bucket(b"text", lambda key, payer: key is None) as server:
        assert read_from(server, **own) == b"text"


def test_a_requester_pays_bucket_is_read_only_once_its_charges_are_accepted():
    with stand_ins.guarded_bucket(b"text", lambda key, payer: key and payer) as server:
        with pytest.raises(PermissionError, match="AWS_REQUEST_PAYER=requester"):
            read_from(server, **keys("me"))
        assert read_from(server, **keys("me"), AWS_REQUEST_PAYER="requester") == b"text"


def test_a_workers_own_identity_comes_before_the_drivers_keys(tmp_path):
    with mock.patch.dict(os.environ, keys("driver")):
        lent = stores.settings_to_lend()
    assert not any(name.startswith("AWS_") for name in lent)
    (tmp_path / "credentials").write_text("[default]\naws_access_key_id = worker\naws_secret_access_key = secret\n")
    (tmp_path / "config").write_text("")
    own = {"AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "credentials"), "AWS_CONFIG_FILE": str(tmp_path / "config")}
    for number, (admitted, used) in enumerate([({"worker", "driver"}, "worker"), ({"driver"}, "driver")]):
        with stand_ins.guarded_bucket(b"text", lambda key, payer, admitted=admitted: key in admitted) as server:
            # Named in the configuration, the stand-in passes for AWS itself.
            (tmp_path / "config").write_text(f"[default]\nendpoint_url = {server.url}\n")
            with mock.patch.dict(os.environ, own | lent | {"AWS_TEST_ROUND": str(number)}):
                assert storage.read_bytes("s3://corpus/a.txt") == b"text"
        assert server.keys_seen[-1] == used


def test_five_terabytes_fit_in_s3s_parts():
    written = parts = 0
    while written < 5 << 40:
        written, parts = written + stores.part_bytes(written), parts + 1
    assert parts <= 10_000 and stores.part_bytes(written) <= 5 << 30


def test_an_uploads_parts_grow(bucket, monkeypatch):
    monkeypatch.setattr(stores, "_PART_SHARE", 1.5)
    with storage.open_atomic(f"{bucket}/big") as file:
        for _ in range(40):
            file.write(bytes(1 << 20))
    entry = storage.stat(f"{bucket}/big")
    assert entry.size == 40 << 20 and entry.version.endswith('-3"')
