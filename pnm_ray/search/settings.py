"""The search's weights and limits. Costs are in nats."""

from dataclasses import dataclass

from pnm_ray.search.kernel import Limits


@dataclass(frozen=True)
class Settings:
    """The defaults were chosen on the tuning half of the real trials: `python -m benchmarks.decode --half tune`."""

    lm_weight: float = 1.1
    word_cost: float = 1.2
    # Rare words are garbled more than common ones, so this share of a word's cost without context is given back.
    rarity_refund: float = 0.2
    beam: float = 11.0
    max_tokens: int = 400
    node_beam: float = 12.0
    max_nodes: int = 32

    # A word outside the lexicon costs `<unk>`, this, and its phones' `sound_cost` times the weight.
    new_word_cost: float = 0.0
    sound_weight: float = 0.85

    # "never" leaves every phone as it is; "always" takes every row for noisy.
    correct: str = "auto"
    # A row of real words is questioned only if one costs more than `rare_cost` and the row more than this a slot.
    rare_cost: float = 12.0
    plausible_cost: float = 1.5
    # How much likelier a correction must be than the row as it stands: if it is all real words, and if it is not.
    clean_margin: float = 2.5
    margin: float = 2.5

    # What an error costs beyond the error model's figure: in a word of the lexicon, and in one that is not.
    known_surcharge: float = 0.6
    unknown_surcharge: float = -0.3
    # The error model fits rows in which this share of the words is suspect. With fewer, the surcharges grow.
    noisy_share: float = 0.15
    known_growth: float = 2.0
    unknown_growth: float = 1.0
    # Logits carry their own doubts, so errors beyond those cost more.
    logits_surcharge: float = 0.5

    def limits(self) -> Limits:
        return Limits(float(self.lm_weight), float(self.beam), self.max_tokens, float(self.node_beam), self.max_nodes)
