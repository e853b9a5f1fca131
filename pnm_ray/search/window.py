"""One search over a stretch of a row. It can take the stretch at once, or a slot at a time."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pnm_ray.kernels import compiled
from pnm_ray.ngram.model import UNKNOWN
from pnm_ray.search import kernel
from pnm_ray.search.arrays import NO_WORD, OFFER, Costs, Workspace
from pnm_ray.search.channel import NO_SURCHARGES
from pnm_ray.search.inputs import SearchInput
from pnm_ray.search.lattice import Lattice, PathWord
from pnm_ray.search.lexicon import LONGEST_WORD
from pnm_ray.search.vocabulary import SearchVocabulary

MAX_SLOTS = 320
# A full window is cut between these slots. What follows is searched again by the next, which knows how it goes on.
EARLIEST_CUT, _LATEST_CUT = MAX_SLOTS - 48, MAX_SLOTS - 24
_NO_OFFERS = np.zeros(0, OFFER)

Speller = Callable[[bytes], str]


class Suggestion(NamedTuple):
    """A spelling for one of the input's words. It competes with the lexicon's, whose own cost is about 0."""

    spelling: str
    cost: float


class Place(NamedTuple):
    """Where a window starts: a slot of the row, and the language model's state there."""

    slot: int
    state: int


