"""One sentence through the French taggers in each runtime, with its words new to the tagger and already seen.

python -m benchmarks.kit_runtimes
"""

from collections.abc import Iterator
from functools import partial

import pnm_ray
from benchmarks.harness import cpu_seconds, print_table
from pnm_ray.kit.tagger import Tagger

SENTENCE = "Les enfants du village ont mangé des pommes vertes dans le jardin"


def read(tagger: Tagger, words: list, forget: bool) -> list:
    if forget:
        tagger.forget()
    return [(word.output, word.pos, word.morph, word.liaison) for word in tagger.tag([words])[0]]


def timings() -> Iterator[tuple[object, ...]]:
    phones = [tuple(word.split()) for word in pnm_ray.label(SENTENCE, language="fr").split("|")]
    for name, words in (("fr-g2p", SENTENCE.split()), ("fr-p2g", phones)):
        for runtime, repeats in (("onnx", 200), ("numpy", 50), ("python", 2)):
            run = partial(read, Tagger(name, runtime), words)
            yield name, runtime, *(1000 * cpu_seconds(partial(run, forget), repeats) for forget in (True, False))


if __name__ == "__main__":
    print_table([f"{len(SENTENCE.split())} words", "runtime", "new words, ms", "seen words, ms"], timings())
