"""Words of the European languages: known, guessed, foreign and listed by the user."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from benchmarks.languages import european
from pnm_ray.lang import registry
from pnm_ray.lang.options import LabelOptions
from pnm_ray.text.recent import FEW

TAGS = ["es", "es-419", "it", "pt", "pt-PT", "de", "ru"]


def said(text, tag, **options):
    return pnm_ray.label(text, language=tag, stress=True, **options).replace(" ", "").replace("|", " ")


@pytest.mark.parametrize(
    ("tag", "text", "phones"),
    [
        ("es", "El cielo de Zaragoza", "el θjˈelo de θaɾaɡˈoθa"),
        ("es-MX", "El cielo de Zaragoza", "el sjˈelo de saɾaɡˈosa"),
        ("es", "pingüino, alrededor, rey, país, rápidamente", "pinɡwˈino alrededˈoɾ rˈei paˈis rapidamˈente"),
        ("es", "la ONU y la BBC", "la ˈonu i la bˌebˌeθˈe"),
        ("es", "tambien", "tambjˈen"),
        ("it", "L'uomo dell'anno c'è", "lwˈɔmo dellˈanno t͡ʃˈɛ"),
        ("it", "parlano, telefonano, città, perché, perchè", "pˈarlano telˈɛfonano t͡ʃittˈa perkˈe perkˈe"),
        ("pt", "O leite da cidade", "u lˈejt͡ʃi da sidˈad͡ʒi"),
        ("pt-PT", "O leite da cidade", "u lˈɐjtɨ dɐ sidˈadɨ"),
        ("pt", "avó e avô", "avˈɔ i avˈo"),
        ("de", "Ich kaufe Bücher", "ˈɪç kˈaʊ̯fə bˈyːçɐ"),
        ("de", "Straße Strasse STRASSE", "ʃtʁˈaːsə ʃtʁˈaːsə ʃtʁˈaːsə"),
        ("de", "daß er muß", "dˈas ˈeːɐ̯ mˈʊs"),
        ("de", "die SPD, geht's richtig?", "diː ˌɛspˌeːdˈeː ɡˈeːts ʁˈɪçtɪç"),
        ("ru", "Молоко, хорошего, сердце, учится", "məɫɐkˈo xɐrˈoʂɨvə sʲˈert͡sə ˈut͡ɕɪt͡sə"),
        ("ru", "за́мок замо́к", "zˈamək zɐmˈok"),
        ("ru", "елка ёлка кто-то", "jˈɵɫkə jˈɵɫkə ktˈotə"),
        ("ru", "в парке, в доме, с братом, в 5", "f pˈarkʲe v dˈomʲe z brˈatəm f pʲˈætʲ"),
        ("ru", "Apple и BMW", "ˈɛpəɫ i bʲˌiˌɛmdˌabɫjˈu"),
        # The first о is a Latin letter.
        ("ru", "мoлоко", "məɫɐkˈo"),
    ],
)
def test_text_is_read_with_its_stress(tag, text, phones):
    assert said(text, tag) == phones


@pytest.mark.parametrize(
    ("tag", "word", "phones"),
    [
        ("es", "descuajaringuemos", "deskwaxaɾinɡˈemos"),
        ("it", "sgranocchiabilissimo", "zɡranokkjabilˈissimo"),
        ("pt", "desmantelabilidade", "dezmɐ̃telabilidˈad͡ʒi"),
        ("pt-PT", "desmantelabilidade", "dɨʒmɐ̃tɨlɐbilidˈadɨ"),
        ("de", "Wolkenschachtel", "vˈɔlkənʃaxtəl"),
        ("ru", "переразмагничивание", "pʲɪrʲɪrəzmɐɡnʲˈit͡ɕɪvənʲɪje"),
    ],
)
def test_a_new_word_is_guessed_and_says_so(tag, word, phones):
    (found,) = pnm_ray.label(word, language=tag, stress=True, words=True)["words"]
    assert (found["phones"].replace(" ", ""), found["source"]) == (phones, "model")


@pytest.mark.parametrize("tag", TAGS)
@given(data=st.data())
def test_any_spelling_gives_the_inventorys_phones_whatever_its_batch(tag, data):
    language = registry.find(tag)
    words = data.draw(st.lists(st.text(language.alphabet, min_size=1, max_size=24), min_size=1, max_size=4))
    guesses = list(language.guess(words))
    assert guesses[:1] == list(language.guess(words[:1]))
    assert set(language.inventory.unmarked(" ".join(guesses)).split()) <= set(language.inventory.phones)


@pytest.mark.parametrize("tag", TAGS)
def test_the_dictionary_and_letter_names_keep_to_the_inventory(tag):
    language = registry.find(tag)
    entries = " ".join([*language.dictionary.values(), *language.letter_names.values()]).replace("|", " ")
    assert {phone.lstrip("ˈˌ") for phone in set(entries.split())} <= set(language.inventory.phones)


@pytest.mark.parametrize("tag", ["it", "ru"])
def test_a_large_batch_reads_as_its_rows_do_alone(tag):
    language = registry.find(tag)
    words = [*sorted(language.dictionary)[::200], "Ъь", "hh", "ÉCOLE", "Ñandú", "東京", "BBC", "млн", "a" * 300]
    rows = [f"({word.capitalize()}), {word}!" for word in words]
    assert len(rows) > FEW
    together = language.labeller(LabelOptions(words=True))(pa.array(rows)).to_pylist()
    alone = language.labeller(LabelOptions(words=True))
    assert together == [alone(pa.array([row])).to_pylist()[0] for row in rows]


@pytest.mark.parametrize("tag", TAGS)
def test_another_script_is_skipped(tag):
    assert pnm_ray.label("Ana 東京", language=tag, words=True)["skipped"] == ["東京"]


@pytest.mark.parametrize(
    ("tag", "entry", "text", "phones"),
    [
        ("it", "Ytong\tˈaj.toŋ", "l'Ytong", "lˈajton"),
        ("de", "Weg\tveːk", "Weg", "veːk"),
        ("ru", "в\tvɛ", "в парке", "vɛ pˈarkʲe"),
        ("es-419", "Xola\tˈʃo.la", "Xola", "ʃˈola"),
    ],
)
def test_a_users_lexicon_comes_first(tmp_path, tag, entry, text, phones):
    (tmp_path / "own.tsv").write_text(entry + "\n", encoding="utf-8")
    assert said(text, tag, lexicon=tmp_path / "own.tsv") == phones


@pytest.mark.parametrize(
    ("tag", "least"), [("es", 0.994), ("it", 0.945), ("pt", 0.94), ("pt-PT", 0.86), ("de", 0.86), ("ru", 0.8)]
)
def test_unseen_words_are_guessed_rightly(data_dir, tag, least):
    language = next(language for language in european.LANGUAGES if language.tag == tag)
    references = language.references()
    guesses = zip(references, language.guess(list(references)), strict=True)
    right = sum(language.fold(ipa) in map(language.fold, references[word]) for word, ipa in guesses)
    assert right / len(references) >= least
