"""`pnm train` from end to end: prepare the corpus, train, export."""

import contextlib
import dataclasses
import functools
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
from pnm_ray.folders import on_disk
from pnm_ray.llm import loading
from pnm_ray.llm.prompts import PromptStyle
from pnm_ray.run.job import run_job
from pnm_ray.run.options import RunOptions
from pnm_ray.training.llm import trackers
from pnm_ray.training.llm.dataset import COLUMN_PREFIX, SHARD_MB, Dataset
from pnm_ray.training.llm.prepare import PairsTask
from pnm_ray.training.llm.recipe import SftRecipe
from pnm_ray.training.session import Trained, TrainingRun, open_training
from pnm_ray.tuned.labels import rules_for

# Called with the phase's name, the work done, its total and a line of detail.
Progress = Callable[[str, float, float, str], None]
# A phone's id is a byte, and so are the silence's and the blank's.
_MOST_PHONES = 254


def run_training(
    source: str,
    destination: str,
    recipe: SftRecipe,
    options: RunOptions,
    progress: Progress = lambda *_: None,
    validation: str | None = None,
) -> dict[str, Any]:
    """Fine-tune on the corpus at `source`, or finish an earlier run of the same. Returns the summary."""
    require_extra("torch", "torch", "transformers", "peft", "matplotlib")
    if recipe.optimizer == "adamw_8bit" or recipe.bits:
        require_extra("8bit", "bitsandbytes")
    trackers.check_installed(recipe)
    started, base = time.monotonic(), loading.model_source(recipe.model)
    with contextlib.ExitStack() as stack:
        # All that can be checked is checked before OUTPUT is claimed.
        tokenizer = Path(stack.enter_context(tempfile.TemporaryDirectory()), "tokenizer.json")
        chosen = {"max_length", "rules", "language", "language_column", "text_column", "phonemes_column"}
        task = PairsTask(tokenizer=str(tokenizer), **recipe.model_dump(include=chosen))
        corpora = {"pairs": source} | ({"validation": validation} if validation else {})
        surveys = {name: _survey(task, url, destination, options) for name, url in corpora.items()}
        local, language = stack.enter_context(on_disk(base)), task.default_language()
        style = _check_model(local, recipe, language.inventory.phones, tokenizer)
        recipe = recipe.model_copy(update={"language": language.tag, "rules": rules_for(language, recipe.rules)})

        # A folder counts by its content, wherever it is.
        files = {"model": local} if loading.is_folder(base) else {}
        identity = recipe.model_copy(update={"model": "a folder"} if files else {})
        files |= {"language": task.language_folder} if task.language_folder else {}
        digest = " ".join(digest for _, digest in surveys.values())
        reads = [*corpora.values(), recipe.model]
        run = stack.enter_context(open_training(destination, "train", identity, files, options, digest, reads))
        if run.summary:
            return run.summary

        parts, prepared = {}, {}
        for name, (bound, _) in surveys.items():
            bound = dataclasses.replace(bound, opening=style.opening)
            parts[name], prepared[name] = _prepare(run, name, bound, corpora[name], options, progress)
        dataset = Dataset.survey(parts["pairs"], recipe, style, parts.get("validation", ()))
        _refuse_empty(dataset, prepared)
        trained = _fit(run, dataset, progress)

        summary = {
            "job": "train",
            **{name: prepared["pairs"][name] for name in ("rows", "failed", "failures", "first_errors", "counts")},
            "failed_validation_rows": prepared["validation"]["failed"] if validation else 0,
            "labels": "given" if surveys["pairs"][0].phonemes_column else recipe.rules,
            "pairs": dataset.sizes,
            "runner": run.executor.runner,
            "workers": run.executor.workers,
        }
        folder = run.scratch / "export"
        summary |= _export(trained, dataset, local, base, folder, run.files.get("language"), summary)
        summary["seconds"] = round(time.monotonic() - started, 1)
        run.publish(folder, summary)
        return summary


def _survey(task: PairsTask, source: str, destination: str, options: RunOptions) -> tuple[PairsTask, str]:
    """The task bound to the corpus's columns, and a digest of its content."""
    listing = discover(
        source, options.input_format, options.encoding, storage.absolute(destination), header=options.header
    )
    corpus = survey_files(listing.files, MAX_SHARD_BYTES, task.column_names())
    return task.bind(corpus.schema), fingerprint(corpus.schema, make_shards(corpus.pieces, MAX_SHARD_BYTES))


