"""More examples for the small model: BERT learns from the labelled sentences, and then labels plain text."""

import re
from collections import Counter

import numpy as np
import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from transformers import AutoModel, AutoTokenizer

from scripts.homographs.inventory import Example, Inventory, verb_sides, word_of

TEACHER = "google-bert/bert-base-uncased"
LAYERS, COMPONENTS = 9, 256
# Characters on each side of the homograph.
REACH = 55
_BATCH = 64


def find_uses(texts: list[str], words: dict[str, int]) -> list[Example]:
    """Up to `words[word]` uses of each word. Their `wordid` is the bare word."""
    found: list[Example] = []
    counts: Counter[str] = Counter()
    for row in np.random.default_rng(0).permutation(len(texts)):
        for match in re.finditer(r"(?<![\w'./-])[A-Za-z]+(?![\w'/-])", texts[row]):
            word = match[0].lower()
            if counts[word] < words.get(word, 0):
                counts[word] += 1
                found.append(Example(word, texts[row], match.start()))
    return found


def _window(example: Example) -> tuple[str, int]:
    first = example.text.rfind(" ", 0, max(example.start - REACH, 0)) + 1
    last = example.text.find(" ", example.start + REACH)
    return example.text[first : last if last > 0 else None], example.start - first


def embed(examples: list[Example]) -> np.ndarray:
    """BERT's state at each example's homograph."""
    tokeniser = AutoTokenizer.from_pretrained(TEACHER)
    model = AutoModel.from_pretrained(TEACHER, num_hidden_layers=LAYERS, dtype=torch.bfloat16)
    windows = list(map(_window, examples))
    order = np.argsort([len(ids) for ids in tokeniser([text for text, _ in windows]).input_ids], kind="stable")
    states = np.empty((len(examples), model.config.hidden_size), np.float32)
    for start in range(0, len(order), _BATCH):
        rows = order[start : start + _BATCH]
        batch = tokeniser([windows[row][0] for row in rows], padding=True, return_tensors="pt")
        places = [batch.char_to_token(index, windows[row][1]) or 0 for index, row in enumerate(rows)]
        with torch.inference_mode():
            states[rows] = model(**batch).last_hidden_state[range(len(rows)), places].float().numpy()
    return states


def chances_of_second(states: np.ndarray, examples: list[Example], labelled: int, inventory: Inventory) -> np.ndarray:
    """For each example, the chance of its word's second reading, as learnt from the first `labelled` examples."""
    numbers = {word: number for number, word in enumerate(inventory)}
    words = np.array([numbers[word_of(example.wordid)] for example in examples])
    second = [example.wordid == inventory[word_of(example.wordid)][1].wordid for example in examples[:labelled]]
    states = (states - states.mean(axis=0)) / states.std(axis=0)
    means = np.stack([states[words == word].sum(axis=0) / max(1, (words == word).sum()) for word in numbers.values()])
    centred = states - means[words]
    own = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -COMPONENTS:]
    own = np.column_stack([own, np.full(len(own), 10.0)])
    columns = words[:, None] * own.shape[1] + np.arange(own.shape[1])
    blocks = sparse.csr_array((own.ravel(), columns.ravel(), np.arange(len(own) + 1) * own.shape[1]))
    shared = sparse.csr_array(states * verb_sides(inventory)[words, None] * 0.5)
    features = sparse.hstack([shared, blocks], "csr")
    learner = LogisticRegression(C=0.03, fit_intercept=False, max_iter=200).fit(features[:labelled], second)
    return learner.predict_proba(features)[:, 1]
