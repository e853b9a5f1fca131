"""From the path that the search found to a row's words, phones, gaps and score."""

import math
from collections.abc import Callable

import numpy as np

from pnm_ray.alignment.hmm import confidence
from pnm_ray.alignment.hmm.gaps import find_gaps, frame_kinds
from pnm_ray.alignment.hmm.search import Visits
from pnm_ray.alignment.hmm.tags import cover_sounds
from pnm_ray.alignment.hmm.timing import Recording, phone_times
from pnm_ray.alignment.hmm.transcript import Said, Transcript
from pnm_ray.alignment.records import SPEECH, AlignedWord, Alignment, Gap, Phone


def _written_words(transcript: Transcript, spoken: list[Said], scores: np.ndarray) -> dict[int, AlignedWord]:
    """By their index in the transcript, without times. Those that turned out to be markup are left out."""
    names: dict[int, list[str]] = {}
    for word, owner in spoken:
        names.setdefault(owner, []).append(word.word)
    owners = [said.owner for said in spoken]
    means = dict(enumerate((np.bincount(owners, scores) / np.maximum(np.bincount(owners), 1)).round(4).tolist()))
    said = {owner: " ".join(filter(None, words)) for owner, words in names.items()}
    if not transcript.written:
        return {owner: AlignedWord(name, None, None, means[owner], name) for owner, name in said.items()}
    unsaid = {said.owner for said in transcript.spoken}.difference(names)
    return {
        owner: AlignedWord(
            transcript.text[start:end], None, None, means.get(owner, 0.0), said.get(owner, ""), start, end
        )
        for owner, (start, end) in enumerate(transcript.written)
        if owner not in unsaid
    }


def _score(scores: np.ndarray, phone_words: np.ndarray, phone_starts: list[float], gaps: list[Gap]) -> float:
    speech = np.array([gap[:2] for gap in gaps if gap.kind == SPEECH]).reshape(-1, 2)
    places = np.append(phone_words, len(scores))[np.searchsorted(phone_starts, speech[:, 0])]
    return confidence.row_score(scores, places, speech[:, 1] - speech[:, 0])


def assemble(
    transcript: Transcript, spoken: list[Said], visits: Visits, recording: Recording, name: Callable[[str], str]
) -> Alignment:
    """`spoken` is the reading that `visits` go through, and `name` gives a phone as the output shows it."""
    duration, firsts = math.floor(recording.seconds * 1000) / 1000, visits.phone_starts()
    starts, ends = phone_times(visits, recording, duration)
    phone_words = visits.words[firsts]
    scores = confidence.word_scores(recording.costs, visits, len(spoken))

    by_owner, owners = _written_words(transcript, spoken, scores), []
    symbols: list[str] = []
    leading = firsts[np.diff(phone_words, prepend=-1) > 0]
    for index, variant in zip(visits.words[leading].tolist(), visits.variants[leading].tolist(), strict=True):
        word, owner = spoken[index]
        first, written = len(symbols), by_owner[owner]
        symbols += word.variants[variant]
        owners += [owner] * len(word.variants[variant])
        start = starts[first] if written.start is None else written.start
        by_owner[owner] = AlignedWord(written.word, start, ends[len(symbols) - 1], *written[3:])

    words, timed = list(by_owner.values()), [by_owner[owner] for owner in dict.fromkeys(owners)]
    kinds = frame_kinds(recording.costs, recording.amplitudes, visits)
    # Phones without word breaks are one word, whose pauses are still worth knowing.
    spans = zip(starts, ends, strict=True) if transcript.exact else [(word.start, word.end) for word in timed]
    gaps = find_gaps(kinds, list(spans), duration)
    places = {owner: place for place, owner in enumerate(by_owner)}
    if transcript.sounds or not all(word.spoken for word in words):
        covering, gaps = cover_sounds(transcript, words, gaps)
        by_place = {word.text_start or 0: word for word in words + covering}
        words = [by_place[place] for place in sorted(by_place)]
        by_start = {word.text_start: place for place, word in enumerate(words)}
        places = {owner: by_start[word.text_start] for owner, word in by_owner.items()}
    names = {symbol: name(symbol) for symbol in set(symbols)}
    phones = list(map(Phone, map(names.__getitem__, symbols), starts, ends, map(places.__getitem__, owners)))
    return Alignment(words, phones, _score(scores, phone_words, starts, gaps), gaps)
