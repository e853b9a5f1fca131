"""Text and audio to word and phone times."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pnm_ray.alignment.hmm.anchors import find_excerpt
from pnm_ray.alignment.hmm.assemble import assemble
from pnm_ray.alignment.hmm.features import compact, mel_amplitudes
from pnm_ray.alignment.hmm.hesitations import hold_hesitations
from pnm_ray.alignment.hmm.limits import check_fit, check_length
from pnm_ray.alignment.hmm.model import SHIPPED, AcousticModel
from pnm_ray.alignment.hmm.phone_model import PhoneModel
from pnm_ray.alignment.hmm.reader import GraphBuilder, TranscriptReader, sounds_of
from pnm_ray.alignment.hmm.readings import choose_readings
from pnm_ray.alignment.hmm.search import Visits, search, search_all
from pnm_ray.alignment.hmm.states import NAT
from pnm_ray.alignment.hmm.timing import Recording
from pnm_ray.alignment.hmm.transcript import ReadingChoice, Said, Transcript
from pnm_ray.alignment.hmm.viterbi import Penalties
from pnm_ray.alignment.records import Alignment
from pnm_ray.alignment.requests import Request
from pnm_ray.audio.clip import SAMPLE_RATE, Clip
from pnm_ray.audio.reader import AudioReader
from pnm_ray.errors import RowError
from pnm_ray.folders import on_disk
from pnm_ray.lang import registry
from pnm_ray.lang.base import Language

_READ_AT_ONCE = 256
# Given phones are trusted. Where they have no word breaks, a stop's closure must not pass for a pause.
_GIVEN, _GIVEN_UNBROKEN = Penalties(filler=90 * NAT), Penalties(filler=90 * NAT, pause=30 * NAT)


class Match(NamedTuple):
    # The spoken words of the whole text, as they were read.
    spoken: list[Said]
    visits: Visits


def match(transcript: Transcript, costs: np.ndarray, graph_of: GraphBuilder) -> Match:
    spoken, graph = transcript.spoken, graph_of(transcript.spoken)
    if transcript.exact:
        unbroken = len(spoken) > 1 and not spoken[1].word.word
        return Match(spoken, search_all(costs, graph, _GIVEN_UNBROKEN if unbroken else _GIVEN))
    part = find_excerpt(costs, graph)
    first, words = part.start, spoken[part]
    visits = search(costs, graph if len(words) == len(spoken) else graph_of(words))
    inside = [choice for choice in transcript.choices if first <= choice.start and choice.stop <= part.stop]
    if inside:
        choices = [ReadingChoice(start - first, stop - first, readings) for start, stop, readings in inside]
        chosen = choose_readings(words, choices, visits, costs, graph_of)
        if chosen and chosen != words:
            words, visits = chosen, search(costs, graph_of(chosen))
    return Match(spoken[:first] + words + spoken[part.stop :], visits._replace(words=visits.words + first))


class HmmAligner:
    """`model` is a folder from `pnm aligner train`. `lexicon` has pronunciations in `language`, the usual one."""

    def __init__(
        self,
        model: str | None = None,
        lexicon: str | None = None,
        language: Language | None = None,
        stress: bool = False,
    ) -> None:
        self._language, self._stress = language or registry.find(registry.DEFAULT), stress
        with on_disk(model or str(SHIPPED)) as folder:
            self._model = AcousticModel.load(Path(folder))
        self._reader = TranscriptReader(self._language, lexicon)

    def align(self, text: str, blocks: Iterable[np.ndarray], phonemes: str | None = None) -> Alignment:
        """`blocks` are 16 kHz mono float32. Raises `RowError` for a text or audio that cannot be aligned at all."""
        language = self._language if text or phonemes is None else None
        return self._align(Request(Clip(""), text, language, self._language.code, phonemes), blocks)

    def align_all(self, requests: Sequence[Request], audio: AudioReader) -> list[Alignment | RowError]:
        outcomes = []
        for start in range(0, len(requests), _READ_AT_ONCE):
            batch = requests[start : start + _READ_AT_ONCE]
            self._reader.read_ahead([(request.text, request.language) for request in batch])
            outcomes += self._align_batch(batch, audio)
        return outcomes

    def _align_batch(self, batch: Sequence[Request], audio: AudioReader) -> list[Alignment | RowError]:
        return audio.map(lambda row: self._align(batch[row], audio.blocks(batch[row].clip)), [r.clip for r in batch])

    def _align(self, request: Request, blocks: Iterable[np.ndarray]) -> Alignment:
        amplitudes, samples = mel_amplitudes(blocks)
        check_length(request.characters, samples)
        transcript = self._reader(request.text, request.language, request.phonemes)
        check_fit(transcript, samples, bool(amplitudes.any()))
        sounds, amplitudes = sounds_of(transcript), compact(amplitudes)
        sound_set = self._model.sound_set(request.code, sounds.values())
        costs = self._model.costs(amplitudes, sound_set)
        graph_of = GraphBuilder(sounds, sound_set.sounds)
        spoken, visits = match(transcript, costs, graph_of)
        held = request.language.hesitations if request.language else ()
        hesitations = [index for index, said in enumerate(spoken) if said.word.word in held]
        if hesitations and hold_hesitations(costs, amplitudes, visits, hesitations):
            spoken, visits = match(transcript, costs, graph_of)
        is_current = isinstance(self._model.phones, PhoneModel)
        recording = Recording(costs, amplitudes, samples / SAMPLE_RATE, sound_set.offsets, is_current)
        if transcript.exact or self._stress or not request.language:
            return assemble(transcript, spoken, visits, recording, str)
        return assemble(transcript, spoken, visits, recording, request.language.inventory.unmarked)
