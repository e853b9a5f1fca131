"""The work that `benchmarks.interfaces` times: each command, and each language's label, decode and align."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import pnm_ray
from benchmarks.align_hmm_measures import read_rows
from benchmarks.harness import PNM, data_dir, read_lines, read_records, run_process

Rows = list[dict[str, Any]]


class Case(NamedTuple):
    """Work on some rows, which are written to `source`, a JSON Lines file."""

    rows: Rows
    # The command's arguments, given `source` and a path for its output that has no ending yet.
    arguments: Callable[[Path, Path], tuple[object, ...]]
    # The same through Python, given the rows too. None where there is no such function.
    call: Callable[[Rows, Path, Path], Any] | None = None
    # Turns `source` into the command's real input, untimed.
    prepare: Callable[[Path], Path] = lambda source: source


def write_rows(path: Path, rows: Rows) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def column(rows: Rows, name: str) -> list[Any]:
    return [row[name] for row in rows]


def sentences(tag: str) -> list[str]:
    """Real text that does not repeat."""
    code = tag.partition("-")[0]
    if code == "en":
        return [line for line in read_lines("english/switchboard.txt.gz") if line.strip()]
    names = {"fr": "french/fr_pud-ud-test.conllu.gz", "ja": "languages/ja/jsut_kana.yaml.gz"}
    text = "\n".join(read_lines(names.get(code, f"languages/{code}/treebank.conllu.gz")))
    return re.findall(r"(?m)^(?:# text =|  text_level0:) (.+)$", text)[:1000]


def clips(tag: str) -> Rows:
    found = [row for row in read_rows(data_dir() / "speech/common_voice.jsonl") if tag.startswith(row["language"])]
    return [{"audio_filepath": row["path"], "text": row["text"]} for row in found[:60]]


def _row_job(job: str, rows: Rows, **options: object) -> Case:
    flags = [item for name, value in options.items() for item in (f"--{name}", value)]
    return Case(
        rows,
        lambda source, output: (job, source, output, *flags),
        lambda some, *_: getattr(pnm_ray, job)(*(column(some, name) for name in some[0]), **options),
    )


def language_cases(language: dict[str, Any], folder: Path) -> Iterator[tuple[str, Case]]:
    tag, texts = language["tag"], sentences(language["tag"])
    rows = [{"text": text} for text in texts]
    yield "label", _row_job("label", rows, language=tag)
    options = {"language": tag}
    if not language["language_model"]:
        options["lm"] = str(folder / f"{tag}.npz")
        run_process(*PNM, "lm", "build", write_rows(folder / "lm.jsonl", rows[300:]), options["lm"], "--language", tag)
    phones = pnm_ray.label(texts[:300], language=tag)
    yield "decode", _row_job("decode", [{"phonemes": line} for line in phones if line], **options)
    if audio := clips(tag):
        yield "align", _row_job("align", audio, language=tag)


def _after(job: str) -> Callable[[Path], Path]:
    def prepare(source: Path) -> Path:
        run_process(*PNM, job, source, source.with_suffix(f".{job}"), "--overwrite")
        return source.with_suffix(f".{job}")

    return prepare


def _stream(rows: Rows, *_: Path) -> None:
    stream = pnm_ray.Stream()
    for row in rows:
        for frame in np.array(row["logits"], np.float32):
            stream.feed(frame)
        stream.finish()


def command_cases() -> Iterator[tuple[str, Case]]:
    """In English."""
    texts = [{"text": text} for text in sentences("en")]
    speech = read_rows(data_dir() / "speech/librispeech_test.jsonl")
    speech = [{"audio_filepath": row["path"], "text": row["text"]} for row in speech]
    logits = np.load(data_dir() / "logits/model_a.npz")
    trials = [
        {"logits": logits[row["id"]].astype(float).round(2).tolist(), "text": row["text"]}
        for row in read_records("logits/references.jsonl")
    ]
    pairs = [{"decoded": ours["text"][1:], "text": ours["text"]} for ours in texts]
    dolly = [{"text": line} for line in read_lines("english/dolly.txt.gz")]

    def report(_: Rows, source: Path, output: Path) -> str:
        return pnm_ray.report(source, f"{output}.html")

    def page(source: Path, output: Path) -> tuple[object, ...]:
        return "report", source, f"{output}.html"

    yield "label, all of Dolly", _row_job("label", dolly)
    yield "decode logits", _row_job("decode", [{"logits": trial["logits"]} for trial in trials])
    yield "decode, as a Stream", Case(trials, lambda *_: (), _stream)
    yield "align, with exports", Case(speech, lambda *paths: ("align", *paths, "--export", "textgrid,srt,lhotse"))
    yield (
        "segment",
        Case(speech, lambda *paths: ("segment", *paths), lambda _, *paths: pnm_ray.segment(*paths), _after("align")),
    )
    yield "report on align", Case(speech, page, report, _after("align"))
    yield "report on label", Case(dolly, page, report, _after("label"))
    yield (
        "evaluate",
        Case(
            pairs,
            lambda source, _: ("evaluate", source),
            lambda rows, *_: pnm_ray.evaluate(column(rows, "decoded"), column(rows, "text")),
        ),
    )
    yield "lm build", Case(texts, lambda source, output: ("lm", "build", source, f"{output}.npz"))
    yield "tune", Case(trials, lambda source, output: ("tune", source, f"{output}.json"))
