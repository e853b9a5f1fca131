"""Running a trained or exported model on words and sentences. Nothing here imports torch."""

import io
import os
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, islice, repeat
from typing import Literal, NamedTuple

from pnm_ray.errors import PnmError
from pnm_ray.kit.decoding import PathDecoder, Paths
from pnm_ray.kit.folder import FLOAT_WEIGHTS, JSON_WEIGHTS, MODEL, SHIPPED, ModelFolder
from pnm_ray.kit.records import ABSENT, MAX_SYMBOLS, MORPH_FEATURES, Symbols
from pnm_ray.kit.runtime.base import Runtime
from pnm_ray.kit.runtime.graph import Integers, Matrix
from pnm_ray.kit.vocabulary import LIAISON, POS, Word, key_of
from pnm_ray.phones import NO_LIAISON

RuntimeName = Literal["auto", "onnx", "numpy", "python"]
# The score of a candidate that the model's labels cannot spell.
FLOOR = -20.0
# Rows in one call of the network: enough to fill its matrix products, few enough to stay in the processor's cache.
_ROWS = 1024
_WORDS_AT_ONCE = 4096
_REMEMBERED_WORDS = 30_000


def shipped(name: str) -> bool:
    return name in SHIPPED


def open_runtime(folder: ModelFolder, name: RuntimeName) -> Runtime:
    heads = [len(values) for values in folder.vocabulary.tags.values()]
    if name not in ("auto", "onnx", "numpy", "python"):
        raise PnmError(f"unknown runtime {name!r}; choose from auto, onnx, numpy, python")
    if name in ("onnx", "python") and not folder.exported:
        raise PnmError(f"the {name} runtime needs an exported model; run: pnm kit export {folder.url} OUTPUT")
    if name == "python":
        from pnm_ray.kit.runtime.pure import PythonRuntime

        return PythonRuntime(folder.json(JSON_WEIGHTS), heads)
    if folder.exported and name != "numpy":
        from pnm_ray.kit.runtime.session import OnnxRuntime

        return OnnxRuntime(folder)
    import numpy as np

    from pnm_ray.kit.runtime.arrays import NumpyRuntime, as_arrays

    if folder.exported:
        return NumpyRuntime(as_arrays(folder.json(JSON_WEIGHTS)), heads)
    return NumpyRuntime(dict(np.load(io.BytesIO(folder.read(FLOAT_WEIGHTS)), allow_pickle=False)), heads)


