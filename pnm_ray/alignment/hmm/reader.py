"""A row's text or phones, read in its language, as the phones that the model scores."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from pnm_ray.alignment.hmm.articulation import sound_of
from pnm_ray.alignment.hmm.given import given_transcript, spaced_words
from pnm_ray.alignment.hmm.graph import Graph, build_graph
from pnm_ray.alignment.hmm.markup import find_markup
from pnm_ray.alignment.hmm.transcript import Said, Transcript, to_transcript
from pnm_ray.errors import RowError
from pnm_ray.lang.aloud import Reader
from pnm_ray.lang.base import Language

_LONGEST_READ_AHEAD = 5000

Pronunciations = tuple[tuple[str, ...], ...]


class TranscriptReader:
    """`lexicon` is a file of pronunciations in `language`, which come before that language's own."""

    def __init__(self, language: Language, lexicon: str | None = None) -> None:
        self._readers = lru_cache(None)(lambda one: Reader(one, lexicon if one is language else None, stress=True))
        self._ahead: dict[tuple[str, Language], Transcript | RowError] = {}
        if lexicon:
            # A faulty lexicon stops the job before it begins.
            self._readers(language)

    def _read(self, texts: Sequence[str], language: Language) -> Iterator[Transcript | RowError]:
        marked = [find_markup(text) for text in texts]
        for text, marks, tokens in zip(texts, marked, self._readers(language)([m.text for m in marked]), strict=True):
            try:
                yield to_transcript(text, marks, tokens, language)
            except RowError as error:
                yield error

    def read_ahead(self, rows: Sequence[tuple[str, Language | None]]) -> None:
        """Many texts are read faster together. A long one waits until its audio shows that it is worth reading."""
        self._ahead = {}
        for language in filter(None, dict.fromkeys(language for _, language in rows)):
            texts = [text for text, own in rows if own is language and len(text) <= _LONGEST_READ_AHEAD]
            self._ahead |= zip([(text, language) for text in texts], self._read(texts, language), strict=True)

    def __call__(self, text: str, language: Language | None, phonemes: str | None = None) -> Transcript:
        """Given `phonemes` need no language, and take only their words' names from the text."""
        if language is None:
            return given_transcript(phonemes or "", spaced_words(text))
        reading = self._ahead.get((text, language)) or next(self._read([text], language))
        if phonemes is not None:
            return given_transcript(phonemes, spaced_words(text) if isinstance(reading, RowError) else reading)
        if isinstance(reading, RowError):
            raise reading
        return reading


def sounds_of(transcript: Transcript) -> dict[str, str]:
    """Each of its phones, and the sound that the model takes it for."""
    distinct = {word.variants for word in transcript.every_word()}
    phones = {phone for variants in distinct for variant in variants for phone in variant}
    return {phone: sound_of(transcript.to_ipa(phone)) for phone in sorted(phones)}


class GraphBuilder:
    """`sounds` is from `sounds_of`, and a sound's number is its place in `numbered`."""

    def __init__(self, sounds: dict[str, str], numbered: Sequence[str]) -> None:
        places = {sound: number for number, sound in enumerate(numbered)}
        self._numbers = {phone: places[sound] for phone, sound in sounds.items()}
        self._known: dict[Pronunciations, tuple[tuple[int, ...], ...]] = {}

    def _numbered(self, variants: Pronunciations) -> tuple[tuple[int, ...], ...]:
        if variants not in self._known:
            self._known[variants] = tuple([tuple(map(self._numbers.__getitem__, variant)) for variant in variants])
        return self._known[variants]

    def __call__(self, spoken: Sequence[Said]) -> Graph:
        return build_graph([self._numbered(said.word.variants) for said in spoken])
