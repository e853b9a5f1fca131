"""What English decodes with."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.lang.decoding import Decoding, Said
from pnm_ray.lang.en.decoding.speller import DATA, spell
from pnm_ray.lang.en.dictionary import cmudict
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lexicon.shipped import first
from pnm_ray.ngram.model import NgramModel
from pnm_ray.search.window import Speller

_TITLES = ("Mr", "Ms", "Mrs", "Dr", "St", "vs", "Prof")
_NOT_SHORTENED = "".join(rf"(?<!\b{title}\.)" for title in (*_TITLES, "[A-Z]", r"[a-z]\.[a-z]"))
_SENTENCE_END = re.compile(rf"""[.?!](?={_NOT_SHORTENED})["”')]*\s+|\n""")
_WORD = re.compile(r"[a-zA-Z]+(?:'[a-zA-Z]+)*")
# Numbers, symbols and abbreviations, which only the labeller can read aloud.
_NEEDS_READING = re.compile(r"[\d$£€%&+=@°]|\.\s*\w|[A-Z]{2}")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_SPEAKABLE = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*'?")


class EnglishDecoding(Decoding):
    profile_files = {kind: DATA / f"en_{kind}.json" for kind in ("phones", "logits")}  # noqa: RUF012
    # Labels seldom use a dictionary's later pronunciations.
    variant_cost = 4.0
    # Of the openings tried, it made the tuning half's sentences likeliest.
    opening = 'She said, "'

    def sentences(self, lines: Sequence[str], said: Said | None = None) -> Iterator[list[str]]:
        """Words keep their capitals where the sentence needs no reading aloud. The order of sentences is not kept."""
        hard = []
        for line in lines:
            if not line.isascii():
                line = _ACCENTS.sub("", unicodedata.normalize("NFKD", line)).replace("’", "'")
            for sentence in _SENTENCE_END.split(line):
                if _NEEDS_READING.search(sentence):
                    hard.append(sentence)
                else:
                    yield _WORD.findall(sentence)
        if hard:
            words = self.labeller(pa.array(hard, pa.string())).column("words").combine_chunks()
            spoken = pa.ListArray.from_arrays(words.offsets, words.values.field("word"))
            yield from map(_WORD.findall, pc.binary_join(spoken, " ").to_pylist())

    @property
    def dictionary(self) -> Mapping[str, str]:
        """The one that labelled the competitions' data."""
        return cmudict()

    def usual_readings(self, lm: NgramModel) -> Mapping[str, str]:
        current, old, unmarked = self.language.dictionary, cmudict(), self.language.inventory.unmarked
        changed = {
            word: first(current[word])
            for word in lm.words
            if current.get(word, "") != old.get(word, "") and word in current
        }
        known = {word: unmarked(first(old.get(word, ""))) for word in changed}
        return {
            word: phones
            for word, phones in changed.items()
            if unmarked(phones) not in (known[word], lm.pronunciations.get(word))
        }

    def guess_pronunciations(self, lm: NgramModel) -> dict[str, str]:
        return self.readings(self.unpronounced(lm))

    def readings(self, words: Sequence[str]) -> dict[str, str]:
        """What `pnm label` says under its own rules and under g2p_en's, which labelled most neural data."""
        words = list(filter(_SPEAKABLE.fullmatch, words))
        if not words:
            return {}
        labellers = (self.language.labeller(LabelOptions(rules=rules, silence=False)) for rules in ("spoken", "g2p_en"))
        found = (labeller(pa.array(words, pa.string())).column("phonemes").to_pylist() for labeller in labellers)
        entries = ("|".join(dict.fromkeys(filter(None, both))) for both in zip(*found, strict=True))
        return {word: entry for word, entry in zip(words, entries, strict=True) if entry}

    def speller(self) -> Speller:
        return spell
