"""`pnm train` from end to end: prepare the corpus, train, export."""

import contextlib
import dataclasses
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pnm_ray import storage
from pnm_ray.cluster.executor import RayExecutor
from pnm_ray.corpus.discover import discover
from pnm_ray.corpus.output import Output
from pnm_ray.corpus.plan import MAX_SHARD_BYTES, fingerprint, make_shards, survey_files
from pnm_ray.errors import PnmError, require_extra
from pnm_ray.llm import loading
from pnm_ray.run.job import run_job
from pnm_ray.run.options import RunOptions
from pnm_ray.run.train import TrainingRun, open_training
from pnm_ray.training.llm.dataset import COLUMN_PREFIX, SHARD_MB, Dataset
from pnm_ray.training.llm.prepare import PairsTask
from pnm_ray.training.llm.recipe import SftRecipe

# Called with the phase's name, the work done, its total and a line of detail.
Progress = Callable[[str, float, float, str], None]


def run_training(
    source: str, destination: str, recipe: SftRecipe, options: RunOptions, progress: Progress = lambda *_: None
) -> dict[str, Any]:
    """Fine-tune on the corpus at `source`, or finish an earlier run of the same. Returns the summary."""
    require_extra("torch", "torch", "transformers", "peft", "matplotlib")
    if recipe.optimizer == "adamw_8bit":
        require_extra("8bit", "bitsandbytes")
    started = time.monotonic()
    base = loading.model_source(recipe.model)
    with contextlib.ExitStack() as stack:
        # All that can be checked is checked before OUTPUT is claimed.
        tokenizer = Path(stack.enter_context(tempfile.TemporaryDirectory()), "tokenizer.json")
        task = PairsTask(
            tokenizer=str(tokenizer),
            max_length=recipe.max_length,
            rules=recipe.rules,
            text_column=recipe.text_column,
            phonemes_column=recipe.phonemes_column,
        )
        task, digest = _survey(task, source, destination, options)
        local = stack.enter_context(loading.on_disk(base))
        _check_model(local, recipe, tokenizer)
        # A folder counts by its content, wherever it is.
        files = {"model": local} if loading.is_folder(base) else {}
        settings = recipe.identity() | ({"model": "a folder"} if files else {})
        run = stack.enter_context(
            open_training(destination, "train", settings, files, options, digest, [source, recipe.model])
        )
        if run.summary:
            return run.summary

        dataset, prepared = _prepare(run, task, source, recipe, options, progress)
        from pnm_ray.training.llm.loop import train

        def show(metrics: dict[str, float]) -> None:
            if "loss" in metrics:
                detail = "step {step:,}, loss {loss:.3f}, {tokens_per_second:,.0f} tokens/s".format(**metrics)
                progress("train", metrics["step"], dataset.steps, detail)

        trained = run.fit(train, dataset, show)
        from pnm_ray.training.llm import checkpoints
        from pnm_ray.training.llm.card import write_card
        from pnm_ray.training.llm.export import export_models

        state, history = checkpoints.read_state(trained.checkpoint), [row for row in trained.history if "loss" in row]
        folder = run.scratch / "export"
        export_models(local, base, recipe, trained.checkpoint, folder)
        summary = {
            "job": "train",
            **{name: prepared[name] for name in ("rows", "failed", "failures", "first_errors", "counts")},
            "labels": "given" if task.phonemes_column else recipe.rules,
            "pairs": dataset.sizes,
            "steps": state["step"],
            "tokens": state["tokens"],
            "loss": history[-1]["loss"],
            "eval_loss": history[-1].get("eval_loss"),
            "scores": state["scores"],
            "runner": "ray" if run.use_ray else "local",
            "workers": run.workers,
            "seconds": round(time.monotonic() - started, 1),
        }
        write_card(folder, base, recipe, summary, history)
        run.publish(folder, summary)
        return summary


def _survey(task: PairsTask, source: str, destination: str, options: RunOptions) -> tuple[PairsTask, str]:
    """The task bound to the corpus's columns, and a digest of its content."""
    listing = discover(source, options.input_format, options.encoding, storage.absolute(destination))
    corpus = survey_files(listing.files, MAX_SHARD_BYTES, task.column_names())
    return task.bind(corpus.schema), fingerprint(corpus.schema, make_shards(corpus.pieces, MAX_SHARD_BYTES))


def _check_model(source: str, recipe: SftRecipe, tokenizer_file: Path) -> None:
    """Refuse a model that cannot be trained, and save its tokenizer with the card's tokens."""
    import torch
    from transformers import AutoModelForCausalLM

    from pnm_ray.llm.backbone import context_length
    from pnm_ray.llm.vocabulary import extend_tokenizer
    from pnm_ray.training.llm.learner import check_lora_targets

    if loading.is_adapter(source):
        raise PnmError(f"{recipe.model} is an adapter; to train it further, give its merged model")
    config = loading.load_config(source)
    longest = context_length(config)
    if recipe.max_length > longest:
        raise PnmError(f"{recipe.model} reads at most {longest} tokens; give --set max_length={longest}")
    if recipe.method == "lora":
        with torch.device("meta"):
            check_lora_targets(AutoModelForCausalLM.from_config(config), recipe)
    tokenizer = loading.load_tokenizer(source)
    extend_tokenizer(tokenizer)
    tokenizer.backend_tokenizer.save(str(tokenizer_file))


def _prepare(
    run: TrainingRun, task: PairsTask, source: str, recipe: SftRecipe, options: RunOptions, progress: Progress
) -> tuple[Dataset, dict[str, Any]]:
    """Label and tokenise into OUTPUT, where every worker can read the parts."""
    output = Output.at(f"{run.output.url}/_work/pairs")
    own = dataclasses.replace(
        options, workers=None, gpus=None, overwrite=False, prefix=COLUMN_PREFIX, shard_mb=SHARD_MB
    )
    summary = run_job(
        task, source, output.url, own, lambda done, total: progress("prepare", done, total, ""), RayExecutor()
    )
    dataset = Dataset.survey([output.part_url(index) for index in range(summary["shards"])], recipe)
    if not dataset.sizes["train"]:
        example = "".join(f"; for example, {error}" for error in summary["first_errors"][:1])
        raise PnmError(
            f"there is nothing to train on: of {summary['rows']:,} rows, {summary['failed']:,} failed"
            f" and {sum(dataset.sizes.values()):,} are held out{example}"
        )
    return dataset, summary
