import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from pnm_ray.lang.aloud import Reader
from pnm_ray.lang.en import BRITISH_ENGLISH
from tests.label.test_spoken import PIECES, said, words_of


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("5/6/2021, 6/25/2021", "the fifth of june twenty twenty one the twenty fifth of june twenty twenty one"),
        ("June 15", "june the fifteenth"),
        ("105 men in 2005", "one hundred and five men in two thousand and five"),
        ("1,200,005 or 21,300", "one million two hundred thousand and five or twenty one thousand three hundred"),
        ("the 101st, £8.50", "the one hundred and first eight pounds fifty"),
    ],
)
def test_british_dates_and_numbers(written, spoken):
    assert said(words_of(written, language="en-GB")) == spoken


@pytest.mark.parametrize(
    ("written", "phones"),
    [
        ("bath", "b ˈɑː θ"),
        ("the tomato's", "ð ə | t ə m ˈɑː t əʊ z"),
        ("the hour", "ð i | ˈaʊ ə"),
        ("Z", "z ˈɛ d"),
        ("a world record", "ə | w ˈɜː l d | ɹ ˈɛ k ɔː d"),
        ("to record", "t ˈuː | ɹ ɪ k ˈɔː d"),
        ("blorft", "b l ˈɔː f t"),
    ],
)
def test_british_phones(written, phones):
    assert pnm_ray.label(written, language="en-GB", stress=True) == phones


def test_a_british_lexicon_is_in_ipa(tmp_path):
    (tmp_path / "own.dict").write_text("scone\ts k ˈəʊ n z ɑː\n", "utf-8")
    options = {"language": "en-GB", "lexicon": str(tmp_path / "own.dict")}
    assert pnm_ray.label("Scone's", **options) == "s k əʊ n z ɑː z"
    assert pnm_ray.label("scone", format="espeak", **options) == "skˈəʊnzɑː"


def test_the_espeak_format_keeps_a_lexicons_phones_and_stresses_them(tmp_path):
    (tmp_path / "own.dict").write_text("pnm P IY N AA M\n")
    assert pnm_ray.label("pnm's", format="espeak", lexicon=str(tmp_path / "own.dict")) == "pˈiːnɑːmz"


def test_an_aligner_may_hear_a_british_linking_r():
    assert Reader(BRITISH_ENGLISH)(["far"])[0][0].words[0].variants == (("f", "ɑː"), ("f", "ɑː", "ɹ"))


def test_britfones_words_are_given_as_it_has_them(data_dir):
    lines = gzip.decompress((data_dir / "languages/en-GB/britfone.csv.gz").read_bytes()).decode().splitlines()
    entries = dict(line.lower().split(", ") for line in lines[::10] if line.partition(",")[0].isalpha())
    found = pnm_ray.label(list(entries), language="en-GB", stress=True)
    wanted = [phones.replace("ɐ", "ʌ").replace("g", "ɡ") for phones in entries.values()]
    assert sum(map(str.__eq__, found, wanted)) > 0.98 * len(wanted)


@pytest.mark.parametrize(
    ("language", "text", "line"),
    [
        ("en", "Hello, world!", "həlˈoʊ, wˈɜːld!"),
        ("en", '"Dr. Lee" drank the water of the river.', "dˈɑːktɚ lˈiː dɹˈæŋk ðə wˈɔːɾɚɹ ʌvðə ɹˈɪvɚ."),
        ("en", "Close the door; it is close.", "klˈoʊz ðə dˈoːɹ; ɪɾ ɪz klˈoʊs."),
        ("en-GB", "Hello, 2 cars?", "həlˈəʊ, tˈuː kˈɑːz?"),
        ("en", "", ""),
    ],
)
def test_the_espeak_format(language, text, line):
    assert pnm_ray.label(text, language=language, format="espeak") == line


@pytest.mark.parametrize("options", [{"language": "fr"}, {"rules": "g2p_en"}])
def test_the_espeak_format_is_for_spoken_english(options):
    with pytest.raises(pnm_ray.PnmError):
        pnm_ray.label("a", format="espeak", **options)


@given(st.lists(st.text(max_size=12) | st.lists(PIECES, max_size=8).map("".join), max_size=5))
def test_any_text_gives_british_phones_and_an_espeak_line_whatever_its_batch(texts):
    for line in pnm_ray.label(texts, language="en-GB"):
        assert set(line.split()) <= {*BRITISH_ENGLISH.inventory.phones, "|"}
    assert pnm_ray.label(texts, format="espeak") == [pnm_ray.label(text, format="espeak") for text in texts]
