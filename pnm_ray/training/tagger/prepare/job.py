"""`pnm kit prepare`: read and split the sources, learn the aligners, and run the rest through the shared runner."""

import dataclasses
import hashlib
import io
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from pnm_ray import storage
from pnm_ray.cluster.executor import RayExecutor
from pnm_ray.errors import PnmError
from pnm_ray.files import read_bytes, read_lines, write_json, write_jsonl
from pnm_ray.inventory import Inventory
from pnm_ray.kit.records import DIRECTIONS, MAX_SYMBOLS, Sentence, Symbols, letters, repeats
from pnm_ray.lang.registry import for_training
from pnm_ray.lexicon.entry import Entry
from pnm_ray.run.job import run_job
from pnm_ray.run.options import RunOptions
from pnm_ray.run.train_output import TrainOutput
from pnm_ray.task import ERROR, Task
from pnm_ray.training.tagger import dataset
from pnm_ray.training.tagger.prepare.annotated import is_annotated, read_annotated
from pnm_ray.training.tagger.prepare.conllu import parse_conllu
from pnm_ray.training.tagger.prepare.languages import SHIPPED, read_entries
from pnm_ray.training.tagger.prepare.splits import draw, split_words
from pnm_ray.training.tagger.prepare.tasks import RECORD, RESULT, AnnotateTask, LetterAlignTask

# The "x" of "taxi" is two phones, and the last phone of "laissent" is five letters.
_LONGEST_LABELS = {"g2p": 2, "p2g": 6}
_DEV_SENTENCES = 0.05
_ROW_GROUP = 2048

Run = Callable[[Task, Sequence[Any]], list[str]]


@dataclass(frozen=True, kw_only=True)
class Sources:
    lexicons: Sequence[str]
    language: str | None = None
    # A ready-made split, in place of one by lemma.
    dev_lexicons: Sequence[str] = ()
    test_lexicons: Sequence[str] = ()
    excluded_lexicons: Sequence[str] = ()
    treebanks: Sequence[str] = ()
    dev_treebanks: Sequence[str] = ()
    test_treebanks: Sequence[str] = ()
    texts: Sequence[str] = ()
    text_words: int = 2_000_000
    dev_share: float = 0.02
    test_share: float = 0.04

    def __post_init__(self) -> None:
        if min(self.dev_share, self.test_share) < 0 or self.dev_share + self.test_share >= 1:
            raise PnmError("--dev-share and --test-share must not be negative, and must add up to less than 1")

    def files(self) -> list[str]:
        return [url for value in vars(self).values() if isinstance(value, list | tuple) for url in value]

    def describe(self, encoding: str) -> dict[str, Any]:
        """What decides the result: the options, with each file's digest in place of its name."""
        return {"encoding": encoding} | {
            name: [url if url == SHIPPED else hashlib.sha256(read_bytes(url)).hexdigest()[:16] for url in value]
            if isinstance(value, list | tuple)
            else value
            for name, value in dataclasses.asdict(self).items()
        }


def prepare(sources: Sources, destination: str, options: RunOptions | None = None) -> dict[str, Any]:
    """Write a prepared folder, or finish an earlier run of the same. Returns its counts."""
    options = options or RunOptions()
    job = {"job": "kit prepare", "options": sources.describe(options.encoding), "input": dataset.VERSION}
    entries = _read_lexicons(sources, options.encoding)
    sentences = _read_sentences(sources, options.encoding, entries["train"])
    held = TrainOutput.at(destination).hold(job, options.overwrite, sources.files())
    with held as output, tempfile.TemporaryDirectory(prefix="pnm-kit-") as scratch:
        if summary := output.finished_summary():
            return summary
        output.begin()
        folder = Path(scratch, "prepared")
        folder.mkdir()

        def run(task: Task, records: Sequence[Any]) -> list[str]:
            return _run(task, records, f"{output.url}/_work/{task.name}", options)

        aligners = _learn_aligners(entries["train"])
        write_json(f"{scratch}/aligners.json", aligners)
        counts = _write_lexicons(entries, folder, run, f"{scratch}/aligners.json")
        known = None
        if not for_training(sources.language).annotator():
            known = f"{scratch}/entries.json"
            write_json(known, [tuple(entry) for split in entries.values() for entry in split])
        counts |= _write_sentences(sentences, folder, run, AnnotateTask(language=sources.language, entries=known))
        manifest = {"version": dataset.VERSION, "language": sources.language, "counts": counts, "aligners": aligners}
        write_json(str(folder / dataset.MANIFEST), manifest)
        summary = {"job": "kit prepare", "counts": counts}
        output.publish(folder, summary)
        return summary


def _read_lexicons(sources: Sources, encoding: str) -> dict[str, list[Entry]]:
    every, dev, test, excluded = (
        read_entries(urls, sources.language, encoding)
        for urls in (sources.lexicons, sources.dev_lexicons, sources.test_lexicons, sources.excluded_lexicons)
    )
    shares = 0 if dev else sources.dev_share, 0 if test else sources.test_share
    splits = split_words(every, *shares, {entry.word for entry in (*dev, *test, *excluded)})
    entries = {"train": [], "dev": dev, "test": test}
    for entry in every:
        if entry.word in splits:
            entries[splits[entry.word]].append(entry)
    if not entries["train"]:
        raise PnmError("no word is left to train on; give a --lexicon with words that are not held out")
    return entries


