"""What the drills run on: SeaweedFS, a head, and two worker nodes that cannot see the driver's files."""

import contextlib
import gzip
import json
import os
import secrets
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.harness import PNM, data_dir
from pnm_ray import storage
from tests.loopback import LoopbackCluster, free_port, kill_tree, wait_for

BUCKET = "s3://drills"


class S3Server:
    def __init__(self, folder: Path) -> None:
        self.secret = secrets.token_hex(20)
        keys = {"accessKey": "drills", "secretKey": self.secret}
        identity = {"name": "drills", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        folder.mkdir()
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        ports = {name: free_port() for name in ("master", "volume", "filer", "s3")}
        self._command = ["weed", "server", "-ip=127.0.0.1", f"-dir={folder}", "-s3", f"-s3.config={folder}/s3.json"]
        self._command += ["-s3.port.iceberg=0", "-volume.max=64", "-master.volumeSizeLimitMB=1024"]
        for name, port in ports.items():
            self._command += [f"-{name}.port={port}", f"-{name}.port.grpc={free_port()}"]
        self.env = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{ports['s3']}",
            "AWS_ACCESS_KEY_ID": "drills",
            "AWS_SECRET_ACCESS_KEY": self.secret,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    def start(self) -> None:
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_for(self._takes_writes, "SeaweedFS")

    def _takes_writes(self) -> bool:
        try:
            storage.filesystem(BUCKET).makedirs(BUCKET, exist_ok=True)
            storage.write_bytes(f"{BUCKET}/probe", b"x" * 4096)
        except Exception:
            return False
        return True

    def stop(self) -> None:
        kill_tree(self._process.pid)
        self._process.wait()


@dataclass
class Site:
    s3: S3Server
    cluster: LoopbackCluster
    # A folder that only the driver's node has.
    private: Path
    logs: list[Path] = field(default_factory=list)

    def add_worker_node(self) -> None:
        # Each node also unpacks a job's code for itself: in one folder, they would delete each other's.
        unpacked = self.cluster.home / "session_latest/runtime_resources"
        unpacked.mkdir(exist_ok=True)
        hide = f'mount -t tmpfs none {self.private} && mount -t tmpfs none {unpacked} && exec "$@"'
        self.cluster.add_node(wrapper=["unshare", "--mount", "sh", "-c", hide, "node"])

    def start_driver(self, *arguments: object) -> subprocess.Popen[bytes]:
        self.logs.append(self.private / f"driver-{len(self.logs)}.log")
        with self.logs[-1].open("wb") as log:
            command = [*PNM, *map(str, arguments)]
            env = self.cluster.driver_env()
            return subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)

    def expect(self, driver: subprocess.Popen[bytes], status: int, message: str = "") -> None:
        ended, log = driver.wait(1800), self.logs[-1].read_text()
        assert ended == status and message in log and "Traceback" not in log, f"status {ended}:\n{log[-4000:]}"


def dolly() -> bytes:
    return gzip.decompress((data_dir() / "english/dolly.txt.gz").read_bytes())


@contextlib.contextmanager
def open_site() -> Iterator[Site]:
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pnm-drills-")))
        s3 = S3Server(folder / "s3")
        os.environ.update(s3.env)
        s3.start()
        stack.callback(s3.stop)
        site = Site(s3, stack.enter_context(LoopbackCluster(head_cpus=0)), folder / "private")
        site.private.mkdir()
        site.add_worker_node()
        site.add_worker_node()
        yield site
