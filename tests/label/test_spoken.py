import gzip

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from pnm_ray import storage
from pnm_ray.phones import ARPABET

ONES = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen".split()
ONES += ["seventeen", "eighteen", "nineteen"]
TENS = ["", "", *"twenty thirty forty fifty sixty seventy eighty ninety".split()]

# A capital stands for a letter's name.
READINGS = {
    "7" * 40: " ".join(["seven"] * 40),
    "2.75 or 12,000": "two point seven five or twelve thousand",
    "13000 men": "thirteen thousand men",
    "1,000,000,007": "one billion seven",
    "$8.50; a $3 billion deal": "eight dollars and fifty cents a three billion dollar deal",
    "£2.5bn, 50¢, 20 USD": "two point five billion pounds fifty cents twenty U S dollars",
    "$50.00-$100.00": "fifty to one hundred dollars",
    "6/15/2020 at 7:05": "june fifteenth twenty twenty at seven oh five",
    "on Jan. 3rd, 2005": "on january third two thousand five",
    "2021-03-04": "march fourth twenty twenty one",
    "10:00:00 p.m.": "ten P M",
    "I'd go at 5 a.m.": "i'd go at five A M",
    "3/4 cup, 20g": "three quarters cup twenty grams",
    "1/4TH": "one quarter",
    "3-4 hrs/day at 98.6°F": "three to four hours per day at ninety eight point six degrees fahrenheit",
    "1 km, 100 km/h": "one kilometer one hundred kilometers per hour",
    "the US and AI": "the U S and A I",
    "AN ALL-CAPS LINE FOR US": "an all caps line for us",
    "NASA vs. FBI": "nasa versus F B I",
    "See docs.python.org.": "see docs dot python dot org",
    "mail j.doe@example.com[3]": "mail J dot doe at example dot com",
    "Call (555) 867-5309": "call five five five eight six seven five three zero nine",
    "step ❷ of ➂": "step two of three",
    "naïve café; 1990s, 5%, -3": "naive cafe nineteen nineties five percent minus three",
    "the ﬁrst co\u00adop\u200ber\u00adation, ４２": "the first cooperation forty two",
    "“don’t” ‘go’": "don't go",
    "Louis XIV, Chapter IV, WWII": "louis the fourteenth chapter four world war two",
    "Dr. Smith of Baker St. is in": "doctor smith of baker street is in",
    "B2B mp3": "B two B M P three",
    "in 1984, 1984 people": "in nineteen eighty four one thousand nine hundred eighty four people",
}
HOMOGRAPHS = [
    ("The wind blows.", "wind", ["W IH N D"]),
    ("Please wind the clock.", "wind", ["W AY N D"]),
    ("I read daily. She read it yesterday.", "read", ["R IY D", "R EH D"]),
    ("a lead pipe", "lead", ["L EH D"]),
    ("They lead the team.", "lead", ["L IY D"]),
    ("We live near a live show.", "live", ["L IH V", "L AY V"]),
    ("Close the door, it is close.", "close", ["K L OW Z", "K L OW S"]),
]


def words_of(text, **options):
    return pnm_ray.label(text, words=True, **options)["words"]


def said(row):
    return " ".join(word["word"].upper() if word["source"] == "letter" else word["word"] for word in row)


