"""`pnm aligner train`: from a corpus to a model folder."""

import json
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from pnm_ray import storage
from pnm_ray.alignment.hmm.features import FRAME_RATE
from pnm_ray.alignment.hmm.model import NETWORK_FILE, SHIPPED, AcousticModel, write_phones
from pnm_ray.alignment.task import AlignTask
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.run.options import RunOptions
from pnm_ray.run.summary import summarise
from pnm_ray.run.train_context import OnReport
from pnm_ray.run.user_files import content_digest
from pnm_ray.training.aligner.corpus import NOISES, ROOMS, TrainingCorpus
from pnm_ray.training.aligner.prepare import prepare_backgrounds, prepare_speech
from pnm_ray.training.aligner.recipe import AlignerRecipe
from pnm_ray.training.session import open_training

_JOB, _DIGEST_VERSION = "aligner train", "2:"


def _data_digest(corpus: Path, output: str) -> str:
    """A stopped run of version 1 keeps its own, which was taken of a corpus in another form."""
    url = storage.absolute(output)
    if storage.stat(f"{url}/_job.json") and not storage.stat(f"{url}/_summary.json"):
        job = json.loads(storage.read_bytes(f"{url}/_job.json"))
        if job.get("job") == _JOB and not job["input"][1].startswith(_DIGEST_VERSION):
            return str(job["input"][1])
    return _DIGEST_VERSION + content_digest(corpus)


def train_aligner(
    source: str,
    output: str,
    recipe: AlignerRecipe,
    task: AlignTask,
    options: RunOptions,
    on_report: OnReport = lambda _: None,
    noise: str | None = None,
    rooms: str | None = None,
    teacher: str | None = None,
) -> dict[str, Any]:
    """Gives the summary. `task` says how to read `source`, and names the lexicon and the model to adapt."""
    require_extra("torch", "torch", "onnx")
    from pnm_ray.training.aligner.exchange import to_onnx
    from pnm_ray.training.aligner.loop import AVERAGE, starting_learner, train_loop
    from pnm_ray.training.checkpoint import Checkpoint, assign

    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="pnm-aligner-") as scratch:
        folder = Path(scratch, "corpus")
        folder.mkdir()
        prepare_backgrounds(noise, folder / NOISES)
        prepare_backgrounds(rooms, folder / ROOMS)
        tally = prepare_speech(source, replace(task, model=None), options, folder)
        if tally.rows == tally.failures.total():
            raise PnmError(f"{source} has no row to train on" + "".join(f"; {error}" for error in tally.examples[:1]))
        files = {} if recipe.from_scratch and not task.model else {"model": task.model or SHIPPED}
        files |= {"teacher": teacher} if teacher else {}
        digest, reads = _data_digest(folder, output), [source, task.lexicon, task.language_folder, noise, rooms]
        with open_training(output, _JOB, recipe, files, options, digest, reads) as run:
            if run.summary is not None:
                return run.summary
            for model in run.files.values():
                AcousticModel.load(model)
            trained, corpus = run.fit(train_loop, recipe, on_report, {"corpus": folder}), TrainingCorpus(folder)
            learner = starting_learner(recipe, run.files.get("model"), corpus)
            assign(dict(learner.named_parameters()), Checkpoint.read(trained.checkpoint).tensors[AVERAGE])
            (run.scratch / NETWORK_FILE).write_bytes(to_onnx(learner.network))
            write_phones(run.scratch, learner.phones())
            details = {"audio_seconds": int(corpus.frames.sum()) / FRAME_RATE, "languages": corpus.languages}
            summary = summarise(_JOB, tally, time.monotonic() - started, tally.rows, **details, history=trained.history)
            run.publish(run.scratch, summary)
            return summary
