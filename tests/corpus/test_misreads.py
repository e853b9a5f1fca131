"""Files that are easy to read wrongly give the right rows, or a message with the way out."""

import json
import lzma

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pnm_ray.errors import PnmError
from tests.corpus.test_reading import CSV, ROWS, inputs, rows_of  # noqa: F401
from tests.toy import Shout, read_parts, shout

# ruff: noqa: F811


def test_a_headerless_csv_keeps_its_first_row(rows_of):
    with pytest.raises(PnmError, match="--no-header"):
        rows_of("a.csv", "hello\nworld\n")
    with pytest.raises(PnmError, match="--no-header"):
        rows_of("a.csv", "1,hello\n2,world\n")
    assert [row["text"] for row in rows_of("a.csv", "\ufeffhello\nwell, yes\n", header=False)] == ["hello", "well, yes"]
    rows = rows_of("a.csv", "1;hello\n2;world\n", Shout(text_column="column_2"), header=False)
    assert inputs(rows) == [{"column_1": "1", "column_2": "hello"}, {"column_1": "2", "column_2": "world"}]


def test_a_headerless_file_among_others_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("id,text\n1,a\n")
    (tmp_path / "b.csv").write_text("2,b\n3,c\n")
    with pytest.raises(PnmError, match=r"first line of b.csv"):
        shout(tmp_path / "*.csv", tmp_path / "out")


def test_a_table_saved_as_text_is_read_as_a_table(rows_of):
    saved = "id\ttext\r\n1\tcafé au lait\r\n"
    assert inputs(rows_of("a.txt", saved.encode("utf-16"), encoding="utf-16")) == [{"id": "1", "text": "café au lait"}]
    for variant in ("Report\t\n\t\n" + saved, saved.replace("\t", ";")):
        assert inputs(rows_of("a.txt", variant)) == [{"id": "1", "text": "café au lait"}]
    assert len(rows_of("a.txt", saved, input_format="text")) == 2
    with pytest.raises(PnmError, match="--no-header"):
        rows_of("a.txt", "u1\thello\nu2\tworld\n")
    assert len(rows_of("a.txt", "\tWell, text\n\tA\ttab.\n")) == 2


@pytest.mark.parametrize("shard_mb", [None, 1e-5])
def test_nested_text_is_reached_by_its_path(rows_of, tmp_path, shard_mb):
    row = {"id": "utt1", "translation": {"en": "hello"}}
    content = json.dumps(row) + '\n{"id": "utt2"}\n'
    with pytest.raises(PnmError, match=r"'translation.en'"):
        rows_of("a.jsonl", content)
    rows = rows_of("a.jsonl", content, Shout(text_column="translation.en"), shard_mb=shard_mb)
    assert rows[0] == row | {"decoded": "HELLO", "error": None} and "missing value" in rows[1]["error"]
    assert json.loads((tmp_path / "out/_summary.json").read_text())["input_columns"] == ["translation.en"]


@pytest.mark.parametrize("row", [{"id": "u1", "n": 1}, {"name": "x", "turns": [{"said": "hello"}]}])
def test_a_label_is_not_taken_for_the_text(rows_of, row):
    with pytest.raises(PnmError, match="--text-column"):
        rows_of("a.jsonl", json.dumps(row))


def test_a_text_column_of_objects_names_its_fields(rows_of):
    with pytest.raises(PnmError, match=r"such as text\.en"):
        rows_of("a.jsonl", '{"text": {"en": "hello"}}')


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
def test_pandas_json(rows_of, orient, indent):
    frame = pd.DataFrame(ROWS)
    saved = frame.to_json(orient=orient, indent=indent, **({"index": False} if orient == "table" else {}))
    assert inputs(rows_of("a.json", saved)) == ROWS


@pytest.mark.parametrize(
    "document",
    [
        {"version": "1.0", "data": ROWS},
        {"id": [row["id"] for row in ROWS], "text": [row["text"] for row in ROWS]},
        {row["id"]: {"text": row["text"]} for row in ROWS},
    ],
)
def test_a_table_in_one_json_object(rows_of, document):
    assert inputs(rows_of("a.json", json.dumps(document))) == ROWS


def test_one_json_object_can_still_be_one_row(rows_of):
    row = {"items": [{"text": "no"}], "text": "yes"}
    assert inputs(rows_of("a.json", json.dumps(row))) == [row]


def test_xz(rows_of):
    assert inputs(rows_of("a.csv.xz", lzma.compress(CSV.encode()))) == ROWS
    with pytest.raises(PnmError, match="not a whole xz"):
        rows_of("a.csv.xz", lzma.compress(CSV.encode())[:-20])


@pytest.mark.parametrize("depth", [40, 900, 200_000])
def test_deep_json_is_one_rows_error(rows_of, depth):
    deep = '{"text": "b", "m": ' + "[" * depth + "]" * depth + "}"
    rows = rows_of("a.jsonl", f'{{"text": "a {"[" * 50}"}}\n{deep}\n{{"text": "c"}}\n')
    assert [row["error"] and row["error"][:17] for row in rows] == [None, "nested too deeply", None]
    if depth > 1000:
        with pytest.raises(PnmError, match="nested too deeply"):
            rows_of("a.json", f"[{deep}]")


def test_hive_partitions_are_columns(tmp_path):
    table = pa.table({"text": ["a", "b", "c"], "book": ["007", "a b/c", None], "speaker": [1, 2, 3]})
    pq.write_to_dataset(table, tmp_path / "in", partition_cols=["speaker", "book"])
    shout(tmp_path / "in", tmp_path / "out")
    assert read_parts(tmp_path / "out").select(table.column_names) == table


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow"])
def test_a_pandas_range_index_is_a_column(tmp_path, name):
    frame = pd.DataFrame({"text": list("abcde")}, index=pd.RangeIndex(100, 110, 2, name="utt"))
    frame.to_parquet(tmp_path / name, row_group_size=2) if name == "a.parquet" else frame.to_feather(tmp_path / name)
    shout(tmp_path / name, tmp_path / "out", shard_mb=1e-5)
    assert read_parts(tmp_path / "out")["utt"].to_pylist() == [100, 102, 104, 106, 108]


@pytest.mark.parametrize("pattern", ["", "**/*"])
def test_a_folder_gives_its_corpus_and_names_the_rest(tmp_path, pattern):
    folder = tmp_path / "in"
    for name in ("a.txt", "_b.txt", "_more/c.txt", "README.txt", "_SUCCESS", "._a.txt", "_temporary/d.txt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(name)
    shout(folder / "a.txt", folder / "old.jsonl")
    shout(folder / "a.txt", folder / "older")
    summary = shout(folder / pattern, tmp_path / "out")
    assert read_parts(tmp_path / "out")["text"].to_pylist() == ["_b.txt", "_more/c.txt", "a.txt"]
    assert summary["first_ignored_files"] == ["README.txt", "old.jsonl", "older/part-00000000.parquet"]


def test_a_folder_of_nothing_but_outputs_is_read(tmp_path):
    (tmp_path / "a.txt").write_text("a\n")
    shout(tmp_path / "a.txt", tmp_path / "outs/one")
    shout(tmp_path / "a.txt", tmp_path / "outs/two.jsonl")
    assert shout(tmp_path / "outs", tmp_path / "out", prefix="x_")["rows"] == 2
