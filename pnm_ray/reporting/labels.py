"""The report on an output of `pnm label`."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import orjson
import pyarrow as pa
import pyarrow.compute as pc

from pnm_ray import ipa
from pnm_ray.columns import TEXT_NAMES, find_column, is_text, text_values
from pnm_ray.corpus.finished import FinishedOutput
from pnm_ray.errors import RowError
from pnm_ray.lang import registry
from pnm_ray.lang.aloud import Reader
from pnm_ray.lang.base import Language
from pnm_ray.lang.rows import NO_COLUMN, row_language
from pnm_ray.phones import ID_SYMBOLS, PHONE_TOKENS
from pnm_ray.reporting.failures import Failures
from pnm_ray.reporting.page import Page, Section, Table, commonest_bars, prune
from pnm_ray.task import ERROR

_CONTEXT_CHARACTERS = 50
# The commonest words turn up early. One that never does, since it was respelt, is not looked for to the end.
_SEARCHED_BYTES = 256 << 20
_ROWS_TRIED = 50
_TOKEN_PHONES = {token: phone for phone, token in PHONE_TOKENS.items()}


@dataclass
class _Sighting:
    language: Language | None
    context: str


def label_page(output: FinishedOutput) -> Page:
    options, prefix = output.options, output.options.get("prefix", "")
    default = None if options.get("language_folder") else registry.named(options.get("language", registry.DEFAULT))
    tallies = {name: output.summary.get("counts", {}).get(name, {}) for name in ("guessed", "skipped")}
    wanted = {word for tally in tallies.values() for word in tally.get("commonest", ())}
    failures, searched = Failures(), 0
    symbols: dict[Language | None, Counter[str]] = {}
    sightings: dict[str, _Sighting] = {}
    for table in output.tables():
        failures.add(table.column(prefix + ERROR).cast(pa.string()))
        text_column = options.get("text_column") or find_column(table.schema, None, TEXT_NAMES, "--text-column")
        for language, rows in _by_language(table, options.get("language_column"), default):
            counts = symbols.setdefault(language, Counter())
            counts.update(_symbol_counts(rows.column(prefix + "phonemes"), options.get("format", "plain")))
            prune(counts)
            if searched < _SEARCHED_BYTES and (missing := wanted - sightings.keys()):
                texts = text_values(rows, text_column)
                searched += texts.nbytes
                sightings |= {word: _Sighting(language, context) for word, context in _contexts(texts, missing)}
    facts = [*failures.facts(), *((f"{tally.get('total', 0):,}", f"words {name}") for name, tally in tallies.items())]
    sections = [
        *(_coverage(language, counts, options.get("format")) for language, counts in symbols.items() if counts),
        *failures.sections(),
        *_guessed(tallies["guessed"].get("commonest", {}), sightings, default),
        *_skipped(tallies["skipped"].get("commonest", {}), sightings),
    ]
    return Page(facts, sections)


def _by_language(
    table: pa.Table, column: str | None, default: Language | None
) -> Iterator[tuple[Language | None, pa.Table]]:
    """None stands for a kit model's language, which only its folder describes."""
    if column in (None, NO_COLUMN) or default is None:
        yield default, table
        return
    names = text_values(table, str(column)).fill_null("")
    for name in names.unique().to_pylist():
        try:
            yield row_language(name, default), table.filter(pc.equal(names, name))
        except RowError:
            continue


def _symbol_counts(column: pa.ChunkedArray, form: str) -> dict[str, int]:
    if form == "ids":
        ids = pa.array([orjson.loads(cell or "[]") for cell in column.to_pylist()]) if is_text(column.type) else column
        found = pc.value_counts(pc.list_flatten(ids)).to_pylist()
        return {ID_SYMBOLS[item["values"]]: item["counts"] for item in found}
    lines = column.cast(pa.string())
    lines = pc.replace_substring(lines, "><", "> <") if form == "tokens" else lines
    counts: Counter[str] = Counter()
    for item in pc.value_counts(pc.list_flatten(pc.split_pattern(lines, " "))).to_pylist():
        symbol = item["values"]
        for phone in ipa.split_ipa(symbol) if form == "espeak" else [symbol]:
            counts[_TOKEN_PHONES.get(phone, "") if form == "tokens" else phone] += item["counts"]
    return counts


