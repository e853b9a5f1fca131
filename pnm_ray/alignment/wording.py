"""A transcript as it was written, cut into a piece for each aligned word."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from pnm_ray.alignment.records import AlignedWord

_OPENERS = "“‘«„¿¡([<{「『（《"
_SENTENCE_MARKS = ".!?…。！？"
_MARK = re.compile(rf"[{_SENTENCE_MARKS},;:—–、，；：]")
_SEARCHED = 1000
_LETTER, _JOINER = re.compile(r"[^\W_]"), re.compile(r"[\w'’‐‑-]+")
# The punctuation that touches a word.
_OPENING, _CLOSING = re.compile(r"(?:«\s|[\"'“‘«„¿¡「『《])*$"), re.compile(rf"[^\w\s{re.escape(_OPENERS)}*]*")
_ABBREVIATION = re.compile(r"[A-Z]|(\w\.)+\w|Mrs?|Ms|Dr|St|Prof|Mme|Sra?|vs")


class WrittenWord(NamedTuple):
    # The word with its punctuation and the space after it. Joined, the pieces are the transcript.
    piece: str
    # The same without what nobody said, such as a speaker's label or a stage direction.
    plain: str
    # The punctuation after it that a reader marks with the voice, such as "," or "?!".
    marks: str

    @property
    def ends_sentence(self) -> bool:
        return any(mark in _SENTENCE_MARKS for mark in self.marks)


def as_written(words: Sequence[AlignedWord], text: str) -> list[WrittenWord]:
    places, cuts = places_of(words, text), [0]
    for (_, end), (start, _) in itertools.pairwise(places):
        # What touches a word's start, or opens a quotation, belongs to it.
        between = text[end:start]
        closing = between.rstrip(_OPENERS + " ")
        spaced = re.match(r".*\s", closing, re.DOTALL) if not between[-1:].isspace() else None
        cuts.append(start - len(between[spaced.end() if spaced else len(closing) :].lstrip()))
    written = []
    for word, (first, last), start, end in zip(words, places, cuts, [*cuts[1:], len(text)], strict=False):
        before, own, after = text[start:first], text[first:last] or f"{word.word} ", text[last:end]
        piece = before + own + after
        if _is_markup(before):
            before = _OPENING.search(before[-8:])[0]  # type: ignore[index]
        if _is_markup(after):
            after = _CLOSING.match(after)[0] + " "  # type: ignore[index]
        written.append(WrittenWord(piece, before + own + after, _marks(own, after)))
    return written


def plain_text(written: Sequence[WrittenWord], words: range) -> str:
    """The text of some of the words, on one line."""
    return " ".join("".join(word.plain for word in written[words.start : words.stop]).split())


def _is_markup(between: str) -> bool:
    """Letters that are no word's, unless they only join two words, as in "a-t-il"."""
    return bool(_LETTER.search(between)) and not _JOINER.fullmatch(between)


def _marks(word: str, after: str) -> str:
    if after in ("", " "):
        return ""
    after = after.removeprefix(".") if _ABBREVIATION.fullmatch(word) else after
    return "".join(_MARK.findall(after.replace("...", "…").replace("--", "—")))


def places_of(words: Sequence[AlignedWord], text: str) -> list[tuple[int, int]]:
    """Each word's start and end in `text`. A word that does not say is looked for, and if not found has no length."""
    places, end = [], 0
    for word in words:
        if word.text_start is not None and word.text_end is not None:
            start, end = word.text_start, word.text_end
        else:
            forms = {word.word, unicodedata.normalize("NFD", word.word)}
            found = [(at, at + len(form)) for form in forms if (at := text.find(form, end, end + _SEARCHED)) >= 0]
            start, end = min(found, default=(end, end))
        places.append((start, end))
    return places
