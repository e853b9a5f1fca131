"""Learn how espeak-ng writes what we say, for `--format espeak`.

    python -m scripts.english.espeak DATA/english

It needs libespeak-ng1. Only conventions are learnt: where espeak-ng says another word than we do, ours stands.
"""

import argparse
import re
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import Levenshtein

from benchmarks.languages.espeak import phonemise, read_words
from pnm_ray.lang.base import Language
from pnm_ray.lang.en import BRITISH_ENGLISH, ENGLISH
from pnm_ray.lang.en.accents.espeak import FIRST_COMMON, NUMBER_BITS, EspeakLines, EspeakStyle, name_of
from pnm_ray.lang.en.accents.rewriter import AccentRewriter
from pnm_ray.lang.en.dictionary import DATA
from pnm_ray.lang.en.spoken.homographs import homographs
from pnm_ray.lang.options import LabelOptions
from pnm_ray.lang.readings import DICTIONARY, HOMOGRAPH, PUNCTUATION
from pnm_ray.lexicon.shipped import pack_lines, save_arrays
from scripts.english.rewriter import Rewriting, train_rewriter
from scripts.english.sentences import plain_sentences
from scripts.english.sources import words_by_frequency

TRAINED_WORDS, LISTED_WORDS, COMMON_WORDS, SENTENCES = 50_000, 10_000, 800, 40_000
# Characters that a rule must put right, over all its uses.
_LEAST_GAIN = 3
_MAY_FOLLOW_A_PAUSE = "and or if unless although until after also among as on in is our either instead".split()
_SYMBOL = re.compile("[ˈˌ]?[^ˈˌ ][ː\u0329]*")
# A pronunciation's consonants, as far as both conventions keep them.
_SKELETON = str.maketrans("ɾʔdŋ", "tttn", "aeiouæɐɑɒɔəɚɛɜɝɪʊʌᵻˈˌːɹjw \u0329")


def _same_word(ours: str, theirs: str) -> bool:
    """Whether two forms differ by convention only: in the weak vowels, the lesser stresses, or one sound's symbol."""

    def stress(form: str) -> int:
        return len(re.findall("[aeiouæɐɑɒɔəɚɛɜɪʊʌᵻ]+", form.partition("ˈ")[0]))

    if "ˈ" in ours and "ˈ" in theirs and (stress(ours) != stress(theirs) or _stressed(ours) != _stressed(theirs)):
        return False
    return Levenshtein.distance(ours.translate(_SKELETON), theirs.translate(_SKELETON)) <= (len(ours) > 5)


def _stressed(form: str) -> str:
    """The main vowel, where those that accents confuse are one."""
    vowel = re.match("[aeɔo]ɪ|[aoə]ʊ|.?", form.partition("ˈ")[2])
    return (vowel[0] if vowel else "").translate(str.maketrans("ɑɒɔʌɐoæeiu", "aaaaaaaɛɪʊ"))


def learn_words(language: Language, voice: str) -> dict[str, np.ndarray]:
    """The network, and the commonest words on which it is wrong."""
    labeller = language.labeller(LabelOptions())
    readings = labeller.read(words_by_frequency()[:TRAINED_WORDS])
    words = [reading.words[0] for reading in readings if len(reading.words) == 1]
    words = [word for word in words if word.source == DICTIONARY]
    # Between other words, so that it has no stress of the sentence.
    forms = [line.split() for line in phonemise([f"say {word.word} cat" for word in words], voice)]
    pairs = [(word, form[1]) for word, form in zip(words, forms, strict=True) if len(form) == 3]
    # A word that has no stress there is one of the rules' matters.
    examples = [
        Rewriting(word.word, word.phones, " ".join(_SYMBOL.findall(form))) for word, form in pairs if "ˈ" in form
    ]
    arrays = train_rewriter(examples, epochs=5, least_uses=25)
    rewritten = AccentRewriter(arrays)([word.word for word, _ in pairs], [word.phones for word, _ in pairs])
    ours = [phones.replace(" ", "") for phones in rewritten[:LISTED_WORDS]]
    listed = {
        name_of(word): form
        for rank, ((word, form), own) in enumerate(zip(pairs, ours, strict=False))
        if own != form and (rank < COMMON_WORDS or _same_word(own, form)) and word.word not in homographs().readings
    }
    lines = read_words([f"better {word} cat" for word in _MAY_FOLLOW_A_PAUSE], voice)
    apart = [word for word, line in zip(_MAY_FOLLOW_A_PAUSE, lines, strict=True) if "ɹ " not in line]
    return arrays | {
        "listed": pack_lines(list(listed)),
        "listed_forms": pack_lines(list(listed.values())),
        "apart": pack_lines(apart),
    }


