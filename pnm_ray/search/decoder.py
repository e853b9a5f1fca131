"""Phones to words: reading a row as it stands or with errors, whichever is likelier, a window at a time."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pnm_ray.errors import RowError
from pnm_ray.ngram.model import UNKNOWN, NgramModel
from pnm_ray.search.channel import ErrorModel, Heard
from pnm_ray.search.lattice import Hypothesis, Lattice, join
from pnm_ray.search.lexicon import LONGEST_WORD, Lexicon
from pnm_ray.search.settings import Settings
from pnm_ray.search.vocabulary import MAX_SLOTS, Offer, Vocabulary
from pnm_ray.search.window import Window

# A window's last words are searched again with the next, which knows what follows them.
_OVERLAP = 24


class Suggestion(NamedTuple):
    """A spelling for the input's word number `word`. It competes with the lexicon's, whose own cost is about 0."""

    word: int
    spelling: str
    cost: float


class _Outcome(NamedTuple):
    """A search whose lattice is in the workspace until the next."""

    cost: float
    last_node: int
    offers: list[Offer]


class Decoder:
    """`spell` writes a word that is not in the lexicon. Without it, such a word is always corrected."""

    def __init__(
        self,
        lexicon: Lexicon,
        lm: NgramModel,
        errors: ErrorModel,
        spell: Callable[[Sequence[str]], str] | None = None,
        settings: Settings | None = None,
    ) -> None:
        self.lexicon, self.lm, self.errors, self._spell = lexicon, lm, errors, spell
        self.settings = settings or Settings()
        self.new_words: Counter[str] = Counter()
        self._vocabulary = Vocabulary(lexicon, lm, self.settings)
        self._lattice = Lattice(self._vocabulary.workspace)
        self._boundary = bytes([lexicon.boundary])

    def decode(self, row: bytes | Heard, nbest: int = 1, suggestions: Sequence[Suggestion] = ()) -> list[Hypothesis]:
        """Up to `nbest` readings of a row of phone ids, best first."""
        return join(list(self.windows(row, nbest, suggestions)), nbest)

    def windows(
        self, row: bytes | Heard, nbest: int = 1, suggestions: Sequence[Suggestion] = ()
    ) -> Iterator[list[Hypothesis]]:
        """The readings of each stretch of a row, some 60 words long. Any choice of one from each is a reading."""
        boundary = self._boundary
        # Logits already have one boundary after each word.
        heard = row if isinstance(row, Heard) else Heard(b"".join([w + boundary for w in row.split(boundary) if w]))
        if not heard.ids:
            yield [Hypothesis((), 0.0)]
        suggested: dict[int, list[Suggestion]] = {}
        for suggestion in suggestions:
            suggested.setdefault(suggestion.word, []).append(suggestion)
        start, words_before, state = 0, 0, self.lm.start_state
        while start < len(heard.ids):
            end = min(start + MAX_SLOTS, len(heard.ids))
            end = heard.ids.rfind(boundary, max(start, end - 2 * LONGEST_WORD), end) + 1 or end
            window = Window(heard.part(start, end), self._vocabulary, state, end == len(heard.ids))
            hints = [suggested.get(words_before + at, []) for at in range(len(window.words))] if suggested else []
            hypotheses, used, state = self._read_out(window, self._weigh(window, hints, nbest > 1), nbest)
            yield hypotheses
            words_before += heard.ids.count(boundary, start, start + used)
            start += used

    def _weigh(self, window: Window, hints: list[list[Suggestion]], all_arcs: bool) -> _Outcome:
        """Search the window as it stands and, if anything speaks for it, with errors."""
        settings = self.settings
        exact_cost = math.inf
        if settings.correct != "always":
            exact = self._search(window, hints, None, all_arcs)
            plausible = exact.cost <= settings.plausible_cost * settings.lm_weight * len(window.heard.ids)
            trusted = window.rarest <= settings.rare_cost or (plausible and window.rarest < math.inf)
            if exact.cost < math.inf and (trusted or settings.correct == "never"):
                return exact
            exact_cost = exact.cost
        noisy = self._search(window, hints, window.surcharges(settings), all_arcs)
        margin = settings.margin if window.unknown and not window.unbroken else settings.clean_margin
        if noisy.cost + margin < exact_cost:
            return noisy
        if exact_cost == math.inf:
            raise RowError("no reading: no words of the lexicon come near these phones")
        return self._search(window, hints, None, all_arcs)

    def _search(
        self, window: Window, hints: list[list[Suggestion]], surcharges: np.ndarray | None, all_arcs: bool
    ) -> _Outcome:
        heard = window.heard
        emit, drop = self.errors.exact_costs(heard) if surcharges is None else self.errors.costs(heard, surcharges)
        if window.unbroken:
            drop[:, -1] = 0
        offers = self._offers(window, hints, emit) if window.unknown or hints else []
        last = self._vocabulary.search((emit, drop), offers, window.state, window.closes, all_arcs)
        return _Outcome(self._lattice.node(last)[2] if last >= 0 else math.inf, last, offers)

    def _offers(self, window: Window, hints: list[list[Suggestion]], emit: np.ndarray) -> list[Offer]:
        settings, offers = self.settings, []
        ids = np.frombuffer(window.heard.ids, np.uint8)
        read = [0.0, *emit[np.arange(len(ids)), ids].cumsum().tolist()]
        for at, (start, end, rarity) in enumerate(window.words if hints else window.unknown):
            cost = read[end] - read[start]
            for _, spelling, own in hints[at] if hints else ():
                lm_word, usual = self._vocabulary.price(spelling)
                offers.append(Offer(start, end, lm_word, cost + usual + own, spelling))
            if rarity == math.inf and self._spell and 0 < len(phones := window.phones(start, end)) <= LONGEST_WORD:
                own = settings.new_word_cost + settings.sound_weight * self.lexicon.sound_cost(phones)
                offers.append(Offer(start, end, UNKNOWN, cost + own, None))
        return offers

    def _read_out(self, window: Window, outcome: _Outcome, nbest: int) -> tuple[list[Hypothesis], int, int]:
        """The window's readings, and the slot and state at which the next window starts."""
        lattice, last, ids = self._lattice, outcome.last_node, window.heard.ids
        path = lattice.best_path(last)
        slot, state = len(ids), window.state
        if not window.closes and path:
            slots = [lattice.node(node)[0] for _, node in path]
            early = [at for at, end in enumerate(slots) if end <= len(ids) - _OVERLAP]
            # Cutting where the input has a boundary keeps the next window's first word whole.
            whole = [at for at in early if ids.endswith(self._boundary, 0, slots[at])]
            path = path[: (whole or early or [len(path)])[-1] + 1]
            last = path[-1][1]
            slot, state, _ = lattice.node(last)
        spellings = self._vocabulary.spellings

        def name(word: int) -> str:
            return spellings[word] if word >= 0 else self._spelling(window, outcome.offers[-2 - word])

        best = Hypothesis(tuple([name(word) for word, _ in path]), -lattice.node(last)[2])
        if window.unknown:
            chosen = zip(best.words, path, strict=True)
            self.new_words.update(text for text, (at, _) in chosen if at < 0 and not outcome.offers[-2 - at].spelling)
        others = lattice.best_paths(last, nbest, name) if nbest > 1 else []
        return [best, *(other for other in others if other.words != best.words)][:nbest], slot, state

    def _spelling(self, window: Window, offer: Offer) -> str:
        if offer.spelling is not None:
            return offer.spelling
        assert self._spell
        return self._spell([self.lexicon.phones[number - 1] for number in window.phones(offer.start, offer.end)])
