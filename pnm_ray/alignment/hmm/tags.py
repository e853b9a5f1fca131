"""Giving a tag, such as <unk> or [laughter], the sound that lies in its place."""

from bisect import bisect_left
from collections import defaultdict

from pnm_ray.alignment.hmm.transcript import Transcript
from pnm_ray.alignment.records import PAUSE, Gap, Word

# More than this is not what one tag stands for.
_MAX_SECONDS = 10.0


def cover_sounds(transcript: Transcript, words: list[Word], gaps: list[Gap]) -> tuple[list[Word], list[Gap]]:
    """The tags that cover a sound, and the gaps that are left. Of several between two words, the first takes all."""
    timed = [word for word in words if word.start is not None]
    places, times = [word.text_start or 0 for word in timed], [word.start or 0.0 for word in timed]
    sounds: dict[int, list[Gap]] = defaultdict(list)
    for gap in gaps:
        if gap.kind != PAUSE:
            sounds[bisect_left(times, gap.end)].append(gap)
    tags, all_places = [], [word.text_start or 0 for word in words]
    for start, end in transcript.sounds:
        is_said = bisect_left(all_places, start) < bisect_left(all_places, end)
        found = None if is_said else sounds.pop(bisect_left(places, start), None)
        if found and found[-1].end - found[0].start <= _MAX_SECONDS:
            tags.append(Word(transcript.text[start:end], found[0].start, found[-1].end, 1.0, "", start, end))
    starts, ends = [tag.start or 0.0 for tag in tags], [tag.end or 0.0 for tag in tags]
    return tags, [gap for gap in gaps if bisect_left(starts, gap.end) == bisect_left(ends, gap.end)]
