import numpy as np
import pyarrow as pa
import pytest

import pnm_ray
from pnm_ray.ngram.combine import mix, prune
from pnm_ray.ngram.estimate import estimate
from pnm_ray.ngram.files import load_model, save_model
from pnm_ray.ngram.model import START
from tests.sft.tiny import build_tiny_qwen3, sentences

ARPA = """\\data\\
ngram 1=5
ngram 2=1

\\1-grams:
-99\t<s>\t-0.5
-1\t</s>
-1\tTHE\t-0.25
-1\tKNIGHT
-3\tNIGHT

\\2-grams:
-0.1\t<s> THE

\\end\\
"""


def trigrams(seed):
    return estimate((text.split() for text in sentences(300, seed, longest=6)), 3)


@pytest.mark.parametrize("change", [lambda m: m, lambda m: prune(m, 200), lambda m: mix([m, trigrams(1)], [0.3, 0.7])])
def test_probabilities_sum_to_one_after_any_history(change):
    model = change(trigrams(0))
    following = [word for word in range(len(model.words)) if word != START]
    for history in model.ngrams(2)[::9]:
        ngrams = np.array([[*history, word] for word in following])
        assert np.exp(-model.costs(ngrams)).sum() == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("name", ["model.npz", "model.arpa", "model.arpa.gz"])
def test_a_saved_model_scores_as_it_did(tmp_path, name):
    model, words = trigrams(0), ["the", "cat", "never", "sat"]
    save_model(model, tmp_path / name)
    assert load_model(tmp_path / name).sentence_cost(words) == pytest.approx(model.sentence_cost(words), abs=0.1)


def test_an_arpa_file_from_elsewhere_is_used(tmp_path):
    (tmp_path / "own.arpa").write_text(ARPA)
    assert load_model(tmp_path / "own.arpa").sentence_cost(["the", "knight"]) == pytest.approx(2.35 * np.log(10))
    assert pnm_ray.decode("DH AH | N AY T", lm=tmp_path / "own.arpa") == "the knight"


def test_a_damaged_model_is_refused(tmp_path):
    (tmp_path / "own.arpa").write_text(ARPA[:60])
    with pytest.raises(pnm_ray.PnmError, match="neither an ARPA file"):
        pnm_ray.decode("DH AH", lm=tmp_path / "own.arpa")


def test_a_model_built_from_a_corpus_changes_the_reading(pnm, tmp_path):
    (tmp_path / "corpus.txt").write_text("Good knight.\nA good knight rode.\nThe good knight!\nSecret words here.\n")
    (tmp_path / "held.txt").write_text("secret words\n")
    built = pnm("lm", "build", tmp_path / "corpus.txt", tmp_path / "own.npz", "--exclude", tmp_path / "held.txt")
    assert built.returncode == 0
    assert "secret" not in load_model(tmp_path / "own.npz").words
    assert pnm_ray.decode("G UH D | N AY T") == "good night"
    assert pnm_ray.decode("G UH D | N AY T", lm=tmp_path / "own.npz") == "good knight"


def test_the_fused_search_gives_each_sentence_the_models_own_cost(tmp_path):
    import torch

    from pnm_ray.decoding.decoder import TextDecoder
    from pnm_ray.decoding.task import DecodeTask
    from pnm_ray.lang.en import ENGLISH
    from pnm_ray.llm.loading import load_causal_lm
    from pnm_ray.search.frames import Heard

    model, tokenizer = load_causal_lm(build_tiny_qwen3(tmp_path), "cpu", torch.float32)
    decoder = TextDecoder(DecodeTask(rescore=str(tmp_path), rescore_weight=0.1, correct="always"), ENGLISH)
    rows = [[Heard.of_phones(ENGLISH.phone_reader.read(row), 40)] for row in ("T UW | R AY T", "DH AH | K AE T | S AE")]
    opening = tokenizer.encode(decoder.decoding.opening)
    ends = list({tokens[0] for end in (*".?!,\n", '."', '?"', '!"', ',"') if len(tokens := tokenizer.encode(end)) == 1})
    for reading in decoder.decode(rows):
        assert len(reading.choices[0].fused) > 1
        for found in reading.choices[0].fused[:3]:
            text = " ".join(decoder.lm.capitals.get(word.spelling, word.spelling) for word in found.path)
            ids = opening + tokenizer.encode(text[0].upper() + text[1:])
            logs = model(torch.tensor([ids])).logits[0].detach().log_softmax(1)
            wanted = logs[range(len(opening) - 1, len(ids) - 1), ids[len(opening) :]].sum() + logs[-1, ends].logsumexp(
                0
            )
            assert found.model_cost == pytest.approx(-float(wanted), abs=0.2)

    plain = pnm_ray.decode("T UW | R AY T", nbest=4)["nbest"]
    rescored = pnm_ray.decode("T UW | R AY T", nbest=4, rescore=tmp_path)["nbest"]
    assert len(rescored) == 4
    assert rescored[0]["score"] != plain[0]["score"]


