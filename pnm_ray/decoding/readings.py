"""What is read out of a row's search: its best words, their rivals, their confidences and their times."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pnm_ray.lang.decoding import Decoding
from pnm_ray.search import confidence
from pnm_ray.search.decoder import Stretch
from pnm_ray.search.inputs import SearchInput
from pnm_ray.search.lattice import Hypothesis, PathWord, join
from pnm_ray.search.profile import Profile


class FusedReading(NamedTuple):
    """A whole reading that a causal language model has scored. Costs are in nats."""

    path: list[PathWord]
    search_cost: float
    ngram_cost: float
    model_cost: float


class Choice(NamedTuple):
    """The words chosen for one stretch of a row."""

    stretch: Stretch
    path: list[PathWord]
    # Best first.
    hypotheses: list[Hypothesis]
    # With a causal language model: the first of the `hypotheses` in full.
    fused: Sequence[FusedReading] = ()

    @classmethod
    def of(cls, stretch: Stretch, nbest: int) -> "Choice":
        best = Hypothesis(tuple([word.spelling for word in stretch.path]), -stretch.cost)
        return cls(stretch, stretch.path, with_rivals([best], stretch, nbest))

    def shares(self) -> np.ndarray:
        """For each word, its share of all readings."""
        found = confidence.lattice_shares(self.stretch, self.path)
        if len(self.fused) < 2:
            return found
        chances = np.exp([rival.score - self.hypotheses[0].score for rival in self.hypotheses[: len(self.fused)]])
        pairs = zip(self.fused, (chances / chances.sum()).tolist(), strict=True)
        rivals = [(word.spelling, word.start, word.end, chance) for reading, chance in pairs for word in reading.path]
        # The model has seen only the likeliest readings, and the lattice has all.
        return np.asarray((found + confidence.shares(self.path, rivals)) / 2)


def with_rivals(leaders: list[Hypothesis], stretch: Stretch, count: int) -> list[Hypothesis]:
    """The lattice's other readings follow in its order, so that asking for them never changes the best."""
    if len(leaders) >= count or stretch.lattice is None:
        return leaders
    taken = {leader.words for leader in leaders}
    others = itertools.islice(
        (one for one in stretch.lattice.readings() if one.words not in taken), count - len(leaders)
    )
    return leaders + [Hypothesis(one.words, leaders[-1].score - max(one.estimate - stretch.cost, 0)) for one in others]


class ScoredText(NamedTuple):
    row: SearchInput
    profile: Profile
    choices: list[Choice]

    @property
    def words(self) -> list[str]:
        return [word.spelling for choice in self.choices for word in choice.path]

    def nbest(self, decoding: Decoding, count: int) -> list[dict[str, Any]]:
        scores: dict[str, float] = {}
        for words, score in join([choice.hypotheses for choice in self.choices], count):
            scores.setdefault(decoding.write(words), round(score, 3))
        return [{"text": text, "score": score} for text, score in scores.items()]

    def signs(self) -> np.ndarray:
        """What each word's confidence follows from."""
        weight = self.profile.settings.lm_weight
        found = [confidence.signs(choice.stretch, choice.path, choice.shares(), weight) for choice in self.choices]
        return np.concatenate([np.zeros((0, len(confidence.SIGNS))), *found])

    def timed_words(self, frame_seconds: float | None) -> list[dict[str, Any]]:
        """Times are in seconds, or else in frames. For a string they count its phones."""
        unit = frame_seconds if frame_seconds and self.row.heard.from_logits else 1.0
        chances = iter(confidence.confidences(self.signs(), self.profile.calibration).round(4).tolist())
        words, last_end = [], 0
        for choice in self.choices:
            offset = choice.stretch.window.place.slot
            for word in choice.path:
                start, end = self.row.span(offset + word.start, offset + word.end)
                start = max(start, last_end)
                last_end = end = max(end, start)
                times = {"start": round(start * unit, 4), "end": round(end * unit, 4)}
                words.append({"word": word.spelling.lstrip("-"), "confidence": next(chances), **times})
        return words


def described_words(
    readings: Sequence[ScoredText], decoding: Decoding, frame_seconds: float | None
) -> list[list[dict[str, Any]]]:
    """The column `decoded_words`."""
    fields = decoding.language.decoded_word_fields
    described = decoding.describe([reading.words for reading in readings]) if readings else []
    return [
        [
            word | dict(zip(fields, values, strict=True))
            for word, values in zip(reading.timed_words(frame_seconds), own, strict=True)
        ]
        for reading, own in zip(readings, described, strict=True)
    ]
