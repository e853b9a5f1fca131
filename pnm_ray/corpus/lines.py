"""Plain text: a row for each line."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

NOT_UTF8 = "not UTF-8: name the file's encoding with --encoding"


@dataclass
class Rows:
    """The rows of a block of lines."""

    columns: dict[str, pa.Array | pa.ChunkedArray]
    # For each row, the index of its first line in the block.
    lines: np.ndarray
    # Why a row, by its index, could not be read.
    errors: dict[int, str] = field(default_factory=dict)

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(name, column.type) for name, column in self.columns.items()])


def split_lines(block: bytes) -> tuple[pa.Array, dict[int, str]]:
    """The lines of a block that ends in a line feed, with their endings, and the errors of those that aren't UTF-8."""
    ends = np.flatnonzero(np.frombuffer(block, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0], ends]).astype(np.int32)
    lines = pa.Array.from_buffers(pa.binary(), len(ends), [None, pa.py_buffer(offsets), pa.py_buffer(block)])
    try:
        return lines.cast(pa.string()), {}
    except pa.ArrowInvalid:
        raw = lines.to_pylist()
        texts = [line.decode(errors="backslashreplace") for line in raw]
        bad = {
            index: NOT_UTF8 for index, (line, text) in enumerate(zip(raw, texts, strict=True)) if text.encode() != line
        }
        return pa.array(texts, pa.string()), bad


def parse_text(block: bytes) -> Rows:
    lines, errors = split_lines(block)
    return Rows({"text": pc.ascii_rtrim(lines, "\r\n")}, np.arange(len(lines)), errors)
