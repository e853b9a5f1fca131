"""What the tagger asks of a runtime: arithmetic on many rows at once. All choices are made in `kit.decoding`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pnm_ray.kit.folder import Ngrams
from pnm_ray.kit.runtime.graph import Integers, Matrix


class LabelLattice(NamedTuple):
    # The id of each row's likeliest label, as a character.
    best: str
    # (row, label id as a character, how much less its log-probability is), for the labels that come close.
    rivals: Iterable[tuple[int, str, float]]


class Runtime(ABC):
    @abstractmethod
    def words(self, symbols: list[int], lengths: list[int]) -> dict[str, Matrix]:
        """See `graph.words`."""

    @abstractmethod
    def sentences(
        self,
        features: Sequence[Integers],
        summaries: Sequence[Matrix],
        lengths: list[int],
        states: Sequence[Matrix],
    ) -> tuple[list[list[int]], Matrix]:
        """The tags and scores of `graph.sentences`, from each word's rows. `states` is empty for tags alone."""

    @abstractmethod
    def integers(self, values: list[int]) -> Integers:
        """A word's features, in the form that is quickest to pass again and again."""

    @abstractmethod
    def lattice(self, scores: Matrix, margin: float) -> LabelLattice: ...

    @abstractmethod
    def ngram_costs(self, ngrams: Ngrams, symbols: list[str], paths: list[str]) -> list[float]:
        """Each path's negative log-probability. Symbol and label ids are given as characters."""
