"""Delayed fusion: a beam search in which a causal language model scores each word once the phones have ended it.

The n-gram search proposes which words can follow a prefix, and says what the rest of the row will cost. One step of
the model then scores all those words at once, so a reading far down the n-gram model's list can still win.
"""

import itertools
import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import pyarrow as pa
import torch

from pnm_ray.decoding.causal_lm import StepwiseModel
from pnm_ray.decoding.readings import Choice, FusedReading, with_rivals
from pnm_ray.lang.decoding import Decoding
from pnm_ray.llm.loading import load_causal_lm
from pnm_ray.search.decoder import Stretch
from pnm_ray.search.lattice import Hypothesis, Lattice, Prefix
from pnm_ray.search.profile import Fusion

# A step keeps this many prefixes of a stretch, within this many nats of the best.
_WIDTH, _BEAM = 32, 10.0
# No model makes up for more than this.
_REACH = 16.0
# For a string that seems clean: how near a correction must come without the model, in nats, to be put to it.
_SECOND_LOOK = 7.0


class _Candidate(NamedTuple):
    """A prefix whose last word's `tokens` the model has yet to read. Its cost already has the first of them."""

    total: float
    prefix: Prefix
    tokens: tuple[int, ...]
    model_cost: float
    # Until its last token is scored, a word is taken to cost what the n-gram model says.
    expected_cost: float
    # Its row in the model's last step.
    parent: int


class _Beam:
    """The search of one lattice."""

    def __init__(self, stretch: Stretch, lattice: Lattice, fusion: Fusion) -> None:
        self.stretch, self.lattice, self.fusion = stretch, lattice, fusion
        self.finished: list[tuple[float, Prefix, float]] = []

    def total(self, prefix: Prefix, model_cost: float) -> float:
        fusion, words = self.fusion, prefix.words
        lengths = fusion.word_cost * len(words) + fusion.letter_cost * sum(map(len, words))
        return prefix.estimate + fusion.weight * (model_cost - fusion.ngram_refund * prefix.lm_cost + lengths)

    @property
    def best(self) -> float:
        return min([total for total, _, _ in self.finished], default=math.inf)

    def pruned(self, candidates: list[_Candidate]) -> list[_Candidate]:
        candidates.sort(key=lambda candidate: candidate.total)
        best = min(candidates[0].total, self.best)
        return [candidate for candidate in candidates[:_WIDTH] if candidate.total <= best + _BEAM]


def _beams(stretch: Stretch, fusion: Fusion) -> list[_Beam]:
    """A string that was read as it stands gets a second look if a correction came close."""
    assert stretch.lattice
    beams = [_Beam(stretch, stretch.lattice, fusion)]
    if stretch.corrections:
        own = {reading.words for reading in itertools.islice(stretch.lattice.readings(), 8)}
        rival = next((reading for reading in stretch.corrections.readings() if reading.words not in own), None)
        if rival and rival.estimate < stretch.cost + _SECOND_LOOK:
            beams.append(_Beam(stretch, stretch.corrections, fusion))
    return beams


class FusedSearch:
    def __init__(self, name: str, decoding: Decoding, capitals: Mapping[str, str]) -> None:
        torch.set_num_threads(pa.cpu_count())
        self._model = StepwiseModel(*load_causal_lm(name), decoding.opening)
        self._decoding, self._capitals = decoding, capitals
        self._tokens = lru_cache(1 << 16)(self._word_tokens)

    def _word_tokens(self, previous: str | None, word: str) -> tuple[int, ...]:
        """With the space and the capitals that the model expects."""
        write, word = self._decoding.write, self._capitals.get(word, word)
        if previous is None:
            return self._model.encode(write([word])[:1].upper() + write([word])[1:])
        return self._model.encode(write([previous, word])[len(write([previous])) :])

    def choose(self, stretches: Sequence[tuple[Stretch, Fusion]], nbest: int) -> list[Choice]:
        rivals = [_beams(*pair) for pair in stretches]
        # A reading without a rival needs no model. Stretches of like length end together.
        contested = [beam for beams in rivals for beam in beams if len(beams) > 1 or beam.lattice.has_rivals()]
        contested.sort(key=lambda beam: len(beam.stretch.path))
        step = max(1, self._model.rows_at_once // _WIDTH)
        while contested:
            # The model's memory grows with the length of what it has read.
            count = max(1, min(step, 12 * step // (len(contested[-1].stretch.path) + 1)))
            self._search(contested[-count:])
            del contested[-count:]
        return [self._choice(min(beams, key=lambda beam: beam.best), nbest) for beams in rivals]

    def _search(self, beams: list[_Beam]) -> None:
        opening = self._model.begin()
        live = [(beam, _Candidate(0.0, beam.lattice.start(), (opening,), 0.0, 0.0, 0)) for beam in beams]
        while live:
            options = [self._options(beam, candidate) for beam, candidate in live]
            wanted = [[tokens[0] for _, tokens in own] for own in options]
            steps = [(candidate.parent, candidate.tokens[0]) for _, candidate in live]
            following: dict[_Beam, list[_Candidate]] = {}
            for row, costs in enumerate(self._model.step(steps, wanted)):
                beam, candidate = live[row]
                for (prefix, tokens), cost in zip(options[row], costs, strict=True):
                    model_cost = candidate.model_cost + cost * (not prefix.is_whole or beam.stretch.closes)
                    if prefix.is_whole:
                        beam.finished.append((beam.total(prefix, model_cost), prefix, model_cost))
                        continue
                    expected = candidate.expected_cost
                    if prefix is not candidate.prefix:
                        expected = candidate.model_cost + prefix.lm_cost - candidate.prefix.lm_cost
                    total = beam.total(prefix, max(model_cost, expected if len(tokens) > 1 else -math.inf))
                    following.setdefault(beam, []).append(_Candidate(total, prefix, tokens, model_cost, expected, row))
            live = [(beam, one) for beam, candidates in following.items() for one in beam.pruned(candidates)]

    def _options(self, beam: _Beam, candidate: _Candidate) -> list[tuple[Prefix, tuple[int, ...]]]:
        """What can follow once the model has read the candidate's next token."""
        prefix = candidate.prefix
        if len(candidate.tokens) > 1:
            return [(prefix, candidate.tokens[1:])]
        previous = prefix.words[-1] if prefix.words else None
        return [
            (longer, (StepwiseModel.END,) if longer.is_whole else self._tokens(previous, longer.words[-1]))
            for longer in beam.lattice.follow(prefix)
            if longer.estimate <= prefix.estimate + _REACH
        ]

    def _choice(self, beam: _Beam, nbest: int) -> Choice:
        if not beam.finished:
            return Choice.of(beam.stretch, nbest)
        ranked = sorted(beam.finished, key=lambda found: found[0])
        fused = [
            FusedReading(beam.lattice.path(whole), whole.estimate, whole.lm_cost, cost) for _, whole, cost in ranked
        ]
        leaders = [Hypothesis(whole.words, -total) for total, whole, _ in ranked]
        return Choice(beam.stretch, fused[0].path, with_rivals(leaders, beam.stretch, nbest), fused)
