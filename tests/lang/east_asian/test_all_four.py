import itertools
import random

import numpy as np
import pyarrow as pa
import pytest

import pnm_ray
from pnm_ray.lang import registry
from pnm_ray.lang.cjk.cutting import CODE_LIMIT, WordCutter
from pnm_ray.lang.cjk.keys import code_points
from tests.lang.east_asian.labelling import label, labeller

SAMPLES = {
    "zh": "我们明天去北京看一看長城",
    "yue": "我哋聽日去香港飲茶",
    "ja": "私たちは明日、東京でコーヒーを飲んじゃった",
    "ko": "우리는 내일 서울에 갈 수 있다",
}
ODDS = [
    *"0123456789.,:/-~%$¥°√()<>' \t\n\0，。々ーッﾞｶ〇Ⅻ½²ㅋé😀\u3099\u200b\ufe0f\U00020000\U0010ffff",
    "km",
    "TV",
    "год",
    "9" * 30,
]


@pytest.mark.parametrize("language", SAMPLES)
def test_any_text_is_read_in_order_with_the_inventorys_phones(language):
    draw = random.Random(0)
    texts = ["".join(draw.choices([*SAMPLES[language] * 2, *ODDS], k=draw.randrange(12))) for _ in range(1500)]
    rows = labeller(language, stress=True)(pa.array(texts)).to_pylist()
    inventory = registry.find(language).inventory
    for text, row in zip(texts, rows, strict=True):
        assert row["error"] is None
        assert set(inventory.unmarked(row["phonemes"]).split()) <= {"|", *inventory.phones}, text
        spans = [(word["start"], word["end"]) for word in row["words"]]
        assert spans == sorted(spans) and all(0 <= start < end <= len(text) for start, end in spans), text
        assert all(word["phones"] for word in row["words"]), text
    # A row's result does not depend on its neighbours.
    assert [label(language, text, stress=True) for text in texts[:150]] == rows[:150]


@pytest.mark.parametrize("language", SAMPLES)
def test_what_has_no_reading_is_skipped(language):
    row = label(language, f"{SAMPLES[language]} 😀 привет <unk>!")
    assert row["skipped"] == ["😀", "привет", "<unk>"]
    assert row["phonemes"] == label(language, SAMPLES[language])["phonemes"]


@pytest.mark.parametrize("language", SAMPLES)
def test_punctuation_is_kept_if_asked(language):
    words = label(language, f"「{SAMPLES[language][:6]}」, 3.5。", punctuation=True)["words"]
    assert [word["word"] for word in words if word["source"] == "punctuation"] == ["「", "」", ",", "。"]


@pytest.mark.parametrize("language", SAMPLES)
def test_latin_words_are_english_and_guesses_are_counted(language):
    labeller(language).take_counts()
    words = label(language, "QZX Flimbertonk")["words"]
    assert [(word["word"], word["source"]) for word in words] == [("qzx", "letter"), ("flimbertonk", "model")]
    assert labeller(language).take_counts()["guessed"] == {"flimbertonk": 1}


@pytest.mark.parametrize(
    ("language", "text", "word", "written", "phones", "reading"),
    [
        ("zh", "我叫单晓武。", "单晓武", "shan4 xiao3 wu3", "ʂ a˥˩ n ɕ j a˧˥ u̯ u˨˩˦", "shan4 xiao3 wu3"),
        ("zh", "这是5G网络", "5g", "u˨˩˦ t͡ɕ i˥˩", "u˨˩˦ t͡ɕ i˥˩", ""),
        ("yue", "我叫單小文", "單小文", "sin6 siu2 man2", "s iː˨ n s iː˧˥ u̯ m ɐ˧˥ n", "sin6 siu2 man2"),
        ("ja", "彼は月見里太郎です", "月見里太郎", "やまなし", "j a m a n a ɕ i", "ヤマナシ"),
        ("ja", "C++が好き", "c++", "シー", "ɕ iː", "シー"),
    ],
)
def test_a_users_word_is_cut_out_whole(tmp_path, language, text, word, written, phones, reading):
    (tmp_path / "own.tsv").write_text(f"{word}\t{written}\n", encoding="utf-8")
    words = label(language, text, lexicon=str(tmp_path / "own.tsv"), stress=True)["words"]
    found = [(one["word"], one["phones"], one["reading"]) for one in words if one["source"] == "lexicon"]
    assert found == [(word, phones, reading)]


def test_one_corpus_holds_all_four():
    table = pa.table({"text": list(SAMPLES.values()), "language": ["Chinese", "zh-HK", "ja-JP", "kor"]})
    rows = pnm_ray.label(table, words=True).to_pylist()
    assert [row["words"][0]["reading"] for row in rows] == ["wo3 men5", "ngo5 dei6", "ワタシ", None]


def test_the_cutter_finds_the_cheapest_words():
    draw = random.Random(0)
    costs = {"".join(draw.choices("abc", k=draw.randint(2, 4))): draw.randint(5, 35) for _ in range(25)}
    spellings = code_points("".join(word + "\n" for word in costs))
    cutter = WordCutter(spellings, np.array(list(costs.values())), np.full(CODE_LIMIT, 10))

    def cost(text, bounds):
        return sum(costs.get(text[a:b], 10 if b == a + 1 else 1000) for a, b in itertools.pairwise(bounds))

    for _ in range(50):
        text = "".join(draw.choices("abc", k=8)) + "\n"
        every = ([0, *inner, 9] for size in range(9) for inner in itertools.combinations(range(1, 9), size))
        assert cost(text, cutter.cut(code_points(text)).bounds) == min(cost(text, bounds) for bounds in every)


def test_a_long_run_of_overlapping_words():
    assert len(label("zh", "哈" * 5000)["phonemes"].replace("| ", "").split()) == 10_000


@pytest.mark.parametrize("language", SAMPLES)
def test_no_rows_and_empty_ones(language):
    for texts in ([], [""], [" ", "", "3."]):
        rows = labeller(language, punctuation=True)(pa.array(texts, pa.string())).to_pylist()
        assert [bool(row["phonemes"]) for row in rows] == [text == "3." for text in texts]


def test_a_book_in_one_row():
    sentence = "他有3本书。"
    rows = labeller("zh")(pa.array(["好", sentence * 50_000, "", "好"]))
    assert rows["phonemes"][1].as_py() == " | ".join([label("zh", sentence)["phonemes"]] * 50_000)
    assert rows["words"][1][-1]["end"].as_py() == len(sentence) * 50_000 - 1
    assert rows["phonemes"].to_pylist()[2:] == ["", "x a u̯"]
