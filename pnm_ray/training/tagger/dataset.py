"""A prepared folder: aligned lexicons and annotated sentences as JSON Lines, and the aligners."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import orjson

from pnm_ray import storage
from pnm_ray.errors import PnmError
from pnm_ray.files import read_bytes, read_jsonl
from pnm_ray.kit.records import Direction, Sentence, Symbols, Token, spelt
from pnm_ray.kit.vocabulary import Word

VERSION = 1
MANIFEST = "dataset.json"
SPLITS = ("train", "dev", "test")
# Sentences of raw text, which have phones but no tags.
TEXT = "text"


class Pair(NamedTuple):
    """One pronunciation of one spelling, as a model of one direction sees it."""

    source: Symbols
    target: Symbols
    # One for each symbol of `source`, or None if the pair could not be aligned.
    labels: list[str] | None
    # Frequency by part of speech, which is "" where the lexicon gives none.
    pos: Mapping[str, float]
    morph: list[str]


def lexicon_name(direction: Direction, split: str) -> str:
    return f"lexicon-{direction}-{split}.jsonl"


def sentences_name(split: str) -> str:
    return f"sentences-{split}.jsonl"


def read_manifest(folder: str) -> dict[str, Any]:
    url = f"{storage.absolute(folder)}/{MANIFEST}"
    if not storage.stat(url):
        raise PnmError(f"{folder} has no {MANIFEST}; give the OUTPUT of a finished `pnm kit prepare`")
    manifest: dict[str, Any] = orjson.loads(read_bytes(url))
    if manifest.get("version") != VERSION:
        raise PnmError(f"{folder} was prepared by another version of pnm_ray; prepare it again")
    return manifest


def read_pairs(folder: str, direction: Direction, split: str) -> list[Pair]:
    pairs = []
    for row in read_jsonl(f"{folder}/{lexicon_name(direction, split)}"):
        letters, phones = tuple(row["word"]), tuple(row["phones"].split())
        source, target = (letters, phones) if direction == "g2p" else (phones, letters)
        pairs.append(Pair(source, target, row["labels"], row["pos"], row["morph"]))
    return pairs


def word_of(pair: Pair, direction: Direction) -> Word:
    return "".join(pair.source) if direction == "g2p" else pair.source


def readings_by_word(pairs: Iterable[Pair], direction: Direction) -> dict[Word, list[Symbols]]:
    readings: dict[Word, list[Symbols]] = {}
    for pair in pairs:
        readings.setdefault(word_of(pair, direction), []).append(
            pair.target if direction == "g2p" else spelt(pair.target)
        )
    return readings


def read_sentences(folder: str, split: str) -> list[Sentence]:
    return [sentence_from_json(row) for row in read_jsonl(f"{folder}/{sentences_name(split)}")]


def sentence_to_json(sentence: Sentence) -> dict[str, Any]:
    tokens = [
        {
            "form": token.form,
            "pos_tag": token.pos,
            "phone": "".join(token.phones),
            "phones": " ".join(token.phones),
            "morpho": dict(token.morph),
            "liaison": token.liaison,
        }
        for token in sentence.tokens
    ]
    return {"sent_id": sentence.sent_id, "text": sentence.text, "tokens": tokens}


def sentence_from_json(row: Mapping[str, Any]) -> Sentence:
    tokens = [
        Token(token["form"], token["pos_tag"], tuple(token["phones"].split()), token["morpho"], token["liaison"])
        for token in row["tokens"]
    ]
    return Sentence(row["sent_id"], row["text"], tokens)
