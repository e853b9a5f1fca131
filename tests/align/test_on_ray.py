import dataclasses

import pyarrow as pa
import pytest

import pnm_ray
from pnm_ray.alignment.task import AlignTask
from pnm_ray.cluster.executor import RayExecutor
from pnm_ray.errors import PnmError
from pnm_ray.run.api import apply_to_table
from pnm_ray.run.job import run_job
from pnm_ray.run.options import RunOptions
from pnm_ray.run.plan import plan_job
from tests.align.speech import EXAMPLE, TEXT, read_rows, save, write_rows


def planned(path, rows, **options):
    return plan_job(AlignTask(**options), str(write_rows(path, rows)), RunOptions(), None).layout.task


def test_gpus_are_asked_for_only_by_qwen3(tmp_path):
    rows = [{"audio": str(EXAMPLE), "text": TEXT, "language": name} for name in ("English", "fr")]
    assert not planned(tmp_path / "in.jsonl", rows).wants_gpu()
    assert planned(tmp_path / "in.jsonl", rows, engine="qwen3").wants_gpu()


def test_a_worker_that_cannot_see_the_audio_stops_at_once(tmp_path):
    task = planned(tmp_path / "in.jsonl", [{"audio": save(tmp_path / "a.wav"), "text": TEXT}])
    (tmp_path / "a.wav").unlink()
    with pytest.raises(PnmError, match=r"cannot see .*a\.wav, though the driver can"):
        task.build()
    table = pa.table({"audio": [f"{number}.wav" for number in range(50)], "text": [TEXT] * 50})
    with pytest.raises(PnmError, match="every node must see the audio"):
        apply_to_table(AlignTask(lazy_input=True), table)


@pytest.mark.usefixtures("ray_cluster")
def test_fed_workers_with_a_shipped_checkpoint_give_the_local_result(tmp_path, checkpoint, monkeypatch):
    from pnm_ray.cluster import shipping, worker

    pack = shipping.Parcel.pack
    monkeypatch.setattr(worker, "_feeds_ahead", lambda gpus: True)
    monkeypatch.setattr(shipping.Parcel, "pack", lambda path: dataclasses.replace(pack(path), node="another"))
    rows = [{"audio": str(EXAMPLE), "text": text, "lang": "fr"} for text in ("uno dos", "...", "tres")]
    manifest = str(write_rows(tmp_path / "in.jsonl", [*rows, {"audio": str(EXAMPLE), "text": TEXT}]))
    for runner in ("local", "ray"):
        run_job(
            AlignTask(model=checkpoint),
            manifest,
            f"{tmp_path}/{runner}.jsonl",
            RunOptions(runner=runner),
            cluster=RayExecutor(),
        )
    rows = read_rows(tmp_path / "ray.jsonl")
    assert rows == read_rows(tmp_path / "local.jsonl") and [bool(row["error"]) for row in rows] == [0, 1, 0, 0]


@pytest.mark.usefixtures("ray_cluster")
def test_a_dataset_finds_paths_from_the_callers_folder(monkeypatch, clean):
    import ray.data

    monkeypatch.chdir(EXAMPLE.parent)
    dataset = ray.data.from_arrow(pa.table({"audio": [EXAMPLE.name, "gone.wav"], "text": [TEXT] * 2}))
    good, bad = pnm_ray.align(dataset).take_all()
    assert list(good["words"]) == clean["words"] and bad["error"].startswith("missing audio")