def _batches(lengths: Sequence[int], rows: int) -> Iterator[list[int]]:
    """Indices of sequences of like length, so that little is padding."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if lengths[index]:
            if batch and (len(batch) + 1) * lengths[index] > rows:
                yield batch
                batch = []
            batch.append(index)
    if batch:
        yield batch


def _pieces(ids: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [ids[at : at + MAX_SYMBOLS] for at in range(0, len(ids), MAX_SYMBOLS)]


class _Encoded(NamedTuple):
    """All that the sentence network needs of a word. None of it depends on the sentence."""

    ids: tuple[int, ...]
    features: Integers
    summary: Matrix
    states: Matrix
    # The label ids of the candidates that have been scored.
    alignments: dict[Sequence[str], list[int] | None]


class Tagged:
    """A word in its sentence. Its reading is worked out when it is asked for."""

    __slots__ = ("_encoded", "_scores", "_start", "_tagger", "_tags", "word")

    def __init__(
        self, tagger: "Tagger", word: Word, encoded: _Encoded, tags: list[int], scores: Matrix, start: int
    ) -> None:
        self._tagger, self.word, self._encoded, self._tags = tagger, word, encoded, tags
        self._scores, self._start = scores, start

    def _tag(self, head: str, default: str) -> str:
        found = self._tagger.heads.get(head)
        return found[1][self._tags[found[0]]] if found else default

    @property
    def pos(self) -> str:
        return self._tag(POS, "")

    @property
    def morph(self) -> dict[str, str]:
        return {name: value for name in MORPH_FEATURES if (value := self._tag(name, ABSENT)) != ABSENT}

    @property
    def liaison(self) -> str:
        return self._tag(LIAISON, NO_LIAISON)

    def _rows(self) -> Matrix:
        if self._scores is None:
            raise ValueError("the sentence was tagged with readings=False")
        return self._scores.rows[self._start : self._start + len(self._encoded.ids)]

    @property
    def output(self) -> Symbols:
        """The word's phones, without a liaison consonant, or its letters."""
        tagger, ids = self._tagger, self._encoded.ids
        if not ids[0] or len(ids) == MAX_SYMBOLS:
            return tagger.words([self.word])[0]
        if tagger.tables and (readings := tagger.folder.corrected(key_of(self.word))):
            return max(readings, key=self.score)
        if self._scores is None:
            raise ValueError("the sentence was tagged with readings=False")
        return tagger.decoder.best(self._scores.paths[self._start])

    def score(self, candidate: Sequence[str]) -> float:
        """log P(candidate | the whole sentence), and at least `FLOOR`. Letters may be given as a string."""
        known = self._encoded.alignments
        candidate = candidate if isinstance(candidate, str) else tuple(candidate)
        if candidate not in known:
            known[candidate] = self._tagger.vocabulary.align(self._encoded.ids, candidate)
        labels = known[candidate]
        if not labels:
            return FLOOR
        return max(FLOOR, float(sum(row[label] for row, label in zip(self._rows(), labels, strict=True))))


class _Scores:
    """The label scores of a batch of sentences. Decoding them all at once is quicker than word by word."""

    def __init__(self, rows: Matrix, lengths: list[int], decoder: PathDecoder) -> None:
        self.rows, self._lengths, self._decoder = rows, lengths, decoder

    @cached_property
    def paths(self) -> dict[int, Paths]:
        """By each word's first row."""
        starts = accumulate(self._lengths, initial=0)
        return dict(zip(starts, self._decoder.paths(self.rows, self._lengths), strict=False))