def _read_sentences(sources: Sources, encoding: str, entries: Sequence[Entry]) -> dict[str, list[Sentence]]:
    inventory = Inventory({phone for entry in entries for phone in entry.phones})

    def read(url: str) -> list[Sentence]:
        lines = read_lines(url, encoding)
        return read_annotated(lines, url, inventory) if is_annotated(lines) else parse_conllu(lines, url)

    train, dev, test = (
        [sentence for url in urls for sentence in read(url)]
        for urls in (sources.treebanks, sources.dev_treebanks, sources.test_treebanks)
    )
    dev = dev or [sentence for sentence in train if draw(sentence.text) < _DEV_SENTENCES]
    held_out = {sentence.text for sentence in (*dev, *test)}
    lines = {line.strip() for url in sources.texts for line in read_lines(url, encoding)} - held_out - {""}
    text: list[Sentence] = []
    room = sources.text_words
    for line in sorted(lines, key=lambda line: (draw(line), line)):
        room -= len(line.split())
        if room < 0:
            break
        text.append(Sentence(f"text-{len(text) + 1}", line, []))
    train = [sentence for sentence in train if sentence.text not in held_out]
    return {"train": train, "dev": dev, "test": test, dataset.TEXT: text}


def _learn_aligners(entries: Iterable[Entry]) -> dict[str, Any]:
    from pnm_ray.training.tagger.prepare.em import learn_aligner

    frequencies: dict[tuple[Symbols, Symbols], float] = {}
    for entry in entries:
        pair = tuple(letters(entry.word)), entry.phones
        if max(map(len, pair)) <= MAX_SYMBOLS:
            frequencies[pair] = frequencies.get(pair, 0) + entry.frequency
    if not frequencies:
        raise PnmError(f"every word of the lexicon has over {MAX_SYMBOLS} letters or phones")
    g2p = [pair for pair, frequency in frequencies.items() for _ in range(repeats(frequency))]
    pairs = {"g2p": g2p, "p2g": [(phones, word) for word, phones in g2p]}
    # A script whose letters are syllables needs longer labels.
    spread = -(-sum(len(phones) for _, phones in g2p) // sum(len(word) for word, _ in g2p)) - 1
    longest = _LONGEST_LABELS | {"g2p": _LONGEST_LABELS["g2p"] + spread}
    return {way: learn_aligner(pairs[way], longest[way]).to_json(way) for way in DIRECTIONS}


def _run(task: Task, records: Sequence[Any], work: str, options: RunOptions) -> list[str]:
    if not records:
        return []
    source, result = f"{work}-in.parquet", f"{work}-out"
    # Writing it again would make it another input, whose shards could not be resumed.
    if not storage.stat(source):
        with storage.open_atomic(source) as sink:
            table = pa.table({RECORD: pa.array(map(orjson.dumps, records), pa.string())})
            pq.write_table(table, sink, row_group_size=_ROW_GROUP)
    run_job(
        task, source, result, RunOptions(runner=options.runner, workers=options.workers, gpus=0), cluster=RayExecutor()
    )
    results = []
    for url in sorted(entry.url for entry in storage.list_files(result)):
        if url[len(result) :].startswith("/part-"):
            part = pq.read_table(io.BytesIO(storage.read_bytes(url)), columns=[RESULT, ERROR])
            if errors := part[ERROR].drop_null().to_pylist():
                raise PnmError(f"{task.name} failed: {errors[0]}")
            results += part[RESULT].to_pylist()
    return results


def _merged(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    """A row for each pronunciation of each spelling."""
    rows: dict[tuple[str, Symbols], dict[str, Any]] = {}
    for word, phones, lemma, pos, frequency, morph in entries:
        row = rows.setdefault(
            (word, phones), {"word": letters(word), "ipa": "".join(phones), "phones": " ".join(phones)}
        )
        row.setdefault("lemma", lemma)
        row["pos"] = row.get("pos", {}) | {pos: row.get("pos", {}).get(pos, 0) + frequency}
        row["morph"] = sorted({*row.get("morph", ()), *morph})
    return list(rows.values())


def _write_lexicons(entries: dict[str, list[Entry]], folder: Path, run: Run, aligners: str) -> dict[str, int]:
    rows = {split: _merged(found) for split, found in entries.items()}
    records = [(row["word"], row["phones"].split()) for split in rows.values() for row in split]
    results = map(orjson.loads, run(LetterAlignTask(aligners=aligners), records))
    counts = {}
    for split, found in rows.items():
        aligned = [(row, next(results)) for row in found]
        counts[f"{split} entries"] = len(found)
        for way in DIRECTIONS:
            lines = (row | {"labels": labels[way]} for row, labels in aligned)
            write_jsonl(str(folder / dataset.lexicon_name(way, split)), lines)
            counts[f"{split} entries not aligned for {way}"] = sum(not labels[way] for _, labels in aligned)
    return counts


def _write_sentences(sentences: dict[str, list[Sentence]], folder: Path, run: Run, task: Task) -> dict[str, int]:
    results = iter(
        run(task, [dataset.sentence_to_json(sentence) for split in sentences.values() for sentence in split])
    )
    for split, found in sentences.items():
        with (folder / dataset.sentences_name(split)).open("w", encoding="utf-8") as sink:
            sink.writelines(f"{next(results)}\n" for _ in found)
    return {f"{split} sentences": len(found) for split, found in sentences.items()}
