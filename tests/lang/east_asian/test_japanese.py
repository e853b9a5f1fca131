import pytest

from benchmarks.east_asian import accuracy
from pnm_ray.lang.ja.kana import kana_phones
from tests.lang.east_asian.labelling import label, reading, spoken


@pytest.mark.parametrize(
    ("kana", "phones"),
    [
        ("ガッコー", "ɡ a k̚ k oː"),
        ("ザッシ", "d͡z a ɕː i"),
        ("シンブン", "ɕ i m b ɯ ɴ"),
        ("キョー", "kʲ oː"),
        ("ファイル", "ɸ a i ɾ ɯ"),
        ("ウィキ", "w i kʲ i"),
        ("アッ", "a ʔ"),
    ],
)
def test_kana(kana, phones):
    assert " ".join(kana_phones(kana)) == phones


def test_a_verb_keeps_its_endings_and_particles_stand_alone():
    words = label("ja", "私は本を 買った。")["words"]
    assert [(word["word"], word["reading"], word["start"]) for word in words] == [
        ("私", "ワタシ", 0),
        ("は", "ワ", 1),
        ("本", "ホン", 2),
        ("を", "ヲ", 3),
        ("買った", "カッタ", 5),
    ]


def test_pitch_accent():
    assert label("ja", "箸", stress=True)["phonemes"] == "h aꜜ ɕ i"
    assert label("ja", "橋", stress=True)["phonemes"] == "h a ɕ iꜜ"
    assert label("ja", "箸")["phonemes"] == "h a ɕ i"


@pytest.mark.parametrize(
    ("text", "kana"),
    [
        ("先生方", "センセーガタ"),
        ("3本", "サンボン"),
        ("20日", "ハツカ"),
        ("ﾊﾟｿｺﾝ", "パソコン"),
        ("か\u3099き", "ガキ"),
        ("そういう", "ソーユー"),
    ],
)
def test_readings(text, kana):
    assert reading("ja", text).replace(" ", "") == kana


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2024/11/3(日)", "二千二十四年十一月三日日曜日"),
        ("¥1,200", "千二百円"),
        ("0.5kg", "零点五キログラム"),
        ("9:05〜10:00", "九時五分から十時"),
        ("①20と1 100", "一二十と一百"),
        ("約2/3", "約三分の二"),
    ],
)
def test_numbers(text, words):
    assert spoken("ja", text) == words


def test_words_after_numbers_keep_their_offsets():
    text = "3.14と12 34、二〇二四年の猫"
    written = [text[word["start"] : word["end"]] for word in label("ja", text)["words"]]
    assert written == ["3.14", "と", "12", "34", "二〇二四", "年", "の", "猫"]


def test_a_row_longer_than_the_library_takes():
    assert reading("ja", "猫が好きです" * 2000).count("ネコ") == 2000


def test_jsut(data_dir):
    rates = accuracy.japanese(data_dir, every=5)
    assert rates["pnm"] <= rates["pyopenjtalk-plus"]
