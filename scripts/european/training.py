"""Training a LetterNet (pnm_ray/kit/letter_net.py) on words whose phones, stress or both are known."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pnm_ray.kit import letter_net
from pnm_ray.kit.letter_net import DILATIONS, FEATURES, ROW_WIDTH, SPANS, STRESS_REACH, hashed_features, neighbour_pairs
from scripts.european.examples import UNKNOWN, LetterExample, NetRecipe

_TABLE_STEP = 0.25
_IMPOSSIBLE = -1e4
_BATCH_WORDS = 256
_MOST_CHOICES, _LEAST_USES, _LEAST_PAIRS = 16, 4, 8
# Long n-grams are swapped for random rows at times, which is how those of a new word look.
_IS_LONG = torch.tensor([last - first >= 3 for first, last in SPANS] + [True, True, False, False])


class LetterChoices:
    """The labels that each letter may take in each variety. `stressed` spells those that can bear stress."""

    def __init__(self, varieties: Sequence[Sequence[LetterExample]], stressed: Mapping[str, str]) -> None:
        counts = [
            Counter(pair for word, labels, _ in examples if labels for pair in zip(word, labels, strict=True))
            for examples in varieties
        ]
        # For each variety, the place of each (letter, label) among the letter's choices.
        self.places = [self._commonest(found) for found in counts]
        self.alphabet = "".join(sorted(set.intersection(*({letter for letter, _ in one} for one in self.places))))
        self.numbers = {letter: number for number, letter in enumerate(self.alphabet, 1)}
        bearing, uses = np.zeros((2, len(self.alphabet) + 1))
        for (letter, label), count in counts[0].items():
            uses[self.numbers.get(letter, 0)] += count
            bearing[self.numbers.get(letter, 0)] += count * (label in stressed)
        self.is_vowel = bearing > 0.05 * uses
        width = 1 + max(place for places in self.places for place in places.values())
        self.labels = np.full((len(varieties), len(self.alphabet) + 1, 2, width), "", object)
        self.mask = np.full(self.labels.shape, _IMPOSSIBLE, np.float32)
        for variety, places in enumerate(self.places):
            for (letter, label), place in places.items():
                if number := self.numbers.get(letter):
                    self.labels[variety, number, :, place] = label, stressed.get(label, label)
                    may_be_stressed = label in stressed or not self.is_vowel[number]
                    self.mask[variety, number, :, place] = 0, 0 if may_be_stressed else _IMPOSSIBLE

    @staticmethod
    def _commonest(counts: Counter[tuple[str, str]]) -> dict[tuple[str, str], int]:
        places, taken = {}, Counter[str]()
        for (letter, label), count in counts.most_common():
            if count >= _LEAST_USES and taken[letter] < _MOST_CHOICES:
                places[letter, label] = taken[letter]
                taken[letter] += 1
        return places


class TrainableLetterNet(nn.Module):
    def __init__(self, choices: LetterChoices, recipe: NetRecipe) -> None:
        super().__init__()
        self.choices, self.recipe = choices, recipe
        channels, (varieties, letters, _, width) = recipe.channels, choices.labels.shape

        def matrix(*shape: int, gain: float = 1.0) -> nn.Parameter:
            return nn.Parameter(torch.randn(shape) * gain / shape[-2] ** 0.5)

        self.table = nn.Parameter(torch.randn(2**recipe.bits, ROW_WIDTH) * 0.08)
        self.input = matrix(FEATURES * ROW_WIDTH, channels)
        self.convolutions = matrix(len(DILATIONS), 3, channels, channels, gain=0.4)
        self.whole_word = matrix(channels, channels, gain=0.2)
        self.stress = matrix(channels, 1)
        self.hidden = matrix(varieties, channels, channels)
        self.distance = matrix(varieties, 2 * STRESS_REACH + 1, channels)
        self.choice = matrix(varieties, channels, width)
        self.choice_bias = nn.Parameter(torch.zeros(varieties, 2 * letters, width))
        self.choice_mask = torch.from_numpy(choices.mask).flatten(1, 2)
        self.stress_mask = torch.from_numpy(np.where(choices.is_vowel, 0, _IMPOSSIBLE)).float()

    def encode(self, letters: torch.Tensor) -> torch.Tensor:
        hashes = hashed_features(letters.numpy(), self.choices.is_vowel, self.recipe.bits)
        rows = torch.from_numpy(hashes.astype(np.int64, order="C"))
        forgotten = (torch.rand(rows.shape[1:]) < self.recipe.forgetting) & _IS_LONG
        rows = torch.where(forgotten, (rows * 31 + random.randrange(len(self.table))) % len(self.table), rows)
        values = self.table.index_select(0, rows.flatten()).view(*letters.shape, -1)
        # The table is stored rounded, so the network trains on the rounded values.
        values = values + ((values / _TABLE_STEP).round() * _TABLE_STEP - values).detach()
        states = torch.relu(functional.dropout(values, self.recipe.dropout) @ self.input)
        for dilation, kernel in zip(DILATIONS, self.convolutions, strict=True):
            padded = functional.pad(states, (0, 0, 0, 0, dilation, dilation))
            window = torch.cat([padded[: -2 * dilation], states, padded[2 * dilation :]], 2)
            update = window @ kernel.flatten(0, 1)
            if dilation == DILATIONS[-1]:
                update = update + states.amax(0) @ self.whole_word
            states = states + functional.dropout(torch.relu(update), self.recipe.dropout)
        return states

    def loss(self, variety: int, letters: torch.Tensor, choices: torch.Tensor, stress: torch.Tensor) -> torch.Tensor:
        states = self.encode(letters)
        scores = (states @ self.stress).squeeze(2).float() + self.stress_mask[letters]
        distance = torch.arange(len(letters))[:, None] - torch.where(stress == UNKNOWN, scores.argmax(0), stress)
        places = functional.one_hot(distance.clamp(-STRESS_REACH, STRESS_REACH) + STRESS_REACH, 2 * STRESS_REACH + 1)
        hidden = torch.relu(states @ self.hidden[variety] + places.float() @ self.distance[variety])
        rows = (letters * 2 + (distance == 0)).flatten()
        bias = self.choice_bias[variety] + self.choice_mask[variety]
        logits = (hidden @ self.choice[variety]).flatten(0, 1) + bias.index_select(0, rows)
        # A wrong guess at an unknown stress can rule the true label out.
        choices = choices.flatten()
        choices = torch.where(self.choice_mask[variety, rows, choices] < 0, UNKNOWN, choices)
        total = functional.cross_entropy(scores.T, stress, ignore_index=UNKNOWN, reduction="sum")
        total = total + functional.cross_entropy(logits, choices, ignore_index=UNKNOWN, reduction="sum")
        return total / _BATCH_WORDS

    def load(self, path: Path) -> None:
        with np.load(path) as file:
            weights = {name: torch.from_numpy(file[name].astype(np.float32)) for name in self.state_dict()}
        weights["table"] *= _TABLE_STEP
        weights["input"] /= _TABLE_STEP
        weights["choice_bias"] *= self.choice_mask == 0
        self.load_state_dict(weights)

    def save(self, path: Path, bars: np.ndarray) -> None:
        weights = {name: value.detach().numpy() for name, value in self.named_parameters()}
        table = np.round(weights.pop("table") / _TABLE_STEP).clip(-127, 127).astype(np.int8)
        weights["input"] = weights["input"] * _TABLE_STEP
        weights["choice_bias"] = weights["choice_bias"] + self.choice_mask.numpy()
        weights["stress_mask"] = self.stress_mask.numpy()
        np.savez_compressed(
            path,
            version=letter_net.FORMAT_VERSION,
            alphabet=self.choices.alphabet,
            is_vowel=self.choices.is_vowel,
            labels=self.choices.labels.astype(str),
            table=table,
            never_before=bars[:, 0],
            never_after=bars[:, 1],
            **{name: value.astype(np.float16) for name, value in weights.items()},
        )


def _by_length(examples: Sequence[LetterExample], choices: LetterChoices, variety: int) -> Iterator[list[torch.Tensor]]:
    """For each word length: letters and choices, shaped (word, letter), and stresses."""
    numbers, places = choices.numbers, choices.places[variety]
    groups = defaultdict(list)
    for word, labels, stress in examples:
        if numbers.keys() >= set(word):
            if stress != UNKNOWN and not choices.is_vowel[numbers[word[stress]]]:
                stress = UNKNOWN
            chosen = [places.get(pair, UNKNOWN) for pair in zip(word, labels or [None] * len(word), strict=True)]
            groups[len(word)].append(([numbers[letter] for letter in word], chosen, stress))
    for group in groups.values():
        yield [torch.from_numpy(np.array(column)) for column in zip(*group, strict=True)]


def _never_chosen(groups: Sequence[tuple], choices: LetterChoices) -> np.ndarray:
    """By variety, side and pair of letters, the choices that a common enough pair all but never takes."""
    varieties, size, _, width = choices.labels.shape
    counts = np.zeros((varieties, 2, size * size, width))
    for variety, letters, chosen, _ in groups:
        known = chosen.numpy().T != UNKNOWN
        for side, pairs in enumerate(neighbour_pairs(letters.numpy().T, size)):
            np.add.at(counts[variety, side], (pairs[known], chosen.numpy().T[known]), 1)
    totals = counts.sum(3, keepdims=True)
    return (totals >= _LEAST_PAIRS) & (counts <= totals / 5000)


def train_letter_net(
    varieties: Sequence[Sequence[LetterExample]], stressed: Mapping[str, str], recipe: NetRecipe, path: Path
) -> None:
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    random.seed(0)
    choices = LetterChoices(varieties, stressed)
    groups = [(at, *group) for at, examples in enumerate(varieties) for group in _by_length(examples, choices, at)]
    net = TrainableLetterNet(choices, recipe)
    if recipe.continues:
        net.load(path)
    rates = [0.008, 0.001] if recipe.continues else [0.015, 0.005]
    dense = [value for name, value in net.named_parameters() if name != "table"]
    optimiser = torch.optim.AdamW([{"params": [net.table]}, {"params": dense}], weight_decay=0.03, fused=True)
    steps = recipe.epochs * sum(-(-len(group[1]) // _BATCH_WORDS) for group in groups)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rates, total_steps=steps, pct_start=0.08, anneal_strategy="linear", cycle_momentum=False
    )
    for epoch in range(recipe.epochs):
        batches = [(group, batch) for group in groups for batch in torch.randperm(len(group[1])).split(_BATCH_WORDS)]
        random.shuffle(batches)
        total = 0.0
        for (variety, letters, chosen, stress), batch in batches:
            with torch.autocast("cpu", torch.bfloat16):
                loss = net.loss(variety, letters[batch].T.contiguous(), chosen[batch].T, stress[batch])
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(dense, 1.0)
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"epoch {epoch + 1}: loss {total / len(batches):.3f}", flush=True)
    net.save(path, _never_chosen(groups, choices))
