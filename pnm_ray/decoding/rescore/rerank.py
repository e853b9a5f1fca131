"""Joining the search's scores with a causal language model's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import pyarrow as pa
import torch

from pnm_ray.decoding.rescore.scorer import SentenceScorer
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.ngram.model import NgramModel
from pnm_ray.search.lattice import Hypothesis


@dataclass(frozen=True)
class Reranker:
    """The defaults were chosen with SmolLM2-135M on the tuning half of the real trials."""

    scorer: SentenceScorer
    lm: NgramModel
    write: Callable[[Sequence[str]], str]
    weight: float = 0.9
    # For each unit of `weight`: the n-gram model's weight that is taken back.
    ngram_refund: float = 0.7
    # Readings beyond this rank, or this far behind the best, hardly ever win.
    depth: int = 48
    margin: float = 7.0

    @classmethod
    def load(cls, name: str, lm: NgramModel, write: Callable[[Sequence[str]], str], weight: float | None) -> Self:
        torch.set_num_threads(pa.cpu_count())
        return cls(SentenceScorer(*load_causal_lm(name)), lm, write, cls.weight if weight is None else weight)

    def sentence(self, words: Sequence[str]) -> str:
        """With the capitals that the model expects."""
        text = self.write([self.lm.capitals.get(word, word) for word in words])
        return text[:1].upper() + text[1:]

    def __call__(self, lists: list[list[Hypothesis]], wanted: int) -> list[list[Hypothesis]]:
        """Each list with new scores, best first. At least the `wanted` best of each are kept."""
        rivals = [
            [item for item in found[: self.depth] if item.score > found[0].score - self.margin] for found in lists
        ]
        # A reading without a rival keeps its score.
        contested = [found for found in rivals if len(found) > 1]
        fluencies = self.scorer([[self.sentence(words) for words, _ in found] for found in contested])
        for found, fluency in zip(contested, fluencies, strict=True):
            for at, (words, score) in enumerate(found):
                gain = fluency[at] + self.ngram_refund * self.lm.sentence_cost(words)
                found[at] = Hypothesis(words, score + self.weight * float(gain))
            found.sort(key=lambda item: -item.score)
        # The others follow in the search's order, so that asking for them never changes the best.
        return [
            found
            + [
                Hypothesis(words, found[-1].score + score - every[len(found) - 1].score)
                for words, score in every[len(found) : wanted]
            ]
            for found, every in zip(rivals, lists, strict=True)
        ]
