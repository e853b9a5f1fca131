import gc
import weakref

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray
from pnm_ray.lang import labeller as bulk
from pnm_ray.lang import registry
from pnm_ray.lang.options import LabelOptions
from pnm_ray.text.recent import FEW
from pnm_ray.text.splitter import Splitter


@pytest.mark.parametrize(
    ("language", "options"), [("en", {}), ("en", {"words": True}), ("en", {"rules": "g2p_en"}), ("fr", {})]
)
def test_what_is_learnt_from_distinct_tokens_is_bounded_and_freed(monkeypatch, language, options):
    texts = pa.array([f"{number * 7919} {number * 104729}" for number in range(1000, 1900)])
    labeller = registry.find(language).labeller(LabelOptions(**options))
    expected = labeller(texts)["phonemes"].to_pylist()
    labeller.forget()
    monkeypatch.setattr(bulk, "SLICE_BYTES", 1000)
    monkeypatch.setattr(bulk, "MAX_CACHED_BYTES", 300_000)
    first_readings = weakref.ref(labeller.readings)
    gc.disable()
    try:
        found = labeller(texts)
        assert first_readings() is None
    finally:
        gc.enable()
    # The bound is checked between slices, so the last one may pass it.
    assert labeller.cached_bytes() < 2 * bulk.MAX_CACHED_BYTES
    assert found["phonemes"].to_pylist() == expected


CHUNK_PARTS = st.sampled_from([*'"(),.;:?! \n', "'s", "n't", "a", "Word", "été", "слово", "US", "-", "7", "laughs"])


@pytest.mark.parametrize("language", ["en", "fr", "de"])
@given(st.lists(st.lists(CHUNK_PARTS, max_size=8).map("".join), max_size=20))
def test_arrays_cut_plain_words_as_python_does(language, texts):
    labeller = LABELLERS.get(language) or LABELLERS.setdefault(
        language, registry.find(language).labeller(LabelOptions())
    )
    rows = pa.array([*texts, *("x" * (1 + number % 14) + chr(97 + number // 14) for number in range(FEW + 50))])
    quick, slow = (Splitter(labeller.cut, plain=plain)(rows) for plain in (labeller.plain_words(), None))
    assert [quick.vocabulary.keys[number] for number in quick.ids] == [
        slow.vocabulary.keys[number] for number in slow.ids
    ]
    assert quick.spans().tolist() == slow.spans().tolist()


LABELLERS = {}


def test_punctuation_is_kept_as_words_of_its_own():
    row = pnm_ray.label('"Dr. Li," I said: well-known (2.5).', punctuation=True, words=True)
    assert " ".join(word["word"] for word in row["words"]) == '" doctor li , " i said : well known ( two point five ) .'
    assert row["phonemes"].startswith('" | D AA K T ER | L IY | , | " | AY')
    assert [(word["start"], word["source"]) for word in row["words"] if word["word"] == ":"] == [(16, "punctuation")]
    assert pnm_ray.label("In the U.S.", punctuation=True).endswith("EH S | .")
    assert pnm_ray.label("Oui, 3,5 !", language="fr", punctuation=True) == "w i | , | t ʁ w a | v i ʁ ɡ y l | s ɛ̃ k | !"


@pytest.mark.parametrize("options", [{"format": "ids"}, {"format": "tokens"}, {"rules": "b2t"}])
def test_punctuation_is_refused_where_it_cannot_be_written(options):
    with pytest.raises(pnm_ray.PnmError, match="no punctuation"):
        pnm_ray.label("Hi.", punctuation=True, **options)
