import errno
import json
import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pnm_ray import storage
from pnm_ray.corpus import output as output_module
from pnm_ray.errors import PnmError
from pnm_ray.run.job import run_job
from pnm_ray.run.options import RunOptions
from tests.toy import Shout, numbered_lines, read_parts, shout

SMALL = 0.001


@pytest.fixture
def source(tmp_path):
    numbered_lines(tmp_path / "in.txt", 500)
    return tmp_path / "in.txt"


def snapshot(folder, pattern="*"):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.rglob(pattern) if path.is_file()}


def interrupt(monkeypatch, source, output):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setenv("TOY_STOP_AT", "line number 300")
        shout(source, output, shard_mb=SMALL)


def test_each_failure_is_one_row_with_its_line(tmp_path):
    lines = numbered_lines(tmp_path / "in.txt", 500, at_7="raise!", at_400="refuse!")
    summary = shout(tmp_path / "in.txt", tmp_path / "out", shard_mb=SMALL)
    table = read_parts(tmp_path / "out")
    assert table["decoded"].to_pylist() == [None if "!" in line else line.upper() for line in lines]
    errors = ["ValueError: asked to (in.txt, line 7)", "refused: asked to (in.txt, line 400)"]
    assert table["error"].drop_null().to_pylist() == errors
    assert (summary["rows"], summary["failures"]) == (500, {"ValueError": 1, "refused": 1})
    assert summary["counts"]["initials"] == {"total": 499, "commonest": {"l": 498, "r": 1}}
    assert json.loads((tmp_path / "out/_summary.json").read_text()) == summary
    assert all(path.name.startswith(("_", "part-")) for path in (tmp_path / "out").iterdir())


def test_a_rerun_finishes_without_redoing_shards(source, tmp_path, monkeypatch):
    out = tmp_path / "out"
    interrupt(monkeypatch, source, out)
    done = snapshot(out, "part-*")
    assert done and (out / "_UNFINISHED").exists() and not (out / "_summary.json").exists()
    with pytest.raises(PnmError, match="unfinished"):
        shout(out, tmp_path / "next", prefix="x_")
    summary = shout(source, out, shard_mb=SMALL)
    assert (summary["rows"], summary["resumed_shards"]) == (500, len(done))
    assert done.items() <= snapshot(out).items() and not (out / "_UNFINISHED").exists()
    assert read_parts(out)["text"].to_pylist() == source.read_text().splitlines()


def test_a_single_file_appears_only_when_whole(source, tmp_path, monkeypatch):
    out = tmp_path / "out.jsonl"
    interrupt(monkeypatch, source, out)
    assert not out.exists()
    assert shout(source, out, shard_mb=SMALL)["resumed_shards"] > 0
    assert [json.loads(line)["text"] for line in out.open()] == source.read_text().splitlines()
    before = snapshot(tmp_path, "out.jsonl")
    shout(source, out, shard_mb=SMALL)
    assert snapshot(tmp_path, "out.jsonl") == before
    out.unlink()
    assert shout(source, out, shard_mb=SMALL)["rows"] == len(out.read_text().splitlines()) == 500


def test_a_deleted_part_is_written_again(source, tmp_path):
    shards = shout(source, tmp_path / "out", shard_mb=SMALL)["shards"]
    (tmp_path / "out/part-00000002.parquet").unlink()
    assert shout(source, tmp_path / "out", shard_mb=SMALL)["resumed_shards"] == shards - 1
    assert len(read_parts(tmp_path / "out")) == 500


def test_other_input_or_options_are_refused_untouched(source, tmp_path):
    out, suffix = tmp_path / "out", tmp_path / "suffix"
    suffix.write_text("!")
    task = Shout(suffix_file=str(suffix))
    shout(source, out, task)
    before = snapshot(out)
    suffix.write_text("?")
    with pytest.raises(PnmError, match=r"other options \(suffix_file was"):
        shout(source, out, task)
    suffix.write_text("!")
    status = source.stat()
    source.write_text(source.read_text().replace("number 250", "NUMBER 250"))
    os.utime(source, ns=(status.st_atime_ns, status.st_mtime_ns))
    with pytest.raises(PnmError, match="other input"):
        shout(source, out, task)
    assert snapshot(out) == before


