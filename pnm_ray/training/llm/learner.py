"""The model in training: its trainable weights, and the loss of some examples."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from torch.nn.utils.rnn import pad_sequence

from pnm_ray.devices import to_device
from pnm_ray.llm.backbone import Backbone, has_fast_path
from pnm_ray.llm.loading import load_causal_lm, load_config, model_dtype
from pnm_ray.llm.packing import Pack
from pnm_ray.llm.prompts import ChatFormat, Example, PromptStyle
from pnm_ray.llm.vocabulary import extend_model
from pnm_ray.training.llm.lora import with_lora
from pnm_ray.training.llm.loss import summed_loss
from pnm_ray.training.llm.recipe import SftRecipe

_DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_CPU_PASS_TOKENS, _MOST_PASS_TOKENS = 1024, 16_384
# A layer keeps about this many numbers of the hidden size for each token, until the backward pass.
_KEPT_STATES = 40
_UNSCORED = -100


def load_learner(source: str, recipe: SftRecipe, style: PromptStyle, device: str) -> "Learner":
    dtype = _DTYPES.get(recipe.precision) or model_dtype(load_config(source), torch.device(device).type)
    model, tokenizer = load_causal_lm(source, device, dtype if recipe.method == "lora" else torch.float32, recipe.bits)
    return (FlatLearner if has_fast_path(model.config) else Learner)(model, tokenizer, recipe, style, dtype)


class Learner:
    """The general path: transformers and peft run padded batches.

    Trainable weights are float32. Frozen ones, and the arithmetic, are in `dtype`.
    """

    backbone: Backbone | None = None

    def __init__(self, model: Any, tokenizer: Any, recipe: SftRecipe, style: PromptStyle, dtype: torch.dtype) -> None:
        self.recipe, self.device, self.dtype = recipe, str(model.device), dtype
        self._token_ids = extend_model(model, tokenizer, style)
        self.chat = ChatFormat(tokenizer.backend_tokenizer.to_str(), style)
        if recipe.gradient_checkpointing:
            model.activation_checkpointing_enable()
        for part in model.modules():
            # On a CPU, bitsandbytes would repack these for inference at the first evaluation, past any more training.
            if hasattr(part, "support_avx512bf16_for_cpu"):
                part.support_avx512bf16_for_cpu = False
        self.model = (with_lora(model, recipe, self._token_ids) if recipe.method == "lora" else model).train()
        self.weights = {name: weight for name, weight in self.model.named_parameters() if weight.requires_grad}
        for weight in self.weights.values():
            weight.data = weight.data.float()
        # The new tokens' input rows, then their output rows unless the two are tied.
        self.token_rows = [weight for name, weight in self.weights.items() if "trainable_tokens_delta" in name]

    def _autocast(self) -> contextlib.AbstractContextManager[Any]:
        return torch.autocast(self.model.device.type, self.dtype, enabled=self.dtype != torch.float32)

    @contextlib.contextmanager
    def evaluating(self) -> Iterator[None]:
        self.model.eval()
        with torch.no_grad(), self._autocast():
            yield
        self.model.train()

    def tokens_that_fit(self) -> int:
        """In one pass, with its activations in half of the GPU's free memory."""
        if self.device == "cpu":
            return _CPU_PASS_TOKENS
        config = self.model.config.get_text_config()
        layers = 3 if self.recipe.gradient_checkpointing else config.num_hidden_layers
        size = _KEPT_STATES * layers * config.hidden_size * self.dtype.itemsize
        if not self.backbone:
            size = 3 * size + 16 * config.vocab_size
        optimiser = 8 * sum(weight.numel() for weight in self.weights.values())
        return int(min(_MOST_PASS_TOKENS, max(256, (torch.cuda.mem_get_info(self.device)[0] - optimiser) / 2 / size)))

    def loss(self, examples: Sequence[Example]) -> torch.Tensor:
        """Summed over the responses' tokens."""

        def padded(rows: Iterator[list[int]], filling: int) -> torch.Tensor:
            return to_device(pad_sequence([*map(torch.tensor, rows)], True, filling), self.device)

        # Padding comes last, where a causal model hides it from every real token.
        tokens = padded((prompt + response[:-1] for prompt, response in examples), 0)
        labels = padded(([_UNSCORED] * (len(prompt) - 1) + response for prompt, response in examples), _UNSCORED)
        with self._autocast():
            logits = self.model(input_ids=tokens, attention_mask=torch.ones_like(tokens), use_cache=False).logits
        return F.cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), ignore_index=_UNSCORED, reduction="sum")


class FlatLearner(Learner):
    """The fast path: no padding, shared prefixes, and logits for the responses alone."""

    backbone: Backbone

    def __init__(self, model: Any, tokenizer: Any, recipe: SftRecipe, style: PromptStyle, dtype: torch.dtype) -> None:
        super().__init__(model, tokenizer, recipe, style, dtype)
        self.backbone = Backbone(model, dtype)
        self.backbone.recomputes = recipe.gradient_checkpointing
        self._new_tokens = torch.tensor(self._token_ids, device=self.device)
        self._compiled = False

    def compile(self, backend: str | None) -> None:
        """With one of torch's backends, or with None to stop."""
        self.backbone.compile(backend)
        self._compiled = backend is not None

    def _autocast(self) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()

    @contextlib.contextmanager
    def evaluating(self) -> Iterator[None]:
        with super().evaluating():
            self._write_token_rows()
            self.backbone.refresh()
            yield

    @torch.no_grad()
    def _write_token_rows(self) -> None:
        """Bring the frozen embeddings up to date, in place of peft's copy of the whole matrix on each pass."""
        for matrix, rows in zip((self.backbone.embeddings, self.backbone.head), self.token_rows, strict=False):
            matrix[self._new_tokens] = rows.to(matrix.dtype)

    def loss(self, examples: Sequence[Example]) -> torch.Tensor:
        self._write_token_rows()
        return self.packed_loss(Pack.of(examples, self.device, self._compiled))

    def packed_loss(self, pack: Pack) -> torch.Tensor:
        backbone, new_tokens = self.backbone, self._new_tokens
        backbone.refresh()
        embedded = F.embedding(pack.tokens, backbone.embeddings)
        if self.token_rows:
            row = torch.searchsorted(new_tokens, pack.tokens).clamp_(max=len(new_tokens) - 1)
            is_new = (new_tokens[row] == pack.tokens)[:, None]
            embedded = torch.where(is_new, F.embedding(row, self.token_rows[0]).to(embedded.dtype), embedded)
        hidden = backbone(embedded, pack.positions, pack).index_select(0, pack.predicting)
        trained, rows = (self.token_rows[-1], new_tokens) if self.token_rows else (backbone.head, slice(None))
        return summed_loss(hidden, pack.labels, backbone.head, trained, rows)
