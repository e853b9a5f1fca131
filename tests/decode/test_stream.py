import numpy as np
import pytest

import pnm_ray
from tests.decode.logits import TEXTS, simulate


def noisy(text, seed):
    generator = np.random.default_rng(seed)
    said = pnm_ray.label(text, rules="b2t", format="ids")
    heard = [number if generator.random() > 0.12 else int(generator.integers(1, 41)) for number in said]
    return simulate(heard, generator, said)


@pytest.mark.parametrize(("repeats", "step"), [(1, 1), (1, 7), (25, 1), (25, 400)])
def test_finish_equals_the_offline_result_and_settled_text_stays(repeats, step):
    stream = pnm_ray.Stream(words=True)
    for seed in range(3):
        logits, settled = noisy(" ".join(TEXTS * repeats), seed), ""
        for start in range(0, len(logits), step):
            so_far = stream.feed(logits[start] if step == 1 else logits[start : start + step])
            assert so_far.text.startswith(so_far.settled)
            assert so_far.settled.startswith(settled)
            settled = so_far.settled
        result = stream.finish()
        assert result == pnm_ray.decode(logits, words=True)
        assert result["decoded"].startswith(settled)
        assert len(settled.split()) >= len(result["decoded"].split()) - 8


def test_an_unfinished_word_is_not_forced(trials):
    stream = pnm_ray.Stream()
    seen = [stream.feed(frame) for frame in trials[0]]
    assert ("how are you", "D UW") in [(so_far.text, so_far.unfinished) for so_far in seen]
    assert all(TEXTS[0].split()[: len(so_far.text.split())] == so_far.text.split() for so_far in seen)
    assert seen[-1].text == stream.finish() == TEXTS[0]
    assert stream.finish() == ""


def test_a_bad_frame_loses_nothing(trials):
    stream = pnm_ray.Stream()
    stream.feed(trials[0][:20])
    for frame in (np.full(41, np.nan), np.zeros(7)):
        with pytest.raises(pnm_ray.RowError):
            stream.feed(frame)
    stream.feed(trials[0][20:])
    assert stream.finish() == TEXTS[0]
