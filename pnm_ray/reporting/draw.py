"""One row as a picture: its spectrogram, words and phones."""

import dataclasses
import io
import itertools
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from pnm_ray.alignment.records import NOISE, PAUSE, AlignedWord, Alignment, Gap
from pnm_ray.alignment.results import ResultRow, Results
from pnm_ray.audio.clip import SAMPLE_RATE, Clip, has_audio_ending
from pnm_ray.audio.reader import AudioReader
from pnm_ray.corpus.ownership import OwnedFile
from pnm_ray.errors import PnmError, RowError, require_extra

PICTURE_FORMATS = ("png", "svg", "pdf")
MAX_SECONDS = 120
_DEFAULT_SECONDS = 20
_INCHES_PER_SECOND = 3.2
_LINE_SECONDS = 6
_WINDOW, _HOP, _RANGE_DB = 128, 32, 65
_MOST_UNSPOKEN_SHOWN = 6
_LABEL_BOX = {"facecolor": "white", "alpha": 0.85, "linewidth": 0, "pad": 2}
_WIDE_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Hiragino Sans",
    "PingFang SC",
    "Microsoft YaHei",
    "Malgun Gothic",
)


def draw(
    output: str,
    picture: str,
    *,
    row: int | None = None,
    row_id: str | None = None,
    start: float | None = None,
    end: float | None = None,
    audio_root: str | None = None,
) -> list[str]:
    """Draw a row of `pnm align`'s `output`: the first, that of a number or that of an id. Returns notes."""
    require_extra("plot", "matplotlib")
    picture_format = picture.rpartition(".")[2].lower()
    if picture_format not in PICTURE_FORMATS:
        raise PnmError(f"PICTURE must end in {', '.join(PICTURE_FORMATS)}")
    if has_audio_ending(output):
        raise PnmError(f"{output} is audio; run `pnm align` on it first, and draw that command's OUTPUT")
    target = OwnedFile(picture, [output])
    results = Results(output, audio_root)
    found = _find(results, row, row_id)
    if found.alignment is None or found.clip is None:
        raise PnmError(f"row {found.number} has no alignment: {found.error or 'its audio is not in the table'}")
    part = _part(found.clip, found.alignment, start, end)
    try:
        samples = _read(part, found.clip, AudioReader(results.options.get("allow_private_urls", False)))
    except RowError as error:
        raise PnmError(f"{error}; --audio-root says where relative paths start") from None
    title = f"{found.labels.get('id') or found.clip.name.rpartition('/')[2]}: score {found.alignment.score:.2f}"
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = _figure(title, samples, part.offset, found.alignment)
        figure.savefig(buffer := io.BytesIO(), format=picture_format)
    target.write(buffer.getvalue())
    notes = []
    shown_end = part.offset + len(samples) / SAMPLE_RATE
    if end is None and any((word.start or 0) > shown_end for word in found.alignment.words):
        notes.append(f"drew {part.offset:g} to {shown_end:g} s; choose another part with --start and --end")
    if any("missing from" in str(warning.message) for warning in caught):
        notes.append("no installed font has some of the characters; install Noto Sans CJK")
    return notes


def _find(results: Results, number: int | None, row_id: str | None) -> ResultRow:
    if number is not None and row_id is not None:
        raise PnmError("give --row or --id, not both")
    count = 0
    for row in results.rows():
        count = row.number
        if row.labels.get("id") == row_id if row_id is not None else row.number == (1 if number is None else number):
            return row
    wanted = f"the id {row_id!r}" if row_id is not None else f"the number {1 if number is None else number}"
    raise PnmError(f"none of the {count:,} rows, counted from 1, has {wanted}")


def _part(clip: Clip, alignment: Alignment, start: float | None, end: float | None) -> Clip:
    if start is None:
        first = next((word.start for word in alignment.words if word.start is not None), clip.offset)
        start = clip.offset if end is not None or first < clip.offset + _LINE_SECONDS else first - 1
    if end is None:
        end = min(start + _DEFAULT_SECONDS, math.inf if clip.duration is None else clip.offset + clip.duration)
    if not 0 <= start < end <= start + MAX_SECONDS:
        raise PnmError(f"cannot draw {start:g} to {end:g} s; choose up to {MAX_SECONDS} s with --start and --end")
    return dataclasses.replace(clip, offset=start, duration=end - start)


def _read(part: Clip, clip: Clip, reader: AudioReader) -> np.ndarray:
    """As much of `part` as the recording holds."""
    info = reader.info(dataclasses.replace(clip, duration=1))
    left = info.frames / info.rate - part.offset
    if left * SAMPLE_RATE < _WINDOW:
        raise PnmError(f"the recording ends at {info.frames / info.rate:,.2f} s, before --start")
    return reader.read(dataclasses.replace(part, duration=min(left, part.duration or left)))


