"""The network that guesses a gap's part of speech from its neighbours, trained on automatically tagged text."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import torch
from huggingface_hub import hf_hub_download
from safetensors import safe_open

from pnm_ray.lang.en.spoken.homographs import NEAR, SLOTS, Words
from pnm_ray.lang.en.spoken.scanner import Scanner, split_key
from pnm_ray.lang.en.tagger import tagger
from pnm_ray.lexicon.shipped import pack_lines
from pnm_ray.text.pieces import Pieces
from pnm_ray.text.splitter import Splitter
from scripts.homographs.wordnet import Gap

VECTOR_SOURCE = "google-bert/bert-base-uncased"
PRETRAINED, WIDTH, HIDDEN, SENSES = 128, 32, 128, 64
LEARNT_WORDS = 5000
EPOCHS, BATCH, KNOWN_WEIGHT = 5, 1024, 2
_SAME_SLOT = {"VBP": "VB", "NNPS": "NNP", "JJR": "JJ", "JJS": "JJ", "RBR": "RB"}
# Their neighbours are unlike those of any homograph.
_NOT_GAPS = frozenset(
    """be is are was were been being am has have had having do does did not also so very then there only just too
    other such many more most same own few much well yeah uh um oh""".split()
)


def cut(texts: list[str]) -> Pieces:
    return Splitter(Scanner(()))(pa.array(texts, pa.string()))


def as_transcript(text: str) -> str:
    return " ".join(re.sub(r"[^\w\s']", " ", text.lower()).split())


def _pretrained() -> tuple[list[str], np.ndarray]:
    """BERT's whole words, and the main components of their input vectors."""
    tokens = Path(hf_hub_download(VECTOR_SOURCE, "vocab.txt")).read_text().split("\n")
    kept = [row for row, token in enumerate(tokens) if re.fullmatch("[a-z]+", token)]
    with safe_open(hf_hub_download(VECTOR_SOURCE, "model.safetensors"), "np") as weights:
        vectors = weights.get_tensor("bert.embeddings.word_embeddings.weight")[kept]
    vectors -= vectors.mean(axis=0)
    vectors = vectors @ np.linalg.eigh(vectors.T @ vectors)[1][:, : -PRETRAINED - 1 : -1]
    return [tokens[row] for row in kept], vectors / vectors.std(axis=0)


def _vocabulary(pieces: Pieces, words: list[str]) -> list[str]:
    """Names for the pieces, the commonest first, with endings for the words that have none."""
    counts: Counter[str] = Counter()
    known = set(words)
    for key, count in zip(pieces.vocabulary.keys[1:], np.bincount(pieces.ids)[1:].tolist(), strict=True):
        kind, text = split_key(key.lower())
        counts[text if kind in ("word", "mark", "symbol") else f"<{kind}>"] += count
        if kind == "word" and text not in known:
            counts.update(dict.fromkeys(("-" + text[-3:], "-" + text[-2:]), 1))
    common = [name for name, count in counts.most_common() if count >= 25 or name in known]
    return list(dict.fromkeys(["<edge>", "<other>", *common, *words]))


def _labels(pieces: Pieces, unwanted: set[str]) -> np.ndarray:
    """Each position's slot, or -1. The tagger errs on words like ours, so only words of one usual class are used."""
    texts = [split_key(key)[1] for key in pieces.vocabulary.keys]
    plain = Pieces.from_lists([texts])
    plain = Pieces(plain.vocabulary, plain.ids[pieces.ids], pieces.offsets, pieces.spans)
    names = [_SAME_SLOT.get(tag, tag) for tag in tagger().tags]
    slots = np.array([SLOTS.index(name) if name in SLOTS else len(SLOTS) for name in names])
    slots = slots[tagger().tag(plain, np.arange(len(plain.ids)))]

    forms, form_of = np.unique([text.lower()[:30] for text in texts], return_inverse=True)
    form = form_of[pieces.ids]
    lower = np.array([text.islower() for text in texts])[pieces.ids]
    counts = np.zeros((len(forms), len(SLOTS) + 1))
    np.add.at(counts, (form[lower], slots[lower]), 1)
    classes = np.array(["NJRV".index(slot[0]) for slot in SLOTS] + [4])
    by_class = counts @ np.eye(5)[classes]
    usual_class = by_class.argmax(axis=1)
    steady = (by_class.max(axis=1) >= 0.8 * by_class.sum(axis=1)) & (by_class.sum(axis=1) >= 3) & (usual_class < 4)
    steady &= ~np.isin(forms, [*unwanted, *_NOT_GAPS])
    agrees = lower & (classes[slots] == usual_class[form])
    labels = np.where(steady[form], np.where(agrees, slots, counts.argmax(axis=1)[form]), -1)
    labels[(by_class.sum(axis=1) == 0)[form] & (slots == SLOTS.index("NNP"))] = SLOTS.index("NNP")
    labels[labels == len(SLOTS)] = -1
    # The commonest words would otherwise teach their own habits.
    keep = np.minimum(1, np.sqrt(400 / np.bincount(form)[form])) * np.where(labels == SLOTS.index("NNP"), 0.3, 1)
    return np.where(np.random.default_rng(0).random(len(labels)) < keep, labels, -1)


