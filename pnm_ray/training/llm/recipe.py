"""The settings of a fine-tuning run. The defaults are the model card's, as LoRA."""

from typing import Annotated, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from pnm_ray.training.recipes import Recipe


def _listed(value: object) -> object:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip() != "none"]
    return value or ()


class Lora(Recipe):
    r: PositiveInt = 32
    alpha: PositiveInt = 32
    dropout: float = Field(default=0.0, ge=0, lt=1)
    # Scale the update by alpha / sqrt(r), in place of alpha / r.
    use_rslora: bool = False
    # A model that lacks some of the default ones, such as Phi, has all its projections adapted.
    target_modules: tuple[str, ...] = Field(
        default=("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"), min_length=1
    )


class SftRecipe(Recipe):
    operational = frozenset(
        {
            "pass_tokens",
            "gradient_checkpointing",
            "compile",
            "checkpoint_seconds",
            "log_steps",
            "eval_steps",
            "report_to",
        }
    )

    model: str = Field(default="Qwen/Qwen3-0.6B", min_length=1)
    method: Literal["lora", "full"] = "lora"
    lora: Lora = Lora()
    # Hold the frozen weights in 4 or 8 bits, with bitsandbytes.
    load_in_4bit: bool = False
    load_in_8bit: bool = False

    language: str = "en"
    language_column: str | None = None
    text_column: str | None = None
    phonemes_column: str | None = None
    # For American English alone.
    rules: Literal["spoken", "g2p_en", "b2t"] = "g2p_en"
    max_length: int = Field(default=2048, ge=32)
    eval_share: float = Field(default=0.01, ge=0)
    test_share: float = Field(default=0.01, ge=0)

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
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    seed: int = Field(default=3407, ge=0, lt=2**32)
    held_out_sentences: NonNegativeInt = 200

    # Tokens in one forward pass. By default, as many as fit.
    pass_tokens: PositiveInt | None = None
    gradient_checkpointing: bool = False
    # By default, for long runs on a GPU.
    compile: bool | None = None
    checkpoint_seconds: NonNegativeFloat = 300
    log_steps: PositiveInt = 10
    eval_steps: PositiveInt = 500
    report_to: Annotated[tuple[Literal["tensorboard", "wandb"], ...], BeforeValidator(_listed)] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.eval_share + self.test_share >= 1:
            raise ValueError("eval_share and test_share leave nothing to train on")
        if self.optimizer == "muon" and self.method != "lora":
            raise ValueError("the muon optimizer is for method: lora; use adamw")
        if self.load_in_4bit and self.load_in_8bit:
            raise ValueError("set load_in_4bit or load_in_8bit, not both")
        if self.bits and self.method != "lora":
            raise ValueError(f"weights in {self.bits} bits cannot be trained; set method: lora")
        return self

    @property
    def bits(self) -> int | None:
        return 4 if self.load_in_4bit else 8 if self.load_in_8bit else None

    @property
    def step_examples(self) -> int:
        """Over all workers, so that their number does not change what is learnt."""
        return self.batch_size * self.gradient_accumulation
