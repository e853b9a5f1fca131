"""The stages of `pnm label --model` and `pnm decode --model`."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import torch

from pnm_ray.columns import text_values
from pnm_ray.decoding.cells import CellReader
from pnm_ray.decoding.decoder import TextDecoder
from pnm_ray.decoding.task import DecodeTask
from pnm_ray.errors import RowError
from pnm_ray.lang.base import Language
from pnm_ray.llm.converter import Converter
from pnm_ray.llm.generate import Answer
from pnm_ray.llm.loading import model_info
from pnm_ray.phones import SILENCE
from pnm_ray.search.frames import Heard
from pnm_ray.task import ERROR, Stage
from pnm_ray.tuned.labels import PhoneLabeller, split_sentences
from pnm_ray.tuned.tasks import ModelDecodeTask, ModelLabelTask, ModelOptions

# A model from elsewhere is taken to have the card's settings.
_CARD: dict[str, Any] = {"rules": "g2p_en", "max_length": 2048}
_ENDLESS = "no end: the model's answer ran on past any likely length"


class _ModelStage(Stage):
    def __init__(self, options: ModelOptions) -> None:
        torch.set_num_threads(pa.cpu_count())
        self._converter = Converter.load(options.model, options)
        self._chat = self._converter.chat
        self._style = self._chat.style
        self._trained = _CARD | model_info(options.model)
        self._room = min(self._trained["max_length"], self._converter.context_length) - self._chat.overhead
        self._reported: Counter[str] = Counter()

    def take_counts(self) -> dict[str, Counter[str]]:
        totals = Counter(vars(self._converter.t2p.acceptance)) + Counter(vars(self._converter.p2t.acceptance))
        counts, self._reported = totals - self._reported, totals
        return {"draft tokens": counts}


def _by_row(pieces: list[Any], answers: list[Answer]) -> Iterator[list[list[int]] | RowError]:
    """The outputs for each row's pieces, or its error."""
    remaining = iter(answers)
    for row in pieces:
        if isinstance(row, RowError):
            yield row
        else:
            own = [next(remaining) for _ in row]
            yield [answer.output for answer in own] if all(answer.ended for answer in own) else RowError(_ENDLESS)


def _flat(pieces: list[Any]) -> list[Any]:
    return [piece for row in pieces if not isinstance(row, RowError) for piece in row]


def _errors(results: list[Any]) -> pa.Array:
    return pa.array([str(result) if isinstance(result, RowError) else None for result in results], pa.string())


class ModelLabelStage(_ModelStage):
    def __init__(self, task: ModelLabelTask, language: Language) -> None:
        super().__init__(task)
        self._task, self._notation = task, task.notation()
        # The rules that labelled the training text make the draft that the model will most often agree with.
        self._lexicon = PhoneLabeller(language, self._trained["rules"], self._style)

    def __call__(self, table: pa.Table) -> pa.Table:
        texts = [text.strip() for text in text_values(table, self._task.required_columns()[0]).to_pylist()]
        guesses, unread = self._lexicon.with_skipped(texts)
        pieces = list(map(self._pieces, texts, self._chat.encode(texts), guesses))
        flat = _flat(pieces)
        answers = self._converter.to_phones([text for text, _ in flat], [guess for _, guess in flat], self._task.draft)
        results = list(_by_row(pieces, answers))
        lines = [None if isinstance(outputs, RowError) else self._line(outputs) for outputs in results]
        skipped = [None if line is None else own for line, own in zip(lines, unread, strict=True)]
        columns = {"phonemes": lines, "skipped": skipped}
        return pa.table(columns, pa.schema(self._task.added_fields())).append_column(ERROR, _errors(results))

    def _pieces(self, text: str, tokens: list[int], ids: bytes | RowError) -> list[tuple[list[int], bytes]] | RowError:
        """A row as the model is asked it: whole, or by sentence if it is longer than what the model was trained on."""
        pieces: list[Any] = [(tokens, ids)]
        if isinstance(ids, bytes) and len(tokens) + len(ids) > self._room:
            sentences = split_sentences(text)
            pieces = list(zip(self._chat.encode(sentences), self._lexicon(sentences), strict=True))
        for own, guess in pieces:
            if isinstance(guess, RowError):
                return guess
            if len(own) + len(guess) > self._room:
                return RowError(f"too long: a sentence and its phones are over the model's {self._room} tokens")
        return [piece for piece in pieces if piece[1]]

    def _line(self, outputs: list[list[int]]) -> str | list[int]:
        return self._notation.line(
            [word for output in outputs for word in self._style.words(self._chat.phone_ids(output))]
        )


class ModelDecodeStage(_ModelStage):
    def __init__(self, task: ModelDecodeTask, language: Language) -> None:
        super().__init__(task)
        self._cells, self._language = CellReader(task, language), language
        # Its answer is the draft.
        drafting = task.draft and task.is_greedy and language.language_model
        self._search = TextDecoder(DecodeTask(language=language.tag), language) if drafting else None

    def __call__(self, table: pa.Table) -> pa.Table:
        pieces = [row if isinstance(row, RowError) else self._pieces(row[0]) for row in self._cells.rows(table)]
        flat = _flat(pieces)
        results = list(_by_row(pieces, self._converter.to_text(flat, self._drafts(flat))))
        texts = [None if isinstance(row, RowError) else " ".join(map(self._chat.decode, row)) for row in results]
        # Standard output has a line for each row.
        lines = [text and " ".join(text.split()) for text in texts]
        return pa.table({"decoded": pa.array(lines, pa.string()), ERROR: _errors(results)})

    def _pieces(self, heard: Heard) -> list[bytes] | RowError:
        """A row's likeliest phones, cut between words where they and their text would not fit the model."""
        symbols = (*self._language.inventory.phones, SILENCE)
        try:
            phones = self._style.ids([symbols[number - 1] for number in heard.ids.tolist()])
        except RowError as error:
            return error
        pieces, longest = [], self._room * 3 // 4
        while len(phones) > longest:
            cut = phones.rfind(self._style.silence, 0, longest + 1)
            if cut < 0:
                return RowError(f"too long: over {longest} phones without a silence")
            pieces.append(phones[:cut])
            phones = phones[cut + 1 :]
        return [*pieces, phones] if phones else pieces

    def _drafts(self, rows: list[bytes]) -> list[list[int]] | None:
        if not self._search or not rows:
            return None
        reader = self._language.phone_reader
        lines = [f" {SILENCE} ".join(map(" ".join, self._style.words(row))) for row in rows]
        found = self._search.decode([[Heard.of_phones(reader.read(line), reader.boundary)] for line in lines])
        write = self._search.decoding.write
        return self._chat.encode(["" if isinstance(one, RowError) else write(one.words) for one in found])
