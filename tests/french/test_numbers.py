import pytest

from pnm_ray.lang.fr import FRENCH_LANGUAGE, abbreviations, units
from pnm_ray.lang.fr.grammar import GRAMMAR
from pnm_ray.lang.fr.words import FrenchPronouncer

READINGS = {
    "0, 17, 21, 71, 80, 81, 99": "zéro dix-sept vingt et un soixante et onze quatre-vingts quatre-vingt-un "
    "quatre-vingt-dix-neuf",
    "200, 201, 1999": "deux cents deux cent un mille neuf cent quatre-vingt-dix-neuf",
    "80\u202f000 et 200 000 000": "quatre-vingt mille et deux cents millions",
    "29.000 ou 10'000": "vingt-neuf mille ou dix mille",
    "21 femmes, 21 hommes, 1 fois": "vingt et une femmes vingt et un hommes une fois",
    "3,14 ou -0,05": "trois virgule quatorze ou moins zéro virgule zéro cinq",
    "1,2,3": "un deux trois",
    "version 2.0 ou 1.8.2": "version deux point zéro ou un point huit point deux",
    "007": "zéro zéro sept",
    "06 12 34 56 78": "zéro six douze trente-quatre cinquante-six soixante-dix-huit",
    "1er, 1re, 2nde, 3èmes, 21e, 1000e": "premier première seconde troisièmes vingt et unième millième",
    "1/2, ¾, 15/20": "un demi trois quarts quinze sur vingt",
    "10-15 %": "dix à quinze pour cent",
    "1 250,50 €": "mille deux cent cinquante euros cinquante",
    "1 €, 0,50 €, 12€50": "un euro cinquante centimes douze euros cinquante",
    "3 M€ ou $5 ou 21 £": "trois millions d'euros ou cinq dollars ou vingt et une livres",
    "1 000 000 $": "un million de dollars",
    "le 23/12/2006": "le vingt-trois décembre deux mille six",
    "2006-08-01": "premier août deux mille six",
    "le 14/07, le 1 mai, le 3 sept. 2010": "le quatorze juillet le premier mai le trois septembre deux mille dix",
    "14h, 20 h 30, 1h05, 21:01": "quatorze heures vingt heures trente une heure cinq vingt et une heures une",
    "90 km/h, 25 m², -5 °C, 1 t": "quatre-vingt-dix kilomètres heure vingt-cinq mètres carrés moins cinq degrés "
    "celsius une tonne",
    "10 mg/kg": "dix milligrammes par kilogramme",
    "3 s'en vont": "trois s'en vont",
    "Louis XIV, François Ier, Charles X": "louis quatorze françois premier charles dix",
    "le XIXᵉ siècle, la Ve République": "le dix-neuvième siècle la cinquième république",
    "chapitre IV": "chapitre quatre",
    "Le CD de Malcolm X. Ce Ver": "le cd de malcolm x ce ver",
    "M. Dupont, Mme Roy, Dr Petit, J. M. Roy": "monsieur dupont madame roy docteur petit j m roy",
    "n° 5, p. 12, art. 49, en 52 av. J.-C.": "numéro cinq page douze article quarante-neuf en cinquante-deux avant "
    "jésus-christ",
    "L'art. Il en a sept.": "l'art il en a sept",
    "R&D, 2 + 2 = 4": "r et d deux plus deux égale quatre",
    "contact@exemple.fr": "contact arobase exemple point fr",
}


@pytest.mark.parametrize("text", READINGS)
def test_what_is_said(text):
    decoding = FRENCH_LANGUAGE.decoding()
    (words,) = decoding.sentences([text])
    assert decoding.write(words).lower() == READINGS[text]


def test_every_word_of_a_number_unit_or_abbreviation_has_phones_without_the_model():
    def guess(words):
        raise AssertionError(words)

    numbers = [*range(1, 202), 1000, 10**6, 2 * 10**6, 10**9, 3 * 10**12]
    forms = (GRAMMAR.cardinal(number, "feminine") + " " + GRAMMAR.ordinal(number, "plural") for number in numbers)
    words = set(" ".join(forms).split())
    phrases = [form for noun in (*units.UNITS.values(), *units.CURRENCIES.values()) for form in noun.forms]
    phrases += [*abbreviations.SHORT_FORMS.values(), *(phrase for *_, phrase in abbreviations.IN_CONTEXT)]
    words |= set(" ".join(phrases).split())
    assert all(item.words[0].source == "dictionary" for item in FrenchPronouncer({}, guess).items(sorted(words)))
