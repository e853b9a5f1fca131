import pytest

from benchmarks.east_asian import accuracy
from pnm_ray.lang.zh.syllables import numbered_pinyin, toneless_phones
from tests.lang.east_asian.labelling import label, labeller, reading, spoken


def test_words_are_cut_and_have_their_offsets():
    words = label("zh", "研究生命的起源，很有意思。")["words"]
    assert [(word["word"], word["start"], word["end"]) for word in words[:4]] == [
        ("研究", 0, 2),
        ("生命", 2, 4),
        ("的", 4, 5),
        ("起源", 5, 7),
    ]
    assert (words[0]["reading"], words[0]["phones"]) == ("yan2 jiu1", "j ɛ n t͡ɕ j o u̯")


@pytest.mark.parametrize(
    ("text", "pinyin"),
    [
        ("银行行长", "yin2 hang2 hang2 zhang3"),
        ("銀行行長", "yin2 hang2 hang2 zhang3"),
        ("我得回家了", "wo3 dei3 hui2 jia1 le5"),
        ("她写得很快", "ta1 xie3 de5 hen3 kuai4"),
        ("这根绳子很长", "zhe4 gen1 sheng2 zi5 hen3 chang2"),
        ("绿色", "lv4 se4"),
        ("他看著我", "ta1 kan4 zhe5 wo3"),
        ("著名", "zhu4 ming2"),
        ("髮和發", "fa4 he2 fa1"),
        ("在这儿", "zai4 zhe4 r5"),
    ],
)
def test_polyphones(text, pinyin):
    assert reading("zh", text) == pinyin


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("你好", "n i˧˥ x a˨˩˦ u̯"),
        ("你，好", "n i˨˩˦ | x a˨˩˦ u̯"),
        ("5米", "u˧˥ | m i˨˩˦"),
        ("不是", "p u˧˥ ʂ ʐ̩˥˩"),
        ("一天", "i˥˩ tʰ j ɛ˥ n"),
        ("一定", "i˧˥ t i˥˩ ŋ"),
        ("第1次", "t i˥˩ | i˥ | t͡sʰ z̩˥˩"),
        ("朋友", "pʰ ɤ˧˥ ŋ j o u̯"),
        ("玩儿", "w a˧˥ ɻ"),
    ],
)
def test_tones_change_in_speech(text, phones):
    assert label("zh", text, stress=True)["phonemes"].replace("| ", "") == phones.replace("| ", "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2024年3月5日", "二零二四年三月五日"),
        ("2024-03-05", "二零二四年三月五日"),
        ("有2000年的历史", "有两千年的历史"),
        ("1998-2003年", "一九九八到二零零三年"),
        ("2个人住第2层", "两个人住第二层"),
        ("涨了2%", "涨了百分之二"),
        ("气温是-3.5℃", "气温是负三点五摄氏度"),
        ("3~5km", "三到五公里"),
        ("$2.5亿", "二点五亿美元"),
        ("2:05", "两点五分"),
        ("比分3:1", "比分三比一"),
        ("以4-3获胜", "以四比三获胜"),
        ("3米-5米", "三米到五米"),
        ("歼-20", "歼二十"),
        ("$5美元", "五美元"),
        ("2,3和①", "二三和一"),
        ("2007/2008学年", "二零零七二零零八学年"),
        ("公元前700年", "公元前七百年"),
        ("100010000", "一亿零一万"),
        ("１，２３４", "一二百三十四"),
        ("1,234", "一千二百三十四"),
        ("电话13800138000", "电话一三八零零一三八零零零"),
    ],
)
def test_numbers(text, words):
    assert spoken("zh", text) == words


def test_every_syllable_has_phones():
    names = {name.strip()[:-1] for name in labeller("zh").syllable_names[1:]}
    assert [name for name in names if not toneless_phones(name)] == []


@pytest.mark.parametrize(
    ("written", "pinyin"), [("nǚ ér", "nv3 er2"), ("ni3hao3", "ni3 hao3"), ("lu:4 de", "lv4 de5"), ("n i", "")]
)
def test_pinyin_is_told_from_ipa(written, pinyin):
    assert numbered_pinyin(written) == pinyin


def test_cpp(data_dir):
    assert accuracy.mandarin(data_dir, peers=False)["pnm"] >= 0.97
