import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pnm_ray.corpus import streams, survey
from pnm_ray.corpus.discover import discover
from pnm_ray.corpus.plan import make_shards, survey_files
from pnm_ray.corpus.read import ShardReader
from pnm_ray.errors import PnmError
from tests.toy import Shout, read_parts, shout

ROWS = [{"id": "007", "text": "nan"}, {"id": "1e3", "text": 'café, "au" lait'}, {"id": "2020-01-01", "text": "null"}]
CSV = 'id,text\n007,nan\n1e3,"café, ""au"" lait"\n2020-01-01,null\n'
JSONL = "".join(json.dumps(row) + "\n" for row in ROWS)


@pytest.fixture
def rows_of(tmp_path):
    def run(name, content, task=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        shout(tmp_path / name, tmp_path / "out", task, overwrite=True, **options)
        return read_parts(tmp_path / "out").to_pylist()

    return run


def inputs(rows):
    assert [row.pop("error") for row in rows] == [None] * len(rows)
    return [{name: value for name, value in row.items() if name != "decoded"} for row in rows]


@pytest.mark.parametrize("shard_mb", [None, 1e-5])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("é with space [1].CSV", CSV),
        ("bom.csv", "\ufeff" + CSV),
        ("crlf.csv", CSV.replace("\n", "\r\n")),
        ("cr.csv", CSV.replace("\n", "\r")),
        ("no-end.csv", CSV.rstrip()),
        ("title.csv", "Export of 2 May, final\n\n".replace(",", "") + CSV),
        ("padded-title.csv", "Export,\n,\n" + CSV),
        ("empty-rows.csv", CSV.replace("nan\n", "nan\n\n,\n") + "\n\n"),
        ("semicolon.csv", 'sep=;\nid;text\n007;nan\n1e3;"café, ""au"" lait"\n2020-01-01;null\n'),
        ("spaced.csv", 'id, text\n007, nan\n1e3, "café, ""au"" lait"\n2020-01-01, null\n'),
        ("unquoted.tsv", 'id\ttext\n007\tnan\n1e3\tcafé, "au" lait\n2020-01-01\tnull\n'),
        ("a.csv.gz", gzip.compress(CSV[:20].encode()) + gzip.compress(CSV[20:].encode())),
        ("a.jsonl", JSONL),
        ("blank.jsonl", "\ufeff" + JSONL.replace("\n", "\r\n \r\n")),
        ("a.jsonl.zst", pa.compress(JSONL.encode(), "zstd", asbytes=True)),
        ("lines.json", JSONL),
        ("array.json", "\ufeff" + json.dumps(ROWS, indent=2)),
        ("array.jsonl", json.dumps(ROWS)),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 25 else "",
)
def test_files_as_people_save_them_give_the_clean_rows(rows_of, name, content, shard_mb):
    assert inputs(rows_of(name, content, shard_mb=shard_mb)) == ROWS


def test_text_keeps_blank_lines_and_splits_only_at_line_ends(rows_of):
    rows = rows_of("a.txt", "\ufeffone\r\n\ntwo\u2028still\x0ctwo\n\nlast")
    assert [row["text"] for row in rows] == ["one", "", "two\u2028still\x0ctwo", "", "last"]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.jsonl", "a.json"])
def test_an_empty_file_gives_an_empty_table(rows_of, name):
    assert rows_of(name, "") == []


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings_are_read_when_named(rows_of, encoding):
    assert inputs(rows_of("a.csv", CSV.encode(encoding), encoding=encoding, shard_mb=1e-5)) == ROWS


def test_text_that_is_not_utf8_says_so(rows_of):
    rows = rows_of("a.txt", "fine\ncafé\nfine".encode("cp1252"))
    assert [row["decoded"] for row in rows] == ["FINE", None, "FINE"]
    assert rows[1]["error"] == "not UTF-8: name the file's encoding with --encoding (a.txt, line 2)"
    with pytest.raises(PnmError, match="--encoding utf-16"):
        rows_of("a.txt", "hello".encode("utf-16"))


