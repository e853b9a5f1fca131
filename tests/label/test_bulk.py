import gc
import weakref

import pyarrow as pa
import pytest

import pnm_ray
from pnm_ray.labelling.task import LabelTask
from pnm_ray.lang import labeller as bulk


@pytest.mark.parametrize("options", [{}, {"words": True}, {"rules": "g2p_en"}, {"language": "fr"}])
def test_what_is_learnt_from_distinct_tokens_is_bounded_and_freed(monkeypatch, options):
    texts = [f"{number * 7919} {number * 104729}" for number in range(1000, 1600)]
    expected = pnm_ray.label(pa.table({"text": texts}), **options)["phonemes"].to_pylist()
    monkeypatch.setattr(bulk, "SLICE_BYTES", 1000)
    monkeypatch.setattr(bulk, "MAX_CACHED_BYTES", 300_000)
    stage = LabelTask(**options).build()
    first_readings = weakref.ref(stage.readings)
    gc.disable()
    try:
        found = stage(pa.table({"text": texts}))
        assert first_readings() is None
    finally:
        gc.enable()
    assert stage.cached_bytes() < 500_000
    assert found["phonemes"].to_pylist() == expected