def test_overwrite_removes_only_what_pnm_wrote(source, tmp_path):
    out = tmp_path / "out"
    shout(source, out, shard_mb=SMALL)
    (out / "notes.txt").write_text("mine")
    source.write_text("short\n")
    shout(source, out, overwrite=True)
    assert read_parts(out)["decoded"].to_pylist() == ["SHORT"]
    assert (out / "notes.txt").read_text() == "mine"


def test_other_peoples_files_are_never_replaced(source, tmp_path):
    (tmp_path / "spark").mkdir()
    (tmp_path / "spark/part-00000000.parquet").write_text("theirs")
    (tmp_path / "old.csv").write_text("text\na\n")
    (tmp_path / "spark/notes").write_text("mine")
    before = snapshot(tmp_path, "*.*")
    for arguments, overwrite, message in [
        ((source, tmp_path / "spark"), False, "did not write"),
        ((source, tmp_path / "spark"), True, "did not write"),
        ((source, tmp_path / "old.csv"), False, "exists"),
        ((source, tmp_path / "old.csv"), True, "no record"),
        ((tmp_path / "old.csv", tmp_path / "old.csv"), True, "same as INPUT"),
        ((source, tmp_path / "spark/notes"), True, "is a file"),
    ]:
        with pytest.raises(PnmError, match=message):
            shout(*arguments, overwrite=overwrite)
    assert snapshot(tmp_path, "*.*") == before


@pytest.mark.parametrize("name", ["out", "out.jsonl"])
def test_an_output_inside_the_input_folder_is_not_input(source, name):
    shout(source.parent, source.parent / name)
    assert shout(source.parent, source.parent / name)["rows"] == 500


def test_an_input_file_among_others_is_not_overwritten(source):
    (source.parent / "more.csv").write_text("text\nmine\n")
    with pytest.raises(PnmError, match="one of the input's files"):
        shout(source.parent, source.parent / "more.csv", overwrite=True)
    assert (source.parent / "more.csv").read_text() == "text\nmine\n"


def test_a_clash_names_the_way_out(tmp_path):
    (tmp_path / "a.csv").write_text("text,error\na,typo\n")
    with pytest.raises(PnmError, match="--prefix shout_"):
        shout(tmp_path / "a.csv", tmp_path / "out")
    shout(tmp_path / "a.csv", tmp_path / "out", prefix="new_")
    assert read_parts(tmp_path / "out").to_pylist() == [
        {"text": "a", "error": "typo", "new_decoded": "A", "new_error": None}
    ]


def test_an_earlier_jobs_errors_are_carried_on(tmp_path):
    (tmp_path / "a.csv").write_text("text,phonemes,skipped,error\na,AH,[],\nb,,,too long (x)\nrefuse!,R,[],\n")
    shout(tmp_path / "a.csv", tmp_path / "out")
    errors = [None, "too long (x)", "refused: asked to (a.csv, line 4)"]
    assert read_parts(tmp_path / "out")["error"].to_pylist() == errors


def test_a_second_run_at_once_is_refused(source, tmp_path):
    refusals = []

    def start_twin(done, total):
        with pytest.raises(PnmError, match="another run") as refusal:
            shout(source, tmp_path / "out")
        refusals.append(refusal)

    run_job(Shout(), str(source), str(tmp_path / "out"), RunOptions(runner="local"), start_twin)
    assert refusals and len(read_parts(tmp_path / "out")) == 500


def test_input_that_changes_during_a_run_stops_it(source, tmp_path):
    def edit(done, total):
        source.write_text(source.read_text().replace("line", "LINE"))

    with pytest.raises(PnmError, match="changed while"):
        run_job(Shout(), str(source), str(tmp_path / "out"), RunOptions(runner="local"), edit)