@pytest.mark.parametrize(
    "bad", ['{"text": "cut', "[1]", "null", '{"text": null}', '{"text": ["a"]}', '{"text": "\\ud800"}']
)
def test_a_bad_json_row_costs_no_other(rows_of, bad):
    rows = rows_of("a.jsonl", f'{{"text": "a"}}\n\n{bad}\n{{"text": "b"}}\n')
    assert [row["decoded"] for row in rows] == ["A", None, "B"]
    assert rows[1]["error"].endswith("(a.jsonl, line 3)")


def test_a_bad_csv_row_costs_no_other(rows_of):
    rows = rows_of("a.csv", 'id,text\n1,"two\nlines"\n2,a,b\n3,"open\n4\n5,"fine"\n')
    assert [row["decoded"] for row in rows] == ["TWO\nLINES", None, '"OPEN', None, "FINE"]
    assert rows[1]["error"] == "too many fields: 3 under a header of 2, in '2,a,b' (a.csv, line 4)"
    assert rows[3]["error"].endswith("line 6)")


def test_stray_quotes_in_a_tsv_join_no_rows(rows_of):
    rows = rows_of("a.tsv", 'id\tsentence\n1\t"Go on\n2\tand on\n3\tto the end"\n4\t"Hi," he said\n')
    assert [row["sentence"] for row in rows] == ['"Go on', "and on", 'to the end"', '"Hi," he said']


def test_a_lone_column_keeps_commas_and_blank_lines(rows_of):
    assert [row["Text"] for row in rows_of("a.csv", " Text \nwell, yes\n\nno\n")] == ["well, yes", "", "no"]


def test_a_missing_header_is_not_taken_from_the_rows(rows_of):
    with pytest.raises(PnmError, match="does not look like a header"):
        rows_of("a.csv", "This is the first sentence.\nAnd the second.\n")


def test_the_text_column_is_chosen_or_listed(rows_of):
    assert rows_of("a.jsonl", '{"n": 1, "said": "hi"}')[0]["decoded"] == "HI"
    with pytest.raises(PnmError, match="--text-column; the columns are 'a', 'b'"):
        rows_of("a.csv", "a,b\nx,y\n")
    assert rows_of("a.csv", "Title\na,B b\nx,y\n", Shout(text_column="b_b"))[0]["decoded"] == "Y"


@pytest.mark.parametrize("shard_mb", [None, 1e-5])
def test_irregular_json_values_come_back_as_they_were(tmp_path, shard_mb):
    rows = [
        {"text": "a", "when": {"day": "2020-01-01"}, "spans": [["a", 0.5]], "empty": {}, "late": None, "n": 1},
        {"text": "b", "when": {"day": "2020-01-02"}, "spans": [], "empty": {}, "late": [1, 2], "n": 2.5},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    shout(tmp_path / "a.jsonl", tmp_path / "out.jsonl", shard_mb=shard_mb)
    assert inputs([json.loads(line) for line in (tmp_path / "out.jsonl").open()]) == rows


def test_a_long_integer_id_keeps_its_digits(rows_of):
    rows = rows_of("a.jsonl", '{"id": 123456789012345678901, "text": "a"}\n{"id": 1, "text": 42}')
    assert inputs(rows) == [{"id": "123456789012345678901", "text": "a"}, {"id": "1", "text": "42"}]


def test_files_whose_columns_differ_share_one_schema(tmp_path):
    folder = tmp_path / "in"
    (folder / "sub").mkdir(parents=True)
    pq.write_table(pa.table({"id": [1], "text": pa.array(["a"]).dictionary_encode()}), folder / "1.parquet")
    (folder / "2.csv").write_text("Text,ID,extra\nb,007,x\n")
    (folder / "sub/3.jsonl").write_text('{"text": "c", "id": null}\n{"id": 9}')
    (folder / "notes.md").write_text("not a table")
    summary = shout(folder, tmp_path / "out")
    table = read_parts(tmp_path / "out")
    assert table.select(["id", "text", "extra"]).to_pydict() == {
        "id": ["1", "007", None, "9"],
        "text": ["a", "b", "c", None],
        "extra": [None, "x", None, None],
    }
    assert table["error"][3].as_py().endswith("(sub/3.jsonl, line 2)")
    assert summary["first_ignored_files"] == ["notes.md"]


def test_globs_and_tiny_files_keep_order_and_lines(tmp_path):
    for number in range(30):
        (tmp_path / f"{number:02}.txt").write_text(f"first {number}\nrefuse!" + "\n" * (number % 2))
    assert shout(tmp_path / "1*.txt", tmp_path / "out")["shards"] == 1
    table = read_parts(tmp_path / "out")
    assert table["text"].to_pylist()[::2] == [f"first {number}" for number in range(10, 20)]
    assert table["error"].to_pylist()[1::2] == [f"refused: asked to ({n}.txt, line 2)" for n in range(10, 20)]


def test_hugging_face_folders_are_read_without_their_caches(tmp_path):
    import datasets

    splits = {"train": datasets.Dataset.from_dict({"text_line": ["a", "b", "c"]})}
    splits["test"] = datasets.Dataset.from_dict({"text_line": ["d"]})
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "set", num_shards={"train": 2, "test": 1})
    datasets.load_from_disk(tmp_path / "set/train").map(lambda row: {"other": 1})
    shout(tmp_path / "set/train", tmp_path / "one")
    assert read_parts(tmp_path / "one").to_pydict()["decoded"] == ["A", "B", "C"]
    shout(tmp_path / "set", tmp_path / "all")
    assert read_parts(tmp_path / "all").to_pydict()["split"] == ["test", "train", "train", "train"]


