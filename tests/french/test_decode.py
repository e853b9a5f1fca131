import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from pnm_ray.lang.fr.phones import FRENCH


def decode(data, **options):
    return pnm_ray.decode(data, language="fr", **options)


@pytest.mark.parametrize(
    "text",
    [
        "les enfants jouent dans le jardin",
        "ils ont mangé des pommes vertes",
        "il a mangé une pomme verte",
        "elles arrivent demain",
        "elle arrive demain",
        "qu'a-t-il dit à son ami",
        "est-ce qu'ils sont arrivés",
        "allons-y",
        "c'est un bon ami du premier étage",
        "il a six ans et neuf heures de sommeil",
        "un verre de vin près de la mer",
        "la sncf est aux états-unis",
        "nous avons vingt et un ans",
    ],
)
def test_it_reads_what_label_writes(text):
    assert decode(pnm_ray.label(text, language="fr")) == text


@pytest.mark.parametrize(
    ("phones", "text"),
    [
        ("lez | ɑ̃fɑ̃", "les enfants"),
        ("l e z SIL ɑ̃ f ɑ̃ SIL", "les enfants"),
        ("ɛ̃ | ɡrɑ̃ | prɔblɛm", "un grand problème"),
        ("l a | s m ɛ n | p ʁ ɔ ʃ ɛ n", "la semaine prochaine"),
        ("n u z | a v ɔ̃ z | y | d e | s o l d a z | ɑ̃ ɡ l ɛ", "nous avons eu des soldats anglais"),
        ("l ə | p ʁ e z i d ɑ̃ | d ə | l a | ʁ e p y p l i k", "le président de la république"),
        ("l e z ɑ̃ f ɑ̃ s ɔ̃ p a ʁ t i", "les enfants sont partis"),
        ("", ""),
    ],
)
def test_other_conventions_optional_liaisons_and_slips(phones, text):
    assert decode(phones) == text


def test_an_unknown_word_is_spelt_by_the_model():
    assert decode("i l | v ø | b ʁ a d u f l e").startswith("il veut bradoufl")


def test_a_bad_row_fails_alone():
    table = decode(pa.table({"phonemes": ["HH AH L OW", "b ɔ̃ ʒ u ʁ"]}))
    assert table["decoded"].to_pylist() == [None, "bonjour"]
    assert "unknown phone" in table["error"][0].as_py()


def test_nbest_lists_homophones():
    assert {"vert", "verre", "vers"} <= {found["text"] for found in decode("v ɛ ʁ", nbest=8)["nbest"]}


def test_a_long_row_keeps_every_word():
    text = " ".join(["les enfants ont un petit chien"] * 60)
    assert decode(pnm_ray.label(text, language="fr")) == text


def test_a_users_model_and_lexicon(pnm, tmp_path):
    corpus, model, lexicon = tmp_path / "corpus.txt", tmp_path / "mine.npz", tmp_path / "mine.dict"
    corpus.write_text("La pantoufle de vair de Zorglub.\n" * 20, "utf-8")
    lexicon.write_text("Xhrz k s i ʁ z\n", "utf-8")
    assert pnm("lm", "build", corpus, model, "--language", "fr").returncode == 0
    text = "la pantoufle de vair de Zorglub"
    assert decode(pnm_ray.label(text, language="fr"), lm=str(model), closed_vocabulary=True) == text.lower()
    assert decode("m ə s j ø | k s i ʁ z", lexicon=str(lexicon)) == "monsieur xhrz"


def test_the_command_decodes_standard_input(pnm):
    result = pnm("decode", "-", "--language", "fr", stdin="l e z | a m i\n")
    assert (result.returncode, result.stdout) == (0, "les amis\n")


@given(st.lists(st.lists(st.sampled_from([*FRENCH, *"|" * 10]), max_size=25).map(" ".join), min_size=2, max_size=3))
def test_any_phones_have_a_reading_of_their_own(rows):
    assert decode(rows) == [decode(row) for row in rows]
