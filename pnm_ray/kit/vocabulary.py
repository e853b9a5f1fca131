"""What a model reads and writes, and how a word becomes its ids. Training and inference both use it."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pnm_ray.kit.alignment import Aligner, read_label
from pnm_ray.kit.records import PUNCTUATION, Direction, Symbols, Token, fold, letters

# A G2P model's word is its text, and a P2G model's is its phones.
Word = str | Symbols
POS, LIAISON = "pos", "liaison"
# A word's features are its identity, three endings, its shape, and from here on the lexicon's hints.
FIRST_HINT = 5
FEATURE_COUNT = 24


def key_of(word: Word) -> str:
    """A word's name in tables. A pronoun that is hyphenated to its verb is the plain pronoun."""
    return (fold(word).lstrip("-") or word) if isinstance(word, str) else " ".join(word)


def feature_names(word: Word, hints: Sequence[str]) -> list[str]:
    key = key_of(word)
    if isinstance(word, str):
        case = "AA" if word.isupper() and len(word) > 1 else "Aa" if word[:1].isupper() else "a"
        shape = "0" if word[:1].isdigit() else "-" if word[:1] == "-" else case if any(map(str.isalpha, word)) else "."
        endings = [key[-size:] for size in (1, 2, 3)]
    else:
        shape, endings = str(min(len(word), 6)), [" ".join(word[-size:]) for size in (1, 2, 3)]
    names = [f"word {key}", *(f"end{size} {ending}" for size, ending in enumerate(endings, 1)), f"shape {shape}"]
    return [*names, *(hints or ["not in the lexicon"])][:FEATURE_COUNT]


def hint_names(frequencies: Mapping[str, float], morph: Iterable[str]) -> list[str]:
    """What a lexicon says of a word's grammar: its parts of speech, each with its rough share, and its features."""
    total = sum(frequencies.values())
    shares = {pos: count / total if total else 1 / len(frequencies) for pos, count in frequencies.items() if pos}
    grades = {pos: "mostly" if share > 0.8 else "often" if share > 0.1 else "rarely" for pos, share in shares.items()}
    return [*sorted(f"{grade} {pos}" for pos, grade in grades.items()), *sorted(set(morph))]


def seen_tokens(tokens: Iterable[Token], direction: Direction) -> list[Token]:
    """The tokens of a sentence that a model is given: punctuation is not heard."""
    return [token for token in tokens if direction == "g2p" or token.pos != PUNCTUATION]


def word_and_target(token: Token, direction: Direction) -> tuple[Word, Symbols]:
    """What a model is given for a token and what it should answer, which is empty if unknown."""
    if direction == "g2p":
        return token.form, token.phones
    return token.heard(), tuple(key_of(token.form)) if token.phones else ()


@dataclass(frozen=True)
class Vocabulary:
    direction: Direction
    # Id 0 of `symbols` and `features` stands for nothing.
    symbols: list[str]
    labels: list[str]
    # log P(label | symbol), for finding the labels of a known answer.
    alignment: dict[str, dict[str, float]]
    features: list[str] = field(default_factory=list)
    # The values of each word-level head.
    tags: dict[str, list[str]] = field(default_factory=dict)

    @cached_property
    def symbol_ids(self) -> dict[str, int]:
        return {symbol: index for index, symbol in enumerate(self.symbols) if index}

    @cached_property
    def alphabet(self) -> str:
        """The characters that a G2P model reads, with the Hangul syllables that its letters make."""
        syllables = map(chr, range(ord("가"), ord("힣") + 1)) if self._splits_hangul else ()
        return "".join([*self.symbols, *(one for one in syllables if self.symbol_ids.keys() >= set(letters(one)))])

    @cached_property
    def _splits_hangul(self) -> bool:
        written = self.symbols if self.direction == "g2p" else self.labels
        return any("\u1161" <= letter <= "\u1175" for letter in "".join(written))

    @cached_property
    def outputs(self) -> list[Symbols]:
        """What each label writes."""
        return [read_label(label, self.direction) for label in self.labels]

    @cached_property
    def _label_ids(self) -> dict[Symbols, int]:
        return {output: index for index, output in enumerate(self.outputs)}

    @cached_property
    def _feature_ids(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.features)}

    @cached_property
    def _aligner(self) -> Aligner:
        known = set(self.labels)
        table = {symbol: {k: v for k, v in row.items() if k in known} for symbol, row in self.alignment.items()}
        return Aligner.from_json(table, self.direction)

    def encode(self, word: Word) -> tuple[int, ...]:
        """A symbol that the model doesn't know is read without its accents, or else left out."""
        known, symbols = self.symbol_ids, key_of(word) if isinstance(word, str) else word
        try:
            return tuple(map(known.__getitem__, symbols))
        except KeyError:
            parts = ([symbol] if symbol in known else unicodedata.normalize("NFKD", symbol) for symbol in symbols)
            return tuple(known[part] for found in parts for part in found if part in known)

    def align(self, ids: Sequence[int], target: Sequence[str]) -> list[int] | None:
        """The label ids that spell `target`, if any do."""
        if self.direction == "p2g" and self._splits_hangul:
            target = letters("".join(target))
        labels = self._aligner([self.symbols[index] for index in ids], target)
        return [self._label_ids[label] for label in labels] if labels else None

    def feature_ids(self, word: Word, hints: Sequence[str] | None) -> list[int]:
        """With `hints` of None the lexicon is not consulted, which differs from a word that it lacks."""
        names = feature_names(word, hints or ())[: FIRST_HINT if hints is None else None]
        return [self._feature_ids.get(name, 0) for name in names] + [0] * (FEATURE_COUNT - len(names))
