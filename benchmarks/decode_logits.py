"""Decoding CTC logits beside flashlight-text's lexicon decoder, with the same language model and pronunciations.

    python -m benchmarks.decode_logits

The logits are simulated from the real decoders' strings. flashlight's weights are chosen on the tuning half.
"""

import itertools
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from flashlight.lib.text import decoder as flashlight
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary

import pnm_ray
from benchmarks.harness import cpu_seconds, print_table, trials
from pnm_ray.evaluation.edits import word_error_rate
from pnm_ray.lang.en.decoding.lexicon import default_model
from pnm_ray.lang.en.dictionary import cmudict
from pnm_ray.ngram.files import save_model
from pnm_ray.phones import BLANK_ID, SILENCE_ID, parse_ids
from tests.decode.logits import CLASSES, simulate

Decode = Callable[[list[np.ndarray]], list[str]]
# Hypotheses, and classes tried in each frame.
BEAMS = ((10, 5), (30, 10), (100, 20), (300, CLASSES))


class Flashlight:
    def __init__(self, folder: str) -> None:
        model = default_model()
        save_model(model, f"{folder}/model.arpa")
        self._words, known = model.words, Dictionary(model.words)
        self._lm, self._trie = KenLM(f"{folder}/model.arpa", known), flashlight.Trie(CLASSES, SILENCE_ID)
        start, spellings = self._lm.start(False), Counter[tuple[int, ...]]()
        # It keeps only the first six spellings of the same phones, so the commonest go first.
        for number in np.argsort(model.levels[0].cost).tolist():
            word = model.words[number]
            entries = filter(None, (cmudict().get(word), model.pronunciations.get(word)))
            for ids in {tuple(parse_ids(phones)) for entry in entries for phones in entry.split("|")}:
                spellings[ids] += 1
                if spellings[ids] <= 6:
                    self._trie.insert([*ids, SILENCE_ID], number, self._lm.score(start, number)[1])
        self._trie.smear(flashlight.SmearingMode.MAX)

    def decode(self, beam: tuple[int, int], lm_weight: float, word_score: float, rows: list[np.ndarray]) -> list[str]:
        options = flashlight.LexiconDecoderOptions(
            *beam, 25, lm_weight, word_score, -math.inf, 0, False, flashlight.CriterionType.CTC
        )
        search = flashlight.LexiconDecoder(options, self._trie, self._lm, SILENCE_ID, BLANK_ID, 0, [], False)
        texts = []
        for logits in rows:
            frames = logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))
            found = search.decode(frames.ctypes.data, *frames.shape)
            best = max(found, key=lambda result: result.score)
            texts.append(" ".join(self._words[word] for word in best.words if word >= 0))
        return texts


def simulated(half: str) -> tuple[list[np.ndarray], list[str]]:
    generator, rows = np.random.default_rng(0), trials(half)
    logits = [simulate(row[column], generator, row["true"]) for column in ("transformer", "gru") for row in rows]
    return logits, [row["text"] for row in rows] * 2


def compare(peer: Flashlight) -> Iterator[tuple[object, ...]]:
    logits, texts = (part[::2] for part in simulated("tune"))
    grid = itertools.product((1.0, 1.5, 2.0, 3.0), (-2.0, 0.0, 2.0))
    weights = min(grid, key=lambda pair: word_error_rate(texts, peer.decode(BEAMS[1], *pair, logits)))
    pnm_ray.decode(logits[:5])
    systems: dict[str, Decode] = {"pnm decode": pnm_ray.decode, "pnm decode --beam 8": partial(pnm_ray.decode, beam=8)}
    systems |= {f"flashlight, beam {beam[0]}": partial(peer.decode, beam, *weights) for beam in BEAMS}
    logits, texts = simulated("report")
    for name, decode in systems.items():
        error = word_error_rate(texts, decode(logits))
        yield name, f"{error:.1%}", len(logits) / cpu_seconds(partial(decode, logits))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print_table(["decoder", "WER", "sentences per CPU-second"], compare(Flashlight(folder)))
