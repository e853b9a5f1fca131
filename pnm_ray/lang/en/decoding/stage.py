"""Decoding English, from phones in any format or from CTC logits."""

import contextlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.decoding.logits.cells import cells_of, logits_in
from pnm_ray.decoding.logits.files import ArrayFiles
from pnm_ray.decoding.logits.slots import likeliest_order, read_logits
from pnm_ray.decoding.stage import DecodeStage, chosen_settings
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import RowError
from pnm_ray.lang.en import ENGLISH
from pnm_ray.lang.en.decoding.errors import error_model
from pnm_ray.lang.en.decoding.lexicon import build_lexicon, default_lexicon, default_model
from pnm_ray.lang.en.decoding.speller import spell
from pnm_ray.ngram.files import load_model
from pnm_ray.phones import parse_ids
from pnm_ray.search.channel import Heard
from pnm_ray.search.decoder import Decoder

_JUDGED_ROWS = 32


def judge_class_order(columns: Iterable[pa.ChunkedArray]) -> str | None:
    """By the first rows. None if they hold no logits."""
    files, trials, seen = ArrayFiles(), [], 0
    for column in columns:
        for cell in cells_of(column.slice(0, _JUDGED_ROWS).drop_null()):
            with contextlib.suppress(RowError):
                trials.append(logits_in(cell, files))
        if (seen := seen + len(column)) >= _JUDGED_ROWS:
            break
    found = [logits for logits in trials if logits is not None]
    return likeliest_order(found, default_lexicon()) if found else None


class EnglishDecodeStage(DecodeStage):
    def __init__(self, task: DecodeTask) -> None:
        lm = load_model(task.lm, "en").opened() if task.lm else default_model()
        own = ENGLISH.own_lexicon(task.lexicon)
        lexicon = build_lexicon(lm, own, task.closed_vocabulary) if task.lm or own else default_lexicon()
        speller = None if task.closed_vocabulary else spell
        super().__init__(task, Decoder(lexicon, lm, error_model(), speller, chosen_settings(task)))
        self._files = ArrayFiles()

    def cells(self, column: pa.ChunkedArray) -> list[Any]:
        return cells_of(column)

    def read(self, value: Any) -> bytes | Heard:
        logits = logits_in(value, self._files)
        if logits is not None:
            # Rows from a pipe or a Ray dataset cannot be looked at beforehand.
            return read_logits(logits, self.task.class_order or likeliest_order([logits], self.decoder.lexicon))
        if isinstance(value, np.ndarray):
            value = (value.astype(np.int64) if value.dtype.kind == "f" else value).tolist()
        return bytes(parse_ids(value if isinstance(value, str | list) else str(value)))
