import gzip
import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from pnm_ray.evaluation.edits import bootstrap_interval, confusions, edit_distances
from pnm_ray.evaluation.words import scored_words


def counts(result):
    return {name: (score["count"], score["of"]) for name, score in result["scores"].items()}


@pytest.fixture
def evaluate(pnm, tmp_path):
    def run(*arguments, **files):
        paths = [tmp_path / name.replace("_", ".") for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            path.write_bytes(text.encode())
        done = pnm("evaluate", *paths, "--json", *arguments)
        return json.loads(done.stdout) if done.returncode == 0 else done.stderr

    return run


def slow_distance(first, second):
    row = list(range(len(second) + 1))
    for at, one in enumerate(first, 1):
        above, row = row, [at]
        for to, other in enumerate(second, 1):
            row.append(min(above[to] + 1, row[-1] + 1, above[to - 1] + (one != other)))
    return row[-1]


@given(*[st.lists(st.sampled_from(["a", "b", "ab", "c"]), max_size=8)] * 2)
def test_edits_are_those_of_the_textbook_algorithm(first, second):
    assert edit_distances([first], [second])[0] == confusions([first], [second]).total() == slow_distance(first, second)


def test_words_are_normalised_as_the_competition_does():
    assert (
        scored_words("Well- I DON’T know, it's well-known... he 's 42?")
        == "well i don't know it's well-known he's 42".split()
    )


def test_text_rates_are_summed_edits_over_summed_length():
    result = pnm_ray.evaluate(["The cat sat.", "i sea it", None], ["the cat sat", "I see it now", "go"])
    assert counts(result) == {"wer": (3, 8), "cer": (7, 25), "per": (4, 17), "exact_match": (1, 3)}
    assert result["without_hypothesis"] == 1
    assert (result["edits"]["substitutions"], result["edits"]["deletions"], result["edits"]["insertions"]) == (1, 2, 0)
    assert {"reference": "see", "hypothesis": "sea", "count": 1} in result["edits"]["commonest"]
    assert counts(pnm_ray.evaluate("The cat sat.", "the cat sat", verbatim=True))["wer"] == (2, 3)


@pytest.mark.parametrize("options", [{}, {"format": "ids"}, {"format": "tokens"}, {"format": "ipa"}, {"stress": True}])
def test_phones_compare_across_formats(options):
    result = pnm_ray.evaluate([pnm_ray.label("the bat", **options)], pa.array(["DH AH SIL K AE T SIL"]))
    assert counts(result) == {"per": (1, 5), "per_with_silences": (1, 7), "wer": (1, 2), "exact_match": (0, 1)}
    assert result["edits"]["commonest"] == [{"reference": "K", "hypothesis": "B", "count": 1}]


def test_french_phones_keep_a_nasal_vowel_whole():
    result = pnm_ray.evaluate("l e | a f ɑ̃", "l e z | ɑ̃ f ɑ̃", language="fr")
    assert counts(result)["per"] == (2, 6)
    assert pnm_ray.evaluate("les enfant", "les enfants", language="fr")["kind"] == "text"


@pytest.mark.parametrize("text", ["uh", "ah uh", "10", "OK", "b"])
def test_words_that_are_also_symbols_are_text(text):
    assert pnm_ray.evaluate(text, text)["kind"] == "text"


def test_the_interval_is_that_of_resampled_rows():
    generator = np.random.default_rng(0)
    totals = generator.integers(3, 12, 300)
    errors = generator.binomial(totals, generator.beta(1, 5, 300))
    rows = generator.integers(0, 300, (4000, 300))
    expected = np.quantile(errors[rows].sum(1) / totals[rows].sum(1), [0.025, 0.975])
    assert bootstrap_interval(errors, totals) == pytest.approx(expected, abs=0.003)


def test_a_jobs_output_is_scored_without_naming_columns(pnm, tmp_path):
    (tmp_path / "in.csv").write_text("sentence,phonemes\nthe cat,DH AH | B AE T\n")
    pnm("label", tmp_path / "in.csv", tmp_path / "labelled", "--prefix", "new_")
    printed = pnm("evaluate", tmp_path / "labelled").stdout
    assert "'new_phonemes' against 'phonemes'" in printed
    assert "20.00%" in printed
    assert "B -> K" in printed


def test_one_file_with_failed_and_unlabelled_rows(evaluate):
    rows = [("a b", "a c"), ("d", None), (None, "e"), ("", ""), ("", "f")]
    result = evaluate(out_jsonl="".join(json.dumps({"text": a, "phonemes": "B", "decoded": b}) + "\n" for a, b in rows))
    assert counts(result)["wer"] == (3, 3)
    assert (result["rows"], result["without_reference"], result["without_hypothesis"]) == (3, 1, 1)


def test_two_files_pair_in_order_however_they_are_saved(evaluate):
    assert counts(evaluate(a_txt="the bat\n\ngo", b_txt="\ufeffthe cat\r\nno\r\ngo\r\n\r\n"))["wer"] == (2, 4)
    assert counts(evaluate(a_txt="K AE T\nQQ\nG OW\n", b_csv="text,phonemes\ncat,K AE T\nno,N OW\ngo,G OW"))["per"] == (
        2,
        7,
    )


def test_two_files_with_ids_pair_by_id(evaluate):
    files = {"a_csv": "id,text\n2,go\n1,the bat\n", "b_jsonl": '{"id":1,"text":"the cat"}\n{"id":2,"text":"go"}\n'}
    assert counts(evaluate(**files))["wer"] == (1, 3)
    assert counts(evaluate("--in-order", **files))["wer"] == (4, 3)
    assert counts(evaluate(**files | {"a_csv": "id,text\n2,go\n"}))["wer"] == (2, 3)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a_txt": "a\nb\n", "b_txt": "a\n"}, "a.txt, line 2 has no partner"),
        ({"a_txt": "the cat\n"}, "no column of references"),
        ({"a_csv": "text,phonemes\ngo,G OW\n"}, "no column holds references"),
        ({"a_txt": "the cat\n", "b_txt": "DH AH | K AE T\n"}, "no hypothesis is"),
        ({"a_txt": "DH AH | K AE T\n", "b_txt": "the cat\n"}, "unknown phone: 'the' (b.txt, line 1)"),
        ({"a_csv": "id,text\n1,a\n1,b\n", "b_csv": "id,text\n1,a\n"}, "'1' is there twice"),
        ({"a_csv": "id,text\n7,a\n", "b_csv": "id,text\n1,a\n"}, "'7' has no reference"),
        ({"a_csv": "id,text,mine\n1,a,b\n", "b_csv": "id,text\n1,a\n"}, "choose between it and 'mine'"),
        ({"a_txt": "", "b_txt": ""}, "nothing to score"),
        ({"a_jsonl": '{"text": "a", "decoded": "a"}\n{"text"\n'}, "line 2"),
    ],
)
def test_what_cannot_be_scored_is_an_error(evaluate, files, message):
    assert message in evaluate(**files)


