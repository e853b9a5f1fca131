"""Decoding English, from phones in any format or from CTC logits."""

from typing import Any

import numpy as np
import pyarrow as pa

from pnm_ray.decode.english.errors import error_model
from pnm_ray.decode.english.lexicon import build_lexicon, default_model
from pnm_ray.decode.english.speller import spell
from pnm_ray.decode.lm.files import load_model
from pnm_ray.decode.logits.cells import cells_of, logits_in
from pnm_ray.decode.logits.files import ArrayFiles
from pnm_ray.decode.logits.slots import read_logits
from pnm_ray.decode.search.channel import Heard
from pnm_ray.decode.search.decoder import Decoder
from pnm_ray.decode.stage import DecodeStage, chosen_settings
from pnm_ray.decode.task import DecodeTask
from pnm_ray.label.dictionary import read_lexicon
from pnm_ray.phones import parse_ids


class EnglishDecodeStage(DecodeStage):
    def __init__(self, task: DecodeTask) -> None:
        lm = load_model(task.lm, "en") if task.lm else default_model()
        lexicon = build_lexicon(lm, read_lexicon(task.lexicon), task.closed_vocabulary)
        speller = None if task.closed_vocabulary else spell
        super().__init__(task, Decoder(lexicon, lm, error_model(), speller, chosen_settings(task)))
        self._files = ArrayFiles()

    def cells(self, column: pa.ChunkedArray) -> list[Any]:
        return cells_of(column)

    def read(self, value: Any) -> bytes | Heard:
        logits = logits_in(value, self._files)
        if logits is not None:
            return read_logits(logits, self.task.class_order, self.decoder.lexicon)
        if isinstance(value, np.ndarray):
            value = (value.astype(np.int64) if value.dtype.kind == "f" else value).tolist()
        return bytes(parse_ids(value if isinstance(value, str | list) else str(value)))
