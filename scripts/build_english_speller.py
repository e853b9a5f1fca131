"""Build pnm_ray/lang/en/decoding/data/en_speller.npz, which spells words outside the lexicon, from CMUdict.

python scripts/build_english_speller.py
"""

from pnm_ray.lang.en import ENGLISH
from pnm_ray.lang.en.decoding.speller import MODEL
from pnm_ray.lang.en.dictionary import cmudict
from pnm_ray.lexicon.shipped import first
from pnm_ray.ngram.combine import prune
from pnm_ray.ngram.estimate import estimate
from pnm_ray.ngram.files import save_model
from pnm_ray.phones import strip_stress
from pnm_ray.training.tagger.prepare.em import learn_aligner

ORDER = 5
MAX_NGRAMS = 250_000
# Most of CMUdict's rarer entries are surnames, which would teach their own spelling habits.
HIGHEST_COST = 18.0


def units(letters, labels):
    """Letters joined to their phones; a silent letter goes with the one before, or at the start with the next."""
    groups = []
    for letter, phones in zip(letters, labels, strict=True):
        if groups and not (phones and groups[-1][1]):
            groups[-1] = (groups[-1][0] + letter, groups[-1][1] + phones)
        else:
            groups.append((letter, phones))
    return [f"{spelling}:{'_'.join(phones)}" for spelling, phones in groups]


def main():
    lm = ENGLISH.decoding().shipped_model()
    common = [word for word, cost in zip(lm.words, lm.levels[0].cost, strict=True) if cost < HIGHEST_COST]
    words = [word for word in common if word.isalpha() and word in cmudict()]
    pairs = [(tuple(word), tuple(strip_stress(first(cmudict()[word]).split()))) for word in words]
    align = learn_aligner(pairs, 2)
    aligned = (units(letters, labels) for letters, phones in pairs if (labels := align(letters, phones)))
    save_model(prune(estimate(aligned, ORDER), MAX_NGRAMS), MODEL)
    print(f"{len(pairs):,} words, {MODEL.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
