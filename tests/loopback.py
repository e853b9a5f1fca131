"""A real Ray head and worker nodes on loopback, for the tests and the drills."""

import contextlib
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
# Ray swaps 127.0.0.1 for the machine's outer address, but leaves the other loopback addresses alone.
HOST = "127.0.0.2" if sys.platform == "linux" else "127.0.0.1"
RAY = (sys.executable, "-m", "ray.scripts.scripts")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.05)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def kill_tree(pid):
    """End a process that was started here, with its descendants, as a power cut would."""
    import psutil

    with contextlib.suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in [root, *root.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)


class LoopbackCluster(contextlib.AbstractContextManager):
    def __init__(self, head_cpus=1, env=None):
        # Short, since Ray's socket paths must fit in 107 bytes.
        self._folder = tempfile.TemporaryDirectory(prefix="pnm", dir="/tmp", ignore_cleanup_errors=True)
        self.home = Path(self._folder.name)
        # Unless its home holds this file, Ray asks the clouds' metadata addresses where it runs.
        (self.home / "ray_bootstrap_config.yaml").write_text("{}\n")
        self.port, self.dashboard_port = free_port(), free_port()
        self.env = {
            **{name: value for name, value in os.environ.items() if name != "PYTHONPATH"},
            "HOME": str(self.home),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "AWS_EC2_METADATA_DISABLED": "true",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9/",
            **(env or {}),
        }
        self.nodes = []
        self._head_cpus = head_cpus

    def __enter__(self):
        try:
            head = ["--head", f"--port={self.port}", f"--temp-dir={self.home}", "--dashboard-host=127.0.0.1"]
            ports = [f"--dashboard-port={self.dashboard_port}", f"--ray-client-server-port={free_port()}"]
            self._start(self._head_cpus, head + ports)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for node in self.nodes[::-1]:
            self.kill_node(node)
        self._folder.cleanup()

    def add_node(self, cpus=1, wrapper=()):
        """`wrapper` is a command that runs the node, such as one that hides a folder from it."""
        wrapper = [*wrapper, "env", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER=1"]
        return self._start(cpus, [f"--address={HOST}:{self.port}"], wrapper)

    def kill_node(self, node):
        kill_tree(node.pid)
        node.wait()
        self.nodes.remove(node)

    def _start(self, cpus, arguments, wrapper=()):
        log = self.home / f"node-{secrets.token_hex(4)}.log"
        command = [*wrapper, *RAY, "start", "--block", "--disable-usage-stats", f"--node-ip-address={HOST}"]
        command += [f"--num-cpus={cpus}", "--object-store-memory=200000000", "--min-worker-port=0"]
        command += ["--max-worker-port=0", f"--dashboard-agent-listen-port={free_port()}", *arguments]
        with log.open("wb") as sink:
            env = self.env | {"PYTHONUNBUFFERED": "1"}
            node = subprocess.Popen(command, env=env, stdout=sink, stderr=sink, start_new_session=True, cwd=self.home)
        self.nodes.append(node)
        wait_for(lambda: "Ray runtime started" in log.read_text() or node.poll() is not None, "a Ray node")
        assert node.poll() is None, log.read_text()
        return node

    def submit(self, job, *arguments):
        """`ray job submit` of jobs/JOB.py, to its end."""
        command = [*RAY, "job", "submit", f"--address=http://127.0.0.1:{self.dashboard_port}", "--working-dir", "."]
        command += ["--", "python", f"jobs/{job}.py", *map(str, arguments)]
        return subprocess.run(command, cwd=ROOT, env=self.env, text=True, capture_output=True, timeout=1800)

    def driver_env(self):
        """The environment of a `pnm` command that joins this cluster."""
        return self.env | {"RAY_ADDRESS": f"{HOST}:{self.port}"}