@pytest.mark.parametrize("unknown", ["", "-10\t<unk>\n", "-99\t<unk>\n"])
def test_a_model_without_a_fair_unk_leaves_clean_sentences_alone(tmp_path, unknown):
    arpa = ARPA.replace("ngram 1=5", f"ngram 1={5 + bool(unknown)}").replace("-1\tTHE", f"{unknown}-1\tTHE")
    (tmp_path / "own.arpa").write_text(arpa)
    text = "please call the dentist on monday"
    assert pnm_ray.decode(pnm_ray.label(text), lm=tmp_path / "own.arpa") == text


def test_only_an_unchanged_model_of_pnms_own_is_replaced(pnm, tmp_path):
    (tmp_path / "corpus.txt").write_text("good knight\n")
    (tmp_path / "theirs.arpa").write_text(ARPA)

    def build(name, *options):
        return pnm("lm", "build", tmp_path / "corpus.txt", tmp_path / name, "--overwrite", *options)

    assert "no record of writing it" in build("theirs.arpa").stderr
    assert (tmp_path / "theirs.arpa").read_text() == ARPA
    assert build("own.npz").returncode == build("own.npz").returncode == 0
    assert "the job reads" in build("own.npz", "--mix", f"{tmp_path}/own.npz=0.5").stderr


def test_an_arpa_file_with_a_preamble_and_capitals(tmp_path):
    preamble = "This \\data\\ file has\n\\1-grams:\np word b\n\\2-grams:\np word word\n\n"
    cased = (
        ARPA.replace("1=5", "1=6").replace("THE", "The").replace("KNIGHT", "Knight\n-4\tthe").replace("NIGHT", "night")
    )
    (tmp_path / "own.arpa").write_text(preamble + cased)
    model = load_model(tmp_path / "own.arpa")
    assert model.sentence_cost(["the", "knight"]) == pytest.approx(2.35 * np.log(10))
    assert model.capitals == {"the": "The", "knight": "Knight"}
    assert pnm_ray.decode("DH AH | N AY T", lm=tmp_path / "own.arpa") == "the knight"


def test_each_row_is_decoded_in_its_own_language():
    rows = {"phonemes": ["HH AH L OW", "l e z | ɑ̃ f ɑ̃", "a"], "language": [None, "French", "tlh"]}
    table = pnm_ray.decode(pa.table(rows), words=True).to_pydict()
    assert table["decoded"] == ["hello", "les enfants", None]
    assert [word["pos"] for row in table["decoded_words"][:2] for word in row] == [None, "ART:def", "NOM"]
    assert "Number=Plur" in table["decoded_words"][1][0]["morph"]
    assert table["error"][2].startswith("unsupported language")


@pytest.mark.parametrize(
    ("language", "corpus", "text"),
    [
        ("es", ["La vaca come hierba.", "Tengo 2 perros.", "El perro come pan."], "tengo dos perros"),
        ("zh", ["我们明天去北京。", "他是老师。"], "他明天去北京"),
    ],
)
def test_any_language_decodes_with_a_model_of_its_own(pnm, tmp_path, language, corpus, text):
    (tmp_path / "corpus.txt").write_text("\n".join(corpus), "utf-8")
    assert pnm("lm", "build", tmp_path / "corpus.txt", tmp_path / "own.npz", "--language", language).returncode == 0
    phones = pnm_ray.label(text, language=language, stress=True)
    assert pnm_ray.decode(phones, language=language, lm=tmp_path / "own.npz") == text
    with pytest.raises(pnm_ray.PnmError, match="pnm lm build"):
        pnm_ray.decode(phones, language=language)
