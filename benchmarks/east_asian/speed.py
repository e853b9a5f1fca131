"""Throughput of the whole command, start-up included, beside each peer's loaded library."""

import re
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchmarks.east_asian.corpora import cpp, jsut, peoples_daily, written_cantonese
from benchmarks.harness import PNM, cpu_seconds, data_dir, read_lines, run_process
from benchmarks.languages.accuracy import treebank_sentences
from benchmarks.languages.espeak import phonemise
from benchmarks.languages.korean import KOREAN
from pnm_ray.lang import registry
from pnm_ray.lang.options import LabelOptions

KOREAN_WORDS = 2_000_000
# Of running words, the share that is not among the 50,000 commonest forms.
KOREAN_TAIL = 0.15
_PARTICLES = ["", *"의 에 도 만 에서 에는 에서는 보다 까지 부터 처럼 들 들이 들은 들을 들의".split()]
ONE_SENTENCE = {
    "zh": "他在2019年花了3.5万元去北京旅行。",
    "yue": "佢2019年用咗3.5萬蚊去北京旅行。",
    "ja": "彼は2019年に3.5万円で北京へ旅行した。",
    "ko": "그는 2019년에 35만 원으로 베이징을 여행했다.",
}


def korean_text() -> list[str]:
    """The treebank's sentences, with their numbers and punctuation, in which each Hangul word is drawn afresh.

    Most come from the frequency list. The rest are dictionary words with a particle, which gives a tail of rare forms.
    """
    draw = np.random.default_rng(0)
    forms, counts = zip(*map(str.split, read_lines("languages/ko/frequencies.txt.gz")), strict=True)
    weights = np.array(counts, float)
    words = draw.choice(np.array(forms, object), KOREAN_WORDS * 2, p=weights / weights.sum())
    stems = np.array([line.split("\t")[0] for line in read_lines("languages/ko/ipa_dict.tsv.gz")], object)
    rare = np.flatnonzero(draw.random(len(words)) < KOREAN_TAIL)
    words[rare] = draw.choice(stems, len(rare)) + draw.choice(np.array(_PARTICLES, object), len(rare))
    sentences, drawn = treebank_sentences(KOREAN), iter(words)
    text = "\n".join(sentences * -(-KOREAN_WORDS // len(" ".join(sentences).split())))
    return re.sub(r"(?<!\w)[가-힣]+", lambda _: next(drawn), text).split("\n")


def texts(language: str) -> list[str]:
    if language == "zh":
        news = ["".join(word for word, _ in words) for words in peoples_daily() if words]
        return news + [case.text for split in ("dev", "test") for case in cpp(data_dir(), split)]
    if language == "ja":
        return [text for split in ("dev", "test") for text, _ in jsut(data_dir(), split)]
    return written_cantonese() if language == "yue" else korean_text()


def peer(language: str) -> tuple[str, Callable[[Sequence[str]], object], int]:
    """Its name, its function, and one in how many lines it is timed on. None of them remembers a word."""
    if language == "zh":
        from g2pM import G2pM

        g2pm = G2pM()
        return "g2pM", lambda lines: list(map(g2pm, lines)), 40
    if language == "yue":
        from ToJyutping import get_ipa_list

        return "ToJyutping", lambda lines: list(map(get_ipa_list, lines)), 5
    if language == "ja":
        from pyopenjtalk import g2p

        return "pyopenjtalk-plus", lambda lines: list(map(g2p, lines)), 2
    return "espeak-ng", lambda lines: phonemise(list(lines), "ko"), 10


def _command(language: str, lines: list[str], *options: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "text.txt"), Path(scratch, "out.parquet")
        source.write_text("\n".join(lines) + "\n", encoding="utf-8")
        usage = run_process(*PNM, "label", source, output, "--language", language, "--runner", "local", *options)
    return usage.cpu_seconds, usage.peak_mb


def bulk(language: str) -> Iterator[tuple[object, ...]]:
    """Characters per CPU-second, or words for Korean. Every run starts with nothing cached."""
    lines = texts(language)

    def size(some: list[str]) -> int:
        return len(" ".join(some).split()) if language == "ko" else sum(map(len, some))

    name, read, every = peer(language)
    read(lines[:1])
    theirs = size(lines[::every]) / cpu_seconds(lambda: read(lines[::every]))
    yield language, name, size(lines[::every]), theirs, "", ""
    labeller, array = registry.find(language).labeller(LabelOptions()), pa.array(lines)
    runs = {
        "pnm, loaded": (cpu_seconds(lambda: labeller(array)), ""),
        "`pnm label`": _command(language, lines),
        "`pnm label --words --stress`": _command(language, lines, "--words", "--stress"),
    }
    if language == "ko":
        # As many words, so that the rate is comparable.
        hangul = [re.sub(r"\S*[^가-힣.,\s]\S*", "그것", line) for line in lines]
        runs["`pnm label`, Hangul words only"] = _command(language, hangul)
    for way, (seconds, peak) in runs.items():
        yield language, way, size(lines), size(lines) / seconds, size(lines) / seconds / theirs, peak


def one_sentence(language: str) -> tuple[object, ...]:
    """CPU seconds without and with an English word that no dictionary has, and the latter's peak memory."""
    sentence = ONE_SENTENCE[language]
    runs = [
        [run_process(*PNM, "label", "-", "--language", language, stdin=text) for _ in range(3)]
        for text in (sentence, sentence + " Flimbertonk")
    ]
    return language, *(min(run.cpu_seconds for run in some) for some in runs), runs[1][0].peak_mb
