import json

import numpy as np
import pyarrow as pa
import pytest

import pnm_ray
from pnm_ray.phones import PHONE_IDS
from tests.decode.logits import TEXTS


def sil_first(logits):
    return logits[:, [0, 40, *range(1, 40)]]


def test_logits_log_probabilities_and_probabilities_read_alike(trials):
    chances = [np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True) for logits in trials]
    assert pnm_ray.decode(trials) == pnm_ray.decode(chances) == pnm_ray.decode([*map(np.log, chances)]) == TEXTS


def test_repeats_collapse_before_blanks_are_dropped():
    def frames(symbols):
        return 20 * np.eye(41)[[{"_": 0, "|": 40, **PHONE_IDS}[symbol] for symbol in symbols.split()]]

    assert pnm_ray.decode(frames("M M IH IH S _ S P EH L |"), correct="never") == "misspell"
    assert pnm_ray.decode(frames("M M IH IH S S S |"), correct="never") == "miss"


def test_a_close_second_choice_is_used():
    logits = 10 * np.eye(41)[pnm_ray.label("i love my dong", rules="b2t", format="ids")]
    assert pnm_ray.decode(logits) == "i love my dong"
    logits[-2, PHONE_IDS["G"]] = 8
    assert pnm_ray.decode(logits) == "i love my dog"


def test_the_class_order_is_judged_for_the_whole_job_unless_it_is_given(trials, pnm, tmp_path):
    short = 20 * np.eye(41)[[36, 36, 17, 8, 40, 40, 17, 40]]
    assert pnm_ray.decode(short).startswith("which")
    assert pnm_ray.decode([*map(sil_first, [*trials, short])]) == [*TEXTS, pnm_ray.decode(short)]
    assert pnm_ray.decode(sil_first(short), class_order="sil-first") == pnm_ray.decode(short)
    assert pnm_ray.decode(trials[0], class_order="sil-first") != TEXTS[0]
    np.savez(tmp_path / "other.npz", *map(sil_first, trials))
    assert pnm("decode", tmp_path / "other.npz").stdout.splitlines() == TEXTS


@pytest.mark.parametrize("key", ["lengths", "adjusted_lens", "n_frames", "T", "valid", "padding_mask"])
def test_padding_is_never_read_whatever_the_lengths_are_called(tmp_path, trials, key):
    lengths = np.array([len(logits) for logits in trials])
    batch = np.stack([np.resize(logits, (max(lengths) + 40, 41)) for logits in trials])
    told = np.arange(batch.shape[1]) >= lengths[:, None] if "mask" in key else lengths
    np.savez(tmp_path / "batch.npz", logits=batch, target_lengths=[9, 8], block_num=[1, 1], **{key: told})
    assert pnm_ray.decode([f"{tmp_path}/batch.npz#logits[{index}]" for index in (0, 1)]) == TEXTS


def test_two_arrays_that_could_be_the_lengths_are_an_error(tmp_path, trials):
    np.savez(tmp_path / "batch.npz", logits=trials[0][None], a_lens=[20], b_lens=[30])
    with pytest.raises(pnm_ray.RowError, match="a_lens and b_lens could each be"):
        pnm_ray.decode(f"{tmp_path}/batch.npz#logits[0]")


def test_nbest_never_changes_the_best(data_dir):
    rows = [np.load(data_dir / "reports/decode/nbest_changes.npy"), *np.load(data_dir / "logits/model_b.npz").values()]
    assert [row["decoded"] for row in pnm_ray.decode(rows, nbest=20)] == pnm_ray.decode(rows)


def test_bad_logits_cost_no_other_row(trials):
    rows = [trials[0].tolist(), trials[0][:, :30].tolist(), (trials[0] * np.nan).tolist()]
    table = pnm_ray.decode(pa.table({"logits": rows}))
    assert table["decoded"].to_pylist() == [TEXTS[0], None, None]
    assert [error.split(":")[0] for error in table["error"].to_pylist()[1:]] == ["wrong shape", "unreadable logits"]


def test_npy_npz_and_columns(pnm, tmp_path, trials):
    (tmp_path / "npy").mkdir()
    for number, logits in zip((2, 10), trials, strict=True):
        np.save(tmp_path / "npy" / f"trial_{number}.npy", logits)
    np.savez(tmp_path / "named.npz", *trials)
    lengths = [len(logits) for logits in trials]
    padded = [np.resize(logits, (max(lengths) + 9, 41)) for logits in trials]
    np.savez(tmp_path / "padded.npz", logits=np.stack(padded), lengths=lengths)
    (tmp_path / "rows.jsonl").write_text("".join(json.dumps({"logits": logits.tolist()}) + "\n" for logits in trials))
    for name in ("npy", "named.npz", "padded.npz", "rows.jsonl"):
        assert pnm("decode", tmp_path / name).stdout.splitlines() == TEXTS


def test_a_pickle_is_never_loaded(pnm, tmp_path, trials):
    np.save(tmp_path / "ragged.npy", np.array(trials, object))
    result = pnm("decode", tmp_path / "ragged.npy")
    assert result.returncode == 1
    assert "pickles are never loaded" in result.stderr