def test_the_published_decoders_error_rates(data_dir):
    with gzip.open(data_dir / "brain_to_text/decoder_outputs.jsonl.gz") as file:
        rows = list(map(json.loads, file))
    for name, published in (("gru", 0.22), ("transformer", 0.15)):
        result = pnm_ray.evaluate([row[name] for row in rows], [row["true"] for row in rows])
        assert result["scores"]["per_with_silences"]["rate"] == pytest.approx(published, abs=0.01)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("wait—no, wait--no; wait...no", "wait no wait no wait no"),
        ("yes,no and/or", "yes no and or"),
        ("he said 'go' to the dogs' owner", "he said go to the dogs' owner"),
        ("3.5 or 1,000 at 7:30, -4.", "3.5 or 1000 at 7:30 -4"),
        ("the U.S. at 5 a.m.", "the us at 5 am"),
        ("हिन्दी।", "हिन्दी"),
    ],
)
def test_punctuation_parts_words_but_not_numbers(text, words):
    assert scored_words(text) == words.split()


@pytest.mark.parametrize(
    ("hypotheses", "references"),
    [
        ("utt_id,decoded\nb,go\na,the bat\n", "utt_id,text\na,the cat\nb,go\n"),
        ("name,decoded\nb,go\na,the bat\n", "id,text\na,the cat\nb,go\n"),
        ("session,trial_num,decoded\nx,2,go\nx,1,the bat\n", "session,trial_num,text\nx,1,the cat\nx,2,go\n"),
        ("speaker_id,decoded\nx,the bat\nx,go\n", "speaker_id,text\nx,the cat\nx,go\n"),
        ("id,text,pred\n1,the cat,the bat\n2,go,go\n", "id,text\n1,the cat\n2,go\n"),
    ],
)
def test_the_right_rows_and_columns_meet(evaluate, hypotheses, references):
    assert counts(evaluate("--no-per", a_csv=hypotheses, b_csv=references))["wer"] == (1, 3)


@pytest.mark.parametrize("period", [100_000, 7000])
def test_a_very_long_row_is_compared_in_pieces(period):
    reference = np.resize(np.random.default_rng(0).integers(5000, size=period), 100_000).tolist()
    hypothesis = [-1 if at % 20 == 0 else word for at, word in enumerate(reference) if not 5000 <= at < 6000]
    assert edit_distances([reference], [hypothesis])[0] == confusions([reference], [hypothesis]).total() == 5950


def test_a_title_is_one_word_however_it_is_spelt():
    assert counts(pnm_ray.evaluate(["mister smith", "Mr. Jones"], ["Mr. Smith", "mister jones"]))["wer"] == (0, 4)


def test_each_rows_phones_are_read_in_its_language(evaluate):
    rows = "language,hypothesis,reference\nen,K AE T,B AE T\nfr,ʃ a,ʃ a\n"
    assert counts(evaluate(a_csv=rows))["per"] == (1, 5)
