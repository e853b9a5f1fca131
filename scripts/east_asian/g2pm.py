"""g2pM's polyphones and weights, as `PolyphoneNetwork` reads them."""

import pickle
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from pnm_ray.lang.cjk.keys import code_points

_IMPOSSIBLE = -1e4
_LSTM = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
_LINEAR = ("weight", "bias")


def _stored(name: str) -> Any:
    return pickle.loads((files("g2pM") / f"{name}.pkl").read_bytes())


def polyphone_readings() -> dict[str, list[str]]:
    found = [(c, [s for s in syllables if s != "xx5"]) for c, syllables in _stored("digest_cedict").items()]
    return {character: [s.replace("u:", "v") for s in syllables] for character, syllables in found if syllables[1:]}


def _gates(weights: np.ndarray) -> np.ndarray:
    let_in, kept, candidate, let_out = np.split(weights, 4)
    return np.concatenate([let_in / 2, kept / 2, let_out / 2, candidate]).T.astype(np.float32)


def network_arrays(syllables: Sequence[str]) -> dict[str, np.ndarray]:
    weights, rows = _stored("np_ckpt"), _stored("char2idx")
    # g2pM frames a sentence with two Hangul syllables.
    special = ["<UNK>", "시", "끝"]
    characters = sorted(c for c in rows if len(c) == 1 and c not in special)
    embedding = weights["embedding.weight"][[rows[c] for c in special + characters]]
    step = np.float32(embedding.std() / 8)
    directions = [{name: weights[f"lstm.{name}_l0{end}"] for name in _LSTM} for end in ("", "_reverse")]
    output = np.zeros((len(syllables), 33))
    output[:, -1] = _IMPOSSIBLE
    classes = {name.replace("u:", "v"): number for name, number in _stored("class2idx").items()}
    for row, syllable in enumerate(syllables):
        if syllable in classes:
            output[row] = np.append(*(weights[f"logit_layer.2.{part}"][classes[syllable]] for part in _LINEAR))
    return {
        "network_characters": code_points("".join(characters)),
        "network_embedding": np.round(embedding / step).astype(np.int8),
        "network_embedding_step": np.array(step),
        "network_input": np.stack([_gates(lstm["weight_ih"]) for lstm in directions]),
        "network_recurrent": np.stack([_gates(lstm["weight_hh"]) for lstm in directions]),
        "network_gate_bias": np.stack([_gates(lstm["bias_ih"] + lstm["bias_hh"]) for lstm in directions]),
        "network_hidden": weights["logit_layer.0.weight"].T.astype(np.float32),
        "network_hidden_bias": weights["logit_layer.0.bias"].astype(np.float32),
        "network_output": output.astype(np.float16),
    }
