import csv

import pyarrow as pa
import pytest

import pnm_ray
from pnm_ray.lang.aloud import Reader
from pnm_ray.lang.en import ENGLISH, precomputed
from pnm_ray.lang.options import LabelOptions
from tests.label.test_spoken import said, words_of

# A capital stands for a letter's name.
READINGS = {
    "He [the king] left [sic] (see above)": "he the king left sic see above",
    '<p class="a b">Hi <b>there</b><br />now</p> [home](https://a.org/b)': "hi there now home",
    "it&#x27;s &pound;5&nbsp;at AT&amp;T&hellip; caf&eacute;": "it's five pounds at A T and T cafe",
    "She 'll say we ca n't , don 't , gon na": "she'll say we can't don't gonna",
    "the letter 's' is Jo ’s": "the letter S is jo's",
    "T-shirt, t-test, x- and y-axis": "T shirt T test X and Y axis",
    "took 5s, 1h30m or 3m 20s": "took five seconds one hour thirty minutes or three minutes twenty seconds",
    "in the 90s, his 20s and 30s, 10s of thousands": "in the nineties his twenties and thirties tens of thousands",
    "a 30s timeout, 5m ago": "a thirty second timeout five minutes ago",
    "About 1900 fans came": "about one thousand nine hundred fans came",
    "In 1850 birds sang; the 1992 elections": "in eighteen fifty birds sang the nineteen ninety two elections",
    "3/Mar/99, Aug-21-2025": "the third of march ninety nine august twenty first twenty twenty five",
    "15-Sep": "the fifteenth of september",
    "Open Sat & Sun, and Wed. at 5. The Sun sat.": "open saturday and sunday and wednesday at five the sun sat",
    "1.5E+10": "one point five times ten to the power of ten",
    "2 x 10^-3 m": "two times ten to the power of minus three meters",
    "Chapter Ⅳ, Louis ⅩⅣ": "chapter four louis the fourteenth",
    "The 911 call, 911 people, HTTP 503": "the nine one one call nine hundred eleven people H T T P five oh three",
    "Give it 30s. It ends Sun.": "give it thirty seconds it ends sunday",
    "didn &apos;t dial 999": "didn't dial nine nine nine",
    'a 9" pan': "a nine inch pan",
    "1280x720": "twelve eighty by seven twenty",
}  # fmt: skip
PHONES = {
    "b-b-but": "B | B | B AH T",
    "Th-those": "DH | DH OW Z",
    "I kn- know": "AY | N | N OW",
    "becau-, because": "B IH K AO | B IH K AO Z",
    "it s-, it": "IH T | S | IH T",
    "Ohhh, shhh, ewww": "OW | SH | IY UW",
    "the apple, the hour, the union": "DH IY | AE P AH L | DH IY | AW ER | DH AH | Y UW N Y AH N",
    'the "$8" and the F': "DH IY | EY T | D AA L ER Z | AH N D | DH IY | EH F",
    "GitHub plugin": "G IH T HH AH B | P L AH G IH N",
    "poor Africa": "P UH R | AE F R AH K AH",
}


@pytest.mark.parametrize(("written", "spoken"), READINGS.items())
def test_words(written, spoken):
    assert said(words_of(written)) == spoken


@pytest.mark.parametrize(("written", "phones"), PHONES.items())
def test_phones(written, phones):
    assert pnm_ray.label(written) == phones


@pytest.mark.parametrize(
    "tag", ["[noise]", "<unk>", "{LG}", "(laughs)", "[door slams]", "[00:01:05]", "++UM++", "*sighs*"]
)
def test_a_transcribers_tag_is_skipped_whole_and_shifts_nothing(tag):
    row = pnm_ray.label(f"So {tag}, go", words=True)
    assert row["skipped"] == [tag]
    assert [(word["word"], word["start"]) for word in row["words"]] == [("so", 0), ("go", len(tag) + 5)]


def test_a_large_batch_gives_what_single_rows_do():
    texts = [*READINGS, *PHONES, "a [door slams] b ( music ) c (laughs softly)", "<!-- a b --> Word, (word)."]
    assert pnm_ray.label(texts * 10, words=True) == [pnm_ray.label(text, words=True) for text in texts] * 10


def test_the_does_not_look_into_the_next_row():
    assert pnm_ray.label(["at the", "end"]) == ["AE T | DH AH", "EH N D"]


def test_the_reported_sentences(data_dir):
    with (data_dir / "reports/english.tsv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for case, row in zip(cases, pnm_ray.label([case["text"] for case in cases], words=True), strict=True):
        found = {said(row["words"]).lower(), *(f"{word['word']}={word['phones']}" for word in row["words"])}
        assert found & set(case["expected"].split(" || ")), case


def test_the_precomputed_readings_are_those_that_the_rules_give(tmp_path):
    words = [line.partition("\t")[0] for line in precomputed.lines()[::300]]
    # With a lexicon, or the model by its folder, nothing precomputed is used.
    (tmp_path / "own.dict").write_text("qqq K\n")
    options = LabelOptions(words=True, stress=True, lexicon=str(tmp_path / "own.dict"))
    afresh = ENGLISH.with_tagger(str(ENGLISH.data / "en-g2p")).labeller(options)
    assert afresh(pa.array(words))["words"].to_pylist() == [
        row["words"] for row in pnm_ray.label(words, words=True, stress=True)
    ]


@pytest.mark.parametrize(
    ("written", "other"),
    [("2015", "two thousand and fifteen"), ("1,200", "twelve hundred"), ("$8.50", "eight fifty"), ("1/2", "a half")],
)
def test_a_number_offers_an_aligner_other_readings(written, other):
    word, number = Reader(ENGLISH)([f"say {written}"])[0]
    assert word.others == ()
    assert other in [" ".join(word.word for word in words) for words in number.others]
