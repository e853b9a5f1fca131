"""Rows whose transcript has times and speakers.

The times only say where to listen. A row's cues are aligned in passages, each with some seconds of audio to spare
and with the other speakers' words in between, so that a short reply is found at its place in the conversation.
"""

import bisect
import dataclasses
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.inputs.cues import HINT_SECONDS, Cue, text_of
from pnm_ray.alignment.records import SPEECH, AlignedWord, Alignment, Gap, Phone
from pnm_ray.alignment.wording import places_of
from pnm_ray.audio.clip import Clip
from pnm_ray.errors import RowError

# Cues with a longer break between them are separate passages.
_BREAK_SECONDS = 4 * HINT_SECONDS
# Two cues are said at once if they overlap by this share of the shorter one.
_OVERLAP_SHARE = 0.5


class Passage(NamedTuple):
    clip: Clip
    text: str
    # For each of the row's own cues: its start and end in `text`, and its start in the row's text.
    spans: list[tuple[int, int, int]]
    # Other speakers' cues that `text` leaves out.
    left_out: list[Cue]


def split(clip: Clip, text: str, cues: Sequence[Cue], speaker: str | None) -> list[Passage]:
    """Empty if the cues are not those of `text`, as when it was edited since."""
    own = [cue for cue in cues if cue.speaker == speaker]
    if not own or text_of(own) != text or clip.offset or clip.duration is not None:
        return []
    places = iter(itertools.accumulate((len(cue.text) + 1 for cue in own), initial=0))
    audible = _one_at_a_time(cues, speaker)
    left_out, passages = sorted(set(cues) - set(audible), key=lambda cue: cue.start), []
    for run in _runs(own):
        start = max(0.0, min(cue.start for cue in run) - HINT_SECONDS)
        end = max(max(cue.start, cue.end) for cue in run) + HINT_SECONDS
        members = set(run)
        heard = [
            cue for cue in audible if cue in members or (cue.speaker != speaker and start < cue.end and cue.start < end)
        ]
        starts = itertools.accumulate((len(cue.text) + 1 for cue in heard), initial=0)
        spans = [
            (at, at + len(cue.text), next(places)) for cue, at in zip(heard, starts, strict=False) if cue in members
        ]
        window = dataclasses.replace(clip, offset=round(start, 2), duration=end - start, may_end_early=True)
        passages.append(
            Passage(window, text_of(heard), spans, [cue for cue in left_out if start < cue.end and cue.start < end])
        )
    return passages


def _runs(cues: list[Cue]) -> Iterator[list[Cue]]:
    run, reached = [cues[0]], cues[0].end
    for cue in cues[1:]:
        if cue.start - reached > _BREAK_SECONDS:
            yield run
            run = []
        run.append(cue)
        reached = max(reached, cue.end)
    yield run


def _one_at_a_time(cues: Sequence[Cue], speaker: str | None) -> list[Cue]:
    """An aligner follows one voice, so another speaker's cue is left out if it is said during a cue that stays."""
    kept: list[Cue] = []
    for cue in cues:
        if cue.speaker == speaker:
            while kept and kept[-1].speaker != speaker and _overlap(kept[-1], cue):
                kept.pop()
        elif kept and kept[-1].speaker != cue.speaker and _overlap(kept[-1], cue):
            continue
        kept.append(cue)
    return kept


def _overlap(one: Cue, other: Cue) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return shared > max(0.0, _OVERLAP_SHARE * min(one.end - one.start, other.end - other.start))


def join(passages: Sequence[Passage], outcomes: Sequence[Alignment | RowError]) -> Alignment | RowError:
    """The row's own words, from outcomes whose times are the recording's. Other speakers' time is no gap."""
    from pnm_ray.alignment.hmm.confidence import row_score

    is_alone = len(passages) == 1 and sum(end - start + 1 for start, end, _ in passages[0].spans) > len(
        passages[0].text
    )
    if (is_alone and not passages[0].left_out) or all(isinstance(outcome, RowError) for outcome in outcomes):
        return outcomes[0]
    words: list[AlignedWord] = []
    phones: list[Phone] = []
    gaps: list[Gap] = []
    for passage, outcome in zip(passages, outcomes, strict=True):
        found = _unheard(passage.text) if isinstance(outcome, RowError) else outcome
        indices: dict[int | None, int] = {}
        for index, (first, last) in enumerate(places_of(found.words, passage.text)):
            start, end, place = passage.spans[max(0, bisect.bisect(passage.spans, (first + 1,)) - 1)]
            if start <= first < end:
                indices[index], shift = len(words), place - start
                words.append(found.words[index]._replace(text_start=first + shift, text_end=min(last, end) + shift))
        phones += [phone._replace(word=indices[phone.word]) for phone in found.phones if phone.word in indices]
        gaps += [gap for gap in found.gaps or () if not _is_other_speaker(gap, passage)]
    if not words:
        return RowError("no words: the speaker's text has nothing that can be read")
    return Alignment(words, phones, row_score(np.array([word.score for word in words])), gaps)


def _is_other_speaker(gap: Gap, passage: Passage) -> bool:
    slack = HINT_SECONDS / 3
    return gap.kind == SPEECH and any(
        cue.start - slack < gap.end and gap.start < cue.end + slack for cue in passage.left_out
    )


def _unheard(text: str) -> Alignment:
    return Alignment(
        [AlignedWord(found[0], None, None, 0.0, found[0], *found.span()) for found in re.finditer(r"\S+", text)],
        [],
        0.0,
    )
