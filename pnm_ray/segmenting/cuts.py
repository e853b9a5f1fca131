"""Which phrases make up each clip: the choice that keeps the most words and cuts at the most natural places."""

from collections.abc import Sequence
from typing import NamedTuple

from pnm_ray.alignment.wording import WrittenWord
from pnm_ray.segmenting.phrases import OTHER_SPEAKER, AudioPhrase

TOO_SHORT, TOO_LONG = "too short", "too long without a pause"
_MARGIN_SECONDS = 0.15
_MAX_INNER_PAUSE_SECONDS = 1.5
# What an edge of a clip costs, in words kept. A sentence's end earns a little, so that a clip is one sentence.
_SENTENCE_COST, _CLAUSE_COST, _BARE_COST = -0.1, 0.3, 0.8
# A pause this long takes the whole cost of a bare edge away, since some transcripts have no punctuation.
_SENTENCE_PAUSE_SECONDS = 0.6


class Cut(NamedTuple):
    """A clip, with its margins. Times are seconds in the recording."""

    start: float
    end: float
    words: range


class Dropped(NamedTuple):
    """Sound that no clip holds. Times are seconds in the recording."""

    start: float
    end: float
    words: range
    reason: str


def choose_cuts(
    phrases: Sequence[AudioPhrase], written: Sequence[WrittenWord], min_seconds: float, max_seconds: float
) -> tuple[list[Cut], list[Dropped]]:
    starts = [phrase.start - min(_MARGIN_SECONDS, phrase.room_before) for phrase in phrases]
    ends = [phrase.end + min(_MARGIN_SECONDS, phrase.room_after) for phrase in phrases]
    # The best worth of the phrases before each index, and where the clip that ends there begins, if one does.
    worth = [0.0]
    begins: list[int | None] = [None]
    for last, phrase in enumerate(phrases):
        best, begin = worth[last], None
        for first in range(last, -1, -1):
            seconds = ends[last] - starts[first]
            if phrases[first].fault or seconds > max_seconds:
                break
            if seconds >= min_seconds:
                opening = _edge_cost(written, phrases[first].words.start, phrases[first].room_before)
                closing = _edge_cost(written, phrase.words.stop, phrase.room_after)
                total = worth[first] + phrase.words.stop - phrases[first].words.start - opening - closing
                if total > best:
                    best, begin = total, first
            if phrases[first].follows_unspoken or 2 * phrases[first].room_before > _MAX_INNER_PAUSE_SECONDS:
                break
        worth.append(best)
        begins.append(begin)

    cuts, dropped, at = [], [], len(phrases)
    while at:
        phrase, begin = phrases[at - 1], begins[at]
        if begin is not None:
            cuts.append(Cut(starts[begin], ends[at - 1], range(phrases[begin].words.start, phrase.words.stop)))
        elif phrase.fault != OTHER_SPEAKER:
            reason = phrase.fault or (TOO_LONG if ends[at - 1] - starts[at - 1] > max_seconds else TOO_SHORT)
            dropped.append(Dropped(phrase.start, phrase.end, phrase.words, reason))
        at = at - 1 if begin is None else begin
    return cuts[::-1], dropped[::-1]


def _edge_cost(written: Sequence[WrittenWord], next_word: int, room: float) -> float:
    """Of a cut before the word at `next_word`, with `room` seconds of the pause on each side."""
    if next_word in (0, len(written)) or written[next_word - 1].ends_sentence:
        return _SENTENCE_COST
    cost = _CLAUSE_COST if written[next_word - 1].marks else _BARE_COST
    # Any sentence's end still comes first.
    return 0.05 + cost * max(0.0, 1 - 2 * room / _SENTENCE_PAUSE_SECONDS)