def cut_like(forms: list[str], line: str) -> list[str]:
    """`line` in as many parts as `forms`, each of which ends with a space. One joined to the next has none."""
    ours = "".join(forms)
    # Where each of our characters ends in `line`.
    ends = np.zeros(len(ours), int)
    for _, start, end, first, last in Levenshtein.opcodes(ours, line):
        ends[start:end] = np.minimum(np.arange(first + 1, first + 1 + end - start), last)
    cuts = [0, *ends[np.cumsum(list(map(len, forms))) - 1][:-1], len(line)]
    for index in range(len(cuts) - 2, 0, -1):
        # A word that has shrunk to nothing, as in "of a", takes the vowel before it.
        if line[cuts[index] : cuts[index + 1]] == " " and line[cuts[index] - 1] in "əɚ":
            cuts[index] -= 1
    return [line[start:end] for start, end in pairwise(cuts)]


def learn_rules(
    language: Language, voice: str, arrays: dict[str, np.ndarray], texts: list[str]
) -> dict[str, np.ndarray]:
    labeller = language.labeller(LabelOptions(punctuation=True))
    pieces = labeller.split(pa.array(texts))
    pieces.texts = pa.array(texts)
    readings, chosen = labeller.punctuate(pieces, labeller.choose(pieces))
    uses = Counter(word for number in chosen.tolist() for word in readings.all[number].words)
    common = [
        name_of(word) for word, _ in uses.most_common(COMMON_WORDS) if word.source not in (PUNCTUATION, HOMOGRAPH)
    ]
    arrays = arrays | {"common": pack_lines(list(dict.fromkeys(common)))}
    no_rules = {"rule_keys": np.zeros(1, np.int64), "rule_forms": pack_lines([""])}
    lines = EspeakLines(EspeakStyle(voice, arrays | no_rules), readings)
    words, rows = lines.word_rows(chosen, pieces.offsets)
    forms = lines.forms(lines.usual_forms(words, rows))

    wanted = list(forms)
    for start, end, line in zip(rows, rows[1:], phonemise(texts, voice), strict=False):
        said = [place for place in range(start, end) if forms[place][0] not in ",.;:!?"]
        for place, part in zip(
            said, cut_like([forms[place] for place in said], " ".join(line.split()) + " "), strict=True
        ):
            if part.strip() and " " not in part[:-1] and _same_word(forms[place][:-1], part.strip()):
                wanted[place] = part

    rules: dict[int, str] = {}
    for keys in reversed(lines.keys(words, rows)):
        places = defaultdict(list)
        for place, key in enumerate(keys.tolist()):
            if key >> 2 * NUMBER_BITS >= FIRST_COMMON and key not in rules:
                places[key].append(place)
        for key, own in places.items():
            best = Counter(wanted[place] for place in own).most_common(1)[0][0]
            gain = sum(
                Levenshtein.distance(forms[at], wanted[at]) - Levenshtein.distance(best, wanted[at]) for at in own
            )
            # Only a rule that names the next word may join the two.
            if gain >= _LEAST_GAIN and len(own) > 1 and (best[-1] == " " or key % (1 << NUMBER_BITS) >= FIRST_COMMON):
                rules[key] = best
                for place in own:
                    forms[place] = best
    return arrays | {
        "rule_keys": np.array(sorted(rules)),
        "rule_forms": pack_lines([rules[key] for key in sorted(rules)]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    texts = plain_sentences(parser.parse_args().folder, held_out=False)[:SENTENCES]
    for language, voice in ((ENGLISH, "en-us"), (BRITISH_ENGLISH, "en")):
        save_arrays(DATA / f"espeak-{voice}.npz", **learn_rules(language, voice, learn_words(language, voice), texts))
