"""Shared fixtures. The environment is set before anything imports Ray or boto, so no test reaches another host."""

import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.loopback import free_port, is_listening, wait_for

for name in [name for name in os.environ if name.startswith("AWS_") or name.lower().endswith("_proxy")]:
    del os.environ[name]
os.environ.pop("RAY_ADDRESS", None)
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    HF_HUB_OFFLINE="1",
    OMP_NUM_THREADS="1",
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    RAY_USAGE_STATS_ENABLED="0",
    RAY_USAGE_STATS_REPORT_URL="http://127.0.0.1:9/",
)
# Workers and child processes import the tests' own helpers.
os.environ["PYTHONPATH"] = str(Path(__file__).parents[1])

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    if not os.environ.get("PNM_DATA"):
        pytest.skip("needs the public data sets: set PNM_DATA to their folder")
    return Path(os.environ["PNM_DATA"])


@pytest.fixture(scope="module")
def ray_cluster():
    """A local Ray that the test process is connected to. Pass `runner="ray"` or `"local"` while it runs."""
    from pnm_ray.cluster.session import connect

    with connect():
        yield


@pytest.fixture
def pnm(capfd, monkeypatch):
    """Run `pnm ARGUMENTS` in this process; gives its returncode, stdout and stderr."""
    import io

    from pnm_ray.cli.main import main

    def run(*arguments, stdin=""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return subprocess.CompletedProcess(arguments, ended.value.code, *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def s3_endpoint():
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: is_listening(port), "the S3 server")
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


@pytest.fixture
def bucket(s3_endpoint, monkeypatch):
    """The s3:// URL of a new, empty bucket on a loopback server."""
    from pnm_ray import storage

    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", "test-key-id")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "test-secret-key")
    url = f"s3://bucket-{uuid.uuid4().hex}"
    storage.filesystem(url).mkdir(url)
    return url
