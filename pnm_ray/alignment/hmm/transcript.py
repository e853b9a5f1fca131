"""A text's written words, and the spoken words that the search looks for."""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pnm_ray.alignment.hmm.markup import Marked, Span
from pnm_ray.errors import RowError
from pnm_ray.lang.aloud import SpokenWord, WrittenToken
from pnm_ray.lang.base import Language

# Tokens with only this between them are one written word, such as "well-known".
_JOINERS = {"", "-", "‐", "‑", "/"}


class Said(NamedTuple):
    """A spoken word, and the index of the written word that it is said for."""

    word: SpokenWord
    owner: int


class ReadingChoice(NamedTuple):
    """Other ways to read `spoken[start:stop]`. An empty one means that those words may be markup."""

    start: int
    stop: int
    readings: list[list[Said]]


@dataclass
class Transcript:
    text: str
    # Each written word's place in the text.
    written: list[Span]
    spoken: list[Said]
    # A phone of the spoken words, in IPA.
    to_ipa: Callable[[str], str]
    # In order, and without overlaps.
    choices: list[ReadingChoice] = field(default_factory=list)
    # Tags, such as [laughter], that may name a sound in the audio.
    sounds: list[Span] = field(default_factory=list)
    # The phones were given: each must be timed.
    exact: bool = False

    def every_word(self) -> Iterator[SpokenWord]:
        """Of all its readings."""
        for reading in (self.spoken, *(reading for choice in self.choices for reading in choice.readings)):
            for said in reading:
                yield said.word


def _is_one_word(text: str, end: int, start: int) -> bool:
    """Scripts of wide characters have no spaces, so tokens that touch are still words of their own."""
    between = text[end:start] if start - end < 2 else " "
    return between in _JOINERS and "W" not in map(unicodedata.east_asian_width, text[end - 1] + text[start])


def _said(words: Sequence[SpokenWord], owner: int) -> list[Said]:
    return [Said(word, owner) for word in words if word.variants and all(word.variants)]


def _with_optional(
    choices: list[ReadingChoice], spoken: list[Said], runs: list[tuple[int, int]]
) -> list[ReadingChoice]:
    """Each run of spoken words becomes one choice, which takes in those within it."""
    merged = {choice.start: choice for choice in choices}
    for start, stop in runs:
        readings: list[list[Said]] = [[]]
        for inner in [merged.pop(place) for place in range(start, stop) if place in merged]:
            readings += [spoken[start : inner.start] + other + spoken[inner.stop : stop] for other in inner.readings]
        merged[start] = ReadingChoice(start, stop, readings)
    return [merged[start] for start in sorted(merged)]


def to_transcript(text: str, marked: Marked, tokens: list[WrittenToken], language: Language) -> Transcript:
    """`tokens` are those of `marked.text`."""
    written: list[Span] = []
    spoken: list[Said] = []
    choices, token_starts, token_words = [], [], []
    edges = [edge for span in marked.optional for edge in span]
    # What may be markup, and has no reading, is markup.
    tokens = [token for token in tokens if token.words or bisect_right(edges, token.start) % 2 == 0]
    for token in tokens:
        joined = written and _is_one_word(marked.text, written[-1][1], token.start)
        written.append((written.pop()[0] if joined else token.start, token.end))
        first = len(spoken)
        token_starts.append(token.start)
        token_words.append(first)
        spoken += _said(token.words, len(written) - 1)
        if token.others and len(spoken) > first:
            others = [_said(words, len(written) - 1) for words in token.others]
            choices.append(ReadingChoice(first, len(spoken), list(filter(None, others))))
    unread = sum(sum(map(str.isalpha, token.text)) for token in tokens if not token.words)
    if unread and 2 * unread > sum(map(str.isalpha, marked.text)):
        raise RowError(f"wrong language: the text is not {language.name}; give --language or a language column")
    if not spoken:
        raise RowError(f"no words: the text has nothing that can be read as {language.name}")
    token_words.append(len(spoken))
    runs = [[token_words[bisect_left(token_starts, at)] for at in span] for span in marked.optional]
    choices = _with_optional(choices, spoken, [(start, stop) for start, stop in runs if 0 < stop - start < len(spoken)])
    return Transcript(text, written, spoken, language.inventory.to_ipa, choices, marked.sounds)
