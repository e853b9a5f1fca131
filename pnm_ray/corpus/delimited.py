"""CSV and TSV as spreadsheets and people write them. Every cell is text."""

import csv
import functools
import re
import statistics
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.columns import column_key
from pnm_ray.corpus.lines import NOT_UTF8, Rows, split_lines
from pnm_ray.errors import PnmError

# A cell that a spreadsheet would run as a formula is written behind an apostrophe, and read without it.
FORMULA = r"'*[\t\r ]*(?:=|[-+@](?:.*[A-Za-z]\(|.*\|.*!|[\d.]+[-+*/^]\d+$))"
_HEADER_LINES = 20
_MAX_QUOTED_BYTES = 64 << 20

csv.field_size_limit(sys.maxsize)


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    names: tuple[str, ...]
    space_after_delimiter: bool
    # A lone column that is known to be the text: a delimiter in a row is then part of it.
    whole_lines: bool
    # False for a first line that has none of the names that the job looks for.
    sure: bool = True


def read_header(head: bytes, file_format: str, wanted: Sequence[str], name: str) -> tuple[Dialect, int]:
    """The dialect, and the number of bytes up to the first row.

    The header is the first line with a `wanted` name, if only narrower lines (a title) stand above it.
    Otherwise it is the first line that isn't blank.
    """
    raw, lines = _first_lines(head)
    keys = {column_key(name) for name in wanted}
    candidates: list[Any] = []
    for delimiter in "\t,;|" if file_format == "tsv" else ",;\t|":
        widest, above = 0, 0
        for first, last, cells in _records(lines, Dialect(delimiter, (), True, False)):
            filled = sum(bool(cell.strip()) for cell in cells)
            if not filled or re.fullmatch(r"sep=.\s*", lines[first]):
                continue
            named = any(column_key(cell) in keys for cell in cells)
            if not above or (named and filled > widest):
                candidates.append((not named, first, -len(cells), len(candidates), delimiter, last, cells))
            widest, above = max(widest, filled), above + 1
    if not candidates:
        return Dialect(",", (), False, False), len(head)
    unnamed, first, _, _, delimiter, last, cells = min(candidates)
    if "\ufffd" in "".join(cells):
        raise PnmError(f"{name}, line {first + 1}: {NOT_UTF8}")
    prose = any(len(cell.split()) > 3 or cell.rstrip().endswith((".", "!", "?")) for cell in cells)
    if unnamed and (prose or (wanted and len(cells) == 1)):
        raise doubtful_header(name, lines[first].strip())
    spaced = len(cells) > 1 and lines[first].count(delimiter + " ") >= len(cells) - 1
    dialect = Dialect(delimiter, _unique_names(cells), spaced, len(cells) == 1 and not unnamed, not unnamed)
    return dialect, min(sum(len(line) + 1 for line in raw[:last]), len(head))


def doubtful_header(name: str, line: str) -> PnmError:
    return PnmError(
        f"the first line of {name} does not look like a header: {line[:80]!r}. If it is a row, give --no-header;"
        " if it is a header, name the column with its option, such as --text-column;"
        " or read whole lines with --input-format text"
    )


def _first_lines(head: bytes) -> tuple[list[bytes], list[str]]:
    raw = head.split(b"\n", _HEADER_LINES)[:_HEADER_LINES]
    return raw, [line.decode("utf-8-sig", errors="replace") + "\n" for line in raw]


def headerless_dialect(head: bytes, file_format: str) -> Dialect:
    """The columns are `column_1` and so on. A lone one is `text`."""
    lines = _first_lines(head)[1]
    for delimiter in "\t" if file_format == "tsv" else "\t,;|":
        records = _records(lines, Dialect(delimiter, (), True, False))
        widths = [len(cells) for _, _, cells in records if any(map(str.strip, cells))]
        if widths and statistics.mode(widths) > 1 and widths[0] > 1:
            return Dialect(delimiter, _unique_names([""] * statistics.mode(widths)), False, False)
    return Dialect("\t" if file_format == "tsv" else ",", ("text",), False, True)


