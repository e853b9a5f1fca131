"""Real CTC logits beside flashlight-text's lexicon decoder, with the same language model and pronunciations.

    python -m benchmarks.decode_logits [--models a b]

Both are tuned on the even clips and scored on the odd ones. flashlight's grid widens until its best lies inside it.
"""

import argparse
import itertools
import json
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from flashlight.lib.text import decoder as flashlight
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary

import pnm_ray
from benchmarks.decode import clips
from benchmarks.harness import PNM, cpu_seconds, data_dir, print_table, run_process
from pnm_ray.lang.en import ENGLISH
from pnm_ray.lang.search_lexicon import build_lexicon
from pnm_ray.ngram.files import save_model
from pnm_ray.phones import BLANK_ID, SILENCE_ID

Decode = Callable[[list[np.ndarray]], list[str]]
CLASSES = SILENCE_ID + 1
# Hypotheses, and classes tried in each frame.
BEAMS = ((30, 10), (100, 20), (300, CLASSES))
# Its LM weight, word score and a penalty on the blank's logit: where their search starts, and its steps.
START, STEPS = (4.0, 0.0, 0.0), (0.5, 2.0, 2.0)


class Flashlight:
    def __init__(self, folder: str) -> None:
        model = ENGLISH.decoding().shipped_model()
        assert model
        save_model(model, f"{folder}/model.arpa")
        self._words, known = model.words, Dictionary(model.words)
        self._lm, self._trie = KenLM(f"{folder}/model.arpa", known), flashlight.Trie(CLASSES, SILENCE_ID)
        lexicon, start, spellings = (
            build_lexicon(ENGLISH.decoding(), model, {}),
            self._lm.start(False),
            Counter[bytes](),
        )
        items = {
            (model.index[word], lexicon.ids(at)) for at, word in enumerate(lexicon.spellings) if word in model.index
        }
        # It keeps only the first six spellings of the same phones, so the commonest go first.
        for number, ids in sorted(items, key=lambda item: (model.levels[0].cost[item[0]], item)):
            spellings[ids] += 1
            if spellings[ids] <= 6:
                self._trie.insert([*ids, SILENCE_ID], number, self._lm.score(start, number)[1])
        self._trie.smear(flashlight.SmearingMode.MAX)

    def decode(self, beam: tuple[int, int], weights: tuple[float, ...], rows: list[np.ndarray]) -> list[str]:
        lm_weight, word_score, blank_penalty = weights
        threshold = 12 * lm_weight
        options = flashlight.LexiconDecoderOptions(
            *beam, threshold, lm_weight, word_score, -math.inf, 0, False, flashlight.CriterionType.CTC
        )
        search = flashlight.LexiconDecoder(options, self._trie, self._lm, SILENCE_ID, BLANK_ID, 0, [], False)
        texts = []
        for logits in rows:
            frames = np.ascontiguousarray(logits - logits.max(axis=1, keepdims=True), np.float32)
            frames[:, BLANK_ID] -= blank_penalty
            best = max(search.decode(frames.ctypes.data, *frames.shape), key=lambda result: result.score)
            texts.append(" ".join(self._words[word] for word in best.words if word >= 0))
        return texts

    def tuned(self, logits: list[np.ndarray], texts: list[str]) -> tuple[float, ...]:
        """Weights that no step of one or two, in any one of them, improves."""
        error = cache(lambda weights: word_error(self.decode(BEAMS[1], weights, logits), texts))
        best: tuple[float, ...] = START
        last = None
        while best != last:
            last = best
            for at in range(len(STEPS)):
                nearby = [(*best[:at], best[at] + turn * STEPS[at], *best[at + 1 :]) for turn in (0, -1, 1, -2, 2)]
                best = min(nearby, key=error)
        return best


def word_error(hypotheses: list[str], references: list[str]) -> float:
    return float(pnm_ray.evaluate(hypotheses, references, kind="text", per=False)["scores"]["wer"]["rate"])


def compare(peer: Flashlight, name: str, folder: Path) -> Iterator[tuple[object, ...]]:
    logits, rows = clips(name, "tune")
    weights = peer.tuned(logits, [row["text"] for row in rows])
    manifest, profile = folder / f"{name}.jsonl", folder / f"{name}.json"
    file = (data_dir() / f"logits/model_{name}.npz").absolute()
    manifest.write_text("".join(json.dumps(row | {"logits": f"{file}#{row['id']}"}) + "\n" for row in rows))
    seconds = run_process(*PNM, "tune", manifest, profile).cpu_seconds
    print(f"model_{name}: flashlight's weights are {weights}; pnm tune took {seconds:.0f} CPU-seconds")
    systems: dict[str, Decode] = {
        "pnm decode": pnm_ray.decode,
        "pnm decode --profile": partial(pnm_ray.decode, profile=str(profile)),
        "pnm decode --profile --beam 9": partial(pnm_ray.decode, profile=str(profile), beam=9),
    }
    systems |= {f"flashlight, beam {beam[0]}": partial(peer.decode, beam, weights) for beam in BEAMS}
    logits, rows = clips(name, "report")
    for system, decode in systems.items():
        error = word_error(decode(logits), [row["text"] for row in rows])
        yield f"model_{name}", system, f"{error:.1%}", len(logits) / cpu_seconds(partial(decode, logits))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--models", nargs="+", default=["a", "b"])
    names = parser.parse_args().models
    with tempfile.TemporaryDirectory() as scratch:
        peer = Flashlight(scratch)
        results = itertools.chain.from_iterable(compare(peer, name, Path(scratch)) for name in names)
        print_table(["logits", "decoder", "WER", "sentences per CPU-second"], results)
