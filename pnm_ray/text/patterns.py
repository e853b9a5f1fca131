"""Matching many context patterns at once.

A pattern is a row of slots, one for each neighbouring piece. A slot names tags: `A|B` wants either, `!A|B` neither,
and `&` joins such conditions. `[...]` is the piece that the pattern reads, `{...}` a piece that its reading draws on,
and a final `?` makes a slot optional. The first pattern that matches wins.

Each set of tags is turned, once, into a bit for every pattern at every distance. Matching is then an AND of the bits
of the neighbours, however many patterns there are.
"""

from collections.abc import Sequence
from functools import reduce
from itertools import product
from operator import or_

import numpy as np

from pnm_ray.text.arrays import Growing
from pnm_ray.text.pieces import Pieces


def _bits_of(tags: frozenset[str], bits: dict[str, int]) -> int:
    return reduce(or_, [bits.get(tag, 0) for tag in tags], 0)


def _expand(pattern: str) -> list[list[str]]:
    choices = [([slot[:-1]], []) if slot.endswith("?") else ([slot],) for slot in pattern.split()]
    return [[slot for part in parts for slot in part] for parts in product(*choices)]


def _place(slots: list[str], opening: str) -> int | None:
    return next((index for index, slot in enumerate(slots) if slot[0] == opening), None)


class Patterns:
    def __init__(self, patterns: Sequence[str]) -> None:
        rows = [(number, slots) for number, pattern in enumerate(patterns) for slots in _expand(pattern)]
        centres = [_place(slots, "[") or 0 for _, slots in rows]
        partners = [_place(slots, "{") for _, slots in rows]
        self._numbers = np.array([number for number, _ in rows])
        self._partners = np.array([0 if at is None else at - mid for at, mid in zip(partners, centres, strict=True)])
        reach = max(len(slots) - centre for (_, slots), centre in zip(rows, centres, strict=True))
        self._shifts = range(-max(centres), reach)
        self._words = -(-len(rows) // 64)

        # One long integer holds the bits of every distance, one distance after the other.
        width = 64 * self._words
        self._unconditional = sum(((1 << len(rows)) - 1) << width * index for index in range(len(self._shifts)))
        # For the first, second and later condition of a slot: the bits that have one, and those that each tag meets.
        self._demands: list[tuple[int, dict[str, int]]] = []
        self._vetoes: dict[str, int] = {}
        for bit, ((_, slots), centre) in enumerate(zip(rows, centres, strict=True)):
            for index, slot in enumerate(slots, max(centres) - centre):
                self._add_slot(slot.strip("[]{}").split("&"), 1 << width * index + bit)
        self.tags = frozenset(self._vetoes).union(*(met for _, met in self._demands))
        self._profiles: dict[frozenset[str], int] = {}
        self._bits = [Growing(np.uint64, self._words) for _ in self._shifts]
        self._central = Growing(bool)

    def _add_slot(self, conditions: list[str], bit: int) -> None:
        for vetoed in (condition[1:] for condition in conditions if condition[0] == "!"):
            for tag in vetoed.split("|"):
                self._vetoes[tag] = self._vetoes.get(tag, 0) | bit
        for place, wanted in enumerate(condition for condition in conditions if condition[0] != "!"):
            if place == len(self._demands):
                self._demands.append((0, {}))
            demanding, met = self._demands[place]
            self._demands[place] = demanding | bit, met
            for tag in wanted.split("|"):
                met[tag] = met.get(tag, 0) | bit

    def profile(self, tags: frozenset[str]) -> int:
        """The number by which `match` knows a piece with these tags."""
        if tags not in self._profiles:
            failed = _bits_of(tags, self._vetoes)
            for demanding, met in self._demands:
                failed |= demanding & ~_bits_of(tags, met)
            packed = (self._unconditional & ~failed).to_bytes(8 * self._words * len(self._shifts), "little")
            rows = np.frombuffer(packed, "<u8").reshape(-1, self._words)
            for table, row in zip(self._bits, rows, strict=True):
                table.extend(row)
            self._central.extend([rows[self._shifts.index(0)].any()])
            self._profiles[tags] = len(self._profiles)
        return self._profiles[tags]

    def match(self, pieces: Pieces, profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The positions that match, each one's pattern, and how far off its partner is. `profiles` is by piece id."""
        positions = np.flatnonzero(self._central.values.take(profiles).take(pieces.ids))
        if not positions.size:
            return positions, positions, positions
        window = profiles.take(pieces.window(positions, self._shifts))
        alive = self._bits[0].values.take(window[0], axis=0)
        for table, neighbours in zip(self._bits[1:], window[1:], strict=True):
            alive &= table.values.take(neighbours, axis=0)
        cells = np.flatnonzero(alive)
        matched, words = np.divmod(cells, self._words)
        first = np.diff(matched, prepend=-1) != 0
        bits = alive.ravel()[cells[first]]
        rows = 64 * words[first] + np.bitwise_count(~bits & (bits - np.uint64(1)))
        return positions[matched[first]], self._numbers[rows], self._partners[rows]
