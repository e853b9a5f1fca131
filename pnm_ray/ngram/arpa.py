"""The ARPA text format, as KenLM and SRILM write it. Arrow does the parsing, so large files load quickly."""

import itertools
import re
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.ngram.model import MARKERS, NEVER, UNKNOWN, NgramModel, arrange

_NATS = -np.log(10)
# For `<unk>`, in a file without it.
_UNKNOWN_COST = 18.0
_HEADING = re.compile(rb"\\(?:(\d+)-grams:|end\\)")
_DATA = re.compile(rb"\\data\\\s+ngram\s+1\s*=\s*\d")
_BLOCK_BYTES = 32 << 20


def read(data: pa.Buffer) -> NgramModel:
    """Raises `ValueError` that says what is wrong. Words are put in lower case, and their capitals noted."""
    text = memoryview(data)
    # Some tools explain the format, with its headings, before the data.
    start = _DATA.search(text)
    text = text[start.start() if start else 0 :]
    headings = list(_HEADING.finditer(text))
    if len(headings) < 2 or headings[0][1] != b"1":
        raise ValueError("it has no \\1-grams: section followed by another or by \\end\\")
    if headings[-1][1]:
        raise ValueError("it stops before \\end\\")
    promised = dict(re.findall(rb"ngram\s+(\d+)\s*=\s*(\d+)", bytes(text[: headings[0].start()])))
    ngrams, numbers = [], []
    for order, (heading, following) in enumerate(itertools.pairwise(headings), 1):
        section = text[heading.end() : following.start()]
        if order == 1:
            names = [name for block in _blocks(section) for name in _fields(block, 1)[0][0].to_pylist()]
            written = list(dict.fromkeys([*MARKERS, *map(str.lower, names)]))
            places = {name: place for place, name in enumerate(written)}
            known, ids = pa.array(names), np.array([places[name.lower()] for name in names], np.int32)
        rows, costs = [], []
        for block in _blocks(section):
            columns, found = _fields(block, order)
            rows.append(np.column_stack([ids[_places(column, known)] for column in columns]))
            costs.append(found)
        ngrams.append(np.concatenate(rows))
        numbers.append(np.concatenate(costs, axis=1))
        if heading[1] != b"%d" % order or int(promised.get(heading[1], -1)) != len(ngrams[-1]):
            raise ValueError(f"its header does not promise the {len(ngrams[-1]):,} {order}-grams that it has")
    if len(written) - len(MARKERS) < sum(name.lower() not in MARKERS for name in names):
        # Of n-grams that differ only in case, the likeliest comes last, and stands.
        orders = [np.argsort(-costs[0], kind="stable") for costs in numbers]
        names = [names[at] for at in orders[0]]
        ngrams = [rows[order] for rows, order in zip(ngrams, orders, strict=True)]
        numbers = [costs[:, order] for costs, order in zip(numbers, orders, strict=True)]
    model = assemble(written, ngrams, numbers)
    if any(name.islower() and name not in MARKERS for name in names):
        model.capitals = {word: name for word, name in {name.lower(): name for name in names}.items() if word != name}
    return model


def assemble(words: list[str], ngrams: list[np.ndarray], numbers: list[np.ndarray]) -> NgramModel:
    """A model from each order's rows of word ids, and their costs and back-off costs."""
    levels, places = arrange(len(words), ngrams[1:])
    levels[0].cost[: len(MARKERS)] = (_UNKNOWN_COST, NEVER, 0)
    for order, (level, place) in enumerate(zip(levels, [ngrams[0][:, 0], *places], strict=True), 1):
        if order > 1 and len(np.unique(place)) < len(level.word):
            # Pruning can leave an n-gram without its history, which then costs what backing off gives.
            rows = NgramModel(words, levels).ngrams(order)
            lower = NgramModel(words, levels[: order - 1]).costs(rows[:, 1:])
            level.cost[:] = levels[order - 2].backoff[level.history] + lower
        level.cost[place], level.backoff[place] = np.clip(numbers[order - 1], -NEVER, NEVER)
    # SRILM and KenLM give `<unk>` no probability when the vocabulary is closed.
    if levels[0].cost[UNKNOWN] >= NEVER:
        levels[0].cost[UNKNOWN] = _UNKNOWN_COST
    return NgramModel(words, levels)


def _blocks(section: memoryview) -> Any:
    start = 0
    while start < len(section):
        line_end = re.compile(rb"\n").search(section, start + _BLOCK_BYTES)
        end = line_end.end() if line_end else len(section)
        yield section[start:end]
        start = end


def _fields(block: memoryview, order: int) -> tuple[list[pa.Array], np.ndarray]:
    """The columns of words, and the costs above the back-off costs."""
    lines = pc.ascii_trim_whitespace(pc.split_pattern(pa.array([bytes(block)]).cast(pa.string()), "\n").flatten())
    lines = lines.filter(pc.not_equal(lines, ""))
    fields = pc.ascii_split_whitespace(lines)
    offsets, values = fields.offsets.to_numpy(), fields.values
    starts, extra = offsets[:-1], np.diff(offsets) - order
    if (wrong := np.flatnonzero((extra < 1) | (extra > 2))).size:
        raise ValueError(f"{lines[wrong[0]].as_py()[:80]!r} is not a {order}-gram")
    numbers = np.zeros((2, len(starts)), np.float32)
    numbers[0] = values.take(starts).cast(pa.float32()).to_numpy()
    numbers[1, extra == 2] = values.take(starts[extra == 2] + order + 1).cast(pa.float32()).to_numpy()
    if np.isnan(numbers).any():
        raise ValueError(f"a {order}-gram's probability is not a number")
    return [values.take(starts + at) for at in range(1, order + 1)], numbers * np.float32(_NATS)


def _places(column: pa.Array, known: pa.Array) -> np.ndarray:
    places = pc.index_in(column, known)
    if places.null_count:
        raise ValueError(f"the word {column.filter(places.is_null())[0].as_py()!r} is not among its 1-grams")
    return np.asarray(places)


def write(model: NgramModel) -> bytes:
    words = pa.array(model.words, pa.large_string())
    counts = "".join(f"ngram {order}={len(level.word)}\n" for order, level in enumerate(model.levels, 1))
    parts: list[Any] = [f"\\data\\\n{counts}".encode()]
    for order, level in enumerate(model.levels, 1):
        fields = [_logarithms(level.cost), _join([words.take(column) for column in model.ngrams(order).T], " ")]
        if order < model.order:
            fields.append(_logarithms(level.backoff))
        lines = _join([_join(fields, "\t"), pa.scalar("", pa.large_string())], "\n")
        size = pc.sum(pc.binary_length(lines), min_count=0).as_py()
        parts += [f"\n\\{order}-grams:\n".encode(), lines.buffers()[2][:size] if size else b""]
    return b"".join([*parts, b"\n\\end\\\n"])


def _logarithms(costs: np.ndarray) -> pa.Array:
    return pa.array(np.round(costs.astype(np.float64) / _NATS, 5) + 0.0).cast(pa.large_string())


def _join(columns: list[Any], separator: str) -> pa.Array:
    return pc.binary_join_element_wise(*columns, pa.scalar(separator, pa.large_string()))
