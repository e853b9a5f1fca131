"""The model in training: its trainable weights, and the loss of some examples."""

import functools
from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F

from pnm_ray.errors import PnmError
from pnm_ray.llm.backbone import Backbone
from pnm_ray.llm.loading import fast_dtype, load_causal_lm
from pnm_ray.llm.packing import Pack
from pnm_ray.llm.prompts import Example
from pnm_ray.llm.vocabulary import extend_model
from pnm_ray.training.llm.loss import summed_loss
from pnm_ray.training.llm.recipe import SftRecipe

_ADAPTER = "default"


def compute_dtype(recipe: SftRecipe, device: str) -> torch.dtype:
    return {"auto": fast_dtype(device), "fp32": torch.float32, "bf16": torch.bfloat16}[recipe.precision]


def check_lora_targets(model: Any, recipe: SftRecipe) -> None:
    linear = {
        name.rpartition(".")[2] for name, part in model.get_decoder().named_modules() if type(part) is torch.nn.Linear
    }
    if unknown := set(recipe.lora.target_modules) - linear:
        raise PnmError(
            f"lora.target_modules takes {', '.join(sorted(linear))}, and not {', '.join(sorted(unknown))};"
            " the new tokens' rows of embed_tokens and lm_head are always trained"
        )


def with_lora(model: Any, recipe: SftRecipe, token_ids: list[int]) -> Any:
    """LoRA on the projections, and the new tokens' rows in full. LoRA on tied embeddings would not merge."""
    import peft

    check_lora_targets(model, recipe)
    tied = model.get_input_embeddings().weight is model.get_output_embeddings().weight
    config = peft.LoraConfig(
        task_type="CAUSAL_LM",
        r=recipe.lora.r,
        lora_alpha=recipe.lora.alpha,
        lora_dropout=recipe.lora.dropout,
        target_modules=list(recipe.lora.target_modules),
        trainable_token_indices=token_ids if tied else {"embed_tokens": token_ids, "lm_head": token_ids},
    )
    torch.manual_seed(recipe.seed)
    return peft.get_peft_model(model, config)


class _LoraProduct(torch.autograd.Function):
    """`x @ (weight + scale * up @ down).T`, each sum done inside a matrix product rather than in a pass of its own."""

    @staticmethod
    def forward(
        context: Any, x: torch.Tensor, weight: torch.Tensor, down: torch.Tensor, up: torch.Tensor, scale: float
    ) -> torch.Tensor:
        down, up = down.to(x.dtype), up.to(x.dtype)
        narrow = (x @ down.T).mul_(scale)
        context.save_for_backward(x, weight, down, up, narrow)
        context.scale = scale
        return (x @ weight.T).addmm_(narrow, up.T)

    @staticmethod
    def backward(context: Any, *slopes: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, weight, down, up, narrow = context.saved_tensors
        slope = slopes[0]
        to_narrow = (slope @ up).mul_(context.scale)
        return (slope @ weight).addmm_(to_narrow, down), None, to_narrow.T @ x, slope.T @ narrow, None


def _lora_forward(layer: Any, x: torch.Tensor) -> torch.Tensor:
    base, down, up = layer.base_layer, layer.lora_A[_ADAPTER].weight, layer.lora_B[_ADAPTER].weight
    output = _LoraProduct.apply(x.squeeze(0), base.weight, down, up, layer.scaling[_ADAPTER])[None]
    return output if base.bias is None else output + base.bias


class Learner:
    """Trainable weights are float32. Frozen ones, and the arithmetic, are in `dtype`."""

    def __init__(self, model: Any, tokenizer: Any, recipe: SftRecipe, device: str) -> None:
        self.tokenizer, self.device, self.dtype = tokenizer, device, compute_dtype(recipe, device)
        token_ids = extend_model(model, tokenizer)
        self.backbone = Backbone(model.to(device))
        if recipe.gradient_checkpointing:
            model.activation_checkpointing_enable()
        self._token_ids = torch.tensor(token_ids, device=device)
        # The new tokens' input rows, then their output rows unless the two are tied.
        self.token_rows: list[torch.Tensor] = []
        if recipe.method == "lora":
            model = with_lora(model, recipe, token_ids)
            for layer in model.modules():
                if hasattr(layer, "lora_A") and not recipe.lora.dropout:
                    layer.forward = functools.partial(_lora_forward, layer)
        self.weights = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
        for name, weight in self.weights.items():
            weight.data = weight.data.float()
            if "trainable_tokens_delta" in name:
                self.token_rows.append(weight)
        self.model = model.train()

    @classmethod
    def load(cls, source: str, recipe: SftRecipe, device: str) -> "Learner":
        dtype = compute_dtype(recipe, device) if recipe.method == "lora" else torch.float32
        return cls(*load_causal_lm(source, "cpu", dtype), recipe, device)

    def autocast(self) -> torch.autocast:
        return torch.autocast(torch.device(self.device).type, self.dtype, enabled=self.dtype != torch.float32)

    @torch.no_grad()
    def write_token_rows(self) -> None:
        """Bring the frozen embeddings up to date, in place of peft's copy of the whole matrix on each pass."""
        for matrix, rows in zip((self.backbone.embeddings, self.backbone.head), self.token_rows, strict=False):
            matrix[self._token_ids] = rows.to(matrix.dtype)

    def loss(self, examples: Sequence[Example]) -> torch.Tensor:
        """Summed over the responses' tokens."""
        pack, backbone = Pack.of(examples, self.device), self.backbone
        self.write_token_rows()
        embedded = F.embedding(pack.tokens, backbone.embeddings)
        if self.token_rows:
            row = torch.searchsorted(self._token_ids, pack.tokens).clamp_(max=len(self._token_ids) - 1)
            is_new = (self._token_ids[row] == pack.tokens)[:, None]
            embedded = torch.where(is_new, F.embedding(row, self.token_rows[0]).to(embedded.dtype), embedded)
        with self.autocast():
            hidden = backbone(embedded, pack.positions, pack).index_select(0, pack.predicting)
        trained, rows = (self.token_rows[-1], self._token_ids) if self.token_rows else (backbone.head, slice(None))
        return summed_loss(hidden.to(self.dtype), pack.labels, backbone.head, trained, rows)
