import itertools
import json

import pytest

from pnm_ray.errors import PnmError
from pnm_ray.kit.tagger import Tagger
from pnm_ray.lang.fr.annotate import convention
from pnm_ray.lexicon.entry import Entry
from pnm_ray.lexicon.formats import read_lexicon
from pnm_ray.run.options import RunOptions
from pnm_ray.training.tagger.prepare.conllu import parse_conllu
from pnm_ray.training.tagger.prepare.job import Sources, prepare

LEXICONS = {
    "Lexique": ("ortho\tphon\tlemme\tcgram\nchants\tS@\tchant\tNOM\n", ("ʃ", "ɑ̃")),
    "GLAFF": ("chants|Ncmp|chant|ʃɑ̃|SA~|0|0\n", ("ʃ", "ɑ̃")),
    "WikiPron": ("chants\tʃ ɑ̃\n", ("ʃ", "ɑ̃")),
    "WikiPron from a spreadsheet": ('"chants";"ʃ ɑ̃"\n', ("ʃ", "ɑ̃")),
    "aligned": ('{"ipa": "ʃɑ̃", "labels": ["ch", "an", "_CONT", "ts_"]}\n', ("ʃ", "ɑ̃")),
    "CMUdict": (";;; comment\nCHANTS  CH AE1 N T S\n", ("CH", "AE1", "N", "T", "S")),
}


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


@pytest.mark.parametrize("name", LEXICONS)
def test_each_lexicon_format_is_read_as_windows_saves_it(tmp_path, name):
    text, phones = LEXICONS[name]
    (tmp_path / "lexicon").write_bytes(f"\ufeff{text}\n".replace("\n", "\r\n").encode())
    assert [entry[:2] for entry in read_lexicon(str(tmp_path / "lexicon"))] == [("chants", phones)]


def test_a_bad_lexicon_line_is_named(tmp_path):
    (tmp_path / "lexicon").write_text("CAT  K AE1 T\nDOG\n")
    with pytest.raises(PnmError, match="line 2: 'DOG' is not a word followed by its phones"):
        read_lexicon(str(tmp_path / "lexicon"))


def test_a_blank_line_inside_a_sentence_is_named():
    with pytest.raises(PnmError, match="line 3: a sentence begins with word 2"):
        parse_conllu(["1\tword" + "\t_" * 8, "", "2\tword" + "\t_" * 8], "a.conllu")


@pytest.mark.parametrize("indent", [None, 1])
def test_an_annotated_corpus_keeps_its_own_tags_and_phones(tmp_path, indent):
    tokens = [
        {"form": "Les", "pos_tag": "ART:def", "phone": "le", "morpho": {"Number": "Plur"}, "liaison": "Lz"},
        {"form": "ans", "pos_tag": "NOM", "phone": "ɑ̃", "morpho": {}},
        {"form": ".", "pos_tag": "PONCT", "phone": ""},
    ]
    corpus = tmp_path / "corpus.jsonl"
    corpus.write_text(json.dumps({"sent_id": "a", "text": "Les ans.", "tokens": tokens}, indent=indent) + "\n")
    (tmp_path / "lexicon.jsonl").write_text('{"ipa": "lɑ̃", "labels": ["l", "en", "t_"]}\n', "utf-8")
    sources = Sources(lexicons=[str(tmp_path / "lexicon.jsonl")], test_treebanks=[str(corpus)], language="fr")
    prepare(sources, str(tmp_path / "data"), RunOptions(runner="local"))
    assert [row["word"] for row in rows(tmp_path / "data/lexicon-g2p-train.jsonl")] == ["lent"]
    (found,) = rows(tmp_path / "data/sentences-test.jsonl")
    assert [(token["pos_tag"], token["phones"], token["morpho"], token["liaison"]) for token in found["tokens"]] == [
        ("ART:def", "l e", {"Number": "Plur"}, "z"),
        ("NOM", "ɑ̃", {}, None),
        ("PUNCT", "", {}, None),
    ]
    corpus.write_text(corpus.read_text() + '{"text": "no tokens"}')
    with pytest.raises(PnmError, match=r"corpus.jsonl, line \d+: a sentence is"):
        prepare(sources, str(tmp_path / "other"), RunOptions(runner="local"))


def test_hangul_is_learnt_letter_by_letter(pnm, tmp_path):
    onsets, vowels, codas = {0: "k", 2: "n", 6: "m", 9: "s"}, {0: "a", 8: "o", 20: "i"}, {0: "", 4: "n", 8: "l"}
    syllables = {
        chr(ord("가") + 588 * onset + 28 * vowel + coda): f"{onsets[onset]} {vowels[vowel]} {codas[coda]}".strip()
        for onset, vowel, coda in itertools.product(onsets, vowels, codas)
    }
    del syllables["솔"]
    words = itertools.product(syllables, list(syllables)[::7])
    (tmp_path / "ko.tsv").write_text("".join(f"{a}{b}\t{syllables[a]} {syllables[b]}\n" for a, b in words), "utf-8")
    assert pnm("kit", "prepare", tmp_path / "data", "--lexicon", tmp_path / "ko.tsv").returncode == 0
    small = [part for setting in ("hidden=16", "layers=1", "batch=16") for part in ("--set", f"lexicon.{setting}")]
    for way in ("g2p", "p2g"):
        assert pnm("kit", "train", tmp_path / "data", tmp_path / way, "--direction", way, *small).returncode == 0
    assert pnm("label", "-", "--language", tmp_path / "g2p", stdin="솔가\n").stdout == "s o l k a\n"
    assert Tagger.load(tmp_path / "p2g").words([tuple("solka")]) == [("솔", "가")]


def test_other_french_lexicons_take_lexiques_endings():
    entries = [Entry("zipperai", tuple("zipʁe")), Entry("zippisme", tuple("zipism"))]
    assert ["".join(entry.phones) for entry in convention(entries)] == ["zipəʁɛ", "zipizm"]


def test_labels_spell_the_other_side(prepared):
    for direction, side, joiner in (("g2p", "phones", " "), ("p2g", "word", "")):
        found = rows(prepared / f"lexicon-{direction}-train.jsonl")
        assert any("_CONT" in row["labels"] for row in found)
        for row in found:
            assert len(row["labels"]) == len(row["word"] if direction == "g2p" else row["phones"].split())
            assert joiner.join(label for label in row["labels"] if label != "_CONT") == row[side]


def test_no_lemma_is_on_two_sides(prepared):
    train, dev, test = (
        {row["lemma"] for row in rows(prepared / f"lexicon-g2p-{split}.jsonl")} for split in ("train", "dev", "test")
    )
    assert dev and test
    assert len(train | dev | test) == len(train) + len(dev) + len(test)


def test_sentences_get_the_phones_of_their_part_of_speech(prepared):
    words = [row["tokens"][1] for row in rows(prepared / "sentences-train.jsonl")]
    assert {(word["pos_tag"], word["phone"].endswith("s")) for word in words} == {("NOUN", False), ("VERB", True)}


def test_ray_prepares_the_same_files(sources, prepared, tmp_path, ray_cluster):
    prepare(sources, str(tmp_path / "data"), RunOptions(runner="ray"))
    for path in prepared.glob("[!_]*"):
        assert (tmp_path / "data" / path.name).read_bytes() == path.read_bytes()
