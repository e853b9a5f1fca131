import unicodedata

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from pnm_ray.errors import PnmError
from pnm_ray.lang.fr.phones import FRENCH


def label(data, **options):
    return pnm_ray.label(data, language="fr", **options)


def said(text, **options):
    return label(text, **options).replace(" ", "").replace("|", " ")


def test_the_line_has_bars_between_words_and_the_liaison_closes_its_word():
    assert label("Les enfants.") == "l e z | ɑ̃ f ɑ̃"


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("le testament", "lə tɛstamɑ̃"),
        ("un document, ils aiment", "œ̃ dokymɑ̃ ilz ɛm"),
        ("authentique", "otɑ̃tik"),
        ("75e", "swasɑ̃tkɛ̃zjɛm"),
        ("22e, 29e, 91e", "vɛ̃tdøzjɛm vɛ̃tnœvjɛm katʁəvɛ̃ɔ̃zjɛm"),
        ("football", "futbol"),
        ("week-end, parking", "wikɛnd paʁkiŋ"),
        ("tes notes", "te nɔt"),
        ("cette nuit", "sɛt nɥi"),
        ("le focus", "lə fɔkys"),
        ("un virus, le campus", "œ̃ viʁys lə kɑ̃pys"),
        ("ton avis", "tɔ̃n avi"),
        ("ce pain", "sə pɛ̃"),
        ("ce pays est grand", "sə pei ɛ ɡʁɑ̃"),
        ("la peur, il ignore, porter", "la pœʁ il iɲɔʁ pɔʁte"),
    ],
)
def test_words_that_other_tools_misread(text, phones):
    assert said(text) == phones


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("un grand homme", "œ̃ ɡʁɑ̃t ɔm"),
        ("le premier étage", "lə pʁəmjɛʁ etaʒ"),
        ("un bon ami", "œ̃ bɔn ami"),
        ("trop aimable", "tʁop ɛmabl"),
        ("des avions", "dez avjɔ̃"),
        ("deux petits avions", "dø pətiz avjɔ̃"),
        ("les yeux, les oiseaux", "lez jø lez wazo"),
        ("de temps en temps", "də tɑ̃z ɑ̃ tɑ̃"),
        ("les États-Unis", "lez etazyni"),
        ("un SMS", "œ̃n ɛsɛmɛs"),
        ("les héros, les héroïnes", "le eʁo lez eʁoin"),
        ("les haricots, en haut, les onze, les HLM", "le aʁiko ɑ̃ o le ɔ̃z le aʃɛlɛm"),
        ("les yaourts", "le jauʁt"),
        ("un chat et un chien", "œ̃ ʃa e œ̃ ʃjɛ̃"),
        ("le soldat anglais", "lə sɔlda ɑ̃ɡlɛ"),
        ("sont-ils arrivés", "sɔ̃t il aʁive"),
        ("les, enfants", "le ɑ̃fɑ̃"),
        ("6 mois, 6 ans, il en a 6", "si mwa siz ɑ̃ il ɑ̃n a sis"),
        ("9 heures, 8 jours", "nœv œʁ ɥi ʒuʁ"),
        ("en 2003 Alice part", "ɑ̃ dø mil tʁwa alis paʁ"),
    ],
)
def test_liaison(text, phones):
    assert said(text) == phones


@pytest.mark.parametrize(
    ("text", "phones"),
    [
        ("l'enfant qu’il aime", "l ɑ̃fɑ̃ k il ɛm"),
        ("jusqu'à aujourd'hui", "ʒysk a oʒuʁdɥi"),
        ("Qu'a-t-il dit ?", "k at il di"),
        ("Va-t'en, allons-y", "va t ɑ̃ alɔ̃z i"),
        ("est-ce un rendez-vous", "ɛ s œ̃ ʁɑ̃devu"),
        ("Jean-Claude porte un jean", "ʒɑ̃klod pɔʁt œ̃ dʒin"),
        ("Saint-Étienne", "sɛ̃tetjɛn"),
        ("les étudiant·e·s", "lez etydjɑ̃"),
        ("la SNCF, la S.N.C.F.", "la ɛsɛnseɛf la ɛsɛnseɛf"),
        ("l'ONU, l'OTAN, l'UE, le CO2", "l ony l otɑ̃ l yø lə seo dø"),
        ("ETAT DES LIEUX", "eta de ljø"),
        ("Ecole, coeur, connaitre", "ekɔl kœʁ konɛtʁ"),
        ("anti\u00adcorps", "ɑ̃tikɔʁ"),
    ],
)
def test_written_forms(text, phones):
    assert said(text) == phones


