import gzip
import json
import os

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from tests.label import oracle

WORDS = "read lead wind close the a I we've O'Neil activationist Zyxt naïve café 42 1,000 3.50 $5 1st 2007 -- ' x-ray"
TEXTS = st.lists(
    st.sampled_from(WORDS.split()) | st.text("abcdeiorstZ019'’-.,$é ", max_size=9) | st.text(max_size=3), max_size=8
).map(" ".join)


@pytest.fixture(scope="module")
def g2p(data_dir):
    os.environ["NLTK_DATA"] = str(data_dir / "nltk_data")
    return oracle.load_g2p()


def records(path):
    return [json.loads(line) for line in gzip.decompress(path.read_bytes()).splitlines()]


def test_the_card_format_and_its_two_switches():
    def label(**switches):
        return pnm_ray.label("Hi, you!", rules="g2p_en", format="tokens", **switches)

    words = "<|PNM_HH|><|PNM_AY|>", "<|PNM_Y|><|PNM_UW|>"
    assert label() == f"<|PHONEME_START|>{words[0]}<|PNM_SIL|>{words[1]}<|PHONEME_END|>"
    assert label(start_end=False) == "<|PNM_SIL|>".join(words)
    assert label(start_end=False, silence=False) == "".join(words)


def test_g2p_en_keeps_its_quirks():
    assert pnm_ray.label(["42", "café"], rules="g2p_en") == ["F AO R T UW T W AA", "K AE F"]


def test_a_row_on_which_g2p_en_raises_is_an_error_and_costs_no_other():
    table = pnm_ray.label(pa.table({"text": ["one", "7" * 40, "two"]}), rules="g2p_en")
    assert table["phonemes"].to_pylist() == ["W AH N", None, "T UW"]
    assert [bool(error) for error in table["error"].to_pylist()] == [False, True, False]


def test_b2t_tags_the_whole_sentence_and_ends_every_token_with_a_silence():
    assert pnm_ray.label("They refuse the refuse.", rules="b2t") == "DH EY | R IH F Y UW Z | DH AH | R EH F Y UW Z |"
    assert pnm_ray.label("dogs ' 12", rules="b2t") == "D AA G Z | |"


def test_every_card_label_is_matched(data_dir):
    texts, labels = zip(*(row.values() for row in records(data_dir / "english/card_labels.jsonl.gz")), strict=True)
    assert pnm_ray.label(list(texts), rules="g2p_en", format="tokens") == list(labels)


def test_every_brain_to_text_label_is_matched(data_dir):
    rows = records(data_dir / "brain_to_text/labels.jsonl.gz")
    assert len(rows) == 7960
    found = pnm_ray.label([row["text"] for row in rows], rules="b2t")
    assert found == [row["phonemes"].replace("SIL", "|") for row in rows]


@given(TEXTS, st.booleans(), st.booleans())
def test_g2p_en_rules_equal_the_card_on_real_g2p_en(g2p, text, start_end, silence):
    try:
        wanted = oracle.card_line(lambda word: oracle.card_word(g2p, word), text, start_end, silence)
    except Exception:
        wanted = None
    assert pnm_ray.label([text], rules="g2p_en", format="tokens", start_end=start_end, silence=silence) == [wanted]


@given(TEXTS)
def test_b2t_rules_equal_the_organisers_on_real_g2p_en(g2p, text):
    assert pnm_ray.label(text, rules="b2t").split() == oracle.b2t_symbols(g2p, text)
