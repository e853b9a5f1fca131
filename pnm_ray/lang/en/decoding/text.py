"""Written English as the sentences of spoken words that a language model counts."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.api import label

_TITLES = ("Mr", "Ms", "Mrs", "Dr", "St", "vs", "Prof")
_NOT_SHORTENED = "".join(rf"(?<!\b{title}\.)" for title in (*_TITLES, "[A-Z]", r"[a-z]\.[a-z]"))
_SENTENCE_END = re.compile(rf"""[.?!](?={_NOT_SHORTENED})["”')]*\s+|\n""")
_WORD = re.compile(r"[a-zA-Z]+(?:'[a-zA-Z]+)*")
# Numbers, symbols and abbreviations, which only the labeller can read aloud.
_NEEDS_READING = re.compile(r"[\d$£€%&+=@°]|\.\s*\w|[A-Z]{2}")
_ACCENTS = re.compile(r"[\u0300-\u036f]")


def sentences(lines: Sequence[str]) -> Iterator[list[str]]:
    """Words keep their capitals where the sentence needs no reading aloud. The order of sentences is not kept."""
    hard = []
    for line in lines:
        if not line.isascii():
            line = _ACCENTS.sub("", unicodedata.normalize("NFKD", line)).replace("’", "'")
        for sentence in _SENTENCE_END.split(line):
            if _NEEDS_READING.search(sentence):
                hard.append(sentence)
            else:
                yield _WORD.findall(sentence)
    if hard:
        words = label(pa.table({"text": hard}), words=True).column("words").combine_chunks()
        spoken = pa.ListArray.from_arrays(words.offsets, words.values.field("word"))
        yield from map(_WORD.findall, pc.binary_join(spoken, " ").to_pylist())
