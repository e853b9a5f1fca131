"""Make the British lexicon and the network that reads every other word, or score them on held-out Britfone words.

    python -m scripts.english.british DATA/languages/en-GB [--score]

Britfone sets the convention. A network rewrites misaki's British words in it, and a second one learns from both how
American phones become British. The lexicon holds the words on which that one is wrong.
"""

import argparse
import gzip
import re
import zlib
from collections.abc import Collection
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from benchmarks.harness import print_table
from benchmarks.languages.espeak import read_words
from pnm_ray.lang.en import BRITISH_ENGLISH, ENGLISH
from pnm_ray.lang.en.accents.british import FILE, key_of
from pnm_ray.lang.en.accents.rewriter import AccentRewriter
from pnm_ray.lang.en.dictionary import current_dictionary
from pnm_ray.lang.en.spoken.homographs import homographs
from pnm_ray.lang.readings import HOMOGRAPH, Word
from pnm_ray.lexicon.shipped import first, pack_lines, save_arrays
from scripts.english import sources
from scripts.english.rewriter import Rewriting, train_rewriter

Lexicon = dict[str, list[str]]

_HELD_OUT, _BRITFONE_WEIGHT = 8, 4
_FOLDS = str.maketrans("ɐaɛiuʌ", "əæeɪʊə")
# The weak forms that the American labeller gives, and the letters whose names differ.
_OWN_ENTRIES = {"the": "ð ə", "the DH IY0": "ð i", "a": "ə", "z.": "z ˈɛ d", "r.": "ˈɑː", "o.": "ˈəʊ"}
_WIKIPRON_SYMBOLS = str.maketrans("rɫɐɚ", "ɹlʌə")
_WIKIPRON_VOWELS = {"a": "æ", "e": "ɛ", "u": "uː", "ɑ": "ɑː", "ɔ": "ɔː", "ɜ": "ɜː", "əː": "ɜː"}

_MISAKI_PHONES = {
    "A": "eɪ", "I": "aɪ", "W": "aʊ", "Y": "ɔɪ", "Q": "əʊ", "a": "æ", "ʤ": "dʒ", "ʧ": "tʃ", "ɛː": "ɛə", "əː": "ɜː",
}  # fmt: skip


def read_britfone(folder: Path) -> Lexicon:
    found: Lexicon = {}
    for line in gzip.decompress((folder / "britfone.csv.gz").read_bytes()).decode().splitlines():
        word, _, phones = line.partition(", ")
        word = re.sub(r"\(\d\)$", "", word).lower()
        if re.fullmatch("[a-z']+", word):
            found.setdefault(word, []).append(" ".join(phones.replace("ɐ", "ʌ").replace("g", "ɡ").split()))
    return found


def read_misaki() -> Lexicon:
    def spaced(ipa: str) -> str:
        symbols = re.findall("([ˈˌ]?)([ɪʊ]ə|[^ˈˌ]ː?)", ipa)
        return " ".join(mark + _MISAKI_PHONES.get(symbol, symbol) for mark, symbol in symbols)

    return {word: list(map(spaced, variants)) for word, variants in sources.misaki("gb").items()}


def read_wikipron(folder: Path) -> Lexicon:
    found: Lexicon = {}
    for line in gzip.decompress((folder / "wikipron.tsv.gz").read_bytes()).decode().splitlines():
        word, _, ipa = line.partition("\t")
        ipa = re.sub("(.)\u0329", r"ə\1", re.sub("[ \u0361\u032f]", "", ipa)).translate(_WIKIPRON_SYMBOLS)
        ipa = re.sub("ɹ(?![aeiuæɑɒɔəɛɜɪʊʌ])", "", ipa).replace("ɛː", "ɛə").replace("eə", "ɛə").replace("oʊ", "əʊ")
        phones = re.findall("[aeɔ]ɪ|[aə]ʊ|[ɪʊɛ]ə|tʃ|dʒ|.ː?", ipa)
        phones = [_WIKIPRON_VOWELS.get(phone, phone) for phone in phones]
        if re.fullmatch("[A-Za-z][a-z']+", word) and set(phones) <= set(BRITISH_ENGLISH.inventory.phones):
            found.setdefault(word.lower(), []).append(" ".join(phones))
    return found


def folded(phones: str) -> str:
    """Without stress and length, and with the vowels that only those tell apart as one."""
    return re.sub("[ˈˌː ]", "", phones).translate(_FOLDS)


def _nearest(variants: list[str], phones: str) -> str:
    return min(variants, key=lambda variant: Levenshtein.distance(variant, phones))


def conformed(misaki: Lexicon, britfone: Lexicon) -> Lexicon:
    """misaki's words in Britfone's convention."""
    shared = [(word, misaki[word][0]) for word in britfone if word in misaki]
    examples = [Rewriting(word, phones, _nearest(britfone[word], phones)) for word, phones in shared]
    pairs = [(word, phones) for word, variants in misaki.items() for phones in variants]
    rewritten = iter(AccentRewriter(train_rewriter(examples, epochs=6, least_uses=3))(*zip(*pairs, strict=True)))
    return {word: [next(rewritten) for _ in variants] for word, variants in misaki.items()}


