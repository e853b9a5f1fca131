"""Work out the readings of wordfreq's words that the dictionary lacks.

    python -m scripts.english.precompute

Run it after any change to the dictionary, the morphology or the unknown-word model. A test checks that.
"""

from pnm_ray.lang.en import precomputed
from pnm_ray.lang.en.dictionary import current_dictionary
from pnm_ray.lang.en.guesses import SHIPPED_TAGGER
from pnm_ray.lang.en.spoken.pronounce import Pronouncer
from pnm_ray.lang.en.spoken.spelling import Speller
from pnm_ray.lexicon.shipped import pack_lines, save_arrays
from scripts.english.sources import words_by_frequency


def work_out(words: list[str]) -> list[str]:
    """The lines for those of `words` that are said as one word, in small letters and with a capital."""
    say = Speller(current_dictionary(), frozenset()).word
    plain = [word for word in words if word.isalpha() and say(word) == word == say(word.title())]
    # By its folder, the model is not known for the shipped one, so its earlier guesses are not used.
    found = Pronouncer({}, str(precomputed.FILE.with_name(SHIPPED_TAGGER)))(plain)
    return sorted("\t".join(found[word][:3]) for word in plain)


if __name__ == "__main__":
    unknown = [word for word in words_by_frequency() if word not in current_dictionary()]
    save_arrays(precomputed.FILE, lines=pack_lines(work_out(unknown)))
