"""Run the unknown-word model on wordfreq's words that neither the dictionary nor morphology settles.

    python -m scripts.english.guesses

Run it after any change to the dictionary or the model.
"""

from pnm_ray.lang.en.dictionary import current_dictionary
from pnm_ray.lang.en.guesses import PRECOMPUTED, SHIPPED_TAGGER, run_model
from pnm_ray.lang.en.spoken.morphology import Morphology, common_words
from pnm_ray.lexicon.shipped import pack_lines, save_arrays
from scripts.english.sources import words_by_frequency

if __name__ == "__main__":
    known = current_dictionary()
    derive = Morphology(known, common_words())
    words = sorted(word for word in words_by_frequency() if word.isalpha() and word not in known and not derive(word))
    lines = [f"{word} {phones}" for word, phones in zip(words, run_model(words, SHIPPED_TAGGER), strict=True)]
    save_arrays(PRECOMPUTED, lines=pack_lines(lines))
