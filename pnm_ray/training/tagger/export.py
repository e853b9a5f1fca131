"""`pnm kit export`: a trained model as INT8 ONNX and JSON weights, with its vocabulary and tables."""

import hashlib
import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from pnm_ray.errors import PnmError, require_extra
from pnm_ray.folders import refuse_unfinished
from pnm_ray.kit import folder
from pnm_ray.run.train_output import TrainOutput


def exported_files(model: folder.ModelFolder) -> dict[str, bytes]:
    require_extra("torch", "onnx")
    from pnm_ray.kit.runtime.onnx_export import quantise, sentences_model, words_model

    if model.exported:
        raise PnmError(f"{model.url} is already exported; give the OUTPUT of `pnm kit train`")
    weights = quantise(dict(np.load(io.BytesIO(model.read(folder.FLOAT_WEIGHTS)), allow_pickle=False)))
    listed = {
        name: {"shape": values.shape, "values": values.ravel().tolist()}
        | ({} if scales is None else {"scales": scales.ravel().tolist()})
        for name, (values, scales) in weights.items()
    }
    files = {folder.WORDS_ONNX: words_model(weights), folder.JSON_WEIGHTS: folder.pack_json(listed)}
    tables = [folder.CORRECTIONS, *([folder.NGRAMS] if model.settings["ngrams"] else [])]
    tables += [folder.LEXICON] if model.settings.get("lexicon") else []
    if heads := [len(values) for values in model.vocabulary.tags.values()]:
        files[folder.SENTENCES_ONNX] = sentences_model(weights, heads)
        tables.append(folder.HINTS)
    files |= {name: model.read(name) for name in tables}
    return files | {folder.MODEL: orjson.dumps(model.settings | {"exported": True})}


def export(source: str, destination: str, overwrite: bool = False) -> dict[str, Any]:
    """Returns the summary, which has each file's size."""
    refuse_unfinished(source)
    files = exported_files(folder.ModelFolder(source))
    job = {"job": "kit export", "options": {}, "input": hashlib.sha256(b"".join(files.values())).hexdigest()[:16]}
    summary = {"job": "kit export", "bytes": {name: len(data) for name, data in files.items()}}
    held = TrainOutput.at(destination).hold(job, overwrite, [source])
    with held as output, tempfile.TemporaryDirectory(prefix="pnm-kit-") as scratch:
        for name, data in files.items():
            Path(scratch, name).write_bytes(data)
        output.publish(Path(scratch), summary)
    return summary
