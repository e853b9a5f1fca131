"""What turning phones into text asks of a language. The default needs only the language's labeller."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path
from types import MappingProxyType

import pyarrow as pa

from pnm_ray.lang.base import Language
from pnm_ray.lang.labeller import Labeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.ngram.files import load_model
from pnm_ray.ngram.model import MARKERS, NgramModel
from pnm_ray.search.channel import Channel
from pnm_ray.search.errors import ErrorModel
from pnm_ray.search.lexicon import LONGEST_WORD, Lexicon
from pnm_ray.search.profile import Profile
from pnm_ray.search.settings import Settings
from pnm_ray.search.window import Speller, Suggestion
from pnm_ray.text.scripts import closed_up

# For rows of phone ids: for each word of each row, spellings to weigh beside the lexicon's.
Suggester = Callable[[list[bytes]], list[list[list[Suggestion]]]]
# How often each word was given each pronunciation.
Said = Counter[tuple[str, str]]

_SENTENCE_END = re.compile(r"(?<=\w{3}[.?!])\s+|(?<=[。？！])|\n")
# Logits show most of their own doubts. These are near what `pnm tune` finds for English.
_LOGITS_CHANNEL = {"surcharge": 3.0, "blank_penalty": 1.0}
_shipped_model = cache(load_model)


class Decoding:
    # What `pnm tune` fitted, by the kind of input: "phones" or "logits".
    profile_files: Mapping[str, Path] = MappingProxyType({})
    settings = Settings()
    # In nats, for each of the dictionary's pronunciations after a word's first.
    variant_cost = 0.0
    # What a causal language model reads before a sentence.
    opening = "\n"
    # The kit's tagger from phones to letters, if the language uses one: a shipped one's name, or a folder.
    p2g: str | None = None

    def __init__(self, language: Language) -> None:
        self.language, self.phones = language, language.inventory.phones

    @property
    def model_file(self) -> Path:
        return self.language.data.parent / str(self.language.language_model)

    def shipped_model(self) -> NgramModel | None:
        return _shipped_model(self.model_file) if self.language.language_model else None

    @cached_property
    def generic_errors(self) -> ErrorModel:
        inventory = self.language.inventory
        return ErrorModel.generic([inventory.to_ipa(phone) for phone in self.phones])

    @cached_property
    def errors(self) -> ErrorModel:
        """Those of a typical neural decoder."""
        return self.profile("phones").channels[0].errors

    def profile(self, kind: str) -> Profile:
        if kind in self.profile_files and self.profile_files[kind].exists():
            # It is absent only while it is being made anew.
            usual = self.generic_errors if kind == "phones" else self.errors
            return Profile.load(str(self.profile_files[kind]), self.phones, self.settings, usual)
        if kind == "phones":
            return Profile(self.settings, (Channel(self.generic_errors),))
        return Profile(self.settings, (Channel(self.errors, **_LOGITS_CHANNEL),))

    # Between text and the words of a language model.

    @cached_property
    def labeller(self) -> Labeller:
        self.language.check_installed()
        return self.language.labeller(LabelOptions(words=True))

    def sentences(self, lines: Sequence[str], said: Said | None = None) -> Iterator[list[str]]:
        """The words that are said, with capitals if they are known. It may count their pronunciations in `said`."""
        texts = [text for line in lines for text in _SENTENCE_END.split(line) if text]
        for words in self.labeller(pa.array(texts, pa.string())).column("words").to_pylist() if texts else ():
            pairs = [(word["word"], word["phones"]) for word in words or () if word["phones"]]
            if said is not None:
                said.update((word.lower(), phones) for word, phones in pairs)
            yield [word for word, _ in pairs]

    def write(self, words: Iterable[str]) -> str:
        return closed_up(" ".join(words))

    # The lexicon.

    @property
    def dictionary(self) -> Mapping[str, str]:
        return self.language.dictionary

    def usual_readings(self, lm: NgramModel) -> Mapping[str, str]:
        """What `pnm label` says for the model's words, where that is not the first in `dictionary`."""
        return {}

    def guess_pronunciations(self, lm: NgramModel) -> dict[str, str]:
        """For the model's words that neither it nor the dictionary pronounces, what `pnm label` says."""
        words = self.unpronounced(lm)
        written = pa.array([lm.capitals.get(word, word) for word in words], pa.string())
        lines = self.labeller(written).column("phonemes").to_pylist() if words else []
        return {word: line.replace(" |", "") for word, line in zip(words, lines, strict=True) if line}

    def unpronounced(self, lm: NgramModel) -> list[str]:
        words, known = lm.words[len(MARKERS) :], self.dictionary
        return [w for w in words if w not in known and w not in lm.pronunciations and len(w) <= LONGEST_WORD]

    def other_forms(self, words: pa.Array, phones: pa.Array) -> Iterable[tuple[int, str]]:
        """For a lexicon's items, the forms that they take beside other words: an item's number, and its phones."""
        return ()

    def speller(self) -> Speller | None:
        """What writes a word that no lexicon has."""
        return None

    def suggester(self, lexicon: Lexicon, lm: NgramModel) -> Suggester | None:
        return None

    def describe(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[str, ...]]]:
        """For each decoded word, the values of the language's `decoded_word_fields`."""
        return [[()] * len(words) for words in sentences]
