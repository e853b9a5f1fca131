"""The one lexicon parser: Lexique, GLAFF, aligned JSON Lines, and lists such as CMUdict, WikiPron and MFA's."""

import csv
import json
import re
import unicodedata

from pnm_ray.errors import PnmError
from pnm_ray.files import read_lines
from pnm_ray.ipa import split_ipa
from pnm_ray.lexicon.entry import Entry
from pnm_ray.lexicon.tagged import LineReader, lexique_reader, read_glaff
from pnm_ray.phones import UNSTRESSED

_GLAFF_LINE = re.compile(r"[^|\t]+\|[A-Z][^|]*\|[^|]*\|")
_HEADER = re.compile(r"words?\t(?:ipa|arpabet|phon\w*|pron\w*|transcription)\b", re.IGNORECASE)
_COMMENT = re.compile(r"(?:^;;;|^#(?!\S)|\s#).*")
_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
_NUMBER = re.compile(r"-?\d*\.?\d+(e-?\d+)?")
_BETWEEN_VARIANTS = re.compile(r"\||(?<=/), ?(?=/)")
_NOISES = ("spn", "sil", "sp")


def numbered_entries(url: str, encoding: str = "utf-8") -> list[tuple[int, Entry]]:
    """Each entry with its line's number, and its phones as the file spaces them. The first line tells the format."""
    cleaned = (_COMMENT.sub("", line).strip() for line in _tab_separated(read_lines(url, encoding)))
    lines = [(number, unicodedata.normalize("NFC", line)) for number, line in enumerate(cleaned, 1) if line]
    first = lines[0][1] if lines else ""
    columns = [re.sub(r"^\d+_", "", name.strip('" ').lower()) for name in first.split("\t")]
    read: LineReader
    if {"ortho", "phon"} <= set(columns):
        expected, read, lines = "a row of Lexique", lexique_reader(columns), lines[1:]
    elif any(line.startswith('{"') for _, line in lines[:9]):
        expected, read = 'a JSON object with "ipa", and "word" or "labels"', _read_aligned
    elif _GLAFF_LINE.match(first):
        expected, read = "a row of GLAFF", read_glaff
    else:
        expected, read = "a word followed by its phones", _read_word
        lines = lines[1:] if _HEADER.match(first) else lines
    entries = []
    for number, line in lines:
        try:
            entries += [(number, entry) for entry in read(line)]
        except (ValueError, KeyError):
            raise PnmError(f"{url}, line {number}: {line[:60]!r} is not {expected}") from None
    if not entries:
        raise PnmError(f"the lexicon {url} has no entries")
    return entries


def read_lexicon(url: str, encoding: str = "utf-8") -> list[Entry]:
    """The entries of a lexicon whose inventory is not known. IPA without spaces is cut into phones."""
    entries = [entry for _, entry in numbered_entries(url, encoding)]
    run_together = sum(len(entry.phones) == 1 and len(split_ipa(entry.phones[0])) > 1 for entry in entries)
    spaced = sum(len(entry.phones) > 1 for entry in entries)
    if run_together <= spaced:
        return entries
    return [entry._replace(phones=split_ipa("".join(entry.phones))) for entry in entries]


def cmudict_lemma(word: str) -> str:
    """CMUdict gives no lemmas, but a possessive is at least kept with its noun."""
    return re.sub(r"'s?$|\.$", "", word)


def _read_word(line: str) -> list[Entry]:
    word, rest = line.split("\t", 1) if "\t" in line else line.split(None, 1)
    word, fields = _VARIANT_NUMBER.sub("", word.strip()), rest.split()
    numbers = []
    while fields and _NUMBER.fullmatch(fields[0]):
        numbers.append(fields.pop(0))
    if not fields:
        raise ValueError(line)
    if len(fields) == 1 and fields[0].lower() in _NOISES and (fields[0] == "spn" or not word.isalpha()):
        return []
    # A whole number is NLTK's count of variants; MFA's probabilities have a decimal point.
    probability = float(numbers[0]) if numbers and "." in numbers[0] else 1.0
    lemma = ""
    if fields[0] in UNSTRESSED:
        word = word.lower()
        lemma = cmudict_lemma(word)
    variants = _BETWEEN_VARIANTS.split(" ".join([field for field in fields if field not in (".", "‿")]))
    return [Entry(word, tuple(phones.split()), lemma, frequency=probability) for phones in variants if phones.strip()]


def _read_aligned(line: str) -> list[Entry]:
    """A row of an aligned lexicon. Without `word`, its labels spell it; `_` marks letters that are silent."""
    try:
        row = json.loads(line)
        word = row.get("word") or "".join(label for label in row["labels"] if label != "_CONT").replace("_", "")
        phones = tuple(row["phones"].split()) if "phones" in row else split_ipa(row["ipa"])
    except (TypeError, AttributeError, RecursionError):
        raise ValueError(line) from None
    return [Entry(str(word), phones, str(row.get("lemma") or ""))] if word and phones else []


def _tab_separated(lines: list[str]) -> list[str]:
    """A lexicon that a spreadsheet saved, with quotes, semicolons or commas, as plain lines with tabs."""
    filled = [line for line in lines if line.strip()]
    for separator in "\t;,":
        first_cell = re.compile(
            f'"[^"]+"{separator}' + ("" if separator == "\t" else f'|[^\\s"{separator}]+{separator}')
        )
        if all(map(first_cell.match, filled)):
            return ["\t".join(next(csv.reader([line], delimiter=separator), [])) for line in lines]
    return lines
