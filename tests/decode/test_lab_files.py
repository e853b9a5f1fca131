import json

import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io

import pnm_ray
from pnm_ray.corpus.read import read_corpus
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.evaluation.api import evaluate_files
from pnm_ray.evaluation.options import Scoring
from pnm_ray.labelling.task import LabelTask
from pnm_ray.phones import ID_SYMBOLS
from pnm_ray.run.job import run_job
from tests.decode.logits import TEXTS


def decoded(source, **options):
    output = source.parent / f"{source.name}.parquet"
    run_job(DecodeTask(**options), str(source), str(output))
    return pq.read_table(output).to_pydict()


def padded(trials):
    lengths = [len(logits) for logits in trials]
    return np.stack([np.resize(logits, (max(lengths) + 30, 41)) for logits in trials]), np.array(lengths)


def competition_file(path, trials=None):
    with h5py.File(path, "w") as file:
        for at, (text, ids) in enumerate(zip(TEXTS, pnm_ray.label(TEXTS, rules="b2t", format="ids"), strict=True)):
            group = file.create_group(f"trial_{at:04}")
            # Were it loaded, it would take 400 GB.
            group.create_dataset("input_features", (200_000_000, 512), "f4", chunks=(16, 512))
            group["seq_class_ids"] = np.pad(ids, (0, 500 - len(ids)))
            group["transcription"] = np.pad([*map(ord, text)], (0, 500 - len(text)))
            group.attrs.update(sentence_label=text, session="t15.2023.08.11", block_num=2, trial_num=at)
            group.attrs.update(seq_len=len(ids), n_time_steps=900)
            if trials:
                group["logits"] = trials[at]
    return path


def test_the_competitions_file_needs_no_second_one(tmp_path, trials):
    source = competition_file(tmp_path / "data_val.hdf5", trials)
    rows = decoded(source)
    assert rows["decoded"] == rows["transcription"] == rows["sentence_label"] == TEXTS
    assert (rows["session"][0], rows["block_num"], rows["trial_num"]) == ("t15.2023.08.11", [2, 2], [0, 1])
    assert evaluate_files(f"{source}.parquet", None, Scoring(per=False))["scores"]["wer"]["of"] == 10
    assert evaluate_files(f"{source}.parquet", str(source), Scoring(per=False))["scores"]["wer"]["count"] == 0


def test_its_labels_are_decoded_and_its_sentences_labelled(tmp_path):
    source = competition_file(tmp_path / "data_train.hdf5")
    assert decoded(source)["decoded"] == TEXTS
    run_job(LabelTask(rules="b2t", format="ids"), str(source), str(tmp_path / "labelled.parquet"))
    labelled = pq.read_table(tmp_path / "labelled.parquet")
    assert labelled["phonemes"].to_pylist() == labelled["seq_class_ids"].to_pylist()


def test_matlab_cells_batches_and_sentences(tmp_path, trials):
    cells, (batch, lengths) = np.empty(2, object), padded(trials)
    cells[0], cells[1] = trials
    scipy.io.savemat(
        tmp_path / "cells.mat", {"logits": cells, "sentenceText": TEXTS, "blockIdx": [3.0, 4.0], "tx1": cells}
    )
    scipy.io.savemat(tmp_path / "batch.mat", {"logits": batch, "logitLengths": lengths.astype(float)})
    rows = decoded(tmp_path / "cells.mat")
    assert rows["decoded"] == rows["sentenceText"] == decoded(tmp_path / "batch.mat")["decoded"] == TEXTS
    assert rows["blockIdx"] == [3, 4]
    scipy.io.savemat(tmp_path / "text.mat", {"sentenceText": TEXTS, "spikePow": cells})
    assert next(read_corpus(str(tmp_path / "text.mat")))["sentenceText"].to_pylist() == TEXTS


