import csv
import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pnm_ray import storage
from tests.toy import read_parts, shout

TEXTS = ["007", "nan", "", 'a "b", c\td', "two\r\nlines", "- a list item", "@name hello", "-3"]
FORMULAS = ["=1+1", '=HYPERLINK("x")', "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+3", "'=quoted"]


@pytest.mark.parametrize("ending", ["jsonl", "csv", "tsv", "parquet"])
def test_a_single_file_reads_back_as_it_was_written(tmp_path, ending):
    pq.write_table(pa.table({"text": TEXTS + FORMULAS, "n": range(len(TEXTS + FORMULAS))}), tmp_path / "a.parquet")
    assert shout(tmp_path / "a.parquet", tmp_path / f"b.{ending}", shard_mb=1e-4)["shards"] > 3
    shout(tmp_path / f"b.{ending}", tmp_path / "again", prefix="again_")
    assert read_parts(tmp_path / "again")["text"].to_pylist() == TEXTS + FORMULAS
    assert not list((tmp_path / f"_b.{ending}.pnm").glob("part-*"))


def test_csv_holds_text_unchanged_and_no_formula(tmp_path):
    pq.write_table(pa.table({"text": TEXTS + FORMULAS}), tmp_path / "a.parquet")
    shout(tmp_path / "a.parquet", tmp_path / "b.csv")
    with (tmp_path / "b.csv").open(newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == TEXTS + ["'" + text for text in FORMULAS]


def test_values_that_json_and_csv_lack_are_written_as_text(tmp_path):
    columns = {"text": ["a"], "bytes": [b"\xff\x00"], "day": [datetime.date(2020, 1, 2)], "list": [[{"k": 1}]]}
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    shout(tmp_path / "a.parquet", tmp_path / "b.jsonl")
    shout(tmp_path / "a.parquet", tmp_path / "b.tsv")
    expected = {"text": "a", "bytes": "/wA=", "day": "2020-01-02", "list": [{"k": 1}], "decoded": "A", "error": None}
    assert json.loads((tmp_path / "b.jsonl").read_text()) == expected
    assert (tmp_path / "b.tsv").read_text().splitlines()[1] == 'a\t/wA=\t2020-01-02\t"[{""k"":1}]"\tA\t'


def test_any_servers_refusal_of_a_conditional_write_means_that_the_file_exists(bucket, monkeypatch):
    def refuse(*_, **__):
        raise OSError(22, "At least one of the pre-conditions you specified did not hold")

    storage.write_bytes(f"{bucket}/taken", b"first")
    monkeypatch.setattr(storage.filesystem(bucket), "pipe_file", refuse)
    with pytest.raises(FileExistsError):
        storage.create_exclusive(f"{bucket}/taken", b"second")
    with pytest.raises(OSError, match="pre-conditions"):
        storage.create_exclusive(f"{bucket}/free", b"second")
