"""A profile: all that `pnm tune` fits, as a JSON file."""

import base64
import dataclasses
import json
import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from pnm_ray import storage
from pnm_ray.errors import PnmError
from pnm_ray.search.channel import Channel
from pnm_ray.search.confidence import PLAIN_CALIBRATION, SIGNS
from pnm_ray.search.errors import PLACES, ErrorModel
from pnm_ray.search.settings import Settings

FORMAT_VERSION = 1
SEARCH_WEIGHTS = ("lm_weight", "word_cost", "rarity_refund", "rare_word_cost", "new_word_cost")
CHANNEL_WEIGHTS = ("surcharge", "boundary_surcharge", "opening_surcharge", "blank_penalty", "temperature", "weight")
_TABLES = ("placed", "dropped", "inserted")
# A table's costs are stored as bytes, in steps of this many nats.
_STEP = 1 / 16


@dataclass(frozen=True)
class Fusion:
    """How a causal language model joins the search. The defaults fit SmolLM2-135M on the tuning half of the trials."""

    weight: float = 0.66
    # For each unit of `weight`: the n-gram model's weight that is taken back, and a word's and a letter's cost in nats.
    ngram_refund: float = 1.0
    word_cost: float = 0.95
    letter_cost: float = 0.22


@dataclass(frozen=True)
class Profile:
    settings: Settings
    # One for each decoder, in the order of their columns.
    channels: tuple[Channel, ...]
    # The weight of each of the confidences' `SIGNS`.
    calibration: dict[str, float] = field(default_factory=PLAIN_CALIBRATION.copy)
    fusion: Fusion = field(default_factory=Fusion)
    # What it was fitted to: for each decoder "phones" or "logits", and its column.
    kinds: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    def to_json(self, language: str, phones: Sequence[str], usual: ErrorModel | None, report: Any) -> bytes:
        """An error model that is the language's `usual` one is left out."""
        decoders = [
            {"column": column, "input": kind}
            | {name: round(getattr(channel, name), 4) for name in CHANNEL_WEIGHTS}
            | {"errors": None if channel.errors is usual else _packed(channel.errors)}
            for channel, kind, column in zip(self.channels, self.kinds, self.columns, strict=True)
        ]
        record = {
            "format_version": FORMAT_VERSION,
            "language": language,
            "report": report,
            "search": {name: round(getattr(self.settings, name), 4) for name in SEARCH_WEIGHTS},
            "fusion": {}
            if self.fusion == Fusion()
            else {name: round(value, 4) for name, value in vars(self.fusion).items()},
            "confidence": {name: round(value, 4) for name, value in self.calibration.items()},
            "phones": " ".join(phones),
            "decoders": decoders,
        }
        return json.dumps(record, indent=1, ensure_ascii=False).encode() + b"\n"

    @classmethod
    def load(cls, path: str, phones: Sequence[str], settings: Settings, usual: ErrorModel) -> Self:
        """What the file does not give comes from `settings` and the `usual` error model."""
        url = storage.absolute(path)
        if not storage.stat(url):
            raise PnmError(f"no such profile: {path}")
        try:
            record = json.loads(storage.read_bytes(url))
            if record["format_version"] > FORMAT_VERSION:
                raise PnmError(f"{path} was written by a newer pnm; upgrade")
            if record["phones"].split() != list(phones):
                raise PnmError(f"{path} was tuned for the phones of --language {record['language']}")
            decoders = record["decoders"]
            channels = [
                Channel(_unpacked(own["errors"], len(phones) + 2) or usual, **_numbers(own, CHANNEL_WEIGHTS))
                for own in decoders
            ]
            if not channels or min(min(channel.temperature, channel.weight) for channel in channels) <= 0:
                raise ValueError("it needs a decoder, with a temperature and a weight above 0")
            return cls(
                dataclasses.replace(settings, **_numbers(record["search"], SEARCH_WEIGHTS)),
                tuple(channels),
                _numbers(record["confidence"], SIGNS),
                Fusion(**_numbers(record["fusion"], record["fusion"])),
                tuple(own["input"] for own in decoders),
                tuple(own["column"] for own in decoders),
            )
        except (ValueError, KeyError, TypeError, AttributeError, zlib.error) as error:
            raise PnmError(f"{path} is not a profile from `pnm tune`: {error!r}") from None


def _numbers(record: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    numbers = {name: float(record[name]) for name in names}
    if not all(map(math.isfinite, numbers.values())):
        raise ValueError("a weight is not a finite number")
    return numbers


def _packed(errors: ErrorModel) -> dict[str, str]:
    steps = {name: np.clip(np.round(-np.log(getattr(errors, name)) / _STEP), 0, 255) for name in _TABLES}
    return {
        name: base64.b64encode(zlib.compress(table.astype(np.uint8).tobytes())).decode()
        for name, table in steps.items()
    }


def _unpacked(tables: dict[str, str] | None, size: int) -> ErrorModel | None:
    if tables is None:
        return None
    steps = [np.frombuffer(zlib.decompress(base64.b64decode(tables[name])), np.uint8) for name in _TABLES]
    placed, dropped, inserted = (np.exp(-_STEP * table) for table in steps)
    placed = placed.reshape(PLACES, size, size)
    shape = (size, size, size)
    return ErrorModel(placed / placed.sum(axis=2, keepdims=True), dropped.reshape(shape), inserted.reshape(shape))
