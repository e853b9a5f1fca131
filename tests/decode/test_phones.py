import gzip
import json

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from pnm_ray.evaluation.edits import word_error_rate

SENTENCE = "i know they want to write a letter for their two sons"


@pytest.mark.parametrize("notation", ["plain", "tokens", "ids", "ipa"])
def test_every_label_format_is_read_and_homophones_are_chosen(notation):
    assert pnm_ray.decode(pnm_ray.label(SENTENCE, format=notation)) == SENTENCE


def test_sil_and_stress_marks_are_read():
    assert pnm_ray.decode("HH AH0 L OW1 SIL W ER1 L D SIL") == "hello world"


@pytest.mark.parametrize(
    "phones",
    [
        "AY | W AA N T | AH | K AH P | AH V | K AA V IY",
        "AY | W AA N T | AH | K AH P | AH V | K AA F",
        "AY | W AA N T | AH | K AH P | AH V | K AA F T IY",
        "AY | W AA N T AH | K AH P | AH V | K AA | F IY",
        "AY W AA N T AH K AH P AH V K AA F IY",
    ],
    ids=["substituted", "dropped", "inserted", "wrong boundaries", "no boundaries"],
)
def test_errors_are_repaired(phones):
    assert pnm_ray.decode(phones, correct="always") == "i want a cup of coffee"


def test_clean_but_unlikely_words_are_left_as_they_are():
    text = "purple hat the cat of green ideas sleep"
    assert pnm_ray.decode(pnm_ray.label(text)) == text


def test_an_unknown_phone_is_a_row_error_that_names_it():
    table = pnm_ray.decode(pa.table({"phonemes": ["HH AY", "HH QX", "", None]}))
    assert table["decoded"].to_pylist() == ["hi", None, "", None]
    assert "unknown phone: 'QX'" in table["error"][1].as_py()


def test_nbest_gives_distinct_readings_best_first():
    row = pnm_ray.decode("T UW | R AY T", nbest=5)
    texts, scores = zip(*((item["text"], item["score"]) for item in row["nbest"]), strict=True)
    assert texts[0] == row["decoded"]
    assert len(set(texts)) == 5
    assert list(scores) == sorted(scores, reverse=True)


def test_a_long_row_is_read_whole():
    assert pnm_ray.decode(pnm_ray.label(f"{SENTENCE} " * 60)).split() == SENTENCE.split() * 60


@given(st.lists(st.lists(st.integers(1, 40), min_size=1, max_size=30), min_size=1, max_size=4))
def test_any_phones_get_a_text_whatever_their_batch(rows):
    assert pnm_ray.decode(rows) == [pnm_ray.decode(row) for row in rows]


def test_a_lexicon_adds_words(tmp_path):
    (tmp_path / "own.dict").write_text("xyzzy Z IH1 Z IY0 AA1 K\n")
    assert pnm_ray.decode("S EY | Z IH Z IY AA K", lexicon=tmp_path / "own.dict") == "say xyzzy"


def test_the_submission_has_a_line_for_each_row(pnm, tmp_path):
    (tmp_path / "in.txt").write_text("HH AY\n" * 30 + "QX\n")
    result = pnm("decode", tmp_path / "in.txt", "--submission", tmp_path / "entry.csv")
    lines = (tmp_path / "entry.csv").read_text().replace('"', "").splitlines()
    assert (result.returncode, lines[:2], lines[-1]) == (0, ["id,text", "0,hi"], "30,")


def test_a_submission_never_replaces_the_references(pnm, tmp_path):
    (tmp_path / "in.txt").write_text("HH AY\n")
    (tmp_path / "refs.csv").write_text("id,text\n0,hello\n")
    assert "will not replace" in pnm("decode", tmp_path / "in.txt", "--submission", tmp_path / "refs.csv").stderr
    assert (tmp_path / "refs.csv").read_text() == "id,text\n0,hello\n"


@pytest.mark.parametrize(("column", "most"), [("true", 0.02), ("transformer", 0.23), ("gru", 0.29)])
def test_word_error_on_the_tuning_half_of_real_trials(data_dir, column, most):
    lines = gzip.decompress((data_dir / "brain_to_text/decoder_outputs.jsonl.gz").read_bytes()).splitlines()
    rows = [json.loads(line) for line in lines[::2]]
    assert word_error_rate([row["text"] for row in rows], pnm_ray.decode([row[column] for row in rows])) < most
