"""Fitting the weights of the search and of each decoder, on lists of readings that each round of search adds to."""

import dataclasses
import itertools
import math
from collections.abc import Sequence

import numpy as np

from pnm_ray.decoding.decoder import Searched, TextDecoder
from pnm_ray.decoding.tuning.ranking import Contest, best_weights
from pnm_ray.decoding.tuning.trials import Trial
from pnm_ray.evaluation.edits import edit_distances
from pnm_ray.evaluation.words import scored_words, spelt_as_in
from pnm_ray.kernels import compiled
from pnm_ray.search.errors import ErrorModel
from pnm_ray.search.inputs import search_input
from pnm_ray.search.lattice import PathWord
from pnm_ray.search.profile import Profile
from pnm_ray.search.settings import RARE_WORD

_ROUNDS, _READINGS = 3, 40
# How far each weight is expected to lie from its start. Those of `_FACTORS` are fitted as logarithms.
_SEARCH = {"lm_weight": 0.25, "word_cost": 1.5, "rarity_refund": 0.2, "rare_word_cost": 0.2, "new_word_cost": 2.0}
_CHANNEL = {"surcharge": 0.7, "boundary_surcharge": 1.0, "opening_surcharge": 0.7, "blank_penalty": 0.7}
_FACTORS = {"temperature": 0.35, "weight": 0.3}
_STEP = 0.1


def word_errors(decoder: TextDecoder, trial: Trial, readings: Sequence[Sequence[str]]) -> np.ndarray:
    write, same = decoder.decoding.write, decoder.decoding.language.same_words
    written = [spelt_as_in(trial.words, scored_words(write(words)), same) for words in readings]
    return edit_distances([trial.words] * len(written), written)


class WeightFitter:
    def __init__(self, decoder: TextDecoder, start: Profile) -> None:
        self._decoder, self._start = decoder, start
        # A weight that the user gave stays.
        spreads = _SEARCH | ({} if decoder.task.lm_weight is None else {"lm_weight": 1e-9})
        self._own = [
            (at, name)
            for at, kind in enumerate(start.kinds)
            for name in (*_CHANNEL, *["temperature"] * (kind == "logits"), *["weight"] * (len(start.kinds) > 1))
        ]
        self._spread = np.array([*spreads.values(), *((_CHANNEL | _FACTORS)[name] for _, name in self._own)])

    def profile(self, changes: np.ndarray, errors: Sequence[ErrorModel]) -> Profile:
        """The starting profile with these changes to its weights."""
        start, values = self._start, iter(changes.tolist())
        settings = {name: getattr(start.settings, name) + next(values) for name in _SEARCH}
        settings["lm_weight"] = max(settings["lm_weight"], 0)
        channels = [dataclasses.replace(one, errors=own) for one, own in zip(start.channels, errors, strict=True)]
        for (at, name), change in zip(self._own, values, strict=True):
            old = getattr(channels[at], name)
            channels[at] = dataclasses.replace(
                channels[at], **{name: old * math.exp(change) if name in _FACTORS else old + change}
            )
        return dataclasses.replace(
            start, settings=dataclasses.replace(start.settings, **settings), channels=tuple(channels)
        )

    def fit(self, parts: Sequence[tuple[list[Trial], list[ErrorModel]]]) -> np.ndarray:
        """Each part's trials are read with error models that were not fitted to them. Gives the changes."""
        changes = np.zeros(len(self._spread))
        pools: dict[int, dict[tuple[str, ...], tuple[float, np.ndarray, int]]] = {}
        for _ in range(_ROUNDS):
            for trials, errors in parts:
                self._decoder.use(self.profile(changes, errors))
                nearby = [self.profile(changes + step, errors) for step in _STEP * np.eye(len(changes))[len(_SEARCH) :]]
                for trial in trials:
                    (found,) = self._decoder.search([trial.outputs], True, False)
                    if isinstance(found, Searched) and len(found.stretches) == 1:
                        pools.setdefault(id(trial), {}).update(self._readings(trial, found, changes, nearby))
            contests = [Contest(*map(np.array, zip(*pool.values(), strict=True))) for pool in pools.values()]
            changes = best_weights(contests, np.zeros(len(changes)), self._spread)
        return changes

    def _readings(
        self, trial: Trial, found: Searched, changes: np.ndarray, nearby: list[Profile]
    ) -> dict[tuple[str, ...], tuple[float, np.ndarray, int]]:
        """For each of the best readings: its cost without the changes, its slope for each weight, and its errors."""
        (stretch,), lexicon = found.stretches, self._decoder.lexicon
        assert stretch.lattice
        readings = list(itertools.islice(stretch.lattice.readings(), _READINGS))
        paths = [stretch.lattice.path(reading) for reading in readings]
        edge = bytes([lexicon.boundary])

        def phones(word: PathWord) -> bytes:
            return (
                lexicon.ids(word.item) + edge
                if word.item >= 0
                else found.row.ids[word.start : word.end].replace(b"\0", b"")
            )

        said = [b"".join(map(phones, path)) for path in paths]
        ids, offsets = np.frombuffer(b"".join(said), np.uint8), np.cumsum([0, *map(len, said)])
        rows = [
            found.row,
            *(search_input(list(zip(trial.outputs, one.channels, strict=True)), "always") for one in nearby),
        ]
        heard = np.array([_reading_costs(ids, offsets, *row.costs(0, len(row.ids), "always")) for row in rows])
        vocabulary = self._decoder.setup(found.profile.kinds).search.vocabulary
        own = []
        for reading, path in zip(readings, paths, strict=True):
            items = [word.item for word in path if word.item >= 0]
            rarities, new = vocabulary.frequency_costs[items], sum(map(stretch.window.is_new, path))
            lm_cost = reading.lm_cost + vocabulary.shares[items].sum()
            own.append([lm_cost, len(path) - new, -rarities.sum(), np.maximum(rarities - RARE_WORD, 0).sum(), new])
        slopes = np.column_stack([own, (heard[1:] - heard[0]).T / _STEP])
        costs = np.array([reading.estimate for reading in readings]) - slopes @ changes
        words = [reading.words for reading in readings]
        return dict(zip(words, zip(costs, slopes, word_errors(self._decoder, trial, words), strict=True), strict=True))


@compiled(nogil=True)
def _reading_costs(ids: np.ndarray, offsets: np.ndarray, emit: np.ndarray, drop: np.ndarray) -> np.ndarray:
    """For each run of `ids`, the least cost of reading the slots as just those."""
    totals = np.empty(len(offsets) - 1)
    for number in range(len(totals)):
        costs = np.zeros(len(emit) + 1)
        costs[1:] = np.cumsum(emit[:, 0])
        for phone in ids[offsets[number] : offsets[number + 1]]:
            before, costs[0] = costs[0], costs[0] + drop[0, phone]
            for slot in range(len(emit)):
                best = min(
                    before + emit[slot, phone], costs[slot + 1] + drop[slot + 1, phone], costs[slot] + emit[slot, 0]
                )
                before, costs[slot + 1] = costs[slot + 1], best
        totals[number] = costs[-1]
    return totals
