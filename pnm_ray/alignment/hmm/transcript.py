"""A text's written words, and the spoken words that the search looks for."""

from typing import NamedTuple

from pnm_ray.alignment.hmm.features import HOP
from pnm_ray.alignment.hmm.graph import Graph, Variants
from pnm_ray.alignment.hmm.states import STATES_PER_PHONE
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.errors import RowError
from pnm_ray.lang.aloud import WrittenToken

# Tokens with only this between them are one written word, such as "well-known".
_JOINERS = {"", "-", "‐", "‑", "/"}
_SHORTEST_SECONDS, _EXCERPT_SECONDS = 0.05, 5.0
# Speech has some 15 characters a second, so half a minute may be looked for in a novel.
_CHARACTERS_PER_SECOND, _MAX_CHARACTERS = 20_000, 4_000_000


class Transcript(NamedTuple):
    written: list[str]
    spoken: list[Variants]
    # For each spoken word, the index of its written one.
    owners: list[int]


def to_transcript(text: str, tokens: list[WrittenToken]) -> Transcript:
    spans: list[tuple[int, int]] = []
    spoken, owners = [], []
    for token in tokens:
        joined = spans and text[spans[-1][1] : token.start] in _JOINERS
        spans.append((spans.pop()[0] if joined else token.start, token.end))
        for word in token.words:
            if variants := tuple(filter(None, word.variants)):
                spoken.append(variants)
                owners.append(len(spans) - 1)
    if not spoken:
        raise RowError("no words: the text has nothing that can be read as English")
    return Transcript([text[start:end] for start, end in spans], spoken, owners)


def check_length(text: str, samples: int) -> None:
    """Refuse, before reading it, a text far longer than the audio. A chapter may still be looked for in its book."""
    seconds = samples / SAMPLE_RATE
    most = int(min(max(seconds, 1) * _CHARACTERS_PER_SECOND, _MAX_CHARACTERS))
    if len(text) > most:
        raise RowError(
            f"text too long for the audio: {len(text):,} characters, where {seconds:.1f} s may have {most:,};"
            " give the part that was read"
        )


def check_fit(graph: Graph, samples: int, audible: bool) -> None:
    """Refuse audio that cannot be the text's. A long recording may still hold a part of a longer text."""
    seconds, needed = samples / SAMPLE_RATE, STATES_PER_PHONE * graph.phone_counts().sum()
    if seconds < _SHORTEST_SECONDS:
        raise RowError(f"audio too short: {seconds * 1000:.0f} ms cannot hold a word")
    if not audible:
        raise RowError("silent audio: it holds no sound")
    if seconds < _EXCERPT_SECONDS and needed > samples // HOP:
        raise RowError(f"text too long for the audio: {graph.words:,} words cannot be said in {seconds:.2f} s")