def _examples(pieces: Pieces, words: Words, unwanted: set[str]) -> tuple[np.ndarray, np.ndarray]:
    labels = _labels(pieces, unwanted)
    rows = pieces.vocabulary.column(words.rows)
    positions = np.flatnonzero(labels >= 0)
    windows = [rows[pieces.window(positions, NEAR).T]]
    targets = [labels[positions]]
    # A third again as a transcript has them: no case, no punctuation, and a sentence to a row.
    keys = pieces.vocabulary.keys
    spoken = np.flatnonzero(np.array([not key.startswith(("mark ", "hyphen ")) for key in keys])[pieces.ids])
    ends = np.flatnonzero(np.array([key in ("mark .", "mark ?", "mark !") for key in keys])[pieces.ids])
    offsets = np.searchsorted(spoken, np.union1d(ends, pieces.offsets))
    bare = Pieces(pieces.vocabulary, pieces.ids[spoken], offsets, pieces.spans)
    positions = np.flatnonzero(labels[spoken] >= 0)[::3]
    windows.append(rows[bare.window(positions, NEAR).T] & ~1)
    targets.append(labels[spoken][positions])
    return np.concatenate(windows), np.concatenate(targets)


def _known_examples(gaps: list[Gap], words: Words) -> tuple[np.ndarray, np.ndarray]:
    pieces = cut([gap.text for gap in gaps])
    positions = np.flatnonzero(pieces.spans()[:, 0] == np.array([gap.start for gap in gaps])[pieces.rows])
    targets = np.array([SLOTS.index(gap.slot) for gap in gaps])[pieces.rows[positions]]
    return pieces.vocabulary.column(words.rows)[pieces.window(positions, NEAR).T], targets


class _Network(torch.nn.Module):
    def __init__(self, pretrained: torch.Tensor) -> None:
        super().__init__()
        self.pretrained = pretrained
        self.project = torch.nn.Linear(PRETRAINED, WIDTH, bias=False)
        self.learnt = torch.nn.Embedding(LEARNT_WORDS + 1, WIDTH, padding_idx=LEARNT_WORDS)
        self.learnt.weight.data *= 0.1
        self.case = torch.nn.Parameter(torch.zeros(WIDTH))
        self.layer = torch.nn.Linear(len(NEAR) * WIDTH, HIDDEN)
        self.output = torch.nn.Linear(HIDDEN, len(SLOTS))

    def vectors(self, rows: torch.Tensor) -> torch.Tensor:
        return self.project(self.pretrained[rows]) + self.learnt(rows.clamp(max=LEARNT_WORDS))

    def _drop(self, vectors: torch.Tensor) -> torch.Tensor:
        """Now and then hide a neighbour, the more often the further off it is, so that no window is learnt by heart."""
        return vectors * (torch.rand(*vectors.shape[:2], 1) > 0.03 * torch.tensor(NEAR).abs()[:, None] - 0.03)

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        rows, places = (windows >> 1).unique(return_inverse=True)
        vectors = torch.nn.functional.embedding(places, self.vectors(rows)) + (windows & 1)[..., None] * self.case
        return self.output(self.layer(self._drop(vectors).flatten(1)).relu())


def _fit(network: _Network, windows: torch.Tensor, targets: torch.Tensor) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    steps = -(-len(targets) // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=EPOCHS * steps, pct_start=0.1)
    for epoch in range(EPOCHS):
        total = 0.0
        for batch in torch.randperm(len(targets)).split(BATCH):
            loss = torch.nn.functional.cross_entropy(network(windows[batch]), targets[batch])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            total += loss.item()
        print(f"gap network, epoch {epoch + 1}: loss {total / steps:.3f} on {len(targets):,} gaps", flush=True)


def _quantise(values: torch.Tensor | np.ndarray, limit: int) -> tuple[np.ndarray, float]:
    values = np.asarray(values)
    scale = float(np.quantile(np.abs(values), 0.9999)) / limit
    return np.clip(np.rint(values / scale), -limit, limit).astype(np.int8), scale


def train_gaps(texts: list[str], homographs: set[str], known: list[Gap]) -> dict[str, np.ndarray]:
    """The arrays of the network and the word vectors. It learns from the `known` gaps and the tagged `texts`."""
    torch.manual_seed(0)
    pieces = cut(texts)
    source_words, source_vectors = _pretrained()
    words = Words(_vocabulary(pieces, source_words))
    pretrained = np.zeros((len(words.names), PRETRAINED), np.float32)
    pretrained[words.rows(source_words) >> 1] = source_vectors
    parts = [_examples(pieces, words, homographs), *[_known_examples(known, words)] * KNOWN_WEIGHT]
    windows, targets = map(np.concatenate, zip(*parts, strict=True))
    network = _Network(torch.from_numpy(pretrained))
    _fit(network, torch.from_numpy(windows).long(), torch.from_numpy(targets))

    network.requires_grad_(False)
    # Half the range each, so that a word's vector and that of its case add up within a byte.
    vectors, vector_scale = _quantise(
        torch.cat([network.vectors(torch.arange(len(pretrained))), network.case[None]]), 63
    )
    layer, layer_scale = _quantise(network.layer.weight.T, 127)
    output, output_scale = _quantise(network.output.weight.T, 127)
    senses, sense_scale = _quantise(pretrained[:, :SENSES], 15)
    hidden_scale = vector_scale * layer_scale
    uses = np.bincount(pieces.values(words.rows) >> 1, minlength=len(pretrained))
    return {
        "names": pack_lines(words.names),
        "vectors": vectors[:-1],
        "case": np.stack([0 * vectors[-1], vectors[-1]]),
        "layer": layer,
        "layer_bias": np.rint(network.layer.bias.numpy() / hidden_scale),
        "hidden_scale": np.float32(hidden_scale),
        "output": output,
        "output_scale": np.float64(hidden_scale * output_scale),
        # Less each slot's share of the text, which leaves what the neighbours say.
        "output_bias": network.output.bias.numpy() - np.log(np.bincount(targets) / len(targets)),
        "senses": senses,
        "sense_scale": np.float32(sense_scale),
        "salience": (np.rint(4 * 1000 / (1000 + uses)) * senses.any(axis=1)).astype(np.int32),
    }
