"""Lhotse's cuts, or its supervisions with their recordings: a row for each supervision."""

import itertools
from collections.abc import Iterator
from typing import Any

import orjson

from pnm_ray.alignment.inputs.kaldi import recording_columns
from pnm_ray.alignment.inputs.listing import PathFinder, Row, listed_row
from pnm_ray.corpus import streams
from pnm_ray.corpus.discover import InputFile
from pnm_ray.errors import PnmError, RowError

CUTS, SUPERVISIONS, RECORDINGS = "cuts", "supervisions", "recordings"
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, IndexError)


def _lines(file: InputFile) -> Iterator[tuple[int, bytes]]:
    blocks = streams.cut_blocks(streams.open_lines(file)[0], 1 << 16, streams.last_line_end, file.name)
    for number, line in enumerate(itertools.chain.from_iterable(block.splitlines() for block in blocks), 1):
        if line := line.removeprefix(b"\xef\xbb\xbf").strip():
            yield number, line


def manifest_kind(file: InputFile) -> str | None:
    """By the first item. None for any other file."""
    try:
        item = orjson.loads(next(_lines(file))[1]) if file.format in ("json", "jsonl") else None
    except (StopIteration, orjson.JSONDecodeError):
        return None
    if not isinstance(item, dict):
        return None
    if str(item.get("type")).endswith("Cut"):
        return CUTS
    if {"id", "sources", "sampling_rate"} <= item.keys():
        return RECORDINGS
    own = {"text", "channel", "language", "speaker", "gender", "custom", "alignment"}
    return SUPERVISIONS if item.keys() - own == {"id", "recording_id", "start", "duration"} else None


def cut_rows(file: InputFile, find: PathFinder) -> Iterator[Row]:
    for number, line in _lines(file):
        try:
            rows = _rows_of_cut(orjson.loads(line), find)
        except _MALFORMED as error:
            rows = [_malformed("cut", error)]
        yield from (listed_row(file.name, number, **row) for row in rows)


def _rows_of_cut(cut: dict[str, Any], find: PathFinder) -> list[Row]:
    if "recording" not in cut:
        return [{"id": str(cut["id"]), "problem": f"missing audio: this {cut['type']} has no recording of its own"}]
    supervisions = cut.get("supervisions") or [{"id": cut["id"], "start": 0, "duration": cut["duration"]}]
    # A cut's supervisions count time from its start.
    return [_row({"channel": cut.get("channel")} | item, cut["recording"], cut["start"], find) for item in supervisions]


def supervision_rows(file: InputFile, recording_files: list[InputFile], find: PathFinder) -> Iterator[Row]:
    recordings = {}
    for source in recording_files:
        for number, line in _lines(source):
            try:
                recordings[orjson.loads(line)["id"]] = line
            except _MALFORMED:
                raise PnmError(f"line {number} of {source.name} is not a Lhotse recording") from None
    for number, line in _lines(file):
        try:
            item = orjson.loads(line)
            row = _row(item, orjson.loads(recordings.get(item["recording_id"], b"null")), 0, find)
        except _MALFORMED as error:
            row = _malformed("supervision", error)
        yield listed_row(file.name, number, **row)


def _malformed(kind: str, error: Exception) -> Row:
    return {"problem": f"not a Lhotse {kind}: " + (f"it lacks {error}" if isinstance(error, KeyError) else str(error))}


def _row(item: dict[str, Any], recording: dict[str, Any] | None, start: float, find: PathFinder) -> Row:
    names = ("id", "recording_id", "text", "speaker", "gender", "language")
    row: Row = {name: str(item[name]) for name in names if item.get(name) is not None}
    row |= {"offset": round(start + float(item["start"]), 8), "duration": float(item["duration"])}
    if item.get("custom"):
        row["custom"] = orjson.dumps(item["custom"]).decode()
    try:
        if recording is None:
            raise RowError(f"missing audio: the recordings lack {item['recording_id']!r}")
        return row | {"recording_id": str(recording["id"])} | _audio(recording, item.get("channel") or 0, find)
    except RowError as error:
        return row | {"problem": str(error)}


def _audio(recording: dict[str, Any], channel: int | list[int], find: PathFinder) -> Row:
    if changes := {transform["name"] for transform in recording.get("transforms") or ()} - {"Resample", "Volume"}:
        raise RowError(f"transformed recording: pnm does not apply {min(changes)}; align the original")
    channels = channel if isinstance(channel, list) else [channel]
    source = next((source for source in recording["sources"] if channels[0] in source["channels"]), None)
    if source is None:
        raise RowError(f"no such channel: the recording has no source for channel {channels[0]}")
    if source["type"] not in ("file", "url", "command"):
        raise RowError(f"missing audio: pnm cannot read a source of type {source['type']!r}")
    value = source["source"].rstrip(" |") + " |" if source["type"] == "command" else source["source"]
    one_of_several = len(channels) == 1 and len(source["channels"]) > 1
    return {"channel": source["channels"].index(channels[0]) if one_of_several else None} | {
        name: cell for name, cell in recording_columns(value, find).items() if cell is not None
    }