class Tagger:
    """A G2P model's word is a string, and a P2G model's is a tuple of phones. No result depends on its batch.

    Without `tables` the model is alone: it has no hints from the lexicon and no corrections.
    """

    def __init__(self, source: str | os.PathLike[str], runtime: RuntimeName = "auto", tables: bool = True) -> None:
        self.folder, self.tables = ModelFolder(os.fspath(source)), tables
        self.vocabulary = self.folder.vocabulary
        self.heads = {head: (at, values) for at, (head, values) in enumerate(self.vocabulary.tags.items())}
        self.runtime = open_runtime(self.folder, runtime)
        self.decoder = PathDecoder(
            self.vocabulary, self.runtime, self.folder.ngrams, self.folder.settings["ngram_weight"]
        )
        self._remembered: dict[Word, _Encoded] = {}

    @staticmethod
    def load(source: str | os.PathLike[str], runtime: RuntimeName = "auto", tables: bool = True) -> "Tagger":
        """A shipped model by name, or a folder. The tagger is shared until the folder's model is replaced."""
        path = os.path.join(source, MODEL)
        stamp = (os.path.abspath(path), os.stat(path).st_mtime_ns) if os.path.exists(path) else None
        return _loaded(os.fspath(source), runtime, tables, stamp)

    def _checked(self, word: Word) -> Word:
        if isinstance(word, str) != (self.vocabulary.direction == "g2p"):
            wanted = "a string" if self.vocabulary.direction == "g2p" else "a tuple of phones"
            raise PnmError(
                f"{self.folder.url} is a {self.vocabulary.direction} model: its word is {wanted}, not {word!r}"
            )
        return word

    def paths(self, words: Sequence[Sequence[int]]) -> list[Paths]:
        """The network's paths for encoded words."""
        lengths = [len(ids) for ids in words]
        found: list[Paths] = [[(0.0, "")]] * len(words)
        for batch in _batches(lengths, _ROWS):
            sizes = [lengths[index] for index in batch]
            scores = self.runtime.words([*chain(*[words[index] for index in batch])], sizes)["scores"]
            for index, paths in zip(batch, self.decoder.paths(scores, sizes), strict=True):
                found[index] = paths
        return found

    def _best(self, words: Sequence[tuple[int, ...]]) -> Iterator[Symbols]:
        for start in range(0, len(words), _WORDS_AT_ONCE):
            some = words[start : start + _WORDS_AT_ONCE]
            yield from map(self.decoder.best, self.decoder.reranked(some, self.paths(some)))

    def words(self, words: Sequence[Word]) -> list[Symbols]:
        """Each word's reading without context. It is empty if the model knows none of the word's symbols."""
        encoded = [self.vocabulary.encode(self._checked(word)) for word in words]
        long = {ids: _pieces(ids) for ids in encoded if len(ids) > MAX_SYMBOLS}
        distinct = sorted({*encoded, *chain(*long.values())} - long.keys(), key=len)
        read = dict(zip(distinct, self._best(distinct), strict=True))
        read |= {ids: tuple(chain(*map(read.__getitem__, pieces))) for ids, pieces in long.items()}
        found = list(map(read.__getitem__, encoded))
        if self.tables and (corrections := self.folder.corrections):
            for at, key in enumerate(map(key_of, words)):
                if key in corrections:
                    found[at] = self.folder.corrected(key)[0]
        return found

    def forget(self) -> None:
        """Drop the remembered encodings of words."""
        self._remembered = {}

    def _encoded(self, words: list[Word]) -> list[_Encoded]:
        if len(self._remembered) > _REMEMBERED_WORDS:
            self.forget()
        remembered, vocabulary = self._remembered, self.vocabulary
        new = [word for word in dict.fromkeys(words) if word not in remembered]
        ids = [vocabulary.encode(self._checked(word))[:MAX_SYMBOLS] or (0,) for word in new]
        for batch in _batches([len(own) for own in ids], _ROWS):
            outputs = self.runtime.words([*chain(*[ids[at] for at in batch])], [len(ids[at]) for at in batch])
            end = 0
            for row, at in enumerate(batch):
                start, end = end, end + len(ids[at])
                hints = self.folder.hints.get(key_of(new[at]), ()) if self.tables else None
                features = self.runtime.integers(vocabulary.feature_ids(new[at], hints))
                rows = outputs["summaries"][row : row + 1], outputs["states"][start:end]
                remembered[new[at]] = _Encoded(ids[at], features, *rows, {})
        return [remembered[word] for word in words]

    def tag(self, sentences: Sequence[Sequence[Word]], readings: bool = True) -> list[list[Tagged]]:
        """Each word in the context of its sentence. Without `readings`, which is quicker, it has only its tags."""
        if not self.heads:
            raise PnmError(f"{self.folder.url} was trained without sentences, so it reads only lone words")
        results: list[list[Tagged]] = [[] for _ in sentences]
        lengths = [len(sentence) for sentence in sentences]
        for batch in _batches(lengths, _ROWS):
            words = [word if isinstance(word, str) else tuple(word) for at in batch for word in sentences[at]]
            encoded = self._encoded(words)
            ids, features, summaries, states, _ = zip(*encoded, strict=True)
            sizes = [len(own) for own in ids]
            tags, rows = self.runtime.sentences(
                features, summaries, [lengths[at] for at in batch], states if readings else ()
            )
            scores = _Scores(rows, sizes, self.decoder) if readings else None
            tagged = map(Tagged, repeat(self), words, encoded, tags, repeat(scores), accumulate(sizes, initial=0))
            for at in batch:
                results[at] = list(islice(tagged, lengths[at]))
        return results


@lru_cache(maxsize=8)
def _loaded(source: str, runtime: RuntimeName, tables: bool, stamp: object) -> Tagger:
    return Tagger(source, runtime, tables)
