"""The two phases of training: how each batches its examples, and its loss and dev scores."""

from abc import ABC, abstractmethod
from collections import Counter
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pnm_ray.kit.vocabulary import FIRST_HINT, POS, Vocabulary
from pnm_ray.training.tagger.dataset import TEXT
from pnm_ray.training.tagger.examples import UNKNOWN
from pnm_ray.training.tagger.network import SentenceNetwork, WordNetwork
from pnm_ray.training.tagger.recipe import KitRecipe, Phase

_DEV_CHUNK = 512
_HINT_LOSS = 0.1
_FEATURE_LOSS = 0.5
# How often training hides a word's identity, a word's hints, and the hints of a whole sentence.
_HIDE_WORD, _HIDE_HINTS, _HIDE_LEXICON = 0.15, 0.05, 0.1


def _by_length(rows: np.ndarray, lengths: np.ndarray, size: int) -> list[np.ndarray]:
    """Chunks of about `size` rows of one length. Packed sequences would be several times slower."""
    groups = (rows[lengths[rows] == length] for length in np.unique(lengths[rows]))
    return [chunk for group in groups for chunk in np.array_split(group, -(-len(group) // size))]


def _grid(starts: Tensor, rows: np.ndarray) -> Tensor:
    """The flat positions of rows of one length, as [time, batch]."""
    return starts[rows] + torch.arange(int(starts[rows[0] + 1] - starts[rows[0]]), device=starts.device)[:, None]


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits, targets, ignore_index=UNKNOWN, reduction="sum")


class Trainer(ABC):
    # A step is several chunks, so that it sees several lengths.
    chunks_in_step: int
    network: nn.Module
    settings: Phase

    def __init__(self, path: Path, device: str) -> None:
        with np.load(path, allow_pickle=False) as archive:
            self.arrays = dict(archive)
        self.data = {name: torch.from_numpy(array).to(device) for name, array in self.arrays.items()}

    @abstractmethod
    def chunks(self, epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        """The rows of an epoch, in groups that the network takes at once."""

    @abstractmethod
    def loss(self, rows: np.ndarray) -> Tensor:
        """Summed over the rows."""

    @abstractmethod
    def dev_scores(self) -> dict[str, float]:
        """Accuracies, whose mean decides early stopping. Empty without dev data."""


class LexiconTrainer(Trainer):
    chunks_in_step = 4
    network: WordNetwork

    def __init__(self, path: Path, device: str, vocabulary: Vocabulary, recipe: KitRecipe) -> None:
        super().__init__(path, device)
        self.settings = recipe.lexicon
        self.network = WordNetwork(vocabulary, recipe.lexicon, self.arrays["hints"].shape[1]).to(device)
        self._lengths = np.diff(self.arrays["starts"])

    def chunks(self, epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        size = -(-self.settings.batch // self.chunks_in_step)
        return _by_length(random.permutation(self.arrays["train"]), self._lengths, size)

    def loss(self, rows: np.ndarray) -> Tensor:
        positions = _grid(self.data["starts"], rows)
        states, summaries = self.network(self.data["symbols"][positions])
        loss = _loss(self.network.output(states).flatten(0, 1), self.data["labels"][positions].flatten())
        if self.network.hints is None:
            return loss
        hints = self.data["hints"][rows].float()
        guesses = self.network.hints(summaries)
        known = hints.amax(1, keepdim=True)
        return loss + _HINT_LOSS * functional.binary_cross_entropy_with_logits(guesses, hints, known, reduction="sum")

    def dev_scores(self) -> dict[str, float]:
        right = 0
        for rows in _by_length(self.arrays["dev"], self._lengths, _DEV_CHUNK):
            positions = _grid(self.data["starts"], rows)
            labels = self.network.output(self.network(self.data["symbols"][positions])[0]).argmax(2)
            right += int((labels == self.data["labels"][positions]).all(0).sum())
        return {"words": right / len(self.arrays["dev"])} if len(self.arrays["dev"]) else {}


class SentenceTrainer(Trainer):
    chunks_in_step = 2
    network: SentenceNetwork

    def __init__(self, path: Path, device: str, vocabulary: Vocabulary, recipe: KitRecipe, words: WordNetwork) -> None:
        super().__init__(path, device)
        self.settings, self._text = recipe.sentences, recipe.sentences.text
        self._heads = {head: len(values) for head, values in vocabulary.tags.items()}
        self._lengths = np.diff(self.arrays["sentence_starts"])
        self._output = words.to(device).eval().requires_grad_(False).output
        size, lengths = words.output.in_features, np.diff(self.arrays["starts"])
        self._states = torch.empty(len(self.arrays["symbols"]), size, device=device)
        self._summaries = torch.empty(len(lengths), size, device=device)
        for rows in _by_length(np.arange(len(lengths)), lengths, _DEV_CHUNK):
            positions = _grid(self.data["starts"], rows)
            self._states[positions], self._summaries[rows] = words(self.data["symbols"][positions])
        self.network = SentenceNetwork(vocabulary, recipe.sentences, size).to(device)

    def _grouped(self, rows: np.ndarray, tokens: int) -> list[np.ndarray]:
        rows = rows[np.argsort(self._lengths[rows], kind="stable")]
        return np.split(rows, np.flatnonzero(np.diff(np.cumsum(self._lengths[rows]) // tokens)) + 1)

    def chunks(self, epoch: int, random: np.random.Generator) -> list[np.ndarray]:
        text = self.arrays[TEXT]
        extra = np.roll(text, -epoch * self._text)[: self._text]
        rows = random.permutation(np.concatenate([self.arrays["train"], extra]))
        return self._grouped(rows, -(-self.settings.batch // self.chunks_in_step))

    def _hidden(self, features: Tensor, sentences: Tensor) -> Tensor:
        chance = torch.rand(3, len(features), device=features.device)
        features[chance[0] < _HIDE_WORD, 0] = 0
        features[(chance[1] < _HIDE_HINTS) | (chance[2, sentences] < _HIDE_LEXICON), FIRST_HINT:] = 0
        return features

    def _run(self, rows: np.ndarray) -> tuple[list[tuple[Tensor, Tensor]], Tensor, Tensor, Tensor]:
        """Each head's scores and answers; then those of the symbols, and the token that each belongs to."""
        data, network = self.data, self.network
        starts, ends = data["sentence_starts"][rows], data["sentence_starts"][rows + 1]
        grid = starts + torch.arange(int(self._lengths[rows].max()), device=starts.device)[:, None]
        present = grid < ends
        tokens = grid[present]
        kinds = data["kinds"][tokens]
        words, features = data["words"][kinds], data["features"][kinds]
        if network.training:
            features = self._hidden(features, present.nonzero()[:, 1])
        states = network(features, self._summaries[words], present)
        tags = zip(network.tags(states).split(list(self._heads.values()), 1), data["tags"][tokens].T, strict=True)

        counts = data["label_starts"][kinds + 1] - data["label_starts"][kinds]
        owners = torch.repeat_interleave(counts)
        offsets = torch.arange(len(owners), device=owners.device) - (counts.cumsum(0) - counts)[owners]
        distinct, which = (data["starts"][words][owners] + offsets).unique(return_inverse=True)
        symbols = self._states[distinct]
        hidden = network.from_symbol(symbols).index_select(0, which) + network.from_word(states).index_select(0, owners)
        logits = self._output(symbols).index_select(0, which) + network.correction(hidden.relu())
        return list(tags), logits, data["labels"][data["label_starts"][kinds][owners] + offsets], owners

    def loss(self, rows: np.ndarray) -> Tensor:
        tags, logits, labels, _ = self._run(rows)
        weights = (1 if head == POS else _FEATURE_LOSS for head in self._heads)
        return _loss(logits, labels) + sum(weight * _loss(*tag) for weight, tag in zip(weights, tags, strict=True))

    def dev_scores(self) -> dict[str, float]:
        wrong: Counter[str] = Counter()
        totals: Counter[str] = Counter()
        for rows in self._grouped(self.arrays["dev"], _DEV_CHUNK) if len(self.arrays["dev"]) else ():
            tags, logits, labels, owners = self._run(rows)
            wrong["words"] += len(owners[logits.argmax(1) != labels].unique())
            totals["words"] += len(owners.unique())
            for head, (scores, answers) in zip(self._heads, tags, strict=True):
                name, known = head if head == POS else "other tags", answers != UNKNOWN
                wrong[name] += int((scores.argmax(1) != answers)[known].sum())
                totals[name] += int(known.sum())
        return {name: 1 - wrong[name] / total for name, total in totals.items() if total}
