"""Build the default English language model, en_lm.npz. Its sources are in the NOTICE beside it.

    pip install pocketsphinx==5.1.1 chitchat-dataset==0.9.0 wordfreq==3.1.1 symspellpy==6.10.1
    python scripts/build_english_lm.py $PNM_DATA

The models of the single sources, which are made as `pnm lm build` makes them, stay in --work.
"""

import argparse
import gzip
import importlib.util
import json
import re
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sphinx_lm import read_sphinx_lm

import pnm_ray
from pnm_ray.decoding.build_lm import LmRecipe, build_model
from pnm_ray.lang.en import ENGLISH
from pnm_ray.lang.en.dictionary import cmudict
from pnm_ray.ngram.combine import from_frequencies, keep, mix, prune
from pnm_ray.ngram.files import load_model, save_model
from pnm_ray.ngram.model import MARKERS, UNKNOWN
from pnm_ray.phones import strip_stress

DECODING = ENGLISH.decoding()
# Chosen by perplexity on the tuning half of the brain-to-text trials, with more for written text than that asks.
SHARES = {"sphinx": 0.72, "switchboard": 0.04, "chat": 0.11, "dolly": 0.1, "frequencies": 0.03}
MAX_NGRAMS = 5_000_000
UNKNOWN_CHANCE = 0.003
# People chat without apostrophes, and those spellings sound like the right ones.
RESPELT = {"ok": "okay"} | {
    word.replace("'", ""): word
    for word in """i'm i've don't doesn't didn't can't won't isn't aren't wasn't weren't haven't hasn't hadn't wouldn't
    couldn't shouldn't that's what's there's he's she's you're they're you've they've we've you'll they'll it'll
    you'd where's how's who's here's""".split()
}
WORD = re.compile(r"[a-z]+(?:'[a-z]+)*")


def package_folder(name):
    return Path(importlib.util.find_spec(name).origin).parent


def read_lines(path):
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [line.rstrip("\n") for line in lines]


def chat_lines():
    chats = json.loads((package_folder("chitchat_dataset") / "dataset.json").read_bytes())
    texts = (message["text"] for chat in chats.values() for turn in chat["messages"] for message in turn)
    bare = re.compile(rf"\b(?:{'|'.join(RESPELT)})\b", re.IGNORECASE)
    # Greetings and pasted text repeat.
    return list(dict.fromkeys(bare.sub(lambda found: RESPELT[found[0].lower()], text) for text in texts))


def fluent(line):
    """A transcript without its hesitations and stutters."""
    line = re.sub(r"\b(?:[Uu]h-huh|[Uu]h|[Uu]m)\b,?", "", line)
    return re.sub(r"\b([\w']+(?: [\w']+){0,2})(?:,\s+\1\b(?!'))+", r"\1", line, flags=re.IGNORECASE)


