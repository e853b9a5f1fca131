"""An aligned row as phrases: the stretches of sound between pauses, each with what is wrong with it, if anything."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pnm_ray.alignment import records
from pnm_ray.alignment.records import Alignment
from pnm_ray.alignment.wording import WrittenWord

WRONG_WORD, UNSPOKEN_WORD, UNTRANSCRIBED = "wrong word", "unspoken word", "untranscribed speech"
NOISE, CROSSTALK = "noise", "crosstalk"
# Time that is neither this row's words nor its gaps. Another speaker's row accounts for it.
OTHER_SPEAKER = "other speaker"
# A shorter silence may be the closure of a stop, unless the text has punctuation there.
_MIN_PAUSE_SECONDS, _MIN_PUNCTUATED_PAUSE_SECONDS = 0.08, 0.03
_SENTENCE_PAUSE_SECONDS = 0.4
_ROUNDING_SECONDS = 0.002
# A longer run of words without times is a passage that was not read, and casts no doubt on its neighbours.
_MOST_SKIPPED_WORDS = 3


@dataclass
class AudioPhrase:
    # Seconds in the recording.
    start: float
    end: float
    # The indices of its words. Empty for sound that the transcript lacks.
    words: range
    fault: str | None
    # The seconds of silence on each side that a clip may take: half of a pause, or all that is left of the row.
    room_before: float = 0.0
    room_after: float = 0.0
    # Whether words that were not said lie between it and the phrase before.
    follows_unspoken: bool = False


class _Sound(NamedTuple):
    start: float
    end: float
    word: int | None
    fault: str | None


def find_phrases(
    alignment: Alignment, written: Sequence[WrittenWord], min_score: float, crosstalk: Sequence[Sequence[float]] = ()
) -> list[AudioPhrase]:
    """`crosstalk` is the (start, end) of each stretch in which two people speak, in order."""
    phrases: list[AudioPhrase] = []
    last_word = None
    for sound in _sounds(alignment, min_score):
        own = range(0) if sound.word is None else range(sound.word, sound.word + 1)
        is_punctuated = last_word is not None and bool(written[last_word].marks)
        least = _MIN_PUNCTUATED_PAUSE_SECONDS if is_punctuated else _MIN_PAUSE_SECONDS
        if phrases and sound.start - phrases[-1].end < least and not _is_turn(phrases[-1], sound):
            phrase = phrases[-1]
            phrase.end, phrase.fault = max(phrase.end, sound.end), phrase.fault or sound.fault
            phrase.words = range(phrase.words.start, own.stop) if phrase.words and own else phrase.words or own
        else:
            phrases.append(AudioPhrase(sound.start, sound.end, own, sound.fault))
        last_word = sound.word
    _measure_room(phrases, alignment)
    _mark_unspoken(phrases, alignment, written)
    _mark_strays(phrases, written)
    _mark_crosstalk(phrases, crosstalk)
    return phrases


def _is_turn(phrase: AudioPhrase, sound: _Sound) -> bool:
    return (phrase.fault == OTHER_SPEAKER) != (sound.fault == OTHER_SPEAKER)


def _sounds(alignment: Alignment, min_score: float) -> Iterator[_Sound]:
    """Everything but the pauses, in order of time."""
    sounds = [
        _Sound(
            word.start, word.end, index, NOISE if not word.spoken else WRONG_WORD if word.score < min_score else None
        )
        for index, word in enumerate(alignment.words)
        if word.start is not None and word.end is not None
    ]
    faults = {records.PAUSE: None, records.NOISE: NOISE, records.SPEECH: UNTRANSCRIBED}
    sounds += [_Sound(gap.start, gap.end, None, faults[gap.kind]) for gap in alignment.gaps or ()]
    reached = None
    for sound in sorted(sounds, key=lambda sound: sound[:2]):
        if reached is not None and sound.start - reached > _ROUNDING_SECONDS:
            yield _Sound(reached, sound.start, None, OTHER_SPEAKER)
        if sound.word is not None or sound.fault:
            yield sound
        reached = max(sound.end, reached or 0.0)


def _measure_room(phrases: list[AudioPhrase], alignment: Alignment) -> None:
    for before, after in itertools.pairwise(phrases):
        before.room_after = after.room_before = (after.start - before.end) / 2
        if not before.room_after > 0 and OTHER_SPEAKER in (before.fault, after.fault):
            # One voice runs into the next.
            for phrase in (before, after):
                phrase.fault = phrase.fault or CROSSTALK
    if phrases and alignment.gaps:
        phrases[0].room_before = max(0.0, phrases[0].start - alignment.gaps[0].start)
        phrases[-1].room_after = max(0.0, alignment.gaps[-1].end - phrases[-1].end)


def _mark_unspoken(phrases: list[AudioPhrase], alignment: Alignment, written: Sequence[WrittenWord]) -> None:
    """A word without times may yet have been said, and heard as a part of its neighbour in the sentence."""
    unspoken = [word.start is None for word in alignment.words]
    worded = [phrase for phrase in phrases if phrase.words]
    for phrase in worded:
        if any(unspoken[phrase.words.start : phrase.words.stop]):
            phrase.fault = phrase.fault or UNSPOKEN_WORD
    for before, after in itertools.pairwise([None, *worded, None]):
        first, last = before.words.stop if before else 0, after.words.start if after else len(unspoken)
        count = sum(unspoken[first:last])
        if after and count:
            after.follows_unspoken = True
        if 0 < count <= _MOST_SKIPPED_WORDS:
            if before and not written[first - 1].marks:
                before.fault = before.fault or UNSPOKEN_WORD
            if after and not written[last - 1].marks:
                after.fault = after.fault or UNSPOKEN_WORD


def _mark_strays(phrases: list[AudioPhrase], written: Sequence[WrittenWord]) -> None:
    """A long pause one word away from a sentence's end, which has none, shows that word on the wrong side of it."""
    worded = [phrase for phrase in phrases if phrase.words]
    for before, after in itertools.pairwise(worded):
        if after.start - before.end < _SENTENCE_PAUSE_SECONDS or written[before.words[-1]].marks:
            continue
        is_early = len(before.words) > 1 and written[before.words[-2]].ends_sentence
        is_late = len(after.words) > 1 and written[after.words[0]].ends_sentence
        if is_early or is_late:
            before.fault, after.fault = before.fault or WRONG_WORD, after.fault or WRONG_WORD


def _mark_crosstalk(phrases: list[AudioPhrase], crosstalk: Sequence[Sequence[float]]) -> None:
    """Crosstalk is named before the faults that it causes."""
    at = 0
    for phrase in phrases:
        while at < len(crosstalk) and crosstalk[at][1] <= phrase.start:
            at += 1
        if at < len(crosstalk) and crosstalk[at][0] < phrase.end and phrase.fault != OTHER_SPEAKER:
            phrase.fault = CROSSTALK
