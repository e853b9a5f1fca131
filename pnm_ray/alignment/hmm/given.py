"""Phones that a row gives, in ARPABET or IPA, as a transcript."""

import re
from itertools import groupby

from pnm_ray import ipa
from pnm_ray.alignment.hmm.articulation import sound_of
from pnm_ray.alignment.hmm.transcript import Said, Transcript
from pnm_ray.errors import RowError
from pnm_ray.inventory import ARPABET_INVENTORY
from pnm_ray.lang.aloud import SpokenWord
from pnm_ray.phones import ID_SYMBOLS, SILENCE, UNSTRESSED, VOWELS, parse_ids

_SYMBOL = re.compile(r"""\||[^\s|,\[\]'"/]+""")
_BREAKS = {SILENCE, "#", "SIL", "sil", "sp", "spn", "pau", "<sil>"}
_IS_IDS_OR_TOKENS = re.compile(r"[\d\s,\[\]]+|\s*<\|.*", re.DOTALL)
# A triphthong has three letters. A symbol with more is a word without spaces.
_MOST_LETTERS = 3
_MOST_SOUNDS = 250
_WRITTEN = re.compile(r"[\w$€£¥](?:\S*[^\s.,;:!?\"»”)])?")
_SOURCE = "given"


def _is_break(symbol: str) -> bool:
    return symbol in _BREAKS or not any(character.isalpha() and not ipa.is_modifier(character) for character in symbol)


def _is_arpabet(symbols: list[str]) -> bool:
    """In small letters, a few consonants alone may as well be IPA."""
    known = [UNSTRESSED.get(symbol.upper()) for symbol in symbols]
    return "".join(symbols).isupper() or (all(known) and not VOWELS.isdisjoint(known))


def _from_arpabet(phone: str) -> str:
    if phone.upper() not in UNSTRESSED:
        raise RowError(f"unknown phone: {phone[:40]!r} is not ARPABET")
    # Without a mark of stress, AH is most often a schwa.
    return ARPABET_INVENTORY.to_ipa("AH0" if phone.upper() == "AH" else phone.upper())


def _words_of(phonemes: str) -> list[list[str]]:
    if _IS_IDS_OR_TOKENS.fullmatch(phonemes):
        symbols = [ID_SYMBOLS[number] for number in parse_ids(phonemes)]
    else:
        # A lone mark of stress or a syllable break parts no words.
        symbols = [symbol for symbol in _SYMBOL.findall(phonemes) if symbol.strip(ipa.STRESS_MARKS + ".‿")]
    if any(len(ipa.split_ipa(symbol)) > _MOST_LETTERS and not _is_break(symbol) for symbol in symbols):
        split = ([phone for phone in ipa.split_ipa(symbol) if not _is_break(phone)] for symbol in symbols)
        return list(filter(None, split))
    return [list(phones) for is_break, phones in groupby(symbols, _is_break) if not is_break]


def given_transcript(phonemes: str, reading: Transcript) -> Transcript:
    """The words are those of `reading`, the row's text, if it has as many. Otherwise they are named by their phones."""
    words = _words_of(phonemes)
    if not words:
        raise RowError("no words: the row has no phones")
    symbols = list(dict.fromkeys(phone for word in words for phone in word))
    to_ipa = _from_arpabet if _is_arpabet(symbols) else str
    if len({sound_of(to_ipa(symbol)) for symbol in symbols}) > _MOST_SOUNDS:
        raise RowError(f"too many phones: no language has over {_MOST_SOUNDS}; put spaces between a word's phones")
    if len(reading.spoken) == len(words):
        names = [(said.word.word, said.owner) for said in reading.spoken]
    elif len(reading.written) == len(words):
        names = [(reading.text[start:end].lower(), owner) for owner, (start, end) in enumerate(reading.written)]
    else:
        reading, names = spaced_words(""), [(" ".join(word), owner) for owner, word in enumerate(words)]
    spoken = []
    for phones, (name, owner) in zip(words, names, strict=True):
        # Without word breaks, a pause may come after any phone.
        parts = [[phone] for phone in phones] if len(words) == 1 else [phones]
        for index, part in enumerate(parts):
            spoken.append(Said(SpokenWord("" if index else name, (tuple(part),), _SOURCE), owner))
    return Transcript(reading.text, reading.written, spoken, to_ipa, exact=True)


def spaced_words(text: str) -> Transcript:
    """A text that no language reads, cut at its spaces."""
    return Transcript(text, [match.span() for match in _WRITTEN.finditer(text)], [], str)
