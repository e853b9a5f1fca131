"""A long row as the utterances that it is made of."""

import bisect
import itertools
from collections.abc import Iterator, Sequence

from pnm_ray.alignment.export.recordings import Segment
from pnm_ray.alignment.records import AlignedWord, Alignment
from pnm_ray.alignment.wording import WrittenWord, as_written, plain_text

# A row of up to this length is one utterance, and no utterance of a plain transcript is longer.
_LONGEST_SECONDS = 30.0
_PAUSE_SECONDS = 1.0
# More words in a row without times are a passage that was not read.
_MOST_UNTIMED_WORDS = 3


def utterances(segment: Segment, is_shared: bool) -> Iterator[Segment]:
    """A timed transcript's cues; or else sentences, cut again at long pauses.

    A short row stays whole, unless it `is_shared`: it spans a whole recording in which others speak too.
    """
    words, phones = segment.alignment.words, segment.alignment.phones
    timed = segment.timed_words()
    is_long = bool(timed) and timed[-1][2] - timed[0][1] > _LONGEST_SECONDS
    if not timed or not (is_long or is_shared or segment.cue_starts):
        yield segment
        return
    written, owners = as_written(words, segment.text), [phone.word or 0 for phone in phones]
    runs = (part for run in heard_runs(words) for part in _cut(run, segment, written))
    for number, run in enumerate(runs, 1):
        own = words[run.start : run.stop]
        times = [time for word in own for time in (word.start, word.end) if time is not None]
        if times:
            said = phones[bisect.bisect_left(owners, run.start) : bisect.bisect_left(owners, run.stop)]
            yield segment._replace(
                id=f"{segment.id}-{number:05}",
                text=plain_text(written, run),
                offset=times[0],
                duration=max(round(times[-1] - times[0], 6), 0.001),
                alignment=Alignment(own, said, round(sum(word.score for word in own) / len(own), 4)),
            )


def heard_runs(words: Sequence[AlignedWord]) -> Iterator[range]:
    """The words between the passages that were not read. A few words without times stay with their neighbours."""
    start = at = 0
    for is_untimed, group in itertools.groupby(words, lambda word: word.start is None):
        length = len(list(group))
        if is_untimed and (length > _MOST_UNTIMED_WORDS or length == len(words)):
            if at > start:
                yield range(start, at)
            start = at + length
        at += length
    if at > start:
        yield range(start, at)


def _cut(run: range, segment: Segment, written: Sequence[WrittenWord]) -> Iterator[range]:
    words, cues = segment.alignment.words, segment.cue_starts
    first, began, reached = run.start, None, None
    for index in run:
        word = words[index]
        if index > first and began is not None and reached is not None:
            if len(cues) > 1:
                ends = bisect.bisect(cues, word.text_start or 0) != bisect.bisect(
                    cues, words[index - 1].text_start or 0
                )
            else:
                ends = written[index - 1].ends_sentence
            start = reached if word.start is None else word.start
            if ends or start - reached > _PAUSE_SECONDS or (word.end or start) - began > _LONGEST_SECONDS:
                yield range(first, index)
                first, began = index, None
        if word.start is not None:
            began, reached = word.start if began is None else began, word.end
    yield range(first, run.stop)