def _coverage(language: Language | None, symbols: Counter[str], form: str | None) -> Section:
    phones: Counter[str] = Counter()
    for symbol, count in symbols.items():
        if any(map(str.isalpha, symbol)):
            phones[language.inventory.unmarked(ipa.unmarked(symbol)) if language else ipa.unmarked(symbol)] += count
    note = f"{len(phones)} distinct phones."
    if language and form != "espeak":
        inventory = language.inventory
        spell = inventory.to_ipa if form == "ipa" else str
        missing = [phone for phone in map(spell, inventory.phones) if phone not in phones]
        note = f"{len(inventory.phones) - len(missing)} of the {len(inventory.phones)} phones occur."
        note += f" Missing: {' '.join(missing)}" if missing else ""
    title = f"Phone coverage: {language.name}" if language else "Phone coverage"
    return commonest_bars(title, phones, "{:,}".format, 400, note)


def _contexts(texts: pa.Array, words: set[str]) -> Iterator[tuple[str, str]]:
    """Some text around each of the words that `texts` holds, in any case and with or without accents."""
    bare = pc.replace_substring_regex(pc.utf8_normalize(pc.utf8_lower(texts), "NFD"), "[\u0300-\u036f]", "")
    bare = pc.replace_substring(bare, "’", "'")
    for word in words:
        wanted = unicodedata.normalize("NFD", _bare(word))
        escaped = re.escape(_bare(word))
        # Only scripts with case set their words apart.
        pattern = re.compile(rf"(?<![^\W\d]){escaped}(?![^\W\d])" if word.upper() != word.lower() else escaped)
        for text in texts.take(pc.indices_nonzero(pc.match_substring(bare, wanted))[:_ROWS_TRIED]).to_pylist():
            text = unicodedata.normalize("NFC", text)
            if found := pattern.search(_bare(text)):
                start, end = max(0, found.start() - _CONTEXT_CHARACTERS), found.end() + _CONTEXT_CHARACTERS
                yield word, "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
                break


def _bare(text: str) -> str:
    accentless = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text.lower()))
    return unicodedata.normalize("NFC", accentless).replace("’", "'")


def _guessed(counts: dict[str, int], sightings: dict[str, _Sighting], default: Language | None) -> list[Section]:
    found = {word: sightings.get(word, _Sighting(default, "")) for word in counts}
    sections: list[Section] = []
    # A lexicon is in one language.
    for language in dict.fromkeys(sighting.language for sighting in found.values()):
        words = [word for word in counts if found[word].language is language]
        readings = Reader(language, stress=True)(words) if language else [[] for _ in words]
        parts = [[part for token in tokens for part in token.words if part.variants] for tokens in readings]
        phones = [" ".join(phone for part in own for phone in part.variants[0]) for own in parts]
        rows = [
            (word, f"{counts[word]:,}", said, found[word].context) for word, said in zip(words, phones, strict=True)
        ]
        listing = "".join(f"{word}\t{said}\n" if said else f";;; {word}\n" for word, _, said, _ in rows)
        title = f"The commonest guessed words: {language.name}" if language else "The commonest guessed words"
        note = "No dictionary has these. Correct the lines below, save them and give the file to --lexicon."
        sections.append(Table(title, ("word", "times", "guess", "for example"), [*rows], listing, note=note))
    return sections


def _skipped(counts: dict[str, int], sightings: dict[str, _Sighting]) -> list[Section]:
    rows = [
        (word, f"{count:,}", sightings[word].context if word in sightings else "") for word, count in counts.items()
    ]
    listing = "".join(f";;; {' '.join(word.split())}\t\n" for word in counts)
    note = "These have no reading. To give one, take the ;;; off its line below and add its phones."
    return [Table("The commonest skipped words", ("word", "times", "for example"), [*rows], listing, note=note)] * bool(
        rows
    )