def test_tensors_in_files_and_in_memory(tmp_path, trials):
    import torch
    from safetensors.torch import save_file

    batch, lengths = map(torch.tensor, padded(trials))
    halved = batch.bfloat16().transpose(0, 1).contiguous()
    torch.save({"logits": halved, "lens": lengths, "text": TEXTS}, tmp_path / "batch.pt")
    torch.save([torch.tensor(logits, requires_grad=True) for logits in trials], tmp_path / "list.pt")
    save_file({"logits": halved, "input_lengths": lengths}, tmp_path / "batch.safetensors")
    for name in ("batch.pt", "list.pt", "batch.safetensors"):
        assert decoded(tmp_path / name)["decoded"] == TEXTS
    assert pnm_ray.decode(halved.requires_grad_(), lengths=lengths) == TEXTS
    assert pnm_ray.decode(halved[: lengths[0], 0]) == TEXTS[0]
    torch.save({"logits": pa.array([1])}, tmp_path / "code.pt")
    assert "pickles are never loaded" in decoded(tmp_path / "code.pt")["error"][0]


@pytest.mark.parametrize("count", [2, 12])
def test_a_time_major_batch_without_lengths(tmp_path, trials, count):
    batch = np.stack([np.pad(logits, ((0, 120 - len(logits)), (0, 0))) for logits in trials * (count // 2)], axis=1)
    np.save(tmp_path / "batch.npy", batch)
    np.save(tmp_path / "usual.npy", batch.swapaxes(0, 1))
    assert (
        decoded(tmp_path / "batch.npy")["decoded"] == decoded(tmp_path / "usual.npy")["decoded"] == TEXTS * (count // 2)
    )


def test_a_manifests_paths_start_at_its_folder_and_its_lengths_count(tmp_path, trials):
    (tmp_path / "arrays").mkdir()
    batch, lengths = padded(trials)
    for at, logits in enumerate(batch):
        np.save(tmp_path / "arrays" / f"{at}.npy", logits)
    rows = [{"logits": f"arrays/{at}.npy", "n_frames": int(length)} for at, length in enumerate(lengths)]
    (tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert decoded(tmp_path / "rows.jsonl")["decoded"] == TEXTS


@pytest.mark.parametrize("classes", [[*range(1, 41), 0], [40, *range(1, 40), 0], range(40), [*range(1, 40), 0]])
def test_other_layouts_are_judged(trials, classes):
    if len(classes) == 40:
        trials = [np.column_stack([logits[:, [0, 40]].max(axis=1), logits[:, 1:]]) for logits in trials]
    assert pnm_ray.decode([logits[:, classes] for logits in trials]) == TEXTS


def test_a_users_own_classes(tmp_path, trials):
    order = np.random.default_rng(0).permutation(41)
    names = [{"BLANK": "<pad>", "AH": "AH0"}.get(ID_SYMBOLS[at], ID_SYMBOLS[at]) for at in order] + ["AH1", "<unk>"]
    rows = [np.pad(logits[:, order], ((0, 0), (0, 2))) for logits in trials]
    (tmp_path / "vocab.json").write_text(json.dumps({name: at for at, name in reversed([*enumerate(names)])}))
    assert pnm_ray.decode(rows, classes=tmp_path / "vocab.json") == TEXTS
    with pytest.raises(pnm_ray.PnmError, match="lists 'QX'"):
        pnm_ray.decode(rows, classes=["QX", *names[1:]])


@pytest.mark.parametrize(
    "phones",
    [
        "G UH1 D   M AO1 R N IH0 NG   !",
        ["G", "UH1", "D", " ", "M", "AO1", "R", "N", "IH0", "NG"],
        "sil G UH D sp M AO R N IH NG sil",
        "G_B UH1_I D_E M_B AO1_I R_I N_I IH0_I NG_E",
        "{G UH1 D} {M AO1 R N IH0 NG}",
        "ɡˈʊd mˈɔːɹnɪŋ",
        "h# gcl g uh dcl | m ao r n ix ng h#",
    ],
)
def test_other_tools_phones(phones):
    from pnm_ray.lang.en import ENGLISH

    assert ENGLISH.phone_reader.read(phones).strip(b"(") == ENGLISH.phone_reader.read("G UH D | M AO R N IH NG")
