"""`pnm lm build`: a language model from a corpus, with other models and word frequencies mixed in."""

import contextlib
import functools
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa

from pnm_ray import storage
from pnm_ray.columns import TEXT_NAMES, find_column, text_values
from pnm_ray.corpus.ownership import OwnedFile
from pnm_ray.corpus.read import SOURCE_FIELDS, read_corpus, refuse_unreadable
from pnm_ray.errors import PnmError, RowError
from pnm_ray.lang import registry
from pnm_ray.lang.decoding import Decoding, Said
from pnm_ray.lang.rows import NO_COLUMN, find_language_column, row_language
from pnm_ray.ngram.combine import from_frequencies, mix, prune
from pnm_ray.ngram.estimate import estimate
from pnm_ray.ngram.files import check_name, load_model, model_bytes
from pnm_ray.ngram.model import NgramModel

DEFAULT = "default"
# A pronunciation is kept if the corpus gives it to a word at least this often.
_USUAL_SHARE = 0.05


@dataclass(frozen=True, kw_only=True)
class LmRecipe:
    language: str = registry.DEFAULT
    # Rows that it gives another language are left out.
    language_column: str | None = None
    order: int = 3
    text_column: str | None = None
    encoding: str = "utf-8"
    input_format: str | None = None
    header: bool = True
    # A corpus of held-out sentences: no sentence that contains one is counted.
    exclude: str | None = None
    # Other models, or `DEFAULT`, each with its share of the mixture. The corpus has the rest.
    mix: Sequence[tuple[str, float]] = ()
    # A file with a word and its count on each line, and its share.
    frequencies: tuple[str, float] | None = None
    max_ngrams: int | None = None

    def __post_init__(self) -> None:
        shares = [share for _, share in [*self.mix, *filter(None, [self.frequencies])]]
        if not (all(share > 0 for share in shares) and sum(shares) < 1):
            raise PnmError("the shares of --mix and --frequencies must be above 0 and add up to less than 1")


