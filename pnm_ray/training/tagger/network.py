"""The tagger in torch. `runtime.graph` computes the same from its weights."""

import numpy as np
import torch
from torch import Tensor, nn

from pnm_ray.kit.vocabulary import Vocabulary
from pnm_ray.training.tagger.recipe import LexiconPhase, SentencePhase


class BiLstm(nn.Module):
    """Layers over [time, batch, size], with a skip connection around each but the first."""

    def __init__(self, size: int, phase: LexiconPhase | SentencePhase) -> None:
        super().__init__()
        sizes = [size] + [2 * phase.hidden] * (phase.layers - 1)
        self.layers = nn.ModuleList(nn.LSTM(size, phase.hidden, bidirectional=True) for size in sizes)
        self.dropout = phase.dropout

    def _drop(self, states: Tensor) -> Tensor:
        # One mask for all time steps: drawing one for each takes a tenth of the step.
        return states * nn.functional.dropout(torch.ones_like(states[:1]), self.dropout) if self.training else states

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """The state at each position, and the top layer's two final states."""
        for index, layer in enumerate(self.layers):
            output, (final, _) = layer(self._drop(states))
            states = states + output if index else output
        return self._drop(states), torch.cat(tuple(final), dim=1)


class WordNetwork(nn.Module):
    """Reads a word alone. Guessing the lexicon's hints makes its summary of the word useful for tagging."""

    def __init__(self, vocabulary: Vocabulary, phase: LexiconPhase, hints: int) -> None:
        super().__init__()
        self.symbols = nn.Embedding(len(vocabulary.symbols), phase.embedding, padding_idx=0)
        self.encoder = BiLstm(phase.embedding, phase)
        self.output = nn.Linear(2 * phase.hidden, len(vocabulary.labels))
        self.hints = nn.Linear(2 * phase.hidden, hints) if hints else None

    def forward(self, symbols: Tensor) -> tuple[Tensor, Tensor]:
        return self.encoder(self.symbols(symbols))


class SentenceNetwork(nn.Module):
    """Tags words in context, and corrects the word network's label scores.

    The word network stays fixed under it, so lone words are read as well after this phase as before.
    """

    def __init__(self, vocabulary: Vocabulary, phase: SentencePhase, word_size: int) -> None:
        super().__init__()
        self.features = nn.EmbeddingBag(len(vocabulary.features), phase.embedding, mode="sum", padding_idx=0)
        self.summary = nn.Linear(word_size, phase.embedding)
        self.context = BiLstm(phase.embedding, phase)
        self.tags = nn.Linear(2 * phase.hidden, sum(map(len, vocabulary.tags.values())))
        self.from_word = nn.Linear(2 * phase.hidden, phase.feedback)
        self.from_symbol = nn.Linear(word_size, phase.feedback)
        self.correction = nn.Linear(phase.feedback, len(vocabulary.labels))
        with torch.no_grad():
            self.features.weight.mul_(0.1)
            self.correction.weight.zero_()
            self.correction.bias.zero_()

    def forward(self, features: Tensor, summaries: Tensor, present: Tensor) -> Tensor:
        """The state of each word, from the words' rows and a [time, batch] mask of where they stand."""
        words = self.features(features) + self.summary(summaries)
        padded = words.new_zeros(*present.shape, words.shape[1])
        padded[present] = words
        return self.context(padded)[0][present]


def weights_of(state: dict[str, Tensor]) -> dict[str, np.ndarray]:
    """A network's state as the runtimes' weights. An LSTM layer's two directions are stacked, forward first."""
    weights = {name: value.numpy() for name, value in state.items() if ".layers." not in name}
    for layer in {name.rpartition(".")[0] for name in state if ".layers." in name}:
        both = {
            part: np.stack([state[f"{layer}.{part}_l0{suffix}"].numpy() for suffix in ("", "_reverse")])
            for part in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
        }
        name = layer.replace(".layers", "")
        weights[f"{name}.input"], weights[f"{name}.recurrent"] = both["weight_ih"], both["weight_hh"]
        weights[f"{name}.bias"] = both["bias_ih"] + both["bias_hh"]
    return {name: weights[name] for name in sorted(weights) if not name.startswith("hints.")}
