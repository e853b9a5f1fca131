"""Letting the audio decide how a number was read, and whether a label or an aside was said at all."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from pnm_ray.alignment.hmm.graph import Graph
from pnm_ray.alignment.hmm.search import Visits
from pnm_ray.alignment.hmm.states import NAT
from pnm_ray.alignment.hmm.transcript import ReadingChoice, Said
from pnm_ray.alignment.hmm.viterbi import Band, Penalties, best_path

# Readings are compared with this many timed words to each side, since a wrong one may have displaced those.
_NEIGHBOURS = 2
_MAX_FRAMES_BY_WORDS = 400_000
# What another reading must gain on the usual one, and what a possible label or aside must gain by being said.
_OTHER_READING, _SAID = 3 * NAT, 12 * NAT


def choose_readings(
    spoken: list[Said],
    choices: Sequence[ReadingChoice],
    visits: Visits,
    costs: np.ndarray,
    graph_of: Callable[[Sequence[Said]], Graph],
) -> list[Said]:
    """`visits` are those of `spoken`, which has the usual readings."""
    said = np.flatnonzero(visits.spoken())
    timed, firsts = np.unique(visits.words[said], return_index=True)
    starts, ends = visits.frames[said[firsts]], visits.frames[said[np.append(firsts, len(said))[1:] - 1] + 1]
    # Each word's reading so far. A choice's is held by its first word.
    current = [[word] for word in spoken]

    def around(choice: ReadingChoice) -> tuple[int, int, np.ndarray]:
        before = np.searchsorted(timed, choice.start) - _NEIGHBOURS
        after = np.searchsorted(timed, choice.stop) + _NEIGHBOURS - 1
        first, start = (timed[before], starts[before]) if before >= 0 else (0, 0)
        stop, end = (timed[after] + 1, ends[after]) if after < len(timed) else (len(spoken), len(costs))
        return first, stop, costs[start:end]

    for choice in choices:
        first, stop, window = around(choice)
        if len(window) * (stop - first) > _MAX_FRAMES_BY_WORDS:
            # It lies in a long stretch that was not said.
            best = [] if [] in choice.readings else spoken[choice.start : choice.stop]
        else:
            left, right = _joined(current[first : choice.start]), _joined(current[choice.stop : stop])
            readings = [spoken[choice.start : choice.stop], *choice.readings]
            paid = [_cost(window, graph_of([*left, *reading, *right])) for reading in readings]
            best = readings[int(np.argmin(np.add(paid, [*_handicaps(readings)])))]
        current[choice.start : choice.stop] = [best] + [[]] * (choice.stop - choice.start - 1)
    return _joined(current)


def _joined(readings: list[list[Said]]) -> list[Said]:
    return [word for reading in readings for word in reading]


def _cost(costs: np.ndarray, graph: Graph) -> int:
    return best_path(costs, graph, Band.whole(len(costs), graph.words), Penalties()).cost


def _handicaps(readings: list[list[Said]]) -> Iterator[int]:
    yield 0
    for reading in readings[1:]:
        yield _OTHER_READING if reading else -_SAID
