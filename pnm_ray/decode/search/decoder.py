"""Phones to words: deciding how far to trust a row, and searching it a window at a time."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pnm_ray.decode.lm.model import UNKNOWN, NgramModel
from pnm_ray.decode.search.channel import ErrorModel, Heard
from pnm_ray.decode.search.kernel import Limits
from pnm_ray.decode.search.lattice import Hypothesis, Lattice, join
from pnm_ray.decode.search.lexicon import LONGEST_WORD, Lexicon
from pnm_ray.decode.search.vocabulary import MAX_SLOTS, Offer, Vocabulary
from pnm_ray.errors import RowError

# A window's last words are searched again with the next, which knows what follows them.
_OVERLAP = 24


@dataclass(frozen=True)
class Settings:
    """The defaults are tuned on English neural-decoder output by scripts/tune_decoder.py."""

    lm_weight: float = 0.8
    word_cost: float = 0.0
    beam: float = 12.0
    max_tokens: int = 600
    node_beam: float = 8.0
    max_nodes: int = 16
    # A word outside the lexicon costs `<unk>`, this, and its phones' `sound_cost` times the weight.
    new_word_cost: float = 2.0
    sound_weight: float = 1.0
    # The error model fits input in which this share of the words is suspect. With fewer, errors cost more.
    noisy_share: float = 0.25
    known_surcharge: float = 2.0
    unknown_surcharge: float = 1.0
    # A word of the lexicon that costs more than this is suspect too, though never enough to start a correction.
    rare_cost: float = 12.0
    # How much likelier a correction must be than a reading as it stands, in a row without word boundaries.
    unbroken_margin: float = 2.0
    # Logits carry their own doubts, so errors beyond those cost more.
    logits_surcharge: float = 0.5
    # "never" leaves every phone as it is; "always" also corrects rows of nothing but real words.
    correct: str = "auto"


class Suggestion(NamedTuple):
    """A spelling for the input's word number `word`. It competes with the lexicon's, whose own cost is about 0."""

    word: int
    spelling: str
    cost: float


class _Word(NamedTuple):
    """The slots of a word of the input, with its boundary, and `Vocabulary.guesses` for it."""

    start: int
    end: int
    guess: float


class _Reading(NamedTuple):
    cost: float
    hypotheses: list[Hypothesis]
    # Where the next window starts.
    slot: int
    state: int
    # The words that were spelt anew, and where each offer that the window took ends.
    new_words: list[str]
    offers_taken: set[int]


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
        self.settings = settings = settings or Settings()
        limits = Limits(
            float(settings.lm_weight),
            float(settings.beam),
            settings.max_tokens,
            float(settings.node_beam),
            settings.max_nodes,
        )
        self._vocabulary = Vocabulary(lexicon, lm, limits, settings.word_cost)
        self._lattice = Lattice(self._vocabulary.workspace)
        self._boundary = bytes([lexicon.boundary])
        self.new_words: Counter[str] = Counter()

    def decode(self, row: bytes | Heard, nbest: int = 1, suggestions: Sequence[Suggestion] = ()) -> list[Hypothesis]:
        """Up to `nbest` readings of a row of phone ids, best first."""
        return join(list(self.windows(row, nbest, suggestions)), nbest)

    def windows(
        self, row: bytes | Heard, nbest: int = 1, suggestions: Sequence[Suggestion] = ()
    ) -> Iterator[list[Hypothesis]]:
        """The readings of each stretch of a row, some 50 words long. Any choice of one from each is a reading."""
        heard = self._tidy(row)
        if not heard.ids:
            yield [Hypothesis((), 0.0)]
        suggested: dict[int, list[Suggestion]] = {}
        for suggestion in suggestions:
            suggested.setdefault(suggestion.word, []).append(suggestion)
        start, words_before, state = 0, 0, self.lm.start_state
        while start < len(heard.ids):
            end = min(start + MAX_SLOTS, len(heard.ids))
            end = heard.ids.rfind(self._boundary, max(start, end - 2 * LONGEST_WORD), end) + 1 or end
            window = heard.part(start, end)
            count = window.ids.count(self._boundary) if suggested else 0
            hints = [suggested.get(words_before + at, []) for at in range(count)]
            reading = self._read(window, hints, state, end == len(heard.ids), nbest)
            if reading.new_words:
                self.new_words.update(reading.new_words)
            yield reading.hypotheses
            words_before += window.ids.count(self._boundary, 0, reading.slot)
            start, state = start + reading.slot, reading.state

    def _tidy(self, row: bytes | Heard) -> Heard:
        """The row with one boundary after each word. Logits come that way."""
        if isinstance(row, Heard):
            return row
        return Heard(b"".join([word + self._boundary for word in row.split(self._boundary) if word]))

    def _read(self, heard: Heard, hints: list[list[Suggestion]], state: int, closes: bool, nbest: int) -> _Reading:
        settings, words, start = self.settings, [], 0
        for guess in self._vocabulary.guesses(heard.ids):
            end = heard.ids.index(self._boundary, start) + 1
            words.append(_Word(start, end, guess))
            start = end
        unknown = [word for word in words if word.guess == math.inf]
        longest = max([len(heard.ids) - start, *(self._length(heard, word) for word in unknown)])
        unbroken = longest > LONGEST_WORD or len(unknown) == len(words) == 1

        def search(surcharges: np.ndarray | None) -> _Reading | None:
            costs = self.errors.exact_costs(heard) if surcharges is None else self.errors.costs(heard, surcharges)
            offers = self._offers(heard, words, hints, costs[0]) if unknown or hints else []
            if unbroken:
                costs[1][:, -1] = 0
            return self._search(heard, costs, offers, state, closes, nbest)

        if settings.correct == "never" or not (unknown or unbroken or settings.correct == "always"):
            reading = search(None) or search(self._surcharges(heard, words))
        elif unbroken:
            exact, reading = search(None), search(self._surcharges(heard, []))
            if exact and (not reading or exact.cost < reading.cost + settings.unbroken_margin):
                reading = exact
        else:
            reading = search(self._surcharges(heard, words))
            # Nothing showed the row to be noisy, as each unknown word was taken for a real one.
            if not reading or (
                settings.correct == "auto" and reading.offers_taken.issuperset(word.end for word in unknown)
            ):
                reading = search(None) or reading
        if reading is None:
            raise RowError("no reading: no words of the lexicon come near these phones")
        return reading

    def _length(self, heard: Heard, word: _Word) -> int:
        return word.end - word.start - 1 - heard.ids.count(0, word.start, word.end)

    def _surcharges(self, heard: Heard, words: list[_Word]) -> np.ndarray:
        """What an error costs in each slot beyond the usual: the fewer of the words are suspect, the more."""
        settings = self.settings
        surcharges = np.full(len(heard.ids), 0 if heard.chances is None else settings.logits_surcharge, np.float32)
        if words and settings.correct != "always":
            suspects = sum(1 if word.guess == math.inf else 0.5 * (word.guess > settings.rare_cost) for word in words)
            calm = max(0.0, math.log(settings.noisy_share * len(words) / max(suspects, 0.5)))
            surcharges += calm * settings.known_surcharge
            for word in words if calm else ():
                if word.guess == math.inf:
                    relief = calm * (settings.known_surcharge - settings.unknown_surcharge)
                    surcharges[word.start : word.end] -= relief
        return surcharges

    def _offers(self, heard: Heard, words: list[_Word], hints: list[list[Suggestion]], emit: np.ndarray) -> list[Offer]:
        settings, offers = self.settings, []
        ids = np.frombuffer(heard.ids, np.uint8)
        read = [0.0, *np.cumsum(emit[np.arange(len(ids)), ids]).tolist()]
        for at, word in enumerate(words):
            cost = read[word.end] - read[word.start] + settings.word_cost
            for _, spelling, own in hints[at] if hints else ():
                lm_word = self.lm.index.get(spelling, UNKNOWN)
                own += self._vocabulary.outside_cost * (lm_word == UNKNOWN)
                offers.append(Offer(word.end, word.start, lm_word, cost + own, spelling))
            if word.guess == math.inf and self._spell and 0 < self._length(heard, word) <= LONGEST_WORD:
                sound = self.lexicon.sound_cost(_phones(heard, word.start, word.end))
                own = settings.new_word_cost + settings.sound_weight * sound
                offers.append(Offer(word.end, word.start, UNKNOWN, cost + own, None))
        return offers

    def _search(
        self,
        heard: Heard,
        costs: tuple[np.ndarray, np.ndarray],
        offers: list[Offer],
        state: int,
        closes: bool,
        nbest: int,
    ) -> _Reading | None:
        lattice = self._lattice
        last = self._vocabulary.search(costs, offers, state, closes, nbest > 1)
        if last < 0:
            return None
        path = lattice.best_path(last)
        total, slot = lattice.node(last)[2], len(heard.ids)
        taken = {offers[-2 - word].end for word, _ in path if word < 0} if offers else set()
        if not closes and path:
            # Cutting where the input has a boundary keeps the next window's first word whole.
            early = [at for at, (_, node) in enumerate(path) if lattice.node(node)[0] <= slot - _OVERLAP]
            whole = [at for at in early if heard.ids.endswith(self._boundary, 0, lattice.node(path[at][1])[0])]
            path = path[: (whole or early or [len(path)])[-1] + 1]
            last = path[-1][1]
            slot, state, _ = lattice.node(last)

        def name(word: int) -> str:
            if word >= 0:
                return self._vocabulary.spelling(word)
            offer = offers[-2 - word]
            if offer.spelling is None:
                assert self._spell
                phones = [self.lexicon.phones[number - 1] for number in _phones(heard, offer.start, offer.end)]
                offer = offers[-2 - word] = offer._replace(spelling=self._spell(phones))
            return str(offer.spelling)

        new = [word for word, _ in path if word < 0 and offers[-2 - word].spelling is None] if offers else []
        best = [Hypothesis(tuple([name(word) for word, _ in path]), -lattice.node(last)[2])]
        others = lattice.best_paths(last, nbest, name) if nbest > 1 else []
        best += [other for other in others if other.words != best[0].words]
        return _Reading(total, best[:nbest], slot, state, [name(word) for word in new], taken)


def _phones(heard: Heard, start: int, end: int) -> bytes:
    return heard.ids[start : end - 1].replace(b"\0", b"")
