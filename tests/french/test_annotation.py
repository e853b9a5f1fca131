import pytest

from pnm_ray.kit.records import Sentence, Token
from pnm_ray.lang.fr import FRENCH_LANGUAGE
from pnm_ray.lang.fr.annotate import annotate, convention
from pnm_ray.lexicon.entry import Entry
from pnm_ray.training.tagger.pipeline import pipeline
from pnm_ray.training.tagger.prepare.conllu import read_conllu


def sentence(text, tagged):
    return Sentence("1", text, [Token(*word.rsplit("/", 1)) for word in tagged.split()])


def test_phones_follow_the_part_of_speech_and_liaison_the_next_word():
    (found,) = annotate([sentence("", "Jean/PROPN est/AUX à/ADP l'/DET est/NOUN des/ADP+DET Zorglubs/PROPN ./PUNCT")])
    assert ["".join(token.phones) for token in found.tokens] == ["ʒɑ̃", "ɛ", "a", "l", "ɛst", "de", "", ""]
    assert [token.liaison for token in found.tokens[:4]] == ["none", "t", "none", "none"]


def test_another_lexicon_is_brought_into_the_convention():
    entries = [Entry("comment", tuple("kɔmɑ̃")), Entry("zobortier", tuple("zɔbortje")), Entry("think", tuple("θiŋk"))]
    assert ["".join(entry.phones) for entry in convention(entries)] == ["komɑ̃", "zobɔʁtje"]


def test_the_pipeline_answers_for_each_treebank_token():
    gold = annotate([sentence("A-t-il 20 euros ?", "A/VERB -t-il/PRON 20/NUM euros/NOUN ?/PUNCT")])
    (labelled,) = pipeline(FRENCH_LANGUAGE, gold, "g2p", "fr-g2p")
    assert [("".join(token.phones), token.liaison) for token in labelled[:2]] == [("a", "t"), ("il", "none")]
    assert "".join(labelled[3].phones) == "øʁo"
    (decoded,) = pipeline(FRENCH_LANGUAGE, gold, "p2g", "fr-p2g")
    assert [token.form for token in decoded] == ["A", "-il", "vingt", "euros", ""]


@pytest.mark.parametrize(("direction", "field", "least"), [("g2p", "phones", 0.993), ("p2g", "form", 0.95)])
def test_accuracy_on_a_training_treebank(data_dir, direction, field, least):
    gold = annotate(read_conllu(str(data_dir / "french/fr_sequoia-ud-dev.conllu.gz")))
    right = [
        getattr(token, field) == getattr(found, field)
        for each, tokens in zip(gold, pipeline(FRENCH_LANGUAGE, gold, direction, f"fr-{direction}"), strict=True)
        for token, found in zip(each.tokens, tokens, strict=True)
        if token.phones
    ]
    assert sum(right) / len(right) > least
