"""The trained weights as folders that plain peft and transformers load."""

import dataclasses
import json
import shutil
from pathlib import Path

import torch
from transformers import GenerationConfig

from pnm_ray.llm import loading
from pnm_ray.llm.prompts import PromptStyle
from pnm_ray.llm.vocabulary import extend_model
from pnm_ray.training.checkpoint import Tensors, assign
from pnm_ray.training.llm.lora import with_lora
from pnm_ray.training.llm.recipe import SftRecipe


def export_models(
    source: str, base: str, recipe: SftRecipe, style: PromptStyle, weights: Tensors, folder: Path, language: Path | None
) -> None:
    """Write `merged`, and for LoRA `adapter`. `source` is where the model that users know as `base` is now.

    `language` is the kit model that labelled the text, if one did.
    """
    model, tokenizer = loading.load_for_merging(source)
    token_ids = extend_model(model, tokenizer, style)
    if recipe.method == "lora":
        model = with_lora(model, recipe, token_ids)
    assign({name: weight for name, weight in model.named_parameters() if weight.requires_grad}, weights)
    if recipe.method == "lora":
        config = model.peft_config["default"]
        # peft would write its set in another order on each run.
        config.base_model_name_or_path, config.target_modules = base, sorted(config.target_modules)
        model.save_pretrained(folder / "adapter", save_embedding_layers=False)
        # An empty form; OUTPUT has the real model card.
        (folder / "adapter" / "README.md").unlink(missing_ok=True)
        model = model.merge_and_unload()
    model.config.eos_token_id = tokenizer.eos_token_id
    # Greedy, whatever the base model's own settings are.
    model.generation_config = GenerationConfig(eos_token_id=tokenizer.eos_token_id, pad_token_id=tokenizer.pad_token_id)
    model.to(torch.bfloat16).save_pretrained(folder / "merged")
    info = {"format_version": loading.FORMAT_VERSION, **dataclasses.asdict(style)}
    info |= recipe.model_dump(include={"language", "rules", "max_length"})
    for exported in folder.iterdir():
        tokenizer.save_pretrained(exported)
        (exported / loading.INFO_FILE).write_text(json.dumps(info, indent=2, ensure_ascii=False), "utf-8")
        if language:
            shutil.copytree(language, exported / loading.LANGUAGE_FOLDER, ignore=shutil.ignore_patterns("_*"))
