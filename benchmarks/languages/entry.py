"""What the benchmark needs to know of a language."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple


class BenchedLanguage(NamedTuple):
    tag: str  # as --language takes it
    voice: str  # espeak-ng's
    folder: str  # under PNM_DATA/languages, with normalisation.tsv and treebank.conllu.gz if the language has them
    # Words that the guesser never saw, each with the IPA strings that count as right.
    references: Callable[[], Mapping[str, Sequence[str]]]
    # The IPA of each word, from the guesser alone: no lexicon.
    guess: Callable[[list[str]], Sequence[str]]
    # (pattern, replacement) pairs that fold the allophones and notation of references, ours and espeak-ng alike.
    folds: Sequence[tuple[str, str]] = ()
    # Unseen words, each with the right values of `vowels_before_stress`.
    stresses: Callable[[], Mapping[str, set[int]]] | None = None
    vowels: str = "aeiouyɑɐɒæɛəɜɪɨɔʊʌʏøœɵʉ"
    # Further rules for the stress measure, which counts vowels.
    stress_folds: Sequence[tuple[str, str]] = ()

    def fold(self, ipa: str) -> str:
        """Without stress, length, spaces and ties, and with allophones folded."""
        return _rewrite(re.sub("[ˈˌ]", "", _bare(ipa)), self.folds)

    def vowels_before_stress(self, ipa: str) -> int | None:
        before, mark, after = _rewrite(_bare(ipa).replace("ˌ", ""), self.stress_folds).partition("ˈ")
        # The mark may stand before its syllable or before its vowel.
        onset = re.match(f"[^{self.vowels}]*", after)
        return sum(map((before + (onset[0] if onset else "")).count, self.vowels)) if mark else None


def _bare(ipa: str) -> str:
    return re.sub("[ .ːˑ‿/|\u0361\u035c\u200d-]", "", unicodedata.normalize("NFD", ipa)).replace("g", "ɡ")


def _rewrite(text: str, rules: Sequence[tuple[str, str]]) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text
