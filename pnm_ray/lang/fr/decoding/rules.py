"""What French decodes with. Its language model has `l'` and `-il` as words."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import pyarrow as pa

from pnm_ray.kit.tagger import Tagger
from pnm_ray.lang.decoding import Decoding, Said, Suggester
from pnm_ray.lang.fr.decoding.suggestions import FrenchSuggester
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.liaison import joined_forms
from pnm_ray.lang.fr.stage import FrenchLabeller
from pnm_ray.lang.options import LabelOptions
from pnm_ray.ngram.model import MARKERS, NgramModel
from pnm_ray.search.lexicon import LONGEST_WORD, Lexicon
from pnm_ray.search.settings import Settings
from pnm_ray.search.window import Speller

_THIRD_PERSON = ("-il", "-ils", "-elle", "-elles", "-on")


class FrenchDecoding(Decoding):
    # Tuned on the kit's development sentences.
    settings = Settings(lm_weight=1.0, beam=14.0, margin=2.5, clean_margin=2.5, noisy_share=0.15)
    p2g: str = "fr-p2g"

    @cached_property
    def _reader(self) -> FrenchLabeller:
        return FrenchLabeller(self.language, LabelOptions())

    def sentences(self, lines: Sequence[str], said: Said | None = None) -> Iterator[list[str]]:
        for items in self._reader.items(lines):
            yield [
                item.written if item.written.lower() == word.word else word.word
                for item in items
                for word in item.words
            ]

    def write(self, words: Iterable[str]) -> str:
        """`qu'`, `a` and `-il` make `qu'a-t-il`."""
        text = ""
        for word in words:
            if not text:
                text = word.lstrip("-")
            elif word in _THIRD_PERSON and re.fullmatch("[aec]", text[-1]):
                text += f"-t{word}"
            elif text.endswith("'"):
                text += word.lstrip("-")
            else:
                text += word if word.startswith("-") else f" {word}"
        return text

    @cached_property
    def dictionary(self) -> Mapping[str, str]:
        entries = dict(self.language.dictionary)
        for name, phones in lexicon().names.items():
            known = entries.get(name.lower(), "").split("|")
            entries[name.lower()] = "|".join(dict.fromkeys(filter(None, [*known, phones])))
        return entries

    def guess_pronunciations(self, lm: NgramModel) -> dict[str, str]:
        """Also for an initialism that is spelt like a word."""
        known = lexicon()
        words = (
            word for word in lm.words[len(MARKERS) :] if word not in lm.pronunciations and len(word) <= LONGEST_WORD
        )
        forms = {word: lm.capitals.get(word, word) for word in words}
        wanted = {word: form for word, form in forms.items() if form.isupper() or word not in self.dictionary}
        items = self._reader.pronouncer.items(list(wanted.values()))
        found = {word: item.words[0].phones for word, item in zip(wanted, items, strict=True) if len(item.words) == 1}
        return {word: phones for word, phones in found.items() if phones not in known.pronunciations(word)}

    def other_forms(self, words: pa.Array, phones: pa.Array) -> Iterable[tuple[int, str]]:
        spellings = words.to_pylist()
        items = {word: item for item, word in reversed(list(enumerate(spellings)))}
        forms = dict.fromkeys(joined_forms(zip(spellings, phones.to_pylist(), strict=True)))
        return [(items[word], form) for word, form in forms]

    def speller(self) -> Speller:
        def spell(ids: bytes) -> str:
            phones = tuple(self.phones[number - 1] for number in ids)
            return "".join(Tagger.load(self.p2g).words([phones])[0]).strip("-' ") or "".join(phones)

        return spell

    def suggester(self, lexicon: Lexicon, lm: NgramModel) -> Suggester:
        return FrenchSuggester(lexicon, lm, Tagger.load(self.p2g))

    def describe(self, sentences: Sequence[Sequence[str]]) -> list[list[tuple[str, ...]]]:
        texts = pa.array(list(map(self.write, sentences)), pa.string())
        described = []
        for words, labelled in zip(sentences, self.labeller(texts).column("words").to_pylist(), strict=True):
            tags: list[tuple[str, ...]] = []
            at = 0
            for word in words:
                # The labeller may read one word as several, or leave it out.
                ahead = [one["word"] for one in (labelled or [])[at : at + 4]]
                at += ahead.index(word.lstrip("-")) if word.lstrip("-") in ahead else 0
                tags.append((labelled[at]["pos"], labelled[at]["morph"]) if ahead else ("", ""))
                at += 1
            described.append(tags)
        return described
