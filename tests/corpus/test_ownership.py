import pytest

from pnm_ray.corpus.ownership import OwnedFile, OwnedFolder, refuse_overlap
from pnm_ray.errors import PnmError


def test_a_file_is_replaced_only_while_it_is_as_pnm_wrote_it(tmp_path):
    path = tmp_path / "a.csv"
    OwnedFile(path).write(b"one")
    OwnedFile(path).write(b"two")
    assert path.read_bytes() == b"two"
    early = OwnedFile(path)
    path.write_bytes(b"TWO")
    with pytest.raises(PnmError, match="was changed"):
        OwnedFile(path)
    with pytest.raises(PnmError, match="was changed"):
        early.write(b"three")
    assert path.read_bytes() == b"TWO"


def test_somebody_elses_file_is_refused(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n")
    with pytest.raises(PnmError, match="no record"):
        OwnedFile(tmp_path / "a.csv")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "a.png"
    OwnedFile(path).write(b"one")
    with pytest.raises(ZeroDivisionError), OwnedFile(path).open() as sink:
        sink.write(b"half")
        raise ZeroDivisionError
    assert path.read_bytes() == b"one"
    OwnedFile(path).write(b"two")


def test_what_the_job_reads_is_refused_by_any_name(tmp_path):
    (tmp_path / "real").mkdir()
    read = tmp_path / "real/a.csv"
    read.write_text("text\n")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    (tmp_path / "soft.csv").symlink_to(read)
    (tmp_path / "hard.csv").hardlink_to(read)
    for destination in ("link/a.csv", "soft.csv", "hard.csv", "link", "real", "."):
        with pytest.raises(PnmError, match="the job reads"):
            refuse_overlap(str(tmp_path / destination), [None, "-", read])
    refuse_overlap(str(tmp_path / "real/b.csv"), [read, "Qwen/Qwen3-0.6B"])


def test_a_folder_is_cleared_of_pnms_files_only_and_not_if_one_was_corrected(tmp_path):
    folder = OwnedFolder(tmp_path)
    folder.write({"grids/a": b"a", "grids/b": b"b"})
    with folder.open("all.ctm") as sink:
        sink.write(b"ctm")
    (tmp_path / "grids/mine").write_text("mine")
    with pytest.raises(PnmError, match="no record"):
        folder.write({"grids/mine": b"theirs"})
    (tmp_path / "grids/b").write_text("B")
    with pytest.raises(PnmError, match="grids/b was changed"):
        OwnedFolder(tmp_path).clear()
    assert folder.names() == ["all.ctm", "grids/a", "grids/b"]
    (tmp_path / "grids/b").unlink()
    OwnedFolder(tmp_path).clear()
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["mine"]