def test_a_full_disk_leaves_no_half_part(source, tmp_path, monkeypatch):
    def fill(table, file_format, sink, first):
        sink.write(b"PAR1")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(output_module, "write_part", fill)
        shout(source, tmp_path / "out")
    assert not [*(tmp_path / "out").glob("part-*"), *(tmp_path / "out").glob("_tmp*")]
    assert shout(source, tmp_path / "out")["rows"] == 500


def test_a_row_that_kills_the_process_is_one_error_on_the_rerun(tmp_path):
    numbered_lines(tmp_path / "in.txt", 4, at_3="crash!")
    script = "import sys; from tests.toy import shout; shout(*sys.argv[1:])"
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "in.txt", tmp_path / "out"]).returncode < 0
    assert shout(tmp_path / "in.txt", tmp_path / "out")["failures"] == {"crashes its worker": 1}
    assert read_parts(tmp_path / "out")["decoded"].is_null().to_pylist() == [False, False, True, False]


def test_listed_input_is_sharded_like_a_file(tmp_path):
    class Listed(Shout):
        def list_input(self, source, encoding):
            return pa.table({"text": [f"row {number}" for number in range(100)]})

    assert shout(tmp_path, tmp_path / "out", Listed(), shard_mb=SMALL)["shards"] > 1
    assert read_parts(tmp_path / "out")["decoded"].to_pylist() == [f"ROW {number}" for number in range(100)]


@pytest.mark.parametrize("name", ["out", "out.parquet"])
def test_s3_in_and_out_with_resume(bucket, source, tmp_path, monkeypatch, name):
    storage.write_bytes(f"{bucket}/my corpus/é.txt", source.read_bytes())
    interrupt(monkeypatch, f"{bucket}/my corpus/*.txt", f"{bucket}/{name}")
    assert shout(f"{bucket}/my corpus", f"{bucket}/{name}", shard_mb=SMALL)["resumed_shards"] > 0
    with pytest.raises(PnmError, match="other options"):
        shout(f"{bucket}/my corpus", f"{bucket}/{name}", shard_mb=SMALL, prefix="x_")
    shout(f"{bucket}/{name}", tmp_path / "back", prefix="again_")
    assert read_parts(tmp_path / "back")["decoded"].to_pylist() == source.read_text().upper().splitlines()


def test_credentials_in_a_url_are_refused_and_not_repeated(tmp_path):
    for url in ("s3://key:hunter2@bucket/a.txt", "https://me:hunter2@127.0.0.1/a.txt?signature=hunter2"):
        with pytest.raises(PnmError) as refusal:
            shout(url, tmp_path / "out")
        assert "hunter2" not in str(refusal.value)


def test_a_run_stops_when_another_overwrites_its_s3_output(bucket, source):
    def overwrite(done, total):
        if 0 < done < total:
            shout(source, f"{bucket}/out", overwrite=True, prefix="x_")

    with pytest.raises(PnmError, match="overwritten by another run"):
        run_job(Shout(), str(source), f"{bucket}/out", RunOptions(runner="local", shard_mb=SMALL), overwrite)
    assert output_module.Output.at(f"{bucket}/out").parts() == {0}


def test_parquet_input_is_known_by_its_content_not_its_time(tmp_path):
    source = tmp_path / "in.parquet"
    pq.write_table(pa.table({"text": ["aa", "bb", "zz"]}), source)
    shout(source, tmp_path / "out")
    os.utime(source, ns=(0, 0))
    assert shout(source, tmp_path / "out")["resumed_shards"] == 1
    pq.write_table(pa.table({"text": ["aa", "cc", "zz"]}), source)
    os.utime(source, ns=(0, 0))
    with pytest.raises(PnmError, match="other input"):
        shout(source, tmp_path / "out")
