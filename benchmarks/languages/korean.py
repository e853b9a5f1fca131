"""Korean beside espeak-ng. The model is trained afresh without the scored words, which needs python-mecab-ko."""

import zlib

from benchmarks.harness import data_dir
from benchmarks.languages.entry import BenchedLanguage
from pnm_ray.lang.ko.hangul import HangulReader
from scripts.east_asian.build_korean import train
from scripts.east_asian.korean_labels import wikipron

# espeak-ng does not always show whether a consonant is tense, so that is folded with the allophones.
_FOLDS = [
    ("[\u031a\u0348ʷ]", ""),
    ("ɯj|ɰi", "ɯi"),
    ("cc\u0327|kx", "kh"),
    ("(?:c\u0327|ʝ)(?!i)", "hj"),
    ("c\u0327|[ʝxɣɸβɦʰ]", "h"),
    ("[td][ɕʑʃ]j?", "c"),
    ("[ɕʃ]h?(?=[iɥ])|sh", "s"),
    ("ɕh?", "sj"),
    ("chj", "ch"),
    ("ɲ(?=c)", "n"),
    ("ɲ", "nj"),
    ("ʎʎ(?!i)", "lj"),
    ("[ɾɭʎɫl]+", "l"),
    ("ts(?!h)|ss", "s"),
    *zip("ɐɡqdbɥ", "akktpw", strict=True),
]


def _is_held_out(word: str) -> bool:
    return zlib.crc32(word.encode()) % 10 == 0


def references() -> dict[str, list[str]]:
    return {word: found for word, found in wikipron(data_dir() / "languages/ko").items() if _is_held_out(word)}


def guess(words: list[str]) -> list[str]:
    return HangulReader(train(data_dir() / "languages/ko", _is_held_out))(words)


KOREAN = BenchedLanguage("ko", "ko", "ko", references, guess, _FOLDS)
LANGUAGES = [KOREAN]