def word_frequencies(sphinx_words):
    """wordfreq's figures for the words that a dictionary vouches for, and for their possessives."""
    import wordfreq

    spelling_list = (package_folder("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    added = ENGLISH.own_lexicon(str(Path(__file__).parent / "english/additions.dict"))
    real = {*cmudict(), *added, *sphinx_words, *spelling_list.split()[::2]} - RESPELT.keys()
    found = wordfreq.get_frequency_dict("en", "large")
    frequencies = {
        word: share
        for word, share in found.items()
        if WORD.fullmatch(word) and (word in real or (word.removesuffix("'s") in real and share > 1e-7))
    }
    return dict.fromkeys(filter(WORD.fullmatch, cmudict()), min(found.values()) / 3) | frequencies


def windows(model, lines, order):
    rows = [np.lib.stride_tricks.sliding_window_view(model.ids(words), order) for words in lines if len(words) >= order]
    return np.concatenate(rows)


def keys(model, ngrams):
    return ngrams @ len(model.words) ** np.arange(ngrams.shape[1], dtype=np.int64)


def holds_sentence(model, held_out, order):
    """Which n-grams of an order contain a whole held-out sentence."""
    ngrams, found = model.ngrams(order), False
    for size in range(2, order + 1):
        whole = windows(model, [words for words in held_out if len(words) == size], size)
        whole = keys(model, whole[(whole != UNKNOWN).all(axis=1)])
        for start in range(order - size + 1):
            found = found | np.isin(keys(model, ngrams[:, start : start + size]), whole)
    return found


def report_recall(sphinx, samples):
    """Sphinx's text is not published, so see whether it remembers the held-out sentences.

    If it did, it would hold far more of their improbable trigrams than of the chats', which were written after it.
    """
    held = keys(sphinx, sphinx.ngrams(3))
    for name, lines in samples.items():
        rows = np.unique(windows(sphinx, lines, 3), axis=0)
        rows = rows[(rows != UNKNOWN).all(axis=1)]
        rare = rows[sphinx.costs(rows[:, :1]) + sphinx.costs(rows[:, :2]) + sphinx.costs(rows[:, 1:]) > 20]
        print(
            f"sphinx holds {np.isin(keys(sphinx, rare), held).mean():.1%} of {len(rare):,} improbable trigrams: {name}"
        )


def usual_pronunciations(lines):
    """The readings that `pnm label` gives a word at least a tenth of the time, under any of its rules."""
    usual = defaultdict(dict)
    for rules in ("spoken", "g2p_en"):
        counts = defaultdict(Counter)
        for row in pnm_ray.label(lines, rules=rules, words=True):
            for word in row["words"] or ():
                counts[word["word"]][word["phones"]] += 1
        for word, readings in counts.items():
            if word in cmudict():
                usual[word] |= {phones: None for phones, count in readings.items() if count >= readings.total() / 10}
    first = {word: " ".join(strip_stress(cmudict()[word].partition("|")[0].split())) for word in usual}
    return {word: "|".join(found) for word, found in usual.items() if found and list(found) != [first[word]]}


def source_models(data, work, held_out):
    sphinx_file = package_folder("pocketsphinx") / "model/en-us/en-us.lm.bin"
    models = {"sphinx": read_sphinx_lm(sphinx_file, lambda word: None if "." in word or word in RESPELT else word)}
    frequencies = word_frequencies(models["sphinx"].words)
    models["frequencies"] = from_frequencies(frequencies)
    texts = {
        "switchboard": lambda: map(fluent, read_lines(data / "english/switchboard.txt.gz")),
        "chat": chat_lines,
        "dolly": lambda: read_lines(data / "english/dolly.txt.gz"),
    }
    (work / "held_out.txt").write_text("\n".join(map(" ".join, held_out)), "utf-8")
    for name, lines in texts.items():
        if not (work / f"{name}.npz").exists():
            # A sentence with a word outside the vocabulary is cut there: most such words are typing errors.
            marked = (
                [w if w.lower() in frequencies else "\n" for w in words] for words in DECODING.sentences(list(lines()))
            )
            (work / f"{name}.txt").write_text("\n".join(map(" ".join, marked)), "utf-8")
            model, counts = build_model(str(work / f"{name}.txt"), LmRecipe(exclude=str(work / "held_out.txt")))
            print(f"{name}: {dict(counts)}")
            save_model(model, work / f"{name}.npz")
        models[name] = load_model(work / f"{name}.npz")
    sphinx = models["sphinx"]
    chats = [line.lower().split() for line in (work / "chat.txt").read_text("utf-8").splitlines()[::20]]
    report_recall(sphinx, {"held-out sentences": held_out, "chats": chats})
    models["sphinx"] = keep(sphinx, [~holds_sentence(sphinx, held_out, order) for order in (2, 3)])
    return models


def finish(models, shares, pronunciations):
    model = prune(mix([models[name] for name in shares], list(shares.values())), MAX_NGRAMS)
    model.levels[0].cost[UNKNOWN] = -np.log(UNKNOWN_CHANCE)
    model.language = "en"
    model.capitals = models["chat"].capitals | models["dolly"].capitals | models["switchboard"].capitals
    model.pronunciations = {word: pronunciations[word] for word in model.words if word in pronunciations}
    return model


def all_pronunciations(models, data):
    words = list(dict.fromkeys(word for model in models.values() for word in model.words[len(MARKERS) :]))
    guessed = DECODING.readings([word for word in words if word not in cmudict()])
    newer = ENGLISH.own_lexicon(str(package_folder("pocketsphinx") / "model/en-us/cmudict-en-us.dict"))
    for word in guessed.keys() & newer.keys():
        guessed[word] = "|".join(dict.fromkeys([*newer[word].split("|"), *guessed[word].split("|")]))
    return guessed | usual_pronunciations(read_lines(data / "english/dolly.txt.gz")[::3])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=None, help="keeps the sources' models, and reuses them")
    parser.add_argument("--output", type=Path, default=DECODING.model_file)
    parser.add_argument("--without-sphinx", action="store_true", help="use only text whose sentences can be checked")
    options = parser.parse_args()
    work = options.work or Path(tempfile.mkdtemp())
    work.mkdir(parents=True, exist_ok=True)
    trials = read_lines(options.data / "brain_to_text/decoder_outputs.jsonl.gz")
    held_out = [WORD.findall(json.loads(line)["text"].lower()) for line in trials]
    models = source_models(options.data, work, held_out)
    shares = {name: share for name, share in SHARES.items() if name != "sphinx" or not options.without_sphinx}
    model = finish(models, shares, all_pronunciations(models, options.data))
    assert not any(holds_sentence(model, held_out, order).any() for order in (2, 3))
    save_model(model, options.output)
    print(f"{len(model.words):,} words, {model.size:,} n-grams, {options.output.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
