"""Text and audio to word and phone times."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from pnm_ray.alignment.hmm import confidence
from pnm_ray.alignment.hmm.features import FRAME_RATE, mel_amplitudes
from pnm_ray.alignment.hmm.graph import build_graph
from pnm_ray.alignment.hmm.model import SHIPPED, Scorer, read_offsets
from pnm_ray.alignment.hmm.search import Visits, edges_of, search
from pnm_ray.alignment.hmm.states import PHONE_OF, STATES_PER_PHONE
from pnm_ray.alignment.hmm.transcript import check_fit, check_length, to_transcript
from pnm_ray.alignment.records import Alignment, Phone, Word
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.lang.aloud import Reader
from pnm_ray.lang.registry import DEFAULT, find
from pnm_ray.phones import ARPABET

# An offset takes at most this share of the phone or pause that it moves a boundary into.
_MOST_TAKEN = 0.4
_NAMES = np.array(ARPABET, object)


class HmmAligner:
    """`model` is a folder from `pnm aligner train`, and `lexicon` a file of pronunciations that come first."""

    def __init__(self, model: str | None = None, lexicon: str | None = None) -> None:
        folder = Path(model) if model else SHIPPED
        self._offsets = read_offsets(folder) / 1000
        self._scorer = Scorer.load(folder)
        self._reader = Reader(find(DEFAULT), lexicon)

    def align(self, text: str, blocks: Iterable[np.ndarray]) -> Alignment:
        """`blocks` are 16 kHz mono float32. Raises `RowError` for a text or audio that cannot be aligned at all."""
        amplitudes, samples = mel_amplitudes(blocks)
        check_length(text, samples)
        transcript = to_transcript(text, self._reader([text])[0])
        graph = build_graph(transcript.spoken)
        check_fit(graph, samples, bool(amplitudes.any()))
        costs = self._scorer.costs(amplitudes)
        del amplitudes
        visits = search(costs, graph)

        firsts = np.flatnonzero(PHONE_OF[visits.classes] >= 0)[::STATES_PER_PHONE]
        starts, ends = self._phone_times(visits, firsts, edges_of(costs, visits) / FRAME_RATE, samples / SAMPLE_RATE)
        phones = list(map(Phone, _NAMES[PHONE_OF[visits.classes[firsts]]].tolist(), starts, ends))

        scores = confidence.word_scores(confidence.phone_costs(costs, visits), visits.words[firsts], graph.words)
        owners, count = np.array(transcript.owners), len(transcript.written)
        written_scores = np.bincount(owners, scores, count) / np.maximum(np.bincount(owners, minlength=count), 1)
        cuts = np.searchsorted(owners[visits.words[firsts]], np.arange(count + 1)).tolist()
        words = [
            Word(word, starts[first], ends[last - 1], score) if last > first else Word(word, None, None, 0.0)
            for word, first, last, score in zip(
                transcript.written, cuts, cuts[1:], written_scores.tolist(), strict=False
            )
        ]
        return Alignment(words, phones, confidence.overall_score(scores, costs, visits))

    def _phone_times(
        self, visits: Visits, firsts: np.ndarray, edges: np.ndarray, duration: float
    ) -> tuple[list[float], list[float]]:
        """Of the phones that begin at the visits `firsts`, to the millisecond."""
        sides = PHONE_OF[visits.classes]
        begins = np.union1d(firsts, np.flatnonzero(sides < 0))
        times, sides = np.append(edges[begins], duration), sides[begins]
        room = np.diff(times) * _MOST_TAKEN
        times[1:-1] += np.clip(self._offsets[sides[:-1], sides[1:]], -room[:-1], room[1:])
        times = np.minimum(times.round(3), np.floor(duration * 1000) / 1000)
        return times[:-1][sides >= 0].tolist(), times[1:][sides >= 0].tolist()
