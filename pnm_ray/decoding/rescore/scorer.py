"""The log-probabilities of sentences under a causal language model.

The readings of one row mostly begin alike, so they are laid out as a tree, in which a token attends to its
ancestors alone. Each shared beginning is then computed once.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

_TREE_TOKENS = 384
_BATCH_TOKENS = {"cpu": 512, "cuda": 4096}
# A first word needs something before it to be scored.
_OPENING = "\n"
_SENTENCE_ENDS = (".", "?", "!", "\n")
_PROBE = ["The cat sat on the mat", "The cat sat in a hat", "The dog ran"]


@dataclass
class _Tree:
    tokens: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)
    # Each sentence's number, and the node of its last token.
    ends: list[tuple[int, int]] = field(default_factory=list)
    nodes: dict[tuple[int, int], int] = field(default_factory=dict)

    def add(self, number: int, tokens: Sequence[int]) -> None:
        node = -1
        for token in tokens:
            parent, node = node, self.nodes.setdefault((node, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(parent)
        self.ends.append((number, node))


class SentenceScorer:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self._model, self._tokenizer = model, tokenizer
        # Only a model that was trained with a start token gets one: a chat model's opens a turn, not a text.
        self._start = [token for token in tokenizer("a")["input_ids"][:1] if token == tokenizer.bos_token_id]
        self._ends = sorted({tokens[-1] for tokens in self._encode([f"a{end}" for end in _SENTENCE_ENDS])})
        self._longest = getattr(model.config, "max_position_embeddings", None) or _TREE_TOKENS
        self.shares_beginnings = False
        alone = self([_PROBE])
        # Recurrent models, and those that place tokens by their index, cannot read a tree.
        self.shares_beginnings = True
        try:
            tolerance = 0.01 if model.dtype == torch.float32 else 0.5
            self.shares_beginnings = bool(np.allclose(self([_PROBE]), alone, rtol=0, atol=tolerance))
        except (TypeError, ValueError, RuntimeError, IndexError):
            self.shares_beginnings = False

    def __call__(self, groups: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each group of like sentences, the natural log-probability of each, its end included."""
        sizes = [len(group) for group in groups]
        scores = np.zeros(sum(sizes))
        trees = sorted(self._trees(groups), key=lambda tree: -len(tree.tokens))
        budget, start = _BATCH_TOKENS.get(self._model.device.type, _TREE_TOKENS), 0
        while start < len(trees):
            batch = trees[start : start + max(1, budget // len(trees[start].tokens))]
            self._score(batch, scores)
            start += len(batch)
        return np.split(scores, np.cumsum(sizes[:-1], dtype=np.int64)) if groups else []

    def _encode(self, texts: list[str]) -> list[list[int]]:
        return list(self._tokenizer(texts, add_special_tokens=False)["input_ids"])

    def _trees(self, groups: Sequence[Sequence[str]]) -> Iterator[_Tree]:
        first = 0
        for group in groups:
            tree = _Tree()
            encoded = self._encode([_OPENING + sentence for sentence in group])
            for tokens, number in sorted(zip(encoded, range(first, first + len(group)), strict=True)):
                if tree.tokens and (not self.shares_beginnings or len(tree.tokens) >= min(_TREE_TOKENS, self._longest)):
                    yield tree
                    tree = _Tree()
                tree.add(number, (self._start + tokens)[: self._longest])
            first += len(group)
            yield tree

    @torch.inference_mode()
    def _score(self, trees: list[_Tree], scores: np.ndarray) -> None:
        width, device = len(trees[0].tokens), self._model.device
        tokens, parents = np.zeros((2, len(trees), width), np.int64)
        sees = np.tile(np.eye(width, dtype=bool), (len(trees), 1, 1))
        for row, tree in enumerate(trees):
            tokens[row, : len(tree.tokens)], parents[row, 1 : len(tree.tokens)] = tree.tokens, tree.parents[1:]
            for node, parent in enumerate(tree.parents[1:], 1):
                sees[row, node] |= sees[row, parent]
        ids, before, visible = (torch.from_numpy(array).to(device) for array in (tokens, parents, sees))
        layout = {}
        if self.shares_beginnings:
            mask = torch.zeros(visible.shape, dtype=self._model.dtype, device=device)
            mask.masked_fill_(~visible, torch.finfo(mask.dtype).min)
            layout = {"attention_mask": mask[:, None], "position_ids": visible.sum(dim=2) - 1}
        logits = self._model(input_ids=ids, use_cache=False, **layout).logits.float()
        totals = logits.logsumexp(dim=2)
        rows = torch.arange(len(trees), device=device)[:, None]
        steps = logits[rows, before, ids] - totals[rows, before]
        steps[:, 0] = 0
        whole = (visible * steps[:, None]).sum(dim=2) + logits[:, :, self._ends].logsumexp(dim=2) - totals
        for tree, found in zip(trees, whole.cpu().numpy(), strict=True):
            for number, node in tree.ends:
                scores[number] = found[node]
