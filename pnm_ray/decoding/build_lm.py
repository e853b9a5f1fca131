"""`pnm lm build`: a language model from a corpus, with other models and word frequencies mixed in."""

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from pnm_ray import storage
from pnm_ray.columns import TEXT_NAMES, find_column, text_values
from pnm_ray.corpus.ownership import OwnedFile
from pnm_ray.corpus.read import READ_ERROR, SOURCE_FIELDS, SOURCE_PLACE, read_corpus
from pnm_ray.errors import PnmError
from pnm_ray.lang.en.decoding import lexicon as english
from pnm_ray.lang.fr.decoding import lexicon as french
from pnm_ray.ngram.combine import from_frequencies, mix, prune
from pnm_ray.ngram.estimate import estimate
from pnm_ray.ngram.files import check_name, load_model, model_bytes
from pnm_ray.ngram.model import NgramModel
from pnm_ray.task import SOURCE_LINE

DEFAULT = "default"
Tokeniser = Callable[[list[str]], Iterable[list[str]]]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    language: str = "en"
    order: int = 3
    text_column: str | None = None
    encoding: str = "utf-8"
    input_format: str | None = None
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


def build_file(source: str, output: str, recipe: Recipe, overwrite: bool = False) -> tuple[NgramModel, Counter[str]]:
    check_name(output)
    shared = [*recipe.mix, *filter(None, [recipe.frequencies])]
    target = OwnedFile(output, [source, recipe.exclude, *(name for name, _ in shared)])
    if storage.stat(target.url) and not overwrite:
        raise PnmError(f"{output} exists; replace it with --overwrite")
    model, counts = build_model(source, recipe)
    target.write(model_bytes(model, output))
    return model, counts


def build_model(source: str, recipe: Recipe) -> tuple[NgramModel, Counter[str]]:
    """The model, and how many `sentences` and `words` were counted and how many sentences were `excluded`."""
    tokenise = _tokeniser(recipe.language)
    others = [(_mixed_in(name, recipe.language), share) for name, share in recipe.mix]
    if recipe.frequencies:
        others.append((from_frequencies(_read_frequencies(recipe.frequencies[0], recipe)), recipe.frequencies[1]))
    held_out = None
    if recipe.exclude:
        batches = _read_texts(recipe.exclude, None, recipe.encoding, None)
        held_out = HeldOut([word.lower() for word in words] for texts in batches for words in tokenise(texts))
    counts: Counter[str] = Counter()
    written: Counter[str] = Counter()

    def counted() -> Iterator[list[str]]:
        for texts in _read_texts(source, recipe.text_column, recipe.encoding, recipe.input_format):
            for sentence in filter(None, tokenise(texts)):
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
    model.language = recipe.language
    if recipe.language == "en":
        model.pronunciations |= english.guess_pronunciations([w for w in model.words if w not in model.pronunciations])
    else:
        model.pronunciations |= french.guess_pronunciations(model)
    return model, counts


def _tokeniser(language: str) -> Tokeniser:
    if language == "fr":
        from pnm_ray.lang.fr.decoding.text import sentences as french_sentences

        return french_sentences
    from pnm_ray.lang.en.decoding.text import sentences

    return sentences


def _mixed_in(name: str, language: str) -> NgramModel:
    shipped = french.DEFAULT_MODEL if language == "fr" else english.DEFAULT_MODEL
    return load_model(shipped if name == DEFAULT else name, language)


def _read_texts(source: str, column: str | None, encoding: str, input_format: str | None) -> Iterator[list[str]]:
    for table in read_corpus(source, (column,) if column else TEXT_NAMES, encoding, input_format):
        if table.column(READ_ERROR).null_count < len(table):
            row = table.filter(table.column(READ_ERROR).is_valid()).slice(0, 1).to_pylist()[0]
            raise PnmError(f"{row[READ_ERROR]} ({row[SOURCE_PLACE]} {row[SOURCE_LINE]})")
        schema = table.drop_columns([field.name for field in SOURCE_FIELDS]).schema
        yield text_values(table, find_column(schema, column, TEXT_NAMES, "--text-column")).drop_null().to_pylist()


def _read_frequencies(source: str, recipe: Recipe) -> Counter[str]:
    counts: Counter[str] = Counter()
    lines = (line for texts in _read_texts(source, None, recipe.encoding, "text") for line in texts)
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
