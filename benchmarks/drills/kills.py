"""Random kills. Every finished output must equal the undisturbed one byte for byte, with no shard done twice."""

import contextlib
import random
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import psutil

from benchmarks.drills.jobs import JOBS, Job
from benchmarks.drills.site import BUCKET, Site
from benchmarks.harness import PNM
from pnm_ray import storage

_WORKER_TITLES = ("ShardActor", "RayTrainWorker")
# Training gives up after some deaths with no checkpoint between them, and asks to be run again.
_ASKS_FOR_A_RERUN = "rerun the command to resume"


class Drill:
    """Runs a job again and again, and kills something at a random point of its output's growth."""

    def __init__(self, job: Job, start: Callable[[], subprocess.Popen[bytes]], log: Callable[[], str]) -> None:
        self.job, self._start, self._log = job, start, log
        self.chance = random.Random()
        self.killed: Counter[str] = Counter()
        self._pause = 0.3 if storage.is_remote(job.folder) else 0.03

    def run(self, kills: int, victims: dict[str, Callable[[], bool]]) -> str:
        """`victims` each kill something other than the driver, or return False if there is none just now."""
        self.chance.seed(f"{self.job.arguments[0]} {kills}")
        self.driver = self._start()
        changes = self._watch(1 << 30)
        assert self.driver.returncode == 0, self._log()
        undisturbed, outputs = self.job.results(), 0
        assert undisturbed
        while self.killed.total() < kills:
            self.job.remove_output()
            self._disturb(kills, victims, longest_wait=max(2, changes // 3))
            results = self.job.results()
            assert results == undisturbed, sorted({name for name, _ in results.items() ^ undisturbed.items()})
            outputs += 1
        counts = ", ".join(f"{count} {victim}s" for victim, count in sorted(self.killed.items()))
        return f"{counts}; {outputs} outputs of {len(undisturbed)} files, all identical"

    def _disturb(self, kills: int, victims: dict[str, Callable[[], bool]], longest_wait: int) -> None:
        self.driver, committed = self._start(), {}
        while True:
            # A wait for no change kills the job while it starts or recovers.
            wait = 0 if self.chance.random() < 0.15 else self.chance.randint(1, longest_wait)
            self._watch(wait if self.killed.total() < kills else 1 << 30)
            time.sleep(self.chance.uniform(0, 2 * self._pause if wait else 2))
            now = self.job.committed_shards()
            assert all(now.get(url, version) == version for url, version in committed.items()), "a shard was redone"
            committed |= now
            if self.driver.poll() == 0:
                return
            if self.driver.poll() is not None:
                assert self.job.arguments[0] == "train" and _ASKS_FOR_A_RERUN in self._log(), self._log()
                self.driver = self._start()
                continue
            victim = self.chance.choice(["driver", *victims])
            self.killed[victim] += victims.get(victim, self._kill_driver)()

    def _kill_driver(self) -> bool:
        self.driver.kill()
        was_running = self.driver.wait() != 0
        self.driver = self._start()
        return was_running

    def _watch(self, changes: int) -> int:
        """Wait until the output has changed so many times, or the driver has ended. Returns the changes seen."""
        seen, files, deadline = 0, self.job.files(), time.monotonic() + 1800
        while seen < changes and self.driver.poll() is None:
            assert time.monotonic() < deadline, f"the job hangs:\n{self._log()}"
            time.sleep(self._pause)
            before, files = files, [entry for entry in self.job.files() if "/_leases/" not in entry.url]
            seen += files != before
        return seen


def kill_in_process(name: str, kills: int) -> str:
    """The command alone, on a local folder."""
    with tempfile.TemporaryDirectory(prefix="pnm-kills-") as root:
        job, log = JOBS[name](root), Path(root, "log")

        def start() -> subprocess.Popen[bytes]:
            with log.open("wb") as sink:
                return subprocess.Popen([*PNM, *map(str, job.arguments), "--runner", "local"], stdout=sink, stderr=sink)

        return Drill(job, start, lambda: log.read_text()[-4000:]).run(kills, {})


def kill_on_cluster(site: Site, name: str, kills: int) -> str:
    """Actors, worker nodes and drivers, from S3 to S3."""
    job = JOBS[name](f"{BUCKET}/kills")
    drill = Drill(job, lambda: site.start_driver(*job.arguments), lambda: site.logs[-1].read_text()[-4000:])

    def kill_actor() -> bool:
        for actor in drill.chance.sample(alive := _actors(site), len(alive)):
            with contextlib.suppress(psutil.NoSuchProcess):
                actor.kill()
                return True
        return False

    def kill_node() -> bool:
        site.cluster.kill_node(drill.chance.choice(site.cluster.nodes[1:]))
        site.add_worker_node()
        return True

    return drill.run(kills, {"actor": kill_actor, "node": kill_node})


def _actors(site: Site) -> list[psutil.Process]:
    """Among the descendants of the site's own worker nodes."""
    found = []
    for node in site.cluster.nodes[1:]:
        for process in psutil.Process(node.pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                found += [process] * any(title in " ".join(process.cmdline()) for title in _WORKER_TITLES)
    return found
