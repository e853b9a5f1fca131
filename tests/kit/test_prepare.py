import json

import pytest

from pnm_ray.errors import PnmError
from pnm_ray.lang.fr.annotate import convention
from pnm_ray.lexicon.entry import Entry
from pnm_ray.lexicon.formats import read_lexicon
from pnm_ray.run.options import RunOptions
from pnm_ray.training.tagger.prepare.conllu import read_conllu
from pnm_ray.training.tagger.prepare.job import prepare

LEXICONS = {
    "Lexique": ("ortho\tphon\tlemme\tcgram\nchants\tS@\tchant\tNOM\n", ("ʃ", "ɑ̃")),
    "GLAFF": ("chants|Ncmp|chant|ʃɑ̃|SA~|0|0\n", ("ʃ", "ɑ̃")),
    "WikiPron": ("chants\tʃ ɑ̃\n", ("ʃ", "ɑ̃")),
    "WikiPron from a spreadsheet": ('"chants";"ʃ ɑ̃"\n', ("ʃ", "ɑ̃")),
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


def test_a_blank_line_inside_a_sentence_is_named(tmp_path):
    (tmp_path / "a.conllu").write_text("\n\n".join(f"{number}\tword" + "\t_" * 8 for number in (1, 2)))
    with pytest.raises(PnmError, match="line 3: a sentence begins with word 2"):
        read_conllu(str(tmp_path / "a.conllu"))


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
