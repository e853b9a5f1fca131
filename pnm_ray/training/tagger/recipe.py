"""The settings of `pnm kit train`."""

from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from pnm_ray.kit.records import Direction
from pnm_ray.training.recipes import Recipe

Share = Annotated[float, Field(ge=0, lt=1)]


class Phase(Recipe):
    epochs: NonNegativeInt = 10
    # Epochs without a better dev score before the phase stops.
    patience: PositiveInt = 8
    # Words in a step, over all the workers.
    batch: PositiveInt = 384
    learning_rate: PositiveFloat = 0.006
    weight_decay: Share = 0.05
    dropout: Share = 0.1
    embedding: PositiveInt = 32
    # Of each direction of each BiLSTM layer.
    hidden: PositiveInt = 80
    layers: PositiveInt = 2


class LexiconPhase(Phase):
    epochs: PositiveInt = 10
    # The commonest labels are kept.
    labels: PositiveInt = 400


class SentencePhase(Phase):
    batch: PositiveInt = 1024
    dropout: Share = 0.3
    embedding: PositiveInt = 96
    hidden: PositiveInt = 96
    # The width of the layer that feeds word states back to the character head.
    feedback: PositiveInt = 64
    # The commonest words and endings get an embedding.
    features: PositiveInt = 4000
    # Sentences of raw text that each epoch adds to the treebanks'.
    text: NonNegativeInt = 0


class KitRecipe(Recipe):
    direction: Direction = "g2p"
    seed: NonNegativeInt = 0
    lexicon: LexiconPhase = LexiconPhase()
    sentences: SentencePhase = SentencePhase()
    # The size and order of the joint n-gram model that reranks readings of lone words. A size of 0 leaves it out.
    ngrams: NonNegativeInt = 100_000
    ngram_order: Annotated[int, Field(ge=2, le=6)] = 6
    # The most words whose lexicon readings are kept because the model misreads them.
    corrections: NonNegativeInt = 5000
