"""The stages of `--rules g2p_en` and `--rules b2t`."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from pnm_ray.errors import RowError
from pnm_ray.lang.base import Language
from pnm_ray.lang.en.exact.g2p_en import LONG_RUN, check_length, expand_numbers, find_tokens, homographs, look_up
from pnm_ray.lang.en.tagger import tagger
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.readings import HOMOGRAPH, MODEL, Reading, Word
from pnm_ray.text.pieces import Cut, Pieces

_CARD_WORD = re.compile(r"[A-Za-z0-9']+")
_B2T_DROPPED = re.compile(r"[^A-Za-z'-]")
_DOUBLE_HYPHEN = re.compile("--")
_SIGNIFICANT = re.compile(r"[^\W_](?:\S*[^\W_])?")
# Marks a piece that the rules drop whole. No other piece can hold a space.
_SKIP = " "


def _dropped(chunk: str) -> list[Cut]:
    """A chunk of which the rules keep nothing: it is reported if it has letters or digits."""
    return [(_SKIP + match[0], *match.span()) for match in _SIGNIFICANT.finditer(chunk)]


class _ExactLabeller(Labeller):
    def __init__(self, language: Language, options: LabelOptions) -> None:
        super().__init__(language, options)
        self._homographs = {word: entry for word, entry in homographs().items() if word not in self.own}

    def _is_homograph(self, tokens: list[str]) -> list[bool]:
        return [token in self._homographs for token in tokens]

    def _tag_matches(self, tokens: list[str]) -> np.ndarray:
        """For each token, as bits, the tags that give it a homograph's `matching` reading."""
        tags = list(enumerate(tagger().tags))
        found = map(self._homographs.get, tokens)
        return np.array([sum(1 << bit for bit, tag in tags if tag.startswith(one.tag)) if one else 0 for one in found])

    def _matching(self, tokens: Pieces) -> np.ndarray:
        """The positions of the homographs that take their `matching` reading."""
        positions = np.flatnonzero(tokens.values(self._is_homograph))
        if not positions.size:
            return positions
        tags = tagger().tag(tokens, positions)[positions]
        return positions[tokens.vocabulary.column(self._tag_matches)[tokens.ids[positions]] >> tags & 1 == 1]

    def _matching_word(self, token: str) -> Word:
        return Word(token, self._homographs[token].matching, HOMOGRAPH)


class CardLabeller(_ExactLabeller):
    """The model card's `encode_text_to_pnm`: g2p_en on each word alone."""

    def cut(self, chunk: str) -> Sequence[Cut]:
        if chunk.isascii():
            return [(match[0], *match.span()) for match in _CARD_WORD.finditer(chunk)]
        text = unicodedata.normalize("NFKC", chunk).replace("’", "'")
        # Where normalising has moved characters, each word is given the whole chunk as its written token.
        moved = len(text) != len(chunk)
        whole = 0, len(chunk.rstrip())
        cuts = [(match[0], *(whole if moved else match.span())) for match in _CARD_WORD.finditer(text)]
        return cuts or _dropped(chunk)

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        readings: dict[str, Reading] = {}
        tokens: dict[str, list[str]] = {}
        for key in keys:
            if key.startswith(_SKIP):
                readings[key] = Reading(skipped=(key[1:],))
            elif error := check_length(key):
                readings[key] = Reading(error=error)
            elif key.isalpha():
                tokens[key] = [key.lower()]
            else:
                try:
                    tokens[key] = [token[0] for token in find_tokens(LONG_RUN.sub("", expand_numbers(key).lower()))]
                except RowError as failure:
                    readings[key] = Reading(error=str(failure))

        known = look_up(chain.from_iterable(tokens.values()), self.own)
        parts = {key: [known[token] for token in row] for key, row in tokens.items()}
        ambiguous = [key for key, row in tokens.items() if not self._homographs.keys().isdisjoint(row)]
        if ambiguous:
            sentences = Pieces.from_lists([tokens[key] for key in ambiguous])
            for position in self._matching(sentences).tolist():
                row = sentences.rows[position]
                words, index = parts[ambiguous[row]], position - sentences.offsets[row]
                words[index] = self._matching_word(words[index].word)
        readings |= {key: Reading((_as_one_word(words),)) for key, words in parts.items()}
        return [readings[key] for key in keys]


def _as_one_word(parts: list[Word]) -> Word:
    """The card puts no silence between the tokens of one written word, such as those of a number."""
    spoken = [part for part in parts if part.phones] or parts
    if len(spoken) == 1:
        return spoken[0]
    source = MODEL if any(part.source == MODEL for part in spoken) else spoken[0].source
    return Word(" ".join(part.word for part in spoken), " ".join(part.phones for part in spoken).strip(), source)


class B2tLabeller(_ExactLabeller):
    """The Brain-to-text organisers' labels: g2p_en on the whole sentence."""

    # The organisers delete a tab, which joins the words on either side.
    spaces_only = True

    def cut(self, chunk: str) -> Sequence[Cut]:
        text = chunk.rstrip(" ")
        if text.isascii() and text.isalpha():
            return [(text.lower(), 0, len(text))]
        places = list(range(len(text)))
        for pattern in (_B2T_DROPPED, _DOUBLE_HYPHEN, LONG_RUN):
            gone = {index for match in pattern.finditer(text) for index in range(*match.span())}
            if gone:
                places = [place for index, place in enumerate(places) if index not in gone]
                text = pattern.sub("", text)
        cuts = [(token[0], places[token.start()], places[token.end() - 1] + 1) for token in find_tokens(text.lower())]
        return cuts if text.strip("'-") else _dropped(chunk) + cuts

    def read(self, keys: list[Any]) -> Sequence[Reading]:
        known = look_up([key for key in keys if isinstance(key, str)], self.own)
        readings = []
        for key in keys:
            if isinstance(key, tuple):
                readings.append(Reading((self._matching_word(key[0]),)))
            elif key.startswith(_SKIP):
                readings.append(Reading(skipped=(key[1:],)))
            else:
                readings.append(Reading((known[key],), error=check_length(key)))
        return readings

    def _is_token(self, keys: list[str]) -> list[bool]:
        return [not key.startswith(_SKIP) for key in keys]

    def choose(self, pieces: Pieces) -> np.ndarray:
        chosen = super().choose(pieces)
        # The tagger must not see what the rules dropped.
        kept = np.flatnonzero(pieces.values(self._is_token))
        tokens = Pieces(pieces.vocabulary, pieces.ids.take(kept), np.searchsorted(kept, pieces.offsets), pieces.spans)
        positions = kept[self._matching(tokens)]
        chosen[positions] = self.vary(pieces, positions, np.ones_like(positions))
        return chosen
