"""Giving a tag, such as <unk> or [laughter], or a word that cannot be read, the sound that lies in its place."""

from bisect import bisect_left
from collections import defaultdict

from pnm_ray.alignment.hmm.transcript import Transcript
from pnm_ray.alignment.records import LOW_SCORE, PAUSE, AlignedWord, Gap

# More than this is not what one tag stands for.
_MAX_SECONDS = 10.0


def _unspoken(transcript: Transcript, words: list[AlignedWord]) -> list[AlignedWord]:
    """In the text's order, with the scores that they have if they cover a sound: nothing is known of an unread word."""
    places = [word.text_start or 0 for word in words]
    tags = [
        AlignedWord(transcript.text[start:end], None, None, 1.0, "", start, end)
        for start, end in transcript.sounds
        if bisect_left(places, start) == bisect_left(places, end)
    ]
    unread = [word._replace(score=LOW_SCORE) for word in words if not word.spoken and any(map(str.isalnum, word.word))]
    return sorted(tags + unread, key=lambda word: word.text_start or 0)


def cover_sounds(
    transcript: Transcript, words: list[AlignedWord], gaps: list[Gap]
) -> tuple[list[AlignedWord], list[Gap]]:
    """Those that cover a sound, and the gaps that are left.

    Of several between two words, each takes one sound if there are as many. Otherwise the first takes all.
    """
    timed = [word for word in words if word.start is not None]
    places, times = [word.text_start or 0 for word in timed], [word.start or 0.0 for word in timed]
    sounds: dict[int, list[Gap]] = defaultdict(list)
    waiting: dict[int, list[AlignedWord]] = defaultdict(list)
    for gap in gaps:
        if gap.kind != PAUSE:
            sounds[bisect_left(times, gap.end)].append(gap)
    for word in _unspoken(transcript, words):
        waiting[bisect_left(places, word.text_start or 0)].append(word)
    covering = []
    for place, candidates in waiting.items():
        found = sounds[place]
        shares = [[gap] for gap in found] if len(found) == len(candidates) else [found]
        for word, share in zip(candidates, shares, strict=False):
            if share and share[-1].end - share[0].start <= _MAX_SECONDS:
                covering.append(word._replace(start=share[0].start, end=share[-1].end))
    starts, ends = [word.start or 0.0 for word in covering], [word.end or 0.0 for word in covering]
    return covering, [gap for gap in gaps if bisect_left(starts, gap.end) == bisect_left(ends, gap.end)]
