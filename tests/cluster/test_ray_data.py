import pytest

import pnm_ray
from pnm_ray.errors import PnmError
from tests.toy import Shout, numbered_lines, read_parts, shout

pytestmark = pytest.mark.usefixtures("ray_cluster")


def test_ray_finishes_a_local_run_and_survives_a_crashing_row(tmp_path, monkeypatch):
    lines = numbered_lines(tmp_path / "in.txt", 60, at_50="crash!", at_55="raise!")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("TOY_STOP_AT", "line number 20")
        shout(tmp_path / "in.txt", tmp_path / "out", shard_mb=1e-4)
    summary = shout(tmp_path / "in.txt", tmp_path / "out", shard_mb=1e-4, runner="auto", workers=2)
    assert summary["runner"] == "ray" and summary["resumed_shards"] > 0
    assert summary["failures"] == {"crashes its worker": 1, "ValueError": 1}
    assert read_parts(tmp_path / "out")["decoded"].to_pylist() == [None if "!" in x else x.upper() for x in lines]


def test_gpus_that_the_cluster_cannot_have_are_an_error(tmp_path):
    numbered_lines(tmp_path / "in.txt", 1)
    with pytest.raises(PnmError, match="each worker needs 64 GPU"):
        shout(tmp_path / "in.txt", tmp_path / "out", runner="ray", gpus=64)


@pytest.mark.parametrize("runner", ["local", "ray"])
def test_a_stage_is_told_that_it_has_no_gpu(tmp_path, runner):
    (tmp_path / "in.txt").write_text("gpus?")
    shout(tmp_path / "in.txt", tmp_path / "out", runner=runner, gpus=0)
    assert float(read_parts(tmp_path / "out")["decoded"][0].as_py()) == 0
    with pytest.raises((FileNotFoundError, PnmError), match="typo"):
        shout(tmp_path / "in.txt", tmp_path / "out", Shout(suffix_file="typo"), runner=runner, overwrite=True)
    assert len(read_parts(tmp_path / "out")) == 1


def test_a_feeder_runs_in_tasks_of_its_own(tmp_path, monkeypatch):
    from pnm_ray.cluster import worker

    monkeypatch.setattr(worker, "_feeds_ahead", lambda gpus: True)
    numbered_lines(tmp_path / "in.txt", 150)
    shout(tmp_path / "in.txt", tmp_path / "out", Shout(fed=True), runner="ray")
    assert read_parts(tmp_path / "out")["decoded"].to_pylist() == ["elsewhere"] * 150


def test_a_dataset_gives_a_dataset_in_the_same_order():
    import ray.data

    texts = [f"chapter {number}" for number in range(40)]
    dataset = ray.data.from_items([{"text": text} for text in texts], override_num_blocks=8)
    assert [row["phonemes"] for row in pnm_ray.label(dataset).take_all()] == pnm_ray.label(texts)
