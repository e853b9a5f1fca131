"""A model's folder, trained or exported. Reading a local one needs the standard library alone."""

import gzip
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pnm_ray.errors import PnmError
from pnm_ray.kit.records import Symbols
from pnm_ray.kit.vocabulary import Vocabulary

VERSION = 1
# By name, the models that lie in the languages' data folders.
SHIPPED = {path.parent.name: path.parent for path in sorted(Path(__file__).parents[1].glob("lang/*/data/*/model.json"))}

MODEL, NGRAMS, HINTS, CORRECTIONS = "model.json", "ngrams.bin.gz", "hints.json.gz", "corrections.json.gz"
# The words that a G2P model learnt from, for labelling with it.
LEXICON = "lexicon.json.gz"
# Of a trained model.
FLOAT_WEIGHTS, ENCODER = "weights.npz", "encoder.pt"
# Of an exported model.
JSON_WEIGHTS, WORDS_ONNX, SENTENCES_ONNX = "weights.json.gz", "words.onnx", "sentences.onnx"

# The n-gram model's costs are bytes of this many nats.
COST_UNIT = 1 / 12


class GraphoneLevel(NamedTuple):
    """The n-grams of one order. A key is its history's index in the level below, times `size`, plus its graphone."""

    keys: memoryview
    costs: memoryview
    backoffs: memoryview


@dataclass(frozen=True, eq=False)
class Ngrams:
    """A back-off model of graphones: symbols with their labels, whose ids are written as characters."""

    # 0 is any other pair.
    graphones: dict[tuple[str, str], int]
    size: int
    levels: list[GraphoneLevel]
    # The symbol, and also the label, of a word's start and of its end.
    opening: str
    closing: str

    @property
    def shape(self) -> tuple[int, int]:
        return ord(self.closing) + 1, ord(self.closing) + 1

    @classmethod
    def unpack(cls, data: bytes, graphones: Sequence[Sequence[int]], sizes: Sequence[int]) -> "Ngrams":
        """`data` has every level's little-endian 32-bit keys, then their costs, then their back-offs."""
        view, total, levels, start = memoryview(data), sum(sizes), [], 0
        keys, costs, backoffs = view[: 4 * total].cast("I"), view[4 * total : 5 * total], view[5 * total :].cast("b")
        for size in sizes:
            levels.append(GraphoneLevel(*(part[start : start + size] for part in (keys, costs, backoffs))))
            start += size
        ids = {(chr(symbol), chr(label)): index for index, (symbol, label) in enumerate(graphones, 1)}
        return cls(ids, len(graphones) + 1, levels, chr(graphones[0][0]), chr(graphones[1][0]))


def pack_json(value: Any) -> bytes:
    return gzip.compress(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(), mtime=0)


class ModelFolder:
    """`source` is a shipped model's name, a path or an s3:// URL. Files are read when they are first needed."""

    def __init__(self, source: str) -> None:
        self.url = str(SHIPPED[source]) if source in SHIPPED else source.rstrip("/")
        try:
            self.settings: dict[str, Any] = self.json(MODEL)
        except PnmError as error:
            hint = f"give the OUTPUT of a finished `pnm kit train` or `pnm kit export`, or one of {', '.join(SHIPPED)}"
            raise PnmError(f"{error}; {hint}") from None
        if not isinstance(self.settings, dict) or self.settings.get("version") != VERSION:
            raise PnmError(f"{self.url} is not a kit model of format {VERSION}; train or export it again")
        self.vocabulary = Vocabulary(**self.settings["vocabulary"])

    @property
    def exported(self) -> bool:
        return bool(self.settings.get("exported"))

    def read(self, name: str) -> bytes:
        url = f"{self.url}/{name}"
        if "://" in url:
            from pnm_ray.files import read_bytes

            return read_bytes(url)
        try:
            return Path(url).expanduser().read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            raise PnmError(f"{url}: no such file") from None

    def _unzipped(self, name: str) -> bytes:
        try:
            return gzip.decompress(self.read(name)) if name.endswith(".gz") else self.read(name)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise PnmError(f"{self.url}/{name} is damaged: {error}") from None

    def json(self, name: str) -> Any:
        try:
            return json.loads(self._unzipped(name))
        except ValueError as error:
            raise PnmError(f"{self.url}/{name} is damaged: {error}") from None

    @cached_property
    def ngrams(self) -> Ngrams | None:
        found = self.settings["ngrams"]
        return Ngrams.unpack(self._unzipped(NGRAMS), found["graphones"], found["sizes"]) if found else None

    @cached_property
    def hints(self) -> dict[str, list[str]]:
        """By word. The file lists each set of hints once, with its words on separate lines."""
        return {word: names for names, words in self.json(HINTS) for word in words.split("\n")}

    @cached_property
    def corrections(self) -> dict[str, list[str]]:
        """The lexicon's readings, the commonest first, of words that the model misreads."""
        return dict(self.json(CORRECTIONS))

    @cached_property
    def lexicon(self) -> dict[str, str]:
        """By word, its pronunciations joined by `|`, the commonest first."""
        return dict(self.json(LEXICON)) if self.settings.get("lexicon") else {}

    def corrected(self, key: str) -> list[Symbols]:
        split = str.split if self.vocabulary.direction == "g2p" else tuple
        return [tuple(split(reading)) for reading in self.corrections.get(key, ())]
