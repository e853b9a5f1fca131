"""The ways in which a French word may be said: with or without its liaison, and its schwas."""

from itertools import islice, product

from pnm_ray.lang.fr.convention import VOWELS
from pnm_ray.lang.fr.lexicon import lexicon
from pnm_ray.lang.fr.liaison import LINKING_WORDS, latent_consonant
from pnm_ray.lang.readings import LEXICON, Word
from pnm_ray.phones import NO_LIAISON
from pnm_ray.text.tables import word_set

# Careful speakers link more words than the labeller does.
_LINKABLE = LINKING_WORDS | word_set(
    "suis es sommes êtes était étaient étais avons avez ont avait avaient sera seront serait soit soient fait font "
    "faut doit doivent peut peuvent veut vont vais allons pas mais puis après depuis avant pendant jamais toujours "
    "beaucoup assez fort"
)
_MOST_SCHWA_FORMS = 4


def variants(word: Word) -> list[str]:
    """Starting with the phones that it was given."""
    linked = word.extras[0] != NO_LIAISON
    alone = word.phones.rpartition(" ")[0] if linked else word.phones
    forms = [word.phones, alone, *([] if word.source == LEXICON else lexicon().pronunciations(word.word))]
    latent = latent_consonant(word.word)
    if latent and not linked and not alone.endswith(latent) and word.word in _LINKABLE:
        forms.append(f"{alone} {latent}")
    forms += _without_schwas(word.phones)
    if word.word.endswith(("e", "es")) and not VOWELS.intersection(alone.split()[-2:]):
        forms.append(f"{alone} ə")
    return list(dict.fromkeys(filter(None, forms)))


def _without_schwas(phones: str) -> list[str]:
    choices = [(phone, "") if phone == "ə" else (phone,) for phone in phones.split()]
    return [" ".join(filter(None, form)) for form in islice(product(*choices), _MOST_SCHWA_FORMS)]
