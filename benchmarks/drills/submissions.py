"""Every job through `ray job submit`, from S3 to S3, on workers that cannot see the driver's files."""

import json

import pyarrow as pa

from benchmarks.drills.site import BUCKET, Site
from benchmarks.harness import read_lines
from pnm_ray import storage
from pnm_ray.corpus.read import read_corpus
from pnm_ray.folders import copy_folder
from tests.loopback import ROOT


def submit(site: Site, job: str, *arguments: object) -> None:
    done = site.cluster.submit(job, *arguments)
    site.logs.append(site.private / f"submitted-{len(site.logs)}.log")
    site.logs[-1].write_text(done.stdout + done.stderr)
    assert done.returncode == 0, done.stdout[-4000:]


def column(output: str, name: str) -> list:
    assert json.loads(storage.read_bytes(f"{output}/_summary.json"))["runner"] == "ray"
    return pa.concat_tables(read_corpus(output, (name,)))[name].to_pylist()


def row_jobs(site: Site) -> str:
    lexicon = site.private / "own.dict"
    lexicon.write_text("xyzzy Z IH1 Z IY0 AA1 K\n")
    storage.write_bytes(f"{BUCKET}/words.txt", b"say xyzzy\n" * 400)
    submit(site, "label", f"{BUCKET}/words.txt", f"{BUCKET}/phones", "--lexicon", lexicon, "--shard-mb", 0.001)
    submit(site, "decode", f"{BUCKET}/phones", f"{BUCKET}/decoded", "--lexicon", lexicon, "--shard-mb", 0.001)
    assert column(f"{BUCKET}/decoded", "decoded") == ["say xyzzy"] * 400

    text = (ROOT / "examples/speech.lab").read_text().strip()
    storage.write_bytes(f"{BUCKET}/speech/clip.flac", (ROOT / "examples/speech.flac").read_bytes())
    manifest = json.dumps({"audio_filepath": "clip.flac", "text": text}) + "\n"
    storage.write_bytes(f"{BUCKET}/speech/manifest.jsonl", manifest.encode() * 40)
    arguments = f"{BUCKET}/speech/manifest.jsonl", f"{BUCKET}/aligned", "--export", "ctm", "--shard-mb", 0.001
    submit(site, "align", *arguments)
    assert [score > 0.5 for score in column(f"{BUCKET}/aligned", "score")] == [True] * 40
    return "label and decode with a private lexicon, and align with an export"


def training_jobs(site: Site) -> str:
    from tests.sft.tiny import build_tiny_qwen3, sentences

    storage.write_bytes(f"{BUCKET}/sentences.txt", "\n".join(sentences(200)).encode())
    base = build_tiny_qwen3(site.private / "base")
    submit(
        site, "train", f"{BUCKET}/sentences.txt", f"{BUCKET}/tuned", "--model", base, "--max-steps", 4, "--workers", 2
    )
    assert storage.stat(f"{BUCKET}/tuned/adapter/adapter_model.safetensors")
    copy_folder(f"{BUCKET}/tuned/merged", str(site.private / "checkpoint"))
    storage.write_bytes(f"{BUCKET}/few.txt", b"\n" * 100 + b"the cat\n")
    submit(site, "label", f"{BUCKET}/few.txt", f"{BUCKET}/modelled", "--model", site.private / "checkpoint")
    assert len(column(f"{BUCKET}/modelled", "phonemes")) == 101

    storage.write_bytes(
        f"{BUCKET}/lexicon.tsv", "\n".join(read_lines("french/sigmorphon2020_fre_train.tsv.gz")).encode()
    )
    submit(site, "kit", "prepare", f"{BUCKET}/kit-data", "--lexicon", f"{BUCKET}/lexicon.tsv")
    submit(
        site, "kit", "train", f"{BUCKET}/kit-data", f"{BUCKET}/kit-model", "--set", "lexicon.epochs=3", "--workers", 2
    )
    submit(site, "kit", "evaluate", f"{BUCKET}/kit-data", f"{BUCKET}/kit-model")
    assert "word accuracy" in site.logs[-1].read_text()
    return "train on two nodes from a private base model, label with a private checkpoint, and the kit on two nodes"