def _figure(title: str, samples: np.ndarray, offset: float, alignment: Alignment) -> Any:
    """In lines of a few seconds, like a score, so that a phone always has room for its name."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.font_manager import fontManager

    seconds = len(samples) / SAMPLE_RATE
    lines = math.ceil(seconds / _LINE_SECONDS)
    span = seconds / lines
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(np.diff(samples), _WINDOW // 2 + 1), _WINDOW)[::_HOP]
    levels = 20 * np.log10(np.abs(np.fft.rfft(frames * np.hanning(_WINDOW), 2 * _WINDOW)).T + 1e-9)
    fonts = ["DejaVu Sans", *sorted(set(_WIDE_FONTS) & set(fontManager.get_font_names()))]
    unspoken = list(_unspoken_runs(alignment.words, offset))
    # A dollar sign is not the start of a formula.
    with matplotlib.rc_context({"text.parse_math": False, "font.family": fonts}):
        figure = Figure((max(8, _INCHES_PER_SECOND * span), 3 * lines + 0.4), layout="constrained")
        figure.suptitle(title)
        for line, axes in enumerate(figure.subplots(lines, squeeze=False)[:, 0]):
            start, end = offset + line * span, offset + (line + 1) * span
            shown = np.array_split(levels, lines, axis=1)[line]
            limits = {"vmin": levels.max() - _RANGE_DB, "vmax": levels.max()}
            axes.imshow(shown, "Greys", aspect="auto", origin="lower", extent=(start, end, 0, 8), **limits)
            _tier(axes, [word[:4] for word in alignment.words], start, end, -1.5, 11)
            _untranscribed(axes, alignment.gaps or (), start, end)
            _unspoken(axes, unspoken, start, end)
            _tier(axes, [phone[:3] for phone in alignment.phones], start, end, -3, 7)
            axes.set(xlim=(start, end), ylim=(-3 if alignment.phones else -1.5, 8), yticks=range(0, 9, 2))
            axes.set(ylabel="kHz", xlabel="seconds" if line == lines - 1 else None)
            axes.ticklabel_format(axis="x", useOffset=False)
    return figure


def _tier(axes: Any, items: Iterable[Any], start: float, end: float, bottom: float, size: int) -> None:
    """A word's colour runs from red to green with its score."""
    from matplotlib import colormaps
    from matplotlib.patches import Rectangle

    for label, first, last, *score in items:
        if first is None or last < start or first > end:
            continue
        colour = colormaps["RdYlGn"](float(score[0]), 0.45) if score else "white"
        axes.add_patch(Rectangle((first, bottom), last - first, 1.5, facecolor=colour, edgecolor="0.3", linewidth=0.6))
        middle = (max(first, start) + min(last, end)) / 2
        axes.text(middle, bottom + 0.75, label, ha="center", va="center", size=size, clip_on=True)
        if score:
            axes.vlines([first, last], 0, 8, "tab:blue", linewidth=0.6)


def _untranscribed(axes: Any, gaps: Iterable[Gap], start: float, end: float) -> None:
    for first, last, kind in gaps:
        if kind != PAUSE and last > start and first < end:
            colour, label = ("0.5", "noise") if kind == NOISE else ("tab:purple", "untranscribed speech")
            axes.axvspan(first, last, color=colour, alpha=0.2, linewidth=0)
            # Upright, so that it fits the shortest.
            place = {"x": (max(first, start) + min(last, end)) / 2, "y": 4, "rotation": 90}
            axes.text(**place, s=label, ha="center", va="center", color=colour, weight="bold", bbox=_LABEL_BOX)


def _unspoken_runs(words: Sequence[AlignedWord], start: float) -> Iterator[tuple[float, str]]:
    """Each run of words without times, at the end of the word before it."""
    time = next((word.start for word in words if word.start is not None), start)
    for is_unspoken, group in itertools.groupby(words, lambda word: word.start is None):
        run = list(group)
        if is_unspoken:
            more = f" … ({len(run):,} words)" * (len(run) > _MOST_UNSPOKEN_SHOWN)
            yield time, " ".join(word.word for word in run[:_MOST_UNSPOKEN_SHOWN]) + more
        else:
            time = run[-1].end or time


def _unspoken(axes: Any, runs: Iterable[tuple[float, str]], start: float, end: float) -> None:
    shown = [(time, words) for time, words in runs if start <= time <= end + 1e-3]
    for number, (time, words) in enumerate(shown):
        axes.vlines(time, -1.5, 8, "tab:red", linewidth=1.5)
        side = "left" if time < (start + end) / 2 else "right"
        height = 7.3 - 1.2 * (number % 3)
        axes.text(time, height, f"not spoken: {words}", ha=side, va="center", color="tab:red", size=9, bbox=_LABEL_BOX)
