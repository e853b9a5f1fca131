"""Corpora in JSON Lines whose tokens already have their tags and phones."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from pnm_ray.errors import PnmError, RowError
from pnm_ray.inventory import Inventory
from pnm_ray.ipa import split_ipa
from pnm_ray.kit.records import MORPH_FEATURES, PUNCTUATION, Sentence, Symbols, Token
from pnm_ray.phones import LIAISON_PHONES, NO_LIAISON

_BETWEEN_RECORDS = re.compile(r"[\s\[\],]*")
_LIAISONS = {kind: kind for kind in (*LIAISON_PHONES, NO_LIAISON)} | {v: k for k, v in LIAISON_PHONES.items()}
_SHAPE = 'a sentence is {"text": ..., "tokens": [{"form": ..., "pos_tag": ..., "phone": ..., "morpho": {...}}]}'


def is_annotated(lines: list[str]) -> bool:
    return next((line for line in lines if line.strip()), "").lstrip().startswith(("{", "["))


def read_annotated(lines: list[str], url: str, inventory: Inventory) -> list[Sentence]:
    """Unspaced phones are cut as `inventory` has them. A record may run over several lines."""
    text, place, decoder = "\n".join(lines), 0, json.JSONDecoder()
    sentences: list[Sentence] = []
    while (place := _BETWEEN_RECORDS.match(text, place).end()) < len(text):  # type: ignore[union-attr]
        try:
            row, end = decoder.raw_decode(text, place)
            tokens = list(_tokens(row["tokens"], inventory))
            written = row.get("text") or " ".join(token.form for token in tokens)
            sentences += [Sentence(str(row.get("sent_id", len(sentences) + 1)), str(written), tokens)] * bool(tokens)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            line = text.count("\n", 0, place) + 1
            raise PnmError(f"{url}, line {line}: {_SHAPE} ({type(error).__name__}: {error})") from None
        place = end
    if not sentences:
        raise PnmError(f"{url} has no sentences")
    return sentences


def _tokens(rows: list[Mapping[str, Any]], inventory: Inventory) -> Iterator[Token]:
    for row in rows:
        if not row["form"].strip():
            continue
        phones = _phones(row.get("phones") or row.get("phone") or "", inventory)
        silent = not phones and not any(map(str.isalnum, row["form"]))
        morph = {name: str(value) for name, value in (row.get("morpho") or {}).items() if name in MORPH_FEATURES}
        yield Token(row["form"], PUNCTUATION if silent else row.get("pos_tag") or "", phones, morph, _liaison(row))


def _phones(written: str, inventory: Inventory) -> Symbols:
    if " " in written.strip():
        return tuple(written.split())
    try:
        return tuple(inventory.parse(written))
    except RowError:
        return split_ipa(written)


def _liaison(row: Mapping[str, Any]) -> str | None:
    """Its consonant, which may be written as a label, such as `Lz`."""
    if row.get("liaison") is None:
        return None
    kind = (row["liaison"] or NO_LIAISON).removeprefix("L").lower()
    if kind not in _LIAISONS:
        raise ValueError(f"liaison is one of {', '.join(_LIAISONS)}, and not {row['liaison']!r}")
    return _LIAISONS[kind]
