"""The jobs that the kill drills disturb. Each is small, with many shards, so that a kill costs little."""

import json
import re
import tempfile
from collections.abc import Callable
from typing import NamedTuple

import pnm_ray
from benchmarks.align_hmm_measures import read_rows
from benchmarks.harness import PNM, data_dir, read_lines, run_process
from pnm_ray import storage
from pnm_ray.corpus.ownership import stamp_of_bytes
from pnm_ray.folders import copy_folder

# Records hold times, and a killed run may leave a temporary file.
_NOT_RESULTS = re.compile(r"(^|/)(_(?!export/|names\.tsv)|\.)|README\.md|metrics|loss\.png")


class Job(NamedTuple):
    """A command that writes below `folder`, and nowhere else."""

    folder: str
    arguments: tuple[object, ...]

    def files(self) -> list[storage.StoredFile]:
        return storage.outlast_outage(lambda: storage.list_files(self.folder))

    def results(self) -> dict[str, str]:
        """The size and checksum of each file that a user wants, exports included."""
        names = [entry.url[len(self.folder) + 1 :] for entry in self.files()]
        wanted = [name for name in names if not _NOT_RESULTS.search(name)]
        return {name: stamp_of_bytes(storage.read_bytes(f"{self.folder}/{name}")) for name in wanted}

    def committed_shards(self) -> dict[str, str]:
        """The version of each part. A shard that is redone gets a record with another CPU time."""
        versions = {entry.url: entry.version for entry in self.files()}
        parts = (re.fullmatch(r"(.*)/part-(\d{8})\.\w+", url) for url in versions)
        records = [f"{part[1]}/_shards/{part[2]}.json" for part in parts if part]
        return {url: versions[url] for url in records if url in versions}

    def remove_output(self) -> None:
        storage.map_io(storage.remove, [entry.url for entry in self.files()], self.folder)


def _write_lines(url: str, lines: list[str]) -> str:
    storage.write_bytes(url, "".join(line + "\n" for line in lines).encode())
    return url


def label(root: str) -> Job:
    source = _write_lines(f"{root}/turns.txt", read_lines("english/switchboard.txt.gz"))
    return Job(f"{root}/label", ("label", source, f"{root}/label/out.csv", "--words", "--shard-mb", 0.004))


def decode(root: str) -> Job:
    source = _write_lines(f"{root}/phones.txt", pnm_ray.label(read_lines("english/switchboard.txt.gz")[:2000]))
    options = ("--nbest", 3, "--submission", f"{root}/decode/submission.csv", "--shard-mb", 0.003)
    return Job(f"{root}/decode", ("decode", source, f"{root}/decode/out", *options))


def _manifest(root: str) -> str:
    rows = []
    for number, clip in enumerate(read_rows(data_dir() / "speech/librispeech_test.jsonl")[:40]):
        url = f"{root}/audio/{number}.{clip['path'].rpartition('.')[2]}"
        storage.write_bytes(url, storage.read_bytes(clip["path"]))
        rows.append(json.dumps({"audio_filepath": url, "text": clip["text"]}))
    return _write_lines(f"{root}/manifest.jsonl", rows)


def align(root: str) -> Job:
    options = ("--export", "textgrid,ctm,srt,lhotse", "--shard-mb", 0.0001)
    return Job(f"{root}/align", ("align", _manifest(root), f"{root}/align/out", *options))


def segment(root: str) -> Job:
    run_process(*PNM, "align", _manifest(root), f"{root}/to-cut", "--runner", "local", "--shard-mb", 0.0001)
    options = ("--layout", "nemo", "--shard-mb", 0.002)
    return Job(f"{root}/segment", ("segment", f"{root}/to-cut", f"{root}/segment/out", *options))


def train(root: str) -> Job:
    from tests.sft.tiny import build_tiny_qwen3, sentences

    with tempfile.TemporaryDirectory() as folder:
        copy_folder(build_tiny_qwen3(folder), f"{root}/base")
    source = _write_lines(f"{root}/sentences.txt", sentences(400))
    settings = ("checkpoint_seconds=0", "precision=fp32", "batch_size=4", "held_out_sentences=3")
    options = ["--model", f"{root}/base", "--max-steps", 40, "--workers", 2]
    options += [item for setting in settings for item in ("--set", setting)]
    return Job(f"{root}/train", ("train", source, f"{root}/train/out", *options))


JOBS: dict[str, Callable[[str], Job]] = {job.__name__: job for job in (label, decode, align, segment, train)}
