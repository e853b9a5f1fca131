"""How fast a language is labelled: by the whole command and by the Python call, beside espeak-ng's loaded library."""

import os
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import PNM, cpu_seconds, run_process
from benchmarks.languages import espeak
from benchmarks.languages.accuracy import Row, treebank_sentences
from benchmarks.languages.entry import BenchedLanguage

WORDS = 2_000_000
# Strings in and strings out, in a fresh process that has read one line, as espeak-ng is timed.
_TIME_THE_CALL = """
import sys, time, pnm_ray
lines = open(sys.argv[1], encoding="utf-8").read().splitlines()
pnm_ray.label(lines[:1], language=sys.argv[2])
started = time.process_time()
pnm_ray.label(lines, language=sys.argv[2])
print(time.process_time() - started)
"""
_WORD = re.compile(r"[^\W\d_]+")


def corpus(language: BenchedLanguage) -> list[str]:
    """The file `$PNM_TEXTS/<folder>.txt` if there is one.

    Otherwise the treebank's sentences, with their numbers, capitals and punctuation, in which each word is drawn afresh
    by its frequency in wordfreq. That has the tail of rare words that two million words of the web have.
    """
    given = Path(os.environ.get("PNM_TEXTS", ""), f"{language.folder}.txt")
    if "PNM_TEXTS" in os.environ and given.exists():
        return given.read_text(encoding="utf-8").splitlines()
    import wordfreq

    known = wordfreq.get_frequency_dict(language.tag[:2])
    vocabulary = np.array([word for word in known if word.isalpha()], object)
    weights = np.array([known[word] for word in vocabulary])
    drawn = iter(np.random.default_rng(0).choice(vocabulary, 2 * WORDS, p=weights / weights.sum()))
    sentences = treebank_sentences(language)
    text = "\n".join(sentences * -(-WORDS // len(" ".join(sentences).split())))
    return _WORD.sub(lambda word: next(drawn).capitalize() if word[0][0].isupper() else next(drawn), text).split("\n")


def bulk(language: BenchedLanguage) -> Row:
    lines = corpus(language)
    if not lines:
        return None
    text = "\n".join(lines) + "\n"
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "text.txt")
        source.write_text(text, encoding="utf-8")
        usage = run_process(
            *PNM, "label", source, Path(scratch, "out"), "--language", language.tag, "--runner", "local"
        )
        call_seconds = float(run_process(sys.executable, "-c", _TIME_THE_CALL, source, language.tag).stdout)
    words = len(text.split())
    whole, loaded = words / usage.cpu_seconds, words / call_seconds
    # espeak-ng remembers no word, so a tenth of the text runs as fast as all of it.
    sample = lines[::10]
    espeak.phonemise(sample[:1], language.voice)
    theirs = len(" ".join(sample).split()) / cpu_seconds(lambda: espeak.phonemise(sample, language.voice))
    distinct = len(set(_WORD.findall(text.lower())))
    return words, distinct, whole, loaded, theirs, whole / theirs, loaded / theirs, usage.peak_mb


def one_sentence(language: BenchedLanguage) -> Row:
    """The first sentence with a number, which loads the most."""
    sentence = next((line for line in treebank_sentences(language) if re.search(r"\d", line)), None)
    if sentence is None:
        return None
    runs = [run_process(*PNM, "label", "-", "--language", language.tag, stdin=sentence) for _ in range(3)]
    return min(run.cpu_seconds for run in runs), runs[0].peak_mb
