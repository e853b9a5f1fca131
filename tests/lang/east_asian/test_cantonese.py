from importlib.metadata import version

import pytest

from benchmarks.east_asian import accuracy
from pnm_ray.labelling.task import LabelTask
from pnm_ray.lang.yue.syllables import jyutping_phones
from tests.lang.east_asian.labelling import label, reading, spoken


def test_words_and_tones():
    row = label("yue", "我今日去旅行。", stress=True)
    assert [word["reading"] for word in row["words"]] == ["ngo5", "gam1 jat6", "heoi3", "leoi5 hang4"]
    assert row["phonemes"].startswith("ŋ ɔː˩˧ | k ɐ˥ m j ɐ˨ t̚ | h ɵ˧ y̯")


@pytest.mark.parametrize(
    ("syllable", "phones"),
    [("m4", "m̩˨˩"), ("ng5", "ŋ̍˩˧"), ("gwok3", "kʷ ɔː˧ k̚"), ("sik6", "s ɪ˨ k̚"), ("jyu2", "j yː˧˥"), ("x1", "")],
)
def test_syllables(syllable, phones):
    assert " ".join(jyutping_phones(syllable)) == phones


def test_context_corrects_the_library():
    assert reading("yue", "我想返屋企").split()[2] == "faan1"
    assert reading("yue", "做乜呀").endswith("aa3")


def test_numbers():
    assert spoken("yue", "2024年有20%人用$35買2杯") == "二零二四年有百分之二十人用三十五蚊買兩杯"


def test_a_character_with_two_syllables_keeps_its_place():
    assert [word["end"] for word in label("yue", "兡，我")["words"]] == [1, 3]


def test_an_output_records_the_librarys_version():
    assert LabelTask(language="yue").models() == {"ToJyutping": version("ToJyutping")}


def test_hkcancor():
    assert accuracy.cantonese()["pnm"] >= 0.95
