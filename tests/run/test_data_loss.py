"""What a row job may replace, and what it may resume."""

import json

import pyarrow.parquet as pq
import pytest

from pnm_ray import provenance, storage
from pnm_ray.errors import PnmError
from tests.run.test_job import SMALL, interrupt, snapshot
from tests.toy import Shout, numbered_lines, read_parts, shout


@pytest.fixture
def source(tmp_path):
    numbered_lines(tmp_path / "in.txt", 500)
    return tmp_path / "in.txt"


def test_the_input_is_known_under_another_name(source, tmp_path):
    shout(source, tmp_path / "real/a.csv")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    before = snapshot(tmp_path / "real")
    with pytest.raises(PnmError, match="same as INPUT"):
        shout(tmp_path / "real/a.csv", tmp_path / "link/a.csv", overwrite=True, prefix="x_")
    with pytest.raises(PnmError, match="the job reads"):
        shout(source, tmp_path / "link/a.csv", Shout(suffix_file=str(tmp_path / "real/a.csv")), overwrite=True)
    assert snapshot(tmp_path / "real") == before


def test_an_output_is_not_replaced_by_a_job_that_reads_part_of_it(source, tmp_path):
    shout(source, tmp_path / "out")
    with pytest.raises(PnmError, match="the job reads"):
        shout(tmp_path / "out/part-00000000.parquet", tmp_path / "out", overwrite=True, prefix="x_")
    with pytest.raises(PnmError, match=r"no file name|input's files"):
        shout(tmp_path / "out/part-*", tmp_path / "out", overwrite=True, prefix="x_")
    assert len(read_parts(tmp_path / "out")) == 500


@pytest.mark.parametrize("name", ["out", "out.csv"])
def test_a_job_that_cannot_start_keeps_the_earlier_output(source, tmp_path, name):
    shout(source, tmp_path / name)
    before = snapshot(tmp_path, "*.*")
    with pytest.raises(FileNotFoundError):
        shout(source, tmp_path / name, Shout(suffix_file="typo"), overwrite=True)
    assert snapshot(tmp_path, "*.*") == before


def test_a_job_that_could_not_start_is_in_nobodys_way(source, tmp_path):
    with pytest.raises(FileNotFoundError):
        shout(source, tmp_path / "out", Shout(suffix_file="typo"))
    assert shout(source, tmp_path / "out")["rows"] == 500


@pytest.mark.parametrize("overwrite", [False, True])
def test_a_corrected_file_is_kept_even_at_the_same_size(source, tmp_path, overwrite):
    out = tmp_path / "out.csv"
    shout(source, out)
    out.write_text(corrected := out.read_text().replace("LINE", "Line", 1))
    with pytest.raises(PnmError, match="was changed"):
        shout(source, out, overwrite=overwrite)
    assert out.read_text() == corrected


def test_a_corrected_part_is_kept(source, tmp_path):
    shout(source, tmp_path / "out", shard_mb=SMALL)
    part = tmp_path / "out/part-00000001.parquet"
    pq.write_table(pq.read_table(part).slice(1), part)
    before = snapshot(tmp_path, "*.*")
    with pytest.raises(PnmError, match=r"00001.parquet was changed"):
        shout(source, tmp_path / "out", overwrite=True)
    assert snapshot(tmp_path, "*.*") == before


def test_a_corrected_file_on_s3_is_kept(bucket, source):
    shout(source, f"{bucket}/out.csv")
    shout(source, f"{bucket}/out.csv", overwrite=True)
    storage.write_bytes(f"{bucket}/out.csv", storage.read_bytes(f"{bucket}/out.csv").swapcase())
    with pytest.raises(PnmError, match="was changed"):
        shout(source, f"{bucket}/out.csv", overwrite=True)


def test_an_upgrade_never_mixes_into_an_unfinished_output(source, tmp_path, monkeypatch):
    shout(source, tmp_path / "done", shard_mb=SMALL)
    interrupt(monkeypatch, source, tmp_path / "half")
    before = snapshot(tmp_path, "*.*")
    monkeypatch.setattr(provenance, "own_version", lambda: "newer")
    with pytest.raises(PnmError, match="another version of pnm_ray"):
        shout(source, tmp_path / "half", shard_mb=SMALL)
    assert shout(source, tmp_path / "done", shard_mb=SMALL)["made_by_other_models"] == ["pnm_ray"]
    assert snapshot(tmp_path, "*.*") == before
    assert shout(source, tmp_path / "half", overwrite=True)["resumed_shards"] == 0


def test_a_tasks_own_models_count_too(source, tmp_path, monkeypatch):
    monkeypatch.setattr(Shout, "models", lambda self: {"org/model": "a"})
    interrupt(monkeypatch, source, tmp_path / "out")
    assert json.loads((tmp_path / "out/_job.json").read_text())["models"]["org/model"] == "a"
    monkeypatch.setattr(Shout, "models", lambda self: {"org/model": "b"})
    with pytest.raises(PnmError, match="another version of org/model"):
        shout(source, tmp_path / "out", shard_mb=SMALL)


@pytest.mark.parametrize(
    ("name", "way_out"), [("out.txt", "redirect"), ("out.srt", "--export srt"), ("o.TextGrid", "--export textgrid")]
)
def test_a_files_name_never_becomes_a_folder(source, tmp_path, name, way_out):
    with pytest.raises(PnmError, match=way_out):
        shout(source, tmp_path / name)
    assert not (tmp_path / name).exists()


def test_json_is_one_array(source, tmp_path):
    shout(source, tmp_path / "out.json", shard_mb=SMALL)
    assert [row["text"] for row in json.loads((tmp_path / "out.json").read_text())] == source.read_text().splitlines()
    source.write_text("")
    shout(source, tmp_path / "out.json", overwrite=True)
    assert json.loads((tmp_path / "out.json").read_text()) == []


def test_an_unexpected_exception_is_not_a_finished_job(pnm, monkeypatch):
    monkeypatch.setattr("pnm_ray.run.stream.print_job", lambda *arguments: 1 / 0)
    ended = pnm("label", "-")
    assert ended.returncode == 2 and "ZeroDivisionError" in ended.stderr


@pytest.mark.parametrize("command", [(), ("label",), ("kit", "train")])
def test_short_help(pnm, command):
    ended = pnm(*command, "-h")
    assert ended.returncode == 0 and "Usage" in ended.stdout


def test_a_job_that_fails_on_every_row_replaces_nothing(pnm, tmp_path):
    (tmp_path / "in.txt").write_text("hello\nworld\n")
    assert pnm("label", tmp_path / "in.txt", tmp_path / "out.csv").returncode == 0
    before = (tmp_path / "out.csv").read_bytes()
    (tmp_path / "in.csv").write_text("text,language\nhello,tlh\nworld,tlh\n")
    done = pnm("label", tmp_path / "in.csv", tmp_path / "out.csv", "--overwrite")
    assert done.returncode == 2 and "all fail (unsupported language" in done.stderr
    assert (tmp_path / "out.csv").read_bytes() == before
