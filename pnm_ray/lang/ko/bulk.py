"""Korean's `phonemes` column without a Python object for each word.

One running word in six is a form never seen before, so the usual cache of words costs more than it saves. Here plain
Hangul is read as arrays, and only the stretches that need more go through the labeller.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray.buffers import int_array, int_values, string_array, string_parts, strings_of
from pnm_ray.lang.ko.context import DEPENDENT_STARTS, WITH_L
from pnm_ray.lang.ko.hangul import HangulReader
from pnm_ray.phones import Notation
from pnm_ray.task import ERROR
from pnm_ray.text.arrays import offsets_of

_MARKS = ".,:;!?()\"'“”‘’…"
# A chunk that may bear on a plain one after it, or before it: a number, a range's mark, or more white space.
_REACHES_ON, _REACHES_BACK = r"(?:^|[\pN\pZ\pC])$", r"^(?:$|[~〜\pZ\pC])"
_IS_DEPENDENT = np.isin(np.arange(0x10000), list(map(ord, DEPENDENT_STARTS)))
_ENDS_IN_L = np.isin(np.arange(0x10000), list(map(ord, WITH_L)))


def label_in_bulk(
    texts: pa.Array, reader: HangulReader, notation: Notation, label: Callable[[pa.Array], pa.Table]
) -> pa.Table:
    """What `label` would give for `texts`."""
    space, word_end, nothing = strings_of([" ", notation.word_end, ""])
    rows = pc.split_pattern(pc.fill_null(texts, nothing), " ")
    row_bounds = int_values(rows.offsets) - int_values(rows.offsets)[0]
    encoded = rows.flatten().dictionary_encode()
    distinct, chunks = encoded.dictionary, int_values(encoded.indices)
    words = pc.utf8_trim(distinct, _MARKS)
    is_plain = _truths(pc.match_substring_regex(words, "^[가-힣]+$"))
    plain_runs = pc.binary_join_element_wise(reader.runs(words.filter(_mask(is_plain))), word_end, nothing)

    # A stretch is chunks that must be read together. One that is not plain is a stretch even alone.
    is_linked = np.append(False, _links(distinct, is_plain, chunks))[: len(chunks)]
    is_linked[row_bounds[row_bounds < len(chunks)]] = False
    in_stretch = np.flatnonzero(~is_plain[chunks] | is_linked | np.roll(is_linked, -1))
    firsts = np.flatnonzero(~is_linked[in_stretch])
    parts = distinct.take(int_array(chunks[in_stretch]))
    read = label(pc.binary_join(pa.ListArray.from_arrays(int_array(np.append(firsts, len(parts))), parts), space))
    phones, skipped = read["phonemes"].combine_chunks(), read["skipped"].combine_chunks()
    ended = pc.binary_join_element_wise(phones, word_end, space)
    stretch_runs = pc.if_else(pc.equal(phones, nothing), nothing, ended)

    # The runs are the plain words', then the stretches', then an empty one.
    runs = (np.cumsum(is_plain) - 1)[chunks]
    runs[in_stretch] = len(plain_runs) + len(stretch_runs)
    runs[in_stretch[firsts]] = len(plain_runs) + np.arange(len(firsts))
    offsets, data = string_parts(pa.concat_arrays([plain_runs, stretch_runs, strings_of([""])]).take(int_array(runs)))
    lines = pc.binary_slice(string_array(offsets[row_bounds], data).view(pa.binary()), 0, -notation.surplus)
    skip_bounds = offsets_of(int_values(skipped.value_lengths()))[np.searchsorted(in_stretch[firsts], row_bounds)]
    skips = pa.ListArray.from_arrays(int_array(skip_bounds), skipped.flatten())
    return pa.table({"phonemes": lines.view(pa.string()), "skipped": skips, ERROR: pa.nulls(len(texts), pa.string())})


def _links(distinct: pa.Array, is_plain: np.ndarray, chunks: np.ndarray) -> np.ndarray:
    """Whether the reading of each chunk and that of the next may depend on one another."""
    offsets, data = string_parts(distinct)
    is_filled = offsets[1:] > offsets[:-1]
    first, last = _syllables_at(data, offsets[:-1]) * is_filled, _syllables_at(data, offsets[1:] - 3) * is_filled
    is_other, always = ~is_plain, np.ones_like(is_plain)
    others = np.flatnonzero(is_other)
    reaches_on, reaches_back = np.zeros((2, len(is_plain)), bool)
    for reaches, pattern in (reaches_on, _REACHES_ON), (reaches_back, _REACHES_BACK):
        reaches[others] = _truths(pc.match_substring_regex(distinct.take(int_array(others)), pattern))
    # A bit for each reason, set in a chunk that may be its left side and in one that may be its right side.
    reasons = [
        (reaches_on, always),
        (always, reaches_back),
        (is_other | (last == ord("제")), is_other),
        (is_other | _ENDS_IN_L[last], _IS_DEPENDENT[first]),
    ]
    left, right = (np.packbits(np.column_stack(side), axis=1)[:, 0] for side in zip(*reasons, strict=True))
    return left[chunks[:-1]] & right[chunks[1:]] != 0


def _syllables_at(data: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The Hangul syllable whose UTF-8 begins at each place, or 0."""
    padded = np.append(data, np.zeros(3, np.uint8))
    lead, middle, low = (padded[places + step].astype(np.int32) for step in range(3))
    codes = (lead & 0x0F) << 12 | (middle & 0x3F) << 6 | low & 0x3F
    return codes * ((lead >> 4 == 0xE) & (codes >= ord("가")) & (codes <= ord("힣")))


def _truths(mask: pa.Array) -> np.ndarray:
    return int_values(mask.cast(pa.int32())) != 0


def _mask(truths: np.ndarray) -> pa.Array:
    return int_array(truths).cast(pa.bool_())
