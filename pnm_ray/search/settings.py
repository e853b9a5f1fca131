"""The search's weights and limits. Costs are in nats."""

from dataclasses import dataclass

from pnm_ray.search.arrays import Limits


@dataclass(frozen=True)
class Settings:
    # `pnm tune` fits these five.
    lm_weight: float = 1.1
    word_cost: float = 1.2
    # Rare words are garbled more than common ones, so this share of a word's cost without context is given back.
    rarity_refund: float = 0.2
    # For each nat by which that cost passes `RARE_WORD`.
    rare_word_cost: float = 0.0
    # For a word outside the lexicon, on top of `<unk>` and of its phones' `sound_cost` times `sound_weight`.
    new_word_cost: float = 0.0
    sound_weight: float = 0.85

    beam: float = 10.25
    node_beam: float = 9.0
    max_nodes: int = 16

    # "never" leaves every phone as it is; "always" takes every row for noisy.
    correct: str = "auto"
    # A row of real words is questioned only if one costs more than `rare_cost` and the row more than this a slot.
    rare_cost: float = 12.0
    plausible_cost: float = 1.5
    # How much likelier a correction must be than the row as it stands: if it is all real words, and if it is not.
    clean_margin: float = 1.5
    margin: float = 0.0
    # The error model fits rows in which this share of the words is suspect. With fewer, errors cost more.
    noisy_share: float = 0.08

    def limits(self, keeps_rivals: bool) -> Limits:
        # Where errors are dense, it is this limit and not the beam that loses the best reading.
        max_tokens = round(400 * max(1.4 ** (self.beam - 11), min(self.beam / 5, 2)))
        widths = (float(self.beam), max_tokens, float(self.node_beam), self.max_nodes)
        return Limits(float(self.lm_weight), *widths, keeps_rivals)


RARE_WORD = 10.0
