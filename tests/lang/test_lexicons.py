"""One parser reads every language's lexicons."""

import pytest

import pnm_ray
from pnm_ray.lexicon.formats import read_lexicon


@pytest.fixture
def said(tmp_path):
    def run(lexicon, text, **options):
        (tmp_path / "own.dict").write_text(lexicon, "utf-8")
        return pnm_ray.label(text, lexicon=tmp_path / "own.dict", **options)

    return run


@pytest.mark.parametrize(("language", "phones"), [("en", "B IY"), ("fr", "b i")])
def test_the_likelier_variant_wins(said, language, phones):
    row = said("zork\t0.1\tp i\nzork\t0.9\tb i\n", "zork", language=language, words=True)
    assert row["phonemes"] == phones and row["words"][0]["source"] == "lexicon"


def test_a_sorted_dictionary_gives_the_usual_variant(said):
    lines = ["but\tb ɐ", "but\tb ɐ t", "get\tɟ ɛ", "get\tɟ ɛ t", "the\td̪ ə", "the\tð ə", "this\td̪ ɪ s", "this\tð ɪ s"]
    lines += ["for\tf ɒ", "for\tf ɒ ɹ", "was\tw ɐ z", "was\tw ɑ z"]
    assert said("\n".join(lines), "but get was") == "B AH T | G EH T | W AA Z"


def test_a_clipped_variant_never_comes_first(said):
    assert said("zat\tz æ\nzat\tz æ t\n", "zat") == "Z AE T"


def test_a_list_in_arpabet_keeps_its_order(said):
    assert said("buffet B AH0 F EY1\nbuffet(2) B AH0 F EY1 T\n", "buffet") == "B AH F EY"


def test_mfas_french_phones(said):
    lexicon = "qui\tc i\ngui\tɟ i\nlien\tʎ ɛ̃\nlire\tʎ i ʁ\nmie\tmʲ i\nmiel\tmʲ ɛ l\nnid\tɲ i\nvigne\tv i ɲ\n"
    found = said(lexicon, "qui gui lien lire mie miel nid vigne", language="fr").replace(" ", "")
    assert found == "ki|ɡi|ljɛ̃|liʁ|mi|mjɛl|ni|viɲ"


def test_ipa_without_spaces(said):
    assert said("nginx\t/ˈɛndʒɪnɛks/\n", "nginx", stress=True) == "EH1 N JH IH N EH K S"


def test_the_kit_cuts_ipa_without_spaces_into_phones(tmp_path):
    (tmp_path / "words.tsv").write_text("ocho\tˈot͡ʃo\nun\tũn\na\ta\n", "utf-8")
    phones = [entry.phones for entry in read_lexicon(str(tmp_path / "words.tsv"))]
    assert phones == [("ˈo", "t͡ʃ", "o"), ("ũ", "n"), ("a",)]


def test_a_phrase_is_refused_since_it_would_never_be_used(said):
    with pytest.raises(pnm_ray.PnmError, match="line 1: 'new york' is not one word"):
        said("New York\tN UW1 Y AO1 R K\n", "New York")
