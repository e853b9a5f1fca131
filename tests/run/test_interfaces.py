"""The command line and the Python API, through labelling."""

import json
import subprocess
import sys

import pyarrow as pa
import pytest

import pnm_ray
from pnm_ray.errors import PnmError, RowError, require_extra
from pnm_ray.run.api import apply_to_values
from tests.toy import Shout

HELLO = "HH AH L OW | W ER L D"


def test_standard_input_gives_a_line_for_each_line(pnm):
    result = pnm("label", "-", stdin="\ufeffhello world\r\n\nhello world")
    assert (result.returncode, result.stdout) == (0, f"{HELLO}\n\n{HELLO}\n")
    assert "3 rows, 0 failed" in result.stderr


def test_each_line_is_answered_before_the_next_arrives():
    command = [sys.executable, "-m", "pnm_ray", "label", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        process.stdin.write("hello world\n")
        process.stdin.flush()
        assert process.stdout.readline() == HELLO + "\n"


def test_standard_input_can_be_a_table_and_go_to_a_file(pnm, tmp_path):
    pnm("label", "-", tmp_path / "out.jsonl", "--input-format", "csv", stdin="id,text\n007,hello world\n")
    expected = {"id": "007", "text": "hello world", "phonemes": HELLO, "skipped": [], "error": None}
    assert json.loads((tmp_path / "out.jsonl").read_text()) == expected


@pytest.mark.parametrize(("good", "status"), [(19, 0), (18, 1)])
def test_the_exit_status_tells_when_over_five_percent_failed(pnm, tmp_path, good, status):
    (tmp_path / "a.jsonl").write_text("oops\n" + '{"text": "hello world"}\n' * good)
    result = pnm("label", tmp_path / "a.jsonl")
    assert (result.returncode, result.stdout) == (status, "\n" + f"{HELLO}\n" * good)
    assert "(a.jsonl, line 1)" in result.stderr


def test_a_job_that_cannot_run_says_why_without_a_traceback(pnm, tmp_path):
    result = pnm("label", tmp_path / "absent.txt")
    assert result.returncode == 2
    assert result.stderr.startswith("pnm: no such file")


def test_python_returns_the_like_of_its_input():
    assert pnm_ray.label("hello world") == HELLO
    assert pnm_ray.label(["hello world", None, ""]) == [HELLO, None, ""]
    assert pnm_ray.label([]) == []
    table = pnm_ray.label(pa.table({"n": [1, 2], "sentence": ["hello world", None]}))
    assert table.column_names == ["n", "sentence", "phonemes", "skipped", "error"]
    assert table["error"].to_pylist() == [None, "missing value: 'sentence' is null or absent (row 2)"]


def test_one_value_that_fails_raises():
    with pytest.raises(RowError, match=r"^refused: asked to$"):
        apply_to_values(Shout(), pa.table({"text": ["refuse!"]}), single=True)


def test_a_missing_extra_gives_the_install_command():
    with pytest.raises(PnmError, match=r"pip install '\.\[torch\]'"):
        require_extra("torch", "json", "a_module_that_is_absent")
