"""Which weights of a model LoRA trains."""

from typing import Any

import torch
from transformers.pytorch_utils import Conv1D

from pnm_ray.errors import PnmError
from pnm_ray.training.llm.recipe import Lora, SftRecipe

# The parts of a multimodal model that text never passes through.
_NOT_TEXT = r".*\b(vision|audio|visual|multi_modal)\w*\..*"


def lora_targets(model: Any, recipe: SftRecipe) -> list[str]:
    projections = {
        name.rpartition(".")[2]
        for name, part in model.get_decoder().named_modules()
        if isinstance(part, torch.nn.Linear | Conv1D) and part is not model.get_output_embeddings()
    }
    if any(name.endswith(".conv1d") for name, _ in model.named_modules()):
        # Mamba's kernels read these weights directly, past any adapter.
        projections -= {"out_proj", "dt_proj"}
    unknown = set(recipe.lora.target_modules) - projections
    if unknown and recipe.lora.target_modules != Lora().target_modules:
        raise PnmError(
            f"lora.target_modules takes {', '.join(sorted(projections))}, and not {', '.join(sorted(unknown))};"
            " the new tokens' rows of embed_tokens and lm_head are always trained"
        )
    return sorted(projections) if unknown else list(recipe.lora.target_modules)


def with_lora(model: Any, recipe: SftRecipe, token_ids: list[int]) -> Any:
    """LoRA on the projections, and the new tokens' rows in full. LoRA on tied embeddings would not merge."""
    import peft

    ends = model.get_input_embeddings(), model.get_output_embeddings()
    names = {part: name for name, part in model.named_modules()}
    config = peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.lora.r,
        lora_alpha=recipe.lora.alpha,
        lora_dropout=recipe.lora.dropout,
        use_rslora=recipe.lora.use_rslora,
        target_modules=lora_targets(model, recipe),
        exclude_modules=None if model.config.get_text_config() is model.config else _NOT_TEXT,
        fan_in_fan_out=any(isinstance(part, Conv1D) for part in names),
        trainable_token_indices=token_ids
        if ends[0].weight is ends[1].weight
        else {names[end]: token_ids for end in ends},
    )
    torch.manual_seed(recipe.seed)
    return peft.get_peft_model(model, config)
