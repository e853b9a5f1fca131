"""Every trainer and kit command writes through `TrainOutput`, which keeps the rule against data loss."""

import pytest

from pnm_ray.errors import PnmError
from pnm_ray.folders import refuse_unfinished
from pnm_ray.run.train_output import TrainOutput


def run(tmp_path, version, overwrite=False, reads=(), fails=False):
    job = {"job": "toy", "options": {"version": version}, "input": ""}
    with TrainOutput.at(str(tmp_path / "out")).hold(job, overwrite, reads) as output:
        if output.finished_summary():
            return "finished"
        output.begin()
        resumed = output.checkpoint_name() is not None
        (made := tmp_path / f"made-{version}").mkdir(exist_ok=True)
        (made / "README.md").write_text(version)
        (made / f"{version}.bin").write_text(version)
        output.save_checkpoint(made, [])
        if fails:
            raise PnmError("out of luck")
        output.publish(made, {"version": version})
        return "resumed" if resumed else "trained"


def visible(tmp_path):
    return {path.name: path.read_text() for path in (tmp_path / "out").iterdir() if not path.name.startswith("_")}


def test_the_old_model_stays_whole_until_the_new_one_is_done(tmp_path):
    run(tmp_path, "old")
    (tmp_path / "out/notes.txt").write_text("mine")
    with pytest.raises(PnmError, match="out of luck"):
        run(tmp_path, "new", overwrite=True, fails=True)
    refuse_unfinished(str(tmp_path / "out"))
    assert visible(tmp_path) == {"README.md": "old", "old.bin": "old", "notes.txt": "mine"}
    assert [run(tmp_path, "old"), run(tmp_path, "new"), run(tmp_path, "new")] == ["finished", "resumed", "finished"]
    assert visible(tmp_path) == {"README.md": "new", "new.bin": "new", "notes.txt": "mine"}
    assert not (tmp_path / "out/_next").exists()


def test_an_edited_file_is_never_replaced(tmp_path):
    run(tmp_path, "old")
    (tmp_path / "out/README.md").write_text("OLD")
    with pytest.raises(PnmError, match="was changed after pnm wrote it"):
        run(tmp_path, "new", overwrite=True)
    assert visible(tmp_path) == {"README.md": "OLD", "old.bin": "old"}


def test_nothing_that_the_job_reads_is_replaced_under_any_name(tmp_path):
    run(tmp_path, "old")
    (tmp_path / "link").symlink_to(tmp_path / "out")
    with pytest.raises(PnmError, match="the job reads"):
        run(tmp_path, "new", overwrite=True, reads=[tmp_path / "link/old.bin"])


@pytest.mark.parametrize("name", ["README.md", "_work/mine.txt"])
def test_a_folder_of_somebody_else_is_refused(tmp_path, name):
    (tmp_path / "out" / name).parent.mkdir(parents=True)
    (tmp_path / "out" / name).write_text("mine")
    with pytest.raises(PnmError, match="did not write"):
        run(tmp_path, "new", overwrite=True)
