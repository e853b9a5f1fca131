"""For an engine that times only words, and only in short clips: cutting long audio, and completing what it returns."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.records import PAUSE, AlignedWord, Alignment, Gap
from pnm_ray.alignment.requests import Request

# A piece keeps at most this many seconds of the pauses at its ends.
_MARGIN = 1.0


class AudioPiece(NamedTuple):
    request: Request
    # Where it begins in the whole clip, in seconds, and in the whole text.
    start: float
    text_start: int


def cut_at_pauses(request: Request, rough: Alignment, max_seconds: float) -> list[AudioPiece]:
    """`rough` is the built-in engine's alignment. Each cut is at the longest pause in the second half of a piece."""
    words = [word for word in rough.words if word.start is not None and word.spoken]
    starts, ends = np.array([(word.start, word.end) for word in words], float).reshape(-1, 2).T
    duration = max([0.0, *ends[-1:], *(gap.end for gap in (rough.gaps or [])[-1:])])
    pauses = np.append(starts[1:] - ends[:-1], np.inf)
    middles = np.r_[0, ends[:-1] + pauses[:-1] / 2, duration]
    pieces, first = [], 0
    while first < len(words):
        fitting = max(first + 1, int(np.searchsorted(ends, starts[first] + max_seconds - 2 * _MARGIN)))
        half = (first + fitting) // 2
        last = half + int(pauses[half:fitting].argmax())
        start = round(float(max(middles[first], starts[first] - _MARGIN)), 3)
        end = float(min(middles[last + 1], ends[last] + _MARGIN))
        clip = replace(request.clip, offset=request.clip.offset + start, duration=end - start)
        text_start = words[first].text_start or 0
        piece = request._replace(clip=clip, text=request.text[text_start : words[last].text_end])
        pieces.append(AudioPiece(piece, start, text_start))
        first = last + 1
    return pieces


def _placed(words: Sequence[AlignedWord], text: str, offset: int) -> list[AlignedWord]:
    """The engine may have composed the text's accents."""
    placed, at = [], 0
    for word in words:
        forms = word.word, unicodedata.normalize("NFD", word.word)
        start, form = min(((text.find(form, at), form) for form in forms if form in text[at:]), default=(None, ""))
        word = word._replace(score=round(word.score, 4), spoken=word.word)
        if start is not None:
            at = start + len(form)
            word = word._replace(text_start=offset + start, text_end=offset + at)
        placed.append(word)
    return placed


def joined(
    pieces: Sequence[AudioPiece], alignments: Sequence[Alignment], untimed: Sequence[AlignedWord] = ()
) -> Alignment:
    """With each word's place in the text, and the pauses between words. Those `untimed` count if no piece has them."""
    words, waiting = [], list(reversed(untimed))
    for piece, alignment in zip(pieces, alignments, strict=True):
        while waiting and (place := waiting[-1].text_start or 0) < piece.text_start + len(piece.request.text):
            word = waiting.pop()
            words += [word] * (place < piece.text_start)
        words += _placed(alignment.shifted(piece.start).words, piece.request.text, piece.text_start)
    words += reversed(waiting)
    spans = [(word.start, word.end) for word in words if word.start is not None and word.end is not None]
    gaps = [Gap(start, end, PAUSE) for (_, start), (end, _) in pairwise([(0.0, 0.0), *spans]) if end > start]
    scores = [word.score for word in words if word.start is not None]
    return Alignment(words, [], round(sum(scores) / max(1, len(scores)), 4), gaps)
