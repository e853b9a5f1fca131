"""`pnm aligner train`: from a corpus to a model folder."""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from pnm_ray.alignment.hmm.features import FRAME_RATE
from pnm_ray.alignment.hmm.model import NETWORK_FILE, SHIPPED, SIDES, Scorer, read_offsets, write_offsets
from pnm_ray.alignment.task import AlignTask
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.run.options import RunOptions
from pnm_ray.run.summary import summarise
from pnm_ray.run.train_context import OnReport
from pnm_ray.run.user_files import content_digest
from pnm_ray.training.aligner.corpus import Corpus, prepare
from pnm_ray.training.aligner.recipe import AlignerRecipe
from pnm_ray.training.session import open_training


def train_aligner(
    source: str,
    output: str,
    recipe: AlignerRecipe,
    task: AlignTask,
    options: RunOptions,
    on_report: OnReport = lambda _: None,
) -> dict[str, Any]:
    """Gives the summary. `task` says how to read `source`, and names the lexicon and the model to adapt."""
    require_extra("torch", "torch", "onnx")
    from pnm_ray.training.aligner.loop import train_loop

    if recipe.from_scratch and task.model:
        raise PnmError("a run from scratch begins with no model; leave out --model")
    started = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="pnm-aligner-") as scratch:
        corpus = Path(scratch, "corpus")
        corpus.mkdir()
        tally = prepare(source, replace(task, model=None), options, corpus)
        if tally.rows == tally.failures.total():
            raise PnmError(f"{source} has no row to train on" + "".join(f"; {error}" for error in tally.examples[:1]))
        files = {} if recipe.from_scratch else {"model": task.model or SHIPPED}
        digest, reads = content_digest(corpus), [source, task.lexicon]
        with open_training(output, "aligner train", recipe, files, options, digest, reads) as run:
            if run.summary is not None:
                return run.summary
            offsets = np.zeros((len(SIDES), len(SIDES)))
            if files:
                offsets = read_offsets(run.files["model"])
                Scorer.load(run.files["model"])
            trained = run.fit(train_loop, recipe, on_report, {"corpus": corpus})
            shutil.copy(trained.checkpoint / NETWORK_FILE, run.scratch)
            write_offsets(run.scratch, offsets)
            heard = int(Corpus(corpus).frames.sum()) / FRAME_RATE
            seconds = time.monotonic() - started
            summary = summarise(
                "aligner train", tally, seconds, tally.rows, audio_seconds=heard, history=trained.history
            )
            run.publish(run.scratch, summary)
            return summary
