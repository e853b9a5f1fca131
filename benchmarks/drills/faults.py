"""Each drill disturbs a labelling job, and checks its finished output against the undisturbed one, byte for byte."""

import functools
import signal
import subprocess
import time

from benchmarks.drills.site import BUCKET, Site, dolly
from benchmarks.harness import PNM, run_process
from pnm_ray import storage
from tests.loopback import wait_for

CORPUS = f"{BUCKET}/corpus"
OPTIONS = ("--shard-mb", "0.25")


def parts(output: str) -> dict[str, str]:
    """Each part's name and the digest of its bytes."""
    entries = storage.outlast_outage(lambda: storage.list_files(output))
    return {entry.url[-21:]: entry.version for entry in entries if "/part-" in entry.url}


@functools.cache
def undisturbed() -> dict[str, str]:
    for copy in range(3):
        storage.write_bytes(f"{CORPUS}/{copy}.txt", dolly())
    run_process(*PNM, "label", CORPUS, f"{BUCKET}/undisturbed", *OPTIONS, "--runner", "local")
    return parts(f"{BUCKET}/undisturbed")


def start(site: Site, output: str) -> subprocess.Popen[bytes]:
    undisturbed()
    return site.start_driver("label", CORPUS, output, *OPTIONS)


def wait_for_a_new_part(driver: subprocess.Popen[bytes], output: str) -> None:
    before = len(parts(output))
    wait_for(lambda: time.sleep(0.3) or driver.poll() is not None or len(parts(output)) > before, "a part", 600)


def is_finished(output: str) -> bool:
    return bool(storage.stat(f"{output}/_summary.json")) and not storage.stat(f"{output}/_UNFINISHED")


def check_finished(output: str) -> None:
    assert is_finished(output) and parts(output) == undisturbed()


def outage(site: Site) -> str:
    output = f"{BUCKET}/outage"
    driver = start(site, output)
    wait_for_a_new_part(driver, output)
    site.s3.stop()
    time.sleep(60)
    site.s3.start()
    site.expect(driver, 0)
    check_finished(output)
    return "the job outlasted 60 s without S3"


def interrupt(site: Site) -> str:
    output = f"{BUCKET}/interrupted"
    driver = start(site, output)
    wait_for_a_new_part(driver, output)
    driver.send_signal(signal.SIGINT)
    site.expect(driver, 130)
    assert not is_finished(output)
    site.expect(site.start_driver("decode", output, f"{BUCKET}/never"), 2, "unfinished")
    site.expect(start(site, output), 0, "were already done")
    check_finished(output)
    return "status 130, refused as input, then resumed"


def twins(site: Site) -> str:
    output = f"{BUCKET}/twins"
    assert [driver.wait(1800) for driver in [start(site, output), start(site, output)]] == [0, 0]
    check_finished(output)
    return "both ended with status 0, on one whole output"


def changed_input(site: Site) -> str:
    source, output = f"{BUCKET}/changing.txt", f"{BUCKET}/changed"
    storage.write_bytes(source, dolly())
    driver = site.start_driver("label", source, output, *OPTIONS)
    wait_for_a_new_part(driver, output)
    driver.send_signal(signal.SIGINT)
    driver.wait()
    storage.write_bytes(source, dolly().replace(b" cat ", b" dog ", 1))
    before = storage.list_files(output)
    site.expect(site.start_driver("label", source, output, *OPTIONS), 2, "made from other input")
    assert storage.list_files(output) == before
    return "refused, and the output untouched"


def full_disk(site: Site) -> str:
    undisturbed()
    disk = site.private / "disk"
    disk.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3m", "none", disk], check=True)
    try:
        arguments = ("label", CORPUS, disk / "out", *OPTIONS, "--runner", "local")
        site.expect(site.start_driver(*arguments), 2, "No space left")
        assert not is_finished(f"{disk}/out")
        subprocess.run(["mount", "-o", "remount,size=200m", disk], check=True)
        site.expect(site.start_driver(*arguments), 0, "were already done")
        for name in undisturbed():
            assert (disk / "out" / name).read_bytes() == storage.read_bytes(f"{BUCKET}/undisturbed/{name}")
    finally:
        subprocess.run(["umount", disk], check=True)
    return "a one-line error, then resumed"


def refusals(site: Site) -> str:
    undisturbed()
    site.expect(site.start_driver("label", CORPUS, f"{BUCKET}/gpus", "--gpus", 1), 2, "needs 1 GPU")
    site.expect(site.start_driver("label", CORPUS, site.private / "out"), 2, "must be on shared storage")
    (site.private / "corpus.txt").write_text("hello\n")
    site.expect(site.start_driver("label", site.private / "corpus.txt", f"{BUCKET}/x"), 2, "must be on shared storage")
    return "a GPU that cannot be had, and an INPUT or OUTPUT that workers cannot see, are errors"


def secrecy(site: Site) -> str:
    """Run it last."""
    files = [str(path) for path in [*site.logs, *site.cluster.home.glob("session_2*/logs/**/*")] if path.is_file()]
    files += [entry.url for entry in storage.list_files(BUCKET) if entry.url.endswith((".json", ".md", ".yaml"))]
    leaks = [url for url in files if site.s3.secret.encode() in storage.read_bytes(url)]
    assert not leaks, leaks
    return f"the secret key is in none of {len(files):,} logs, summaries and model cards"
