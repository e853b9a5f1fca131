"""The settings of `pnm aligner train`."""

from typing import ClassVar

from pydantic import Field

from pnm_ray.training.recipes import Recipe


class Augmentation(Recipe):
    """The share of the clips that get each change."""

    speed: float = Field(default=0.8, ge=0, le=1)
    # Faster or slower at the same pitch, with at times a vowel held as in "uh".
    tempo: float = Field(default=0.5, ge=0, le=1)
    # Another speaker's formants and another microphone, with some bands hidden.
    voice: float = Field(default=0.8, ge=0, le=1)
    reverberation: float = Field(default=0.2, ge=0, le=1)
    babble: float = Field(default=0.35, ge=0, le=1)
    noise: float = Field(default=0.25, ge=0, le=1)
    music: float = Field(default=0.12, ge=0, le=1)
    telephone: float = Field(default=0.15, ge=0, le=1)
    # Replaced by music, noise or silence alone.
    no_speech: float = Field(default=0.04, ge=0, lt=1)


class AlignerRecipe(Recipe):
    operational: ClassVar[frozenset[str]] = frozenset({"data_workers"})

    # Begin with random weights. The first alignments are those of `--model`, or else of Gaussians.
    from_scratch: bool = False
    # Of a network from scratch. Its inner layers are up to 8/3 as wide.
    width: int = Field(default=96, ge=6, le=1024)
    steps: int = Field(default=1000, ge=1)
    # The audio is aligned anew, and a checkpoint is kept, after each round of this many steps.
    round_steps: int = Field(default=500, ge=1)
    # Seconds of audio in each worker's step.
    batch_seconds: float = Field(default=40, ge=1.28, le=3600)
    learning_rate: float = Field(default=0.001, gt=0, le=1)
    weight_decay: float = Field(default=0.05, ge=0, le=1)
    # Processes that prepare each worker's batches. By default one, and up to eight beside a GPU.
    data_workers: int | None = Field(default=None, ge=0, le=64)
    seed: int = Field(default=0, ge=0)
    augment: Augmentation = Augmentation()