def number_name(number):
    if number < 20:
        return ONES[number]
    size, name = (1000, "thousand") if number >= 1000 else (100, "hundred") if number >= 100 else (10, "")
    head = f"{ONES[number // size]} {name}" if name else TENS[number // 10]
    return f"{head} {number_name(number % size)}" if number % size else head


@pytest.mark.parametrize(("written", "spoken"), READINGS.items())
def test_written_forms_are_read_as_a_person_would(written, spoken):
    assert said(words_of(written)) == spoken


@pytest.mark.parametrize(("text", "word", "phones"), HOMOGRAPHS)
def test_homographs_follow_their_context(text, word, phones):
    assert [found["phones"] for found in words_of(text) if found["word"] == word] == phones


def test_every_integer_to_9999_is_right():
    numbers = range(10_000)
    assert pnm_ray.label([f"{number} people" for number in numbers]) == pnm_ray.label(
        [f"{number_name(number)} people" for number in numbers]
    )
    # Alone, a likely year is read as one.
    alone = [number for number in numbers if not 1500 <= number < 2100]
    assert pnm_ray.label([*map(str, alone)]) == pnm_ray.label([*map(number_name, alone)])


def test_a_token_without_a_reading_is_skipped_and_shifts_nothing():
    row = pnm_ray.label("say 你好 to 2 Москва", words=True)
    assert row["skipped"] == ["你好", "Москва"]
    assert [(word["word"], word["start"], word["end"]) for word in row["words"]] == [
        ("say", 0, 3),
        ("to", 7, 9),
        ("two", 10, 11),
    ]


def test_unknown_words_say_how_they_were_read():
    found = {word["word"]: (word["source"], word["phones"]) for word in words_of("cat tokenizing catfood blorft")}
    assert found["cat"] == ("dictionary", "K AE T")
    assert found["catfood"] == ("compound", "K AE T F UW D")
    assert found["tokenizing"][1] == "T OW K AH N AY Z IH NG"
    assert pnm_ray.label("Gmail kpop") == "JH IY M EY L | K EY P AA P"
    assert found["blorft"] == ("model", "B L AO R F T")


@pytest.mark.parametrize("entry", ["PNM  P IH1 N IH0 M", "pnm\t0.99\t0.1\t1.0\t1.0\tp ɪ n ɪ m"])
def test_a_lexicon_adds_words_in_either_format(tmp_path, entry):
    lexicon = tmp_path / "own.dict"
    lexicon.write_text(f"\ufeff{entry}\r\ntomato T AH0 M AA1 T OW2\r\n", "utf-8")
    assert pnm_ray.label("PNM tomato", lexicon=str(lexicon)) == "P IH N IH M | T AH M AA T OW"


@pytest.mark.parametrize("entry", ["pnm;P IH1 N", "pnm,P IH1 N", '"pnm"\t"P IH1 N"', '"pnm","P IH1 N"'])
def test_a_lexicon_from_a_spreadsheet(tmp_path, entry):
    (tmp_path / "own.csv").write_text(entry)
    assert pnm_ray.label("pnm", lexicon=str(tmp_path / "own.csv")) == "P IH N"


def test_a_lexicon_on_s3_is_read_and_a_change_to_it_is_noticed(pnm, bucket, tmp_path):
    (tmp_path / "in.txt").write_text("pnm\n")
    arguments = "label", tmp_path / "in.txt", tmp_path / "out.csv", "--lexicon", f"{bucket}/own.dict"
    storage.write_bytes(f"{bucket}/own.dict", b"pnm P IH1 N")
    assert pnm(*arguments).returncode == 0
    assert "P IH N" in (tmp_path / "out.csv").read_text()
    storage.write_bytes(f"{bucket}/own.dict", b"pnm P AE1 N")
    assert "was made from" in pnm(*arguments).stderr


def test_a_wrong_lexicon_line_is_named(tmp_path):
    (tmp_path / "own.dict").write_text("cat K AE1 T\ndog D QQ G\n")
    with pytest.raises(pnm_ray.PnmError, match="line 2: unknown phone: 'QQ'"):
        pnm_ray.label("cat", lexicon=str(tmp_path / "own.dict"))


def test_each_format():
    assert pnm_ray.label("Hello world") == "HH AH L OW | W ER L D"
    assert pnm_ray.label("Hello world", stress=True) == "HH AH0 L OW1 | W ER1 L D"
    assert pnm_ray.label("Hello world", format="ipa") == "h ə l oʊ | w ɝ l d"
    assert pnm_ray.label("Hi you", format="ids") == [16, 6, 40, 37, 34]


def test_the_summary_lists_guesses_and_skips(pnm):
    result = pnm("label", "-", stdin="blorft blorft 你好\n")
    assert "blorft (2)" in result.stderr
    assert "你好 (1)" in result.stderr


PIECES = st.sampled_from([*"$£%/:-.,'()°#&^ ", "1", "20", "1999", "0", "am", "kg", "May", "IV", "st", "read", "US"])


@given(st.lists(st.text(max_size=30) | st.lists(PIECES, max_size=12).map("".join), max_size=12))
def test_any_text_gives_phones_of_the_inventory_whatever_its_batch(texts):
    rows = pnm_ray.label(texts, words=True)
    assert rows == [pnm_ray.label(text, words=True) for text in texts]
    for text, row in zip(texts, rows, strict=True):
        assert set(row["phonemes"].split()) <= {*ARPABET, "|"}
        assert " | ".join(word["phones"] for word in row["words"]) == row["phonemes"]
        assert all(word["phones"] and 0 <= word["start"] < word["end"] <= len(text) for word in row["words"])


def test_no_dolly_row_fails(data_dir):
    lines = gzip.decompress((data_dir / "english/dolly.txt.gz").read_bytes()).decode().split("\n")
    assert pnm_ray.label(pa.table({"text": lines}))["error"].null_count == len(lines)