def test_one_parquet_row_group_is_split_and_read_in_any_order(tmp_path):
    texts = [f"row {number}" for number in range(5000)]
    pq.write_table(pa.table({"text": texts}), tmp_path / "a.parquet")
    corpus = survey_files(discover(str(tmp_path / "a.parquet")).files, 10_000, ())
    shards, reader = make_shards(corpus.pieces, 10_000), ShardReader(corpus.schema)
    assert len(shards) > 10
    backwards = [reader.read(shard.pieces) for shard in reversed(shards)]
    assert pa.concat_tables(backwards[::-1])["text"].to_pylist() == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt.gz", gzip.compress(bytes(range(33, 120)) * 50)[:-30], "not a whole gzip"),
        ("a.parquet", b"PAR1 and no more", "not a whole Parquet"),
        ("a.json", b'[{"text": "a"}, {"text": ', "not valid JSON after item 1"),
        ("a.xlsx", b"PK", "--input-format"),
    ],
    ids=["gzip", "parquet", "json", "unknown"],
)
def test_a_broken_file_is_refused_before_any_output(rows_of, tmp_path, name, content, message):
    with pytest.raises(PnmError, match=message):
        rows_of(name, content)
    assert not (tmp_path / "out").exists()


def test_an_endless_row_is_refused(rows_of, monkeypatch):
    monkeypatch.setattr(streams, "MAX_ROW_BYTES", 1 << 20)
    with pytest.raises(PnmError, match="row of over 1 MB"):
        rows_of("a.txt", "a" * (3 << 20), shard_mb=0.1)


CELLS = st.lists(st.text('ab ,;"\n\té', max_size=8), min_size=1, max_size=12)


@given(texts=CELLS, size=st.integers(1, 60), span=st.integers(1, 80), kind=st.sampled_from(["csv", "jsonl", "json"]))
def test_no_way_of_cutting_changes_the_rows(tmp_path_factory, texts, size, span, kind):
    rows = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    content = io.StringIO()
    if kind == "csv":
        csv.writer(content).writerows([["id", "text"], *(row.values() for row in rows)])
    else:
        content.write(json.dumps(rows, indent=1) if kind == "json" else "\n".join(map(json.dumps, rows)))
    path = tmp_path_factory.mktemp("cut") / f"a.{kind}"
    path.write_bytes(content.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(survey, "SPAN_BYTES", span)
        corpus = survey_files(discover(str(path)).files, size, ("text",))
    reader = ShardReader(corpus.schema)
    table = pa.concat_tables(reader.read(shard.pieces) for shard in make_shards(corpus.pieces, size))
    assert table.select(["id", "text"]).to_pylist() == rows
    if kind != "csv":
        assert table["__line"].to_pylist() == list(range(1, len(rows) + 1))
