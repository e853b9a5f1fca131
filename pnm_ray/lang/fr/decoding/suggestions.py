"""The spellings of each word of a row, weighed by the kit's P2G tagger."""

from itertools import chain

from pnm_ray.kit.tagger import Tagged, Tagger
from pnm_ray.lang.fr.decoding.candidates import Candidates, Phones
from pnm_ray.ngram.model import NgramModel
from pnm_ray.search.lexicon import Lexicon
from pnm_ray.search.window import Suggestion

_TAGGER_WEIGHT = 1.5
# In nats. The tagger knows one convention, and cannot spell every word.
_MOST_DOUBT = 5.0
# The search gives a lexicon word no cost of its own, so a suggestion's is counted up from minus this.
_BONUS = 10.0
# The tagger reads a long row in stretches of this many words, with a few more on each side.
_STRETCH, _OVERLAP = 100, 10


class FrenchSuggester:
    def __init__(self, lexicon: Lexicon, lm: NgramModel, tagger: Tagger) -> None:
        self._tagger, self._phones, self._boundary = tagger, lexicon.phones, bytes([lexicon.boundary])
        pairs = zip(lexicon.spellings, lexicon.pronunciations[: lexicon.plain].to_pylist(), strict=False)
        self._candidates = Candidates(list(dict.fromkeys(pairs)), lm)

    def __call__(self, rows: list[bytes]) -> list[list[list[Suggestion]]]:
        sentences = [
            [tuple(self._phones[number - 1] for number in word) for word in row.split(self._boundary) if word]
            for row in rows
        ]
        starts = [(words, at, min(at, _OVERLAP)) for words in sentences for at in range(0, len(words), _STRETCH)]
        stretches = self._tagger.tag([words[at - lead : at + _STRETCH + _OVERLAP] for words, at, lead in starts])
        own = (stretch[lead : lead + _STRETCH] for stretch, (_, _, lead) in zip(stretches, starts, strict=True))
        tagged = chain.from_iterable(own)
        return [
            [
                self._weighed(phones, following, next(tagged))
                for phones, following in zip(words, [*words[1:], ()], strict=False)
            ]
            for words in sentences
        ]

    def _weighed(self, phones: Phones, following: Phones, tagged: Tagged) -> list[Suggestion]:
        costs = self._candidates(phones, following)
        if len(costs) > 1:
            scores = {word: tagged.score(word.lstrip("-")) for word in costs}
            best = max(scores.values())
            if "un" in scores:
                # The tagger has never heard it as ɛ̃, which is how most people say it.
                scores["un"] = max(scores["un"], best - 1)
            costs = {
                word: cost + _TAGGER_WEIGHT * min(best - scores[word], _MOST_DOUBT) for word, cost in costs.items()
            }
        return [Suggestion(word, cost - _BONUS) for word, cost in costs.items()]
