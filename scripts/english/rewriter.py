"""Training the network that rewrites phones in another accent or convention."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from pnm_ray.lang.en.accents.rewriter import FEATURES, LETTERS, OWN_PHONE, VALUES, PhoneFeatures
from pnm_ray.lexicon.shipped import pack_lines
from pnm_ray.training.tagger.prepare.em import learn_aligner

HIDDEN, BATCH = 160, 1024
_ALIGNER_SAMPLE = 20_000


class Rewriting(NamedTuple):
    word: str
    old: str
    new: str
    # How many times an epoch shows it.
    weight: int = 1


def _letter_scores(examples: list[Rewriting], phones: list[str]) -> np.ndarray:
    """For each phone, the log of the share of its uses that begin at each letter."""
    pairs = [(tuple(example.word), tuple(example.old.split())) for example in _sample(examples)]
    align = learn_aligner(pairs, 2)
    counts = np.full((len(phones) + 1, len(LETTERS) + 1), 0.02)
    numbers = {phone: number for number, phone in enumerate(phones, 1)}
    for letters, old in pairs:
        for letter, label in zip(letters, align(letters, old) or (), strict=False):
            for phone in label:
                counts[numbers[phone], LETTERS.find(letter) + 1] += 1
    # A rare letter would otherwise lose its phones to a common neighbour.
    counts /= np.sqrt(counts.sum(axis=0))
    return np.log(counts / counts.sum(axis=1, keepdims=True)).astype(np.float16)


def _sample(examples: list[Rewriting]) -> list[Rewriting]:
    return examples[:: len(examples) // _ALIGNER_SAMPLE + 1]


def _keeps_stress(phones: list[str], labels: Sequence[Sequence[str]]) -> bool:
    """A network that may move the main stress gives some words none. Of two main stresses, one may weaken."""
    old = {place for place, phone in enumerate(phones) if phone[0] == "ˈ" or phone[-1] == "1"}
    new = {place for place, label in enumerate(labels) if "ˈ" in "".join(label)}
    return new <= old and bool(new) == bool(old)


def _fit(features: torch.Tensor, targets: torch.Tensor, labels: int, epochs: int) -> list[np.ndarray]:
    """The network learns only what to add to each phone's usual replacement."""
    torch.manual_seed(0)
    phones = features[:, OWN_PHONE] % VALUES
    counts = torch.bincount(phones * labels + targets, minlength=VALUES * labels).reshape(VALUES, labels) + 0.001
    usual = (counts / counts.sum(dim=1, keepdim=True)).log()
    vectors, output = (
        torch.nn.EmbeddingBag(FEATURES * VALUES, HIDDEN, mode="sum"),
        torch.nn.Linear(HIDDEN, labels, False),
    )
    vectors.weight.data *= 0.03
    network = torch.nn.Sequential(vectors, torch.nn.ReLU(), output)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.2, fused=True)
    steps = epochs * -(-len(targets) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps, pct_start=0.1)
    for _ in range(epochs):
        for batch in torch.randperm(len(targets)).split(BATCH):
            loss = torch.nn.functional.cross_entropy(network(features[batch]) + usual[phones[batch]], targets[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
    return [weights.detach().numpy() for weights in (vectors.weight, output.weight, usual)]


def train_rewriter(examples: list[Rewriting], epochs: int, least_uses: int = 8) -> dict[str, np.ndarray]:
    """The arrays of a `Rewriter`. It never gives a replacement that the examples use less than `least_uses` times."""
    phones = sorted({phone for example in examples for phone in example.old.split()})
    assert len(phones) < VALUES
    letter_scores = _letter_scores(examples, phones)
    align = learn_aligner([(tuple(old.split()), tuple(new.split())) for _, old, new, _ in _sample(examples)], 3)
    aligned = [(example, own) for example in examples if (own := align(example.old.split(), example.new.split()))]
    aligned = [(example, own) for example, own in aligned if _keeps_stress(example.old.split(), own)]
    uses = Counter(label for _, own in aligned for label in own)
    labels = {label: number for number, (label, count) in enumerate(uses.most_common()) if count >= least_uses}

    words, old = [example.word for example, _ in aligned], [example.old.split() for example, _ in aligned]
    rows, targets = [], []
    for group, found in PhoneFeatures(phones, letter_scores)(words, old):
        weights = np.repeat([aligned[index][0].weight for index in group], found.shape[2])
        wanted = np.array([labels.get(label, -1) for index in group for label in aligned[index][1]])
        weights[wanted < 0] = 0
        rows.append(np.repeat(found.reshape(FEATURES, -1).T + np.arange(FEATURES) * VALUES, weights, axis=0))
        targets.append(np.repeat(wanted, weights))
    features, wanted_labels = (torch.from_numpy(np.concatenate(parts)) for parts in (rows, targets))
    vectors, output, bias = _fit(features, wanted_labels, len(labels), epochs)

    vector_scale, output_scale = np.abs(vectors).max() / 127, np.abs(output).max() / 127
    return {
        "phones": pack_lines(phones),
        "labels": pack_lines([" ".join(label) for label in labels]),
        "letter_scores": letter_scores,
        "vectors": np.rint(vectors / vector_scale).astype(np.int8).reshape(FEATURES, VALUES, HIDDEN),
        "output": np.rint(output.T / output_scale).astype(np.int8),
        "bias": np.rint(bias / vector_scale / output_scale).astype(np.int32),
    }