class Window:
    """Its results last until the next search in the same workspace."""

    def __init__(
        self, vocabulary: SearchVocabulary, work: Workspace, place: Place, spell: Speller | None, keeps_rivals: bool
    ) -> None:
        self.place, self._vocabulary, self._work, self._spell = place, vocabulary, work, spell
        self._network = vocabulary.networks[keeps_rivals]
        self._emit, self._drop = np.empty((2, MAX_SLOTS + 1, vocabulary.lexicon.boundary + 1), np.float32)
        self._offers: list[tuple[int, int, int, int, float]] = []
        # For each offer, its spelling, or the phones of a new word, which is spelt only if it is chosen.
        self._offered: list[str | bytes] = []
        self.ids = b""
        # The lattice's last node, or -1.
        self.last = -1
        work.cursor["slot"] = 0

    def search(
        self,
        row: SearchInput,
        end: int,
        ending: int,
        correct: str,
        surcharges: np.ndarray = NO_SURCHARGES,
        unbroken: bool = False,
        suggestions: Sequence[Sequence[Suggestion]] = (),
    ) -> None:
        """Go on to the row's slot `end`. `suggestions` has an item for each word of the window."""
        done, until = len(self.ids), end - self.place.slot
        costs = row.costs(self.place.slot + done, end, correct, surcharges)
        self._emit[done:until], self._drop[done : until + 1] = costs
        if unbroken:
            self._drop[: until + 1, -1] = 0
        self.ids = row.ids[self.place.slot : end]
        self._offer_words(done, suggestions)
        offers = np.array(self._offers, OFFER) if self._offers else _NO_OFFERS
        given = Costs(self._emit, self._drop, offers)
        self.last = kernel.search(self._network, self._work, given, self.place.state, until, ending)

    def _offer_words(self, done: int, suggestions: Sequence[Sequence[Suggestion]]) -> None:
        """Offer spellings for the input's words that have ended since slot `done`."""
        vocabulary, boundary = self._vocabulary, self._vocabulary.lexicon.boundary
        end = self.ids.rfind(boundary, 0, done) + 1
        rarities = vocabulary.rarities(self.ids[end:]) if self._spell or suggestions else []
        for at, rarity in enumerate(rarities if suggestions or math.inf in rarities else ()):
            start, end = end, self.ids.index(boundary, end) + 1
            prices: list[tuple[str | bytes, int, float]] = []
            for spelling, cost in suggestions[at] if suggestions else ():
                lm_word, usual = vocabulary.price(spelling)
                prices.append((spelling, lm_word, usual + cost))
            phones = self.ids[start : end - 1].replace(b"\0", b"")
            if rarity == math.inf and self._spell and 0 < len(phones) <= LONGEST_WORD:
                prices.append((phones, UNKNOWN, vocabulary.new_word_price(phones)))
            heard = self.reading_cost(start, end) if prices else 0
            for offered, lm_word, cost in prices:
                self._offers.append((start, end, -2 - len(self._offers), lm_word, heard + cost))
                self._offered.append(offered)

    def reading_cost(self, start: int, end: int) -> float:
        """Of reading these slots as they stand."""
        return sum([self._emit.item(at, self.ids[at]) for at in range(start, end)])

    @contextlib.contextmanager
    def on_trial(self) -> Iterator[None]:
        """Whatever is searched inside the block is taken back after it."""
        work, ids, offers = self._work, self.ids, len(self._offers)
        _, count, ended, _ = work.cursor.item(0)
        arrays = work.cursor, work.tokens[:count], work.ended[:ended]
        saved = [array.tobytes() for array in arrays]
        yield
        for array, data in zip(arrays, saved, strict=True):
            array.view(np.uint8)[:] = np.frombuffer(data, np.uint8)
        self.ids = ids
        del self._offers[offers:], self._offered[offers:]

    @property
    def cost(self) -> float:
        return float(self._work.nodes.item(self.last)[2]) if self.last >= 0 else math.inf

    def name(self, word: int) -> str:
        if word >= 0:
            return self._vocabulary.lexicon.spellings[word]
        offered = self._offered[-2 - word]
        return offered if isinstance(offered, str) else self._spell(offered)  # type: ignore[misc]

    def is_new(self, word: PathWord) -> bool:
        """Whether the word was spelt from its phones."""
        return word.item < 0 and isinstance(self._offered[-2 - word.item], bytes)

    def path(self, node: int, back_to: int = 0) -> list[tuple[PathWord, int]]:
        """The best words up to a node, each with the node that it reaches."""
        nodes, arcs, path = self._work.nodes, self._work.arcs, []
        while node > back_to:
            end, _, total, first_arc = nodes.item(node)
            source, word, _, _, lm_cost = arcs.item(first_arc)
            if word != NO_WORD:
                start, _, before, _ = nodes.item(source)
                path.append((PathWord(self.name(word), word, start, end, total - before, lm_cost), node))
            node = source
        return path[::-1]

    def cut(self) -> Place:
        """End a full window at one of its last words. Gives where the next starts."""
        path = self.path(self.last)
        early = [(word.end, node) for word, node in path if word.end <= _LATEST_CUT]
        # Cutting where the input has a boundary keeps the next window's first word whole.
        boundary = self._vocabulary.lexicon.boundary
        whole = [(end, node) for end, node in early if end >= EARLIEST_CUT and self.ids[end - 1] == boundary]
        if not path:
            return Place(self.place.slot + len(self.ids), self.place.state)
        self.last = (whole or early)[-1][1] if early else path[-1][1]
        slot, state, _, _ = self._work.nodes.item(self.last)
        return Place(self.place.slot + slot, state)

    def lattice(self, width: float) -> Lattice:
        return Lattice(self._work, self.last, self.name, width)

    def trim(self) -> None:
        """Free what only a further search would need."""
        self._emit = self._drop = self._emit[: len(self.ids)].copy()

    def slot_of(self, node: int) -> int:
        return int(self._work.nodes.item(node)[0])

    def leading_node(self) -> int:
        """Where the likeliest word that is still being read began."""
        tokens = self._work.tokens[: self._work.cursor.item(0)[1]]
        return int(self._work.first_node[tokens["origin"][tokens["score"].argmin()]]) if len(tokens) else 0

    def settled_node(self, known: int) -> int:
        """The last node, from `known` on, that lies on the best path however the input goes on."""
        # An offer can still start at the last word of the input.
        open_word = self.ids.rfind(self._vocabulary.lexicon.boundary, 0, max(len(self.ids) - 1, 0)) + 1
        if not self._spell or len(self.ids) - open_word > LONGEST_WORD + 1:
            open_word = len(self.ids) - 1
        return int(_common_ancestor(self._work, known, open_word, EARLIEST_CUT))


@compiled()
def _common_ancestor(work: Workspace, known: int, open_word: int, latest: int) -> int:
    cursor = work.cursor[0]
    if cursor.slot == 0:
        return known
    origins = np.zeros(cursor.slot, np.bool_)
    origins[open_word] = origins[cursor.slot - 1] = True
    for token in work.tokens[: cursor.count]:
        origins[token.origin] = True
    for token in work.ended[: cursor.ended]:
        origins[token.origin] = True
    top = work.first_node[cursor.slot]
    is_live = np.zeros(top, np.bool_)
    for slot in np.flatnonzero(origins):
        is_live[work.first_node[slot] : work.first_node[slot + 1]] = True
    live = is_live.sum()
    for node in range(top - 1, known, -1):
        if is_live[node]:
            if live == 1 and work.nodes[node].slot <= latest:
                return node
            source = work.arcs[work.nodes[node].first_arc].source
            live -= is_live[source]
            is_live[source] = True
    return known
