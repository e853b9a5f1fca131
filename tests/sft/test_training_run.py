"""The wiring that every training loop shares, with a loop that only counts."""

import json
import os
import signal

import pytest
import ray.cloudpickle

from pnm_ray import storage
from pnm_ray.errors import PnmError
from pnm_ray.folders import refuse_unfinished
from pnm_ray.run import train_output
from pnm_ray.run.options import RunOptions
from pnm_ray.training.recipes import Recipe
from pnm_ray.training.session import open_training
from tests.sft import counting

ray.cloudpickle.register_pickle_by_value(counting)
LOCAL = RunOptions(runner="local", gpus=0)


class Loop(Recipe):
    steps: int = 6


class Counting(Recipe):
    loop: Loop = Loop()


def train(output, data, options=LOCAL, steps=6, **config):
    seen = []
    with open_training(str(output), "count", Counting(loop={"steps": steps}), {"data": data}, options) as run:
        if run.summary is None:
            trained = run.fit(counting.count, {"steps": steps, **config}, seen.append)
            assert [report["step"] for report in trained.history] == list(range(1, steps + 1))
            run.publish(trained.checkpoint, {"steps": steps})
    return [report["step"] for report in seen]


def total(output):
    return json.loads(storage.read_bytes(f"{output}/state.json"))["total"]


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data.txt").write_text("7")
    return tmp_path / "data.txt"


@pytest.fixture(params=["local", "s3"])
def output(request, tmp_path):
    return str(tmp_path / "out") if request.param == "local" else request.getfixturevalue("bucket") + "/out"


def test_a_rerun_resumes_from_the_last_checkpoint(output, data):
    with pytest.raises(PnmError, match="stopped"):
        train(output, data, stop_at=4)
    with pytest.raises(PnmError, match="has not finished"):
        refuse_unfinished(output)
    assert train(output, data) == [3, 4, 5, 6]
    assert total(output) == 42
    refuse_unfinished(output)
    assert train(output, data) == []
    assert not [entry for entry in storage.list_files(output) if "/_checkpoints/" in entry.url]


def test_other_settings_or_data_need_overwrite_which_spares_the_users_files(output, data):
    train(output, data)
    storage.write_bytes(f"{output}/notes.txt", b"mine")
    with pytest.raises(PnmError, match=r"loop\.steps was 6"):
        train(output, data, steps=2)
    data.write_text("1")
    with pytest.raises(PnmError, match="other input"):
        train(output, data)
    assert total(output) == 42
    train(output, data, RunOptions(runner="local", overwrite=True))
    assert total(output) == 6
    assert storage.read_bytes(f"{output}/notes.txt") == b"mine"


def test_a_second_run_at_once_is_refused(output, data, monkeypatch):
    monkeypatch.setattr(train_output, "HEARTBEAT_SECONDS", 0.3)
    with (
        open_training(output, "count", Counting(), {"data": data}, LOCAL),
        pytest.raises(PnmError, match="another run"),
    ):
        train(output, data)


def test_a_dead_drivers_lease_is_taken_over(bucket, data, monkeypatch):
    monkeypatch.setattr(train_output, "HEARTBEAT_SECONDS", 0.05)
    storage.write_bytes(f"{bucket}/out/_leases/00000000", b"dead")
    storage.write_bytes(f"{bucket}/data.txt", b"2")
    train(f"{bucket}/out", f"{bucket}/data.txt")
    assert total(f"{bucket}/out") == 12


def test_a_folder_of_the_users_is_never_taken(tmp_path, data):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "state.json").write_text("mine")
    with pytest.raises(PnmError, match="pnm did not write"):
        train(tmp_path / "out", data, RunOptions(overwrite=True, runner="local"))
    with pytest.raises(PnmError, match="the job reads"):
        train(tmp_path, data)
    assert (tmp_path / "out" / "state.json").read_text() == "mine"


def test_ray_restarts_a_killed_worker_and_writes_to_s3(ray_cluster, bucket, data, tmp_path, capfd):
    marker = tmp_path / "killed"
    steps = train(f"{bucket}/out", data, RunOptions(workers=2), kill_at=4, marker=str(marker))
    assert marker.exists()
    assert steps == [1, 2, 3, 3, 4, 5, 6]
    assert total(f"{bucket}/out") == 2 * 42
    assert os.environ["AWS_SECRET_ACCESS_KEY"] not in "".join(capfd.readouterr())


def test_ray_gives_a_workers_error_as_it_is(ray_cluster, tmp_path, data):
    handler = signal.getsignal(signal.SIGINT)
    with pytest.raises(PnmError, match=r"^stopped$"):
        train(tmp_path / "out", data, RunOptions(), stop_at=1)
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (RunOptions(workers=10_000), "can never run more than"),
        (RunOptions(gpus=2), "one GPU"),
        (RunOptions(workers=2, runner="local"), "one worker"),
    ],
)
def test_impossible_requests_are_errors(ray_cluster, tmp_path, data, options, message):
    with pytest.raises(PnmError, match=message):
        train(tmp_path / "out", data, options)
    assert not (tmp_path / "out").exists()
