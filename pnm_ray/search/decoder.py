"""Phones to words, a window at a time. A string is read as it stands or with errors, whichever is likelier."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pnm_ray.errors import RowError
from pnm_ray.search.arrays import END_SENTENCE, END_WORD, Workspace
from pnm_ray.search.channel import NO_SURCHARGES
from pnm_ray.search.inputs import SearchInput
from pnm_ray.search.lattice import Lattice, PathWord
from pnm_ray.search.lexicon import LONGEST_WORD
from pnm_ray.search.suspicion import Suspicion
from pnm_ray.search.vocabulary import SearchVocabulary
from pnm_ray.search.window import MAX_SLOTS, Place, Speller, Suggestion, Window

# A lattice keeps the paths within this many nats of the best.
_RIVALS_WIDTH, _DOUBTS_WIDTH = 20.0, 11.0


class Stretch(NamedTuple):
    """What the search found in one window, some 60 words long."""

    window: Window
    path: list[PathWord]
    cost: float
    # If they were asked for: every reading, and every reading with errors allowed.
    lattice: Lattice | None
    doubts: Lattice | None
    # Whether it ends the row.
    closes: bool
    # For a string that is read as it stands under "auto", with `second_look`: the readings with errors allowed.
    corrections: Lattice | None = None


class WordSearch:
    """`spell` writes a word that is not in the lexicon. Without it, such a word is always corrected."""

    def __init__(self, vocabulary: SearchVocabulary, spell: Speller | None = None) -> None:
        self.vocabulary, self._spell = vocabulary, spell
        self.new_words: Counter[str] = Counter()
        self._work = self.workspace()

    def workspace(self) -> Workspace:
        network = self.vocabulary.networks[True]
        return Workspace.allocate(len(network.trie), MAX_SLOTS, network.limits)

    def window(self, place: Place, keeps_rivals: bool, work: Workspace | None = None) -> Window:
        return Window(self.vocabulary, work or self._work, place, self._spell, keeps_rivals)

    def stretches(
        self,
        row: SearchInput,
        with_lattice: bool = False,
        with_doubts: bool = False,
        suggestions: Sequence[Sequence[Suggestion]] = (),
        second_look: bool = False,
    ) -> Iterator[Stretch]:
        """`suggestions` has an item for each word of a string."""
        boundary, correct = self.vocabulary.lexicon.boundary, self.vocabulary.settings.correct
        place, words_before = Place(0, self.vocabulary.lm.start_state), 0
        while place.slot < len(row.ids):
            start, end = place.slot, min(place.slot + MAX_SLOTS, len(row.ids))
            if row.is_string:
                end = row.ids.rfind(boundary, max(start, end - LONGEST_WORD // 2), end) + 1 or end
                own = suggestions[words_before : words_before + row.ids.count(boundary, start, end)]
                window, doubts = self._read_string(row, place, end, own, with_lattice, with_doubts or second_look)
            else:
                window, doubts = self.window(place, with_lattice or with_doubts), None
                window.search(row, end, END_SENTENCE if end == len(row.ids) else END_WORD, correct)
            stretch, place = self.conclude(window, end == len(row.ids), with_lattice, with_doubts, doubts)
            words_before += row.ids.count(boundary, start, place.slot)
            yield (
                stretch._replace(corrections=doubts)
                if second_look and correct == "auto" and stretch.closes
                else stretch
            )

    def conclude(
        self, window: Window, closes: bool, with_lattice: bool, with_doubts: bool, doubts: Lattice | None = None
    ) -> tuple[Stretch, Place]:
        """A searched window's result, and where the next one starts."""
        if window.last < 0:
            raise RowError("no reading: no words of the lexicon come near these phones")
        place = Place(window.place.slot + len(window.ids), 0) if closes else window.cut()
        path = [word for word, _ in window.path(window.last)]
        self.new_words.update([word.spelling for word in path if window.is_new(word)])
        lattice = window.lattice(_RIVALS_WIDTH) if with_lattice else None
        doubts = doubts or (window.lattice(_DOUBTS_WIDTH) if with_doubts else None)
        window.trim()
        return Stretch(window, path, window.cost, lattice, doubts, closes), place

    def _read_string(
        self,
        row: SearchInput,
        place: Place,
        end: int,
        suggestions: Sequence[Sequence[Suggestion]],
        with_lattice: bool,
        with_doubts: bool,
    ) -> tuple[Window, Lattice | None]:
        """The window that wins and, if that is the string as it stands, the lattice of its corrections."""
        suspicion = Suspicion(row.ids[place.slot : end], self.vocabulary)
        correct, ending = self.vocabulary.settings.correct, END_SENTENCE if end == len(row.ids) else END_WORD

        def search(mode: str) -> Window:
            window = self.window(place, with_lattice or with_doubts)
            surcharges = suspicion.surcharges() if mode == "auto" else NO_SURCHARGES
            window.search(row, end, ending, mode, surcharges, suspicion.unbroken, suggestions)
            return window

        if correct == "always":
            return search("always"), None
        exact = search("never")
        exact_cost = exact.cost
        trusted = exact_cost < math.inf if correct == "never" else suspicion.trusts(exact_cost)
        if trusted and not with_doubts:
            return exact, None
        noisy = search("auto")
        if exact_cost == math.inf or (not trusted and noisy.cost + suspicion.margin < exact_cost):
            return noisy, None
        doubts = noisy.lattice(_DOUBTS_WIDTH) if with_doubts and noisy.last >= 0 else None
        return search("never"), doubts
