"""The labellers that `benchmarks.label` compares with, each run as a process of its own.

python -m benchmarks.label_peers NAME INPUT OUTPUT
"""

import re
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice

import pyarrow as pa
import pyarrow.parquet as pq

Labeller = Callable[[list[str]], list[str]]


def card(cached: bool) -> Labeller:
    from tests.label.oracle import card_line, card_word, load_g2p

    spell = partial(card_word, load_g2p())
    spell = cache(spell) if cached else spell
    return lambda lines: [card_line(spell, line) for line in lines]


def dict_loop() -> Labeller:
    """Dictionary words only: no numbers, homographs or guesses."""
    from pnm_ray.lang.en.dictionary import cmudict
    from pnm_ray.lexicon.shipped import first

    find = {word: re.sub("[012]", "", first(entry)) for word, entry in cmudict().items()}.get
    words = re.compile("[a-z0-9']+").findall
    return lambda lines: [" | ".join([find(word, "") for word in words(line.lower())]) for line in lines]


PEERS = {
    "card": partial(card, False),
    "cached": partial(card, True),
    "loop": dict_loop,
}


def batches(path: str) -> Iterator[list[str]]:
    with open(path, encoding="utf-8") as file:
        while lines := [line.rstrip("\n") for line in islice(file, 50_000)]:
            yield lines


if __name__ == "__main__":
    name, source, target = sys.argv[1:]
    label = PEERS[name]()
    schema = pa.schema([("text", pa.string()), ("phonemes", pa.string())])
    with pq.ParquetWriter(target, schema, use_dictionary=False, write_statistics=False) as writer:
        for lines in batches(source):
            writer.write_table(pa.table([lines, label(lines)], schema=schema))
