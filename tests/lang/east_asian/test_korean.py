import random

import pyarrow as pa
import pytest

from pnm_ray.lang import registry
from pnm_ray.lang.options import LabelOptions
from tests.lang.east_asian.labelling import label, spoken


def as_spelt(respelling):
    return " ".join(registry.find("ko").read_phones("", respelling))


def test_phones():
    assert label("ko", "학교에 갑니다.")["phonemes"] == "h a k̚ k͈ j o e | k a m n i d a"


@pytest.mark.parametrize(
    "pair",
    """옷이=오시 같이=가치 닫혀=다처 국물=궁물 신라=실라 독립=동닙 좋다=조타 싫어요=시러요 없어=업써 읽고=일꼬 읽다=익따
    밟고=밥꼬 맛없어=마덥써 꽃잎이=꼰니피 여권을=여꿘을 물도=물도 할게요=할께요 의견란=의견난 16=심뉵 1일에=이리레
    6월=유월""".split(),
)
def test_sounds_change_where_syllables_meet(pair):
    word, respelling = pair.split("=")
    assert label("ko", word)["phonemes"] == as_spelt(respelling)


def test_a_dependent_noun_is_tense_after_a_verb():
    assert label("ko", "할 수 있다")["words"][1]["phones"] == "s͈ u"
    assert label("ko", "한 수 위다")["words"][1]["phones"] == "sʰ u"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("사과 3개와 3개월", "사과세개와삼개월"),
        ("문제 3개와 제3장", "문제세개와제삼장"),
        ("naver.com", "naver닷com"),
        ("20살", "스무살"),
        ("1번째", "첫번째"),
        ("3시 10분", "세시십분"),
        ("14:30", "십사시삼십분"),
        ("2024.10.6", "이천이십사년시월육일"),
        ("1만 원", "만원"),
        ("-5℃", "마이너스오도"),
        ("5kg을", "오킬로그램을"),
        ("3/4는", "사분의삼은"),
        ("010-1234-5678", "공일공일이삼사오육칠팔"),
    ],
)
def test_numbers(text, words):
    assert spoken("ko", text) == words


@pytest.mark.parametrize("pair", ["TV를=티브이를", "strike=스트라이크", "film이=필름이", "station=스테이션"])
def test_latin_words_take_their_particles(pair):
    word, respelling = pair.split("=")
    assert label("ko", word)["phonemes"] == label("ko", respelling)["phonemes"]


def test_a_users_word_takes_particles(tmp_path):
    (tmp_path / "own.tsv").write_text("김밥\t김빱\n", encoding="utf-8")
    [word] = label("ko", "김밥을", lexicon=str(tmp_path / "own.tsv"))["words"]
    assert (word["phones"], word["source"]) == (as_spelt("김빠블"), "lexicon")


def test_hanja_are_skipped_and_their_particle_is_read():
    row = label("ko", "美國이")
    assert (row["phonemes"], row["skipped"]) == ("i", ["美國"])


@pytest.mark.parametrize("silence", [True, False])
def test_the_bulk_path_gives_what_words_do(silence):
    draw = random.Random(0)
    parts = [
        *"할 수 것 갈 제 문제 개 월 학교에 여권을 3 12 2024 $ kg TV 美 😀".split(),
        *" " * 14,
        *"~.,-+()'“\t\u00a0",
    ]
    texts = pa.array([None, *("".join(draw.choices(parts, k=draw.randrange(10))) for _ in range(4000))])[1:]
    bulk, by_word = (
        registry.find("ko").labeller(LabelOptions(words=words, silence=silence)) for words in (False, True)
    )
    found, wanted = bulk(texts).to_pylist(), by_word(texts).drop_columns("words").to_pylist()
    assert [
        (text, one) for text, one, other in zip(texts.to_pylist(), found, wanted, strict=True) if one != other
    ] == []
    assert bulk.take_counts() == by_word.take_counts()