@pytest.mark.parametrize(
    ("text", "word", "phones"),
    [
        ("Il va vers l'est.", "est", "ɛst"),
        ("Il l'est.", "est", "ɛ"),
        ("Ils président la séance.", "président", "pʁezid"),
        ("Le président parle.", "président", "pʁezidɑ̃"),
        ("Les poules couvent leurs œufs.", "couvent", "kuv"),
        ("Les poules couvent.", "couvent", "kuv"),
        ("Ces élèves excellent en maths.", "excellent", "ɛksɛl"),
        ("Les hommes du roi violent la loi.", "violent", "vjɔl"),
        ("Les effets du vent violent sont graves.", "violent", "vjolɑ̃"),
        ("Les amis du vice président parlent.", "président", "pʁezidɑ̃"),
        ("Elle entre au couvent.", "couvent", "kuvɑ̃"),
        ("Nous portions du pain.", "portions", "pɔʁtjɔ̃"),
        ("Il sert des portions énormes.", "portions", "pɔʁsjɔ̃"),
        ("Ils viennent tous.", "tous", "tus"),
        ("Il vient tous les jours.", "tous", "tu"),
        ("Mon fils dort.", "fils", "fis"),
        ("Des fils de fer.", "fils", "fil"),
        ("Je n'en veux plus.", "plus", "ply"),
        ("J'en veux plus.", "plus", "plys"),
    ],
)
def test_homographs(text, word, phones):
    words = label(text, words=True)["words"]
    assert [found["phones"].replace(" ", "") for found in words if found["word"] == word] == [phones]


def test_words_have_offsets_liaison_and_tags():
    text = "Les petites filles mangeaient 12,50 € d'oranges."
    row = label(text, words=True)
    words = row["words"]
    assert " | ".join(word["phones"] for word in words) == row["phonemes"] == label(text)
    written = ["Les", "petites", "filles", "mangeaient", *["12,50 €"] * 3, "d'", "oranges"]
    assert [text[word["start"] : word["end"]] for word in words] == written
    assert [word["pos"] for word in words[:6]] == ["ART:def", "ADJ", "NOM", "VER", "ADJ:num", "NOM"]
    assert words[2]["morph"] == "Gender=Fem|Number=Plur"
    assert words[3]["morph"] == "Mood=Ind|Number=Plur|Person=3|Tense=Imp|VerbForm=Fin"
    assert [word["liaison"] for word in label("on a des amis", words=True)["words"]] == ["n", "none", "z", "none"]


def test_the_model_reads_unknown_words():
    (word,) = label("bradoufler", words=True)["words"]
    assert (word["phones"], word["source"]) == ("b ʁ a d u f l e", "model")


def test_tokens_without_a_reading_are_listed():
    table = label(pa.table({"text": ["Bonjour 東京 😀 !", "", "…"]}))
    assert table["phonemes"].to_pylist() == ["b ɔ̃ ʒ u ʁ", "", ""]
    assert table["skipped"].to_pylist() == [["東京", "😀"], [], []]


def test_decomposed_accents_keep_their_offsets():
    text = unicodedata.normalize("NFD", "l'été à la 1ère école")
    words = label(text, words=True)["words"]
    assert [word["word"] for word in words] == ["l'", "été", "à", "la", "première", "école"]
    assert unicodedata.normalize("NFC", text[words[-1]["start"] : words[-1]["end"]]) == "école"


def test_a_users_lexicon_comes_first(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("\ufeffMetz\tm ɛ t s\r\n\r\nhuit wit # Belgian\nC++ seplysplys\nXIV k s i v\nest ɛ\n", "utf-8")
    assert said("à Metz, 8, en C++, XIV, à l'est", lexicon=str(path)) == "a mɛts wit ɑ̃ seplysplys ksiv a l ɛ"
    assert label("Metz", lexicon=str(path), words=True)["words"][0]["source"] == "lexicon"


def test_a_lexicon_with_a_wrong_phone_names_its_line(tmp_path):
    path = tmp_path / "mine.txt"
    path.write_text("Metz m ɛ s\nthink θ i ŋ k\n", "utf-8")
    with pytest.raises(PnmError, match=r"line 2.*θ"):
        label("Metz", lexicon=str(path))


def test_the_command_labels_standard_input(pnm):
    result = pnm("label", "-", "--language", "fr", stdin="Les amis\n\nun euro\n")
    assert (result.returncode, result.stdout) == (0, "l e z | a m i\n\nœ̃ n | ø ʁ o\n")


SENTENCES = ["Ils sont tous", "Il ne vient plus", "Le président excellent", "Amis de Krzysztof", "Il en a 6", "Où est"]


@given(st.lists(st.sampled_from(SENTENCES), min_size=2, max_size=4))
def test_no_sentence_changes_anothers_label(sentences):
    alone = [label(sentence + " !", words=True) for sentence in sentences]
    assert label([sentence + " !" for sentence in sentences], words=True) == alone
    assert label(sentences) == [label(sentence) for sentence in sentences]
    assert label(" ! ".join(sentences) + " !") == " | ".join(row["phonemes"] for row in alone)


FRAGMENTS = [*"0123456789 .,:/-'’€$%°½²éœAIVXMhelt@(\u0301\u00a0東٣ßİ", "l'", "-t-il", "km", "er", " 000", "www."]


@given(st.lists(st.text() | st.lists(st.sampled_from(FRAGMENTS)).map("".join), min_size=1, max_size=20))
def test_any_text_gives_french_phones(texts):
    for text, row in zip(texts, label(pa.table({"text": texts}), words=True).to_pylist(), strict=True):
        assert row["error"] is None
        assert set(row["phonemes"].split()) <= {*FRENCH, "|"}
        assert all(word["phones"] and 0 <= word["start"] < word["end"] <= len(text) for word in row["words"])
