"""French as people write it. The readings are model-labelled."""

import pytest

import pnm_ray
from pnm_ray.lang.aloud import Reader
from pnm_ray.lang.registry import find

CASES = {
    "Elles veulent tous des glaces": "tus de",
    "Nous aimons tous la mer": "tus la",
    "Il vient tous les jours": "tu le",
    "À tous points de vue": "a tu pwɛ̃",
    "Ouvert 6j/7 et 24h/24": "si ʒuʁ syʁ sɛt e vɛ̃tkatʁ œʁ syʁ vɛ̃tkatʁ",
    "Soit 30 €/nuit ou 12 €/kg": "tʁɑ̃t øʁo paʁ nɥi u duz øʁo paʁ kiloɡʁam",
    "Deux fois/semaine": "fwa paʁ səmɛn",
    "Ca ira, c'etait l'ete": "sa iʁa s etɛ l ete",
    "Deja la meme ecole": "deʒa la mɛm ekɔl",
    "Les prix montent et divergent": "e divɛʁʒ",
    "Les fleuves qui affluent": "ki afly",
    "Ses parents les négligent": "le neɡliʒ",
    "Les amis de Paul nous convient": "nu kɔ̃vi",
    "Cela nous convient": "nu kɔ̃vjɛ̃",
    "Un homme riche et influent": "e ɛ̃flyɑ̃",
    "Un podcast en live": "pɔdkast ɑ̃ lajv",
    "Le film Midnight": "midnajt",
    "Les citoyen.ne.s et les élu-e-s, les ami•e•s": "le sitwajɛ̃ e lez ely lez ami",
    "Il fait 1m82": "œ̃ mɛtʁ katʁəvɛ̃dø",
    "Dans 1/2 heure": "yn dəmi œʁ",
    "Au XIIe s. déjà": "duzjɛm sjɛkl deʒa",
    "La 2ⁿᵈᵉ fois": "la səɡɔ̃d fwa",
    "Pour 181 élèves": "katʁəvɛ̃œ̃n elɛv",
    "Oui [rires] non": "wi nɔ̃",
}


@pytest.mark.parametrize("text", CASES)
def test_it_is_read_as_a_person_would(text):
    said = pnm_ray.label(text, language="fr").replace(" ", "").replace("|", " ")
    assert f" {CASES[text]} " in f" {said} "


def test_a_liaison_does_not_depend_on_the_other_rows():
    texts = ["les amis", "les héros", "de temps en temps", "le temps en France", "avec nous autres", "nous avons"]
    assert pnm_ray.label(texts, language="fr") == [pnm_ray.label(text, language="fr") for text in texts]


def test_an_aligner_may_choose_the_liaison_and_the_schwas():
    tokens = Reader(find("fr"))(["Les amis ont une petite table"])[0]
    forms = [["".join(variant) for variant in token.words[0].variants] for token in tokens]
    assert forms[0] == ["lez", "le"] and forms[2] == ["ɔ̃", "ɔ̃t"]
    assert forms[4] == ["pətit", "ptit"] and forms[5] == ["tabl", "tablə"]