def _check_model(source: str, recipe: SftRecipe, phones: tuple[str, ...], tokenizer_file: Path) -> PromptStyle:
    """Refuse a model that cannot be trained, and save its tokenizer with the card's tokens."""
    from pnm_ray.llm.backbone import FAST_MODEL_TYPES, context_length
    from pnm_ray.llm.vocabulary import extend_tokenizer
    from pnm_ray.training.llm.lora import lora_targets

    if len(phones) > _MOST_PHONES:
        raise PnmError(f"{recipe.language} has {len(phones)} phones, and a model can learn {_MOST_PHONES} at most")
    if loading.is_adapter(source):
        raise PnmError(f"{recipe.model} is an adapter; to train it further, give its merged model")
    config, skeleton = loading.load_config(source), loading.load_skeleton(source)
    if quantised := getattr(config, "quantization_config", None):
        if quantised.get("quant_method") != "bitsandbytes" or recipe.method != "lora" or recipe.bits:
            way_out = "bitsandbytes' models take method: lora and no load_in setting; for others, give the original"
            raise PnmError(f"{recipe.model} is quantised; {way_out}")
        require_extra("8bit", "bitsandbytes")
    longest = context_length(config)
    if recipe.max_length > longest:
        raise PnmError(f"{recipe.model} reads at most {longest} tokens; give --set max_length={longest}")
    if recipe.method == "lora":
        lora_targets(skeleton, recipe)
    tokenizer = loading.load_tokenizer(source)
    opens = config.model_type not in FAST_MODEL_TYPES and tokenizer("a")["input_ids"][0] == tokenizer.bos_token_id
    style = PromptStyle(phones, tokenizer.bos_token if opens else "")
    extend_tokenizer(tokenizer, style)
    tokenizer.backend_tokenizer.save(str(tokenizer_file))
    return style


def _prepare(
    run: TrainingRun, name: str, task: PairsTask, source: str, options: RunOptions, progress: Progress
) -> tuple[list[str], dict[str, Any]]:
    """Label and tokenise into OUTPUT, where every worker can read the parts. Returns them, and the job's summary."""
    output = Output.at(f"{run.output.url}/_work/{name}")
    own = dataclasses.replace(options, workers=None, gpus=0, overwrite=False, prefix=COLUMN_PREFIX, shard_mb=SHARD_MB)
    summary = run_job(
        task, source, output.url, own, lambda done, total: progress("prepare", done, total, ""), RayExecutor()
    )
    return [output.part_url(index) for index in range(summary["shards"])], summary


def _refuse_empty(dataset: Dataset, prepared: dict[str, dict[str, Any]]) -> None:
    for name, split, use in (("pairs", "train", "train"), ("validation", "eval", "validate")):
        if name in prepared and not dataset.sizes[split]:
            summary = prepared[name]
            held_out = f" and {sum(dataset.sizes.values()):,} are held out" * (split == "train")
            example = "".join(f"; for example, {error}" for error in summary["first_errors"][:1])
            raise PnmError(
                f"there is nothing to {use} on: of {summary['rows']:,} rows, {summary['failed']:,} failed"
                f"{held_out}{example}"
            )


def _fit(run: TrainingRun, dataset: Dataset, progress: Progress) -> Trained:
    from pnm_ray.training.llm.loop import train

    def show(tracking: list[trackers.Tracker], metrics: dict[str, float]) -> None:
        if "loss" not in metrics:
            return
        for track in tracking:
            track(metrics)
        detail = "step {step:,}, loss {loss:.3f}, {tokens_per_second:,.0f} tokens/s".format(**metrics)
        progress("train", metrics["step"], dataset.steps, detail)
        if "eval_per" in metrics:
            detail = "step {step:,}: T2P PER {eval_per:.1%}, P2T WER {eval_wer:.1%}, loss {eval_loss:.3f}"
            progress("validate", metrics["step"], dataset.steps, detail.format(**metrics))

    with trackers.open_trackers(run, dataset.recipe) as tracking:
        return run.fit(train, dataset, functools.partial(show, tracking))


def _export(
    trained: Trained,
    dataset: Dataset,
    local: str,
    base: str,
    folder: Path,
    language: Path | None,
    about: dict[str, Any],
) -> dict[str, Any]:
    """Write the models and their card. Returns the summary's part on training."""
    from pnm_ray.training.checkpoint import WEIGHTS, Checkpoint
    from pnm_ray.training.llm.card import write_card
    from pnm_ray.training.llm.export import export_models

    last, history = Checkpoint.read(trained.checkpoint), [row for row in trained.history if "loss" in row]
    export_models(local, base, dataset.recipe, dataset.style, last.tensors[WEIGHTS], folder, language)
    best_step = last.progress.get("best_step", last.progress["step"])
    best = next(row for row in history if row["step"] == best_step)
    summary = {
        "steps": last.progress["step"],
        "best_step": best_step,
        "tokens": last.progress["tokens"],
        "loss": history[-1]["loss"],
        **{name: best.get(name) for name in ("eval_loss", "eval_per", "eval_wer")},
        "scores": last.progress["scores"],
    }
    write_card(folder, base, dataset, about | summary, history)
    return summary
