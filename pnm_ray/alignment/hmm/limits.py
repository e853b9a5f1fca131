"""Rows that cannot be aligned, found before the work begins."""

from pnm_ray.alignment.hmm.features import HOP
from pnm_ray.alignment.hmm.states import STATES_PER_PHONE
from pnm_ray.alignment.hmm.transcript import Transcript
from pnm_ray.audio.clip import SAMPLE_RATE
from pnm_ray.errors import RowError

_SHORTEST_SECONDS, _EXCERPT_SECONDS = 0.05, 5.0
# Speech has some 15 characters a second, so half a minute may be looked for in a novel.
_CHARACTERS_PER_SECOND, _MAX_CHARACTERS = 20_000, 4_000_000


def check_length(characters: int, samples: int) -> None:
    """Refuse, before reading it, a text far longer than the audio. A chapter may still be looked for in its book."""
    seconds = samples / SAMPLE_RATE
    most = int(min(max(seconds, 1) * _CHARACTERS_PER_SECOND, _MAX_CHARACTERS))
    if characters > most:
        raise RowError(
            f"text too long for the audio: {characters:,} characters, where {seconds:.1f} s may have {most:,};"
            " give the part that was read"
        )


def check_fit(transcript: Transcript, samples: int, audible: bool) -> None:
    """Refuse audio that cannot be the text's. A long recording may still hold a part of a longer text."""
    seconds = samples / SAMPLE_RATE
    if seconds < _SHORTEST_SECONDS:
        raise RowError(f"audio too short: {seconds * 1000:.0f} ms cannot hold a word")
    if not audible:
        raise RowError("silent audio: it holds no sound")
    if seconds < _EXCERPT_SECONDS or transcript.exact:
        optional = {n for start, stop, readings in transcript.choices if [] in readings for n in range(start, stop)}
        needed = sum(len(said.word.variants[0]) for n, said in enumerate(transcript.spoken) if n not in optional)
        if STATES_PER_PHONE * needed > samples // HOP:
            raise RowError(f"text too long for the audio: {needed:,} phones cannot be said in {seconds:.2f} s")
