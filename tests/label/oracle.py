"""The tools that the exact rules reproduce, run on the real g2p_en. NLTK_DATA must be set before `load_g2p`."""

import re
import unicodedata
from unittest import mock

from pnm_ray.phones import END_TOKEN, PHONE_TOKENS, SILENCE_TOKEN, START_TOKEN


def load_g2p():
    # Importing g2p_en would start a download.
    with mock.patch("nltk.download"):
        from g2p_en import G2p

    return G2p()


def card_words(text):
    return re.findall("[A-Za-z0-9']+", unicodedata.normalize("NFKC", text).replace("’", "'"))


def card_word(g2p, word):
    return "".join(PHONE_TOKENS.get(symbol.rstrip("012"), "") for symbol in g2p(word))


def card_line(spell, text, start_end=True, silence=True):
    """The model card's string. `spell` gives one word's tokens."""
    words = card_words(text)
    body = (SILENCE_TOKEN if silence else "").join(map(spell, words))
    return f"{START_TOKEN}{body if words else ' '}{END_TOKEN}" if start_end else body


def b2t_symbols(g2p, text):
    """The Brain-to-text organisers' labels, with | for silence."""
    kept = re.sub("[^a-zA-Z\\- ']", "", text).replace("--", "").lower()
    symbols = [symbol.rstrip("012") for symbol in g2p(kept)]
    if not symbols:
        return []
    return [symbol.replace(" ", "|") for symbol in symbols if symbol == " " or symbol in PHONE_TOKENS] + ["|"]
