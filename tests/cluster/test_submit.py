"""Jobs submitted to a real head."""

import gzip
import json

import pytest

from tests.loopback import ROOT, LoopbackCluster
from tests.toy import read_parts


@pytest.fixture(scope="module")
def cluster():
    with LoopbackCluster(head_cpus=2) as started:
        yield started


@pytest.fixture
def corpus(request, tmp_path):
    """All of Dolly where the data sets are at hand, and else the example sentences."""
    try:
        text = gzip.decompress((request.getfixturevalue("data_dir") / "english/dolly.txt.gz").read_bytes())
    except pytest.skip.Exception:
        text = (ROOT / "examples/sentences.txt").read_bytes() * 20_000
    (tmp_path / "corpus.txt").write_bytes(text)
    return tmp_path / "corpus.txt"


def test_a_submitted_job_writes_what_an_in_process_one_does(cluster, corpus, tmp_path, pnm):
    job = cluster.submit("label", corpus, tmp_path / "submitted", "--shard-mb", 1)
    assert job.returncode == 0, job.stdout + job.stderr
    assert json.loads((tmp_path / "submitted/_summary.json").read_text())["runner"] == "ray"
    assert pnm("label", corpus, tmp_path / "here", "--runner", "local").returncode == 0
    submitted = read_parts(tmp_path / "submitted")
    assert len(submitted) == corpus.read_bytes().count(b"\n")
    assert submitted.equals(read_parts(tmp_path / "here"))


def test_output_in_the_temporary_working_directory_is_refused(cluster):
    job = cluster.submit("label", "examples/sentences.txt", "out")
    assert job.returncode != 0 and "which Ray deletes" in job.stdout