class HeldOut:
    """Finds any of some sentences inside another."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        self._by_opening: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
        for sentence in filter(None, sentences):
            self._by_opening.setdefault(tuple(sentence[:2]), set()).add(tuple(sentence))

    def found_in(self, words: Sequence[str]) -> bool:
        """A held-out sentence of one word is found only in itself."""
        if len(words) == 1:
            return tuple(words) in self._by_opening
        return any(
            tuple(words[at : at + len(held)]) == held
            for at, pair in enumerate(itertools.pairwise(words))
            if pair in self._by_opening
            for held in self._by_opening[pair]
        )


def parse_share(text: str) -> tuple[str, float]:
    name, _, share = text.rpartition("=")
    with contextlib.suppress(ValueError):
        if name:
            return name, float(share)
    raise PnmError(f"write {text!r} with its share of the mixture, as in {name or text}=0.5")


def build_file(source: str, output: str, recipe: LmRecipe, overwrite: bool = False) -> tuple[NgramModel, Counter[str]]:
    check_name(output)
    shared = [*recipe.mix, *filter(None, [recipe.frequencies])]
    target = OwnedFile(output, [source, recipe.exclude, *(name for name, _ in shared)])
    if storage.stat(target.url) and not overwrite:
        raise PnmError(f"{output} exists; replace it with --overwrite")
    model, counts = build_model(source, recipe)
    target.write(model_bytes(model, output))
    return model, counts


def build_model(source: str, recipe: LmRecipe) -> tuple[NgramModel, Counter[str]]:
    """The model, and how many `sentences` and `words` were counted and what was `excluded` or `foreign`."""
    decoding = registry.find(recipe.language).decoding()
    others = [(_mixed_in(name, decoding), share) for name, share in recipe.mix]
    if recipe.frequencies:
        others.append((from_frequencies(_read_frequencies(recipe.frequencies[0], recipe)), recipe.frequencies[1]))
    held_out = None
    if recipe.exclude:
        batches = _read_texts(recipe.exclude, LmRecipe(encoding=recipe.encoding, language_column=NO_COLUMN), Counter())
        held_out = HeldOut([word.lower() for word in words] for texts in batches for words in decoding.sentences(texts))
    counts: Counter[str] = Counter()
    written: Counter[str] = Counter()
    said = Said()

    def counted() -> Iterator[list[str]]:
        for texts in _read_texts(source, recipe, counts):
            for sentence in filter(None, decoding.sentences(texts, said)):
                words = [word.lower() for word in sentence]
                if held_out and held_out.found_in(words):
                    counts["excluded"] += 1
                    continue
                counts["sentences"] += 1
                counts["words"] += len(words)
                if words != sentence:
                    written.update(sentence[1:])
                yield words

    model = estimate(counted(), recipe.order)
    model.capitals = {
        word.lower(): word
        for word, count in reversed(written.most_common())
        if word != word.lower() and count > written[word.lower()] + 1
    }
    if others:
        shares = [share for _, share in others]
        model = mix([model, *(other for other, _ in others)], [1 - sum(shares), *shares])
    if recipe.max_ngrams:
        model = prune(model, recipe.max_ngrams)
    model.language = decoding.language.tag
    model.pronunciations |= _usual_pronunciations(said, decoding, model)
    model.pronunciations |= decoding.guess_pronunciations(model)
    return model, counts


def _usual_pronunciations(said: Said, decoding: Decoding, model: NgramModel) -> dict[str, str]:
    """Those that the corpus gave its words, in their contexts, where the dictionary has others."""
    unmarked = decoding.language.inventory.unmarked
    readings: dict[str, Counter[str]] = {}
    for (word, phones), count in said.items():
        readings.setdefault(word, Counter())[unmarked(phones)] += count
    usual = {
        word: "|".join(phones for phones, count in own.most_common() if count >= _USUAL_SHARE * own.total())
        for word, own in readings.items()
        if word in model.index
    }
    return {word: entry for word, entry in usual.items() if entry != unmarked(decoding.dictionary.get(word, ""))}


def _mixed_in(name: str, decoding: Decoding) -> NgramModel:
    model = decoding.shipped_model() if name == DEFAULT else load_model(name, decoding.language.tag)
    if model is None:
        raise PnmError(f"no language model ships for {decoding.language.name}, so --mix has no {DEFAULT}")
    return model


def _read_texts(source: str, recipe: LmRecipe, counts: Counter[str]) -> Iterator[list[str]]:
    column, language = recipe.text_column, registry.find(recipe.language)

    @functools.cache
    def is_own(value: str | None) -> bool:
        try:
            return row_language(value, language) is language
        except RowError:
            return False

    names = (column,) if column else TEXT_NAMES
    for table in read_corpus(source, names, recipe.encoding, recipe.input_format, recipe.header):
        refuse_unreadable(table)
        schema = table.drop_columns([field.name for field in SOURCE_FIELDS]).schema
        texts = text_values(table, find_column(schema, column, TEXT_NAMES, "--text-column"))
        if (languages := find_language_column(schema, recipe.language_column)) != NO_COLUMN:
            texts = texts.filter(pa.array(map(is_own, text_values(table, languages).to_pylist()), pa.bool_()))
            counts["foreign"] += len(table) - len(texts)
        yield texts.drop_null().to_pylist()


def _read_frequencies(source: str, recipe: LmRecipe) -> Counter[str]:
    counts: Counter[str] = Counter()
    plain = LmRecipe(encoding=recipe.encoding, input_format="text")
    lines = (line for texts in _read_texts(source, plain, Counter()) for line in texts)
    for number, line in enumerate(lines, 1):
        fields = line.replace("’", "'").lower().split()
        if not fields:
            continue
        try:
            word, count = fields[0], float(fields[1])
        except (IndexError, ValueError):
            count = math.nan
        if len(fields) != 2 or not 0 <= count < math.inf:
            raise PnmError(f"{source}, line {number}: write a word, a space or tab, and its count; found {line[:60]!r}")
        counts[word] += count  # type: ignore[assignment]
    if not counts.total():
        raise PnmError(f"{source} has no word frequencies")
    return counts
