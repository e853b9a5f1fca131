"""The settings of a fine-tuning run. The defaults are the model card's, as LoRA."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from pnm_ray.training.recipes import Recipe, load_recipe

# These change how a run uses its machines, and not what it learns, so a run resumes with other values.
_OPERATIONAL = {"pass_tokens", "gradient_checkpointing", "checkpoint_seconds", "log_steps", "eval_steps"}


class Lora(Recipe):
    r: PositiveInt = 32
    alpha: PositiveInt = 32
    dropout: float = Field(default=0.0, ge=0, lt=1)
    target_modules: tuple[str, ...] = Field(
        default=("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"), min_length=1
    )


class SftRecipe(Recipe):
    model: str = Field(default="Qwen/Qwen3-0.6B", min_length=1)
    method: Literal["lora", "full"] = "lora"
    lora: Lora = Lora()

    text_column: str | None = None
    phonemes_column: str | None = None
    rules: Literal["spoken", "g2p_en", "b2t"] = "g2p_en"
    max_length: int = Field(default=2048, ge=32)
    eval_share: float = Field(default=0.01, ge=0)
    test_share: float = Field(default=0.01, ge=0)
    noise: float = Field(default=0.0, ge=0, le=1)

    batch_size: PositiveInt = 24
    gradient_accumulation: PositiveInt = 2
    epochs: PositiveFloat = 2
    max_steps: PositiveInt | None = None
    optimizer: Literal["adamw", "adamw_8bit", "muon"] = "adamw"
    learning_rate: PositiveFloat = 5e-5
    token_learning_rate: PositiveFloat = 5e-4
    schedule: Literal["cosine", "linear", "constant"] = "cosine"
    warmup_steps: NonNegativeInt = 5
    weight_decay: NonNegativeFloat = 0.001
    max_grad_norm: PositiveFloat = 1.0
    precision: Literal["auto", "fp32", "bf16"] = "auto"
    seed: int = Field(default=3407, ge=0, lt=2**32)
    held_out_sentences: NonNegativeInt = 200

    pass_tokens: PositiveInt | None = None
    gradient_checkpointing: bool = False
    checkpoint_seconds: NonNegativeFloat = 300
    log_steps: PositiveInt = 10
    eval_steps: PositiveInt = 500

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.eval_share + self.test_share >= 1:
            raise ValueError("eval_share and test_share leave nothing to train on")
        if self.optimizer == "muon" and self.method != "lora":
            raise ValueError("the muon optimizer is for method: lora; use adamw")
        return self

    @property
    def step_examples(self) -> int:
        """Over all workers, so that their number does not change what is learnt."""
        return self.batch_size * self.gradient_accumulation

    def identity(self) -> dict[str, Any]:
        """The settings that a resumed run must share with the first."""
        return self.model_dump(mode="json", exclude=_OPERATIONAL)


def choose_recipe(source: str, overrides: Sequence[str], flags: Mapping[str, Any], noise: bool) -> SftRecipe:
    """`--noise` corrupts half the phoneme-to-text examples, unless the settings give another share."""
    recipe = load_recipe(SftRecipe, source, overrides, flags)
    return recipe.model_copy(update={"noise": recipe.noise or 0.5}) if noise else recipe
