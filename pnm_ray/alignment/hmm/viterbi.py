"""The cheapest path through a graph, within a band of junctions for each frame, in bounded memory."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.graph import FILLER_CHAIN, FIRST_VARIANT, PAUSE_CHAIN, Graph
from pnm_ray.alignment.hmm.states import NAT
from pnm_ray.kernels import compiled

NEVER = 1 << 40
_MAX_CELLS = 24 << 20
# A state that has lasted this many frames pays more for each further one than the filler does.
_LONGEST_STATE, _OVERSTAY = 40, 4 * NAT
# A junction's byte in the trellis holds the chain that reached it, and these two flags.
_SKIPPED, _SKIP_GOES_ON = 64, 128


class Penalties(NamedTuple):
    """In the costs' units."""

    pause: int = 4 * NAT
    filler: int = 30 * NAT
    # For any pronunciation but the usual one.
    variant: int = 2 * NAT
    # For a run of words that the audio does not hold, and for each phone in it.
    skip: int = 22 * NAT
    skipped_phone: int = 7 * NAT


class Band(NamedTuple):
    """Each frame's first and last junction. Neither goes back, and one frame's range overlaps the next one's."""

    first: np.ndarray
    last: np.ndarray

    @classmethod
    def whole(cls, frames: int, words: int) -> "Band":
        return cls(np.zeros(frames, np.int32), np.full(frames, words, np.int32))


@compiled(nogil=True)
def _advance(costs, first, last, graph, entry_costs, skip_cost, word_skip_costs, scores, held, reached, trellis):  # type: ignore[no-untyped-def]
    classes, chain_starts, junction_starts = graph
    cell = np.uint64(0)
    for frame in range(len(costs)):
        row = costs[frame]
        arriving, arriving_chain, skipping, goes_on = NEVER, 0, NEVER, 0
        for junction in range(first[frame], last[frame] + 1):
            best, best_chain = arriving, arriving_chain
            arriving = NEVER
            for chain in range(junction_starts[junction], junction_starts[junction + 1]):
                kind = chain - junction_starts[junction]
                overstay = _OVERSTAY if kind >= FIRST_VARIANT else 0
                moving, score = reached[junction] + entry_costs[kind], NEVER
                # Unsigned indices spare numba its check for negative ones.
                for state in range(np.uint64(chain_starts[chain]), np.uint64(chain_starts[chain + 1])):
                    before, frames = scores[state], held[state]
                    staying = before + overstay * (frames >= _LONGEST_STATE)
                    moves = moving < staying
                    score = min(moving, staying) + row[classes[state]]
                    scores[state], held[state], trellis[cell] = score, (frames + 1) * (not moves), moves
                    moving = before
                    cell += np.uint64(1)
                if kind < FIRST_VARIANT:
                    if score < best:
                        best, best_chain = score, kind
                elif score < arriving:
                    arriving, arriving_chain = score, kind
            reached[junction] = min(best, skipping)
            trellis[cell] = best_chain + _SKIPPED * (skipping < best) + goes_on
            cell += np.uint64(1)
            goes_on = _SKIP_GOES_ON * (skipping < best + skip_cost)
            skipping = min(skipping, best + skip_cost) + word_skip_costs[junction]


@compiled(nogil=True)
def _trace(first, last, graph, cell_starts, trellis, end, junction, chain, state, path):  # type: ignore[no-untyped-def]
    """Fill `path` backwards from a state, or from a junction when `state` is -1. Gives the place where it began."""
    _, chain_starts, junction_starts = graph
    for frame in range(len(path) - 1, -1, -1):
        end -= cell_starts[last[frame] + 1] - cell_starts[first[frame]]
        row = end - cell_starts[first[frame]]
        if state < 0:
            if trellis[row + cell_starts[junction + 1] - 1] & _SKIPPED:
                while trellis[row + cell_starts[junction + 1] - 1] & _SKIP_GOES_ON:
                    junction -= 1
                junction -= 1
            kind = trellis[row + cell_starts[junction + 1] - 1] % _SKIPPED
            junction -= kind >= FIRST_VARIANT
            chain = junction_starts[junction] + kind
            state = chain_starts[chain + 1] - 1
        path[frame] = state
        if trellis[row + state + junction]:
            state = state - 1 if state > chain_starts[chain] else -1
    return junction, chain, state


class BestPath(NamedTuple):
    # Each frame's state.
    states: np.ndarray
    cost: int


def best_path(
    costs: np.ndarray, graph: Graph, band: Band, penalties: Penalties, phone_costs: np.ndarray | None = None
) -> BestPath:
    """`phone_costs` takes the place of the penalty for a skipped phone, word by word."""
    frames, junctions, arrays = len(costs), graph.words + 1, tuple(graph)
    entry_costs = np.full(_SKIPPED, penalties.variant)
    entry_costs[[PAUSE_CHAIN, FILLER_CHAIN, FIRST_VARIANT]] = penalties.pause, penalties.filler, 0
    word_skip_costs = np.append(
        graph.phone_counts() * (penalties.skipped_phone if phone_costs is None else phone_costs), 0
    )
    reached = np.append(0, penalties.skip + np.cumsum(word_skip_costs[:-1]))
    reached[band.last[0] + 1 :] = NEVER
    search = np.full(len(graph.classes), NEVER), np.zeros(len(graph.classes), np.int32), reached

    # A frame's row of the trellis has, for each junction in the band, a byte per state and then one of its own.
    cell_starts = graph.chain_starts[graph.junction_starts] + np.arange(junctions + 1)
    cells = np.append(0, np.cumsum(cell_starts[band.last + 1] - cell_starts[band.first]))
    cuts = [0, *(np.flatnonzero(np.diff(cells[:-1] // _MAX_CELLS)) + 1), frames]
    parts = [slice(start, end) for start, end in pairwise(cuts)]
    trellis = np.empty(np.diff(cells[cuts]).max(), np.uint8)

    def advance(part: slice) -> None:
        limits = band.first[part], band.last[part]
        _advance(costs[part], *limits, arrays, entry_costs, penalties.skip, word_skip_costs, *search, trellis)

    def scores_of(part: slice) -> list[np.ndarray]:
        """Views of all that advancing over the part reads or changes."""
        first, stop = band.first[part.start], band.last[part.stop - 1] + 1
        states = slice(*graph.chain_starts[graph.junction_starts[[first, stop]]])
        return [search[0][states], search[1][states], reached[first:stop]]

    # Only the last part's trellis is left after going forward. The others are made again from their starting scores.
    starting = []
    for part in parts[:-1]:
        starting.append([scores.copy() for scores in scores_of(part)])
        advance(part)
    advance(parts[-1])
    path, place, cost = np.empty(frames, np.int32), (junctions - 1, 0, -1), int(reached[-1])
    for part in reversed(parts):
        if part is not parts[-1]:
            for scores, saved in zip(scores_of(part), starting.pop(), strict=True):
                scores[:] = saved
            advance(part)
        used = cells[part.stop] - cells[part.start]
        place = _trace(band.first[part], band.last[part], arrays, cell_starts, trellis, used, *place, path[part])
    return BestPath(path, cost)