def holds_table(head: bytes, wanted: Sequence[str]) -> bool:
    """Whether a text file is really a table, such as Excel's "Unicode text": it has a header, or tabs throughout."""
    lines = [line.strip() for line in _first_lines(head[: 1 << 16])[1] if line.strip()]
    rows = [line.split("\t") for line in lines]
    keys = {column_key(name) for name in wanted}
    # Prose has commas too, so with them only a first line of bare names counts.
    names = re.split("[,;|]", lines[0]) if lines and re.fullmatch(r"[\w,;|]+", lines[0]) else []
    if any(len(row) > 1 and keys.intersection(map(column_key, row)) for row in [names, *rows]):
        return True
    return len(rows) > 1 and len(rows[0]) > 1 and all(len(row) == len(rows[0]) for row in rows)


def _unique_names(cells: list[str]) -> tuple[str, ...]:
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names.append(name)
    return tuple(names)


def _records(lines: list[str], dialect: Dialect, complete: bool = True) -> Iterator[tuple[int, int, list[str]]]:
    """Each record's first line, the line after its last, and its cells.

    Where quoting is broken, the quotes of that one line are text, so that it cannot swallow the rows below.
    Unless the lines are `complete`, stop before a quote that is still open at their end.
    """
    first = 0
    while first < len(lines):
        base = first
        remaining = map(lines.__getitem__, range(base, len(lines)))
        reader = csv.reader(
            remaining, delimiter=dialect.delimiter, skipinitialspace=dialect.space_after_delimiter, strict=True
        )
        try:
            for cells in reader:
                last = base + reader.line_num
                if last - first > 1 and _are_separate_rows(lines[first:last], cells, dialect):
                    break
                yield first, last, cells
                first = last
        except csv.Error as error:
            if not complete and "unexpected end of data" in str(error):
                return
        if first < len(lines):
            yield first, first + 1, _split_leniently(lines[first], dialect.delimiter)
            first += 1


def _are_separate_rows(lines: list[str], cells: list[str], dialect: Dialect) -> bool:
    """Whether two stray quotes, rather than a quoted line break, joined these lines. Many TSVs never quote."""
    width = len(dialect.names)
    full_rows = width > 1 and all(line.count(dialect.delimiter) >= width - 1 for line in lines)
    return full_rows and (dialect.delimiter == "\t" or len(cells) != width)


def _split_leniently(line: str, delimiter: str) -> list[str]:
    mark = re.escape(delimiter)
    cells = re.findall(rf'(?:"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}', line.rstrip("\r\n") + delimiter)
    return [quoted.replace('""', '"') or bare for quoted, bare in cells]


def last_record_end(dialect: Dialect, data: bytes) -> int:
    """Where the last whole record ends, in data that starts at a record and may stop inside one."""
    data = data[: data.rfind(b"\n") + 1]
    if b'"' not in data:
        return len(data)
    lines = [line + "\n" for line in data.decode("latin-1").split("\n")[:-1]]
    whole = max((last for _, last, _ in _records(lines, dialect, complete=False)), default=0)
    if not whole and len(data) > _MAX_QUOTED_BYTES // 2:
        whole = 1
    return len(data) - sum(map(len, lines[whole:]))


def parse_delimited(block: bytes, dialect: Dialect) -> Rows:
    """Short rows are filled with nulls. Empty rows are left out, except where they are a lone column's empty cell."""
    line_array, bad_lines = split_lines(block)
    lines = line_array.to_pylist()
    width = len(dialect.names)
    starts: list[int] = []
    records: list[Sequence[str | None]] = []
    errors = {}
    for first, last, cells in _records(lines, dialect):
        if width > 1 and not any(map(str.strip, cells)):
            continue
        if bad_lines and any(line in bad_lines for line in range(first, last)):
            errors[len(records)] = NOT_UTF8
        if len(cells) == width:
            records.append(cells)
        elif len(cells) < width:
            records.append([*(cells or [""]), *[None] * width][:width])
        elif dialect.whole_lines:
            records.append(["".join(lines[first:last]).rstrip("\r\n")])
        else:
            if any(map(str.strip, cells[width:])):
                shown = lines[first].rstrip()[:200]
                errors[len(records)] = f"too many fields: {len(cells)} under a header of {width}, in {shown!r}"
            records.append(cells[:width])
        starts.append(first)
    columns = zip(*records, strict=True) if records else [()] * width
    arrays = map(_without_formula_guards, map(functools.partial(pa.array, type=pa.string()), columns))
    return Rows(dict(zip(dialect.names, arrays, strict=True)), np.array(starts, np.int64), errors)


def _without_formula_guards(cells: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(cells, "'")).as_py():
        return cells
    return pc.replace_substring_regex(cells, f"(?s)^'({FORMULA})", r"\1", max_replacements=1)