def train_accent(american: dict[str, str], britfone: Lexicon, misaki: Lexicon) -> dict[str, np.ndarray]:
    examples = [
        Rewriting(word, american[word], variants[0], _BRITFONE_WEIGHT if word in britfone else 1)
        for word, variants in (misaki | britfone).items()
        if word in american and len(variants) == 1
    ]
    return train_rewriter(examples, epochs=5)


def settle(rewritten: dict[str, str], britfone: Lexicon, misaki: Lexicon, wikipron: Lexicon) -> dict[str, str]:
    """Each word's usual phones. Between misaki and the network, WikiPron decides."""
    settled = {word: variants[0] for word, variants in misaki.items()}
    for word in settled.keys() & rewritten.keys() & wikipron.keys():
        attested = set(map(folded, wikipron[word]))
        if folded(settled[word]) not in attested and folded(rewritten[word]) in attested:
            settled[word] = rewritten[word]
    settled |= {word: _nearest(variants, rewritten.get(word, "")) for word, variants in britfone.items()}

    inflected = {}
    for word in rewritten.keys() - settled.keys():
        stem = re.sub("(?:'s|e?s|ed|ing|ly)$", "", word)
        for spelling in (stem, stem + "e"):
            if spelling in settled and rewritten[word].startswith(f"{rewritten.get(spelling)} "):
                inflected[word] = settled[spelling] + rewritten[word].removeprefix(rewritten[spelling])
    return rewritten | inflected | settled


def homograph_exceptions(rewrite: AccentRewriter, listed: Lexicon) -> dict[str, str]:
    """Each reading takes the nearest listed one, where the sources list both."""
    found = {}
    for word, readings in homographs().readings.items():
        nearest = [_nearest(listed.get(word, [""]), phones) for phones in rewrite([word] * 2, readings)]
        if nearest[0] != nearest[1]:
            found |= {key_of(Word(word, us, HOMOGRAPH)): gb for us, gb in zip(readings, nearest, strict=True)}
    return found


def build(
    britfone: Lexicon, folder: Path, unseen: Collection[str] = ()
) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    """The shipped arrays, and every word's phones. The network learns nothing of the `unseen` words."""
    american = {word: first(entry) for word, entry in current_dictionary().items()}
    misaki = conformed(read_misaki(), britfone)
    arrays = train_accent({word: phones for word, phones in american.items() if word not in unseen}, britfone, misaki)
    rewrite = AccentRewriter(arrays)
    rewritten = dict(zip(american, rewrite(list(american), list(american.values())), strict=True))
    settled = settle(rewritten, britfone, misaki, read_wikipron(folder))
    exceptions = {word: phones for word, phones in settled.items() if phones != rewritten.get(word)}
    exceptions |= homograph_exceptions(rewrite, misaki | britfone) | _OWN_ENTRIES
    words = sorted(exceptions)
    return arrays | {"words": pack_lines(words), "entries": pack_lines([exceptions[word] for word in words])}, settled


def score(britfone: Lexicon, folder: Path) -> None:
    words = [word for word in britfone if zlib.crc32(word.encode()) % _HELD_OUT == 0]
    held_out = set(words)
    arrays, settled = build({word: own for word, own in britfone.items() if word not in held_out}, folder, held_out)
    alone = AccentRewriter(arrays)(words, [word.phones for word in ENGLISH.pronounce(words)])
    systems = {
        "with misaki's British words": [settled.get(word, phones) for word, phones in zip(words, alone, strict=True)],
        "from American phones alone": alone,
        "espeak-ng": read_words(words, "en"),
    }
    rows = []
    for name, found in systems.items():
        pairs = [(phones, britfone[word]) for word, phones in zip(words, found, strict=True)]
        right = [folded(phones) in map(folded, wanted) for phones, wanted in pairs]
        stressed = [_stress(phones) in map(_stress, wanted) for phones, wanted in pairs if "ˈ" in wanted[0]]
        rows.append((name, len(words), f"{np.mean(right):.1%}", f"{np.mean(stressed):.1%}"))
    print_table(["held-out Britfone words", "words", "right", "main stress right"], rows)


def _stress(phones: str) -> int:
    """How many runs of vowels come before the main stress."""
    return len(re.findall("[æɑɒɔəɛeɜɪʊ]+", folded(phones.partition("ˈ")[0])))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--score", action="store_true", help="hold out an eighth of Britfone, and write nothing")
    arguments = parser.parse_args()
    if arguments.score:
        score(read_britfone(arguments.folder), arguments.folder)
    else:
        save_arrays(FILE, **build(read_britfone(arguments.folder), arguments.folder)[0])
