"""The row job that turns a raw or labelled corpus into pairs of tokenised text and phones."""

import hashlib
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import pyarrow as pa

from pnm_ray.columns import TEXT_NAMES, find_column, match_column, text_values
from pnm_ray.errors import PnmError, RowError
from pnm_ray.lang.base import Language
from pnm_ray.lang.rows import LanguageTask
from pnm_ray.llm.prompts import ChatFormat, PromptStyle
from pnm_ray.phones import parse_ids
from pnm_ray.task import ERROR, Stage
from pnm_ray.tuned.labels import PhoneLabeller, in_one_language, split_sentences

PAIR = pa.struct([("key", pa.uint64()), ("tokens", pa.list_(pa.int32())), ("phones", pa.binary())])
_LETTERS = re.compile(r"[^\W_]+")


def text_key(text: str) -> int:
    """A 64-bit hash that ignores case, spacing and punctuation. It decides the text's split."""
    letters = "".join(_LETTERS.findall(unicodedata.normalize("NFKC", text).casefold()))
    return int.from_bytes(hashlib.blake2b(letters.encode(), digest_size=8).digest())


@dataclass(frozen=True, kw_only=True)
class PairsTask(LanguageTask):
    name: ClassVar[str] = "prepare"
    file_fields: ClassVar[tuple[str, ...]] = ("tokenizer", "language_folder")

    tokenizer: str
    max_length: int
    rules: str
    opening: str = ""
    text_column: str | None = None
    # Once bound, None means that the corpus is raw text.
    phonemes_column: str | None = None

    def column_names(self) -> tuple[str, ...]:
        return (self.text_column,) if self.text_column else TEXT_NAMES

    def bind(self, schema: pa.Schema) -> Self:
        phonemes = match_column(schema, [self.phonemes_column or "phonemes"])
        if self.phonemes_column and not phonemes:
            raise PnmError(
                f"the input has no column {self.phonemes_column!r}; its columns are {', '.join(schema.names)}"
            )
        task = self.bind_language(schema)
        others = pa.schema([field for field in schema if field.name not in (phonemes, task.language_column)])
        text = find_column(others, self.text_column, TEXT_NAMES, "--text-column")
        return replace(task, text_column=text, phonemes_column=phonemes)

    def required_columns(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.text_column, self.phonemes_column)))

    def added_fields(self) -> list[pa.Field]:
        return [pa.field("pairs", pa.list_(PAIR))]

    def build(self) -> Stage:
        return in_one_language(self, lambda language: PairsStage(self, language))

    def seconds_per_megabyte(self) -> float:
        return 1.0


class PairsStage(Stage):
    def __init__(self, task: PairsTask, language: Language) -> None:
        self._task = task
        # The decoder's reader takes any likeness of an English phone, and would pass labels in another language.
        self._read = (
            (lambda value: bytes(parse_ids(value))) if language.inventory.is_arpabet else language.phone_reader.read
        )
        self._style = style = PromptStyle(language.inventory.phones, task.opening)
        self._chat = ChatFormat(Path(task.tokenizer).read_text("utf-8"), style)
        self._room = task.max_length - self._chat.overhead
        self._labeller = None if task.phonemes_column else PhoneLabeller(language, task.rules, style)
        self._counts: Counter[str] = Counter()

    def __call__(self, table: pa.Table) -> pa.Table:
        texts = [text.strip() for text in text_values(table, self._task.required_columns()[0]).to_pylist()]
        if self._labeller:
            labels = self._labeller(texts)
        else:
            labels = list(map(self._parsed, table.column(self._task.phonemes_column).to_pylist()))
        pairs: list[list[dict[str, Any]] | None] = []
        errors: list[str | None] = []
        for text, tokens, phones in zip(texts, self._chat.encode(texts), labels, strict=True):
            try:
                pairs.append(self._pairs(text, tokens, phones))
                errors.append(None)
            except RowError as error:
                pairs.append(None)
                errors.append(str(error))
        return pa.table({"pairs": pa.array(pairs, pa.list_(PAIR)), ERROR: pa.array(errors, pa.string())})

    def _pairs(self, text: str, tokens: list[int], phones: bytes | RowError) -> list[dict[str, Any]]:
        if isinstance(phones, RowError):
            raise phones
        if not phones or not text:
            self._counts["rows without words left out"] += 1
            return []
        if len(tokens) + len(phones) <= self._room:
            return [{"key": text_key(text), "tokens": tokens, "phones": phones}]
        sentences = split_sentences(text)
        labels = self._labeller(sentences) if self._labeller else _divide(phones, sentences, self._style.silence)
        pairs, left_out = [], 0
        for sentence, own_tokens, own in zip(sentences, self._chat.encode(sentences), labels, strict=True):
            if isinstance(own, RowError) or len(own_tokens) + len(own) > self._room:
                left_out += 1
            elif own:
                pairs.append({"key": text_key(sentence), "tokens": own_tokens, "phones": own})
        if not pairs:
            raise RowError(f"too long: it has no sentence that fits max_length, {self._task.max_length}")
        self._counts.update({"rows split at sentences": 1, "sentences of those rows left out": left_out})
        return pairs

    def take_counts(self) -> dict[str, Counter[str]]:
        counts, self._counts = self._counts, Counter()
        return {"rows": +counts}

    def _parsed(self, value: Any) -> bytes | RowError:
        try:
            return self._style.tidy(self._read(value))
        except RowError as error:
            return error


def _divide(phones: bytes, sentences: list[str], silence: bytes) -> list[bytes | RowError]:
    """A labelled row's phones, by sentence. That is certain only if it has a word of phones for each written word."""
    words = phones.split(silence)
    counts = [sum(1 for word in sentence.split() if _LETTERS.search(word)) for sentence in sentences]
    if sum(counts) != len(words):
        raise RowError("too long: it is over max_length, and its phones cannot be matched to its sentences")
    remaining = iter(words)
    return [silence.join([next(remaining) for _ in range(count)]) for count in counts]
